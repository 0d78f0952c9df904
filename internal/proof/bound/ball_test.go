package bound

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// A bound must pass the value at every point of ball and box, and a point of them must come close to it.
func TestBallBoundsAreSoundAndTight(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var solver BallSolver
	for trial := range 3000 {
		d := 1 + random.IntN(12)
		b := &Ball{Centre: make([]float64, d), Radii: make([]float64, d), Euclidean: trial%2 == 0}
		weights, lo, hi, size := make([]float64, d), make([]float64, d), make([]float64, d), 0.0
		for i := range d {
			b.Centre[i], b.Radii[i], weights[i] = random.NormFloat64(), float64(random.IntN(4))/3, random.NormFloat64()
			lo[i], hi[i] = b.Centre[i]-random.Float64(), b.Centre[i]+random.Float64()
			size += math.Abs(weights[i])
		}
		bound := solver.Maximize(b, weights, lo, hi)
		length := 0.0
		for i, x := range solver.Point() {
			if r := b.Radii[i]; r > 0 && b.Euclidean {
				length = math.Hypot(length, (x-b.Centre[i])/r)
			} else if r > 0 {
				length += math.Abs(x-b.Centre[i]) / r
			}
		}
		value := new(big.Float).SetPrec(500)
		for i, x := range solver.Point() {
			if b.Radii[i] > 0 {
				x = clamp(b.Centre[i]+(x-b.Centre[i])/max(length*(1+1e-14), 1), lo[i], hi[i])
			}
			term := new(big.Float).SetPrec(500).SetFloat64(x)
			value.Add(value, term.Mul(term, big.NewFloat(weights[i])))
		}
		if reached, _ := value.Float64(); value.Cmp(big.NewFloat(bound)) > 0 || bound-reached > 1e-3*size {
			t.Fatalf("%+v on %v to %v: the bound on %v is %v, and %v is reached", b, lo, hi, weights, bound, reached)
		}
	}
}
