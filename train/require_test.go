package train

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/format/emit"
)

func want(kind plica.RequirementKind, inputs ...string) plica.Requirement {
	return plica.Requirement{Kind: kind, Inputs: inputs}
}

func between(lo, hi float64) plica.Requirement {
	return plica.Requirement{Kind: plica.OutputRange, Min: lo, Max: hi}
}

func steepest(input string, most float64) plica.Requirement {
	return plica.Requirement{Kind: plica.MaxSlope, Inputs: []string{input}, Max: most}
}

// stairs rises twice in x0, with a slope of at most 8, and is a bowl in x1.
func stairs(x []float64) float64 {
	return math.Tanh(8*x[0]-4) + math.Tanh(8*x[0]+4) + 2*x[1]*x[1]
}

func TestTrueRequirementsCostLittle(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains the default recipe")
	}
	const noise = 0.1
	data, fresh := synthetic(1, 600, 2, noise, stairs), synthetic(2, 1000, 2, noise, stairs)
	for _, requirements := range [][]plica.Requirement{
		{want(plica.Increasing, "x0")},
		{want(plica.Increasing, "x0"), steepest("x0", 20), between(-3, 5)},
		{want(plica.Increasing, "x0"), want(plica.Convex, "x1")},
		{steepest("x1", 6)},
	} {
		r := fit(t, data, Options{Requirements: requirements, Ensemble: 1, recipeWidth: 32, Epochs: 200})
		atMost(t, r.Model.Requirements()[len(requirements)-1].String(), score(t, r.Model, fresh).Headline(), 1.25*noise)
		if r.Contradictions != nil || r.Unconstrained.Rows != r.HeldOut.Rows {
			t.Errorf("%v: contradictions %v, and scores on %d and %d rows", requirements, r.Contradictions, r.Unconstrained.Rows, r.HeldOut.Rows)
		}
	}
}

func TestContradictionsNameTheFalseRequirement(t *testing.T) {
	data := synthetic(1, 300, 2, 0.1, stairs)
	for _, wrong := range []plica.Requirement{
		want(plica.Increasing, "x1"), want(plica.Concave, "x1"), steepest("x1", 0.2), between(-1, 9),
	} {
		r := fit(t, data, Options{Requirements: []plica.Requirement{want(plica.Increasing, "x0"), wrong}, Hidden: []int{16}, Epochs: 100})
		if len(r.Contradictions) != 1 || !r.Contradictions[0].Requirement.Equal(r.Model.Requirements()[1]) {
			t.Errorf("with %v, the contradictions are %v", wrong, r.Contradictions)
		}
		if !strings.Contains(strings.Join(r.Warnings, "\n"), "the data contradict") {
			t.Errorf("with %v, the warnings are %q", wrong, r.Warnings)
		}
	}
}

func TestImpossibleRequirementsAreRefused(t *testing.T) {
	data := csv(t, "x,w,flat,kind,y,class\n1,4,0,a,1,u\n2,3,0,b,2,v\n3,1,0,a,4,w\n4,2,0,b,3,u\n5,7,0,a,6,v\n")
	up := want(plica.Increasing, "x")
	plain := fit(t, data, Options{Targets: []string{"y"}, Hidden: []int{8}, Epochs: 1}).Model
	all := func(requirements ...plica.Requirement) []plica.Requirement { return requirements }
	classes := []string{"class"}
	for message, o := range map[string]Options{
		"only if it does not depend on it": {Requirements: all(up, want(plica.Decreasing, "X"))},
		"but not both":                     {Requirements: all(want(plica.Convex, "x"), want(plica.Concave, "w"))},
		"only a lower end":                 {Requirements: all(want(plica.Convex, "x"), between(0, 5))},
		"nothing in common":                {Requirements: all(between(0, 2), between(3, 5))},
		"no row has":                       {Requirements: all(between(100, 200))},
		"too narrow for float32":           {Requirements: all(between(1, 1+1e-9))},
		"is a category":                    {Requirements: all(want(plica.Increasing, "kind"))},
		"the same in every row":            {Requirements: all(want(plica.Increasing, "flat"))},
		`its use is "target"`:              {Requirements: all(want(plica.Increasing, "y"))},
		`its use is "unused"`:              {Requirements: all(up), Ignore: []string{"x"}},
		"adamw and sgd can":                {Requirements: all(up), Optimizer: LBFGS},
		"cannot be built in that y never":  {Requirements: all(up), OutputActivation: named(t, "sin")[0]},
		"TargetScale=log":                  {Requirements: all(steepest("x", 1)), TargetScale: LogScale},
		"at least 2 units":                 {Requirements: all(up, want(plica.Convex, "w")), Hidden: []int{1}},
		"fit a new one":                    {Requirements: all(up), From: plain},
		"choose the one":                   {Requirements: all(up), Targets: classes},
		"for one class":                    {Requirements: all(up), Targets: classes, Of: []string{"u", "p_v"}},
		"one of two classes":               {Requirements: all(between(0.1, 0.9)), Targets: classes, Of: []string{"u"}},
		"is a probability":                 {Requirements: all(want(plica.Convex, "x")), Targets: classes, Of: []string{"u"}},
		"and there is none":                {Of: []string{"y"}},
		"choose the architecture":          {Flash: 1000, Hidden: []int{4}},
		"they need 20 rows":                {Flash: 1000},
	} {
		if o.Targets == nil {
			o.Targets = []string{"y"}
		}
		if _, err := Fit(t.Context(), data, o); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestARangeSuitsEveryOptimiser(t *testing.T) {
	data := synthetic(1, 60, 2, 0, plane)
	for _, optimizer := range []Optimizer{LeastSquares, LBFGS, LevenbergMarquardt, SGD} {
		model := fit(t, data, Options{Requirements: []plica.Requirement{between(0, 6)}, Optimizer: optimizer, Epochs: 20}).Model
		low, high := predict(t, model, -100, 100)[0], predict(t, model, 100, -100)[0]
		if low < 0 || high > 6 || optimizer == LeastSquares && (low != 0 || high != 6) {
			t.Errorf("%s: far from the box it gives %v and %v", optimizer, low, high)
		}
	}
}

func TestAnInterruptedFitMeetsItsRequirements(t *testing.T) {
	for _, flash := range []int{0, 1000} {
		ctx, cancel := context.WithCancel(t.Context())
		o := Options{Targets: []string{"y"}, Requirements: []plica.Requirement{want(plica.Decreasing, "x0"), steepest("x1", 0.5)}, Flash: flash}
		o.Progress = func(p Progress) {
			if p.Epoch > 30 && !strings.Contains(p.Aside, "linear") {
				cancel()
			}
		}
		r, err := Fit(ctx, synthetic(1, 200, 2, 0.1, stairs), o)
		cancel()
		if err != nil {
			t.Fatal(err)
		}
		if r.Stop != Interrupted || !slices.Equal(r.Model.Meets(r.Model.Requirements()...), []bool{true, true}) || r.Bytes > flash {
			t.Errorf("it stopped as %q, with %v in %d bytes", r.Stop, r.Model.Requirements(), r.Bytes)
		}
	}
}

func TestBudgets(t *testing.T) {
	data := synthetic(1, 300, 2, 0.05, stairs)
	o := Options{Requirements: []plica.Requirement{want(plica.Increasing, "x0")}, NoCompare: true, Epochs: 150, Flash: 600}
	best := fit(t, data, o)
	if size := emit.FootprintOf(best.Model).Flash; size != best.Bytes || size > o.Flash {
		t.Errorf("it takes %d bytes, and says %d", size, best.Bytes)
	}
	for _, s := range best.Sizes {
		if s.Bytes > o.Flash || s.Error < best.HeldOut.Headline() || s.Chosen && (s.Error != best.HeldOut.Headline() || s.Bytes < best.Bytes) {
			t.Errorf("it tried %+v, and saved one of %d bytes with an error of %v", s, best.Bytes, best.HeldOut.Headline())
		}
	}

	o.Flash, o.MaxError = 0, 2*best.HeldOut.Headline()
	small := fit(t, data, o)
	atMost(t, "the error", small.HeldOut.Headline(), o.MaxError)
	if first := slices.IndexFunc(small.Sizes, func(s Sized) bool { return s.Error <= o.MaxError }); !small.Sizes[first].Chosen || small.Bytes >= best.Bytes {
		t.Errorf("of %+v it saved one of %d bytes", small.Sizes, small.Bytes)
	}

	o.Targets = []string{"y"}
	for message, budget := range map[string]Options{"even a linear model": {Flash: 8}, "no model meets": {Flash: 200, MaxError: 1e-3}} {
		o.Flash, o.MaxError = budget.Flash, budget.MaxError
		if _, err := Fit(t.Context(), data, o); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestABudgetInIntegers(t *testing.T) {
	o := Options{Flash: 200, Epochs: 20, Fixed: 8}
	r := fit(t, synthetic(1, 100, 2, 0.05, stairs), o)
	if got, err := fixed.Flash(r.Model, 8); err != nil || got > o.Flash || got != r.Bytes {
		t.Errorf("it takes %d bytes, and says %d: %v", got, r.Bytes, err)
	}
}
