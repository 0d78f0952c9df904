package ridge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/num/leastsq"
	"github.com/plica-nn/plica/internal/op"
)

// samples holds rows of inputs, each followed by a 1 for the bias, and rows of outputs.
type samples struct{ x, y []float64 }

func (s *samples) add(x, y []float64) { s.x, s.y = append(append(s.x, x...), 1), append(s.y, y...) }

const blockRows = 64

// problem is the weighted least squares of a fitter's current sum on some samples.
//
// Its parameters are rows with an entry for each unit: one for each input, one for the bias and one for
// each output. The outputs' biases follow. A steep unit's weights are taken about its own centre and in
// its own scale, so that one damping suits all units.
type problem struct {
	*Fitter
	samples
	units           int
	parameters      []float64
	centres, scales []float64
	weights         []float64 // of the residuals, before they are squared
	penalty         float64
	z, h            []float64
}

func newProblem(f *Fitter, s samples) *problem {
	n, d := f.Units(), f.inputs
	p := &problem{
		Fitter: f, samples: s, units: n, weights: slices.Repeat([]float64{1}, len(s.y)),
		parameters: make([]float64, (d+1+f.outputs)*n+f.outputs), centres: make([]float64, d*n), scales: make([]float64, n),
		z: make([]float64, blockRows*n), h: make([]float64, blockRows*n),
	}
	for k, u := range f.current.Units {
		size := floats.Norm(u.In, 2)
		p.scales[k], p.parameters[d*n+k] = max(1, size), u.Bias
		for i, weight := range u.In {
			if size > 1 {
				p.centres[i*n+k] = min(max(-u.Bias*weight/(size*size), -1), 1)
			}
			p.parameters[i*n+k] = weight / p.scales[k]
			p.parameters[d*n+k] += weight * p.centres[i*n+k]
		}
		for o, weight := range u.Out {
			p.parameters[(d+1+o)*n+k] = weight / f.scale
		}
	}
	return p // The outputs' biases start as changes of 0.
}

// hidden returns the hidden layer's own weights, in rows for the inputs and the bias.
func (p *problem) hidden(parameters []float64) []float64 {
	n, d := p.units, p.inputs
	w := slices.Clone(parameters[:(d+1)*n])
	for i := range d {
		for k := range n {
			w[i*n+k] *= p.scales[k]
			w[d*n+k] -= w[i*n+k] * p.centres[i*n+k]
		}
	}
	return w
}

func (p *problem) outputRow(parameters []float64, o int) []float64 {
	return parameters[(p.inputs+1+o)*p.units:][:p.units]
}

func (p *problem) sum(parameters []float64) Sum {
	w, s := p.hidden(parameters), Sum{Units: make([]Unit, p.units)}
	for k := range s.Units {
		u := &s.Units[k]
		for i := range p.inputs {
			u.In = append(u.In, w[i*p.units+k])
		}
		u.Bias = w[p.inputs*p.units+k]
		for o := range p.outputs {
			u.Out = append(u.Out, p.outputRow(parameters, o)[k]*p.scale)
		}
	}
	for o, change := range parameters[len(parameters)-p.outputs:] {
		s.Biases = append(s.Biases, p.current.Biases[o]+change*p.scale)
	}
	return s
}

// forward calls visit for each block of rows, with their residuals, and with z and h filled in.
func (p *problem) forward(parameters []float64, visit func(first, rows int, residuals []float64)) {
	w, n, width := p.hidden(parameters), p.units, p.inputs+1
	changes := parameters[len(parameters)-p.outputs:]
	residuals := make([]float64, blockRows*p.outputs)
	for first, total := 0, len(p.x)/width; first < total; first += blockRows {
		rows := min(blockRows, total-first)
		if n > 0 {
			kernel.MatMul(rows, n, width, p.x[first*width:], width, w, n, p.z, n)
			kernel.Activate(p.h[:rows*n], p.z[:rows*n], p.act)
		}
		for row := range rows {
			for o, change := range changes {
				target := (p.y[(first+row)*p.outputs+o] - p.current.Biases[o]) / p.scale
				residuals[row*p.outputs+o] = floats.Dot(p.h[row*n:][:n], p.outputRow(parameters, o)) + change - target
			}
		}
		visit(first, rows, residuals[:rows*p.outputs])
	}
}

// residuals returns the unweighted residuals. Nil parameters are those of the current sum.
func (p *problem) residuals(parameters []float64) []float64 {
	if parameters == nil {
		parameters = p.parameters
	}
	all := make([]float64, 0, len(p.y))
	p.forward(parameters, func(_, _ int, residuals []float64) { all = append(all, residuals...) })
	return all
}

func (p *problem) penalized(parameters []float64) (first int, values []float64) {
	first = (p.inputs + 1) * p.units
	return first, parameters[first : len(parameters)-p.outputs]
}

// Cost implements leastsq.Problem.
func (p *problem) Cost(parameters []float64) float64 {
	_, values := p.penalized(parameters)
	cost := p.penalty * floats.Dot(values, values)
	p.forward(parameters, func(first, _ int, residuals []float64) {
		floats.Mul(residuals, p.weights[first*p.outputs:][:len(residuals)])
		cost += floats.Dot(residuals, residuals)
	})
	return cost
}

// Linearize implements leastsq.Problem.
func (p *problem) Linearize(parameters []float64, normal *leastsq.Normal) {
	n, d, size := p.units, p.inputs, len(parameters)
	jacobian := make([]float64, blockRows*p.outputs*size)
	slopes := make([]float64, blockRows*n)
	p.forward(parameters, func(first, rows int, residuals []float64) {
		fillSlopes(slopes[:rows*n], p.z[:rows*n], p.h[:rows*n], p.act)
		for r := range residuals {
			row, o, weight := r/p.outputs, r%p.outputs, p.weights[first*p.outputs+r]
			gradient := jacobian[r*size:][:size]
			byBias := gradient[d*n:][:n]
			slope := slopes[row*n:][:n]
			out := p.outputRow(parameters, o)
			for k := range byBias {
				byBias[k] = weight * out[k] * slope[k]
			}
			for i, x := range p.x[(first+row)*(d+1):][:d] {
				byWeight, centres := gradient[i*n:][:n], p.centres[i*n:][:n]
				for k, g := range byBias {
					byWeight[k] = g * p.scales[k] * (x - centres[k])
				}
			}
			floats.ScaleTo(p.outputRow(gradient, o), weight, p.h[row*n:][:n])
			gradient[size-p.outputs+o] = weight
			residuals[r] *= weight
		}
		normal.Add(jacobian, residuals)
	})
	first, values := p.penalized(parameters)
	for i, value := range values {
		normal.Penalize(first+i, p.penalty, value)
	}
}

// fillSlopes takes a sigmoid's slopes from its values h, which saves a third of a fit's time.
func fillSlopes(slopes, z, h []float64, f op.Func) {
	if f.SlopesFromValues(slopes, h) {
		return
	}
	for k := range slopes {
		slopes[k] = 1
	}
	kernel.MulSlope(slopes, z, f)
}

// reweigh gives more weight to the larger residuals. It keeps the cost as it is, since the driver
// compares the next step's with it.
func (p *problem) reweigh(residuals []float64) {
	const lightest = 0.05
	cost := func() (sum float64) {
		for i, r := range residuals {
			sum += p.weights[i] * r * p.weights[i] * r
		}
		return sum
	}
	before, worst := cost(), floats.Norm(residuals, math.Inf(1))
	if before == 0 {
		return
	}
	for i, r := range residuals {
		p.weights[i] *= math.Sqrt(0.2 + math.Abs(r)/worst)
	}
	floor := lightest * floats.Max(p.weights)
	for i, weight := range p.weights {
		p.weights[i] = max(weight, floor)
	}
	floats.Scale(math.Sqrt(before/cost()), p.weights)
}
