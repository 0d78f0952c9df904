package bound

// This file bounds a graph on the points that meet conditions. The affine bound on each condition is a
// cut, and its multiplier there says how much of it to add to an objective, so that their units cancel.

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// Where lists the graph's outputs that are at least 0 at every point of interest.
func (p *Problem) Where() []int { return p.where }

// condition is what the entered cell knows of an output that has to be at least 0.
type condition struct {
	output, cut  int
	multiplier   float64   // in the last bound
	coefficients []float64 // by unit
}

// isAffine reports whether an output is a sum of inputs and of such sums.
func (g *Graph) isAffine(output int) bool {
	affine := make([]bool, g.outputs[output]+1)
	for v := range affine {
		n := &g.nodes[v]
		affine[v] = n.f == op.Func{} && !slices.ContainsFunc(n.sources, func(source int32) bool { return !affine[source] })
	}
	return affine[len(affine)-1]
}

// require cuts the cell by each condition, and reports whether a point may be left.
func (b *Bounder) require() bool {
	c, o := &b.cell, &b.objective
	b.conditions = b.conditions[:0]
	for k, output := range c.where {
		if c.affine[k] && c.system != nil && !b.fresh {
			continue // The cell has inherited the cut.
		}
		o.cuts = o.cuts[:0]
		if b.upper(append(o.sum[:0], Term{output, 1}), 0, 0) < 0 {
			if b.Log != nil {
				b.Explain(b.Log)
			}
			return false
		}
		if c.system == nil || !(math.Abs(o.cuts[0]) < lp.MaxSize) {
			continue
		}
		if !c.affine[k] {
			b.conditions = append(b.conditions, condition{output: output, cut: len(b.cuts), coefficients: slices.Clone(o.coefficients)})
		}
		if b.addCut(o.cuts, b.few || c.affine[k], false); b.Log != nil {
			b.logCut(&b.logging.attempts[0])
		}
	}
	return true
}

// upperWithConditions improves the bound on one term that upper has just found.
func (b *Bounder) upperWithConditions(objective Term, level, plain float64) float64 {
	const mostMultiplier, plainShare = 0x1p200, 1.0 / 8
	o, sum := &b.objective, []Term{objective}
	for k := range b.conditions {
		c := &b.conditions[k]
		c.multiplier = 0
		for _, dual := range b.lp.Duals() {
			if dual.Cut == c.cut && dual.Weight > 0 && dual.Weight < mostMultiplier {
				c.multiplier, sum = dual.Weight, append(sum, Term{c.output, dual.Weight})
			}
		}
	}
	if len(sum) == 1 || plain < level {
		return plain
	}
	point, coefficients := slices.Clone(o.point), slices.Clone(o.coefficients)
	mixed := b.upper(sum, level, b.tuningSteps())
	// The mixture may be flat where the objective is not, and then it blames nothing and points nowhere.
	copy(o.point, point)
	for u, c := range coefficients {
		o.coefficients[u] = math.Abs(o.coefficients[u]) + plainShare*math.Abs(c)
	}
	if mixed < plain {
		return mixed
	}
	return plain
}

// blameMissed blames each condition that the last bound did not feel, though its point misses it.
func (b *Bounder) blameMissed() {
	if len(b.conditions) == 0 {
		return
	}
	loss := func(coefficients []float64) (sum float64) {
		for u, c := range coefficients {
			sum += math.Abs(c) * b.units[u].gap
		}
		return sum
	}
	outputs, own := b.Estimate(b.objective.point), loss(b.objective.coefficients)
	for _, c := range b.conditions {
		if c.multiplier > 0 || outputs[c.output] > 0 {
			continue
		}
		scale := own / loss(c.coefficients)
		if !(scale > 0 && scale <= math.MaxFloat64) {
			scale = 1
		}
		for u, coefficient := range c.coefficients {
			b.weight[u] += scale * math.Abs(coefficient)
		}
	}
}
