package prove_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/prove"
)

func TestVerifyRefusesOtherVariables(t *testing.T) {
	two := parse(`{"link": "softmax", "layers": [{"A": [[1], [-1]], "b": [0, 0]}]}`)
	labelled := two.WithOrigin(plica.Origin{OtherOutputs: "Y_0 is a label"})
	whole := two.WithOrigin(plica.Origin{OtherInputs: "X_0 is whole"})
	for _, c := range []struct {
		model   *plica.Model
		outputs int
		want    string
	}{
		{two, 1, "declares 1 inputs and 1 outputs, but the model has 1 and 2"},
		{two, 3, "declares 1 inputs and 3 outputs"},
		{labelled, 2, "Y_0 is a label"},
		{whole, 2, "X_0 is whole"},
		{whole.Logits(), 2, "X_0 is whole"},
	} {
		_, err := prove.Verify(t.Context(), c.model, propertyOn(cube(1, -1, 1), c.outputs, "(>= Y_0 1)"), nil)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	// Whoever asks for the logits has said what Y_0 is.
	r := must(prove.Verify(t.Context(), labelled.Logits(), propertyOn(cube(1, -1, 1), 2, "(>= Y_0 1)"), nil))
	checkVerdict(t, r.Verdict, true)
}

func TestVerifyTakesNoNumberToBeMissing(t *testing.T) {
	model := parse(`{"inputs": [{"fill": 0, "flagged": true}, {}], "layers": [{"A": [[1, 100, 2]], "b": [0]}]}`)
	for assertion, fails := range map[string]bool{"(> Y_0 3)": false, "(>= Y_0 3)": true, "(> Y_0 (+ X_0 X_1 X_1))": false} {
		r := must(prove.Verify(t.Context(), model, propertyOn(cube(2, -1, 1), 1, assertion), nil))
		checkVerdict(t, r.Verdict, fails)
		if fails && fmt.Sprint(r.Counterexample.Row) != "[1 1]" {
			t.Errorf("the counterexample is %v", r.Counterexample.Row)
		}
	}
}

func TestVerifyInTheUnitsOfANnetFile(t *testing.T) {
	// The network is the identity, so that in physical units y = 1 + 4·(clip(x, least, 300) − 200)/128.
	const file = "1,1,1,1\n1,1\n0\n%v\n300\n200,1\n128,4\n1\n0\n"
	for _, c := range []struct {
		least          float64
		units          string
		lo, hi         float64
		assertion, say string
	}{
		{100, "", 100, 300, "(> Y_0 4.125)", "proved"},
		{100, "", 100, 300, "(>= Y_0 4.125)", "refuted"},
		{100, "", -0.5, 0.5, "(<= Y_0 -0.25)", "its X_0 runs from -0.5 to 0.5, outside the file's box of 100 to 300"},
		{100, "", 100, 301, "(> Y_0 3)", "outside the file's box"},
		{100, "physical", -1000, 1000, "(or (> Y_0 4.125) (< Y_0 -2.125))", "proved"},
		{100, "physical", 900, 1000, "(>= Y_0 4.125)", "refuted"},
		{100, "scaled", -0.5, 0.5, "(<= Y_0 -0.25)", "refuted"},
		{100, "scaled", -2, 2, "(> Y_0 0.78125)", "proved"},
		{-100, "", -0.5, 0.5, "(>= Y_0 0)", "both before and after scaling"},
		{-100, "", -50, 0.5, "(>= Y_0 0)", "proved"},
	} {
		model := must(modelfile.Decode("m.nnet", fmt.Appendf(nil, file, c.least), &modelfile.LoadOptions{NnetUnits: c.units}))
		r, err := prove.Verify(t.Context(), model, propertyOn(cube(1, c.lo, c.hi), 1, c.assertion), nil)
		var named *plica.OptionError
		switch {
		case err == nil && r.Verdict.String() == c.say:
		case errors.As(err, &named) && named.Option == "NnetUnits" && strings.Contains(err.Error(), c.say):
		default:
			t.Errorf("%+v: got %+v and %v", c, r, err)
		}
	}
}
