package train

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/option"
)

func leastSquares[T kernel.Float](ctx context.Context, data *learn.Data[T], rows []int32, decay float64) ([]layer.Layer, error) {
	if isWide(data) {
		return wideLeastSquares(ctx, data, rows, decay)
	}
	return closedLeastSquares(ctx, data, rows, decay)
}

// closedLeastSquares solves the normal equations of a linear regression. Where columns depend on each
// other, as a category's levels do, it gives one of the solutions with small weights.
func closedLeastSquares[T kernel.Float](ctx context.Context, data *learn.Data[T], rows []int32, decay float64) ([]layer.Layer, error) {
	n, outputs := data.Features()+1, data.Targets
	size := n + outputs
	sums := make([]float64, n*size) // [XᵀX  XᵀY], with a last feature of 1
	var block []float64
	for some := range slices.Chunk(rows, 64) {
		if ctx.Err() != nil {
			return nil, nil
		}
		block = block[:0]
		for _, row := range some {
			targets, weight, _, _ := data.Row(int(row))
			block = append(data.AppendFeatures(block, int(row)), 1)
			for _, v := range targets {
				block = append(block, float64(v))
			}
			root := math.Sqrt(float64(*weight) / float64(len(rows)))
			for j := len(block) - size; j < len(block); j++ {
				block[j] *= root
			}
		}
		(&kernel.Product[float64]{M: n, N: size, K: len(some), A: block, ARow: 1, AStep: size, B: block, BRow: size, C: sums, CRow: size, Start: sums}).Run()
	}
	all := mat.NewDense(n, size, sums)
	for j := range n - 1 {
		all.Set(j, j, all.At(j, j)+decay/2*float64(outputs))
	}
	solution, err := solveNormal(all.Slice(0, n, 0, n), all.Slice(0, n, n, size))
	if err != nil {
		return nil, err
	}
	a := mat.DenseCopyOf(solution.Slice(0, n-1, 0, outputs).T())
	l, err := layer.FromDense(n-1, a.RawMatrix().Data, mat.Row(nil, n-1, solution))
	return []layer.Layer{l}, err
}

// solveNormal adds a little to the diagonal, so that a singular matrix has a factor, and then
// takes that back by refinement.
func solveNormal(gram, right mat.Matrix) (*mat.Dense, error) {
	const ridge, refinements = 1e-11, 8
	n, outputs := right.Dims()
	raised := mat.NewSymDense(n, mat.DenseCopyOf(gram).RawMatrix().Data)
	for j := range n {
		if v := gram.At(j, j); v > 0 {
			raised.SetSym(j, j, v*(1+ridge))
		} else {
			raised.SetSym(j, j, 1)
		}
	}
	var factor mat.Cholesky
	if !factor.Factorize(raised) {
		return nil, option.Errorf("the normal equations have no finite solution; try Options.Optimizer=lbfgs")
	}
	solution := mat.NewDense(n, outputs, nil)
	var residual, step mat.Dense
	for range refinements {
		residual.Mul(gram, solution)
		residual.Sub(right, &residual)
		_ = factor.SolveTo(&step, &residual) // It only warns of the condition number.
		solution.Add(solution, &step)
	}
	return solution, nil
}
