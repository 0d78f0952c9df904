package distance

import (
	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
	"github.com/plica-nn/plica/internal/op"
)

// network is a model made ready for Taylor models to pass through.
type network struct {
	schema plica.Schema
	layers []layer.Layer
	funcs  [][]taylor.Function // for each layer and run
	line   *line               // if it has one input and one hidden layer
}

func newNetwork(model *plica.Model) *network {
	n := &network{schema: model.Schema()}
	for _, public := range model.Network().Layers() {
		l := layer.Layer(public)
		var funcs []taylor.Function
		for _, run := range l.Runs() {
			funcs = append(funcs, taylor.Activation(run.Func))
		}
		n.layers, n.funcs = append(n.layers, l), append(n.funcs, funcs)
	}
	if in := n.schema.Inputs; len(in) == 1 && in[0].Levels == nil && len(n.layers) == 2 && n.layers[1].All(op.Identity) {
		n.line = newLine(n)
	}
	return n
}

// scratch is one thread's room for two layers.
type scratch struct{ from, to []taylor.Model }

// outputs encloses the model's outputs. If it is a line, rest is what is left of it on the cell.
func (n *network) outputs(w *taylor.Work, s *scratch, inputs []taylor.Model, rest *remnant) []taylor.Model {
	if rest != nil {
		return n.decode(w, n.line.outputs(w, s, inputs[0], rest))
	}
	s.from = s.from[:0]
	for i, in := range n.schema.Inputs {
		if in.Levels == nil {
			s.from = append(s.from, encode(w, in, inputs[i]))
		}
		for level := range in.Levels {
			hot := 0.0
			if inputs[i].Range.Lo == float64(level) {
				hot = 1
			}
			s.from = append(s.from, w.Constant(interval.Point(hot)))
		}
	}
	for k, l := range n.layers {
		s.to = s.to[:0]
		for r, run := range l.Runs() {
			for unit := run.From; unit < run.To; unit++ {
				columns, weights := l.A().Stored(unit)
				z := w.Combine(l.B()[unit], weights, columns, s.from)
				if run.Func.Kind() != op.Identity {
					z = w.Apply(n.funcs[k][r], z)
				}
				s.to = append(s.to, z)
			}
		}
		s.from, s.to = s.to, s.from
	}
	return n.decode(w, s.from)
}

func encode(w *taylor.Work, in plica.Input, x taylor.Model) taylor.Model {
	return w.Affine(w.Affine(x, 1, -in.Offset), in.Scale, 0)
}

var (
	logistic   = taylor.Activation(op.Sigmoid.Func())
	reciprocal = taylor.WholePower(-1)
)

// decode scales the network's outputs and applies the link.
func (n *network) decode(w *taylor.Work, y []taylor.Model) []taylor.Model {
	for i, out := range n.schema.Outputs {
		if y[i] = w.Affine(y[i], out.Scale, out.Offset); n.schema.Link == plica.LinkSigmoid {
			y[i] = w.Apply(logistic, y[i])
		}
	}
	if n.schema.Link != plica.LinkSoftmax && n.schema.Link != plica.LinkLogSoftmax {
		return y
	}
	linked := make([]taylor.Model, len(y))
	for i := range y {
		sum := w.Constant(interval.Point(1))
		for j := range y {
			if j != i {
				sum = w.Add(sum, w.Apply(taylor.Exp, w.Sub(y[j], y[i])))
			}
		}
		if n.schema.Link == plica.LinkSoftmax {
			linked[i] = w.Apply(reciprocal, sum)
		} else {
			linked[i] = w.Affine(w.Apply(taylor.Log, sum), -1, 0)
		}
	}
	return linked
}
