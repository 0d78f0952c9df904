package interval

import "math"

// π/2 as the sum of two float64s and a remainder. Go's constants carry enough digits for all three.
const (
	halfPiHead   = 0x1.921fb54442d18p0
	halfPiMiddle = 0x1.1a62633145c07p-54
)

var (
	halfPiTail = Near(math.Pi/2 - halfPiHead - halfPiMiddle)
	halfPi     = Interval{halfPiHead, NextUp(halfPiHead)}
)

// MaxAngle is the size beyond which sines and cosines are only known to lie between −1 and 1.
const MaxAngle = 0x1p45

// Pi returns π.
func Pi() Interval { return Interval{2 * halfPi.Lo, 2 * halfPi.Hi} }

// angle is quarters·π/2 + rest, where |rest| is at most a little over π/4.
type angle struct {
	quarters int64
	rest     Interval
}

func reduce(x float64) angle {
	k := math.RoundToEven(x * (2 / math.Pi))
	if k == 0 {
		return angle{0, Point(x)}
	}
	head := math.FMA(-k, halfPiHead, x) // Exact: a multiple of 2⁻⁵³ below 1.
	middle := float64(k * halfPiMiddle)
	tail := halfPiTail.Scale(k).Shift(math.FMA(k, halfPiMiddle, -middle))
	return angle{int64(k), Point(head).Shift(-middle).Sub(tail)}
}

// sin returns the sine of the angle after some more quarter turns.
func (a angle) sin(turned int64) Interval {
	quarters, t := a.quarters+turned, a.rest.Square().Neg()
	var y Interval
	if quarters&1 == 0 {
		y = a.rest.Add(a.rest.Mul(t.Mul(sinSeries.at(t))))
	} else {
		y = t.Mul(cosSeries.at(t)).Shift(1)
	}
	if quarters&2 != 0 {
		return y.Neg()
	}
	return y
}

// quartersBetween returns the first and last multiple of π/2 that may lie from one angle to another.
func quartersBetween(from, to angle) (first, last int64) {
	first, last = from.quarters, to.quarters
	if from.rest.Lo > 0 {
		first++
	}
	if to.rest.Hi < 0 {
		last--
	}
	return first, last
}

// Sin returns the sine of x.
func Sin(x Interval) Interval { return sinTurned(x, 0) }

// Cos returns the cosine of x.
func Cos(x Interval) Interval { return sinTurned(x, 1) }

func sinTurned(x Interval, turned int64) Interval {
	if x.Mag() > MaxAngle || x.Hi-x.Lo > 7 {
		return Interval{-1, 1}
	}
	from := reduce(x.Lo)
	y := from.sin(turned)
	if x.IsPoint() {
		return y
	}
	to := reduce(x.Hi)
	y = y.Hull(to.sin(turned))
	for k, last := quartersBetween(from, to); k <= last; k++ {
		switch (k + turned) & 3 {
		case 1:
			y.Hi = 1
		case 3:
			y.Lo = -1
		}
	}
	return y
}

// Tan returns the tangent of x. It is [Entire] if x may hold a pole.
func Tan(x Interval) Interval {
	if x.Mag() > MaxAngle {
		return Entire()
	}
	if first, last := quartersBetween(reduce(x.Lo), reduce(x.Hi)); first < last || first == last && first&1 != 0 {
		return Entire()
	}
	return rising(x, tanAt)
}

func tanAt(x float64) Interval {
	a := reduce(x)
	return a.sin(0).Div(a.sin(1))
}

// Atan returns the inverse tangent of x.
func Atan(x Interval) Interval { return risingOdd(x, atanAt) }

func atanAt(x float64) Interval {
	if x > 1 {
		return halfPi.Sub(atanToOne(Interval{DivDown(1, x), DivUp(1, x)}))
	}
	return atanToOne(Point(x))
}

// atanToOne halves the angle of a narrow s in [0, 1] until the series applies.
func atanToOne(s Interval) Interval {
	t, scale := s.Square(), 1.0
	for t.Hi > atanhSeries.radius {
		s = s.Div(Sqrt(t.Shift(1)).Shift(1))
		t, scale = s.Square(), 2*scale
	}
	return s.Sub(s.Mul(t).Mul(atanhSeries.at(t.Neg()))).Scale(scale)
}

// Asin returns the inverse sine of x.
func Asin(x Interval) Interval {
	if x.Hi < -1 || x.Lo > 1 {
		return Entire()
	}
	return risingOdd(x, asinAt)
}

func asinAt(x float64) Interval {
	if x >= 1 {
		return halfPi
	}
	return Atan(Point(x).Div(Sqrt(Point(x).Shift(1).Mul(Point(-x).Shift(1)))))
}

// Acos returns the inverse cosine of x.
func Acos(x Interval) Interval {
	if x.Hi < -1 || x.Lo > 1 {
		return Entire()
	}
	return rising(x.Neg(), acosOfMinus)
}

func acosOfMinus(x float64) Interval {
	if x >= 1 {
		return Pi()
	}
	x = max(x, -1)
	return Atan(Sqrt(Point(x).Shift(1).Div(Point(-x).Shift(1)))).Scale(2)
}
