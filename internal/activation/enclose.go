package activation

import (
	"math"

	"github.com/plica-nn/plica/internal/exact"
)

// Enclose returns an interval that holds f(v) for every real v in z, whose ends may be infinite.
// It is the true range, give or take rounding.
func (f Func) Enclose(z exact.Interval) exact.Interval { return f.enclose(0, z) }

// EncloseSlope returns an interval that holds f′ throughout z, and so the slope of every chord over z.
// It is unbounded if z holds a jump. A kink at an end of z does not count, unless z is that point
// alone: then both of its slopes do.
func (f Func) EncloseSlope(z exact.Interval) exact.Interval { return f.enclose(1, z) }

// EncloseCurvature returns an interval that holds f″ throughout z. A kink inside z makes it unbounded
// on the side to which f bends, so Taylor's theorem always holds, and f is convex on z if Lo ≥ 0.
func (f Func) EncloseCurvature(z exact.Interval) exact.Interval { return f.enclose(2, z) }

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
func (f Func) enclose(order int, z exact.Interval) exact.Interval {
	switch f.kind {
	case Identity:
		return line(1, order, z)
	case ReLU, LeakyReLU, PReLU:
		return join(order, z, 0, exact.Point(1).Shift(-f.p), line(f.p, order, below(z, 0)), line(1, order, above(z, 0)))
	case Clip:
		return encloseClip(f.p, f.q, order, z)
	case Heaviside:
		return encloseHeaviside(order, z)
	case Sigmoid:
		return logisticDerivative(order, z)
	case Tanh:
		if order == 0 {
			return exact.Tanh(z)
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
		return exact.Exp(z)
	case Square:
		if order == 0 {
			return z.Square()
		}
		return line(2, order-1, z)
	}
	return exact.Entire()
}

func line(slope float64, order int, z exact.Interval) exact.Interval {
	switch order {
	case 0:
		return z.Scale(slope)
	case 1:
		return exact.Point(slope)
	}
	return exact.Interval{}
}

func below(z exact.Interval, at float64) exact.Interval { return z.Min(exact.Point(at)) }
func above(z exact.Interval, at float64) exact.Interval { return z.Max(exact.Point(at)) }

// join combines enclosures of the two sides of a kink, across which the slope grows by bend.
func join(order int, z exact.Interval, at float64, bend, left, right exact.Interval) exact.Interval {
	switch {
	case z.Lo < at && z.Hi <= at:
		return left
	case z.Lo >= at && z.Hi > at:
		return right
	}
	both := left.Hull(right)
	if order == 2 && !z.IsPoint() {
		return both.Add(bend.Mul(exact.Interval{Hi: math.Inf(1)}))
	}
	return both
}

func encloseClip(lo, hi float64, order int, z exact.Interval) exact.Interval {
	if order == 0 {
		return below(above(z, lo), hi)
	}
	var flat exact.Interval
	fromLo := join(order, above(z, lo), hi, exact.Point(-1), line(1, order, z), flat)
	return join(order, z, lo, exact.Point(1), flat, fromLo)
}

func encloseHeaviside(order int, z exact.Interval) exact.Interval {
	switch {
	case order == 0:
		return exact.Interval{Lo: heaviside(z.Lo), Hi: heaviside(z.Hi)}
	case z.Hi < 0 || z.Lo >= 0:
		return exact.Interval{}
	case order == 1:
		return exact.Interval{Hi: math.Inf(1)}
	}
	return exact.Entire()
}

func encloseELU(alpha float64, order int, z exact.Interval) exact.Interval {
	curve := exact.Exp
	if order == 0 {
		curve = exact.Expm1
	}
	return join(order, z, 0, exact.Point(1).Shift(-alpha), curve(below(z, 0)).Scale(alpha), line(1, order, above(z, 0)))
}

func encloseHardswish(order int, z exact.Interval) exact.Interval {
	middle := below(above(z, -3), 3)
	switch order {
	case 0:
		middle = hardswishShape.over(middle)
	case 1:
		middle = middle.Div(exact.Point(3)).Shift(0.5)
	default:
		middle = exact.Point(3).Inv()
	}
	bend := exact.Point(-0.5)
	fromLeft := join(order, above(z, -3), 3, bend, middle, line(1, order, above(z, 3)))
	return join(order, z, -3, bend, exact.Interval{}, fromLeft)
}

// encloseSwish uses swish(z) = silu(βz)/β.
func encloseSwish(beta float64, order int, z exact.Interval) exact.Interval {
	if beta == 0 {
		return line(0.5, order, z)
	}
	y := siluShapes[order].over(z.Scale(beta))
	switch order {
	case 0:
		return y.Div(exact.Point(beta))
	case 1:
		return y
	}
	return y.Scale(beta)
}

func sineDerivative(order int, z exact.Interval) exact.Interval {
	curve := exact.Sin
	if order%2 == 1 {
		curve = exact.Cos
	}
	if order >= 2 {
		return curve(z).Neg()
	}
	return curve(z)
}
