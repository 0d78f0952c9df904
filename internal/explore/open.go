package explore

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/explore/example"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/table"
)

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
	Examples        []example.Example `json:"examples"`
	Activations     []string          `json:"activations"`
	Server          string            `json:"server"` // new each time that it starts
	MostUploadBytes int               `json:"mostUploadBytes"`
}

func (s *Server) begin(context.Context, struct{}) (beginning, error) {
	b := beginning{Server: s.name, Examples: example.Listed(), MostUploadBytes: mostUploadBytes}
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

type exampleRequest struct {
	ID string `json:"id"`
}

func (s *Server) openExample(_ context.Context, request exampleRequest) (result opened, _ error) {
	e, err := example.Find(request.ID)
	if err != nil {
		return result, err
	}
	model, err := e.Model()
	if err != nil {
		return result, err
	}
	if model != nil {
		result.Model = s.keepModel(&heldModel{Model: model, title: e.Title})
	}
	if t := e.Table(); t != nil {
		result.Table = s.openSynthetic(t, e.ID+".csv")
	}
	return result, nil
}

func (s *Server) openSynthetic(t *table.Table, file string) *tableInfo {
	d := newDataset(t, file, nil)
	d.synthetic = true
	return s.openTable(d, "")
}
