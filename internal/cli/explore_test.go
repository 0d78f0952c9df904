package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// explorer is a running plica explore, and the folder in which its command lines are tried.
type explorer struct {
	*testing.T
	url, folder string
}

func (e explorer) check(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

// post decodes the first answer, and leaves the request open, as training needs.
func (e explorer) post(path string, answer any, format string, args ...any) {
	e.Helper()
	request, err := http.NewRequestWithContext(e.Context(), http.MethodPost, e.url+"api/"+path, strings.NewReader(fmt.Sprintf(format, args...)))
	e.check(err)
	response, err := http.DefaultClient.Do(request)
	e.check(err)
	e.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		message, _ := io.ReadAll(response.Body)
		e.Fatalf("%s: %s", path, message)
	}
	e.check(json.NewDecoder(response.Body).Decode(answer))
}

func (e explorer) run(line string) string {
	shell := exec.CommandContext(e.Context(), "sh", "-c", line)
	shell.Dir = e.folder
	output, _ := shell.CombinedOutput()
	return string(output)
}

// checkRecipes runs the page's command lines for a model, and compares their files with its downloads.
func (e explorer) checkRecipes(model string) {
	e.Helper()
	var view struct{ Commands []struct{ Command string } }
	e.post("view", &view, `{"model": {"id": %q}}`, model)
	for _, recipe := range view.Commands {
		if output := e.run(recipe.Command + " && echo succeeded"); !strings.HasSuffix(output, "succeeded\n") {
			e.Fatalf("%s\n%s", recipe.Command, output)
		}
	}
	for _, name := range []string{"model.onnx", "model.c", "model.go"} {
		var download struct{ Data []byte }
		e.post("export", &download, `{"model": {"id": %q}, "file": %q}`, model, name)
		if written, err := os.ReadFile(filepath.Join(e.folder, name)); err != nil || !bytes.Equal(written, download.Data) {
			e.Errorf("%s differs from the download after %v: %v", name, view.Commands, err)
		}
	}
}

func TestExplorerCommandLinesDoTheSame(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("the command lines need a shell")
	}
	e := explorer{T: t, folder: t.TempDir()}
	e.check(os.CopyFS(filepath.Join(e.folder, "Jo's data"), os.DirFS("../../examples")))
	server := exec.CommandContext(t.Context(), "plica", "explore", "Jo's data/pump.csv", "--port", "0", "--json")
	server.Dir = e.folder
	printed, err := server.StdoutPipe()
	e.check(err)
	e.check(server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The test's context has ended it.
	var answer struct {
		URL, Run, Model, Verdict, Command string
	}
	e.check(json.NewDecoder(printed).Decode(&answer))
	e.url = answer.URL

	var start struct{ Table struct{ ID, Target string } }
	e.post("start", &start, `{}`)
	e.post("train", &answer, `{"table": %q, "target": %q, "inputs": ["rpm", "temp C", "fluid"], "hidden": [5, 4], "activation": "relu",
		"optimizer": "adamw", "epochs": 3, "holdout": 0.2, "seed": 7}`, start.Table.ID, start.Table.Target)
	e.post("advance", &answer, `{"run": %q, "epoch": 3}`, answer.Run)
	e.checkRecipes(answer.Model)

	e.post("approximate", &answer, `{"text": "-x^2; x", "sides": {"x": {"lo": "-1", "hi": "pi"}}, "tolerance": 0.05, "activation": "relu"}`)
	e.checkRecipes(answer.Model)
	for claim, want := range map[string]string{"range": "proved", "increasing": "refuted"} {
		e.post("prove", &answer, `{"model": {"id": %q}, "claim": %q, "seconds": 600}`, answer.Model, claim)
		if output := e.run(answer.Command + " --json"); answer.Verdict != want || !strings.Contains(output, `"`+want+`"`) {
			t.Errorf("the page says %s, want %s; and %s says:\n%s", answer.Verdict, want, answer.Command, output)
		}
	}
}
