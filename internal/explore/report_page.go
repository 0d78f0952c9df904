package explore

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"path"
	"strings"
)

// inlinePage puts the style, the modules and the answers into the page. A data URL has no folder to
// resolve "./chart.js" against, so the modules import one another by bare names.
func inlinePage(title string, r report) ([]byte, error) {
	assets, modules := map[string]string{}, map[string]string{}
	names, err := fs.Glob(embedded, "web/*")
	for _, name := range names {
		data, _ := embedded.ReadFile(name) // Glob has found it.
		if name = path.Base(name); path.Ext(name) == ".js" {
			source := strings.ReplaceAll(string(data), ` from "./`, ` from "plica/`)
			modules["plica/"+name] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString([]byte(source))
		}
		assets[name] = string(data)
	}
	imports, errImports := json.Marshal(map[string]any{"imports": modules})
	answers, errAnswers := compressed(r)
	const policy = `default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:`
	return []byte(strings.NewReplacer(
		"<title>plica explorer</title>", fmt.Sprintf(`<meta http-equiv="Content-Security-Policy" content="%s"><title>%s</title>`, policy, html.EscapeString(title)),
		`<link rel="stylesheet" href="frame.css">`, "<style>"+assets["frame.css"]+"</style>",
		`<link rel="stylesheet" href="controls.css">`, "<style>"+assets["controls.css"]+"</style>",
		`<script type="module" src="main.js"></script>`, fmt.Sprintf(`<script type="importmap">%s</script>
<script type="application/gzip" id="report">%s</script>
<script type="module">import "plica/main.js";</script>`, imports, answers),
	).Replace(assets["index.html"])), errors.Join(err, errImports, errAnswers)
}

// compressed is the report's JSON, gzipped and in base64, in which no name can close its script.
func compressed(r report) (string, error) {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	err := errors.Join(json.NewEncoder(zipper).Encode(r), zipper.Close())
	return base64.StdEncoding.EncodeToString(out.Bytes()), err
}
