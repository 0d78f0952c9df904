package op

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
)

func enclosedFuncs(t *testing.T) []Func {
	var all []Func
	for _, kind := range Kinds() {
		all = append(all, kind.Func())
	}
	for _, spelling := range []string{"leaky_relu:-2", "prelu:3", "clip:0:inf", "clip:-inf:2", "swish:0", "swish:-1.4", "elu:0.5", "elu:-1"} {
		f, err := Parse(spelling)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, f)
	}
	return all
}

func overlap(a, b interval.Interval) bool { shared := a.Intersect(b); return shared.Lo <= shared.Hi }

func randomEnd(rng *rand.Rand) float64 {
	if rng.IntN(3) == 0 {
		return float64(rng.IntN(7) - 3)
	}
	return rng.NormFloat64() * 4
}

// Each order must agree with the one below it through the mean value and Taylor theorems.
func TestEnclosuresObeyTaylor(t *testing.T) {
	trials := 1000
	if testing.Short() {
		trials = 100
	}
	for _, f := range enclosedFuncs(t) {
		rng := rand.New(rand.NewPCG(5, 6))
		for range trials {
			a, b := randomEnd(rng), randomEnd(rng)
			if rng.IntN(2) == 0 {
				b = a + rng.NormFloat64()*1e-3
			}
			from, to := interval.Point(a), interval.Point(b)
			z, step := from.Hull(to), to.Sub(from)
			if got, want := f.Enclose(from), f.Value(a); !overlap(got, interval.Around(want, 1e-12*math.Abs(want))) || got.Width() > 1e-11*got.Mag()+1e-300 {
				t.Fatalf("%v(%v) = %v, want %v", f, a, got, want)
			}
			rise := f.Enclose(to).Sub(f.Enclose(from))
			if !overlap(rise, f.EncloseSlope(z).Mul(step)) {
				t.Fatalf("%v over %v: the slope %v misses the chord", f, z, f.EncloseSlope(z))
			}
			if !overlap(rise, f.EncloseSlope(from).Mul(step).Add(f.EncloseCurvature(z).Mul(step.Square()).Scale(0.5))) {
				t.Fatalf("%v over %v: the curvature %v breaks Taylor's theorem", f, z, f.EncloseCurvature(z))
			}
		}
	}
}

func TestEnclosuresAreTheRange(t *testing.T) {
	for _, f := range enclosedFuncs(t) {
		for order := range 3 {
			for _, z := range []interval.Interval{{Lo: -12, Hi: 12}, {Lo: -2.9, Hi: -0.1}, {Lo: 1.1, Hi: 2.9}, {Lo: 3.1, Hi: 80}} {
				got, seen := f.enclose(order, z), f.enclose(order, interval.Point(z.Lo))
				const steps = 600
				for i := range steps + 1 {
					at := f.enclose(order, interval.Point(min(z.Hi, z.Lo+(z.Hi-z.Lo)*float64(i)/steps)))
					if seen = seen.Hull(at); !overlap(got, at) || !overlap(f.enclose(order, interval.Entire()), at) {
						t.Fatalf("%v, order %d over %v: %v misses %v", f, order, z, got, at)
					}
				}
				if got.IsBounded() && got.Width() > 1.01*seen.Width()+1e-14 {
					t.Errorf("%v, order %d over %v: %v is wider than %v", f, order, z, got, seen)
				}
			}
		}
	}
}

func TestKinksAndJumps(t *testing.T) {
	span := func(lo, hi float64) interval.Interval { return interval.Interval{Lo: lo, Hi: hi} }
	for i, c := range []struct{ got, want interval.Interval }{
		{ReLU.Func().EncloseSlope(span(0, 1)), span(1, 1)},
		{ReLU.Func().EncloseSlope(span(0, 0)), span(0, 1)},
		{ReLU.Func().EncloseCurvature(span(-1, 1)), span(0, unbounded)},
		{Clip.Func().EncloseCurvature(span(0, 2)), span(-unbounded, 0)},
		{Heaviside.Func().Enclose(span(-1, 0)), span(0, 1)},
		{Heaviside.Func().EncloseSlope(span(-1, 0)), span(0, unbounded)},
		{Heaviside.Func().EncloseSlope(span(0, 1)), span(0, 0)},
		{ELU.Func().EncloseCurvature(span(-unbounded, 1)), span(0, 1)},
		{Softplus.Func().Enclose(interval.Entire()), span(0, unbounded)},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}
