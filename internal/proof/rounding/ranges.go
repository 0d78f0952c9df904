package rounding

import (
	"context"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/relax"
)

// rangesCost is the work of [Analysis.provedRanges], in the weights of a pass, or 0 if it has nothing to gain.
// Interval arithmetic is exact up to the first step that mixes inputs, and widens with each step after it.
func (a *Analysis) rangesCost() int64 {
	const vectorGain = 8 // A unit's range takes many passes, but in plain floats on the vector kernels.
	deep := 0
	for _, step := range a.steps[a.front.depth+1:] {
		if !step.All(op.Identity) {
			deep += len(step.B())
		}
	}
	return int64(deep) * int64(a.weights) / vectorGain
}

// provedRanges returns, for each step and unit, the prover's range of its real sum throughout a box.
func (a *Analysis) provedRanges(ctx context.Context, box plica.Box) [][]interval.Interval {
	domain := a.domain(box)
	b := bound.NewBuilder(len(domain.Lo))
	nodes := make([]int, len(domain.Lo))
	for i := range nodes {
		nodes[i] = i
	}
	var all []int
	var terms []bound.Term
	for _, step := range a.steps {
		units := make([]int, len(step.B()))
		for i, bias := range step.B() {
			terms = terms[:0]
			for j, weight := range step.A().Row(i) {
				terms = append(terms, bound.Term{Node: nodes[j], Weight: weight})
			}
			units[i] = b.Unit(step.Func(i), bias, terms...)
			if step.Func(i) != (op.Func{}) { // The node of a plain sum may be that of its one source.
				all = append(all, units[i])
			}
		}
		nodes = units
	}
	g := b.Graph(all...)
	arguments := relax.Arguments(ctx, g, domain, 1)
	ranges := make([][]interval.Interval, len(a.steps))
	output := 0
	for k, step := range a.steps {
		ranges[k] = slices.Repeat([]interval.Interval{interval.Entire()}, len(step.B()))
		for i := range ranges[k] {
			if step.Func(i) != (op.Func{}) {
				ranges[k][i] = arguments[g.Output(output)]
				output++
			}
		}
	}
	return ranges
}

// domain holds the features of a box. It lets a flag be set whatever its number is, which is sound.
func (a *Analysis) domain(box plica.Box) (d bound.Domain) {
	for i, in := range a.inputs {
		first, side := len(d.Lo), box[i]
		d.Lo = append(d.Lo, make([]float64, in.Width())...)
		d.Hi = append(d.Hi, make([]float64, in.Width())...)
		if in.Levels == nil {
			d.Lo[first], d.Hi[first] = side.Outer()
			if side.Missing != plica.NeverMissing {
				d.Lo[first], d.Hi[first] = min(d.Lo[first], in.Fill), max(d.Hi[first], in.Fill)
				d.Hi[first+1] = 1
			}
			continue
		}
		choice := bound.Choice{From: first, To: len(d.Lo)}
		for _, level := range levelsOf(side, in) {
			if level == plica.MissingLevel {
				choice.Optional = true
			} else {
				d.Hi[first+level] = 1
			}
		}
		d.Choices = append(d.Choices, choice)
	}
	return d
}

// narrowed keeps of a unit's whole sum only what lies within its error of its real range.
func (p *pass) narrowed(unit Unit, z partialSum) partialSum {
	if p.ranges == nil {
		return z
	}
	z.Sum = Sum{Value: z.settled()}
	err := interval.AddUp(z.Err, z.inherited)
	z.Span = z.Span.Intersect(widened(p.ranges[unit.Step][unit.Place], err))
	return z
}
