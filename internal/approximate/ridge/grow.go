package ridge

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// Grow adds some units, up to most in all, and reports whether it could. It draws candidates where the
// error is, and takes one by one those that explain the most of what the others cannot.
func (f *Fitter) Grow(most int) bool {
	f.start()
	wanted := min(most-f.Units(), 1+f.Units()/6)
	if wanted <= 0 {
		return false
	}
	training, places := f.training()
	rows := len(places)
	residuals := make([][]float64, f.outputs)
	running, total := make([]float64, rows), 0.0
	for k, r := range newProblem(f, training).residuals(nil) {
		total += r * r
		residuals[k%f.outputs] = append(residuals[k%f.outputs], r)
		running[k/f.outputs] = total
	}

	candidates := make([]*candidate, 64+24*wanted)
	for i := range candidates {
		row := min(rows-1, sort.SearchFloat64s(running, total*f.rng.Float64()))
		candidates[i] = f.newCandidate(f.draw(places[row]), training)
	}
	var basis [][]float64
	span := func(values []float64) {
		size := floats.Norm(values, 2)
		for _, b := range basis {
			removePart(values, b)
		}
		left := floats.Norm(values, 2)
		const independent = 1e-7 // near the root of the roundoff, below which Gram–Schmidt leaves only noise
		if !(left > independent*size) {
			return
		}
		floats.Scale(1/left, values)
		basis = append(basis, values)
		for _, r := range residuals {
			removePart(r, values)
		}
		for _, c := range candidates {
			removePart(c.values, values)
		}
	}
	span(slices.Repeat([]float64{1}, rows))
	for _, u := range f.current.Units {
		span(f.newCandidate(u, training).values)
	}

	units := slices.Clone(f.current.Units)
	for range wanted {
		best, bestGain := -1, 0.0
		for i, c := range candidates {
			if gain := c.gain(residuals); gain > bestGain {
				best, bestGain = i, gain
			}
		}
		if best < 0 {
			break
		}
		chosen := candidates[best]
		candidates = slices.Delete(candidates, best, best+1)
		units = append(units, chosen.Unit)
		span(chosen.values)
	}
	grew := len(units) > f.Units()
	f.current.Units = units
	return grew
}

// removePart takes from v its part along a unit vector, and returns its size.
func removePart(v, direction []float64) float64 {
	part := floats.Dot(v, direction)
	kernel.Axpy(v, -part, direction)
	return part
}

// draw returns a random unit that bends near a sample. Its output weights are 0.
func (f *Fitter) draw(sample int) Unit {
	const gentlest = 0.4
	steepest := 6 + float64(f.Units())/float64(f.inputs*f.inputs)
	if spacing := f.spacings[sample]; spacing > 0 {
		steepest = max(steepest, 0.5/spacing)
	}
	u := Unit{In: make([]float64, f.inputs), Out: make([]float64, f.outputs)}
	for i := range u.In {
		u.In[i] = f.rng.NormFloat64()
	}
	floats.Scale(gentlest*math.Pow(steepest/gentlest, f.rng.Float64())/floats.Norm(u.In, 2), u.In)
	u.Bias = 0.7*f.rng.NormFloat64() - floats.Dot(u.In, f.pool.x[sample*(f.inputs+1):][:f.inputs])
	if f.act.Exponential() { // Its bias only scales it, so let it peak at 1.
		u.Bias = -floats.Norm(u.In, 1)
	}
	return u
}

// candidate is a unit and its values on the training samples, less what other units explain.
type candidate struct {
	Unit
	values []float64
	size   float64 // their sum of squares at first
}

func (f *Fitter) newCandidate(u Unit, training samples) *candidate {
	width := f.inputs + 1
	values := make([]float64, len(training.x)/width)
	for row := range values {
		values[row] = floats.Dot(u.In, training.x[row*width:][:f.inputs]) + u.Bias
	}
	kernel.Activate(values, values, f.act)
	return &candidate{u, values, floats.Dot(values, values)}
}

// gain is the fall in the sum of squares that the candidate offers. One that the others nearly span is
// marked down, since it would need large weights.
func (c *candidate) gain(residuals [][]float64) float64 {
	const ridgePenalty = 1e-8 // as a share of the candidate's first squared norm
	explained := 0.0
	for _, r := range residuals {
		explained += math.Pow(floats.Dot(r, c.values), 2)
	}
	return explained / (floats.Dot(c.values, c.values) + ridgePenalty*c.size)
}
