package op

import (
	"math"
	"sync"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Line is Slope·z + Intercept.
type Line struct{ Slope, Intercept float64 }

// Relaxation gives lines around a curve g, which is an activation or its slope, on one range.
//
// Knots cut the range into arcs on which g′ is monotonic. On an arc g − slope·z is convex or concave, so
// its extremes lie at the ends, or are bounded by a tangent at any point. Floats choose the slope and
// that point, and only make a line tight or loose. Interval arithmetic alone makes it valid.
type Relaxation struct {
	f      Func
	order  int // g is this derivative of f
	z      interval.Interval
	curved bool // or else g is straight between knots
	count  int  // of knots; with none, only the range of g is known
	knots  [mostBends + 2]knot
}

// mostBends is enough for the ends of three pieces, and for three waves of a sine.
const mostBends = 6

// knot holds g on a narrow place, and g′ at the place's two ends.
type knot struct{ place, value, before, after interval.Interval }

// The sides of a curve, as the sign by which g − line must not be positive.
const (
	upperSide = 1.0
	lowerSide = -1.0
)

// Lines returns the lines above and below f on a bounded z that leave the least area, and about how far
// f strays from its chord.
func (f Func) Lines(z interval.Interval) (above, below Line, gap float64) {
	if rule := f.rules().lines; rule != nil {
		return rule(z)
	}
	r := f.Relax(z)
	middle := z.Mid()
	above, below = r.Above(middle), r.Below(middle)
	return above, below, r.gap(above, below)
}

// Relax prepares lines around f on z.
func (f Func) Relax(z interval.Interval) Relaxation { return f.relax(0, z) }

// RelaxSlope prepares lines around f′, wherever in z it exists.
func (f Func) RelaxSlope(z interval.Interval) Relaxation { return f.relax(1, z) }

func (f Func) relax(order int, z interval.Interval) (r Relaxation) {
	r.f, r.order, r.z = f, order, z
	switch rules := f.rules(); {
	case !z.IsBounded():
	case rules.pieces != nil:
		r.addPieces(rules.pieces(f))
	case rules.bends != nil:
		r.addArcs()
	}
	return r
}

func (r *Relaxation) add(k knot) {
	r.knots[r.count] = k
	r.count++
}

func (r *Relaxation) addPieces(pieces pieceList) {
	for _, piece := range pieces {
		if piece.isEmpty() || piece.To <= r.z.Lo || piece.From > r.z.Hi {
			continue
		}
		for _, end := range [2]float64{max(piece.From, r.z.Lo), min(piece.To, r.z.Hi)} {
			k := knot{place: interval.Point(end), value: interval.Point(piece.Slope)}
			if r.order == 0 {
				k.value = k.place.Scale(piece.Slope).Shift(piece.Intercept)
			}
			if r.count == 0 || k != r.knots[r.count-1] {
				r.add(k)
			}
		}
	}
}

func (r *Relaxation) addArcs() {
	bends, known := r.f.bendKnots(r.order, r.z)
	if !known {
		return
	}
	r.curved = true
	r.add(r.f.knotAt(r.order, interval.Point(r.z.Lo)))
	for i := range bends {
		if meet(bends[i].place, r.z) {
			r.add(bends[i])
		}
	}
	r.add(r.f.knotAt(r.order, interval.Point(r.z.Hi)))
}

func (f Func) knotAt(order int, place interval.Interval) knot {
	k := knot{place: place, value: f.enclose(order, place)}
	k.before = f.enclose(order+1, interval.Point(place.Lo))
	k.after = k.before
	if !place.IsPoint() {
		k.after = f.enclose(order+1, interval.Point(place.Hi))
	}
	return k
}

// usualBends holds, by kind and order, all the inner knots of a family's default member.
var usualBends [KindCount][2]struct {
	once  sync.Once
	knots []knot
	known bool
}

// bendKnots returns the knots inside z, and perhaps others.
func (f Func) bendKnots(order int, z interval.Interval) ([]knot, bool) {
	usual := &usualBends[f.kind][order]
	if f == f.kind.Func() {
		usual.once.Do(func() { usual.knots, usual.known = f.findBends(order, interval.Entire()) })
		if usual.known {
			return usual.knots, true
		}
	}
	return f.findBends(order, z)
}

func (f Func) findBends(order int, z interval.Interval) (knots []knot, known bool) {
	places, known := f.rules().bends(f, order+1, z)
	for _, place := range places {
		if meet(place, z) {
			knots = append(knots, f.knotAt(order, place.Intersect(z)))
		}
	}
	return knots, known
}

// Offsets holds g(v) − slope·v for every v in the range: with any finite slope, its ends are the
// intercepts of the nearest lines below and above g.
func (r *Relaxation) Offsets(slope float64) interval.Interval {
	noHint := math.NaN()
	return interval.Interval{Lo: r.intercept(lowerSide, slope, noHint), Hi: r.intercept(upperSide, slope, noHint)}
}

// Above returns a line that lies above g on the whole range, and is about as low as can be at one
// point of it: the tangent there of g's concave envelope.
func (r *Relaxation) Above(at float64) Line { return r.nearest(upperSide, at) }

// Below is [Relaxation.Above] for a line below g.
func (r *Relaxation) Below(at float64) Line { return r.nearest(lowerSide, at) }

func (r *Relaxation) nearest(side, at float64) Line {
	if r.count > 0 && !r.z.IsPoint() {
		slope, touch := r.envelope(side, min(max(at, r.z.Lo), r.z.Hi))
		if isFinite(slope) {
			line := Line{slope, r.intercept(side, slope, touch)}
			if isFinite(line.Intercept) {
				return line
			}
		}
	}
	return Line{Intercept: outerEnd(side, r.f.enclose(r.order, r.z))}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func outerEnd(side float64, x interval.Interval) float64 {
	if side == upperSide {
		return x.Hi
	}
	return x.Lo
}

// intercept returns that of a valid line on one side. The hint is where the line may touch g.
func (r *Relaxation) intercept(side, slope, hint float64) float64 {
	if r.count == 0 {
		return outerEnd(side, r.f.enclose(r.order, r.z).Sub(r.z.Scale(slope)))
	}
	offsets := interval.Interval{Lo: unbounded, Hi: -unbounded}
	for i := range r.count {
		k := &r.knots[i]
		offsets = offsets.Hull(k.value.Sub(k.place.Scale(slope)))
		if a, bulges := r.arcBefore(i, side, slope); bulges {
			touch := interval.Point(r.touch(a, slope, hint))
			height := r.f.enclose(r.order, touch).Sub(touch.Scale(slope))
			tilt := r.f.enclose(r.order+1, touch).Shift(-slope)
			offsets = offsets.Hull(height.Add(tilt.Mul(a.span.Sub(touch))))
		}
	}
	return outerEnd(side, offsets)
}

// arc is the span between two knots, with g′ at its ends.
type arc struct{ span, first, last interval.Interval }

// arcBefore returns the arc that ends at knot i, unless side·(g − slope·z) certainly has no peak inside
// it. At a peak that difference turns from rising to falling.
func (r *Relaxation) arcBefore(i int, side, slope float64) (a arc, bulges bool) {
	if !r.curved || i == 0 {
		return a, false
	}
	from, to := &r.knots[i-1], &r.knots[i]
	a = arc{interval.Interval{Lo: from.place.Hi, Hi: to.place.Lo}, from.after, to.before}
	mayRise := side*outerEnd(side, a.first) > side*slope
	mayFall := side*outerEnd(-side, a.last) < side*slope
	return a, a.span.Lo < a.span.Hi && mayRise && mayFall
}

// gap is about the widest that g strays from its chord. The two lines are as far apart in the middle
// if g is a parabola, and never further.
func (r *Relaxation) gap(above, below Line) float64 {
	if r.curved || r.count == 0 || r.z.IsPoint() {
		return (above.Slope-below.Slope)*r.z.Mid() + (above.Intercept - below.Intercept)
	}
	chord := r.corner(upperSide, 0).slopeTo(r.corner(upperSide, r.count-1))
	_, top := r.farthest(upperSide, chord, 0)
	_, bottom := r.farthest(lowerSide, chord, 0)
	return top + bottom
}
