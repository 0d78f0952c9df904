package prove_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

func TestWallsCount(t *testing.T) {
	// H(3x − 1) + H(1 − 3x) is 2 only at ⅓, which is no float64.
	model := parse(`{"layers": [{"A": [[3], [-3]], "b": [-1, 1], "activation": "heaviside"}, {"A": [[1, 1]], "b": [0]}]}`)
	if y := must(prove.Range(t.Context(), model, cube(1, -1, 1), nil)).Outputs[0]; y.Max.Attained != 2 || y.Max.At[0] != 1.0/3 || y.Min.Attained != 1 {
		t.Errorf("the range is %+v", y)
	}
	if r := must(prove.Verify(t.Context(), model, propertyOn(cube(1, -1, 1), 1, "(> Y_0 1)"), nil)); r.Verdict != prove.Refuted || !r.Counterexample.Rounded {
		t.Errorf("got %+v", r)
	}
	if r := must(prove.Lipschitz(t.Context(), model, cube(1, -1, 1), prove.Norm2, nil)); !math.IsInf(r.Constant.Attained, 1) {
		t.Errorf("the constant is %+v", r.Constant)
	}
}

func TestWidenedEndsAreCoveredButNoWitness(t *testing.T) {
	step := parse(`{"layers": [{"A": [[1]], "b": [-0.1], "activation": "heaviside"}]}`)
	box := plica.Box{{Max: math.Nextafter(0.1, 0), WidenMax: true}}
	if r := must(prove.Range(t.Context(), step, box, nil)); r.Outputs[0].Max.Proved < 1 || r.Outputs[0].Max.Attained != 0 || r.Complete {
		t.Errorf("got %+v", r)
	}
}

func TestExtremeSizes(t *testing.T) {
	for _, size := range []float64{5e-324, 1e-300, 1e-160, 1e119, 1e125, 1e160, 1e308} {
		for _, reach := range []float64{1e-300, 1, 1e200} {
			model := parse(fmt.Sprintf(`{"layers": [{"A": [[%v], [-%[1]v]], "b": [0, %[1]v], "activation": "relu"}, {"A": [[%[1]v, -3]], "b": [0]}]}`, size))
			box := cube(1, -reach, reach)
			pieces := enumerate(t, box, model)
			for sign, got := range ends(must(prove.Range(t.Context(), model, box, nil)).Outputs[0]) {
				checkBound(t, fmt.Sprint(size, reach), got, supremum(t, pieces, func(p piece) form { return affine(0, sign, p.outputs[0]) }), math.Inf(1))
			}
			checkTrend(t, model, box, prove.Trend{}, false)
			steepest := rat(0)
			for _, p := range solidPieces(t, box, model) {
				steepest = greater(steepest, p.outputs[0][1])
			}
			checkBound(t, fmt.Sprint(size, reach), must(prove.Lipschitz(t.Context(), model, box, prove.Norm2, nil)).Constant, steepest, math.Inf(1))
		}
	}
}

func TestSpectralNorm(t *testing.T) {
	// AᵀA has the eigenvalues 45 and 5.
	model := parse(`{"layers": [{"A": [[3, 0], [4, 5], [0, 0]], "b": [0, 0, 0]}]}`)
	got := must(prove.Lipschitz(t.Context(), model, cube(2, -1, 1), prove.Norm2, nil)).Constant
	low, high := rat(got.Attained), rat(got.Proved)
	if low.Mul(low, low).Cmp(rat(45)) > 0 || high.Mul(high, high).Cmp(rat(45)) < 0 || got.Proved-got.Attained > 1e-9 {
		t.Errorf("got %+v, want √45", got)
	}
}

func TestRoundingWidensTheRange(t *testing.T) {
	// In float32, 2²⁴ + x loses an x below 1.
	model := parse(`{"layers": [{"A": [[1]], "b": [16777216], "activation": "relu"}, {"A": [[1]], "b": [-16777216]}]}`)
	r := must(prove.Range(t.Context(), model, cube(1, 0.5, 0.75), &prove.Options{Rounding: true}))
	if y := r.Outputs[0]; y.Min.Attained != 0.5 || y.Min.Proved > 0 || y.Max.Proved < 0.75+r.Rounding[0] || r.Rounding[0] > 10 {
		t.Errorf("got %+v with a rounding of %v", y, r.Rounding)
	}
}

func TestMissingNumbers(t *testing.T) {
	withFill := func(fill float64) *plica.Model {
		return must(plica.NewModel(must(plica.NewIdentity(1, 1)), plica.Schema{Inputs: []plica.Input{{Name: "x", Fill: fill, HasFill: true}}}))
	}
	box := cube(1, 0, 1)
	got := []bool{
		must(prove.Range(t.Context(), withFill(1), box, nil)).CoversMissing,
		must(prove.Range(t.Context(), withFill(2), box, nil)).CoversMissing,
		must(prove.Diff(t.Context(), withFill(1), withFill(1), box, nil)).CoversMissing,
		must(prove.Diff(t.Context(), withFill(1), withFill(0.5), box, nil)).CoversMissing,
	}
	if want := []bool{true, false, true, false}; !slices.Equal(got, want) {
		t.Errorf("missing numbers are covered: %v, want %v", got, want)
	}
}

func TestSimplify(t *testing.T) {
	type counts struct{ dead, alwaysOn, duplicate, unused int }
	for name, c := range map[string]struct {
		hidden, output string
		architecture   []int
		counts
	}{
		"dead":              {`[[1], [1]], "b": [0, -1]`, `[[1, 1]], "b": [0]`, []int{1, 1, 1}, counts{dead: 1}},
		"all dead":          {`[[1], [1]], "b": [-2, -1]`, `[[1, 1]], "b": [3]`, []int{1, 1}, counts{dead: 2}},
		"all on":            {`[[1], [-1]], "b": [1, 2]`, `[[1, 3]], "b": [0]`, []int{1, 1}, counts{alwaysOn: 2}},
		"some on":           {`[[1], [-1], [1]], "b": [1, 2, 0]`, `[[1, 3, 1]], "b": [0]`, []int{1, 2, 1}, counts{alwaysOn: 2}},
		"a multiple":        {`[[2], [6]], "b": [1, 3]`, `[[1, 1]], "b": [0]`, []int{1, 1, 1}, counts{duplicate: 1}},
		"a mirror":          {`[[2], [-2]], "b": [1, -1]`, `[[1, 1]], "b": [0]`, []int{1, 2, 1}, counts{}},
		"twins that cancel": {`[[2], [2]], "b": [1, 1]`, `[[1, -1]], "b": [0]`, []int{1, 1}, counts{duplicate: 1, unused: 1}},
		"unread":            {`[[1], [2]], "b": [0, 1]`, `[[0, 1]], "b": [0]`, []int{1, 1, 1}, counts{unused: 1}},
		"on in a sliver":    {`[[1], [1]], "b": [0, -0.9999999999999999]`, `[[1, 1]], "b": [0]`, []int{1, 2, 1}, counts{}},
	} {
		model, box := parse(`{"layers": [{"A": `+c.hidden+`, "activation": "relu"}, {"A": `+c.output+`}]}`), cube(1, -1, 1)
		r := must(prove.Simplify(t.Context(), model, box, nil))
		got := counts{r.Dead, r.AlwaysOn, r.Duplicate, r.Unused}
		if architecture := r.Simplified.Network().Architecture(); got != c.counts || !slices.Equal(architecture, c.architecture) {
			t.Errorf("%s: got %v with %+v", name, architecture, got)
		}
		if r.Difference != 0 || exactDifference(t, box, model, r.Simplified).Sign() != 0 {
			t.Errorf("%s: the function changed, and the proved difference is %v", name, r.Difference)
		}
	}
}

func TestSimplifyKeepsWhatItCannotDecide(t *testing.T) {
	// relu(x) + relu(−x) − 1.5 stays below 0, which intervals alone do not show.
	model := parse(`{"layers": [{"A": [[1], [-1]], "b": [0, 0], "activation": "relu"},
		{"A": [[1, 1], [1, 1]], "b": [-1.5, -0.5], "activation": "relu"}, {"A": [[1, 1]], "b": [0]}]}`)
	if r := must(prove.Simplify(t.Context(), model, cube(1, -1, 1), nil)); r.Dead != 1 || !r.Complete {
		t.Errorf("got %+v", r)
	}
	if r := must(prove.Simplify(endsAfter(t, 0), model, cube(1, -1, 1), nil)); r.Dead != 0 || r.Undecided != 1 || r.Complete || !r.Interrupted {
		t.Errorf("with no time, got %+v", r)
	}
}

func TestClassOfManyInputs(t *testing.T) {
	const inputs = 784
	random := rand.New(rand.NewPCG(1, 2))
	model, row := continuous[0].network(random, inputs, 32, 32, 10).Model(), slices.Repeat([]float64{0.5}, inputs)
	class := must(prove.ClassOf(model, row))
	checkVerdict(t, must(prove.Class(t.Context(), model, cube(inputs, 0.4999, 0.5001), class, nil)).Verdict, false)
	r := must(prove.Class(t.Context(), model, cube(inputs, 0.2, 0.8), class, nil))
	if r.Counterexample == nil || !r.Float32 || must(prove.ClassOf(model, r.Counterexample.Row)) == class {
		t.Fatalf("a wide box gave %v", r.Verdict)
	}
	checkInBox(t, model, cube(inputs, 0.2, 0.8), r.Counterexample.Row)
}

func TestBadQuestions(t *testing.T) {
	ctx, box := t.Context(), cube(1, 0, 1)
	model := parse(`{"layers": [{"A": [[1]], "b": [0]}]}`)
	wider := parse(`{"layers": [{"A": [[1, 1]], "b": [0]}]}`)
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"no model":           failure(prove.Range(ctx, nil, box, nil)),
		"is empty":           failure(prove.Range(ctx, model, cube(1, 1, 0), nil)),
		"has 2 sides":        failure(prove.Range(ctx, model, cube(2, 0, 1), nil)),
		"a gap must":         failure(prove.Range(ctx, model, box, &prove.Options{Gap: math.NaN()})),
		"no shard 2/2":       failure(prove.Range(ctx, model, box, &prove.Options{Shard: 2, Shards: 2})),
		"no Norm(3)":         failure(prove.Lipschitz(ctx, model, box, 3, nil)),
		"no input 1":         failure(prove.Monotone(ctx, model, box, prove.Trend{Input: 1}, nil)),
		"model has 2 inputs": failure(prove.Diff(ctx, model, wider, box, nil)),
		"the limit must":     failure(prove.DiffWithin(ctx, model, model, box, -1, nil)),
		"declares 1 inputs":  failure(prove.Verify(ctx, wider, propertyOn(box, 1, "(> Y_0 0)"), nil)),
		"no classifier":      failure(prove.Class(ctx, model, box, 0, nil)),
		"neither shards":     failure(prove.Simplify(ctx, model, box, &prove.Options{Shards: 2})),
		"part 0":             failure(prove.Merge([]byte("{"))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
