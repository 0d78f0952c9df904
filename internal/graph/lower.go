package graph

import (
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Source is a checked model, as its file records it.
type Source struct {
	Columns []Column // without First, Centre and Gain
	Inputs  []Scaling
	Layers  []layer.Layer
	Outputs []Scaling
	Names   []string // of the outputs
	Link    Link
}

// Scaling takes an input x to (x − Offset)·Scale, and an output y to y·Scale + Offset.
type Scaling struct{ Offset, Scale float64 }

func (s Scaling) changes() bool { return s.Offset != 0 || s.Scale != 1 }

// Lower returns a model's graph, and takes ownership of the source's slices.
func Lower(source Source) *Graph {
	g := &Graph{
		Columns: source.Columns, Link: source.Link, Outputs: source.Names,
		inputs: source.Inputs, outputs: source.Outputs,
	}
	for i := range g.Columns {
		c := &g.Columns[i]
		c.First, c.Centre, c.Gain = len(g.Features), g.inputs[i].Offset, g.inputs[i].Scale
		g.Features = c.appendFeatures(g.Features, i)
	}

	// One layer for both the shift and the scale would round their product.
	shifts := make([]float64, len(g.Features))
	scales := slices.Repeat([]float64{1}, len(g.Features))
	for i, c := range g.Columns {
		shifts[c.First], scales[c.First] = 0-g.inputs[i].Offset, g.inputs[i].Scale
	}
	g.addScaling(Shift, nil, shifts)
	g.addScaling(Scale, scales, nil)
	first := len(g.Steps)

	for k, l := range source.Layers {
		g.Steps = append(g.Steps, Step{Layer: l, Role: Weigh, Number: k + 1})
	}
	end := len(g.Steps)

	var factors, terms []float64
	for _, out := range g.outputs {
		factors, terms = append(factors, out.Scale), append(terms, out.Offset)
	}
	g.addScaling(Rescale, factors, terms)

	g.Steps = slices.Clip(g.Steps)
	g.Before, g.Network, g.After = g.Steps[:first:first], g.Steps[first:end:end], g.Steps[end:]
	return g
}

func (g *Graph) addScaling(role Role, factors, terms []float64) {
	if AnyBut(1, factors) || AnyBut(0, terms) {
		width := max(len(factors), len(terms))
		g.Steps = append(g.Steps, Step{Layer: layer.Diagonal(width, factors, terms, op.Func{}), Role: role})
	}
}

// AnyBut reports whether any value differs from the one that would do nothing.
func AnyBut(neutral float64, values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return v != neutral })
}

// Rescaling returns the step after the network as a layer with the given activation.
// It is the identity matrix if there is no such step.
func (g *Graph) Rescaling(f op.Func) layer.Layer {
	var factors, terms []float64
	for _, step := range g.After {
		factors, terms = step.Diagonals()
	}
	return layer.Diagonal(len(g.Outputs), factors, terms, f)
}

// Chain returns the steps as plain layers, with a sigmoid link as the activation of the last, and
// the link that is then left to apply.
func (g *Graph) Chain() ([]layer.Layer, Link) {
	if g.Link != Sigmoid {
		return Layers(g.Steps), g.Link
	}
	steps := g.Steps[:len(g.Steps)-len(g.After)]
	return append(Layers(steps), g.Rescaling(op.Sigmoid.Func())), NoLink
}

// Layers returns a new slice with the layer of each step.
func Layers(steps []Step) []layer.Layer {
	layers := make([]layer.Layer, len(steps))
	for k, step := range steps {
		layers[k] = step.Layer
	}
	return layers
}
