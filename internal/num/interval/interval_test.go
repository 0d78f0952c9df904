package interval

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// anyFloat favours the numbers at which rounding goes wrong.
func anyFloat(rng *rand.Rand) float64 {
	sign := float64(1 - 2*rng.IntN(2))
	switch rng.IntN(6) {
	case 0:
		return sign * float64(rng.IntN(5))
	case 1:
		return sign * math.Float64frombits(rng.Uint64N(0x7ff<<52))
	case 2:
		return sign * math.Ldexp(rng.Float64(), -1074+rng.IntN(130))
	case 3:
		return sign * math.Float64frombits(math.Float64bits(math.MaxFloat64)-rng.Uint64N(3)<<rng.IntN(54))
	}
	return rng.NormFloat64() * 3
}

func anyInterval(rng *rand.Rand) (x Interval, inside float64) {
	a, b := anyFloat(rng), anyFloat(rng)
	x = Point(a).Hull(Point(b))
	inside = []float64{a, b, x.Mid(), min(max(anyFloat(rng), x.Lo), x.Hi)}[rng.IntN(4)]
	switch rng.IntN(10) {
	case 0:
		x.Lo = math.Inf(-1)
	case 1:
		x.Hi = math.Inf(1)
	}
	return x, inside
}

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func TestArithmeticAgainstRationals(t *testing.T) {
	operations := []struct {
		name     string
		interval func(x, y Interval) Interval
		rational func(z, x, y *big.Rat) *big.Rat
	}{
		{"+", Interval.Add, (*big.Rat).Add},
		{"-", Interval.Sub, (*big.Rat).Sub},
		{"*", Interval.Mul, (*big.Rat).Mul},
		{"/", Interval.Div, (*big.Rat).Quo},
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range trials(5000) {
		x, a := anyInterval(rng)
		y, b := anyInterval(rng)
		for _, op := range operations {
			if op.name == "/" && b == 0 {
				continue
			}
			want := FromRat(op.rational(new(big.Rat), rat(a), rat(b)))
			if got := op.interval(x, y); !got.Encloses(want) {
				t.Fatalf("%v %s %v = %v misses %v", x, op.name, y, got, want)
			}
			ordinary := want.Mig() > 1e-250 && want.Mag() < 1e300 && math.Abs(a) > 1e-250
			if got := op.interval(Point(a), Point(b)); !got.Encloses(want) || ordinary && got != want {
				t.Fatalf("%v %s %v = %v, want %v", a, op.name, b, got, want)
			}
		}
		if n := rng.IntN(9) - 3; a != 0 {
			power := big.NewRat(1, 1)
			for range max(n, -n) {
				power.Mul(power, rat(a))
			}
			if n < 0 {
				power.Inv(power)
			}
			if got := x.PowInt(n); !got.Encloses(FromRat(power)) {
				t.Fatalf("%v^%d = %v misses the power of %v", x, n, got, a)
			}
		}
	}
}

var functions = map[string]func(Interval) Interval{
	"exp": Exp, "expm1": Expm1, "log": Log, "log1p": Log1p, "sqrt": Sqrt, "logistic": Logistic,
	"sinh": Sinh, "cosh": Cosh, "tanh": Tanh, "asinh": Asinh, "acosh": Acosh, "atanh": Atanh,
	"sin": Sin, "cos": Cos, "tan": Tan, "asin": Asin, "acos": Acos, "atan": Atan, "erf": Erf, "erfc": Erfc,
	"pow0.3": func(x Interval) Interval { return Pow(x, Point(0.3)) },
}

// The values come from mpmath at 1,400 bits; testdata/values.py writes them.
func TestFunctionsAtHardPoints(t *testing.T) {
	text, err := os.ReadFile("testdata/values.txt")
	if err != nil {
		t.Fatal(err)
	}
	tested := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		var name string
		var x float64
		var want Interval
		if _, err := fmt.Sscan(line, &name, &x, &want.Lo, &want.Hi); err != nil {
			t.Fatal(line, err)
		}
		tested[name] = true
		share := 40 * Unit
		switch name {
		case "erf":
			share = 100 * Unit
		case "erfc", "pow0.3": // The width of x² or of log x is magnified, and erfc cancels below 2.
			share = 3e-12
		}
		got := functions[name](Point(x))
		if !got.Encloses(want) || got.Width() > share*want.Mag()+1e-320 {
			t.Errorf("%s(%v) = %v, want a narrow interval around %v", name, x, got, want)
		}
	}
	if len(tested) != len(functions) {
		t.Errorf("values for %d of %d functions", len(tested), len(functions))
	}
}

func TestIntervalsHoldTheirPoints(t *testing.T) {
	for name, f := range functions {
		rng := rand.New(rand.NewPCG(3, 4))
		for range trials(5000) {
			x, inside := anyInterval(rng)
			over, at := f(x), f(Point(inside))
			if shared := over.Intersect(at); !(shared.Lo <= shared.Hi) || math.IsInf(over.Lo, 1) || math.IsInf(over.Hi, -1) {
				t.Fatalf("%s%v = %v, but at %v it is %v", name, x, over, inside, at)
			}
		}
	}
}

func TestExactWhereItCanBe(t *testing.T) {
	inf := math.Inf(1)
	for i, c := range []struct{ got, want Interval }{
		{Exp(Point(0)), Point(1)},
		{Log(Interval{0, 1}), Interval{-inf, 0}},
		{Sqrt(Interval{-1, 4}), Interval{0, 2}},
		{Sin(Interval{0, 2}), Interval{0, 1}},
		{Cos(Interval{0, 4}), Interval{-1, 1}},
		{Tan(Interval{1, 2}), Entire()},
		{Tanh(Entire()), Interval{-1, 1}},
		{Logistic(Entire()), Interval{0, 1}},
		{Erf(Interval{0, inf}), Interval{0, 1}},
		{Acos(Point(1)), Point(0)},
		{Acosh(Point(1)), Point(0)},
		{Pow(Interval{0, 1}, Point(0.3)), Interval{0, 1}},
		{Interval{0, 2}.Inv(), Interval{0.5, inf}},
		{Point(0).Mul(Entire()), Point(0)},
		{Interval{-2, 3}.PowInt(3), Interval{-8, 27}},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func TestConstants(t *testing.T) {
	for digits, got := range map[string]Interval{"3.14159265358979323846264": Pi(), "2.71828182845904523536029": E()} {
		if r, _ := new(big.Rat).SetString(digits); got != FromRat(r) {
			t.Errorf("got %v for %s", got, digits)
		}
	}
}

func TestNoAllocation(t *testing.T) {
	for name, f := range functions {
		if n := testing.AllocsPerRun(3, func() { f(Interval{0.3, 2.5}) }); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}

func BenchmarkFunctions(b *testing.B) {
	for _, name := range []string{"exp", "log", "tanh", "sin", "erf"} {
		b.Run(name, func(b *testing.B) {
			f := functions[name]
			for i := 0; b.Loop(); i++ {
				f(Point(0.1 + float64(i%1000)/300))
			}
		})
	}
}
