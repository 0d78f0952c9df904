package distance

import (
	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
	"github.com/plica-nn/plica/internal/op"
)

// network is a model made ready for Taylor models to pass through.
type network struct {
	*graph.Graph
	funcs [][]taylor.Function // for each layer and run
	line  *line               // if it has one input and one hidden layer
}

func newNetwork(model *plica.Model) *network {
	n := &network{Graph: graph.Of(model)}
	for _, step := range n.Network {
		var funcs []taylor.Function
		for _, run := range step.Runs() {
			funcs = append(funcs, run.Func.Taylor())
		}
		n.funcs = append(n.funcs, funcs)
	}
	oneNumber := len(n.Features) == 1 && n.Features[0].Kind == graph.Number
	if oneNumber && len(n.Network) == 2 && n.Network[1].All(op.Identity) {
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
	for place, feature := range n.Features {
		x := inputs[feature.Column]
		switch {
		case feature.Kind == graph.Number:
			x = scaled(w, n.Before, place, x)
		case feature.Kind == graph.IsLevel && x.Range.Lo == float64(feature.Level):
			x = w.Constant(interval.Point(1))
		default: // A formula has no value at a missing number, so no flag is set.
			x = w.Constant(interval.Point(0))
		}
		s.from = append(s.from, x)
	}
	for k, l := range n.Network {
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

// scaled takes the number at one place through some scaling steps.
func scaled(w *taylor.Work, steps []graph.Step, place int, x taylor.Model) taylor.Model {
	for _, step := range steps {
		factor, term := step.Diagonal(place)
		x = w.Affine(x, factor, term)
	}
	return x
}

var (
	logistic   = op.Sigmoid.Func().Taylor()
	reciprocal = taylor.WholePower(-1)
)

// decode scales the network's outputs and applies the link.
func (n *network) decode(w *taylor.Work, y []taylor.Model) []taylor.Model {
	for i := range y {
		y[i] = scaled(w, n.After, i, y[i])
		if n.Link == graph.Sigmoid {
			y[i] = w.Apply(logistic, y[i])
		}
	}
	if n.Link != graph.Softmax && n.Link != graph.LogSoftmax {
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
		if n.Link == graph.Softmax {
			linked[i] = w.Apply(reciprocal, sum)
		} else {
			linked[i] = w.Affine(w.Apply(taylor.Log, sum), -1, 0)
		}
	}
	return linked
}
