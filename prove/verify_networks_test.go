package prove_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

func readProperty(text string) *prove.Property {
	return must(prove.ReadProperty(strings.NewReader(text)))
}

func declareNetwork(name, relation string, inputs int) string {
	return fmt.Sprintf("(declare-network %s %s (declare-input X%[1]s real [1,%[3]d]) (declare-output Y%[1]s real [2]))\n", name, relation, inputs)
}

// Two networks read the same inputs, or each its own, and one's output passes the other's by a margin.
func TestSeveralNetworksAgainstEnumeration(t *testing.T) {
	forFamilies(t, []family{continuous[0], continuous[1], jumping[1]}, 12, func(t *testing.T, random *rand.Rand, f family) {
		const d = 2
		box, inputs := cube(d, -1, 1), make([]plica.Input, d)
		first, second := f.model(random, inputs, 2), f.model(random, inputs, 2)
		models, relation := map[string]*plica.Model{"f": first, "g": second}, pick(random, "", "(equal-to f)")
		if relation != "" {
			second = first
			delete(models, "g")
		}
		text := "(vnnlib-version <2.0>)" + declareNetwork("f", "", d) + declareNetwork("g", relation, d)
		shared := random.IntN(2) == 0
		for i := range d {
			text += fmt.Sprintf("(assert (<= -1 Xf[0,%d] 1))", i)
			if shared {
				text += fmt.Sprintf("(assert (== Xg[0,%d] Xf[0,%[1]d]))", i)
			} else {
				text += fmt.Sprintf("(assert (<= -1 Xg[0,%d] 1))", i)
			}
		}
		lead := supremum(t, enumerate(t, box, first, second), func(p piece) form { return plus(p.outputs[3], -1, p.outputs[0]) })
		if !shared {
			lead = supremum(t, enumerate(t, box, second), func(p piece) form { return p.outputs[1] })
			lead.Add(lead, supremum(t, enumerate(t, box, first), func(p piece) form { return affine(0, -1, p.outputs[0]) }))
		}
		for want, margin := range map[prove.Verdict]*big.Rat{prove.Proved: lead, prove.Refuted: new(big.Rat).Sub(lead, big.NewRat(1, 100))} {
			claim := fmt.Sprintf("(assert (> Yg[1] (+ Yf[0] (/ %v %v))))", margin.Num(), margin.Denom())
			r := must(prove.VerifyNetworks(t.Context(), models, readProperty(text+claim), nil))
			if r.Verdict != want {
				t.Fatalf("%s%s: got %v, want %v", text, claim, r.Verdict, want)
			}
			if want == prove.Proved || r.Counterexample.Rounded {
				continue
			}
			x, y := r.Assignment[0].Values, r.Assignment[2].Values
			got := new(big.Rat).Sub(exactlyAt(t, second, box, y)[1], exactlyAt(t, first, box, x)[0])
			if got.Cmp(margin) <= 0 || shared && !slices.Equal(x, y) || !slices.Equal(r.Assignment[3].Values, must(second.Predict(y))) {
				t.Fatalf("%s%s: %+v is no counterexample", text, claim, r.Assignment)
			}
		}
	})
}

func TestTensorsPairWithTheFilesPorts(t *testing.T) {
	model := parse(`{"layers": [{"A": [[1, 1, 100], [0, 0, 0]], "b": [0, 7]}]}`).WithOrigin(plica.Origin{
		Inputs:  []plica.Port{{Name: "a", Shape: []int{0, 2}}, {Name: "b", Shape: []int{0}}},
		Outputs: []plica.Port{{Name: "sum", Shape: []int{0, 1}}, {Name: "seven", Shape: []int{1}}},
	})
	const named = `(declare-input B real [] "b") (declare-input A real [2] "a") (declare-output C real [] "seven") (declare-output S real [] "sum")`
	const ordered = `(declare-input A real [2]) (declare-input B real []) (declare-output S real []) (declare-output C real [])`
	const claim = `)(assert (and (== A[0] 1) (== A[1] 2) (== B 3) (== C 7) (== S 303)))`
	for declarations, want := range map[string]string{
		named:                                   "",
		ordered:                                 "",
		strings.Replace(named, `"a"`, `"c"`, 1): `does not name "a"`,
		strings.Replace(named, `[2]`, `[3]`, 1): `A has the shape [3], but the file's input "a" has [0,2]`,
		strings.Replace(ordered, `real`, `float32`, 1):          "Options.AssumeReal",
		ordered + `(declare-output D real [])`:                  "declares 3 output tensors",
		ordered + `(declare-hidden H real [1] "h")`:             `no model for the hidden node "h"`,
		strings.ReplaceAll(named, `real [] "b"`, `real [] "a"`): `B has the shape []`,
	} {
		r, err := prove.Verify(t.Context(), model, readProperty("(declare-network f "+declarations+claim), nil)
		if want == "" && (err != nil || r.Verdict != prove.Refuted) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %+v, %v; want %q", declarations, r, err, want)
		}
	}
}

// The order of the scores is not that of two networks' probabilities.
func TestComparisonAcrossNetworksKeepsTheLinks(t *testing.T) {
	first := parse(`{"link": "softmax", "layers": [{"A": [[0], [0]], "b": [5, 9]}]}`)
	second := parse(`{"link": "softmax", "layers": [{"A": [[0], [0]], "b": [1, 0]}]}`)
	text := declareNetwork("f", "", 1) + declareNetwork("g", "", 1) + "(assert (and (<= 0 Xf[0,0] Xg[0,0] 1) (> Yg[0] Yf[0])))"
	r := must(prove.VerifyNetworks(t.Context(), map[string]*plica.Model{"f": first, "g": second}, readProperty(text), nil))
	if r.Verdict != prove.Refuted {
		t.Errorf("got %v", r.Verdict)
	}
}
