package interval

import "math"

// series is a power series, cut short, with a bound on all its errors for arguments up to a radius.
type series struct {
	coefficients []float64
	radius       float64
	err          float64 // bounds rounding and the terms left out
	slope        float64 // bounds the derivative of the whole series
}

// newSeries takes the first terms of Σ cᵢ tⁱ. The radius must be below 1 and |cᵢ| must never grow, so
// that geometric series bound what is left out.
func newSeries(terms int, radius float64, coefficient func(i int) Interval) *series {
	s := &series{radius: radius}
	var err, slope Interval
	r := Point(radius)
	for i := range terms {
		c, doubt := coefficient(i).MidRad()
		s.coefficients = append(s.coefficients, c)
		// In Horner's rule term i meets i+1 roundings. The hundredth covers their products and underflow.
		rounding := Point(math.Abs(c)).Scale(float64(i + 1)).Scale(1.01 * Unit)
		err = err.Add(rounding.Shift(doubt).Mul(r.PowInt(i)))
		if i > 0 {
			slope = slope.Add(coefficient(i).Abs().Scale(float64(i)).Mul(r.PowInt(i - 1)))
		}
	}
	next, geometric := coefficient(terms).Abs(), Point(1).Sub(r).Inv()
	s.err = err.Add(next.Mul(r.PowInt(terms)).Mul(geometric)).Hi
	s.slope = slope.Add(next.Scale(float64(terms)).Mul(r.PowInt(terms - 1)).Mul(geometric.Square())).Hi
	return s
}

// at encloses the series over a narrow t.
func (s *series) at(t Interval) Interval {
	if t.Mag() > s.radius {
		return Entire()
	}
	sum := 0.0
	for i := len(s.coefficients) - 1; i >= 0; i-- {
		sum = math.FMA(sum, t.Lo, s.coefficients[i])
	}
	// The factor outweighs the four roundings of this line.
	return Around(sum, float64(math.FMA(s.slope, t.Hi-t.Lo, s.err)*(1+8*Unit)))
}

func inverseFactorial(n int) Interval {
	factorial := Point(1)
	for k := 2; k <= n; k++ {
		factorial = factorial.Scale(float64(k))
	}
	return factorial.Inv()
}

var (
	// (eᵗ − 1 − t)/t²
	expSeries = newSeries(13, 0.35, func(i int) Interval { return inverseFactorial(i + 2) })
	// (atanh s − s)/s³ at t = s², and (s − atan s)/s³ at t = −s²
	atanhSeries = newSeries(12, 0.04, func(i int) Interval { return Point(float64(2*i + 3)).Inv() })
	// (r − sin r)/r³ at t = −r²
	sinSeries = newSeries(8, 0.65, func(i int) Interval { return inverseFactorial(2*i + 3) })
	// (1 − cos r)/r² at t = −r²
	cosSeries = newSeries(9, 0.65, func(i int) Interval { return inverseFactorial(2*i + 2) })
)
