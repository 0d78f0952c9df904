package interval

import "math"

var inverseRootPi = Near(1 / math.SqrtPi)

// Below erfSeriesEnd a series gives erf; above it a continued fraction gives erfc.
const erfSeriesEnd = 2

// Erf returns the error function of x.
func Erf(x Interval) Interval { return risingOdd(x, erfAt) }

// Erfc returns 1 − erf x, without cancellation for large x.
func Erfc(x Interval) Interval { return rising(x.Neg(), erfcOfMinus) }

func erfcOfMinus(x float64) Interval {
	if -x >= erfSeriesEnd {
		return erfcLarge(-x)
	}
	return Erf(Point(x)).Shift(1)
}

// erfAt sums erf x = 2x·exp(−x²)/√π · Σ (2x²)ⁿ/(1·3···(2n+1)), whose terms are all positive.
func erfAt(x float64) Interval {
	if x >= erfSeriesEnd {
		return erfcLarge(x).Neg().Shift(1)
	}
	ratio := float64(2 * x * x)
	term, sum, roundings := 1.0, 1.0, 0.0
	for n := 1.0; term > 0x1p-56; n++ {
		term = float64(term * (ratio / (2*n + 1)))
		sum += term
		roundings += float64(3*n*term) + min(sum, term/Unit)
	}
	// Term n met 3n roundings, and adding it erred by no more than itself or a rounding of the sum. Once
	// the terms are this small, each is under half of the one before, so the rest is below the last.
	total := Around(sum, float64(1.01*Unit*roundings)+0x1p-55)
	return total.Mul(Exp(Point(x).Square().Neg())).Mul(inverseRootPi).Scale(2 * x)
}

// erfcLarge uses erfc x = exp(−x²)/√π / (x + ½/(x + 1/(x + (3/2)/(x + …)))).
func erfcLarge(x float64) Interval {
	if x > 28 {
		return Interval{0, math.SmallestNonzeroFloat64}
	}
	// Whatever the depth, the fraction's tail lies between x and ∞, and its value between the two results.
	depth := math.Ceil(200/float64(x*x)) + 10
	a, b := x, math.Inf(1)
	for n := depth; n > 0; n-- {
		a, b = x+n/2/a, x+n/2/b
	}
	// A step adds two roundings, and passes on only the share 1 − x/a of the relative error so far.
	// Since a ≤ x + n/2x, that share is at most n/(n + 8), and the roundings sum to less than three.
	fraction := Interval{min(a, b), max(a, b)}.Mul(Around(1, 4*Unit))
	return Exp(Point(x).Square().Neg()).Mul(inverseRootPi).Div(fraction)
}
