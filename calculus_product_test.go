package plica_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
)

// The fill lies far outside the box, and the box names one level, yet the result accepts all of those rows.
func TestProductHoldsWhereverTheResultIsUsed(t *testing.T) {
	const tol = 1e-3
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, kind := range op.Kinds() {
		random := rand.New(rand.NewPCG(uint64(kind), 1))
		var factors [2]*plica.Model
		for i := range factors {
			net, err := plica.NewRandom([]int{3, 4, 2}, plica.Activation(kind.Func()), random.Uint64())
			check(err)
			factors[i], err = plica.NewModel(net, plica.Schema{
				Inputs: []plica.Input{
					{Name: "t", Offset: random.NormFloat64(), Scale: random.NormFloat64() / 8, Fill: 20, HasFill: true},
					{Name: "fluid", Levels: []string{"oil", "water"}},
				},
				Outputs: []plica.Output{{Offset: 3, Scale: -5}, {}},
				Link:    plica.Link(random.IntN(3)),
			})
			check(err)
		}
		box := plica.Box{{Min: -0.1, Max: 2}, {Levels: []int{0}}}
		product, err := plica.ProductOn(factors[0], factors[1], box, tol)
		check(err)
		for _, temp := range []float64{-0.1, 2, math.NaN(), 2 * random.Float64()} {
			for _, level := range []float64{0, 1, math.NaN()} {
				var y [3][]float64
				for i, m := range []*plica.Model{factors[0], factors[1], product} {
					y[i], err = m.Predict([]float64{temp, level})
					check(err)
				}
				for k, got := range y[2] {
					if want := y[0][k] * y[1][k]; !(math.Abs(got-want) <= tol) {
						t.Errorf("with %s units, the product at %v and level %v is %v, want %v", kind, temp, level, got, want)
					}
				}
			}
		}
	}
}
