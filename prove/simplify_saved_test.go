package prove_test

import (
	"math"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/prove"
)

func TestTheDifferenceOfASavedModelCoversItsFormat(t *testing.T) {
	model, err := plica.ReadJSON(strings.NewReader(`{"inputs": [{"name": "x", "range": [0, 1], "fill": 0.7}],
		"layers": [{"A": [[0.1], [-1]], "b": [0, -1], "activation": "relu"}, {"A": [[1000, 1]], "b": [0]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	r, err := prove.Simplify(t.Context(), model, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"m.json", "m.onnx", "m.safetensors"} {
		path := t.TempDir() + "/" + name
		if err := modelfile.Save(path, r.Simplified, nil); err != nil {
			t.Fatal(err)
		}
		saved, err := modelfile.Load(path, nil)
		if err != nil {
			t.Fatal(err)
		}
		bound, err := r.DifferenceAs(t.Context(), saved)
		if err != nil || bound > 1e-4 || name == "m.json" && bound != r.Difference {
			t.Errorf("%s: the bound is %v, with the error %v", name, bound, err)
		}
		for _, x := range []float64{0, 0.5, 1, math.NaN()} {
			want, _ := model.Predict([]float64{x})
			got, err := saved.Predict([]float64{x})
			if err != nil || math.Abs(got[0]-want[0]) > bound+1e-13 { // Predict itself rounds in float64.
				t.Errorf("%s at %v gives %v and %v, too far from %v for the bound %v", name, x, got, err, want, bound)
			}
		}
	}
}
