package interval

import "math"

// ln2Head has 32 bits, so that its product with an exponent is exact.
const ln2Head = 0x1.62e42feep-1

var ln2Tail = Near(math.Ln2 - ln2Head)

// E returns Euler's number.
func E() Interval { return Interval{math.E, NextUp(math.E)} }

// Exp returns eˣ.
func Exp(x Interval) Interval { return rising(x, expAt) }

func expAt(x float64) Interval {
	switch {
	case x > 710:
		return Interval{math.MaxFloat64, math.Inf(1)}
	case x < -746:
		return Interval{0, math.SmallestNonzeroFloat64}
	}
	k := math.RoundToEven(x * math.Log2E)
	// The difference is exact: it is a multiple of x's last place, in no higher binade than x.
	r := ln2Tail.Scale(-k).Shift(x - float64(k*ln2Head))
	y := expm1Reduced(r).Shift(1)
	if math.Abs(k) < 1000 {
		scale := powerOfTwo(int(k))
		return Interval{float64(y.Lo * scale), float64(y.Hi * scale)}
	}
	return y.Scale(powerOfTwo(int(k) / 2)).Scale(powerOfTwo(int(k) - int(k)/2))
}

func powerOfTwo(k int) float64 { return math.Float64frombits(uint64(k+1023) << 52) }

func expm1Reduced(r Interval) Interval { return r.Add(r.Square().Mul(expSeries.at(r))) }

// Expm1 returns eˣ − 1, without cancellation near 0.
func Expm1(x Interval) Interval { return rising(x, expm1At) }

func expm1At(x float64) Interval {
	if math.Abs(x) <= expSeries.radius {
		return expm1Reduced(Point(x))
	}
	return expAt(x).Shift(-1)
}

// Log returns the natural logarithm of x.
func Log(x Interval) Interval {
	if x.Hi <= 0 {
		return Entire()
	}
	return rising(x, logAt)
}

func logAt(x float64) Interval {
	if x <= 0 || math.IsInf(x, 1) {
		return Entire()
	}
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	k := float64(exponent)
	return log1pReduced(m - 1).Add(ln2Tail.Scale(k)).Shift(float64(k * ln2Head))
}

// log1pReduced uses log(1 + f) = 2 atanh s, where s = f/(2 + f) and so 2s = f − fs.
func log1pReduced(f float64) Interval {
	s := Point(f).Div(Point(f).Shift(2))
	t := s.Square()
	return s.Mul(t.Mul(atanhSeries.at(t)).Scale(2).Shift(-f)).Shift(f)
}

// Log1p returns log(1 + x), without cancellation near 0.
func Log1p(x Interval) Interval {
	if x.Hi <= -1 {
		return Entire()
	}
	return rising(x, log1pAt)
}

func log1pAt(x float64) Interval {
	if -0.3 <= x && x <= 0.45 {
		return log1pReduced(x)
	}
	if x > hugeArgument {
		return logAt(x).Add(Interval{0, DivUp(1, x)})
	}
	return Log(Point(x).Shift(1))
}

// Pow returns xʸ for x ≥ 0. See [Interval.PowInt] for whole powers of negative numbers.
func Pow(x, y Interval) Interval {
	if x.IsZero() && y.Lo > 0 {
		return x
	}
	return Exp(y.Mul(Log(x)))
}

// Logistic returns 1/(1 + e⁻ˣ).
func Logistic(x Interval) Interval { return rising(x, logisticAt) }

func logisticAt(x float64) Interval { return expAt(-x).Shift(1).Inv() }

// Tanh returns the hyperbolic tangent of x.
func Tanh(x Interval) Interval { return risingOdd(x, tanhAt) }

func tanhAt(x float64) Interval {
	if x > 0.5 {
		return Point(-2).Div(expAt(2 * x).Shift(1)).Shift(1)
	}
	e := expm1At(2 * x)
	return Interval{DivDown(e.Lo, AddUp(e.Lo, 2)), DivUp(e.Hi, AddDown(e.Hi, 2))}
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x Interval) Interval { return risingOdd(x, sinhAt) }

func sinhAt(x float64) Interval {
	if x > 700 {
		return halfExpHuge(x)
	}
	return expm1At(x).Sub(expm1At(-x)).Scale(0.5)
}

// halfExpHuge encloses sinh and cosh where eˣ may overflow though they do not.
func halfExpHuge(x float64) Interval {
	root := expAt(x / 2)
	return root.Scale(0.5).Mul(root).Add(Interval{-1, 1})
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x Interval) Interval { return rising(x.Abs(), coshAt) }

func coshAt(x float64) Interval {
	if x > 700 {
		return halfExpHuge(x)
	}
	return Sinh(Point(x).Scale(0.5)).Square().Scale(2).Shift(1)
}

// Above this size, asinh x and acosh x are within 1/x² of log 2x, which is far below a last place.
const hugeArgument = 0x1p60

func logOfTwice(x float64) Interval {
	return logAt(x).Add(Near(math.Ln2)).Add(Around(0, 1/(hugeArgument*hugeArgument)))
}

// Asinh returns the inverse hyperbolic sine of x.
func Asinh(x Interval) Interval { return risingOdd(x, asinhAt) }

func asinhAt(x float64) Interval {
	if x > hugeArgument {
		return logOfTwice(x)
	}
	t := Point(x).Square()
	return Log1p(t.Div(Sqrt(t.Shift(1)).Shift(1)).Shift(x))
}

// Acosh returns the inverse hyperbolic cosine of x.
func Acosh(x Interval) Interval {
	if x.Hi < 1 {
		return Entire()
	}
	return rising(Interval{max(x.Lo, 1), x.Hi}, acoshAt)
}

func acoshAt(x float64) Interval {
	if x > hugeArgument {
		return logOfTwice(x)
	}
	t := Point(x).Shift(-1)
	return Log1p(t.Add(Sqrt(t.Mul(t.Shift(2)))))
}

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh(x Interval) Interval {
	if x.Hi <= -1 || x.Lo >= 1 {
		return Entire()
	}
	return risingOdd(x, atanhAt)
}

func atanhAt(x float64) Interval {
	if x >= 1 {
		return Entire()
	}
	return Log1p(Point(2 * x).Div(Point(-x).Shift(1))).Scale(0.5)
}
