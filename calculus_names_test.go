package plica_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

// scaledCopies returns the model whose output i is 10ⁱ times input i.
func scaledCopies(inputs, outputs string) *plica.Model {
	names := strings.Fields(inputs)
	weights := make([][]float64, len(names))
	for i := range weights {
		weights[i] = make([]float64, len(names))
		weights[i][i] = math.Pow10(i)
	}
	net := must(plica.NewAffine(weights, make([]float64, len(names))))
	return must(plica.Rename(net.Model(), names, strings.Fields(outputs)))
}

func TestOperandsPairByNameOrSayHow(t *testing.T) {
	bare := scaledCopies("x0 x1", "y0 y1")
	for _, c := range []struct {
		what  string
		model *plica.Model
		row   []float64
		want  []float64
		note  string
	}{
		{"default inputs", must(plica.Sum(bare, scaledCopies("x1 x0", "y0 y1"))), []float64{1, 2}, []float64{3, 30}, ""},
		{"default outputs", must(plica.Sum(bare, scaledCopies("x0 x1", "y1 y0"))), []float64{1, 2}, []float64{21, 21}, ""},
		{"some default inputs", must(plica.Sum(bare, scaledCopies("x1 x2", "y0 y1"))), []float64{1, 2, 3}, []float64{3, 50}, ""},
		{"no names", must(plica.Sum(bare, scaledCopies("u v", "y0 y1"))), []float64{1, 2}, []float64{2, 40}, `by place with the inputs of the result: "x0" with "u"`},
		{"a spelling", must(plica.Sum(scaledCopies("u v", "p q"), scaledCopies("u v", "Q p"))), []float64{1, 2}, []float64{21, 21}, `"q" with "Q"`},
		{"a chain", must(plica.Chain(bare, scaledCopies("y1 y0", "p q"))), []float64{1, 2}, []float64{20, 10}, ""},
		{"one output", must(plica.Sum(scaledCopies("u", "p"), scaledCopies("u", "q"))), []float64{1}, []float64{2}, `by place`},
		{
			"letter case that one operand tells apart",
			must(plica.Parallel(scaledCopies("T", "a"), scaledCopies("t", "b"), scaledCopies("T t", "c d"))),
			[]float64{1, 2}, []float64{1, 2, 1, 20}, "",
		},
	} {
		if got := must(c.model.Predict(c.row)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.what, got, c.want)
		}
		if notes := strings.Join(c.model.Notes(), "\n"); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: the notes are %q, want %q", c.what, notes, c.note)
		}
	}
	stack := must(plica.Stack(scaledCopies("u", "p"), scaledCopies("x0 speed", "q r")))
	if names := stack.Schema().InputNames(); !slices.Equal(names, []string{"u", "x0", "speed"}) {
		t.Errorf("the stack's inputs are %q", names)
	}
}

func TestNamesThatDoNotPairAreRefused(t *testing.T) {
	bare, named := scaledCopies("x0 x1", "y0 y1"), scaledCopies("u v", "p q")
	halves := []float64{0.5, 0.5}
	wantError(t, errorOf(plica.Max(named, scaledCopies("u v", "p r"))), `the output "q"`)
	wantError(t, errorOf(plica.Sum(bare, scaledCopies("x0 x1", "y1 y2"))), `the output "y2"`)
	wantError(t, errorOf(plica.Chain(named, named)), `the input "u", "v"`)
	wantError(t, errorOfRounding(plica.CombineWeights(halves, bare, scaledCopies("x1 x0", "y0 y1"))), "inputs' names")
	wantError(t, errorOfRounding(plica.CombineWeights(halves, named, scaledCopies("u v", "q p"))), "outputs' names")
	wantError(t, errorOf(plica.Align(bare, scaledCopies("x1 x2", "y0 y1"))), `the input "x2"`)
	wantError(t, errorOf(plica.Align(scaledCopies("u", "p"), scaledCopies("u", "q"))), `the output "p"`)
}

func TestAFlaggedInputIsNeverMissingInsideAChain(t *testing.T) {
	flagged := must(plica.NewModel(must(plica.NewAffine([][]float64{{2, 100}}, []float64{0})), plica.Schema{
		Inputs: []plica.Input{{Name: "u", Offset: 1, Fill: 3, HasFill: true, Flagged: true}},
	}))
	chain := must(plica.Chain(flagged, flagged))
	wantNear(t, "a number", must(chain.Predict([]float64{5})), []float64{14})
	wantNear(t, "a missing number", must(chain.Predict([]float64{math.NaN()})), []float64{206})
	if knots := must(plica.Knots(t.Context(), flagged, 0, 5)); !slices.Equal(knots, []plica.Knot{{X: 0, Y: -2}, {X: 5, Y: 8}}) {
		t.Errorf("the knots are %v", knots)
	}
	slopes, intercepts := flagged.Coefficients()
	wantNear(t, "the coefficients", append(slopes[0], intercepts...), []float64{2, 100, -2})
	if names := flagged.FeatureNames(); !slices.Equal(names, []string{"u", "[u missing]"}) {
		t.Errorf("the features are %q", names)
	}
}

func TestFindOutput(t *testing.T) {
	schema := modelWith(plica.Schema{Classes: []string{"1", "Cat", "p_1"}}, 1, 3).Schema()
	for name, want := range map[string]int{"1.0": 0, "cat": 1, "P cat": 1, "p_1": 2, "p_p_1": 2, "-1": -1} {
		if got, err := schema.FindOutput(name); got != want || (err != nil) != (want < 0) {
			t.Errorf("%q is output %d (%v), want %d", name, got, err, want)
		}
	}
}
