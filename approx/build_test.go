package approx_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/internal/op"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func named(spelling string) *plica.Activation { return new(must(plica.ParseActivation(spelling))) }

// boxOf takes the two ends of each side in turn.
func boxOf(ends ...float64) (box plica.Box) {
	for side := range slices.Chunk(ends, 2) {
		box = append(box, plica.Side{Min: side[0], Max: side[1]})
	}
	return box
}

// build also checks all that a result claims, as far as samples can refute it.
func build(t *testing.T, text string, box plica.Box, options approx.Options) *approx.Result {
	t.Helper()
	f := must(approx.Parse(text))
	options.Threads = max(options.Threads, 1)
	r, err := approx.Build(t.Context(), f, box, options)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	if !r.Complete || options.Units == 0 && r.Bound > options.Tolerance || options.Units > 0 && r.Units > options.Units {
		t.Fatalf("%s with %+v gave %+v", text, options, r)
	}
	checkBound(t, f, box, r)
	return r
}

func checkBound(t *testing.T, f *approx.Formula, box plica.Box, r *approx.Result) {
	t.Helper()
	errorAt := func(x []float64) (worst float64) {
		truth := must(f.Eval(x...))
		for o, y := range must(r.Model.Predict(x)) {
			worst = max(worst, math.Abs(y-truth[o]))
		}
		return worst
	}
	// The bound is on the real function, and Predict rounds.
	rounding := 1e-12 + 1e-5*r.Bound
	if seen := errorAt(r.At); r.Attained > seen+rounding || r.Attained > r.Bound {
		t.Fatalf("%v: %v of %v is said to be attained at %v, where the error is %v", f, r.Attained, r.Bound, r.At, seen)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for x, k := slices.Clone(r.At), 0; k < 1000; k++ {
		if seen := errorAt(x); !(seen <= r.Bound+rounding) {
			t.Fatalf("%v: %v is proved, but the error at %v is %v", f, r.Bound, x, seen)
		}
		for i, side := range box {
			x[i] = min(max(side.Min+(side.Max-side.Min)*(1.04*rng.Float64()-0.02), side.Min), side.Max)
		}
	}
}

func hiddenActivations(r *approx.Result) (all []plica.Activation) {
	layers := r.Model.Network().Layers()
	for _, l := range layers[:len(layers)-1] {
		for unit := range l.Outputs() {
			all = append(all, l.Activation(unit))
		}
	}
	return all
}

func TestFewestPieces(t *testing.T) {
	for _, c := range []struct {
		text        string
		lo, hi, tol float64
		units       int
	}{
		// n pieces reach 1/(8n²) on x², and 1/(4n(n + 1)) on √x.
		{"x^2", 0, 1, 1e-2, 4}, {"x^2", 0, 1, 1e-4, 36}, {"x^2", 0, 1, 1e-7, 1119},
		{"sqrt(x)", 0, 1, 1e-3, 16}, {"sqrt(x)", 0, 1, 1e-4, 50},
		{"abs(x-0.3)", -1, 1, 1e-9, 2}, {"max(0.1, min(x, 0.7))", 0, 1, 1e-6, 2}, {"3*x+1", -5, 5, 1e-9, 1},
		{"x^2; 2-x^2", 0, 1, 1e-2, 8},
	} {
		r := build(t, c.text, boxOf(c.lo, c.hi), approx.Options{Tolerance: c.tol})
		// A level piece needs no unit, but it may be given a slope within the tolerance.
		extra := strings.Count(c.text, "max")
		if r.Units < c.units || r.Units > c.units+extra || !slices.Equal(hiddenActivations(r), slices.Repeat([]plica.Activation{plica.ReLU}, r.Units)) {
			t.Errorf("%s at %v has %d units in %v, want %d", c.text, c.tol, r.Units, r.Model.Network().Architecture(), c.units)
		}
	}
}

func TestNoSpikeHides(t *testing.T) {
	const peak = 0.3137153
	for _, spelling := range []string{"relu", "tanh", "gelu"} {
		r := build(t, fmt.Sprintf("exp(-1e12*(x-%v)^2)", peak), boxOf(0, 1), approx.Options{Tolerance: 0.01, Activation: named(spelling)})
		for u := -3.0; u <= 3; u += 0.125 {
			if y := must(r.Model.Predict([]float64{peak + u*1e-6}))[0]; math.Abs(y-math.Exp(-u*u)) > r.Bound+1e-7 || r.Units > 15 {
				t.Fatalf("%d %s units give %v at %v widths from the peak", r.Units, spelling, y, u)
			}
		}
	}
}

func TestEveryActivation(t *testing.T) {
	for _, kind := range op.Kinds() {
		a := plica.Activation(kind.Func())
		options := approx.Options{Tolerance: 5e-3, Activation: &a}
		if kind == op.Identity || kind == op.Square {
			if _, err := approx.Build(t.Context(), must(approx.Parse("x")), boxOf(0, 1), options); err == nil || !strings.Contains(err.Error(), "not a universal") {
				t.Errorf("%v gave %v", a, err)
			}
			continue
		}
		r := build(t, "sin(3*x)+x^2", boxOf(-1, 1.5), options)
		if r.Model.Network().Depth() != 2 || !slices.Equal(hiddenActivations(r), slices.Repeat([]plica.Activation{a}, r.Units)) {
			t.Errorf("%v gave %v", a, r.Model.Network().Architecture())
		}
	}
}

func TestSeveralVariables(t *testing.T) {
	for _, c := range []struct {
		text, activation string
		box              plica.Box
		tol              float64
		most             int
	}{
		{"x*y", "tanh", boxOf(-1, 1, -1, 1), 1e-3, 8},
		{"r*cos(t); r*sin(t)", "silu", boxOf(1, 2, 0, 2), 1e-2, 12},
		{"a*exp(-g*t)+w", "tanh", boxOf(0.5, 1, 0, 1, 0, 1, 0, 0.1), 2e-2, 8},
		{"x*y", "relu", boxOf(-1, 1, -1, 1), 1e-9, 64},
		{"sqrt(x^2+y^2)", "relu", boxOf(-1, 1, -1, 1), 1e-3, 80},
		{"x^y/(x+y); min(x, y)", "relu", boxOf(0.5, 2, 1, 3), 1e-3, 300},
		{"abs(x-y)+max(x, 2*y)", "relu", boxOf(-1, 1, -1, 1), 1e-12, 3},
		{"a*exp(-g*t)*cos(w*t)", "relu", boxOf(0.5, 1, 0, 1, 0, 2, 1, 3), 1e-3, 250},
		{"a*b*c*d*f*g*h*i", "relu", boxOf(slices.Repeat([]float64{0.5, 1}, 8)...), 1e-4, 250},
	} {
		if r := build(t, c.text, c.box, approx.Options{Tolerance: c.tol, Activation: named(c.activation)}); r.Units > c.most {
			t.Errorf("%s takes %d %s units, want at most %d", c.text, r.Units, c.activation, c.most)
		}
	}
}

// randomFormula is defined for all values of its variables.
func randomFormula(rng *rand.Rand, depth int, variables []string) string {
	if depth == 0 {
		return fmt.Sprintf("(%.1f*%s+%.1f)", 2*rng.Float64()-0.95, variables[rng.IntN(len(variables))], rng.Float64())
	}
	patterns := []string{
		"(A+B)", "(A-B/3)", "(A*B)", "(A*B)", "(A/(1.5+sin(B)))", "min(A,B)", "max(A,B)", "(2+cos(A))^tanh(B)",
		"sin(2*A)", "abs(A)", "A^2", "(A/2)^3", "exp(-A^2)", "sqrt(abs(A))", "log(1+A^2)", "atan(3*A)", "erf(A)", "(pi*A)",
	}
	operands := strings.NewReplacer("A", randomFormula(rng, depth-1, variables), "B", randomFormula(rng, rng.IntN(depth), variables))
	return "(" + operands.Replace(patterns[rng.IntN(len(patterns))]) + ")"
}

func TestRandomFormulasKeepTheirBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 60 {
		text := randomFormula(rng, 1+trial%4, []string{"x", "y", "z"}[:1+trial%3])
		f := must(approx.Parse(text))
		var box plica.Box
		for range f.Variables() {
			lo := rng.NormFloat64()
			box = append(box, plica.Side{Min: lo, Max: lo + 0.1 + 2*rng.Float64()})
		}
		r := build(t, text, box, approx.Options{Tolerance: math.Pow(10, -1-2*rng.Float64())})
		if len(box) > 2 {
			continue
		}
		// A compiled network's bound comes from its parts, so a search of the whole is a second opinion.
		ctx, cancel := context.WithCancel(t.Context())
		c := must(approx.Certify(ctx, r.Model, f, box, &approx.CertifyOptions{Threads: 1, Progress: func(c approx.Certificate) {
			if c.Cells > 300 {
				cancel()
			}
		}}))
		if cancel(); c.Attained > r.Bound || r.Attained > c.Proved {
			t.Fatalf("%s: %+v against %+v", text, r, c)
		}
	}
}

func TestLeastErrorForAWidth(t *testing.T) {
	for _, n := range []int{1, 7, 100} {
		r := build(t, "x^2", boxOf(0, 1), approx.Options{Units: n})
		if share := r.Bound * float64(8*n*n); share < 1 || share > 1.005 {
			t.Errorf("%d units reach %v times the least error", n, share)
		}
	}
	for _, options := range []approx.Options{{Units: 3, Activation: &plica.Tanh}, {Units: 4}, {Units: 12, Method: approx.Compile}} {
		narrow := build(t, "x*y", boxOf(-1, 1, -1, 1), options)
		options.Units *= 3
		if wide := build(t, "x*y", boxOf(-1, 1, -1, 1), options); wide.Bound > narrow.Bound/4 {
			t.Errorf("%+v reaches %v, and a third of the width %v", options, wide.Bound, narrow.Bound)
		}
	}
}

func TestTextbookMethods(t *testing.T) {
	// Interpolation of x² at n + 1 even knots errs by 1/(4n²), and n steps on x by 1/(2n).
	if r := build(t, "x^2", boxOf(0, 1), approx.Options{Tolerance: 1e-3, Method: approx.Knots}); r.Units != 16 || math.Abs(r.Bound*1024-1) > 2e-3 {
		t.Errorf("knots gave %+v", r)
	}
	if r := build(t, "x", boxOf(0, 1), approx.Options{Units: 10, Method: approx.Steps, Activation: named("heaviside")}); math.Abs(r.Bound-0.05) > 1e-4 {
		t.Errorf("steps gave %+v", r)
	}
	r := build(t, "sin(x)", boxOf(0, 6), approx.Options{Tolerance: 0.05, Method: approx.Steps})
	if r.Units < 20 || hiddenActivations(r)[0] != plica.Sigmoid {
		t.Errorf("sigmoid steps gave %+v", r)
	}
}

func TestPinnedAndUnusedVariables(t *testing.T) {
	f, box := must(approx.Parse("area = y^k*x", "x", "unused", "y", "k")), boxOf(2, 2, 0, 5, -1, 1, 2, 2)
	r := must(approx.Build(t.Context(), f, box, approx.Options{Tolerance: 1e-3}))
	checkBound(t, f, box, r)
	if schema := r.Model.Schema(); r.Method != approx.Optimal || schema.Inputs[2].Name != "y" || schema.Outputs[0].Name != "area" || !slices.EqualFunc(r.Model.Box(), box, sameEnds) {
		t.Errorf("got %+v with %+v", r, schema)
	}
	if r := build(t, "x^2+1", boxOf(3, 3), approx.Options{Tolerance: 1e-9}); r.Units != 0 {
		t.Errorf("a constant takes %d units", r.Units)
	}
}

func sameEnds(a, b plica.Side) bool { return a.Min == b.Min && a.Max == b.Max }

func TestThreadsChangeNothing(t *testing.T) {
	options := approx.Options{Tolerance: 1e-2, Activation: &plica.Tanh, Threads: 1}
	alone := build(t, "sin(x*y)", boxOf(0, 2, 0, 1), options)
	options.Threads = 4
	if shared := build(t, "sin(x*y)", boxOf(0, 2, 0, 1), options); shared.Model.Hash() != alone.Model.Hash() || shared.Bound != alone.Bound {
		t.Errorf("%+v against %+v", shared, alone)
	}
}

func TestAStoppedRunStatesItsBound(t *testing.T) {
	f, box := must(approx.Parse("sin(3*x)*cos(y)")), boxOf(0, 2, 0, 2)
	for _, a := range []*plica.Activation{&plica.Tanh, &plica.ReLU} {
		ctx, cancel := context.WithCancel(t.Context())
		r := must(approx.Build(ctx, f, box, approx.Options{Tolerance: 1e-6, Activation: a, Progress: func(p approx.Progress) {
			if p.Units >= 4 {
				cancel()
			}
		}}))
		if cancel(); r.Complete || r.Bound <= 1e-6 || math.IsInf(r.Bound, 0) {
			t.Errorf("%v gave %+v", a, r)
		}
		checkBound(t, f, box, r)
	}
}

func TestRefusals(t *testing.T) {
	unit, square := boxOf(0, 1), boxOf(0, 1, 0, 1)
	for _, c := range []struct {
		text    string
		box     plica.Box
		options approx.Options
		want    string
	}{
		{"1/(x-0.5)", unit, approx.Options{Tolerance: 1}, "unbounded near x = 0.5"},
		{"sqrt(x-y)", square, approx.Options{Tolerance: 1}, "undefined at x = "},
		{"exp(300*x)", unit, approx.Options{Tolerance: 1}, "the limit is 1e+100"},
		{"sin(x)", unit, approx.Options{Tolerance: 1e-17}, "below what float64 allows"},
		{"sin(x)", unit, approx.Options{Tolerance: 1e-8, Float32: true}, "below what float32 allows"},
		{"sin(x)", unit, approx.Options{Tolerance: 3e-7, Float32: true}, "the rounding of"},
		{"x^2", unit, approx.Options{Tolerance: 1e-12}, "more than 100000 units"},
		{"x", unit, approx.Options{}, "above 0"},
		{"x", unit, approx.Options{Tolerance: math.NaN()}, "above 0"},
		{"x", unit, approx.Options{Tolerance: 1, Units: 1}, "not both"},
		{"sin(1e7*x)", unit, approx.Options{Tolerance: 1e-3}, "more than 100000 units"},
		{"x", unit, approx.Options{Units: approx.MaxUnits + 1}, "from 1 to"},
		{"x; x^2", unit, approx.Options{Units: 1}, "one for each output"},
		{"x", unit, approx.Options{Units: 1, Method: "best"}, "unknown method"},
		{"x", unit, approx.Options{Units: 1, Method: approx.Knots, Activation: &plica.Tanh}, "not tanh"},
		{"x*y", square, approx.Options{Units: 9, Method: approx.Optimal}, "for one variable"},
		{"x*y", square, approx.Options{Units: 9, Activation: named("heaviside")}, "no slope"},
		{"x*y", unit, approx.Options{Units: 9}, "1 sides"},
		{"x", boxOf(1, 0), approx.Options{Units: 9}, "empty"},
		{"x", boxOf(0, math.Inf(1)), approx.Options{Units: 9}, "must be bounded"},
		{"2", nil, approx.Options{Units: 9}, "no variable"},
	} {
		if _, err := approx.Build(t.Context(), must(approx.Parse(c.text)), c.box, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %+v gave %v, want %q", c.text, c.options, err, c.want)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	const franke = "0.75*exp(-((9*x-2)^2+(9*y-2)^2)/4) + 0.75*exp(-(9*x+1)^2/49-(9*y+1)/10) + 0.5*exp(-((9*x-7)^2+(9*y-3)^2)/4) - 0.2*exp(-(9*x-4)^2-(9*y-7)^2)"
	const damped = "a*exp(-g*t)*cos(w*t)"
	for _, c := range []struct {
		name, text, activation string
		box                    plica.Box
		tol                    float64
	}{
		{"log", "log(x)", "relu", boxOf(0.01, 10), 1e-4},
		{"sin", "sin(x)", "relu", boxOf(0, 2*math.Pi), 1e-8},
		{"franke", franke, "relu", boxOf(0, 1, 0, 1), 1e-3},
		{"franke", franke, "tanh", boxOf(0, 1, 0, 1), 1e-3},
		{"damped", damped, "relu", boxOf(0.5, 1, 0, 1, 0, 2, 1, 3), 1e-3},
		{"damped", damped, "tanh", boxOf(0.5, 1, 0, 1, 0, 2, 1, 3), 1e-2},
	} {
		b.Run(c.name+"/"+c.activation, func(b *testing.B) {
			for b.Loop() {
				r := must(approx.Build(b.Context(), must(approx.Parse(c.text)), c.box, approx.Options{Tolerance: c.tol, Activation: named(c.activation)}))
				b.ReportMetric(float64(r.Units), "units")
			}
		})
	}
}
