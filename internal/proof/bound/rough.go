package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
)

// RoughIntervals holds what [Graph.Intervals] does, many times sooner. It bounds the rounding of each
// whole sum at once, and so an end that is exact there is a little wider here.
func (g *Graph) RoughIntervals(domain Domain) []interval.Interval {
	values := make([]interval.Interval, len(g.nodes))
	for v := range g.nodes {
		if v < g.inputs {
			values[v] = interval.Interval{Lo: domain.Lo[v], Hi: domain.Hi[v]}
		} else {
			values[v] = g.nodes[v].f.Enclose(g.nodes[v].roughArgument(values))
		}
	}
	outputs := make([]interval.Interval, len(g.outputs))
	for k, v := range g.outputs {
		outputs[k] = values[v]
	}
	return outputs
}

func (n *node) roughArgument(values []interval.Interval) interval.Interval {
	middle, width, size := 2*n.bias, 0.0, math.Abs(n.bias)
	for i, source := range n.sources {
		from, to := n.weights[i]*values[source].Lo, n.weights[i]*values[source].Hi
		middle += from + to
		width += math.Abs(to - from)
		size += math.Abs(from) + math.Abs(to)
	}
	if !(size < lp.MaxSize) {
		return n.argument(values)
	}
	// Beside the sum's own steps, a term goes through its product, one addition and the two steps below.
	const otherSteps = 4
	rounding := float64(len(n.sources)+otherSteps)*lp.Roundoff*size + lp.Underflow
	lo, hi := (middle-width)/2, (middle+width)/2
	return interval.Interval{Lo: interval.AddDown(lo, -rounding), Hi: interval.AddUp(hi, rounding)}
}
