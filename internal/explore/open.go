package explore

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/tablefile"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/table"
)

const mostUploadBytes = 256 << 20

// Start is what the page opens with. Any of it may be left out.
type Start struct {
	Model *plica.Model
	Table *table.Table
	// Target is the table's column to predict.
	Target string
	// The page's command lines read these files with these flags.
	ModelFile, TableFile   string
	ModelFlags, TableFlags []string
	// Reboxed says that the model's ranges are not those in its file, so commands have to spell them.
	Reboxed bool
}

// IsModelFile reports whether a file's name says that it is a model, and not a table.
func IsModelFile(name string) bool {
	return slices.Contains([]string{".json", ".onnx", ".nnet", ".safetensors"}, modelfile.Format(name))
}

// opened is a model, a table or both.
type opened struct {
	Model string     `json:"model"`
	Table *tableInfo `json:"table"`
}

type beginning struct {
	opened
	Examples        []exampleInfo `json:"examples"`
	Activations     []string      `json:"activations"`
	MostUploadBytes int           `json:"mostUploadBytes"`
}

func (s *Server) begin(context.Context, struct{}) (beginning, error) {
	b := beginning{Examples: listedExamples(), MostUploadBytes: mostUploadBytes}
	for _, kind := range op.Kinds() {
		b.Activations = append(b.Activations, kind.String())
	}
	if start := s.start; start.Model != nil {
		b.Model = s.keepModel(&heldModel{Model: start.Model, title: filepath.Base(start.ModelFile), file: start.ModelFile, flags: start.ModelFlags, reboxed: start.Reboxed})
	}
	if start := s.start; start.Table != nil {
		b.Table = s.openTable(newDataset(start.Table, start.TableFile, start.TableFlags), start.Target)
	}
	return b, nil
}

// upload reads the body as a file. Its name is only a label: nothing is opened by it.
func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	name := cmp.Or(query.Get("name"), "the file")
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
		result.Model, err = s.readModel(name, body, query.Get("activation"))
	} else {
		result.Table, err = s.readTable(r.Context(), name, body, query)
	}
	_, _ = io.Copy(io.Discard, body) // A browser shows no answer to an upload that was cut short.
	respond(w, result, err)
}

func (s *Server) readModel(name string, body io.Reader, hidden string) (id string, _ error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	held, options := &heldModel{title: name, file: name}, modelfile.LoadOptions{}
	if strings.EqualFold(path.Ext(name), ".safetensors") && hidden != "" {
		options.Activation, held.flags = hidden, []string{"--activation", hidden}
	}
	if held.Model, err = modelfile.Decode(name, data, &options); err != nil {
		return "", err
	}
	return s.keepModel(held), nil
}

func (s *Server) readTable(ctx context.Context, name string, body io.Reader, query url.Values) (*tableInfo, error) {
	var flags []string
	given := func(flag string) string {
		if query.Get(flag) != "" {
			flags = append(flags, "--"+flag, query.Get(flag))
		}
		return query.Get(flag)
	}
	options := table.Options{Name: name, Separator: firstRune(given("separator")), Decimal: firstRune(given("decimal")), Encoding: given("encoding")}
	if text := given("title-rows"); text != "" {
		rows, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("the title rows must be a whole number, not %q", text)
		}
		options.TitleRows = &rows
	}
	if mark := given("missing"); mark != "" {
		options.Missing = []string{mark}
	}
	if options.NoHeader = query.Get("no-header") != ""; options.NoHeader {
		flags = append(flags, "--no-header")
	}
	t, err := tablefile.Source{Path: "-", Stdin: body, Sheet: given("sheet"), Options: options}.Read(ctx)
	if err != nil {
		return nil, err
	}
	if t.Len() == 0 {
		return nil, fmt.Errorf("%s: it has no rows", name)
	}
	return s.openTable(newDataset(t, name, flags), ""), nil
}

func firstRune(text string) rune {
	if text == "" {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(text)
	return r
}
