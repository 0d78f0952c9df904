package safetensors

import (
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

func mixedModel(t *testing.T, spellings ...string) *plica.Model {
	t.Helper()
	var a [][]float64
	var b, sum []float64
	var activations []plica.Activation
	for i, spelling := range spellings {
		f, err := plica.ParseActivation(spelling)
		if err != nil {
			t.Fatal(err)
		}
		a, b, sum = append(a, []float64{0.5 + float64(i)}), append(b, 0.25), append(sum, float64(i+1))
		activations = append(activations, f)
	}
	l, err := plica.NewLayer(a, b, activations...)
	if err != nil {
		t.Fatal(err)
	}
	return modeltest.Model(t, plica.Schema{}, l, modeltest.Layer(t, [][]float64{sum}, []float64{0}, "identity"))
}

func TestMixedClipsKeepTheirFunctionAndTheirTrend(t *testing.T) {
	model := mixedModel(t, "clip:-1:1", "relu", "clip:0:1", "identity", "clip:-inf:2", "clip:-3:inf", "clip:-inf:inf", "leaky_relu:0.5")
	data, err := Write(model)
	if err != nil {
		t.Fatal(err)
	}
	read, err := Read(data, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for x := -5.0; x <= 5; x += 0.125 { // All of these sums are exact.
		if got, want := modeltest.Predict(t, read, x)[0], modeltest.Predict(t, model, x)[0]; got != want {
			t.Errorf("at %v it gives %v, want %v", x, got, want)
		}
	}
	if !read.Meets(plica.Requirement{Kind: plica.Increasing, Output: "y0", Inputs: []string{"x0"}})[0] {
		t.Error("the trend no longer shows")
	}
}

func TestAClipWithFarEndsIsNotMixed(t *testing.T) {
	if _, err := Write(mixedModel(t, "clip:0:1e9", "relu", "clip:0:1")); err == nil || !strings.Contains(err.Error(), "write .onnx") {
		t.Errorf("got %v", err)
	}
}
