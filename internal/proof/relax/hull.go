package relax

import (
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// The sides of a unit, in the order of [kernel.Side].
const above, below = 0, 1

// outward is the direction in which each side lies from the unit.
var outward = [2]float64{1, -1}

// tangents is how many lines hold a smooth unit on one side. Five leave a 16th of the gap to its chord.
const tangents = 5

type corner struct{ z, y float64 }

// hull is a polygon around a unit's activation on a range. Proofs rest on its corners alone.
type hull struct {
	counts  [2]uint8
	corners [2][tangents + 1]corner // by side, from left to right

	z      interval.Interval
	fans   [2]fan
	theta  float32    // at which the lines are nearest each other in the middle
	gaps   [2]float64 // how far each side strays from the activation
	widest [2]float64 // where it does, or near there
}

// fan is the lines along one side, as in [kernel.Lines].
type fan struct{ slope, turn, offset, shift, bend float32 }

func (f fan) at(theta, z float64) float64 {
	slope := float64(f.slope) + theta*float64(f.turn)
	return slope*z + float64(f.offset) + theta*(float64(f.shift)+theta*float64(f.bend))
}

func (h *hull) side(side int) []corner { return h.corners[side][:h.counts[side]] }

func (h *hull) add(side int, c corner) {
	h.corners[side][h.counts[side]] = c
	h.counts[side]++
}

// greatest bounds a·f(z) − slope·z on the range, but for rounding.
func (h *hull) greatest(a, slope float64) float64 {
	corners := h.side(int(math.Float64bits(a) >> 63))
	greatest := a*corners[0].y - slope*corners[0].z
	for _, c := range corners[1:] {
		greatest = max(greatest, a*c.y-slope*c.z)
	}
	return greatest
}

// set makes the hull of a unit on a range. Margin is the share of a corner that rounding may take.
func (h *hull) set(u *unit, z interval.Interval, margin float64) {
	*h = hull{z: z}
	if u.smooth {
		h.setSmooth(u.f, margin)
	} else {
		h.setPieces(u)
	}
	apart := math.Inf(1)
	for _, theta := range [...]float64{0, 1, 0.5, 0.25, 0.75} {
		if d := h.fans[above].at(theta, z.Mid()) - h.fans[below].at(theta, z.Mid()); d < apart {
			apart, h.theta = d, float32(theta)
		}
	}
}

func (h *hull) setPieces(u *unit) {
	addBoth := func(z float64) {
		c := corner{z, u.f.Value(z)}
		h.add(above, c)
		h.add(below, c)
	}
	addBoth(h.z.Lo)
	for _, kink := range u.kinks {
		if h.z.Lo < kink && kink < h.z.Hi {
			addBoth(kink)
		}
	}
	if h.z.Lo < h.z.Hi {
		addBoth(h.z.Hi)
	}
	corners := h.side(above)
	start, end := corners[0], corners[len(corners)-1]
	for side, sign := range outward {
		first, last := 0.0, 0.0
		for k, c := range corners[1:] {
			leaving, arriving := (c.y-start.y)/(c.z-start.z), (end.y-corners[k].y)/(end.z-corners[k].z)
			if k == 0 || sign*leaving > sign*first {
				first = leaving
			}
			if k == 0 || sign*arriving < sign*last {
				last = arriving
			}
		}
		h.fit(side, first, last)
	}
	for k := 1; k < len(corners)-1; k++ {
		h.probe(corners[k])
	}
}

func (h *hull) setSmooth(f op.Func, margin float64) {
	relaxation := f.Relax(h.z)
	for side, nearest := range [2]func(float64) op.Line{relaxation.Above, relaxation.Below} {
		// Each further tangent cuts off the corner between two others.
		var lines [tangents]op.Line
		lines[0], lines[tangents-1] = nearest(h.z.Lo), nearest(h.z.Hi)
		for step := (tangents - 1) / 2; step > 0; step /= 2 {
			for k := step; k < tangents; k += 2 * step {
				lines[k] = lines[k-step]
				if lines[k].Slope != lines[k+step].Slope {
					lines[k] = nearest(h.crossing(lines[k], lines[k+step]))
				}
			}
		}
		h.joinLines(side, lines[:], margin)
		h.fit(side, lines[0].Slope, lines[tangents-1].Slope)
	}
	for _, share := range [...]float64{0.5, 0.35, 0.65, 0.2, 0.8} {
		z := h.z.Lo + share*(h.z.Hi-h.z.Lo)
		h.probe(corner{z, f.Value(z)})
	}
}

// crossing returns about where two lines meet, within the range.
func (h *hull) crossing(k, l op.Line) float64 {
	z := (l.Intercept - k.Intercept) / (k.Slope - l.Slope)
	if !(z > h.z.Lo) {
		return h.z.Lo
	}
	return min(z, h.z.Hi)
}

// joinLines sets one side's corners. Each lies outside the lines on both its sides, so the edge between
// two corners lies outside a line, wherever they are put.
func (h *hull) joinLines(side int, lines []op.Line, margin float64) {
	join := func(z float64, k, l op.Line) {
		at := interval.Point(z)
		y := at.Scale(k.Slope).Shift(k.Intercept).Hull(at.Scale(l.Slope).Shift(l.Intercept))
		y = y.Add(interval.Around(0, margin*y.Mag()))
		h.add(side, corner{z, [2]float64{y.Hi, y.Lo}[side]})
	}
	z, last := h.z.Lo, lines[0]
	join(z, last, last)
	for _, line := range lines[1:] {
		if line.Slope != last.Slope {
			z = max(z, h.crossing(last, line))
			join(z, last, line)
			last = line
		}
	}
	join(h.z.Hi, last, last)
}

// fit sets the fan of one side, from its first slope to its last. The offset is right at both, and
// half way between.
func (h *hull) fit(side int, first, last float64) {
	sign := outward[side]
	offset := func(slope float64) float64 { return sign * h.greatest(sign, sign*slope) }
	start, middle, end := offset(first), offset(first/2+last/2), offset(last)
	bend := 2 * (start + end - 2*middle)
	h.fans[side] = fan{float32(first), float32(last - first), float32(start), float32(end - start - bend), float32(bend)}
}

// probe notes how far the sides are from a point of the activation.
func (h *hull) probe(c corner) {
	const clearly = 1.1 // An earlier probe is the better place for a split.
	for side := range outward {
		if gap := h.gapAt(side, c); gap > clearly*h.gaps[side] {
			h.gaps[side], h.widest[side] = gap, c.z
		}
	}
}

// gapAt returns how far one side is from a point of the activation.
func (h *hull) gapAt(side int, c corner) float64 {
	const noise = 0x1p-21 // of the lines in float32
	gap, f := math.Inf(1), h.fans[side]
	for _, theta := range [...]float64{0, 0.25, 0.5, 0.75, 1} {
		gap = min(gap, outward[side]*(f.at(theta, c.z)-c.y))
	}
	return max(gap-noise*(math.Abs(c.y)+math.Abs(float64(f.offset))), 0)
}

// isOpen reports whether a narrower range would hold the unit more tightly.
func (h *hull) isOpen() bool { return h.gaps[above]+h.gaps[below] > 0 }

// store writes the hull's fans as those of a column.
func (h *hull) store(lines []kernel.Lines, column int) {
	l, i := &lines[column/kernel.Chunk], column%kernel.Chunk
	for side, f := range h.fans {
		l.Slope[side][i], l.Turn[side][i] = f.slope, f.turn
		l.Offset[side][i], l.Shift[side][i], l.Bend[side][i] = f.offset, f.shift, f.bend
	}
}
