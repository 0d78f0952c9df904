package prove_test

import (
	"math"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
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
				r, err := prove.Rounding(t.Context(), model, box, nil)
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

func TestRoundingInShards(t *testing.T) {
	model := modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{0.1, 0.7}}, []float64{0.3}, "tanh"))
	box := plica.Box{{Min: -9, Max: 5}, {Max: 3}}
	want, err := prove.Rounding(t.Context(), model, box, nil)
	if err != nil {
		t.Fatal(err)
	}
	var parts [][]byte
	for shard := range 2 {
		r, err := prove.Rounding(t.Context(), model, box, &prove.Options{Shard: shard, Shards: 2})
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, r.Part)
	}
	merged, err := prove.Merge(parts...)
	if err != nil {
		t.Fatal(err)
	}
	got := merged.(*prove.RoundingResult)
	if !got.Complete || got.Model != model.Hash() || got.Box[0].Min != -9 || got.Outputs[0] > want.Outputs[0] || got.Outputs[0] < want.Outputs[0]/2 {
		t.Errorf("the shards give %+v, and one run %+v", got, want)
	}
}
