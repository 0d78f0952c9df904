package ridge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// triangle is the rows of R, in the QR factorisation of some columns: the bias, the units and the targets.
type triangle [][]float64

// factorize poses the output layer's least squares, with a cost of penalty for each weight's square.
// Units may be nearly alike, so it orthogonalises and does not form the normal equations.
func (f *Fitter) factorize(training samples, penalty float64) (r triangle) {
	n, rows := f.Units(), len(training.y)/f.outputs
	// A column has a further row for each unit's penalty.
	columns := [][]float64{append(slices.Repeat([]float64{1}, rows), make([]float64, n)...)}
	for k, u := range f.current.Units {
		column := slices.Concat(f.newCandidate(u, training).values, make([]float64, n))
		column[rows+k] = math.Sqrt(penalty)
		columns = append(columns, column)
	}
	for o := range f.outputs {
		column := make([]float64, rows+n)
		for row := range rows {
			column[row] = training.y[row*f.outputs+o] - f.current.Biases[o]
		}
		columns = append(columns, column)
	}
	for i, direction := range columns[:n+1] {
		row := make([]float64, len(columns))
		row[i] = floats.Norm(direction, 2)
		floats.Scale(1/row[i], direction)
		for j := i + 1; j < len(columns); j++ {
			row[j] = removePart(columns[j], direction)
		}
		r = append(r, row)
	}
	return r
}

// solve returns the x for which R·x has the given entries.
func (r triangle) solve(entry func(i int) float64) []float64 {
	x := make([]float64, len(r))
	for i, row := range slices.Backward(r) {
		x[i] = (entry(i) - floats.Dot(row[i+1:len(r)], x[i+1:])) / row[i]
	}
	return x
}

// weights returns the best change to an output's bias, and then the best weight for each unit.
func (r triangle) weights(output int) []float64 {
	return r.solve(func(i int) float64 { return r[i][len(r)+output] })
}

// solveOutputs gives the output layer its best weights, toward which damped steps would only creep.
func (f *Fitter) solveOutputs(training samples, penalty float64) {
	r := f.factorize(training, penalty)
	solved := Sum{slices.Clone(f.current.Units), slices.Clone(f.current.Biases)}
	for k := range solved.Units {
		solved.Units[k].Out = make([]float64, f.outputs)
	}
	for o := range f.outputs {
		weights := r.weights(o)
		if sum := floats.Sum(weights); sum-sum != 0 {
			return
		}
		solved.Biases[o] += weights[0]
		for k, u := range solved.Units {
			u.Out[o] = weights[1+k]
		}
	}
	f.current = solved
}

// Shrink drops from the best sum the unit that the others can best make up for, and forgets that sum.
// It must have a unit, and the rest must then be trained.
func (f *Fitter) Shrink(goal float64) {
	f.current, f.bestError = f.Best(), math.Inf(1)
	training, _ := f.training()
	r := f.factorize(training, f.penaltyFor(training, goal))
	// Without column k the sum of squares rises by its weight's square over entry (k, k) of R⁻¹R⁻ᵀ.
	rises, freedoms := make([]float64, len(r)), make([]float64, len(r))
	addSquares := func(sums, x []float64) { floats.Add(sums, floats.MulTo(x, x, x)) }
	for o := range f.outputs {
		addSquares(rises, r.weights(o))
	}
	for column := range r {
		basis := make([]float64, len(r))
		basis[column] = 1
		addSquares(freedoms, r.solve(func(i int) float64 { return basis[i] }))
	}
	floats.Div(rises, freedoms)
	least := floats.MinIdx(rises[1:])
	f.current.Units = slices.Delete(slices.Clone(f.current.Units), least, least+1)
}
