package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// shape is a function that is monotonic between known turning points, so that its range over an
// interval is spanned by the ends and the turning points inside.
type shape struct {
	at            func(z interval.Interval) interval.Interval // narrow if z is
	right         interval.Interval                           // the limit at +∞; at −∞ each shape tends to 0
	turns, values []interval.Interval
}

// turnDoubt is how far a listed turning point may be from the true one, as a share: four last places.
const turnDoubt = 8 * interval.Unit

func newShape(at func(interval.Interval) interval.Interval, right float64, turns ...float64) *shape {
	s := &shape{at: at, right: interval.Point(right)}
	for _, near := range turns {
		place := interval.Around(near, turnDoubt*math.Abs(near))
		s.turns = append(s.turns, place)
		s.values = append(s.values, at(place))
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
	for i, place := range s.turns {
		if meet(place, z) {
			y = y.Hull(s.values[i])
		}
	}
	return y
}

func meet(a, b interval.Interval) bool { return a.Lo <= b.Hi && b.Lo <= a.Hi }

// shapes is a function and its first two derivatives. Its methods are rules of a [family].
type shapes [3]*shape

func (s shapes) enclose(_ Func, order int, z interval.Interval) interval.Interval {
	return s[order].over(z)
}

func (s shapes) bends(_ Func, order int, _ interval.Interval) ([]interval.Interval, bool) {
	return s[order].turns, true
}

// shrunk returns where the turning points of g(z) lie in g(factor·z), for a positive factor.
func shrunk(turns []interval.Interval, factor float64) []interval.Interval {
	places := make([]interval.Interval, len(turns))
	for i, turn := range turns {
		places[i] = turn.Div(interval.Point(factor))
	}
	return places
}

// jet is a function's value and first two derivatives.
type jet [3]interval.Interval

// gatedShapes describes z·gate(z), for a gate that rises from 0 to 1. The lists are the turning points
// of the function, of its slope and of its curvature.
func gatedShapes(gate func(interval.Interval) jet, ofValue, ofSlope, ofCurvature []float64) shapes {
	derivative := func(order int) func(interval.Interval) interval.Interval {
		return func(z interval.Interval) interval.Interval {
			g := gate(z)
			if order == 0 {
				return z.Mul(g[0])
			}
			return z.Mul(g[order]).Add(g[order-1].Scale(float64(order)))
		}
	}
	return shapes{
		newShape(derivative(0), unbounded, ofValue...),
		newShape(derivative(1), 1, ofSlope...),
		newShape(derivative(2), 0, ofCurvature...),
	}
}

// symmetricShapes is gatedShapes for a gate that is symmetric about (0, ½). The numbers place the
// function's least value, the slope's greatest and the curvature's least.
func symmetricShapes(gate func(interval.Interval) jet, dip, steepest, mostConcave float64) shapes {
	return gatedShapes(gate, []float64{dip}, []float64{-steepest, steepest}, []float64{-mostConcave, 0, mostConcave})
}

// Beyond tailStart the derivatives of a bell-shaped gate are smaller than any float64 and only shrink.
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

// bendsAt is the rule of a family whose slope and curvature are monotonic between its kinks.
func bendsAt(kinks ...float64) func(Func, int, interval.Interval) ([]interval.Interval, bool) {
	const margin = 0x1p-50 // Any will do. It keeps the ends of the smooth parts off the kink.
	var places []interval.Interval
	for _, kink := range kinks {
		places = append(places, interval.Around(kink, margin))
	}
	return func(Func, int, interval.Interval) ([]interval.Interval, bool) { return places, true }
}
