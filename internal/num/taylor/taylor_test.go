package taylor

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
)

// reference is a Function beside the plain interval function that it must agree with.
type reference struct {
	f      Function
	plain  func(interval.Interval) interval.Interval
	smooth float64 // a place near which it is smooth
}

var activations = map[string]reference{}

// AddActivation lets the outer test package hand in those of package op, which imports this one.
func AddActivation(name string, f Function, plain func(interval.Interval) interval.Interval) {
	activations["activation "+name] = reference{f, plain, -0.4}
}

func references() map[string]reference {
	all := map[string]reference{
		"exp": {Exp, interval.Exp, 0.4}, "log": {Log, interval.Log, 0.7}, "sqrt": {Sqrt, interval.Sqrt, 0.7}, "erf": {Erf, interval.Erf, 0.4},
		"sin": {Sin, interval.Sin, 0.4}, "cos": {Cos, interval.Cos, 0.4}, "tan": {Tan, interval.Tan, 0.4},
		"sinh": {Sinh, interval.Sinh, 0.4}, "cosh": {Cosh, interval.Cosh, 0.4}, "tanh": {Tanh, interval.Tanh, 0.4},
		"asin": {Asin, interval.Asin, 0.4}, "acos": {Acos, interval.Acos, 0.4}, "atan": {Atan, interval.Atan, 0.4},
		"asinh": {Asinh, interval.Asinh, 0.4}, "acosh": {Acosh, interval.Acosh, 1.7}, "atanh": {Atanh, interval.Atanh, 0.4},
		"abs":   {Abs, interval.Interval.Abs, -0.4},
		"z^7":   {WholePower(7), func(z interval.Interval) interval.Interval { return z.PowInt(7) }, -0.4},
		"z^-2":  {WholePower(-2), func(z interval.Interval) interval.Interval { return z.PowInt(-2) }, -1.4},
		"z^2.5": {Power(interval.Point(2.5)), func(z interval.Interval) interval.Interval { return interval.Pow(z, interval.Point(2.5)) }, 0.7},
	}
	maps.Copy(all, activations)
	return all
}

// holds reports whether a model can equal a value that lies in want, at the scaled point t.
func holds(w *Work, m Model, t []float64, want interval.Interval) bool {
	var sum interval.Interval
	for i, c := range m.coefficients {
		term := interval.Point(c)
		for v, power := range w.monomials[i].powers {
			term = term.Mul(interval.Point(t[v]).PowInt(int(power)))
		}
		sum = sum.Add(term)
	}
	shared := sum.Add(interval.Around(0, m.Err)).Intersect(m.Range).Intersect(want)
	return shared.Lo <= shared.Hi
}

// randomCell has sides and a point whose few bits keep the scaling exact.
func randomCell(rng *rand.Rand, w *Work) (variables []Model, x []interval.Interval, t []float64) {
	w.Reset()
	for v := range w.vars {
		centre, radius := float64(rng.IntN(257)-128)/64, math.Ldexp(1, 1-rng.IntN(12))
		t = append(t, min(max(float64(rng.IntN(97)-48)/32, -1), 1))
		variables, x = append(variables, w.Variable(v, interval.Around(centre, radius))), append(x, interval.Point(centre+radius*t[v]))
	}
	return variables, x, t
}

func TestModelsHoldTheirFunctions(t *testing.T) {
	for name, r := range references() {
		rng := rand.New(rand.NewPCG(1, 2))
		for degree := 1; degree <= MaxDegree; degree++ {
			w := NewSpace(2, degree).NewWork()
			for trial := range 300 {
				v, x, at := randomCell(rng, w)
				argument, z := w.Combine(0.25, []float64{1.5, -0.5}, nil, v), x[0].Scale(1.5).Add(x[1].Scale(-0.5)).Shift(0.25)
				if trial%2 == 0 {
					argument, z = w.Mul(argument, w.Apply(Cos, v[1])), z.Mul(interval.Cos(x[1]))
				}
				if m := w.Apply(r.f, argument); !holds(w, m, at, r.plain(z)) {
					t.Fatalf("%s at degree %d: %+v misses %v at %v", name, degree, m, r.plain(z), x)
				}
			}
		}
	}
}

// A wrong coefficient or a remainder that is merely safe would leave an error of lower order.
func TestErrorFallsWithTheSixthPower(t *testing.T) {
	w := NewSpace(1, MaxDegree).NewWork()
	for name, r := range references() {
		const radius = 0x1p-7
		m := w.Apply(r.f, w.Variable(0, interval.Around(r.smooth, radius)))
		if m.Err > 10*math.Pow(radius, 6) {
			t.Errorf("%s errs by %v", name, m.Err)
		}
	}
}

func TestArithmeticHolds(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 3000 {
		w := NewSpace(1+trial%3, 1+trial%MaxDegree).NewWork()
		models, values, at := randomCell(rng, w)
		for range 8 {
			i, j, c := rng.IntN(len(models)), rng.IntN(len(models)), rng.NormFloat64()
			a, b, x, y := models[i], models[j], values[i], values[j]
			choice := rng.IntN(7)
			m := []Model{w.Add(a, b), w.Sub(a, b), w.Mul(a, b), w.Max(a, b), w.Min(a, b), w.Affine(a, c, 0.1), w.Apply(Sin, a)}[choice]
			want := []interval.Interval{x.Add(y), x.Sub(y), x.Mul(y), x.Max(y), x.Min(y), x.Scale(c).Shift(0.1), interval.Sin(x)}[choice]
			if !holds(w, m, at, want) {
				t.Fatalf("trial %d, operation %d: %+v misses %v", trial, choice, m, want)
			}
			models, values = append(models, m), append(values, want)
		}
	}
}

func TestNearlyEqualFunctionsCancel(t *testing.T) {
	w := NewSpace(1, MaxDegree).NewWork()
	x := w.Variable(0, interval.Interval{Lo: 0.5, Hi: 0.625})
	sin, cos := w.Apply(Sin, x), w.Apply(Cos, x)
	if one := w.Add(w.Mul(sin, sin), w.Mul(cos, cos)).Range; !one.Contains(1) || one.Width() > 1e-7 {
		t.Errorf("sin² + cos² is %v", one)
	}
}

func TestRidgeAgainstHorner(t *testing.T) {
	rng, w := rand.New(rand.NewPCG(5, 6)), NewSpace(3, MaxDegree).NewWork()
	for range 100 {
		v := w.finish([]float64{0, rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}, 0, interval.Entire())
		c := make([]float64, 2+rng.IntN(MaxDegree))
		for k := range c {
			c[k] = rng.NormFloat64()
		}
		fast, fastErr := w.ridge(c, v)
		plain, plainErr := w.horner(c, v)
		apart := 0.0
		for i := range plain {
			apart += math.Abs(fast[i] - plain[i])
		}
		if len(fast) != len(plain) || apart > fastErr+plainErr {
			t.Fatalf("%v and %v differ by more than %v", fast, plain, fastErr+plainErr)
		}
	}
}
