package modelfile_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/plica-nn/plica/modelfile"
)

func TestMissingMarksTravel(t *testing.T) {
	model, err := modelfile.Load("../testdata/models/v2-missing.json", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, extension := range []string{".json", ".onnx", ".safetensors"} {
		path := filepath.Join(t.TempDir(), "m"+extension)
		if err := modelfile.Save(path, model, nil); err != nil {
			t.Fatal(err)
		}
		back, err := modelfile.Load(path, nil)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range [][]string{{"-999", "n.m."}, {"void"}} {
			if got := back.Schema().Inputs[i].Missing; !slices.Equal(got, want) {
				t.Errorf("%s: input %d has the marks %q, want %q", extension, i, got, want)
			}
		}
	}
}
