package explore

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/plica-nn/plica/internal/format/tablefile"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/table"
)

const mostUploadBytes = 256 << 20

// upload reads the body as a file. Its name is only a label: nothing is opened by it.
func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	how := &reading{query: r.URL.Query()}
	name := cmp.Or(how.query.Get("name"), "the file")
	if r.ContentLength > mostUploadBytes {
		respond(w, nil, fmt.Errorf("%s: it is larger than the limit of %d MiB: name it on the command line", name, mostUploadBytes>>20))
		return
	}
	leave, err := s.takeTurn(r.Context())
	if err != nil {
		return
	}
	defer leave()
	body := http.MaxBytesReader(w, r.Body, mostUploadBytes)
	var result opened
	if IsModelFile(name) {
		result.Model, err = s.readModel(name, body, how)
	} else {
		result.Table, err = s.readTable(r.Context(), name, body, how)
	}
	_, _ = io.Copy(io.Discard, body) // A browser shows no answer to an upload that was cut short.
	respond(w, result, err)
}

// reading is how to read a file, by the names of the flags. It notes those that are asked for.
type reading struct {
	query url.Values
	flags []string
}

func (r *reading) all(flag string) []string {
	for _, value := range r.query[flag] {
		r.flags = append(r.flags, "--"+flag+"="+value)
	}
	return r.query[flag]
}

func (r *reading) one(flag string) string { return cmp.Or(r.all(flag)...) }

func (r *reading) has(flag string) bool {
	if r.query.Has(flag) {
		r.flags = append(r.flags, "--"+flag)
	}
	return r.query.Has(flag)
}

func (r *reading) sign(flag string) rune {
	text := r.one(flag)
	if text == "" {
		return 0
	}
	first, _ := utf8.DecodeRuneInString(text)
	return first
}

func (s *Server) readModel(name string, body io.Reader, how *reading) (id string, _ error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	var options modelfile.LoadOptions
	switch modelfile.Format(name) {
	case ".safetensors":
		options.Activation, options.OutputActivation, options.Layers = how.one("activation"), how.one("output-activation"), how.all("layers")
	case ".onnx":
		options.Outputs = how.all("outputs")
	}
	model, err := modelfile.Decode(name, data, &options)
	if err != nil {
		return "", err
	}
	return s.keepModel(&heldModel{Model: model, title: name, file: name, flags: how.flags}), nil
}

func (s *Server) readTable(ctx context.Context, name string, body io.Reader, how *reading) (*tableInfo, error) {
	options := table.Options{
		Name: name, Separator: how.sign("separator"), Decimal: how.sign("decimal"), Encoding: how.one("encoding"),
		Missing: how.all("missing"), Ignore: how.all("ignore"), Categorical: how.all("categorical"), Numeric: how.all("numeric"),
		NoHeader: how.has("no-header"), AllRows: how.has("all-rows"), ExactLevels: how.has("exact-levels"),
	}
	if text := how.one("title-rows"); text != "" {
		rows, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("the title rows must be a whole number, not %q", text)
		}
		options.TitleRows = &rows
	}
	t, err := tablefile.Source{Path: "-", Stdin: body, Sheet: how.one("sheet"), Options: options}.Read(ctx)
	if err != nil {
		return nil, err
	}
	const fewestRowsOfWords = 20
	hasNumbers := slices.ContainsFunc(t.Columns, func(c table.Column) bool { return c.Levels == nil })
	switch {
	case t.Len() == 0:
		return nil, fmt.Errorf("%s: it has no rows", name)
	case !hasNumbers && t.Len() < fewestRowsOfWords:
		return nil, fmt.Errorf("%s: it is a few lines of words, and no table to learn from", name)
	}
	return s.openTable(newDataset(t, name, how.flags), ""), nil
}
