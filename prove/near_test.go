package prove_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica/prove"
)

// The rows lie on the diagonal. y0 rises with x0, except that it falls gently beyond x0 − x1 = 0.1, and
// steeply in the far corner.
const cornered = `{"layers": [{"A": [[1, 0], [1, -1], [1, -1]], "b": [0, -0.1, -0.9], "activation": "relu"},
	{"A": [[1, -2, -50]], "b": [0]}]}`

func diagonal() (rows [][]float64) {
	for k := range 21 {
		rows = append(rows, []float64{float64(k) / 20, float64(k) / 20})
	}
	return rows
}

func TestRefutationsStayNearTheRows(t *testing.T) {
	model, line, box := parse(cornered), parse(`{"layers": [{"A": [[1, 0]], "b": [0]}]}`), cube(2, 0, 1)
	witnesses := func(options *prove.Options) [][]float64 {
		return [][]float64{
			must(prove.Monotone(t.Context(), model, box, prove.Trend{}, options)).To.Row,
			must(prove.DiffWithin(t.Context(), model, line, box, 0.01, options)).Difference.At,
			must(prove.Verify(t.Context(), model, propertyOn(box, 1, "(<= Y_0 (- X_0 0.01))"), options)).Counterexample.Row,
		}
	}
	far := witnesses(nil)
	for k, row := range witnesses(&prove.Options{Rows: diagonal()}) {
		if off := row[0] - row[1]; off < 0.1 || off > 0.2 || far[k][0]-far[k][1] < 0.5 {
			t.Errorf("question %d: the witness is %v with the rows, and %v without", k, row, far[k])
		}
	}
	rows := append(diagonal(), []float64{0.7, 0.3})
	if at := must(prove.DiffWithin(t.Context(), model, line, box, 0.01, &prove.Options{Rows: rows})).Difference.At; !slices.Equal(at, rows[21]) {
		t.Errorf("a row refutes, but the witness is %v", at)
	}
}

func TestRowsChangeNoVerdict(t *testing.T) {
	forFamilies(t, []family{continuous[0], jumping[1]}, 15, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model, other := f.model(random, inputs, 1), f.model(random, inputs, 1)
		rows := samples(random, inputs, box)[:8]
		for _, row := range rows {
			row[0] += normal(random) // Many are outside the box.
			if last := len(row) - 1; inputs[last].Levels != nil {
				row[last] = pick(random, 0, 1, 2, math.NaN())
			}
		}
		options := &prove.Options{Rows: rows}
		trend := must(prove.Monotone(t.Context(), model, box, prove.Trend{}, options))
		checkVerdict(t, trend.Verdict, must(prove.Monotone(t.Context(), model, box, prove.Trend{}, nil)).Verdict == prove.Refuted)
		if trend.Verdict == prove.Refuted && !trend.From.Rounded && exactlyAt(t, model, box, trend.To.Row)[0].Cmp(exactlyAt(t, model, box, trend.From.Row)[0]) >= 0 {
			t.Errorf("%v and %v refute nothing", trend.From, trend.To)
		}
		limit := nearest(exactDifference(t, box, model, other))*pick(random, 0.9, 1.1) + 1e-9
		r := must(prove.DiffWithin(t.Context(), model, other, box, limit, options))
		if checkVerdict(t, r.Verdict, exactDifference(t, box, model, other).Cmp(rat(limit)) > 0); r.Verdict == prove.Refuted {
			checkInBox(t, model, box, r.Difference.At)
		}
	})
}
