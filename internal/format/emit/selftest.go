package emit

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/rounding"
)

// sample is a row of the self-test. A missing value is +Inf, which the C writes as FLT_MAX.
type sample struct{ In, Want, Tolerance []float64 }

// samples returns rows from the model's box, each with the proved bound on its rounding as its
// tolerance. In the last row, all that can be missing is.
func samples(model *plica.Model, analysis *rounding.Analysis) (rows []sample, err error) {
	const count = 8
	random, inputs := rand.New(rand.NewPCG(1, 1)), model.Schema().Inputs
	for r := range count {
		row, box := make([]float64, len(inputs)), make(plica.Box, len(inputs))
		for i, in := range inputs {
			row[i], box[i] = sampleInput(in, random.Float64(), r == count-1)
		}
		s := sample{In: row, Tolerance: analysis.Bound(box)}
		if s.Want, err = model.Predict(row); err != nil {
			return nil, err
		}
		for i, v := range row {
			if math.IsNaN(v) {
				s.In[i] = math.Inf(1)
			}
		}
		for i, want := range s.Want { // Storing the answer and taking the difference round too.
			s.Tolerance[i] = (s.Tolerance[i] + math.Abs(want)*0x1p-23) * (1 + 0x1p-20)
		}
		if slices.Max(s.Tolerance) < math.MaxFloat32 {
			rows = append(rows, s)
		}
	}
	if rows == nil {
		return nil, errors.New("no self-test can be made, because float32 may overflow on every row that was tried")
	}
	return rows, nil
}

// sampleInput returns the value that lies a share of the way along an input's range, and the side that holds it alone.
func sampleInput(in plica.Input, share float64, missing bool) (float64, plica.Side) {
	lo, hi := in.Offset-1/in.Scale, in.Offset+1/in.Scale
	switch {
	case in.Levels != nil && missing:
		return math.NaN(), plica.Side{Levels: []int{plica.MissingLevel}}
	case in.Levels != nil:
		level := int(share * float64(len(in.Levels)))
		return float64(level), plica.Side{Levels: []int{level}}
	case in.HasFill && missing && (!in.HasRange || in.Min <= in.Fill && in.Fill <= in.Max):
		return math.NaN(), plica.Side{Min: in.Fill, Max: in.Fill}
	case in.HasRange:
		lo, hi = in.Min, in.Max
	}
	v := min(max(float64(lo*(1-share))+float64(hi*share), min(lo, hi)), max(lo, hi))
	return v, plica.Side{Min: v, Max: v}
}
