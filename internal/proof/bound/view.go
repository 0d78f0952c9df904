package bound

import (
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// Node is F(Bias + Σ Weights·Sources), where the sources are earlier nodes in rising order.
// The slices are the graph's own, and must not be changed.
type Node struct {
	F       op.Func
	Bias    float64
	Sources []int32
	Weights []float64
}

// Nodes returns the number of nodes, of which the first are the inputs.
func (g *Graph) Nodes() int { return len(g.nodes) }

// Node returns a node that is no input.
func (g *Graph) Node(v int) Node {
	n := &g.nodes[v]
	return Node{n.f, n.bias, n.sources, n.weights}
}

// Output returns the node of an output.
func (g *Graph) Output(k int) int { return g.outputs[k] }

// Arguments holds the argument of each node that is no input over a domain, by interval arithmetic.
func (g *Graph) Arguments(domain Domain) []interval.Interval {
	arguments, _ := g.intervals(domain.Lo, domain.Hi)
	return arguments
}
