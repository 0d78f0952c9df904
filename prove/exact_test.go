package prove_test

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

// checkBound compares a bound on a greatest value with the true one, exactly.
func checkBound(t *testing.T, what string, got prove.Bound, want *big.Rat, gap float64) {
	t.Helper()
	switch {
	case !math.IsInf(got.Proved, 1) && rat(got.Proved).Cmp(want) < 0:
		t.Errorf("%s: UNSOUND: proved %v, and the truth is %s", what, got.Proved, want.FloatString(30))
	case !math.IsInf(got.Attained, -1) && rat(got.Attained).Cmp(want) > 0:
		t.Errorf("%s: UNSOUND: attained %v, and the truth is %s", what, got.Attained, want.FloatString(30))
	case got.Proved-got.Attained > gap+0x1p-31*math.Abs(got.Attained):
		t.Errorf("%s: attained %v and proved %v are more than %v apart", what, got.Attained, got.Proved, gap)
	}
}

func negated(b prove.Bound) prove.Bound {
	return prove.Bound{Proved: -b.Proved, Attained: -b.Attained, At: b.At}
}

// ends returns both ends of an extent as greatest values, by their signs.
func ends(e prove.Extent) map[float64]prove.Bound {
	return map[float64]prove.Bound{1: e.Max, -1: negated(e.Min)}
}

func checkComplete(t *testing.T, r prove.Report) {
	t.Helper()
	if !r.Complete || r.Interrupted {
		t.Errorf("the search gave up after %d cells", r.Cells)
	}
}

// ticking is a context that ends once it has been asked often enough, so that a search is cut short
// at the same place in every run.
type ticking struct {
	context.Context
	cancel func()
	left   chan struct{}
}

func endsAfter(t *testing.T, polls int) context.Context {
	c := &ticking{left: make(chan struct{}, polls)}
	c.Context, c.cancel = context.WithCancel(t.Context())
	return c
}

func (c *ticking) Err() error {
	select {
	case c.left <- struct{}{}:
	default:
		c.cancel()
	}
	return c.Context.Err()
}

func TestRangeAgainstEnumeration(t *testing.T) {
	forFamilies(t, byBoth(piecewise), 7, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model := f.model(random, inputs, 1+random.IntN(2))
		pieces := enumerate(t, box, model)
		options := f.options(prove.Options{Gap: pick(random, 1e-12, 1e-6, 0.5), Threads: 1 + random.IntN(3)})
		r := must(prove.Range(t.Context(), model, box, options))
		partial := must(prove.Range(endsAfter(t, random.IntN(2500)), model, box, options))
		checkComplete(t, r.Report)
		checkCertificate(t, options, filesOf(nil, model), func(o *prove.Options) (*prove.RangeResult, error) {
			return prove.Range(t.Context(), model, box, o)
		})
		for k, extent := range r.Outputs {
			for sign, got := range ends(extent) {
				want := supremum(t, pieces, func(p piece) form { return affine(0, sign, p.outputs[k]) })
				checkBound(t, "range", got, want, options.Gap)
				checkBound(t, "partial range", ends(partial.Outputs[k])[sign], want, math.Inf(1))
				at := sign * nearest(exactlyAt(t, model, box, got.At)[k])
				if !slices.Contains(f.activations, "heaviside") && !strings.HasPrefix(f.name, "scales") && math.Abs(at-got.Attained) > 1e-10 {
					t.Errorf("attained is %v, and the witness gives %v", got.Attained, at)
				}
			}
		}
	})
}

// So many units are open here that the search starts by halving inputs.
func TestWideLayersAgainstEnumeration(t *testing.T) {
	forFamilies(t, continuous[:2], 2, func(t *testing.T, random *rand.Rand, f family) {
		model, box := f.network(random, 1, 4, 28, 1).Model(), cube(1, -3, 3)
		pieces, options := solidPieces(t, box, model), &prove.Options{Gap: 1e-9, Slopes: true}
		values := must(prove.Range(t.Context(), model, box, options)).Outputs[0]
		slopes := must(prove.Lipschitz(t.Context(), model, box, prove.Norm2, options)).Slopes[0].Extent
		for _, sign := range []float64{-1, 1} {
			var steepest *big.Rat
			for _, p := range pieces {
				steepest = greater(steepest, affine(0, sign, p.outputs[0])[1])
			}
			checkBound(t, "range", ends(values)[sign], supremum(t, pieces, func(p piece) form { return affine(0, sign, p.outputs[0]) }), 1e-9)
			checkBound(t, "slope", ends(slopes)[sign], steepest, 1e-9)
		}
	})
}

func TestRangeOnUnboundedBoxes(t *testing.T) {
	forFamilies(t, piecewise, 3, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		box[0] = pick(random, plica.Side{Min: math.Inf(-1), Max: math.Inf(1)}, plica.Side{Max: math.Inf(1)})
		model := f.model(random, inputs, 1)
		pieces := enumerate(t, box, model)
		r := must(prove.Range(t.Context(), model, box, &prove.Options{Gap: 1e-6}))
		checkComplete(t, r.Report)
		for sign, got := range ends(r.Outputs[0]) {
			if want := supremum(t, pieces, func(p piece) form { return affine(0, sign, p.outputs[0]) }); want != nil {
				checkBound(t, "range", got, want, 1e-6)
			} else if !math.IsInf(got.Proved, 1) {
				t.Errorf("UNSOUND: proved %v for an unbounded output", got.Proved)
			}
		}
	})
}

func solidPieces(t *testing.T, box plica.Box, model *plica.Model) []piece {
	return slices.DeleteFunc(enumerate(t, box, model), func(p piece) bool { return !p.hasInterior(t) })
}

// exactNorm returns the operator norm of the forms' slopes, or in the 2-norm of one form its square.
func exactNorm(norm prove.Norm, rows []form) *big.Rat {
	sums := map[int]*big.Rat{}
	best := new(big.Rat)
	for k, row := range rows {
		for i, slope := range row[1:] {
			line, term := k, new(big.Rat).Abs(slope)
			switch norm {
			case prove.Norm1:
				line = i
			case prove.Norm2:
				term.Mul(term, term)
			}
			if sums[line] != nil {
				term.Add(term, sums[line])
			}
			sums[line], best = term, greater(best, term)
		}
	}
	return best
}

func TestLipschitzAgainstEnumeration(t *testing.T) { checkLipschitz(t, 7, false) }

func TestLipschitzOnUnboundedBoxes(t *testing.T) { checkLipschitz(t, 3, true) }

func checkLipschitz(t *testing.T, trials int, unbounded bool) {
	forFamilies(t, continuous, trials, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		norm, outputs := pick(random, prove.Norm1, prove.Norm2, prove.NormInf), 2
		if norm == prove.Norm2 {
			outputs = 1
		}
		model := f.model(random, inputs, outputs)
		if unbounded {
			box[0] = plica.Side{Min: math.Inf(-1), Max: math.Inf(1)}
		}
		pieces := solidPieces(t, box, model)
		r := must(prove.Lipschitz(t.Context(), model, box, norm, &prove.Options{Gap: 1e-9, Slopes: true}))
		checkComplete(t, r.Report)
		var want *big.Rat
		for _, p := range pieces {
			want = greater(want, exactNorm(norm, p.outputs))
		}
		if norm == prove.Norm2 {
			want, _ = new(big.Float).Sqrt(new(big.Float).SetPrec(2000).SetRat(want)).Rat(nil)
		}
		checkBound(t, "the constant", r.Constant, want, 1e-9)
		checkInBox(t, model, box, r.Constant.At)
		for _, slope := range r.Slopes {
			for sign, got := range ends(slope.Extent) {
				want = nil
				for _, p := range pieces {
					want = greater(want, affine(0, sign, p.outputs[slope.Output])[1+slope.Input])
				}
				checkBound(t, fmt.Sprint("the slope by input ", slope.Input), got, want, 1e-9)
			}
		}
	})
}

func TestMonotoneAgainstEnumeration(t *testing.T) {
	forFamilies(t, continuous, 10, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model, trend := f.model(random, inputs, 1), prove.Trend{Decreasing: random.IntN(2) == 0}
		against := map[bool]int{false: -1, true: 1}[trend.Decreasing]
		fails := slices.ContainsFunc(solidPieces(t, box, model), func(p piece) bool { return p.outputs[0][1].Sign() == against })
		checkTrend(t, model, box, trend, fails)
	})
}

func checkTrend(t *testing.T, model *plica.Model, box plica.Box, trend prove.Trend, fails bool) {
	t.Helper()
	r := must(prove.Monotone(t.Context(), model, box, trend, nil))
	if checkVerdict(t, r.Verdict, fails); r.Verdict != prove.Refuted || r.From.Rounded {
		return
	}
	change := exactlyAt(t, model, box, r.To.Row)[0].Cmp(exactlyAt(t, model, box, r.From.Row)[0])
	if change == 0 || change > 0 != trend.Decreasing || r.From.Row[0] >= r.To.Row[0] || fmt.Sprint(r.From.Row[1:]) != fmt.Sprint(r.To.Row[1:]) {
		t.Errorf("%v and %v do not refute %+v", r.From, r.To, trend)
	}
}

func checkVerdict(t *testing.T, got prove.Verdict, fails bool) {
	t.Helper()
	if want := map[bool]prove.Verdict{false: prove.Proved, true: prove.Refuted}[fails]; got != want {
		t.Errorf("the verdict is %v, want %v", got, want)
	}
}

// On a line, the pieces can be put in order, and a jump is a disagreement between neighbours.
func TestJumpsAgainstEnumeration(t *testing.T) {
	forFamilies(t, jumping, 20, func(t *testing.T, random *rand.Rand, f family) {
		model, box := f.model(random, []plica.Input{{}}, 1), cube(1, -1, 1)
		type stretch struct {
			from, to *big.Rat
			y        form
		}
		var line []stretch
		for _, p := range enumerate(t, box, model) {
			from := must(p.Maximize(t.Context(), form{rat(0), rat(-1)})).Point[0]
			line = append(line, stretch{from, must(p.Maximize(t.Context(), form{rat(0), rat(1)})).Value, p.outputs[0]})
		}
		slices.SortFunc(line, func(a, b stretch) int { return 2*a.from.Cmp(b.from) + a.to.Cmp(b.to) })
		jumps, falls, steepest := false, false, new(big.Rat)
		for k, s := range line {
			if s.from.Cmp(s.to) < 0 {
				falls, steepest = falls || s.y[1].Sign() < 0, greater(steepest, new(big.Rat).Abs(s.y[1]))
			}
			if k > 0 {
				step := plus(s.y, -1, line[k-1].y)
				jump := step[0].Add(step[0], step[1].Mul(step[1], s.from)).Sign()
				jumps, falls = jumps || jump != 0, falls || jump < 0
			}
		}
		checkTrend(t, model, box, prove.Trend{}, falls)
		r := must(prove.Lipschitz(t.Context(), model, box, prove.Norm2, &prove.Options{Gap: 1e-9}))
		if checkComplete(t, r.Report); !jumps {
			checkBound(t, "the constant", r.Constant, steepest, 1e-9)
		} else if !math.IsInf(r.Constant.Proved, 1) {
			t.Errorf("UNSOUND: the constant across a jump is %v", r.Constant.Proved)
		}
	})
}

// nudged returns a model whose parameters differ a little, or not at all.
func nudged(random *rand.Rand, model *plica.Model) *plica.Model {
	parameters := must(plica.Flatten(model))
	for i := range parameters {
		parameters[i] *= pick(random, 1, 1, 1+1e-7, 1-1e-7)
	}
	return must(plica.Restore(model, parameters))
}

func exactDifference(t *testing.T, box plica.Box, model, other *plica.Model) (largest *big.Rat) {
	pieces, outputs := enumerate(t, box, model, other), model.Network().Outputs()
	for k := range outputs {
		for _, sign := range []float64{-1, 1} {
			largest = greater(largest, supremum(t, pieces, func(p piece) form { return affine(0, sign, plus(p.outputs[k], -1, p.outputs[outputs+k])) }))
		}
	}
	return largest
}

func TestDiffAgainstEnumeration(t *testing.T) {
	forFamilies(t, byBoth(piecewise), 3, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model := f.model(random, inputs, 1)
		other := pick(random, f.model(random, inputs, 1), nudged(random, model))
		want := exactDifference(t, box, model, other)
		r := must(prove.Diff(t.Context(), model, other, box, f.options(prove.Options{Gap: 1e-9})))
		checkComplete(t, r.Report)
		checkBound(t, "the difference", r.Difference, want, 1e-9)
		checkCertificate(t, f.options(prove.Options{Gap: 1e-9}), filesOf(nil, model, other), func(o *prove.Options) (*prove.DiffResult, error) {
			return prove.Diff(t.Context(), model, other, box, o)
		})
		for _, limit := range []float64{nearest(want), math.Nextafter(nearest(want), 0), 2 * nearest(want)} {
			checkVerdict(t, must(prove.DiffWithin(t.Context(), model, other, box, limit, f.options(prove.Options{}))).Verdict, want.Cmp(rat(limit)) > 0)
		}
	})
}

func TestSimplifyAgainstEnumeration(t *testing.T) {
	forFamilies(t, piecewise, 7, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model := f.model(random, inputs, 1+random.IntN(2))
		r := must(prove.Simplify(t.Context(), model, box, nil))
		checkComplete(t, r.Report)
		if want := exactDifference(t, box, model, r.Simplified); rat(r.Difference).Cmp(want) < 0 {
			t.Errorf("UNSOUND: proved a difference of %v, and the truth is %v", r.Difference, nearest(want))
		}
		if f.name != "scales" && r.Difference > 1e-11 {
			t.Errorf("the difference is %v", r.Difference)
		}
		if before, after := model.Network().Neurons(), r.Simplified.Network().Neurons(); after > before-r.Dead-r.Unused {
			t.Errorf("%d neurons became %d, with %d dead and %d unused", before, after, r.Dead, r.Unused)
		}
	})
}
