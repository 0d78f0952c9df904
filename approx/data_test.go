package approx_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/table"
)

func columns(xs, ys []float64) *table.Table {
	return &table.Table{Columns: []table.Column{{Name: "x", Values: xs}, {Name: "y", Values: ys}}}
}

// exactError is |network(x) − y| in rational arithmetic, for one hidden layer of ReLU units.
func exactError(net *plica.Network, x, y float64) *big.Rat {
	rat := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	hidden, last := net.Layers()[0], net.Layers()[1]
	sum := new(big.Rat).Sub(rat(last.Bias(0)), rat(y))
	for unit, weight := range last.Row(0) {
		z := new(big.Rat).Mul(rat(hidden.Weight(unit, 0)), rat(x))
		if z.Add(z, rat(hidden.Bias(unit))); z.Sign() > 0 {
			sum.Add(sum, z.Mul(z, rat(weight)))
		}
	}
	return sum.Abs(sum)
}

func TestTableKeepsEveryRowExactly(t *testing.T) {
	const tol = 0.05
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 30 {
		var xs, ys []float64
		offset := math.Pow(10, float64(trial%10))
		for range 100 {
			x := math.Round(300*rng.Float64()) / 100 // Some repeat.
			xs, ys = append(xs, offset+x), append(ys, math.Abs(math.Abs(x-1)-0.5)+0.99*tol*(2*rng.Float64()-1))
		}
		options := approx.Options{Tolerance: tol}
		if trial%3 == 0 {
			options = approx.Options{Units: 4}
		}
		r := must(approx.Table(t.Context(), columns(xs, ys), "x", "y", options))
		if r.Units != 4 || r.Bound > tol || !r.Complete {
			t.Fatalf("a noisy spline of 4 pieces gave %+v", r)
		}
		for row, x := range xs {
			if e := exactError(r.Model.Network(), x, ys[row]); e.Cmp(new(big.Rat).SetFloat64(r.Bound)) > 0 {
				t.Fatalf("row %d errs by %s, above the bound %v", row, e.FloatString(20), r.Bound)
			}
		}
	}
}

func TestTableFaults(t *testing.T) {
	nan, options := math.NaN(), approx.Options{Tolerance: 0.25}
	r := must(approx.Table(t.Context(), columns([]float64{0, 1, 1, nan, 2, 3}, []float64{0, 1, 1.5, 7, nan, 3}), "x", "y", options))
	if r.Bound != 0.25 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "left out 2 of 6 rows") {
		t.Errorf("got %+v", r)
	}
	for want, rows := range map[string]*table.Table{
		"must be above 1:\n  x = 1 has y = 1 (row 3) and 3 (row 1)": columns([]float64{1, 0, 1}, []float64{3, 0, 1}),
		"at least two values": columns([]float64{1, 1}, []float64{2, 2}),
		"beyond the limit":    columns([]float64{1, 1e200}, []float64{2, 2}),
		"holds categories":    {Columns: []table.Column{{Name: "x", Values: []float64{0}, Levels: []string{"a"}}, {Name: "y", Values: []float64{0}}}},
	} {
		if _, err := approx.Table(t.Context(), rows, "x", "y", options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFuncCoversWhatItDidNotSee(t *testing.T) {
	const lipschitz = 3
	for _, options := range []approx.Options{{Tolerance: 0.01}, {Units: 12}, {Tolerance: 0.01, Activation: named("clip:0:6")}} {
		var xs []float64
		r := must(approx.Func(t.Context(), func(x float64) float64 { xs = append(xs, x); return math.Sin(x) }, lipschitz, 0, 6, options))
		if !r.Complete || r.Units > 13 || r.Bound > 0.02 {
			t.Fatalf("got %+v", r)
		}
		// Between two calls, a function with that constant can rise to a peak or fall to a trough.
		for i := 1; i < len(xs); i++ {
			a, b := xs[i-1], xs[i]
			for _, slope := range []float64{lipschitz, -lipschitz} {
				x := (a+b)/2 + (math.Sin(b)-math.Sin(a))/(2*slope)
				if e := math.Abs(must(r.Model.Predict([]float64{x}))[0] - math.Sin(a) - slope*(x-a)); e > r.Bound {
					t.Fatalf("a function could be %v away at %v, above the bound %v", e, x, r.Bound)
				}
			}
		}
	}
}

func TestFuncFaults(t *testing.T) {
	for _, c := range []struct {
		f              func(float64) float64
		lipschitz, tol float64
		want           string
	}{
		{math.Exp, 2, 0.01, "too small"}, {math.Log, 1, 0.01, "-Inf at 0"}, {math.Sin, 1, 1e-9, "cannot prove"}, {math.Sin, -1, 0.01, "a Lipschitz constant from 0"},
	} {
		if _, err := approx.Func(t.Context(), c.f, c.lipschitz, 0, 1, approx.Options{Tolerance: c.tol}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
