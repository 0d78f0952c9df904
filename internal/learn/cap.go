package learn

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Cap limits the slope of an output by each of some features, as the sums over its paths bound it.
type Cap struct {
	Output int
	// Lead makes it the slope of the output's lead over each of the others.
	Lead     bool
	Features []int
	Limits   []float64 // one for each feature
}

// slopes is an interval. Unlike the prover's, it does not round outward, and a cap leaves room for that.
type slopes struct{ lo, hi float64 }

func (s *slopes) add(other slopes, weight float64) {
	a, b := other.lo*weight, other.hi*weight
	s.lo += min(a, b)
	s.hi += max(a, b)
}

// applyCap shrinks all the weights of each feature that is too steep.
func (e *Engine[T]) applyCap(c *Cap) {
	const faded = 1e-12
	first := &e.layers[0]
	bySum := e.slopesByFirstSums(c)
	for i, feature := range c.Features {
		var total slopes
		for unit, slope := range bySum {
			total.add(slope, float64(e.Params[first.weights+unit*first.row+feature]))
		}
		steepest := max(-total.lo, total.hi)
		for unit := 0; unit < first.units && steepest > c.Limits[i]; unit++ {
			weight := &e.Params[first.weights+unit*first.row+feature]
			*weight *= T(c.Limits[i] / steepest)
			if math.Abs(float64(*weight)) < faded { // It would turn denormal.
				*weight = 0
			}
		}
	}
}

// slopesByFirstSums is backpropagation in intervals, down to the first layer's pre-activations.
func (e *Engine[T]) slopesByFirstSums(c *Cap) []slopes {
	last := len(e.layers) - 1
	all := make([]slopes, e.layers[0].units)
	for rival := range e.layers[last].units {
		if c.Lead == (rival == c.Output) {
			continue
		}
		form := make([]slopes, e.layers[last].units)
		form[rival] = slopes{-1, -1}
		form[c.Output] = slopes{1, 1}
		for k := last; k > 0; k-- {
			form = e.throughWeights(k, e.throughActivations(k, form))
		}
		form = e.throughActivations(0, form)
		if !c.Lead || e.layers[last].units == 2 {
			return form
		}
		for unit, slope := range form {
			all[unit] = slopes{min(all[unit].lo, slope.lo), max(all[unit].hi, slope.hi)}
		}
	}
	return all
}

func (e *Engine[T]) throughActivations(k int, form []slopes) []slopes {
	for _, r := range e.layers[k].runs {
		own := e.function(r).EncloseSlope(interval.Entire())
		for unit := r.From; unit < r.To; unit++ {
			var least, most slopes
			least.add(form[unit], own.Lo)
			most.add(form[unit], own.Hi)
			form[unit] = slopes{min(least.lo, most.lo), max(least.hi, most.hi)}
		}
	}
	return form
}

func (e *Engine[T]) throughWeights(k int, form []slopes) []slopes {
	s := &e.layers[k]
	before := make([]slopes, s.inputs)
	for unit, slope := range form {
		for j, w := range e.Params[s.weights+unit*s.row:][:s.inputs] {
			before[j].add(slope, float64(w))
		}
	}
	return before
}
