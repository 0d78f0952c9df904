package prove_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

func propertyOn(box plica.Box, outputs int, assertion string) *prove.Property {
	var text strings.Builder
	for i, side := range box {
		fmt.Fprintf(&text, "(declare-const X_%d Real) (assert (<= %s X_%[1]d %[3]s))\n", i, rat(side.Min).FloatString(60), rat(side.Max).FloatString(60))
	}
	for k := range outputs {
		fmt.Fprintf(&text, "(declare-const Y_%d Real)\n", k)
	}
	return must(prove.ReadProperty(strings.NewReader(text.String() + "(assert " + assertion + ")")))
}

// Each comparison's threshold is at or near its exact extreme, so that ties decide most answers.
func TestVerifyAgainstEnumeration(t *testing.T) {
	type comparison struct {
		on     func(piece) form
		strict bool
	}
	forFamilies(t, byBoth(piecewise), 7, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, false)
		model := f.model(random, inputs, 2)
		pieces, text := enumerate(t, box, model), "(or"
		var cases [][]comparison
		for range 1 + random.IntN(2) {
			var all []comparison
			text += " (and"
			for range 1 + random.IntN(2) {
				x, y0, y1, strict := pick(random, 0.0, 0, 1), whole(random), whole(random), random.IntN(2) == 0
				term := func(p piece) form {
					sum := plus(affine(0, y0, p.outputs[0]), y1, p.outputs[1])
					sum[1].Add(sum[1], rat(x))
					return sum
				}
				at := supremum(t, pieces, term)
				at.Sub(at, rat(pick(random, 0, 0, 0x1p-70, -0x1p-70, 0.25, 2)))
				text += fmt.Sprintf(" (%s (+ (* %v X_0) (* %v Y_0) (* %v Y_1)) (/ %v %v))", map[bool]string{true: ">", false: ">="}[strict], x, y0, y1, at.Num(), at.Denom())
				all = append(all, comparison{func(p piece) form { f := term(p); f[0].Sub(f[0], at); return f }, strict})
			}
			cases, text = append(cases, all), text+")"
		}
		meets := func(p piece) bool {
			return slices.ContainsFunc(cases, func(all []comparison) bool {
				part := p
				for _, c := range all {
					part = part.with(c.on(p), c.strict)
				}
				return !part.isEmpty(t)
			})
		}
		property, options := propertyOn(box, 2, text+")"), f.options(prove.Options{Threads: 3})
		ask := func(o *prove.Options) (*prove.VerifyResult, error) {
			return prove.Verify(t.Context(), model, property, o)
		}
		checkCertificate(t, options, filesOf(property, model), ask)
		r := must(ask(options))
		checkVerdict(t, r.Verdict, slices.ContainsFunc(pieces, meets))
		if w := r.Counterexample; w != nil && !w.Rounded {
			checkInBox(t, model, box, w.Row)
			at := enumerate(t, pinned(model, w.Row), model)[0]
			x0 := constant(len(box), -w.Row[0])
			x0[1] = rat(1)
			if !meets(at.with(x0, false).with(affine(0, -1, x0), false)) {
				t.Errorf("%v is no counterexample", w.Row)
			}
		}
	})
}

func TestClassAgainstEnumeration(t *testing.T) {
	forFamilies(t, piecewise, 6, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model := f.model(random, inputs, 3)
		class := must(prove.ClassOf(model, make([]float64, len(box))))
		fails := slices.ContainsFunc(enumerate(t, box, model), func(p piece) bool {
			for rival, score := range p.outputs {
				if rival != class && !p.with(plus(score, -1, p.outputs[class]), rival > class).isEmpty(t) {
					return true
				}
			}
			return false
		})
		checkVerdict(t, must(prove.Class(t.Context(), model, box, class, nil)).Verdict, fails)
		checkCertificate(t, new(prove.Options), filesOf(nil, model), func(o *prove.Options) (*prove.VerifyResult, error) {
			return prove.Class(t.Context(), model, box, class, o)
		})
	})
}

// The work has to stay about linear in the number of comparisons, or this would take minutes.
func TestVerifyThousandsOfComparisons(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation, and alike on every processor")
	}
	abs := parse(`{"layers": [{"A": [[1], [-1]], "b": [0, 0], "activation": "relu"}, {"A": [[1, 1]], "b": [0]}]}`)
	var many strings.Builder
	for k := range 5000 {
		fmt.Fprintf(&many, " (>= Y_0 -%d)", k+1)
	}
	for comparison, fails := range map[string]bool{">": false, ">=": true} {
		property := propertyOn(cube(1, -1, 1), 1, fmt.Sprintf("(and %s (%s Y_0 1))", &many, comparison))
		checkVerdict(t, must(prove.Verify(t.Context(), abs, property, nil)).Verdict, fails)
	}
}

// Far out on an unbounded side, only exact enumeration finds a counterexample.
func TestVerifyPrefersACounterexampleWithRoom(t *testing.T) {
	for _, threshold := range []float64{1e6, 1e9, 1e15} {
		property := must(prove.ReadProperty(strings.NewReader(fmt.Sprintf(
			"(declare-const X_0 Real) (declare-const Y_0 Real) (assert (>= Y_0 %.0f))", threshold))))
		model := parse(`{"layers": [{"A": [[0.0003]], "b": [-700], "activation": "relu"}, {"A": [[0.7]], "b": [0.1]}]}`)
		r := must(prove.Verify(t.Context(), model, property, nil))
		if r.Verdict != prove.Refuted || r.Counterexample.Rounded || !r.Float32 || r.Counterexample.Outputs[0] <= threshold {
			t.Errorf("at %v: %v, %+v, in float32 %v", threshold, r.Verdict, r.Counterexample, r.Float32)
		}
	}
}
