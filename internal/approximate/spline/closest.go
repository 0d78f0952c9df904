package spline

import (
	"context"
	"math"

	"github.com/plica-nn/plica"
)

// Shape is [Data.Fewest] or [Data.Stairs]. Each knot after the first costs one unit.
type Shape func(d Data, tol float64, most int) []plica.Knot

// All returns the knots for each set of data, or nil if together they take more than most units.
func (shape Shape) All(data []Data, tol float64, most int) [][]plica.Knot {
	all := make([][]plica.Knot, len(data))
	for i, d := range data {
		all[i] = shape(d, tol, most)
		if all[i] == nil {
			return nil
		}
		most -= len(all[i]) - 1
	}
	return all
}

// Closest returns the knots of at most so many units in all that stay nearest the data, and about how
// near. It starts from a guess at that distance, and does not look below floor. The knots are nil if
// the units are fewer than the sets of data.
func (shape Shape) Closest(
	ctx context.Context, data []Data, units int, guess, floor float64,
) (knots [][]plica.Knot, distance float64) {
	const (
		tiny, huge = 0x1p-900, 0x1p900 // keep the bisection clear of underflow and overflow
		precision  = 1e-4              // of the distance, relative to it
		deepest    = 1e-6              // stands in for a lower end of 0, as a share of the upper
	)
	for _, d := range data {
		for _, s := range d.Samples {
			floor = max(floor, (s.Max-s.Min)/2)
		}
	}
	lo, hi := floor, max(guess, floor, tiny)
	for knots = shape.All(data, hi, units); knots == nil && hi < huge; knots = shape.All(data, hi, units) {
		lo, hi = hi, 4*hi
	}
	// A smooth function's distance falls as 1/units², so a good guess is usually this close.
	try := hi * (1 - min(0.5, 4/float64(units)))
	for knots != nil && hi-lo > precision*hi && hi > tiny && ctx.Err() == nil {
		try = max(try, lo)
		if closer := shape.All(data, try, units); closer != nil {
			knots, hi = closer, try
		} else {
			lo = try
		}
		try = math.Sqrt(max(lo, hi*deepest)) * math.Sqrt(hi)
	}
	return knots, hi
}
