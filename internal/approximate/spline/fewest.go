package spline

import (
	"math"

	"github.com/plica-nn/plica"
)

// Sample is the least and greatest value seen at X.
type Sample struct{ X, Min, Max float64 }

// Data is samples at ascending, distinct places.
type Data struct {
	Samples []Sample
	// Joined says that the spline must also stay near the straight lines between the samples.
	Joined bool
}

type point = plica.Knot

// line passes through two points, from left to right.
type line struct{ a, b point }

func (l line) slope() float64 { return (l.b.Y - l.a.Y) / (l.b.X - l.a.X) }

func (l line) at(x float64) float64 { return l.b.Y + l.slope()*(x-l.b.X) }

// side is positive if p lies above the line, and negative if below.
func (l line) side(p point) float64 {
	return (l.b.X-l.a.X)*(p.Y-l.b.Y) - (l.b.Y-l.a.Y)*(p.X-l.b.X)
}

// wall is the corridor's floor or ceiling, as far as the current piece has come.
type wall struct {
	up    float64 // 1 for the ceiling and −1 for the floor
	hull  []point // the convex chain that a line can touch
	first int     // the points before this one are out of reach
	// limit is the line that leans furthest toward this wall. It touches the other one, then this one.
	limit   line
	limited bool
}

func (w *wall) restart(p ...point) { w.hull, w.first, w.limited = append(w.hull[:0], p...), 0, false }

func (w *wall) add(p point) {
	for n := len(w.hull); n-w.first >= 2 && w.up*(line{w.hull[n-2], w.hull[n-1]}).side(p) <= 0; n-- {
		w.hull = w.hull[:n-1]
	}
	w.hull = append(w.hull, p)
}

// lean turns the limit away from this wall's next point p, about the other wall.
func (w *wall) lean(p point, other *wall) {
	if len(other.hull) == 0 || w.limited && w.up*w.limit.side(p) >= 0 {
		return
	}
	for other.first+1 < len(other.hull) && w.up*(line{other.hull[other.first], other.hull[other.first+1]}).side(p) <= 0 {
		other.first++
	}
	w.limit, w.limited = line{other.hull[other.first], p}, true
}

// misses reports whether even the limit stays short of the other wall's next point.
func (w *wall) misses(p point) bool { return w.limited && w.up*w.limit.side(p) > 0 }

// window is a finished piece's line. The next piece crosses it between two places.
type window struct {
	line
	from, to float64
}

// Fewest returns the knots, from the first sample to the last, or nil if it takes more than most pieces.
// No sample may span more than twice the tolerance.
//
// Each piece runs as far as any line can that crosses the window of the one before.
func (d Data) Fewest(tol float64, most int) []plica.Knot {
	floor, ceiling := &wall{up: -1}, &wall{up: 1}
	var windows []window
	var lastLow, lastHigh point
	for _, s := range d.Samples {
		low, high := point{X: s.X, Y: s.Max - tol}, point{X: s.X, Y: s.Min + tol}
		if ceiling.misses(low) {
			windows = append(windows, d.turn(ceiling, floor, line{lastLow, low}))
		} else if floor.misses(high) {
			windows = append(windows, d.turn(floor, ceiling, line{lastHigh, high}))
		}
		if len(windows) >= most {
			return nil
		}
		ceiling.lean(high, floor)
		floor.lean(low, ceiling)
		ceiling.add(high)
		floor.add(low)
		lastLow, lastHigh = low, high
	}
	return join(append(windows, window{line: lastLine(floor, ceiling, lastLow, lastHigh)}), d.Samples[0].X, lastLow.X)
}

// turn ends a piece on the limit of the wall that it grazed, which runs into an edge of the other wall.
func (d Data) turn(grazed, hit *wall, edge line) window {
	w := window{grazed.limit, grazed.limit.b.X, edge.b.X}
	kept := len(grazed.hull)
	for kept > grazed.first && grazed.hull[kept-1].X > w.from {
		kept--
	}
	grazed.restart(append([]point{w.b}, grazed.hull[kept:]...)...)
	hit.restart()
	if d.Joined {
		before, after := w.at(edge.a.X)-edge.a.Y, edge.b.Y-w.at(edge.b.X)
		w.to = edge.a.X
		if share := before / (before + after); share > 0 {
			w.to = min(edge.a.X+share*(edge.b.X-edge.a.X), math.Nextafter(edge.b.X, edge.a.X))
		}
		hit.restart(point{X: w.to, Y: w.at(w.to)})
	}
	return w
}

// lastLine returns a line between the two limits.
func lastLine(floor, ceiling *wall, low, high point) line {
	if !floor.limited && !ceiling.limited {
		level := low.Y/2 + high.Y/2
		return line{point{X: 0, Y: level}, point{X: 1, Y: level}}
	}
	if !floor.limited {
		return ceiling.limit
	}
	if !ceiling.limited {
		return floor.limit
	}
	middle := func(x float64) point { return point{X: x, Y: floor.limit.at(x)/2 + ceiling.limit.at(x)/2} }
	return line{middle(min(floor.limit.a.X, ceiling.limit.a.X)), middle(low.X)}
}

// join returns the knots at which each window meets the next one's line.
func join(windows []window, from, to float64) []plica.Knot {
	knots := []plica.Knot{{X: from, Y: windows[0].at(from)}}
	for i, w := range windows {
		knot := point{X: to, Y: w.at(to)}
		if i+1 < len(windows) {
			next := windows[i+1]
			knot.X = w.to
			if x := w.to + (next.at(w.to)-w.at(w.to))/(w.slope()-next.slope()); x < w.to {
				knot.X = max(x, w.from)
			}
			// Rounding the place moves the flatter line less.
			knot.Y = w.at(knot.X)
			if math.Abs(next.slope()) < math.Abs(w.slope()) {
				knot.Y = next.at(knot.X)
			}
		}
		if knot.X > knots[len(knots)-1].X {
			knots = append(knots, knot)
		}
	}
	return knots
}
