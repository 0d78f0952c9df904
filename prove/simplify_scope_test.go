package prove_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
	"github.com/plica-nn/plica/prove"
)

// Within its ranges, a simplified model answers just the rows of its box, and those as before.
func TestASimplifiedModelIsRightOrRefuses(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 3))
	answered, refused := 0, 0
	for range 60 {
		model := modeltest.Random(t, random, op.ReLU)
		inputs, box := model.Schema().Inputs, make(plica.Box, len(model.Box()))
		for i, in := range inputs {
			box[i] = randomPart(random, in)
		}
		r := must(prove.Simplify(endsAfter(t, 200), model, box, nil))
		evaluator := must(plica.Compile[float64](r.Simplified, 1))
		for range 30 {
			row, covered := rowAbout(random, inputs, box)
			got, err := r.Simplified.Predict(row)
			errFast := evaluator.Predict(make([]float64, model.Network().Outputs()), row)
			if (err == nil) != covered || (errFast == nil) != covered {
				t.Fatalf("on %v, the row %v gave the errors %v and %v", box, row, err, errFast)
			}
			if !covered {
				refused++
				continue
			}
			answered++
			if want := modeltest.Predict(t, model, row...); !modeltest.Close(got, want, 1e-9) {
				t.Fatalf("on %v, the row %v gave %v, want %v", box, row, got, want)
			}
		}
	}
	if answered < 100 || refused < 100 {
		t.Errorf("only %d rows were answered and %d refused", answered, refused)
	}
}

func randomPart(random *rand.Rand, in plica.Input) (side plica.Side) {
	if in.Levels != nil {
		for _, level := range random.Perm(len(in.Levels) + 1)[:1+random.IntN(len(in.Levels))] {
			side.Levels = append(side.Levels, level-1)
		}
		return side
	}
	side.Min = in.Fill - random.Float64() + 0.5
	side.Max = side.Min + random.Float64()
	if in.Flagged && in.HasFill && random.IntN(2) == 0 {
		side.Missing = plica.MaybeMissing
	}
	return side
}

func rowAbout(random *rand.Rand, inputs []plica.Input, box plica.Box) (row []float64, covered bool) {
	covered = true
	for i, in := range inputs {
		side := box[i]
		v := side.Min + random.Float64()*(side.Max-side.Min)
		switch {
		case in.Levels != nil:
			level := random.IntN(len(in.Levels)+1) - 1
			v, covered = float64(level), covered && slices.Contains(side.Levels, level)
		case random.IntN(5) == 0:
			v, covered = math.NaN(), covered && in.HasFill && !in.LeavesOutMissing(side)
		}
		row = append(row, v)
	}
	return row, covered
}
