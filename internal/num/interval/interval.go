package interval

import (
	"fmt"
	"math"
	"math/big"
)

// Interval is the real numbers from Lo to Hi. Lo may be −Inf and Hi may be +Inf; neither is NaN.
//
// An operation returns an interval that holds its result for all arguments at which it is defined, so
// the root of [−1, 4] is [0, 2]. If there are no such arguments, it returns [Entire].
type Interval struct{ Lo, Hi float64 }

// Entire returns all real numbers: what is known when nothing is.
func Entire() Interval { return Interval{math.Inf(-1), math.Inf(1)} }

// Point returns the interval that holds a finite x alone.
func Point(x float64) Interval { return Interval{x, x} }

// Around returns the numbers within radius of centre.
func Around(centre, radius float64) Interval {
	return Interval{AddDown(centre, -radius), AddUp(centre, radius)}
}

// Near returns an interval that holds every real number whose nearest float64 is x, such as the
// untyped constant math.Pi.
func Near(x float64) Interval { return Interval{NextDown(x), NextUp(x)} }

// FromRat returns the narrowest interval that holds r. Unlike the rest of the package, it allocates.
func FromRat(r *big.Rat) Interval {
	nearest, _ := r.Float64()
	nearest = min(max(nearest, -math.MaxFloat64), math.MaxFloat64)
	switch r.Cmp(new(big.Rat).SetFloat64(nearest)) {
	case -1:
		return Interval{NextDown(nearest), nearest}
	case 1:
		return Interval{nearest, NextUp(nearest)}
	}
	return Point(nearest)
}

func (x Interval) String() string { return fmt.Sprintf("[%v, %v]", x.Lo, x.Hi) }

// IsPoint reports whether x holds one number.
func (x Interval) IsPoint() bool { return x.Lo == x.Hi }

// IsZero reports whether x holds 0 alone.
func (x Interval) IsZero() bool { return x.Lo == 0 && x.Hi == 0 }

// IsBounded reports whether both ends of x are finite.
func (x Interval) IsBounded() bool { return x.Lo >= -math.MaxFloat64 && x.Hi <= math.MaxFloat64 }

// Contains reports whether v lies in x.
func (x Interval) Contains(v float64) bool { return x.Lo <= v && v <= x.Hi }

// Encloses reports whether all of y lies in x.
func (x Interval) Encloses(y Interval) bool { return x.Lo <= y.Lo && y.Hi <= x.Hi }

// Mid returns a finite number in x, near its middle.
func (x Interval) Mid() float64 {
	lo, hi := max(x.Lo, -math.MaxFloat64), min(x.Hi, math.MaxFloat64)
	return min(max(float64(lo/2)+float64(hi/2), lo), hi)
}

// MidRad returns a centre and a radius that cover x.
func (x Interval) MidRad() (centre, radius float64) {
	centre = x.Mid()
	return centre, max(AddUp(x.Hi, -centre), AddUp(centre, -x.Lo))
}

// Width returns Hi − Lo, rounded up.
func (x Interval) Width() float64 { return AddUp(x.Hi, -x.Lo) }

// Mag returns the largest absolute value in x.
func (x Interval) Mag() float64 { return max(-x.Lo, x.Hi) }

// Mig returns the least absolute value in x.
func (x Interval) Mig() float64 { return max(x.Lo, -x.Hi, 0) }

// Hull returns the narrowest interval that holds both x and y.
func (x Interval) Hull(y Interval) Interval { return Interval{min(x.Lo, y.Lo), max(x.Hi, y.Hi)} }

// Intersect returns what x and y share. Two enclosures of one number always share something;
// otherwise Lo is above Hi.
func (x Interval) Intersect(y Interval) Interval { return Interval{max(x.Lo, y.Lo), min(x.Hi, y.Hi)} }

// Neg returns −x.
func (x Interval) Neg() Interval { return Interval{0 - x.Hi, 0 - x.Lo} }

// Abs returns |x|.
func (x Interval) Abs() Interval { return Interval{x.Mig(), x.Mag()} }

// Min returns the lesser of x and y.
func (x Interval) Min(y Interval) Interval { return Interval{min(x.Lo, y.Lo), min(x.Hi, y.Hi)} }

// Max returns the greater of x and y.
func (x Interval) Max(y Interval) Interval { return Interval{max(x.Lo, y.Lo), max(x.Hi, y.Hi)} }

// Add returns x + y.
func (x Interval) Add(y Interval) Interval { return Interval{AddDown(x.Lo, y.Lo), AddUp(x.Hi, y.Hi)} }

// Sub returns x − y.
func (x Interval) Sub(y Interval) Interval { return Interval{AddDown(x.Lo, -y.Hi), AddUp(x.Hi, -y.Lo)} }

// Shift returns x + c.
func (x Interval) Shift(c float64) Interval { return Interval{AddDown(x.Lo, c), AddUp(x.Hi, c)} }

// Scale returns c·x.
func (x Interval) Scale(c float64) Interval {
	if c < 0 {
		x.Lo, x.Hi = x.Hi, x.Lo
	}
	return Interval{MulDown(x.Lo, c), MulUp(x.Hi, c)}
}

// Mul returns x·y.
func (x Interval) Mul(y Interval) Interval {
	if x.Hi <= 0 {
		x, y = x.Neg(), y.Neg()
	}
	switch {
	case x.Lo >= 0 && y.Lo >= 0:
		return Interval{MulDown(x.Lo, y.Lo), MulUp(x.Hi, y.Hi)}
	case x.Lo >= 0 && y.Hi <= 0:
		return Interval{MulDown(x.Hi, y.Lo), MulUp(x.Lo, y.Hi)}
	case x.Lo >= 0:
		return y.Scale(x.Hi)
	case y.Lo >= 0:
		return x.Scale(y.Hi)
	case y.Hi <= 0:
		return x.Scale(y.Lo)
	}
	return x.Scale(y.Lo).Hull(x.Scale(y.Hi))
}

// Div returns x/y, which is unbounded if y holds 0, unless x is 0.
func (x Interval) Div(y Interval) Interval {
	if y.Hi <= 0 {
		x, y = x.Neg(), y.Neg()
	}
	if y.Lo < 0 || y.Hi == 0 {
		return Entire()
	}
	y.Lo = math.Abs(y.Lo) // −0 would turn an infinite quotient round.
	switch {
	case x.Lo >= 0:
		return Interval{DivDown(x.Lo, y.Hi), DivUp(x.Hi, y.Lo)}
	case x.Hi <= 0:
		return Interval{DivDown(x.Lo, y.Lo), DivUp(x.Hi, y.Hi)}
	}
	return Interval{DivDown(x.Lo, y.Lo), DivUp(x.Hi, y.Lo)}
}

// Inv returns 1/x.
func (x Interval) Inv() Interval { return Point(1).Div(x) }

// Square returns x², which is narrower than x.Mul(x) if x holds 0.
func (x Interval) Square() Interval {
	least, most := x.Mig(), x.Mag()
	return Interval{MulDown(least, least), MulUp(most, most)}
}

// PowInt returns xⁿ. 0⁰ is 1.
func (x Interval) PowInt(n int) Interval {
	switch {
	case n == 0:
		return Point(1)
	case n == 1:
		return x
	case n == -1:
		return x.Inv()
	case n%2 == 0:
		if n < 0 {
			return x.Abs().Inv().Square().PowInt(-(n / 2))
		}
		return x.Square().PowInt(n / 2)
	case n < 0:
		return x.Inv().PowInt(-n)
	case x.Lo < 0 && 0 < x.Hi:
		return Interval{x.Lo, 0}.PowInt(n).Hull(Interval{0, x.Hi}.PowInt(n))
	}
	return x.PowInt(n - 1).Mul(x)
}

// Sqrt returns √x.
func Sqrt(x Interval) Interval {
	if x.Hi < 0 {
		return Entire()
	}
	return Interval{SqrtDown(max(x.Lo, 0)), SqrtUp(x.Hi)}
}

// rising encloses an increasing function over x, from its enclosure at a point, which may be infinite.
func rising(x Interval, at func(float64) Interval) Interval {
	if x.IsPoint() {
		return at(x.Lo)
	}
	return Interval{at(x.Lo).Lo, at(x.Hi).Hi}
}

// risingOdd is rising for an odd function, which at need only enclose from 0 upwards.
func risingOdd(x Interval, at func(float64) Interval) Interval {
	switch {
	case x.Lo >= 0:
		return rising(x, at)
	case x.Hi <= 0:
		return rising(x.Neg(), at).Neg()
	}
	return Interval{-at(-x.Lo).Hi, at(x.Hi).Hi}
}
