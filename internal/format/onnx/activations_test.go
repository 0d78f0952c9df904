package onnx

import (
	"math"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

func TestEveryActivationIsWrittenAndReadBack(t *testing.T) {
	for _, kind := range op.Kinds() {
		unit := modeltest.Layer(t, [][]float64{{2}}, []float64{0.5}, kind.String())
		sum := modeltest.Layer(t, [][]float64{{3}}, []float64{1}, "identity")
		model := modeltest.Model(t, plica.Schema{}, unit, sum)
		file, err := Write(model, false)
		if err != nil {
			t.Errorf("write_activations.go lacks %v: %v", kind, err)
			continue
		}
		read, err := Read(file, nil)
		if err != nil {
			t.Errorf("the reader lacks %v: %v", kind, err)
			continue
		}
		for _, x := range []float64{-1.5, 0.25} {
			if got, want := modeltest.Predict(t, read, x), modeltest.Predict(t, model, x); !modeltest.Close(got, want, 1e-7) {
				t.Errorf("%v at %v: got %v, want %v", kind, x, got, want)
			}
		}
	}
}

func TestSpellingsOfMish(t *testing.T) {
	for graph, factor := range map[string]float64{
		"y = Mish z": 1,
		"a = Softplus z; b = Tanh a; y = Mul z b":                                    1,
		"a = Exp z; b = Add a 1; c = Log b; d = Tanh c; y = Mul d z":                 1,
		"a = Softplus z; c = Greater z 20; s = Where c z a; b = Tanh s; y = Mul z b": 1,
		"a = Softplus z; b = Tanh a; c = Mul b 3; h = Mul z -0.5; y = Mul h c":       -1.5,
	} {
		model := mustRead(t, sketch(20, beforeActivation+graph))
		for _, x := range []float64{-3, -0.25, 0.1, 5} {
			z := 2*x + 0.5
			want := 2 * factor * z * math.Tanh(math.Log1p(math.Exp(z)))
			if got := modeltest.Predict(t, model, x); !modeltest.Close(got, []float64{want}, 1e-14) {
				t.Errorf("%s at %v: got %v, want %v", graph, x, got, want)
			}
		}
	}
	for _, graph := range []string{
		"a = Softplus z; h = Mul a 2; b = Tanh h; y = Mul z b",
		"a = Softplus z; b = Tanh a; c = Add b 1; y = Mul z c",
		"a = Softplus z; b = Tanh a; c = Add z 1; y = Mul c b",
	} {
		_, err := Read(sketch(20, beforeActivation+graph), nil)
		if err == nil || !strings.Contains(err.Error(), "spell no known activation") {
			t.Errorf("%s is not Mish, but gave the error %v", graph, err)
		}
	}
}
