package learn

import (
	"context"
	"math"
	"slices"
)

// Linearize calls add with residuals whose squares sum to the [Squared] loss of the rows, a few at
// a time, and with the gradient of each by Params. The engine must have no scales or embeddings.
func Linearize(ctx context.Context, e *Engine[float64], rows []int32, add func(jacobian, residuals []float64)) {
	t, n, last := e.newTile(), len(e.Params), len(e.layers)-1
	outputs := e.layers[last].units
	share := 1 / float64(len(rows)*outputs)
	jacobian, residuals := make([]float64, tileRows*n), make([]float64, tileRows)
	for some := range slices.Chunk(rows, tileRows) {
		if ctx.Err() != nil {
			return
		}
		e.gather(t, some, 0, 0)
		e.forward(t, nil)
		for i := range outputs {
			slopes := t.slopes()
			clear(slopes)
			for r, weight := range t.line(t.lines, e.data.Targets)[:t.rows] {
				root := math.Sqrt(weight * share)
				t.line(slopes, i)[r] = root
				residuals[r] = root * (t.line(t.outputs(), i)[r] - t.line(t.lines, i)[r])
			}
			e.backward(t)
			for r := range t.rows {
				rowGradient(e, t, r, jacobian[r*n:][:n])
			}
			add(jacobian[:t.rows*n], residuals[:t.rows])
		}
	}
}

func rowGradient(e *Engine[float64], t *tile[float64], r int, grad []float64) {
	for k, s := range e.layers {
		x, deltas := t.layers[k].input.byUnit(), t.layers[k].delta.byUnit()
		for i := range s.units {
			delta := deltas[i*t.width+r]
			grad[s.bias+i] = delta
			for j := range s.inputs {
				grad[s.weights+i*s.row+j] = delta * x[j*t.width+r]
			}
		}
		for i, learns := range s.mask {
			grad[s.weights+i] *= learns
		}
	}
	for i := e.shapes; i < e.scales; i++ {
		grad[i] = t.line(t.shapes, i-e.shapes)[r]
	}
}
