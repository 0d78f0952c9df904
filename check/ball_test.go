package check

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// tracked is a ball, and the exact number that it stands for.
type tracked struct {
	ball
	exact *big.Rat
}

func TestBallsHoldTheirNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fresh := func() tracked {
		x := math.Ldexp(random.NormFloat64(), random.IntN(140)-70)
		switch random.IntN(4) {
		case 0:
			x = float64(random.IntN(5) - 2)
		case 1:
			exact := big.NewRat(random.Int64()-1<<62, 1+random.Int64N(1<<40))
			return tracked{fromRat(exact), exact}
		}
		return tracked{fromFloat(x), new(big.Rat).SetFloat64(x)}
	}
	for range 3000 {
		known := []tracked{fresh(), fresh(), fresh()}
		for range 6 {
			x, y := known[random.IntN(len(known))], known[random.IntN(len(known))]
			z := []tracked{
				{x.plus(y.ball), plus(x.exact, y.exact)},
				{x.plus(y.neg()), minus(x.exact, y.exact)},
				{x.times(y.ball), times(x.exact, y.exact)},
				{x.full().times(y.full()), times(x.exact, y.exact)},
			}[random.IntN(4)]
			if z.lower().rat().Cmp(z.exact) > 0 || z.upper().rat().Cmp(z.exact) < 0 || z.size() >= 1<<width {
				t.Fatalf("%v, made of %v and %v, does not hold %v", z.ball, x.ball, y.ball, z.exact)
			}
			if got, want := compare(z.upper(), x.lower()), z.upper().rat().Cmp(x.lower().rat()); got != want {
				t.Fatalf("%v and %v compare as %d", z.upper(), x.lower(), got)
			}
			known = append(known, z)
		}
	}
}

func TestSigmoidReaches(t *testing.T) {
	for _, score := range []float64{-700, -20, -1, 0, 0.3, 9} {
		p := 1 / (1 + math.Exp(-score))
		below, above := new(big.Rat).SetFloat64(p*(1-1e-14)), new(big.Rat).SetFloat64(p*(1+1e-14))
		if !sigmoidReaches(score, below) || sigmoidReaches(score, above) {
			t.Errorf("the sigmoid of %v is misplaced", score)
		}
	}
}
