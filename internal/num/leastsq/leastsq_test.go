package leastsq

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

type rosenbrock struct{}

func (rosenbrock) residuals(p []float64) []float64 {
	return []float64{10 * (p[1] - p[0]*p[0]), 1 - p[0]}
}

func (b rosenbrock) Cost(p []float64) float64 { return floats.Dot(b.residuals(p), b.residuals(p)) }

func (b rosenbrock) Linearize(p []float64, normal *Normal) {
	normal.Add([]float64{-20 * p[0], 10, -1, 0}, b.residuals(p))
}

func TestMinimizeFindsRosenbrocksMinimum(t *testing.T) {
	p, steps := []float64{-1.2, 1}, 0
	cost := Minimize(t.Context(), rosenbrock{}, p, func(float64) bool { steps++; return steps < 100 })
	if cost > 1e-20 || math.Abs(p[0]-1) > 1e-9 || steps == 100 {
		t.Errorf("cost %v at %v after %d steps", cost, p, steps)
	}
}

func TestSolveMatchesQR(t *testing.T) {
	const rows, n = 90, 53
	random := rand.New(rand.NewPCG(1, 1))
	data := make([]float64, rows*(n+1))
	for i := range data {
		data[i] = random.NormFloat64()
	}
	jacobian, r := data[:rows*n], data[rows*n:]
	normal := NewNormal(n)
	normal.Add(jacobian[:7*n], r[:7])
	normal.Add(jacobian[7*n:], r[7:])
	got, ok := normal.Solve(0)
	var want mat.VecDense
	if err := want.SolveVec(mat.NewDense(rows, n, jacobian), mat.NewVecDense(rows, r)); err != nil {
		t.Fatal(err)
	}
	want.ScaleVec(-1, &want)
	if !ok || !floats.EqualApprox(got, want.RawVector().Data, 1e-10) {
		t.Errorf("got %v, want %v", got, want.RawVector().Data)
	}
}
