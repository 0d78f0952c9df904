package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Enclose returns an interval that holds f(v) for every real v in z, whose ends may be infinite.
// It is the true range, give or take rounding.
func (f Func) Enclose(z interval.Interval) interval.Interval { return f.enclose(0, z) }

// EncloseSlope returns an interval that holds f′ throughout z, and so the slope of every chord over z.
// It is unbounded if z holds a jump. A kink at an end of z does not count, unless z is that point
// alone: then both of its slopes do.
func (f Func) EncloseSlope(z interval.Interval) interval.Interval { return f.enclose(1, z) }

// EncloseCurvature returns an interval that holds f″ throughout z. A kink inside z makes it unbounded
// on the side to which f bends, so Taylor's theorem always holds, and f is convex on z if Lo ≥ 0.
func (f Func) EncloseCurvature(z interval.Interval) interval.Interval { return f.enclose(2, z) }

// Kinks returns the places, from left to right, where f or one of its derivatives may jump.
func (f Func) Kinks() []float64 {
	switch f.kind {
	case ELU, SELU:
		return []float64{0}
	case Hardswish:
		return []float64{-3, 3}
	}
	var kinks []float64
	for _, piece := range f.Pieces() {
		if !math.IsInf(piece.To, 1) {
			kinks = append(kinks, piece.To)
		}
	}
	return kinks
}

// enclose encloses the derivative of the given order.
func (f Func) enclose(order int, z interval.Interval) interval.Interval {
	switch f.kind {
	case Identity:
		return line(1, order, z)
	case ReLU, LeakyReLU, PReLU:
		return join(order, z, 0, interval.Point(1).Shift(-f.p), line(f.p, order, below(z, 0)), line(1, order, above(z, 0)))
	case Clip:
		return encloseClip(f.p, f.q, order, z)
	case Heaviside:
		return encloseHeaviside(order, z)
	case Sigmoid:
		return logisticDerivative(order, z)
	case Tanh:
		if order == 0 {
			return interval.Tanh(z)
		}
		return logisticDerivative(order, z.Scale(2)).Scale(float64(int(2) << order))
	case Softplus:
		if order == 0 {
			return softplusShape.over(z)
		}
		return logisticDerivative(order-1, z)
	case GELU:
		return geluShapes[order].over(z)
	case GELUTanh:
		return geluTanhShapes[order].over(z)
	case SiLU:
		return siluShapes[order].over(z)
	case Swish:
		return encloseSwish(f.p, order, z)
	case ELU:
		return encloseELU(f.p, order, z)
	case SELU:
		return encloseELU(SELUAlpha, order, z).Scale(SELUScale)
	case Hardswish:
		return encloseHardswish(order, z)
	case Sin:
		return sineDerivative(order, z)
	case Cos:
		return sineDerivative(order+1, z)
	case Exp:
		return interval.Exp(z)
	case Square:
		if order == 0 {
			return z.Square()
		}
		return line(2, order-1, z)
	}
	return interval.Entire()
}

func line(slope float64, order int, z interval.Interval) interval.Interval {
	switch order {
	case 0:
		return z.Scale(slope)
	case 1:
		return interval.Point(slope)
	}
	return interval.Interval{}
}

func below(z interval.Interval, at float64) interval.Interval { return z.Min(interval.Point(at)) }
func above(z interval.Interval, at float64) interval.Interval { return z.Max(interval.Point(at)) }

// join combines enclosures of the two sides of a kink, across which the slope grows by bend.
func join(order int, z interval.Interval, at float64, bend, left, right interval.Interval) interval.Interval {
	switch {
	case z.Lo < at && z.Hi <= at:
		return left
	case z.Lo >= at && z.Hi > at:
		return right
	}
	both := left.Hull(right)
	if order == 2 && !z.IsPoint() {
		return both.Add(bend.Mul(interval.Interval{Hi: math.Inf(1)}))
	}
	return both
}

func encloseClip(lo, hi float64, order int, z interval.Interval) interval.Interval {
	if order == 0 {
		return below(above(z, lo), hi)
	}
	var flat interval.Interval
	fromLo := join(order, above(z, lo), hi, interval.Point(-1), line(1, order, z), flat)
	return join(order, z, lo, interval.Point(1), flat, fromLo)
}

func encloseHeaviside(order int, z interval.Interval) interval.Interval {
	switch {
	case order == 0:
		return interval.Interval{Lo: heaviside(z.Lo), Hi: heaviside(z.Hi)}
	case z.Hi < 0 || z.Lo >= 0:
		return interval.Interval{}
	case order == 1:
		return interval.Interval{Hi: math.Inf(1)}
	}
	return interval.Entire()
}

func encloseELU(alpha float64, order int, z interval.Interval) interval.Interval {
	curve := interval.Exp
	if order == 0 {
		curve = interval.Expm1
	}
	return join(order, z, 0, interval.Point(1).Shift(-alpha), curve(below(z, 0)).Scale(alpha), line(1, order, above(z, 0)))
}

func encloseHardswish(order int, z interval.Interval) interval.Interval {
	middle := below(above(z, -3), 3)
	switch order {
	case 0:
		middle = hardswishShape.over(middle)
	case 1:
		middle = middle.Div(interval.Point(3)).Shift(0.5)
	default:
		middle = interval.Point(3).Inv()
	}
	bend := interval.Point(-0.5)
	fromLeft := join(order, above(z, -3), 3, bend, middle, line(1, order, above(z, 3)))
	return join(order, z, -3, bend, interval.Interval{}, fromLeft)
}

// encloseSwish uses swish(z) = silu(βz)/β.
func encloseSwish(beta float64, order int, z interval.Interval) interval.Interval {
	if beta == 0 {
		return line(0.5, order, z)
	}
	y := siluShapes[order].over(z.Scale(beta))
	switch order {
	case 0:
		return y.Div(interval.Point(beta))
	case 1:
		return y
	}
	return y.Scale(beta)
}

func sineDerivative(order int, z interval.Interval) interval.Interval {
	curve := interval.Sin
	if order%2 == 1 {
		curve = interval.Cos
	}
	if order >= 2 {
		return curve(z).Neg()
	}
	return curve(z)
}
