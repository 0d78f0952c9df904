package prove_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/prove"
)

// squaredDistance returns that from the origin to a piece of the plane, which is not empty. The nearest
// point is the origin, its foot on one edge, or a corner.
func squaredDistance(p piece) (least *big.Rat) {
	mul := func(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
	try := func(x, y, denominator *big.Rat) {
		if denominator.Sign() == 0 {
			return
		}
		point := []*big.Rat{x.Quo(x, denominator), y.Quo(y, denominator)}
		misses := func(c lp.Constraint) bool { return lp.Apply(c.Form, point).Sign() < 0 }
		if square := new(big.Rat).Add(mul(x, x), mul(y, y)); !slices.ContainsFunc(p.Constraints, misses) && (least == nil || square.Cmp(least) < 0) {
			least = square
		}
	}
	cross := func(f, g form, i, j int) *big.Rat { return new(big.Rat).Sub(mul(f[i], g[j]), mul(f[j], g[i])) }
	try(rat(0), rat(0), rat(1))
	for _, c := range p.Constraints {
		f := c.Form
		length := new(big.Rat).Add(mul(f[1], f[1]), mul(f[2], f[2]))
		try(mul(f[0], f[1]), mul(f[0], f[2]), length.Neg(length))
		for _, d := range p.Constraints {
			try(cross(f, d.Form, 2, 0), cross(f, d.Form, 0, 1), cross(f, d.Form, 1, 2))
		}
	}
	return least
}

// taxiDistance returns the least |x| + |y| on a piece of the plane.
func taxiDistance(t *testing.T, p piece) (least *big.Rat) {
	for _, signs := range [][2]float64{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
		x, y := form{rat(0), rat(signs[0]), rat(0)}, form{rat(0), rat(0), rat(signs[1])}
		if best := must(p.with(x, false).with(y, false).Maximize(t.Context(), affine(0, -1, plus(x, 1, y)))); best != nil {
			least = greater(least, best.Value)
		}
	}
	return least.Neg(least)
}

func checkRadius(t *testing.T, model *plica.Model, row []float64, norm string, radius float64, fails bool) {
	t.Helper()
	r := must(prove.Robust(t.Context(), model, [][]float64{row}, &prove.RobustOptions{Radius: fmt.Sprint(radius), Norm: norm})).Rows[0]
	if checkVerdict(t, r.Verdict, fails); r.Verdict != prove.Refuted {
		return
	}
	length, power := 0.0, map[string]float64{"1": 1, "2": 2}[norm]
	for i, v := range r.Counterexample.Row {
		length += math.Pow(math.Abs(v-row[i])/radius, power)
	}
	if length > 1+1e-12 || r.Becomes < 0 {
		t.Errorf("norm %s: %+v is no counterexample within %v", norm, r.Counterexample, radius)
	}
}

func TestRadiusAgainstExactDistances(t *testing.T) {
	forFamilies(t, continuous[:1], 30, func(t *testing.T, random *rand.Rand, f family) {
		model, origin := f.network(random, 2, 5, 4, 2).Model(), []float64{0, 0}
		class := must(prove.ClassOf(model, origin))
		distances := map[string]float64{"1": math.Inf(1), "2": math.Inf(1)}
		for _, p := range enumerate(t, cube(2, -8, 8), model) {
			if p = p.with(plus(p.outputs[1-class], -1, p.outputs[class]), true); !p.isEmpty(t) {
				distances["1"] = min(distances["1"], nearest(taxiDistance(t, p)))
				distances["2"] = min(distances["2"], math.Sqrt(nearest(squaredDistance(p))))
			}
		}
		for norm, distance := range distances {
			if distance < 7 {
				checkRadius(t, model, origin, norm, 0.9999*distance, false)
				checkRadius(t, model, origin, norm, 1.0001*distance, true)
			}
		}
	})
}

// With many inputs, the lead |a·x| + |b·x| reaches 1 first at the dual norm of a + b or a − b.
func TestRadiusInManyDimensions(t *testing.T) {
	forSeeds(t, 4, func(t *testing.T, random *rand.Rand) {
		const d = 60
		rows := make([][]float64, 4)
		var greatest, squares [2]float64
		for range d {
			a, b := normal(random), normal(random)
			for k, v := range []float64{a, -a, b, -b} {
				rows[k] = append(rows[k], v)
			}
			for k, v := range []float64{a + b, a - b} {
				greatest[k], squares[k] = max(greatest[k], math.Abs(v)), squares[k]+v*v
			}
		}
		relu := must(plica.ParseActivation("relu"))
		hidden := must(plica.NewLayer(rows, make([]float64, 4), relu, relu, relu, relu))
		last := must(plica.NewLayer([][]float64{{0, 0, 0, 0}, {1, 1, 1, 1}}, []float64{1, 0}))
		model := must(plica.NewNetwork(hidden, last)).Model()
		for norm, dual := range map[string]float64{"1": slices.Max(greatest[:]), "2": math.Sqrt(slices.Max(squares[:]))} {
			checkRadius(t, model, make([]float64, d), norm, 0.99/dual, false)
			checkRadius(t, model, make([]float64, d), norm, 1.01/dual, true)
		}
	})
}
