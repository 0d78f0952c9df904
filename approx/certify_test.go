package approx_test

import (
	"math"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
)

// Its outputs are sum = a + b, and lift = a − 1 for oil and a + 2 for water.
func mixedModel() *plica.Model {
	return must(plica.NewModel(must(plica.NewAffine([][]float64{{1, 0, 0, 1}, {1, -1, 2, 0}}, []float64{0, 0})), plica.Schema{
		Inputs: []plica.Input{
			{Name: "a", Max: 1, HasRange: true}, {Name: "fluid", Levels: []string{"oil", "water"}}, {Name: "b (m)", Max: 1, HasRange: true},
		},
		Outputs: []plica.Output{{Name: "sum"}, {Name: "lift"}},
	}))
}

func TestCertifyMatchesNames(t *testing.T) {
	model := mixedModel()
	for _, c := range []struct {
		text   string
		levels []int
		want   float64
		output int
	}{
		{"sum = a^2 + x2", nil, 0.25, 0},
		{"lift = a", nil, 2, 1},
		{"Lift = A", nil, 2, 1},
		{"lift = a", []int{0}, 1, 1},
		{"a + x2 + 0.5; a", []int{plica.MissingLevel}, 0.5, 0},
	} {
		box := model.Box()
		box[1].Levels = c.levels
		got := must(approx.Certify(t.Context(), model, must(approx.Parse(c.text)), box, &approx.CertifyOptions{Gap: 1e-9}))
		if !got.Complete || got.Attained > c.want || got.Proved < c.want || got.Proved > c.want+1e-9 || got.Output != c.output {
			t.Errorf("%s gave %+v, want %v", c.text, got, c.want)
		}
		if c.levels != nil && math.IsNaN(got.At[1]) != (c.levels[0] == plica.MissingLevel) {
			t.Errorf("%s: %v is no row of the box", c.text, got.At)
		}
	}
	for text, want := range map[string]string{
		"sum = c": `"c" is not an input`, "sum = fluid": "a category", "sum = a + x0": "the same input", "a": "2 outputs", "sum = log(a)": "near a = 0",
		"lift = a; sun = a": `the output "sun"`,
	} {
		if _, err := approx.Certify(t.Context(), model, must(approx.Parse(text)), model.Box(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

func TestANumberedVariableIsAName(t *testing.T) {
	model := must(plica.NewModel(must(plica.NewAffine([][]float64{{1, 0}}, []float64{0})), plica.Schema{
		Inputs: []plica.Input{{Name: "x1", Max: 1, HasRange: true}, {Name: "x2", Max: 1, HasRange: true}},
	}))
	if got := must(approx.Certify(t.Context(), model, must(approx.Parse("x1")), model.Box(), nil)); got.Proved > 1e-12 {
		t.Errorf("x1 differs from itself by %v", got.Proved)
	}
	if _, err := approx.Certify(t.Context(), model, must(approx.Parse("x0")), model.Box(), nil); err == nil {
		t.Error("x0 was taken for the input x1")
	}
}

func TestAFormulaCoversNoMissingNumber(t *testing.T) {
	in := plica.Input{Name: "u", Max: 1, HasRange: true, HasFill: true, Flagged: true}
	net := must(plica.NewAffine([][]float64{{1, 100}}, []float64{0}))
	model, f := must(plica.NewModel(net, plica.Schema{Inputs: []plica.Input{in}})), must(approx.Parse("u"))
	if got := must(approx.Certify(t.Context(), model, f, model.Box(), nil)); got.Box[0].Missing != plica.NeverMissing {
		t.Errorf("the certificate claims the box %+v", got.Box)
	}
	if got, err := approx.Certify(t.Context(), model, f, plica.Box{in.Pin(math.NaN())}, nil); err == nil {
		t.Errorf("a missing number gave %+v", got)
	}
}

// Yarotsky's network errs by exactly 4^−(m+1).
func TestCertifyDecides(t *testing.T) {
	const truth = 1.0 / 256
	model, f := must(plica.NewSquare(3)).Model(), must(approx.Parse("t^2"))
	for _, limit := range []float64{0.999999 * truth, 1.000001 * truth} {
		c := must(approx.Certify(t.Context(), model, f, boxOf(0, 1), &approx.CertifyOptions{Within: &limit}))
		if !c.Complete || (c.Proved <= limit) != (limit > truth) || (c.Attained > limit) != (limit < truth) {
			t.Errorf("within %v gave %+v", limit, c)
		}
	}
	// Rounding leaves a tie open, and the search must still end.
	if c := must(approx.Certify(t.Context(), model, f, boxOf(0, 1), &approx.CertifyOptions{Within: new(float64(truth))})); c.Attained > truth || c.Proved < truth {
		t.Errorf("a tie gave %+v", c)
	}
}
