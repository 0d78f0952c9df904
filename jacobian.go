package plica

import (
	"fmt"

	"github.com/plica-nn/plica/internal/graph"
)

// Jacobian returns the derivative of each output by each [Input] at one row, as jacobian[output][input],
// in the row's own units and through the link. For many rows, use [Evaluator.Jacobian].
//
// It is the derivative from the right: at a kink, the slope that the output takes as that input rises.
// A Heaviside unit's jump counts for nothing. A clip with two ends is taken to be at an end that lies
// within float32's rounding, so that ramps which meet at a knot give the slope beyond it.
// By a category, and by a number that is missing, the derivative is 0. If an output overflows, all are NaN.
func (m *Model) Jacobian(row []float64) ([][]float64, error) {
	inputs := len(m.schema.Inputs)
	if len(row) != inputs {
		return nil, fmt.Errorf("the model has %d inputs, not %d", inputs, len(row))
	}
	all := make([]float64, len(m.schema.Outputs)*inputs)
	if err := graph.NewDifferentiator(graph.Of(m)).Reference(all, row); err != nil {
		return nil, err
	}
	jacobian := make([][]float64, len(m.schema.Outputs))
	for i := range jacobian {
		jacobian[i] = all[i*inputs:][:inputs:inputs]
	}
	return jacobian, nil
}

// Jacobian reads rows as [Evaluator.Predict] does, and writes what [Model.Jacobian] describes for each:
// the derivative of output i by input j in row r is jacobian[(r·outputs + i)·inputs + j].
// It works in float64 whatever T is. The two slices must not overlap.
func (e *Evaluator[T]) Jacobian(jacobian, in []T) error {
	inputs, outputs := len(e.graph.Columns), len(e.graph.Outputs)
	rows := len(in) / inputs
	if len(in) != rows*inputs || int64(len(jacobian)) != int64(len(in))*int64(outputs) {
		return fmt.Errorf("a row has %d values and %d × %d derivatives, but in has %d values and jacobian has %d",
			inputs, outputs, inputs, len(in), len(jacobian))
	}
	const slowdown = 16 // of a plain pass against the vector kernels
	share := 1 + workPerShare/slowdown/e.net.Work()/(1+min(inputs, outputs))
	return e.spread(e.differentiating, jacobian, in, rows, share)
}

// rowDifferentiator is a Differentiator with room for one row in float64.
type rowDifferentiator struct {
	*graph.Differentiator
	row, jacobian []float64
}

func newRowDifferentiator(g *graph.Graph) *rowDifferentiator {
	return &rowDifferentiator{
		Differentiator: graph.NewDifferentiator(g),
		row:            make([]float64, len(g.Columns)),
		jacobian:       make([]float64, len(g.Columns)*len(g.Outputs)),
	}
}

func (e *Evaluator[T]) differentiateRows(out, in []T, from, to int) error {
	d := e.differentiators.Get().(*rowDifferentiator)
	defer e.differentiators.Put(d)
	for r := from; r < to; r++ {
		for j := range d.row {
			d.row[j] = float64(in[r*len(d.row)+j])
		}
		if err := d.Jacobian(d.jacobian, d.row); err != nil {
			return fmt.Errorf("row %d: %w", r, err)
		}
		for k, v := range d.jacobian {
			out[r*len(d.jacobian)+k] = T(v)
		}
	}
	return nil
}
