package main

import "math"

// poly evaluates a polynomial, given from its constant term up.
func (f *formula) poly(x value, coefficients []float64) value {
	sum := f.num(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = f.fma(sum, x, f.num(coefficients[i]))
	}
	return sum
}

// interpolate returns the polynomial through g at the Chebyshev points of [lo, hi], which is
// close to the best of its degree.
func interpolate(g func(float64) float64, lo, hi float64, degree int) []float64 {
	x, newton := make([]float64, degree+1), make([]float64, degree+1)
	for i := range x {
		x[i] = (lo+hi)/2 + (hi-lo)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(len(x)))
		newton[i] = g(x[i])
	}
	for order := 1; order <= degree; order++ {
		for i := degree; i >= order; i-- {
			newton[i] = (newton[i] - newton[i-1]) / (x[i] - x[i-order])
		}
	}
	for i := degree - 1; i >= 0; i-- {
		for k := i; k < degree; k++ {
			newton[k] -= x[i] * newton[k+1]
		}
	}
	return newton
}

func (f *formula) fractionBits() int {
	if f.size == 4 {
		return 23
	}
	return 52
}

func (f *formula) exponentBias() float64 { return math.Ldexp(1, 8*f.size-f.fractionBits()-2) - 1 }

// rounder is a number whose addition leaves an integer in the lowest bits.
func (f *formula) rounder() float64 { return math.Ldexp(1.5, f.fractionBits()) }

// expParts splits exp(x) into (1 + p)·2ⁿ, and returns p and 2^(n+shift).
func (f *formula) expParts(x value, shift float64) (p, scale value) {
	magic := f.rounder() + f.exponentBias() + shift
	rounded := f.fma(x, f.num(math.Log2E), f.num(magic))
	n := f.sub(rounded, f.num(magic))
	scale = f.shiftLeft(rounded, f.fractionBits())

	const ln2Head = 0.693145751953125
	r := f.fma(n, f.num(ln2Head-math.Ln2), f.fma(n, f.num(-ln2Head), x))

	// (exp(r) − 1 − r)/r² has the series 1/2 + r/6 + …
	series := []float64{0.5}
	for k := 3.0; k <= 13; k++ {
		series = append(series, series[len(series)-1]/k)
	}
	if taylor := series; f.size == 4 {
		series = interpolate(func(r float64) (sum float64) {
			for k, c := range taylor {
				sum += c * math.Pow(r, float64(k))
			}
			return sum
		}, -math.Ln2/2, math.Ln2/2, 4)
	}
	return f.fma(f.mul(f.poly(r, series), r), r, r), scale
}

// exp is 0 where the result would be about denormal. Halving the scale puts its overflow in the right place.
func (f *formula) exp(x value) value {
	p, half := f.expParts(f.clamp(x, (1-f.exponentBias())*math.Ln2, (f.exponentBias()+2)*math.Ln2), -1)
	two := f.num(2)
	return f.mul(f.fma(p, two, two), half)
}

// expm1 needs |x| ≤ 80.
func (f *formula) expm1(x value) value {
	p, scale := f.expParts(x, 0)
	return f.fma(p, scale, f.sub(scale, f.num(1)))
}

func (f *formula) tanh(z value) value {
	e := f.expm1(f.clamp(f.add(z, z), -40, 40))
	return f.div(e, f.add(e, f.num(2)))
}

// timesLogistic is a·logistic(z).
func (f *formula) timesLogistic(z value, a func() value) value {
	below := f.add(f.exp(f.neg(z)), f.num(1))
	return f.div(a(), below)
}

func (f *formula) logistic(z value) value {
	return f.timesLogistic(z, func() value { return f.num(1) })
}

func (f *formula) logisticSlope(z value) value {
	e := f.exp(f.neg(f.abs(z)))
	sum := f.add(e, f.num(1))
	return f.div(e, f.mul(sum, sum))
}

// The functions below have polynomials for float32 only.

func (f *formula) softplus(z value) value {
	e := f.exp(f.neg(f.abs(z)))
	ratio := f.poly(e, interpolate(func(e float64) float64 { return math.Log1p(e) / e }, 0, 1, 9))
	return f.fma(ratio, e, f.atLeast(z, f.num(0)))
}

// normal returns Φ(z) and exp(−z²/2). The tail over the bell is smooth in t = 1/(1 + 0.3|z|).
func (f *formula) normal(z value) (cdf, bell value) {
	bell = f.exp(f.mul(f.mul(z, z), f.num(-0.5)))
	one := f.num(1)
	t := f.div(one, f.fma(f.abs(z), f.num(0.3), one))
	tail := f.mul(bell, f.poly(t, interpolate(func(t float64) float64 {
		z := (1/t - 1) / 0.3
		return math.Erfc(z/math.Sqrt2) / 2 * math.Exp(z*z/2)
	}, 0.2, 1, 8)))
	upper := f.sub(f.num(1), tail)
	return f.ifLess(z, f.num(0), tail, upper), bell
}

// sine is sin(z + turn·π). Beyond |z| = 10⁶, where a float32 says little of its phase, it only stays bounded.
func (f *formula) sine(z value, turn float64) value {
	rounded := f.add(f.fma(z, f.num(1/math.Pi), f.num(turn)), f.num(f.rounder()))
	n := f.sub(f.sub(rounded, f.num(f.rounder())), f.num(turn))
	const piHead = float64(float32(math.Pi))
	r := f.clamp(f.fma(n, f.num(piHead-math.Pi), f.fma(n, f.num(-piHead), z)), -1.7, 1.7)
	ratio := interpolate(func(s float64) float64 { return math.Sin(math.Sqrt(s)) / math.Sqrt(s) }, 0, 1.7*1.7, 5)
	sine := f.mul(f.poly(f.mul(r, r), ratio), r)
	return f.binary(opXor, sine, f.shiftLeft(rounded, 31))
}
