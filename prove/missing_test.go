package prove_test

import (
	"math"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
	"github.com/plica-nn/plica/prove"
)

// gauge is x + z where x is given, and 100 + z where it is missing: its fill of 4, and 96 for the flag.
// A proof that let x move under a set flag would find 106 + z.
func gauge(t *testing.T) *plica.Model {
	schema := plica.Schema{Inputs: []plica.Input{
		{Name: "x", Max: 10, HasRange: true, Fill: 4, HasFill: true, Flagged: true},
		{Name: "z", Max: 1, HasRange: true},
	}}
	return modeltest.Model(t, schema, modeltest.Layer(t, [][]float64{{1, 96, 1}}, []float64{0}, "identity"))
}

func TestRangeCoversAFlaggedNumber(t *testing.T) {
	model := gauge(t)
	for _, c := range []struct {
		side     plica.Side
		min, max float64
	}{
		{model.Box()[0], 0, 101},
		{plica.Side{Min: 6, Max: 8, Missing: plica.MaybeMissing}, 6, 101},
		{plica.Side{Min: 2, Max: 8}, 2, 9},
		{model.Schema().Inputs[0].Pin(math.NaN()), 100, 101},
	} {
		r, err := prove.Range(t.Context(), model, plica.Box{c.side, {Max: 1}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		least, most := r.Outputs[0].Min, r.Outputs[0].Max
		if least.Attained != c.min || most.Attained != c.max || least.Proved > c.min || most.Proved < c.max || most.Proved > c.max+1e-3 {
			t.Errorf("on %+v the range is %+v to %+v, want %v to %v", c.side, least, most, c.min, c.max)
		}
		covers := c.side.Missing != plica.NeverMissing
		if r.CoversMissing != covers || math.IsNaN(most.At[0]) != covers {
			t.Errorf("on %+v: covers missing is %v, and the highest row is %v", c.side, r.CoversMissing, most.At)
		}
	}
}

func TestATrendIsAboutNumbersThatAreGiven(t *testing.T) {
	for input := range 2 {
		r, err := prove.Monotone(t.Context(), gauge(t), nil, prove.Trend{Input: input}, nil)
		if err != nil || r.Verdict != prove.Proved {
			t.Errorf("input %d: %+v, %v", input, r, err)
		}
	}
}
