package bound

import (
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Intervals holds each output over a domain, by interval arithmetic.
func (g *Graph) Intervals(domain Domain) []interval.Interval {
	_, values := g.intervals(domain.Lo, domain.Hi)
	outputs := make([]interval.Interval, len(g.outputs))
	for k, v := range g.outputs {
		outputs[k] = values[v]
	}
	return outputs
}

// Slopes holds each output's slope by each input, by rows, almost everywhere on a domain.
func (g *Graph) Slopes(domain Domain) []interval.Interval {
	arguments, _ := g.intervals(domain.Lo, domain.Hi)
	return g.slopesAt(arguments)
}

func (g *Graph) slopesAt(arguments []interval.Interval) []interval.Interval {
	slopes := make([]interval.Interval, len(arguments))
	for v := g.inputs; v < len(slopes); v++ {
		slopes[v] = g.nodes[v].slopeRange(arguments[v])
	}
	return g.jacobian(slopes)
}

// MayJump reports whether a domain may reach both sides of a discontinuous unit's wall.
func (g *Graph) MayJump(domain Domain) bool {
	if !g.jumps {
		return false
	}
	arguments, _ := g.intervals(domain.Lo, domain.Hi)
	for v, n := range g.nodes {
		if n.jumps() && n.phaseOn(arguments[v]) == open {
			return true
		}
	}
	return false
}

// Drift holds one output less another over a domain. It follows the two back side by side, so it is
// narrow if they come from networks of one shape whose weights differ little, where relaxing each
// network alone would lose nearly everything.
func (g *Graph) Drift(domain Domain, first, second int) interval.Interval {
	arguments, values := g.intervals(domain.Lo, domain.Hi)
	known := map[int32]interval.Interval{}
	partner := slices.Repeat([]int32{-1}, len(g.nodes))
	var drift func(u, v int32) interval.Interval
	drift = func(u, v int32) interval.Interval {
		a, b, plain := &g.nodes[u], &g.nodes[v], values[u].Sub(values[v])
		switch {
		case u == v:
			return interval.Interval{}
		case partner[u] == v:
			return known[u]
		case partner[u] >= 0 || int(min(u, v)) < g.inputs || a.f != b.f || len(a.sources) != len(b.sources):
			return plain
		}
		// a·p − b·q = b·(p − q) + (a − b)·p, whichever sources p and q are paired.
		z := interval.Point(a.bias).Shift(-b.bias)
		for i, p := range a.sources {
			change := interval.Point(a.weights[i]).Shift(-b.weights[i])
			z = z.Add(drift(p, b.sources[i]).Scale(b.weights[i])).Add(change.Mul(values[p]))
		}
		partner[u], known[u] = v, plain.Intersect(z.Mul(a.f.EncloseSlope(arguments[u].Hull(arguments[v]))))
		return known[u]
	}
	return drift(int32(g.outputs[first]), int32(g.outputs[second]))
}

// slopeRange holds the slope almost everywhere on z, so it leaves jumps out.
func (n *node) slopeRange(z interval.Interval) interval.Interval {
	if n.jumps() {
		return interval.Interval{}
	}
	return n.f.EncloseSlope(z)
}

// jacobian is the chain rule in intervals, given each node's slopes. Zeros and signs survive it.
func (g *Graph) jacobian(slopes []interval.Interval) []interval.Interval {
	var rows []interval.Interval
	adjoint := make([]interval.Interval, len(g.nodes))
	for _, output := range g.outputs {
		clear(adjoint)
		adjoint[output] = interval.Point(1)
		for v := output; v >= g.inputs; v-- {
			if a := adjoint[v].Mul(slopes[v]); !a.IsZero() {
				n := &g.nodes[v]
				for i, source := range n.sources {
					adjoint[source] = adjoint[source].Add(a.Scale(n.weights[i]))
				}
			}
		}
		rows = append(rows, adjoint[:g.inputs]...)
	}
	return rows
}

// argument is a node's argument in interval arithmetic.
func (n *node) argument(value []interval.Interval) interval.Interval {
	z := interval.Point(n.bias)
	for i, source := range n.sources {
		z = z.Add(value[source].Scale(n.weights[i]))
	}
	return z
}

// intervals returns the argument and the value of each node over a box, which may be unbounded.
func (g *Graph) intervals(lo, hi []float64) (arguments, values []interval.Interval) {
	arguments, values = make([]interval.Interval, len(g.nodes)), make([]interval.Interval, len(g.nodes))
	for v := range g.nodes {
		if v < g.inputs {
			values[v] = interval.Interval{Lo: lo[v], Hi: hi[v]}
		} else {
			arguments[v] = g.nodes[v].argument(values)
			values[v] = g.nodes[v].f.Enclose(arguments[v])
		}
	}
	return arguments, values
}
