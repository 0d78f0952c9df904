package prove

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
)

// mostSlopesByLines is the largest Jacobian whose entries each get linear bounds. Each costs as much as
// the two bounds on an output.
const mostSlopesByLines = 256

// byLines bounds a goal through lines around the units' slopes, which pays if some are smooth.
// It may narrow the Jacobian.
func (m slopes) byLines(w *worker, g *goal, jacobian []interval.Interval) float64 {
	b, s := &w.bounder, w.problem.space
	direction := make([]float64, len(s.lo))
	along := func(output, input int, sign, level float64) float64 {
		clear(direction)
		direction[input] = sign
		return b.UpperSlope(output, direction, level)
	}
	if g.input != wholeJacobian {
		return along(g.outputs[0], g.input, g.sign, w.level(g))
	}
	rows := slices.Collect(slices.Chunk(s.withoutWalls(jacobian), len(s.lo)))
	if len(rows)*len(s.free) > mostSlopesByLines {
		return math.Inf(1)
	}
	for output, row := range rows {
		for _, i := range s.free {
			lo, hi := -along(output, i, -1, math.Inf(-1)), along(output, i, 1, math.Inf(-1))
			entry := row[i].Intersect(interval.Interval{Lo: lo, Hi: hi})
			if entry.Lo > entry.Hi || math.IsInf(lo, 1) || math.IsInf(hi, -1) {
				return math.Inf(-1) // The cell has no interior.
			}
			row[i] = entry
		}
	}
	norm := m.score(w.problem, g, jacobian).Hi
	if len(rows) > 1 || m.norm == Norm1 || w.closes(g, norm) {
		return norm
	}
	return min(norm, m.byChords(w, rows[0], direction))
}

// byChords bounds the norm of one output's gradient, which is a sum of squares or of absolute values.
// Each term lies under its chord, and the chords add up to one slope along one direction. That does not
// assume, as a box of entries does, that all are greatest at the same point.
func (m slopes) byChords(w *worker, gradient []interval.Interval, direction []float64) float64 {
	term := interval.Interval.Abs
	if m.norm == Norm2 {
		term = interval.Interval.Square
	}
	clear(direction)
	sum := 0.0
	for _, i := range w.problem.space.free {
		if !gradient[i].IsBounded() {
			return math.Inf(1)
		}
		lo, hi := interval.Point(gradient[i].Lo), interval.Point(gradient[i].Hi)
		if chord := (term(hi).Hi - term(lo).Hi) / (hi.Hi - lo.Hi); math.Abs(chord) <= math.MaxFloat64 {
			direction[i] = chord
		}
		// A convex function less a line is greatest at an end.
		excess := term(lo).Sub(lo.Scale(direction[i])).Hull(term(hi).Sub(hi.Scale(direction[i])))
		sum = interval.AddUp(sum, excess.Hi)
	}
	sum = max(interval.AddUp(sum, w.bounder.UpperSlope(0, direction, math.Inf(-1))), 0)
	if m.norm == Norm2 {
		return interval.SqrtUp(sum)
	}
	return sum
}
