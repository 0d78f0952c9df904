package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// shape is a function that is monotonic between known turning points, so that its range over an
// interval is spanned by the ends and the turning points inside.
type shape struct {
	at    func(z interval.Interval) interval.Interval // narrow if z is
	right interval.Interval                           // the limit at +∞; at −∞ each shape tends to 0
	turns []turn
}

type turn struct{ place, value interval.Interval }

// newShape takes each turning point to within four last places.
func newShape(at func(interval.Interval) interval.Interval, right float64, turns ...float64) *shape {
	s := &shape{at: at, right: interval.Point(right)}
	for _, near := range turns {
		place := interval.Around(near, 8*interval.Unit*math.Abs(near))
		s.turns = append(s.turns, turn{place, at(place)})
	}
	return s
}

func (s *shape) over(z interval.Interval) interval.Interval {
	if z.IsPoint() {
		return s.at(z)
	}
	left, right := interval.Point(0), s.right
	if !math.IsInf(z.Lo, 0) {
		left = s.at(interval.Point(z.Lo))
	}
	if !math.IsInf(z.Hi, 0) {
		right = s.at(interval.Point(z.Hi))
	}
	y := left.Hull(right)
	for _, t := range s.turns {
		if t.place.Lo <= z.Hi && z.Lo <= t.place.Hi {
			y = y.Hull(t.value)
		}
	}
	return y
}

var (
	unbounded = math.Inf(1)
	geluScale = interval.Near(GELUScale)

	logisticShapes = [...]*shape{
		1: newShape(func(z interval.Interval) interval.Interval { return logisticJet(z)[1] }, 0, 0),
		2: newShape(func(z interval.Interval) interval.Interval { return logisticJet(z)[2] }, 0, -1.3169578969248168, 1.3169578969248168),
	}
	softplusShape = newShape(func(z interval.Interval) interval.Interval {
		return above(z, 0).Add(interval.Log1p(interval.Exp(z.Abs().Neg())))
	}, unbounded)
	hardswishShape = newShape(func(z interval.Interval) interval.Interval {
		return z.Mul(z.Shift(3)).Div(interval.Point(6))
	}, unbounded, -1.5)

	siluShapes     = gatedShapes(logisticJet, -1.2784645427610737, 2.3993572805154675, 3.435840993535111)
	geluShapes     = gatedShapes(normalJet, -0.7517915246935645, math.Sqrt2, 2)
	geluTanhShapes = gatedShapes(geluTanhGateJet, -0.7524614220710163, 1.4185040087908283, 2.013480724624258)
)

// jet is a function's value and first two derivatives.
type jet [3]interval.Interval

// gatedShapes describes z·gate(z) and its two derivatives, for a gate that rises from 0 to 1 and is
// symmetric about (0, ½). The arguments place the function's least value, the slope's greatest and the
// curvature's least.
func gatedShapes(gate func(interval.Interval) jet, dip, steepest, mostConcave float64) [3]*shape {
	derivative := func(order int) func(interval.Interval) interval.Interval {
		return func(z interval.Interval) interval.Interval {
			g := gate(z)
			if order == 0 {
				return z.Mul(g[0])
			}
			return z.Mul(g[order]).Add(g[order-1].Scale(float64(order)))
		}
	}
	return [3]*shape{
		newShape(derivative(0), unbounded, dip),
		newShape(derivative(1), 1, -steepest, steepest),
		newShape(derivative(2), 0, -mostConcave, 0, mostConcave),
	}
}

func logisticDerivative(order int, z interval.Interval) interval.Interval {
	if order == 0 {
		return interval.Logistic(z)
	}
	return logisticShapes[order].over(z)
}

// logisticJet works from the smaller of σ(z) and 1 − σ(z), so that the tails keep their digits.
func logisticJet(z interval.Interval) jet {
	small := interval.Logistic(z.Abs().Neg())
	large := small.Neg().Shift(1)
	slope := small.Mul(large)
	bend := slope.Mul(large.Sub(small))
	switch {
	case z.Lo >= 0:
		return jet{large, slope, bend.Neg()}
	case z.Hi <= 0:
		return jet{small, slope, bend}
	}
	return jet{small.Hull(large), slope, bend.Hull(bend.Neg())}
}

func normalJet(z interval.Interval) jet {
	z = withinTails(z)
	density := interval.Exp(z.Square().Scale(-0.5)).Mul(geluScale).Scale(0.5)
	return jet{interval.Erfc(z.Mul(interval.Near(-math.Sqrt2 / 2))).Scale(0.5), density, z.Mul(density).Neg()}.orTail(z)
}

func geluTanhGateJet(z interval.Interval) jet {
	z = withinTails(z)
	scale, cubic := geluScale.Scale(2), z.Square().Scale(GELUCubic)
	gateSlope, gateBend := scale.Mul(cubic.Scale(3).Shift(1)), scale.Mul(z.Scale(GELUCubic).Scale(6))
	s := logisticJet(scale.Mul(z).Mul(cubic.Shift(1)))
	return jet{s[0], s[1].Mul(gateSlope), s[2].Mul(gateSlope.Square()).Add(s[1].Mul(gateBend))}.orTail(z)
}

// Beyond tailStart the derivatives of GELU's gates are smaller than any float64 and only shrink.
// Stopping there keeps powers of z from overflowing.
const tailStart = 64

func withinTails(z interval.Interval) interval.Interval {
	return below(above(z, -tailStart), tailStart)
}

// orTail widens a gate's jet to its limits if z reaches a tail.
func (j jet) orTail(z interval.Interval) jet {
	if z.Lo == -tailStart {
		j[0].Lo = 0
	}
	if z.Hi == tailStart {
		j[0].Hi = 1
	}
	if z.Mag() == tailStart {
		j[1], j[2] = j[1].Hull(interval.Interval{}), j[2].Hull(interval.Interval{})
	}
	return j
}
