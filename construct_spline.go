package plica

import (
	"cmp"
	"fmt"
	"slices"
)

// Knot is a point through which a linear spline passes.
type Knot struct{ X, Y float64 }

// NewSpline returns the linear spline through the knots, which may come in any order. From left to
// right, each knot but the last gets a ReLU hinge that turns the slope toward the next knot. So n
// pieces cost n units, L = 2 and M ≤ 3n + 1. The spline is level to the left of its knots, and keeps
// its last slope to the right. exact is false if a slope rounded.
func NewSpline(knots []Knot) (net *Network, exact bool, err error) {
	for i, knot := range knots {
		if !allFinite(knot.X, knot.Y) {
			return nil, false, fmt.Errorf("point %d is (%v, %v), but points must be finite", i+1, knot.X, knot.Y)
		}
	}
	knots = slices.Clone(knots)
	slices.SortStableFunc(knots, func(a, b Knot) int { return cmp.Compare(a.X, b.X) })
	if knots = slices.Compact(knots); len(knots) < 2 {
		return nil, false, fmt.Errorf("a spline needs at least two different points, not %d", len(knots))
	}
	var r rounding
	hinges, output := &layerBuilder{inputs: 1}, &layerBuilder{inputs: len(knots) - 1}
	output.unit(Identity, knots[0].Y)
	slope := 0.0 // that of the hinges so far, so that one's rounding does not pass on to the next
	for k, to := range knots[1:] {
		from := knots[k]
		if from.X == to.X {
			return nil, false, fmt.Errorf("the points conflict: at x = %v, y is both %v and %v", from.X, from.Y, to.Y)
		}
		run := r.add(to.X, -from.X)
		turn := r.add(r.div(r.add(to.Y, -from.Y), run), -slope)
		if !allFinite(run, turn) {
			return nil, false, fmt.Errorf("the piece from x = %v to %v is too steep or too long for float64", from.X, to.X)
		}
		hinges.unit(ReLU, -from.X).weight(0, 1)
		output.weight(k, turn)
		slope = r.add(slope, turn)
	}
	net, err = buildNetwork(hinges, output)
	return net, err == nil && !r.happened, err
}
