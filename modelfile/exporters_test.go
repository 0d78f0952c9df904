package modelfile_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/testkit/modeltest"
	"github.com/plica-nn/plica/modelfile"
)

// The files in testdata are small synthetic networks as PyTorch's two exporters, skl2onnx and Keras
// wrote them. Beside each are rows, and onnxruntime's outputs for them.
func exported(t testing.TB) []string {
	paths, _ := filepath.Glob("testdata/*.onnx")
	if len(paths) == 0 {
		t.Fatal("testdata has no models")
	}
	return paths
}

// readRows sets a first column of labels apart.
func readRows(t *testing.T, path string) (labels []string, rows [][]float64) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, cells := range records[1:] {
		if records[0][0] == "label" {
			labels, cells = append(labels, cells[0]), cells[1:]
		}
		row := make([]float64, len(cells))
		for i, cell := range cells {
			if row[i], err = strconv.ParseFloat(cell, 64); err != nil {
				t.Fatal(err)
			}
		}
		rows = append(rows, row)
	}
	return labels, rows
}

func TestRealExports(t *testing.T) {
	for _, path := range exported(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			model, err := modelfile.Load(path, nil)
			if err != nil {
				t.Fatal(err)
			}
			stem := strings.TrimSuffix(path, ".onnx")
			_, rows := readRows(t, stem+".in.csv")
			labels, want := readRows(t, stem+".out.csv")
			for r, row := range rows {
				got := modeltest.Predict(t, model, row...)
				if !modeltest.Close(got, want[r], 2e-5) {
					t.Errorf("row %d: got %v, want %v", r, got, want[r])
				}
				if labels != nil && model.Schema().Classes[slices.Index(got, slices.Max(got))] != labels[r] {
					t.Errorf("row %d: %v does not choose %s", r, got, labels[r])
				}
			}
		})
	}
}

// FuzzRealExports also checks that whatever is read can be saved without loss.
func FuzzRealExports(f *testing.F) {
	for _, path := range exported(f) {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	options := &modelfile.LoadOptions{SideFiles: os.DirFS("testdata")}
	f.Fuzz(func(t *testing.T, data []byte) {
		model, err := modelfile.Decode("net.onnx", data, options)
		if err != nil || model.Network().Parameters() > 1<<16 {
			return
		}
		files, err := modelfile.Encode("net.json", model, nil)
		if err != nil {
			t.Fatal(err)
		}
		if back, err := modelfile.Decode("net.json", files[0].Data, nil); err != nil || back.Hash() != model.Hash() {
			t.Fatalf("the model did not come back from JSON: %v", err)
		}
	})
}
