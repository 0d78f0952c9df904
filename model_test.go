package plica_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
)

// passThrough returns a model whose network hands its inputs on, so that only the schema acts.
func passThrough(width int, schema plica.Schema) *plica.Model {
	return must(plica.NewModel(must(plica.NewIdentity(width, 1)), schema))
}

func pumpInputs() []plica.Input {
	return []plica.Input{
		{Name: "rpm", Offset: 2000, Scale: 0.25, Fill: 2400, HasFill: true, Min: 600, Max: 3600, HasRange: true},
		{Name: "fluid", Levels: []string{"oil", "water"}},
		{Name: "temp"},
	}
}

func TestNetworkCountsAndTrace(t *testing.T) {
	hidden := must(plica.NewLayer([][]float64{{1, 0}, {-1, 2}, {0, 0}}, []float64{0, 1, -2}, plica.ReLU, plica.Identity, plica.ReLU))
	output := must(plica.NewSparseLayer(3, []plica.Entry{{Row: 0, Col: 1, Value: -1}, {Row: 0, Col: 0, Value: 3}}, []float64{0.5}))
	net := must(plica.NewNetwork(hidden, output))
	counts := append(net.Architecture(), net.Depth(), net.Neurons(), net.Weights(), net.Parameters())
	if want := []int{2, 3, 1, 2, 6, 8, 13}; !slices.Equal(counts, want) {
		t.Errorf("the architecture, L, N, M and the parameters are %v, want %v", counts, want)
	}
	pre, post, err := net.Trace([]float64{2, -1})
	if err != nil || !reflect.DeepEqual(pre, [][]float64{{2, -3, -2}, {9.5}}) || !reflect.DeepEqual(post, [][]float64{{2, -3, 0}, {9.5}}) {
		t.Errorf("the trace is %v, %v, %v", pre, post, err)
	}
	wantError(t, errorOf(net.Eval([]float64{1})), "has 2 inputs, not 1")
	wantError(t, errorOf(plica.NewNetwork(output, hidden)), "layer 2 is 3 × 2", "layer 1, which is 1 × 3")
	wantError(t, errorOf(plica.NewNetwork(plica.Layer{})), "layer 1 has no units")
	wantError(t, errorOf(plica.NewNetwork()), "at least one layer")
	wantError(t, errorOf(plica.NewLayer([][]float64{{1}, {1, 2}}, []float64{0, 0})), "A[1] has 2 entries, but A[0] has 1")
}

func TestModelsShareNothingWithTheirCallers(t *testing.T) {
	a, b, inputs := [][]float64{{1, 2, 3, 4}}, []float64{5}, pumpInputs()
	layers := []plica.Layer{must(plica.NewLayer(a, b))}
	m := must(plica.NewModel(must(plica.NewNetwork(layers...)), plica.Schema{Inputs: inputs}))
	before := m.Hash()
	if inputs[2].Scale != 0 {
		t.Error("NewModel wrote its defaults into the caller's schema")
	}
	a[0][0], b[0], layers[0], inputs[0].Name, inputs[1].Levels[0] = 9, 9, plica.Layer{}, "x", "x"
	m.Network().Layers()[0], m.Schema().Inputs[1].Levels[1], m.Schema().Outputs[0].Name = plica.Layer{}, "x", "x"
	m.Logits().Schema().Outputs[0].Name = "x"
	if m.Hash() != before {
		t.Errorf("the model changed to\n%s", modelFile(m))
	}
}

func TestRowsAreFilledEncodedAndScaled(t *testing.T) {
	m, nan := passThrough(4, plica.Schema{Inputs: pumpInputs(), Outputs: []plica.Output{{Offset: 1, Scale: -2}, {}, {}, {}}}), math.NaN()
	for _, c := range [][2][]float64{
		{{2004, 0, 7}, {1, 1, 0, 7}},
		{{nan, 1, 7}, {100, 0, 1, 7}},
		{{9000, nan, 7}, {1750, 0, 0, 7}}, // The box does not clip.
		{{2000, 2, 7}, {0, 0, 0, 7}},
		{{2000, plica.MissingLevel, 7}, {0, 0, 0, 7}},
		{{2000, 0.5, 7}, {0, 0, 0, 7}},
	} {
		wantNear(t, "the encoded row", must(m.Encode(c[0])), c[1])
		wantNear(t, "the prediction", must(m.Predict(c[0])), append([]float64{1 - 2*c[1][0]}, c[1][1:]...))
	}
	wantError(t, errorOf(m.Predict([]float64{1, 0, nan})), `"temp" is missing`)
	wantError(t, errorOf(m.Predict([]float64{math.Inf(1), 0, 1})), `"rpm" is infinite`)
	wantError(t, errorOf(m.Predict([]float64{1, 0, 0, 1})), "has 3 inputs, not 4")
}

func TestSchemaDefaults(t *testing.T) {
	m := passThrough(2, plica.Schema{Classes: []string{"no", "yes"}})
	want := plica.Schema{
		Inputs:  []plica.Input{{Name: "x0", Scale: 1}, {Name: "x1", Scale: 1}},
		Outputs: []plica.Output{{Name: "p_no", Scale: 1}, {Name: "p_yes", Scale: 1}},
		Classes: []string{"no", "yes"}, Target: "class",
	}
	if !reflect.DeepEqual(m.Schema(), want) {
		t.Errorf("the schema is %+v, want %+v", m.Schema(), want)
	}
	if m.Named() || !passThrough(2, plica.Schema{Inputs: []plica.Input{{Name: "x1"}, {Name: "x0"}}}).Named() {
		t.Error("a model is named if and only if a name differs from its default")
	}
}

func TestBadSchemasAreRefused(t *testing.T) {
	type inputs = []plica.Input
	for want, schema := range map[string]plica.Schema{
		"the inputs make 3 numbers":       {Inputs: inputs{{}, {Levels: []string{"a", "b"}}}},
		`the input "x1" stands twice`:     {Inputs: inputs{{Name: "x1"}, {}}},
		"is not valid UTF-8":              {Inputs: inputs{{Name: "\xff"}, {}}},
		`input "x1": its offset, scale`:   {Inputs: inputs{{}, {Fill: math.NaN(), HasFill: true}}},
		"runs backward, from 1 to 0":      {Inputs: inputs{{}, {Min: 1, HasRange: true}}},
		"a category has no offset":        {Inputs: inputs{{Levels: []string{"a", "b"}, Scale: 2}}},
		`the level "a" stands twice`:      {Inputs: inputs{{Levels: []string{"a", "a"}}}},
		"a level has an empty name":       {Inputs: inputs{{Levels: []string{"a", ""}}}},
		"1 outputs are described":         {Outputs: []plica.Output{{}}},
		`output "y1": its offset`:         {Outputs: []plica.Output{{}, {Scale: math.Inf(1)}}},
		`the output "a" stands twice`:     {Outputs: []plica.Output{{Name: "a"}, {Name: "a"}}},
		"3 classes for 2 outputs":         {Classes: []string{"a", "b", "c"}},
		`the class "a" stands twice`:      {Classes: []string{"a", "a"}},
		"only a model with classes has a": {Target: "kind"},
		"unknown link 9":                  {Link: 9},
	} {
		wantError(t, errorOf(plica.NewModel(dense(2, 2), schema)), want)
	}
	wantError(t, errorOf(plica.NewModel(nil, plica.Schema{})), "needs a network")
	wantError(t, errorOf(plica.NewModel(&plica.Network{}, plica.Schema{})), "needs a network")
}

func TestLinksSurviveLargeScores(t *testing.T) {
	ln3 := math.Log(3)
	for _, c := range []struct {
		link         plica.Link
		name         string
		scores, want []float64
	}{
		{plica.LinkNone, "none", []float64{1, -2, 3}, []float64{1, -2, 3}},
		{plica.LinkSigmoid, "sigmoid", []float64{ln3, -1e308, 1e308}, []float64{0.75, 0, 1}},
		{plica.LinkSoftmax, "softmax", []float64{1000, 1000 + ln3, -1e308}, []float64{0.25, 0.75, 0}},
		{plica.LinkLogSoftmax, "log_softmax", []float64{-1000, -1000, -3000}, []float64{-math.Ln2, -math.Ln2, -2000 - math.Ln2}},
	} {
		wantNear(t, c.name, must(passThrough(3, plica.Schema{Link: c.link}).Predict(c.scores)), c.want)
		if c.link.String() != c.name {
			t.Errorf("the link %s is spelled %s", c.name, c.link)
		}
	}
	scaled := passThrough(1, plica.Schema{Link: plica.LinkSigmoid, Outputs: []plica.Output{{Offset: -2, Scale: 2}}})
	wantNear(t, "a link after scaling", must(scaled.Predict([]float64{1})), []float64{0.5})
}

func TestLogitsTakeOffTheLink(t *testing.T) {
	classifier := passThrough(2, plica.Schema{Link: plica.LinkSoftmax, Classes: []string{"no", "yes"}})
	bare := classifier.Logits()
	wantNear(t, "the logits", must(bare.Predict([]float64{3, -1})), []float64{3, -1})
	if s := bare.Schema(); s.Outputs[1].Name != "logit_yes" || len(s.Classes) != 2 || classifier.Schema().Outputs[1].Name != "p_yes" {
		t.Errorf("the schemas are %+v and %+v", s, classifier.Schema())
	}
	unit := must(plica.NewNetwork(must(plica.NewLayer([][]float64{{2}}, []float64{1}, plica.Sigmoid))))
	wantNear(t, "the logit of a sigmoid unit", must(unit.Model().Logits().Predict([]float64{3})), []float64{7})
	if scaled := must(plica.NewModel(unit, plica.Schema{Outputs: []plica.Output{{Scale: 100}}})); scaled.Logits() != scaled {
		t.Error("a sigmoid unit whose output is scaled counted as a link")
	}
}

func TestBoxes(t *testing.T) {
	m, inf := passThrough(4, plica.Schema{Inputs: pumpInputs()}), math.Inf(1)
	if want := (plica.Box{{Min: 600, Max: 3600}, {}, {Min: -inf, Max: inf}}); !reflect.DeepEqual(m.Box(), want) {
		t.Errorf("the box is %v, want %v", m.Box(), want)
	}
	if err := (plica.Box{{Min: 1, Max: 1}, {Levels: []int{1, plica.MissingLevel}}, {Min: 0, Max: inf}}).Check(m); err != nil {
		t.Error(err)
	}
	for want, box := range map[string]plica.Box{
		"has 1 sides, but the model has 3": {{}},
		`"rpm" runs from 2 to 1`:           {{Min: 2, Max: 1}, {}, {}},
		`"temp" runs from NaN`:             {{}, {}, {Min: math.NaN()}},
		`"temp" runs from +Inf to +Inf`:    {{}, {}, {Min: inf, Max: inf}},
		`levels for "rpm"`:                 {{Levels: []int{0}}, {}, {}},
		`Min or Max for "fluid"`:           {{}, {Min: 1, Max: 1}, {}},
		`"fluid" the level 2`:              {{}, {Levels: []int{2}}, {}},
		`"fluid" the level -2`:             {{}, {Levels: []int{-2}}, {}},
		`"fluid" the level 0 twice`:        {{}, {Levels: []int{0, 0}}, {}},
	} {
		wantError(t, box.Check(m), want)
	}
	if lo, hi := (plica.Side{Min: 1, Max: 2, WidenMin: true}).Outer(); lo != 1-0x1p-53 || hi != 2 {
		t.Errorf("with its lower end widened, the side runs from %v to %v", lo, hi)
	}
	if lo, hi := (plica.Side{Min: 1, Max: 2, WidenMax: true}).Outer(); lo != 1 || hi != 2+0x1p-51 {
		t.Errorf("with its upper end widened, the side runs from %v to %v", lo, hi)
	}
}
