package fixed_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

func compile(t testing.TB, model *plica.Model, bits int) *fixed.Program {
	t.Helper()
	p, err := fixed.Compile(t.Context(), model, &fixed.Options{Fixed: bits})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func predict(t testing.TB, p *fixed.Program, row ...float64) []float64 {
	t.Helper()
	out := make([]float64, len(p.Outputs))
	if err := p.Predict(out, row); err != nil {
		t.Fatal(err)
	}
	return out
}

func numbers(ends ...float64) (inputs []plica.Input) {
	for pair := range slices.Chunk(ends, 2) {
		inputs = append(inputs, plica.Input{Min: pair[0], Max: pair[1], HasRange: true})
	}
	return inputs
}

func TestPredictKeepsToTheErrors(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 19))
		p := compile(t, modeltest.Random(t, random, op.ReLU, op.Tanh), 8<<(seed%2))
		for range 300 {
			row, _ := modeltest.Row(random, p.Model())
			checkRow(t, p, row...)
		}
	}
}

func checkRow(t *testing.T, p *fixed.Program, row ...float64) {
	t.Helper()
	got := predict(t, p, row...)
	for i, want := range modeltest.Predict(t, p.Model(), row...) {
		if !(math.Abs(got[i]-want) <= p.Errors[i]) {
			t.Fatalf("at %v, output %d is %v and the model's %v, which is past the proved %v", row, i, got[i], want, p.Errors[i])
		}
	}
}

func TestKeeps(t *testing.T) {
	schema := plica.Schema{Inputs: numbers(-1, 1, -1, 1, -1, 1, -1, 1)}
	hidden := modeltest.Layer(t, [][]float64{{1, -1, 1, 0}, {2, 0, -1, 0}}, []float64{0, 0}, "relu")
	p := compile(t, modeltest.Model(t, schema, hidden, modeltest.Layer(t, [][]float64{{1, 1}}, []float64{0}, "clip:0.3:2.7")), 8)
	of := func(kind plica.RequirementKind, input string) plica.Requirement {
		return plica.Requirement{Kind: kind, Output: "y0", Inputs: []string{input}}
	}
	within := func(lo, hi float64) plica.Requirement {
		return plica.Requirement{Kind: plica.OutputRange, Output: "y0", Min: lo, Max: hi}
	}
	trends := []plica.Requirement{of(plica.Increasing, "x0"), of(plica.Decreasing, "x1")}
	if !slices.EqualFunc(p.Trends, trends, plica.Requirement.Equal) {
		t.Errorf("the trends are %v", p.Trends)
	}
	for _, r := range append(trends, of(plica.Increasing, "x3"), of(plica.Decreasing, "x3"), within(0.3, 2.7)) {
		if !p.Keeps(r) {
			t.Errorf("not kept: %v", r)
		}
	}
	for _, r := range []plica.Requirement{
		of(plica.Decreasing, "x0"), of(plica.Increasing, "x2"), of(plica.Decreasing, "x2"), of(plica.Increasing, "other"),
		of(plica.Convex, "x3"), within(0.3, 2.69), within(0.31, 3), {Kind: plica.Increasing, Output: "y0"},
	} {
		if p.Keeps(r) {
			t.Errorf("kept: %+v", r)
		}
	}
}

func TestInputsAreHeldToTheBox(t *testing.T) {
	inputs := numbers(800, 3600, 0, 4095)
	inputs[0].Fill, inputs[0].HasFill = -999, true
	p := compile(t, modeltest.Model(t, plica.Schema{Inputs: inputs}, modeltest.Layer(t, [][]float64{{1, 1}}, []float64{0}, "identity")), 16)
	for _, c := range []struct{ in, like float64 }{{0, 800}, {1e9, 3600}, {-999, 800}} {
		if got, want := predict(t, p, c.in, 5)[0], predict(t, p, c.like, 5)[0]; got != want {
			t.Errorf("%v gives %v, and the nearer end %v", c.in, got, want)
		}
	}
	checkRow(t, p, math.NaN(), 5)
	if want := (fixed.Scale{Name: "x1", Zero: 2047.5, Step: 1.0 / 16, Min: -32760, Max: 32760}); p.Inputs[1] != want {
		t.Errorf("the counts of a 12-bit converter have the scale %+v, want %+v", p.Inputs[1], want)
	}
	out := []int16{0}
	if err := p.Run(out, []int16{0, fixed.None}); err != nil || out[0] != fixed.None {
		t.Errorf("a missing number with no fill gives %v, %v", out, err)
	}
	for _, row := range [][]float64{{1, math.NaN()}, {math.Inf(1), 1}, {1}} {
		if p.Predict([]float64{0}, row) == nil {
			t.Errorf("%v has an answer", row)
		}
	}
}

func TestToleranceChoosesTheNarrowestFormat(t *testing.T) {
	model := modeltest.Model(t, plica.Schema{Inputs: numbers(0, 1, 0, 1)}, modeltest.Layer(t, [][]float64{{0.3, 0.7}}, []float64{0}, "relu"))
	narrow, wide := compile(t, model, 8), compile(t, model, 16)
	coarse, fine := slices.Max(narrow.Errors), slices.Max(wide.Errors)
	if size, _ := fixed.Flash(model, 8); size != narrow.FlashBytes || size >= wide.FlashBytes || fine >= coarse {
		t.Fatalf("8 bits take %d (%d) bytes for %v, and 16 take %d for %v", narrow.FlashBytes, size, coarse, wide.FlashBytes, fine)
	}
	for options, want := range map[fixed.Options]int{
		{}: 16, {Tolerance: coarse}: 8, {Tolerance: 0.99 * coarse}: 16, {Tolerance: fine}: 16, {Tolerance: 0.99 * fine}: 0,
		{Fixed: 16, Tolerance: coarse}: 16, {Fixed: 8, Tolerance: fine}: 0,
	} {
		p, err := fixed.Compile(t.Context(), model, &options)
		if want == 0 && !errors.Is(err, fixed.ErrTolerance) || want > 0 && (err != nil || p.Bits != want) {
			t.Errorf("%+v gives %+v, %v; want %d bits", options, p, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	one := func(activation string, ends ...float64) *plica.Model {
		return modeltest.Model(t, plica.Schema{Inputs: numbers(ends...)}, modeltest.Layer(t, [][]float64{{1}}, []float64{0}, activation))
	}
	for want, c := range map[string]struct {
		model   *plica.Model
		options fixed.Options
	}{
		"there is no model":          {},
		`input "x0" has no range`:    {model: one("relu")},
		`input "x0" reaches 1e+200`:  {model: one("relu", 0, 1e200)},
		"layer 1, unit 0 has number": {model: one("exp", 0, 500)},
		"must be 8 or 16, not 32":    {one("relu", 0, 1), fixed.Options{Fixed: 32}},
		"must be above 0, not NaN":   {one("relu", 0, 1), fixed.Options{Tolerance: math.NaN()}},
	} {
		if _, err := fixed.Compile(t.Context(), c.model, &c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
