package modelfile_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/modelfile"
)

// The files in testdata/models stand for users' files. Add to them, but never change one. Each file
// in another format holds the model of the JSON file of its name, whose weights are all float32.
func TestEarlierFilesOfOtherFormatsStillLoad(t *testing.T) {
	for _, extension := range []string{".onnx", ".safetensors", ".nnet"} {
		paths, _ := filepath.Glob("../testdata/models/*" + extension)
		if len(paths) == 0 {
			t.Errorf("there is no %s file", extension)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				got, err := modelfile.Load(path, nil)
				if err != nil {
					t.Fatal(err)
				}
				want, err := modelfile.Load(strings.TrimSuffix(path, extension)+".json", nil)
				if err != nil {
					t.Fatal(err)
				}
				wantSameModel(t, got, want, extension == ".nnet")
			})
		}
	}
}

func wantSameModel(t *testing.T, got, want *plica.Model, clips bool) {
	t.Helper()
	a, b := got.Schema(), want.Schema()
	sameInput := func(x, y plica.Input) bool {
		return x.Name == y.Name && slices.Equal(x.Levels, y.Levels) && x.Fill == y.Fill && (!y.HasRange || x.Min == y.Min && x.Max == y.Max)
	}
	sameOutput := func(x, y plica.Output) bool { return x.Name == y.Name }
	if !slices.EqualFunc(a.Inputs, b.Inputs, sameInput) || !slices.EqualFunc(a.Outputs, b.Outputs, sameOutput) ||
		!slices.Equal(a.Classes, b.Classes) || a.Target != b.Target || a.Link != b.Link {
		t.Fatalf("the schema is %+v, want %+v", a, b)
	}
	for _, row := range [][]float64{{-1, 0}, {2, 1}, {66, 0}, {42, 1}} {
		y, errGot := got.Predict(row[:len(b.Inputs)])
		if clips {
			row[0] = min(max(row[0], a.Inputs[0].Min), a.Inputs[0].Max)
		}
		expected, errWant := want.Predict(row[:len(b.Inputs)])
		if errGot != nil || errWant != nil || !slices.Equal(y, expected) {
			t.Errorf("at %v the outputs are %v (%v), want %v (%v)", row, y, errGot, expected, errWant)
		}
	}
}
