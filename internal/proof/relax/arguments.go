package relax

import (
	"context"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Arguments holds the argument of each node of a graph that is no input, on a domain. It is never
// wider than interval arithmetic, to which it falls back where [New] fails, or once ctx has ended.
func Arguments(ctx context.Context, g *bound.Graph, d bound.Domain, threads int) []interval.Interval {
	arguments := g.Arguments(d)
	n := New(Problem{Graph: g, Domain: d})
	if n == nil {
		return arguments
	}
	n.everyUnit = true
	if !n.Tighten(ctx, Schedule{Steps: 20, Rate: 0.4, Last: 0.05}, max(threads, 1), nil) {
		return arguments
	}
	for v, z := range n.arguments()[:g.Nodes()] {
		if v >= g.Inputs() {
			arguments[v] = arguments[v].Intersect(z)
		}
	}
	return arguments
}
