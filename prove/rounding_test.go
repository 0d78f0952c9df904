package prove_test

import (
	"math"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

func TestRoundingCoversMissingNumbers(t *testing.T) {
	// Each model gives 1e6/3 for a missing number, which float32 misses by 1/96, and under 1 in the box.
	for name, c := range map[string]struct {
		input   plica.Input
		weights []float64
	}{
		"a flag":            {plica.Input{Max: 1, HasRange: true, HasFill: true, Flagged: true}, []float64{1, 1e6 / 3}},
		"a fill above":      {plica.Input{Max: 1, HasRange: true, HasFill: true, Fill: 1e6 / 3}, []float64{1}},
		"a fill underneath": {plica.Input{Max: 1, HasRange: true, HasFill: true, Fill: -1e6 / 3}, []float64{-1}},
	} {
		t.Run(name, func(t *testing.T) {
			layer, err := plica.NewLayer([][]float64{c.weights}, []float64{0})
			if err != nil {
				t.Fatal(err)
			}
			net, err := plica.NewNetwork(layer)
			if err != nil {
				t.Fatal(err)
			}
			model, err := plica.NewModel(net, plica.Schema{Inputs: []plica.Input{c.input}})
			if err != nil {
				t.Fatal(err)
			}
			least := math.Abs(float64(float32(1e6/3.0)) - 1e6/3.0)
			for _, box := range []plica.Box{nil, {{Min: 0.25, Max: 0.5}}} {
				r, err := prove.Rounding(t.Context(), model, box)
				if err != nil {
					t.Fatal(err)
				}
				if bound := r.Outputs[0]; bound < least || bound > 20*least {
					t.Errorf("on %v the bound is %v, and a missing number is off by %v", box, bound, least)
				}
				if c.input.LeavesOutMissing(r.Box[0]) || !r.CoversMissing || !r.Complete {
					t.Errorf("on %v the report is %+v", box, r.Report)
				}
			}
		})
	}
}
