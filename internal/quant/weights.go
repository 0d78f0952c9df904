package quant

import (
	"cmp"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// This file spends a weight's few bits well. None of it is needed for a proof.

// roundWeights takes each exact weight to an integer beside it, and never changes its sign.
func roundWeights(terms []term, exact []float64, most float64) []float64 {
	weights, owed := make([]float64, len(terms)), 0.0
	for k, t := range terms {
		if t.role != laterRamp {
			owed = 0
		}
		// Ramps rise one after another, so each can repay what those before it lost.
		weights[k] = min(max(math.Round(exact[k]+owed), -most), most)
		if weights[k]*exact[k] <= 0 {
			weights[k] = 0
		}
		owed += exact[k] - weights[k]
	}
	balance(terms, exact, weights)
	return weights
}

// balance rounds a few weights of ReLUs the other way, the nearest to a tie first, so that their errors sum
// to about 0. The bias that suits the middle of their ranges then suits their usual, small values too.
func balance(terms []term, exact, weights []float64) {
	const nearTie = 0.3
	var candidates []int
	excess := 0.0
	for k, t := range terms {
		if t.role != rectified {
			continue
		}
		excess += float64((weights[k] - exact[k]) * t.reach())
		if math.Abs(weights[k]-exact[k]) >= nearTie {
			candidates = append(candidates, k)
		}
	}
	slices.SortStableFunc(candidates, func(a, b int) int {
		return cmp.Compare(math.Abs(weights[b]-exact[b]), math.Abs(weights[a]-exact[a]))
	})
	for _, k := range candidates {
		change := math.Copysign(1, exact[k]-weights[k])
		if next := excess + math.Copysign(terms[k].reach(), change); math.Abs(next) < math.Abs(excess) {
			weights[k] += change
			excess = next
		}
	}
}

// reach returns the greatest integer that a value's range needs.
func (c code) reach() float64 { return float64(float64(c.top) * (1 - c.spare)) }

// stretched returns a held unit's code, with a step up to twice as large if f lets its top move up.
// The step is chosen so that weights of 8 bits come out nearly whole, which gains more than the value loses.
func (a affine) stretched(c code, f op.Func, l Layer) code {
	const trials = 64
	limits := f.Enclose(interval.Entire())
	if limits.Hi < math.Inf(1) {
		return c
	}
	if c.origin == limits.Lo {
		c.role = rectified
	}
	best, least := c, math.Inf(1)
	for n := 0; n < trials && l.Bits == 8; n++ {
		trial := c
		trial.step, trial.spare = c.step*float64(trials+n)/trials, float64(n)/float64(trials+n)
		weightStep := math.Ldexp(trial.step, -a.greatestShift(trial, l))
		lost := 0.0
		for _, t := range a.terms {
			exact := t.effect() / weightStep
			lost += float64(math.Abs(exact-math.Round(exact)) * weightStep * t.reach())
		}
		if lost < least {
			best, least = trial, lost
		}
	}
	return best
}
