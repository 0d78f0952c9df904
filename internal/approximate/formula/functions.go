package formula

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// Function is a function of one variable.
type Function struct {
	// Domain holds every argument at which the function is defined.
	Domain interval.Interval

	value      func(float64) float64
	model      taylor.Function
	open       bool   // the function is unbounded at the domain's finite ends, or has poles inside
	needs      string // what the argument must be, for a message
	wholePower int    // n for zⁿ, and otherwise 0
}

var (
	everywhere = interval.Entire()
	fromZero   = interval.Interval{Hi: math.Inf(1)}
	withinOne  = interval.Interval{Lo: -1, Hi: 1}
)

// The functions that others have to recognise.
var (
	Abs        = total(math.Abs, taylor.Abs)
	Square     = wholePower(2)
	Reciprocal = wholePower(-1)
)

var functions = map[string]*Function{
	"abs":   Abs,
	"exp":   total(math.Exp, taylor.Exp),
	"sin":   total(math.Sin, taylor.Sin),
	"cos":   total(math.Cos, taylor.Cos),
	"atan":  total(math.Atan, taylor.Atan),
	"sinh":  total(math.Sinh, taylor.Sinh),
	"cosh":  total(math.Cosh, taylor.Cosh),
	"tanh":  total(math.Tanh, taylor.Tanh),
	"asinh": total(math.Asinh, taylor.Asinh),
	"erf":   total(math.Erf, taylor.Erf),
	"sqrt":  {Domain: fromZero, value: math.Sqrt, model: taylor.Sqrt, needs: "a root needs a number from 0 up"},
	"log":   {Domain: fromZero, value: math.Log, model: taylor.Log, open: true, needs: "a logarithm needs a number above 0"},
	"tan":   {Domain: everywhere, value: math.Tan, model: taylor.Tan, open: true, needs: "tan has a pole at each odd multiple of pi/2"},
	"asin":  {Domain: withinOne, value: math.Asin, model: taylor.Asin, needs: "asin needs a number from -1 to 1"},
	"acos":  {Domain: withinOne, value: math.Acos, model: taylor.Acos, needs: "acos needs a number from -1 to 1"},
	"atanh": {Domain: withinOne, value: math.Atanh, model: taylor.Atanh, open: true, needs: "atanh needs a number strictly between -1 and 1"},
	"acosh": {Domain: interval.Interval{Lo: 1, Hi: math.Inf(1)}, value: math.Acosh, model: taylor.Acosh, needs: "acosh needs a number from 1 up"},
}

const dividesByZero = "it divides by zero"

func total(value func(float64) float64, model taylor.Function) *Function {
	return &Function{Domain: everywhere, value: value, model: model}
}

func wholePower(n int) *Function {
	f := total(func(z float64) float64 { return math.Pow(z, float64(n)) }, taylor.WholePower(n))
	f.wholePower, f.open, f.needs = n, n < 0, dividesByZero
	if n == 2 {
		f.value = func(z float64) float64 { return z * z }
	}
	return f
}

// power returns the function that raises to a number.
func power(exponent *Expr) *Function {
	const largestWhole = 1 << 30
	switch p := exponent.Nearest; {
	case !exponent.Value.IsPoint():
	case p == 2:
		return Square
	case p == 0.5:
		return functions["sqrt"]
	case p == math.Trunc(p) && math.Abs(p) <= largestWhole:
		return wholePower(int(p))
	}
	f := &Function{
		Domain: fromZero, value: func(z float64) float64 { return math.Pow(z, exponent.Nearest) },
		model: taylor.Power(exponent.Value), needs: "a fractional power needs a base from 0 up",
	}
	if exponent.Value.Lo <= 0 {
		f.open, f.needs = true, "a negative fractional power needs a base above 0"
	}
	return f
}

// trouble says how sure it is that f is defined for arguments in z, over which it gave values.
func (f *Function) trouble(z, values interval.Interval) TroubleKind {
	switch {
	case z.Hi < f.Domain.Lo || z.Lo > f.Domain.Hi || f.wholePower < 0 && z.IsZero():
		return Undefined
	case f.open && !values.IsBounded():
		// Overflow is no pole: 1/exp(1000) is as good as 0.
		if z.Lo > f.Domain.Lo && f.Domain == fromZero || f.wholePower < 0 && !z.Contains(0) {
			return Sound
		}
		return Pole
	case !f.Domain.Encloses(z):
		return Edge
	}
	return Sound
}
