package prove

import (
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// wiring is a model as nodes of a graph.
type wiring struct {
	*bound.Builder
	link   graph.Link
	layers [][]int // the network's inputs, and then each layer's units
	scores []int   // the outputs before the link
	sums   map[stretch]int
}

// wire adds a model that reads the given nodes, one for each of its features.
func wire(b *bound.Builder, model *plica.Model, features []int) wiring {
	g := graph.Of(model)
	nodes := scaleNodes(b, g.Before, features)
	w := wiring{Builder: b, link: g.Link, layers: [][]int{nodes}, sums: map[stretch]int{}}
	var terms []bound.Term
	for _, step := range g.Network {
		units := make([]int, len(step.B()))
		for i, bias := range step.B() {
			terms = appendRow(terms[:0], plica.Layer(step.Layer), i, nodes)
			units[i] = b.Unit(step.Func(i), bias, terms...)
		}
		w.layers, nodes = append(w.layers, units), units
	}
	w.scores = scaleNodes(b, g.After, nodes)
	return w
}

// scaleNodes takes each node through all the steps before the next, since checkpoints name nodes by number.
func scaleNodes(b *bound.Builder, steps []graph.Step, nodes []int) []int {
	nodes = slices.Clone(nodes)
	for i := range nodes {
		for _, step := range steps {
			factor, term := step.Diagonal(i)
			nodes[i] = b.Sum(term, times(factor, nodes[i]))
		}
	}
	return nodes
}

func times(weight float64, node int) bound.Term { return bound.Term{Node: node, Weight: weight} }

// appendRow appends the terms of a unit's row.
func appendRow(terms []bound.Term, l plica.Layer, unit int, sources []int) []bound.Term {
	for j, weight := range l.Row(unit) {
		terms = append(terms, times(weight, sources[j]))
	}
	return terms
}

// output returns the node of an output after the link. A softmax is written with softplus units,
// which unlike exponentials stay as small as the scores.
func (w wiring) output(k int) int {
	sigmoid, softplus := op.Sigmoid.Func(), op.Softplus.Func()
	rivals := len(w.scores) - 1
	switch {
	case w.link == graph.NoLink:
		return w.scores[k]
	case w.link == graph.Sigmoid:
		return w.Unit(sigmoid, 0, times(1, w.scores[k]))
	case w.link == graph.Softmax && rivals == 0:
		return w.Sum(1)
	case w.link == graph.Softmax:
		return w.Unit(sigmoid, 0, times(1, w.scores[k]), times(-1, w.logSumExp(0, rivals, k)))
	case rivals == 0:
		return w.Sum(0)
	}
	return w.Sum(0, times(-1, w.Unit(softplus, 0, times(-1, w.scores[k]), times(1, w.logSumExp(0, rivals, k)))))
}

func (w wiring) outputs() []int {
	nodes := make([]int, len(w.scores))
	for k := range nodes {
		nodes[k] = w.output(k)
	}
	return nodes
}

// stretch is the scores from first to last.
type stretch struct{ first, last int }

// logSumExp takes the scores without number k, and of those the ones from from to to−1. It uses
// log(eᵃ + eᵇ) = a + softplus(b − a). Classes share the stretches that lie to one side of them.
func (w wiring) logSumExp(from, to, k int) int {
	s := stretch{from, to - 1}
	if s.first >= k {
		s.first++
	}
	if s.last >= k {
		s.last++
	}
	if s.first == s.last {
		return w.scores[s.first]
	}
	whole := k < s.first || s.last < k
	if sum, known := w.sums[s]; known && whole {
		return sum
	}
	middle := from + (to-from)/2
	a, b := w.logSumExp(from, middle, k), w.logSumExp(middle, to, k)
	sum := w.Sum(0, times(1, a), times(1, w.Unit(op.Softplus.Func(), 0, times(1, b), times(-1, a))))
	if whole {
		w.sums[s] = sum
	}
	return sum
}
