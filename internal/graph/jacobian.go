package graph

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Differentiator finds the derivative of each output by each column, in the user's units and from the
// right. It allocates nothing, and is not safe for concurrent use.
type Differentiator struct {
	g      *Graph
	kinks  [][][]float64 // of each run of each layer
	pre    [][]float64   // each layer's pre-activations at the row
	slopes [][]float64   // and the slopes there

	gains     []float64 // of each column at the row: how fast its first feature moves with it
	scores    []float64
	weights   []float64 // what the link's derivative needs: the sigmoids' slopes, or the probabilities
	even, odd []float64
	byColumn  []float64 // the scores' derivatives by the first column, then by the second, and so on
}

// NewDifferentiator returns a Differentiator for a graph.
func NewDifferentiator(g *Graph) *Differentiator {
	d := &Differentiator{
		g:        g,
		gains:    make([]float64, len(g.Columns)),
		scores:   make([]float64, len(g.Outputs)),
		weights:  make([]float64, len(g.Outputs)),
		byColumn: make([]float64, len(g.Columns)*len(g.Outputs)),
	}
	widest := len(g.Features)
	for _, step := range g.Network {
		var kinks [][]float64
		for _, run := range step.Runs() {
			kinks = append(kinks, run.Func.Kinks())
		}
		units := len(step.B())
		d.kinks = append(d.kinks, kinks)
		d.pre = append(d.pre, make([]float64, units))
		d.slopes = append(d.slopes, make([]float64, units))
		widest = max(widest, units)
	}
	d.even, d.odd = make([]float64, widest), make([]float64, widest)
	return d
}

// Jacobian writes the derivatives at a row, output by output. It takes a pass for each column or, where
// that is quicker and the chain rule holds, a pass backward for each output.
func (d *Differentiator) Jacobian(jacobian, row []float64) error {
	if err := d.evaluate(row); err != nil {
		return err
	}
	if len(d.g.Outputs) < len(d.g.Columns) && d.findSlopes() {
		d.reverse()
	} else {
		d.forward()
	}
	d.finish(jacobian)
	return nil
}

// Reference is [Differentiator.Jacobian] with no choice of method.
func (d *Differentiator) Reference(jacobian, row []float64) error {
	if err := d.evaluate(row); err != nil {
		return err
	}
	d.forward()
	d.finish(jacobian)
	return nil
}

func (d *Differentiator) evaluate(row []float64) error {
	g, x := d.g, d.even
	if err := EncodeRow(g, x, row); err != nil {
		return err
	}
	for j := range g.Columns {
		d.gains[j] = g.inputs[j].Scale
		if g.Columns[j].Levels != nil || math.IsNaN(row[j]) {
			d.gains[j] = 0
		}
	}
	for k, step := range g.Network {
		z, biases := d.pre[k], step.B()
		step.Preactivate(z, x)
		step.Activate(x, z)
		for _, run := range step.Runs() {
			for i := run.From; i < run.To; i++ {
				z[i] = run.Func.SnapToEnd(z[i], biases[i])
			}
		}
	}
	for i, s := range g.outputs {
		d.scores[i] = float64(x[i]*s.Scale) + s.Offset
	}
	return nil
}

// forward moves one column at a time, so each unit at a kink knows to which side it goes. Any fixed
// choice of side would give relu(x) − relu(−x) a wrong slope at 0.
func (d *Differentiator) forward() {
	outputs := len(d.g.Outputs)
	clear(d.byColumn)
	for j, gain := range d.gains {
		if gain == 0 {
			continue
		}
		dx, dz := d.even, d.odd
		clear(dx)
		dx[d.g.Columns[j].First] = gain
		for k, step := range d.g.Network {
			multiply(dz, step.A(), dx)
			for r, run := range step.Runs() {
				for i := run.From; i < run.To; i++ {
					dx[i] = run.Func.Tangent(d.pre[k][i], dz[i], d.kinks[k][r])
				}
			}
		}
		for i, s := range d.g.outputs {
			d.byColumn[j*outputs+i] = dx[i] * s.Scale
		}
	}
}

// findSlopes reports whether each unit has one slope, as it has unless it is at a kink.
func (d *Differentiator) findSlopes() bool {
	for k, step := range d.g.Network {
		for r, run := range step.Runs() {
			for i := run.From; i < run.To; i++ {
				if slices.Contains(d.kinks[k][r], d.pre[k][i]) {
					return false
				}
				d.slopes[k][i] = run.Func.Slope(d.pre[k][i])
			}
		}
	}
	return true
}

func (d *Differentiator) reverse() {
	outputs := len(d.g.Outputs)
	for i, s := range d.g.outputs {
		byValue, byArgument := d.even, d.odd
		clear(byValue)
		byValue[i] = s.Scale
		for k := len(d.g.Network) - 1; k >= 0; k-- {
			for unit, slope := range d.slopes[k] {
				byArgument[unit] = byValue[unit] * slope
			}
			multiplyTransposed(byValue, d.g.Network[k].A(), byArgument)
		}
		for j, gain := range d.gains {
			d.byColumn[j*outputs+i] = byValue[d.g.Columns[j].First] * gain
		}
	}
}

// finish takes the scores' derivatives through the link.
func (d *Differentiator) finish(jacobian []float64) {
	columns, outputs := len(d.g.Columns), len(d.g.Outputs)
	top := 0
	switch d.g.Link {
	case NoLink:
	case Sigmoid:
		for i, score := range d.scores {
			d.weights[i] = op.Sigmoid.Func().Slope(score)
		}
	case Softmax, LogSoftmax:
		copy(d.weights, d.scores)
		applyLink(Softmax, d.weights)
		top = max(0, slices.Index(d.scores, slices.Max(d.scores)))
	}
	// Slopes such as ReLU's are numbers even at NaN, which would hide that there is no answer.
	overflowed := slices.ContainsFunc(d.scores, func(v float64) bool { return v-v != 0 })
	for j := range columns {
		rates := d.byColumn[j*outputs:][:outputs]
		d.throughLink(rates, top)
		for i, rate := range rates {
			if overflowed {
				rate = math.NaN()
			}
			jacobian[i*columns+j] = rate + 0 // Adding 0 turns −0 into 0.
		}
	}
}

func (d *Differentiator) throughLink(rates []float64, top int) {
	if d.g.Link == Softmax || d.g.Link == LogSoftmax {
		// Rates are taken from the likeliest class's, so that nothing cancels where that one is near 1.
		base, mean := rates[top], 0.0
		for i, p := range d.weights {
			rates[i] -= base
			mean += float64(p * rates[i])
		}
		for i := range rates {
			rates[i] -= mean
		}
	}
	if d.g.Link == Sigmoid || d.g.Link == Softmax {
		for i, weight := range d.weights {
			rates[i] *= weight
		}
	}
}

// multiply sets y to A·x.
func multiply(y []float64, a layer.Matrix, x []float64) {
	for i := range a.Rows() {
		sum := 0.0
		for j, weight := range a.Row(i) {
			sum += float64(weight * x[j])
		}
		y[i] = sum
	}
}

// multiplyTransposed sets x to Aᵀ·y.
func multiplyTransposed(x []float64, a layer.Matrix, y []float64) {
	clear(x[:a.Cols()])
	for i, factor := range y[:a.Rows()] {
		if factor == 0 {
			continue
		}
		for j, weight := range a.Row(i) {
			x[j] += float64(weight * factor)
		}
	}
}
