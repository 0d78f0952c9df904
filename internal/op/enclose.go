package op

import "github.com/plica-nn/plica/internal/num/interval"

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

// enclose encloses the derivative of the given order.
func (f Func) enclose(order int, z interval.Interval) interval.Interval {
	rule := f.rules().enclose
	if rule == nil {
		return interval.Entire()
	}
	return rule(f, order, z)
}

// line encloses a derivative of slope·z.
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
		return both.Add(bend.Mul(interval.Interval{Hi: unbounded}))
	}
	return both
}
