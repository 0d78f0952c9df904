package train

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
)

// isWide is whether the normal equations would cost far more than the rows do, as they do with many levels.
func isWide[T kernel.Float](data *learn.Data[T]) bool {
	const mostFeatures, mostLevels = 1500, 300
	return data.Features() > mostFeatures || data.Features()-data.Numbers > mostLevels
}

// normalEquations is XᵀWX plus a ridge, which is never formed. X's last feature is 1.
type normalEquations[T kernel.Float] struct {
	data  *learn.Data[T]
	rows  []int32
	ridge float64

	places []int // of the row in hand's features that are not 0,
	values []float64
}

// load takes a row in hand, and returns its targets and its share of the weight.
func (e *normalEquations[T]) load(row int32) (targets []T, share float64) {
	targets, weight, levels, numbers := e.data.Row(int(row))
	e.places, e.values = e.places[:0], e.values[:0]
	for j, v := range numbers {
		e.places, e.values = append(e.places, j), append(e.values, float64(v))
	}
	first := len(numbers)
	for c, level := range levels {
		e.places, e.values = append(e.places, first+int(level)), append(e.values, 1)
		first += e.data.Levels[c]
	}
	e.places, e.values = append(e.places, first), append(e.values, 1)
	return targets, float64(*weight) / float64(len(e.rows))
}

// times sets to to the matrix times v.
func (e *normalEquations[T]) times(to, v []float64) {
	floats.ScaleTo(to, e.ridge, v)
	to[len(to)-1] = 0
	for _, row := range e.rows {
		_, share := e.load(row)
		sum := 0.0
		for i, j := range e.places {
			sum += e.values[i] * v[j]
		}
		for i, j := range e.places {
			to[j] += share * sum * e.values[i]
		}
	}
}

// solve runs conjugate gradients, scaled by the diagonal, for one output. It returns what it has if ctx ends.
func (e *normalEquations[T]) solve(ctx context.Context, output int) []float64 {
	const tolerance, mostSteps = 1e-24, 5000
	n := e.data.Features() + 1
	residual, diagonal := make([]float64, n), slices.Repeat([]float64{e.ridge + 1e-300}, n)
	for _, row := range e.rows {
		targets, share := e.load(row)
		for i, j := range e.places {
			residual[j] += share * e.values[i] * float64(targets[output])
			diagonal[j] += share * e.values[i] * e.values[i]
		}
	}
	solution, scaled, product := make([]float64, n), make([]float64, n), make([]float64, n)
	direction := slices.Clone(floats.DivTo(scaled, residual, diagonal))
	size := floats.Dot(residual, scaled)
	enough := tolerance * size
	for step := 0; step < mostSteps && size > enough && ctx.Err() == nil; step++ {
		e.times(product, direction)
		curvature := floats.Dot(direction, product)
		if !(curvature > 0) {
			break
		}
		floats.AddScaled(solution, size/curvature, direction)
		floats.AddScaled(residual, -size/curvature, product)
		next := floats.Dot(residual, floats.DivTo(scaled, residual, diagonal))
		floats.AddScaledTo(direction, scaled, next/size, direction)
		size = next
	}
	return solution
}

// wideLeastSquares is [closedLeastSquares] at a cost that hardly depends on the number of levels.
func wideLeastSquares[T kernel.Float](ctx context.Context, data *learn.Data[T], rows []int32, decay float64) ([]layer.Layer, error) {
	e := &normalEquations[T]{data: data, rows: rows, ridge: decay / 2 * float64(data.Targets)}
	var a, b []float64
	for output := range data.Targets {
		solution := e.solve(ctx, output)
		a, b = append(a, solution[:data.Features()]...), append(b, solution[data.Features()])
	}
	l, err := layer.FromDense(data.Features(), a, b)
	return []layer.Layer{l}, err
}
