package leastsq

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// Problem is a sum of squared residuals r(p).
type Problem interface {
	// Cost returns the sum at p.
	Cost(p []float64) float64
	// Linearize adds every residual at p, with its gradient, to the normal equations.
	Linearize(p []float64, normal *Normal)
}

// Normal accumulates the normal equations JᵀJ·step = −Jᵀr.
type Normal struct {
	n        int
	gram     []float64 // the upper triangle of JᵀJ
	gradient []float64
	factor   []float64
}

// NewNormal returns empty equations in n unknowns.
func NewNormal(n int) *Normal {
	return &Normal{n, kernel.Make[float64](n * n), make([]float64, n), kernel.Make[float64](n * n)}
}

// Add takes in the residuals r. The gradient of r[i] is jacobian[i·n : (i+1)·n].
// Blocks of about 64 rows are fastest.
func (e *Normal) Add(jacobian, r []float64) {
	const strip = 24
	n := e.n
	for i := 0; i < n; i += strip {
		corner := e.gram[i*n+i:]
		(&kernel.Product[float64]{M: min(strip, n-i), N: n - i, K: len(r),
			A: jacobian[i:], ARow: 1, AStep: n, B: jacobian[i:], BRow: n, C: corner, CRow: n, Start: corner}).Run()
	}
	(&kernel.Product[float64]{M: 1, N: n, K: len(r), A: r, AStep: 1, B: jacobian, BRow: n, C: e.gradient, Start: e.gradient}).Run()
}

// Penalize takes in the residual √weight·p for unknown i, whose value is p.
func (e *Normal) Penalize(i int, weight, p float64) {
	e.gram[i*e.n+i] += weight
	e.gradient[i] += weight * p
}

// Solve returns the step that solves (JᵀJ + damping·I)·step = −Jᵀr, or false if that matrix is
// too near to singular. It is a Cholesky factorisation UᵀU on the kernels, several times faster than gonum's.
func (e *Normal) Solve(damping float64) (step []float64, ok bool) {
	n, u := e.n, e.factor
	step = make([]float64, n)
	above := make([]float64, n)
	for i := range n {
		row := u[i*n+i : (i+1)*n]
		for k := range i {
			above[k] = -u[k*n+i]
		}
		(&kernel.Product[float64]{M: 1, N: n - i, K: i, A: above, AStep: 1, B: u[i:], BRow: n, C: row, Start: e.gram[i*n+i:]}).Run()
		if row[0] += damping; !(row[0] > 0) {
			return nil, false
		}
		floats.Scale(1/math.Sqrt(row[0]), row)
		step[i] = (floats.Dot(above[:i], step[:i]) - e.gradient[i]) / row[0]
	}
	for i := n - 1; i >= 0; i-- {
		step[i] = (step[i] - floats.Dot(u[i*n+i+1:(i+1)*n], step[i+1:])) / u[i*n+i]
	}
	return step, true
}

// Scale returns the largest entry of JᵀJ, against which a damping is small or large.
func (e *Normal) Scale() float64 {
	largest := 0.0
	for i := range e.n {
		largest = max(largest, e.gram[i*e.n+i])
	}
	return largest
}

// Minimize improves p in place, and calls keepGoing after each step that lowered the cost.
// It returns the last cost once keepGoing says no, no step helps any more, or ctx ends.
func Minimize(ctx context.Context, problem Problem, p []float64, keepGoing func(cost float64) bool) float64 {
	normal, trial := NewNormal(len(p)), slices.Clone(p)
	cost, damping := problem.Cost(p), 0.0
	for ctx.Err() == nil {
		clear(normal.gram)
		clear(normal.gradient)
		problem.Linearize(p, normal)
		if damping == 0 {
			damping = 1e-3 * normal.Scale()
		}
		for growth := 2.0; ; damping, growth = damping*growth, 2*growth {
			if growth > 1<<12 || ctx.Err() != nil {
				return cost
			}
			step, ok := normal.Solve(damping)
			if !ok {
				continue
			}
			if next := problem.Cost(floats.AddTo(trial, p, step)); next < cost {
				// Nielsen's rule: the better the linear model foretold the gain, the less damping.
				foretold := damping*floats.Dot(step, step) - floats.Dot(step, normal.gradient)
				gain := 2*(cost-next)/foretold - 1
				damping *= max(1.0/3, 1-gain*gain*gain)
				cost = next
				copy(p, trial)
				break
			}
		}
		if !keepGoing(cost) {
			break
		}
	}
	return cost
}
