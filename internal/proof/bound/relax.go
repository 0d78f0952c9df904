package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// line is slope·z + offset.
type line struct{ slope, offset float64 }

func (l line) at(z float64) float64 { return l.slope*z + l.offset }

// The sides of a relaxation, in the order in which a coefficient's sign bit chooses them.
const (
	above = 0
	below = 1
)

func side(coefficient float64) uint64 { return math.Float64bits(coefficient) >> 63 }

// open is the phase of a unit that may be on more than one linear piece, or is smooth.
const open = -1

// phaseOn returns the piece that holds all of z, or open.
func (n *node) phaseOn(z interval.Interval) int8 {
	for k := range n.pieces {
		if p := &n.pieces[k]; p.From <= z.Lo && (z.Hi < p.To || z.Hi == p.To && (!n.jumps() || k > 0)) {
			return int8(k)
		}
	}
	return open
}

// relax returns lines that lie above and below an open unit's activation on a bounded z, and about
// how far the activation strays from its chord.
func (n *node) relax(z interval.Interval) (lines [2]line, gap float64) {
	switch {
	case n.f.Kind() == op.ReLU:
		// The chord's offset is at least −slope·Lo and (1 − slope)·Hi, whatever the slope's rounding.
		slope := z.Hi / (z.Hi - z.Lo)
		gap = max(-slope*z.Lo, (1-slope)*z.Hi)*(1+2*lp.Roundoff) + lp.Underflow
		lines[above] = line{slope, gap}
		if z.Hi > -z.Lo {
			lines[below].slope = 1
		}
		return lines, gap
	case n.pieces != nil:
		return n.relaxPieces(z)
	}
	return n.relaxSmooth(z)
}

// relaxPieces tries the chord's slope and each piece's, and keeps the lines that are nearest in
// the middle, which leave the least area.
func (n *node) relaxPieces(z interval.Interval) (lines [2]line, gap float64) {
	middle, chord := z.Mid(), 0.0
	if z.Hi > z.Lo {
		chord = min((n.f.Value(z.Hi)-n.f.Value(z.Lo))/(z.Hi-z.Lo), lp.MaxSize)
	}
	offsets := n.offsets(chord, z)
	lines, gap = [2]line{{chord, offsets.Hi}, {chord, offsets.Lo}}, offsets.Width()
	try := func(slope float64) {
		if !(math.Abs(slope) < lp.MaxSize) {
			return
		}
		offsets := n.offsets(slope, z)
		if l := (line{slope, offsets.Hi}); l.at(middle) < lines[above].at(middle) {
			lines[above] = l
		}
		if l := (line{slope, offsets.Lo}); l.at(middle) > lines[below].at(middle) {
			lines[below] = l
		}
	}
	for _, p := range n.pieces {
		try(p.Slope)
	}
	if len(n.pieces) > 2 || n.jumps() {
		first, last := n.pieces[0].To, n.pieces[len(n.pieces)-1].From
		rise := n.f.Value(z.Hi) - n.f.Value(z.Lo)
		try(rise / (last - z.Lo))
		try(rise / (z.Hi - first))
	}
	return lines, gap
}

// offsets holds f − slope·z on z, for a piecewise linear f.
func (n *node) offsets(slope float64, z interval.Interval) interval.Interval {
	hull := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for _, p := range n.pieces {
		if part := z.Intersect(interval.Interval{Lo: p.From, Hi: p.To}); part.Lo <= part.Hi {
			hull = hull.Hull(part.Mul(interval.Point(p.Slope).Shift(-slope)).Shift(p.Intercept))
		}
	}
	return hull
}

// relaxSmooth returns two lines of the chord's slope, or level ones where those are nearer.
// On a part of width w, f − slope·z strays from its own chord by at most f″·w²/8.
func (n *node) relaxSmooth(z interval.Interval) (lines [2]line, gap float64) {
	whole := n.f.Enclose(z)
	lines, gap = [2]line{{0, whole.Hi}, {0, whole.Lo}}, whole.Width()
	left, right := n.f.Enclose(interval.Point(z.Lo)), n.f.Enclose(interval.Point(z.Hi))
	slope := (right.Mid() - left.Mid()) / (z.Hi - z.Lo)
	if !(math.Abs(slope) < lp.MaxSize) {
		return lines, gap
	}
	parts := int(min(1+z.Width()*0.75, 6))
	offsets := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for k, from := 1, z.Lo; k <= parts; k++ {
		part, next := interval.Interval{Lo: from, Hi: z.Hi}, right
		if k < parts {
			part.Hi = min(max(z.Lo+(z.Hi-z.Lo)*float64(k)/float64(parts), from), z.Hi)
			next = n.f.Enclose(interval.Point(part.Hi))
		}
		ends := left.Sub(interval.Point(from).Scale(slope)).Hull(next.Sub(interval.Point(part.Hi).Scale(slope)))
		width := interval.Interval{Hi: part.Width()}
		reach := ends.Sub(n.f.EncloseCurvature(part).Mul(width.Square().Scale(0.125)))
		if !reach.IsBounded() { // A kink: from the nearer end, the slope alone bounds the change.
			change := n.f.EncloseSlope(part).Shift(-slope).Mul(width.Scale(0.5))
			reach = reach.Intersect(ends.Add(change.Hull(change.Neg())))
		}
		if part.Width() > 2 {
			reach = reach.Intersect(n.f.Enclose(part).Sub(part.Scale(slope)))
		}
		offsets, from, left = offsets.Hull(reach), part.Hi, next
	}
	if l := (line{slope, offsets.Hi}); l.at(z.Mid()) < whole.Hi {
		lines[above] = l
	}
	if l := (line{slope, offsets.Lo}); l.at(z.Mid()) > whole.Lo {
		lines[below] = l
	}
	return lines, min(gap, offsets.Width())
}
