package distance

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/search"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func program(text string, variables ...string) *formula.Program {
	f := must(formula.Parse(text, variables))
	return formula.Compile(f.Outputs, f.Variables)
}

func within(gap float64) Goal {
	return Goal{Enough: func(b Bound) bool { return b.Proved-b.Attained <= gap }, Threads: 1}
}

func TestKnownDistances(t *testing.T) {
	const gap = 1e-9
	for _, c := range []struct {
		model, formula string
		box            plica.Box
		want           float64
	}{
		{`{"layers": [{"A": [[1]], "b": [0]}]}`, "x^2", plica.Box{{Min: 0, Max: 1}}, 0.25},
		{`{"layers": [{"A": [[1]], "b": [0]}]}`, "sqrt(x)", plica.Box{{Min: 0, Max: 1}}, 0.25},
		{`{"layers": [{"A": [[0]], "b": [0]}]}`, "3*exp(-1e18*(x-0.3137)^2)", plica.Box{{Min: 0, Max: 1}}, 3},
		{`{"layers": [{"A": [[1], [-1]], "b": [0, 0], "activation": "relu"}, {"A": [[1, 1]], "b": [0]}]}`, "abs(x)+x/8", plica.Box{{Min: -2, Max: 1}}, 0.25},
		// The sum of the two steps is 2 only at 0.
		{`{"layers": [{"A": [[1], [-1]], "b": [0, 0], "activation": "heaviside"}, {"A": [[1, 1]], "b": [0]}]}`, "1", plica.Box{{Min: -1, Max: 1}}, 1},
		{`{"layers": [{"A": [[1, 1]], "b": [0], "activation": "sin"}]}`, "sin(x)*cos(y)", plica.Box{{Min: -1, Max: 1}, {Min: 0, Max: 2}}, 1},
	} {
		model := must(plica.ReadJSON(strings.NewReader(c.model)))
		p := Problem{Model: model, Formula: program(c.formula, []string{"x", "y"}[:len(c.box)]...), Box: c.box}
		if b := must(Distance(t.Context(), p, within(gap))); b.Attained > c.want || b.Proved < c.want || b.Proved-b.Attained > gap {
			t.Errorf("%s: %+v, want %v", c.formula, b, c.want)
		}
	}
}

func TestRandomModelsAgainstSamples(t *testing.T) {
	const gap = 1e-2
	rng, truth := rand.New(rand.NewPCG(1, 2)), program("sin(x)*y; x-y^2", "x", "y")
	for i, kind := range op.Kinds() {
		schema := plica.Schema{
			Inputs:  []plica.Input{{Offset: 0.3, Scale: 0.7}, {Offset: -0.1, Scale: -0.5}},
			Outputs: []plica.Output{{Offset: 0.5, Scale: -0.25}, {Scale: 0.5}}, Link: plica.Link(i % 4),
		}
		model := must(plica.NewModel(must(plica.NewRandom([]int{2, 4, 3, 2}, plica.Activation(kind.Func()), uint64(i))), schema))
		difference := func(x []float64, o int) float64 { return math.Abs(must(model.Predict(x))[o] - truth.Evaluator()(x)[o]) }
		p := Problem{Model: model, Formula: truth, Box: plica.Box{{Min: -1, Max: 1}, {Min: 0, Max: 1}}}
		goal := Goal{Enough: func(b Bound) bool { return b.Proved-b.Attained <= gap || b.Cells > 2000 }, Threads: 1}
		b := must(Distance(t.Context(), p, goal))
		if at := difference(b.At, b.Output); math.Abs(at-b.Attained) > 1e-9 || kind != op.Heaviside && b.Proved-b.Attained > gap {
			t.Errorf("%v: %+v, and the difference there is %v", kind.Func(), b, at)
		}
		for k := range 1000 {
			x := []float64{min(max(rng.NormFloat64(), -1), 1), min(max(0.5+rng.NormFloat64()/2, 0), 1)}
			if seen := difference(x, k%2); seen > b.Proved {
				t.Fatalf("%v: %v is proved, but the difference at %v is %v", kind.Func(), b.Proved, x, seen)
			}
		}
		if goal.Threads = 3; !reflect.DeepEqual(b, must(Distance(t.Context(), p, goal))) {
			t.Errorf("%v: the result depends on the threads", kind.Func())
		}
	}
}

// A further identity layer keeps the function, and takes it off the fast path for one hidden layer.
func TestLineAgainstThePlainPass(t *testing.T) {
	const gap = 1e-7
	schema := plica.Schema{Inputs: []plica.Input{{Offset: 0.3, Scale: -40}}, Outputs: []plica.Output{{Offset: 1, Scale: 0.01}}}
	for i, spelling := range []string{"relu", "leaky_relu", "clip", "heaviside", "sigmoid", "tanh", "gelu", "elu"} {
		net := must(plica.NewRandom([]int{1, 12, 1}, must(plica.ParseActivation(spelling)), uint64(i)))
		fast, plain := must(plica.NewModel(net, schema)), must(plica.NewModel(must(plica.Pad(net, 3)), schema))
		if newNetwork(fast).line == nil || newNetwork(plain).line != nil {
			t.Fatal("the two models take the same path")
		}
		p := Problem{Model: fast, Formula: program("5*exp(-30*(x-0.2)^2)"), Box: plica.Box{{Min: -1, Max: 1}}}
		a := must(Distance(t.Context(), p, within(gap)))
		p.Model = plain
		if b := must(Distance(t.Context(), p, within(gap))); a.Attained > b.Proved || b.Attained > a.Proved || a.Proved-a.Attained > gap {
			t.Errorf("%s: %+v against %+v", spelling, a, b)
		}
		xs, seen := []float64{-1, -0.2, 0.25, 0.29, 0.3, 0.31, 0.35, 2}, 0
		Values(fast, xs, func(k int, y interval.Interval) {
			if want := must(fast.Predict(xs[k : k+1]))[0]; math.Abs(y.Lo-want) > 1e-12 || math.Abs(y.Hi-want) > 1e-12 {
				t.Errorf("%s at %v is %v, want %v", spelling, xs[k], y, want)
			}
			seen++
		})
		if seen != len(xs) {
			t.Errorf("%d values for %d points", seen, len(xs))
		}
	}
}

func TestAStoppedSearchIsSound(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	b := must(Distance(ctx, Problem{Formula: program("3*exp(-1e9*(x-0.3)^2)"), Box: plica.Box{{Min: 0, Max: 1}}}, within(0)))
	if b.Proved < 3 || b.Cells != 1 {
		t.Errorf("got %+v", b)
	}
}

func TestRange(t *testing.T) {
	got := must(Range(t.Context(), Problem{Formula: program("x*(1-x)+y"), Box: plica.Box{{Min: 0, Max: 1}, {Min: 2, Max: 3}}}, 1e-3))
	if !got.Encloses(interval.Interval{Lo: 2, Hi: 3.25}) || got.Width() > 1.26 {
		t.Errorf("got %v, want [2, 3.25]", got)
	}
}

func TestCheckDomain(t *testing.T) {
	for text, want := range map[string]string{
		"sqrt(x) + asin(y)":         "",
		"1/(x^2-x+0.26)":            "",
		"sqrt(x^2+y^2)":             "",
		"sqrt(sin(pi*x))":           "warning: sqrt(sin(pi * x)) may be undefined close to x = 1",
		"1/(x-0.3)":                 "1 / (x - 0.3) is undefined or unbounded near x = 0.3: it divides by zero",
		"tan(2*y)":                  "near y = 0.785398",
		"log(x+y)":                  "near x = 0, y = 0: a logarithm",
		"sqrt((x-0.3)^2-1e-20)":     "is undefined at x = 0.3: a root",
		"acos(1.0000001*x)":         "is undefined at x = ",
		"exp(1000*x)":               "too large for float64 near x = 0.70978",
		"1/((x-0.3)^2+(y-0.6)^2)":   "near x = 0.3, y = 0.6",
		"atan(1/(x-0.25)) + 0*y":    "near x = 0.25",
		"x; sqrt(0.99-x*y); cos(y)": "sqrt(0.99 - x * y) is undefined",
	} {
		got, err := CheckDomain(t.Context(), program(text, "x", "y"), []string{"x", "y"}, plica.Box{{Min: 0, Max: 1}, {Min: 0, Max: 1}})
		if got != "" {
			got = "warning: " + got
		} else if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}

// wavy is a problem of some thousand cells, on the fast path for one hidden layer or off it.
func wavy(inputs int) Problem {
	net := must(plica.NewRandom([]int{inputs, 12, 1}, must(plica.ParseActivation("relu")), 5))
	box := plica.Box{{Min: -1, Max: 1}, {Min: 0, Max: 2}}[:inputs]
	text := []string{"sin(300*x)+cos(300*x)", "sin(9*x*y)^2+cos(9*x*y)^2"}[inputs-1]
	model := must(plica.NewModel(net, plica.Schema{Outputs: []plica.Output{{Scale: 1e-5}}})) // So every peak matters.
	return Problem{Model: model, Formula: program(text, []string{"x", "y"}[:inputs]...), Box: box}
}

func mostInputs() int {
	if testing.Short() {
		return 1
	}
	return 2
}

func TestResumesWhereverItIsStopped(t *testing.T) {
	const gap = 1e-7
	for inputs := 1; inputs <= mostInputs(); inputs++ {
		p := wavy(inputs)
		want := must(Distance(t.Context(), p, within(gap)))
		recording := Recording{Options: search.Options{Checkpoint: filepath.Join(t.TempDir(), "saved")}}
		got, runs := Outcome{Interrupted: true}, 0
		for ; got.Interrupted; runs++ {
			ctx, cancel := context.WithCancel(t.Context())
			goal, from := within(gap), got.Cells
			goal.Progress = func(b Bound) {
				if b.Cells > from+want.Cells/8 {
					cancel()
					time.Sleep(time.Millisecond) // The engine hears of it on another goroutine.
				}
			}
			got = must(Recorded(ctx, p, goal, recording))
			cancel()
			if got.Proved < want.Attained || got.Attained > want.Proved {
				t.Fatalf("run %d gives %+v, which misses %+v", runs, got.Bound, want)
			}
		}
		if runs < 3 || got.Proved-got.Attained > gap || got.Cells > 2*want.Cells {
			t.Errorf("%d runs give %+v, and one gives %+v", runs, got.Bound, want)
		}
	}
}

func TestShardsMergeToTheWhole(t *testing.T) {
	const gap, shards = 1e-7, 2
	for inputs := 1; inputs <= mostInputs(); inputs++ {
		p := wavy(inputs)
		want := must(Distance(t.Context(), p, within(gap)))
		var parts [][]byte
		for index := range shards {
			goal := within(gap)
			goal.Threads = 1 + index
			shard := must(Recorded(t.Context(), p, goal, Recording{Options: search.Options{Shard: search.Shard{Index: index, Count: shards}}}))
			if shard.Cells == 0 {
				t.Errorf("with %d inputs, shard %d has none of the %d cells", inputs, index, want.Cells)
			}
			parts = append(parts, shard.Part)
		}
		got := must(Merge(must(search.JoinBytes(Command, parts))))
		if got.Interrupted || got.Proved < want.Attained || got.Attained > want.Proved || got.Proved-got.Attained > gap {
			t.Errorf("the shards give %+v, and one run %+v", got.Bound, want)
		}
	}
}

func TestAStoppedSearchLeavesItsOtherRoots(t *testing.T) {
	const text = `{"inputs": [{"name": "x"}, {"name": "c", "levels": ["a", "b", "c"]}], "layers": [{"A": [[1, 0, 0, 5]], "b": [0]}]}`
	p := Problem{Model: must(plica.ReadJSON(strings.NewReader(text))), Formula: program("x", "x", "c"), Box: plica.Box{{Max: 1}, {}}}
	recording := Recording{Options: search.Options{Checkpoint: filepath.Join(t.TempDir(), "saved")}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := must(Recorded(ctx, p, within(1e-9), recording)); got.Cells != 1 || got.Proved < 5 || !got.Interrupted {
		t.Errorf("stopped, it gives %+v", got)
	}
	if got := must(Recorded(t.Context(), p, within(1e-9), recording)); math.Abs(got.Proved-5) > 1e-9 || got.At[1] != 2 {
		t.Errorf("resumed, it gives %+v", got)
	}
}
