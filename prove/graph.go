package prove

import (
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// wiring is a model as nodes of a graph.
type wiring struct {
	*bound.Builder
	link   plica.Link
	layers [][]int // the network's inputs, and then each layer's units
	scores []int   // the outputs before the link
}

// wire adds a model that reads the given nodes: one for each number, before scaling, and one for
// each level.
func wire(b *bound.Builder, model *plica.Model, inputs []int) wiring {
	schema := model.Schema()
	nodes, at := slices.Clone(inputs), 0
	for _, in := range schema.Inputs {
		if in.Levels == nil {
			nodes[at] = b.Sum(0, times(in.Scale, b.Sum(-in.Offset, times(1, nodes[at]))))
		}
		at += in.Width()
	}
	w := wiring{Builder: b, link: schema.Link, layers: [][]int{nodes}}
	var terms []bound.Term
	for _, l := range model.Network().Layers() {
		units := make([]int, l.Outputs())
		for i := range units {
			terms = appendRow(terms[:0], l, i, nodes)
			units[i] = b.Unit(layer.Layer(l).Func(i), l.Bias(i), terms...)
		}
		w.layers, nodes = append(w.layers, units), units
	}
	for k, out := range schema.Outputs {
		w.scores = append(w.scores, b.Sum(out.Offset, times(out.Scale, nodes[k])))
	}
	return w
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
	rivals := slices.Delete(slices.Clone(w.scores), k, k+1)
	switch {
	case w.link == plica.LinkNone:
		return w.scores[k]
	case w.link == plica.LinkSigmoid:
		return w.Unit(sigmoid, 0, times(1, w.scores[k]))
	case w.link == plica.LinkSoftmax && len(rivals) == 0:
		return w.Sum(1)
	case w.link == plica.LinkSoftmax:
		return w.Unit(sigmoid, 0, times(1, w.scores[k]), times(-1, w.logSumExp(rivals)))
	case len(rivals) == 0:
		return w.Sum(0)
	}
	return w.Sum(0, times(-1, w.Unit(softplus, 0, times(-1, w.scores[k]), times(1, w.logSumExp(rivals)))))
}

func (w wiring) outputs() []int {
	nodes := make([]int, len(w.scores))
	for k := range nodes {
		nodes[k] = w.output(k)
	}
	return nodes
}

// logSumExp uses log(eᵃ + eᵇ) = a + softplus(b − a).
func (w wiring) logSumExp(nodes []int) int {
	if len(nodes) == 1 {
		return nodes[0]
	}
	a, b := w.logSumExp(nodes[:len(nodes)/2]), w.logSumExp(nodes[len(nodes)/2:])
	return w.Sum(0, times(1, a), times(1, w.Unit(op.Softplus.Func(), 0, times(1, b), times(-1, a))))
}
