package safetensors

import (
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

func TestEveryActivationHasItsModule(t *testing.T) {
	notInTorch := []op.Kind{op.Heaviside, op.Sin, op.Cos, op.Exp, op.Square}
	for _, kind := range op.Kinds() {
		_, err := newStage(layer.Layer(modeltest.Layer(t, [][]float64{{1}}, []float64{0}, kind.String())))
		if (err != nil) != slices.Contains(notInTorch, kind) {
			t.Errorf("%v needs a module in plainModules, or a place in this test's list; the error is %v", kind, err)
		}
	}
}
