package spline

import "github.com/plica-nn/plica"

// Stairs returns the step function with the fewest steps that stays within tol of the straight lines
// between the samples, or nil if it has more than most. Each knot starts a level.
func (d Data) Stairs(tol float64, most int) []plica.Knot {
	from := point{X: d.Samples[0].X, Y: d.Samples[0].Min}
	levels, lo, hi := []plica.Knot{from}, from.Y, from.Y
	for _, s := range d.Samples[1:] {
		for s.Min > lo+2*tol || s.Min < hi-2*tol {
			if len(levels) > most {
				return nil
			}
			edge, level := lo+2*tol, lo+tol
			if s.Min < edge {
				edge, level = hi-2*tol, hi-tol
			}
			levels[len(levels)-1].Y = level
			from = point{X: from.X + (s.X-from.X)*((edge-from.Y)/(s.Min-from.Y)), Y: edge}
			levels, lo, hi = append(levels, from), edge, edge
		}
		from, lo, hi = point{X: s.X, Y: s.Min}, min(lo, s.Min), max(hi, s.Min)
	}
	levels[len(levels)-1].Y = lo/2 + hi/2
	return levels
}
