package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// This file searches, in plain floats, for good slopes and for the points where they touch a curve.
// No bound's validity depends on it.

type point struct{ z, y float64 }

func (p point) slopeTo(q point) float64 { return (q.y - p.y) / (q.z - p.z) }

func (p point) offset(slope float64) float64 { return p.y - slope*p.z }

// corner returns the point of knot i on one side, which matters where g jumps.
func (r *Relaxation) corner(side float64, i int) point {
	k := &r.knots[i]
	return point{(k.place.Lo + k.place.Hi) / 2, outerEnd(side, k.value)}
}

func (r *Relaxation) valueAt(z float64) float64 {
	if r.order == 0 {
		return r.f.Value(z)
	}
	return r.f.Slope(z)
}

func (r *Relaxation) slopeAt(z float64) float64 {
	if r.order == 0 {
		return r.f.Slope(z)
	}
	return r.f.EncloseCurvature(interval.Point(z)).Mid()
}

// envelope returns the slope at one point of g's envelope on one side, and a place where that slope
// touches g.
func (r *Relaxation) envelope(side, at float64) (slope, touch float64) {
	const (
		mostSteps = 16
		noise     = 0x1p-48 // of a value, between its enclosure and its float
		enough    = 0x1p-12 // of the amount by which g passes its whole chord
	)
	if r.curved { // The envelope may be g itself.
		slope = r.slopeAt(at)
		own := point{at, r.valueAt(at)}
		_, reach := r.farthest(side, slope, at)
		if reach-side*own.offset(slope) <= noise*(math.Abs(own.y)+math.Abs(slope*at)) {
			return slope, at
		}
	}
	// Otherwise it is a bridge. Move its piers, one at a time, to where g passes it most.
	left, right := r.corner(side, 0), r.corner(side, r.count-1)
	slope, touch = 0, math.NaN()
	tolerance := 0.0
	for step := 0; step < mostSteps && left.z < right.z; step++ {
		slope = left.slopeTo(right)
		far, reach := r.farthest(side, slope, math.NaN())
		touch = far.z
		excess := reach - max(side*left.offset(slope), side*right.offset(slope))
		if !(excess > tolerance) {
			break
		}
		if r.curved && step == 0 {
			tolerance = enough * excess
		}
		if far.z < at || far.z == at && at > r.z.Mid() {
			left = far
		} else {
			right = far
		}
	}
	return slope, touch
}

// farthest returns the point at which side·(g − slope·z) is greatest, and that amount.
func (r *Relaxation) farthest(side, slope, hint float64) (far point, reach float64) {
	reach = -unbounded
	try := func(p point) {
		if offset := side * p.offset(slope); offset > reach {
			far, reach = p, offset
		}
	}
	for i := range r.count {
		try(r.corner(side, i))
		if a, bulges := r.arcBefore(i, side, slope); bulges {
			z := r.touch(a, slope, hint)
			try(point{z, r.valueAt(z)})
		}
	}
	return far, reach
}

// touch returns a point of the arc at which g′ is about slope. It takes the hint if that lies on the arc.
func (r *Relaxation) touch(a arc, slope, hint float64) float64 {
	const (
		mostSteps = 200
		precision = 0x1p-20 // of g's own bend. A miss in the slope costs that miss times the arc's width.
	)
	if a.span.Contains(hint) {
		return hint
	}
	// The Illinois variant of regula falsi, with bisection where that is slow.
	older := point{a.span.Lo, a.first.Mid() - slope}
	newer := point{a.span.Hi, a.last.Mid() - slope}
	width := a.span.Hi - a.span.Lo
	tolerance := precision * min(math.Abs(newer.y-older.y), 1+math.Abs(slope)) / max(1, width)
	if (older.y < 0) == (newer.y < 0) {
		if math.Abs(older.y) < math.Abs(newer.y) {
			return older.z
		}
		return newer.z
	}
	stalls := 0
	for range mostSteps {
		lo, hi := min(older.z, newer.z), max(older.z, newer.z)
		z := newer.z - newer.y/older.slopeTo(newer)
		if !(lo < z && z < hi) || stalls > 2 {
			z = lo/2 + hi/2
		}
		if !(lo < z && z < hi) {
			break
		}
		next := point{z, r.slopeAt(z) - slope}
		if math.Abs(next.y) <= tolerance {
			return z
		}
		if (next.y < 0) == (newer.y < 0) {
			older.y /= 2
			stalls++
		} else {
			older, stalls = newer, 0
		}
		newer = next
	}
	return newer.z
}
