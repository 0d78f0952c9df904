package emit

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/proof/rounding"
)

// sample is a row of the self-test. A missing value is +Inf, which the C writes as FLT_MAX.
type sample struct{ In, Want, Tolerance []float64 }

// samples returns rows from the model's box, each with the proved bound on its rounding as its
// tolerance. In the last row, all that can be missing is.
func samples(model *plica.Model, analysis *rounding.Analysis) (rows []sample, err error) {
	const count = 8
	random := rand.New(rand.NewPCG(1, 1))
	inputs, columns := model.Schema().Inputs, graph.Of(model).Columns
	for r := range count {
		row, box := make([]float64, len(inputs)), make(plica.Box, len(inputs))
		for i, in := range inputs {
			row[i] = sampleInput(in, columns[i], random.Float64(), r == count-1)
			box[i] = in.Pin(row[i])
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

// sampleInput returns the value that lies a share of the way along an input's range.
func sampleInput(in plica.Input, column graph.Column, share float64, missing bool) float64 {
	lo, hi := column.Centre-1/column.Gain, column.Centre+1/column.Gain
	switch accepted := in.Accepted(); {
	case accepted != nil:
		return float64(accepted[int(share*float64(len(accepted)))])
	case in.Levels != nil && missing:
		return math.NaN()
	case in.Levels != nil:
		return math.Floor(share * float64(len(in.Levels)))
	case in.HasFill && missing && (!in.HasRange || in.Min <= in.Fill && in.Fill <= in.Max):
		return math.NaN()
	case in.HasRange:
		lo, hi = in.Min, in.Max
	}
	return min(max(float64(lo*(1-share))+float64(hi*share), min(lo, hi)), max(lo, hi))
}
