package plica

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
)

// ErrUnbounded says that [ProductOn] found no bound for an operand.
var ErrUnbounded = errors.New("interval arithmetic finds no bound")

// ProductOn is [Product] with bounds that interval arithmetic finds on a box, which has a side for each
// input of [Parallel](a, b). The result records the box. Its error holds there for every level and for
// missing numbers too, since it accepts those whatever its box is.
func ProductOn(a, b *Model, box Box, tol float64) (*Model, error) {
	both, err := Parallel(a, b)
	if err != nil {
		return nil, err
	}
	// The error has to hold on all that the result accepts, and a model cannot record half a line.
	recorded, err := WithBox(both, box)
	if err != nil {
		return nil, err
	}
	var bounds [2]float64
	for i, y := range encloseOutputs(graph.Of(both), encloseFeatures(recorded, box)) {
		operand := min(i/a.net.Outputs(), 1)
		if math.IsInf(y.Mag(), 0) {
			return nil, fmt.Errorf("%w for operand %d on this box", ErrUnbounded, operand+1)
		}
		bounds[operand] = max(bounds[operand], y.Mag())
	}
	product, err := Product(a, b, bounds[0], bounds[1], tol)
	if err != nil {
		return nil, err
	}
	return WithBox(product, box)
}

// encloseFeatures returns an interval for each feature of a model that has recorded the box.
func encloseFeatures(m *Model, box Box) []interval.Interval {
	g := graph.Of(m)
	x := slices.Repeat([]interval.Interval{{Lo: 0, Hi: 1}}, len(g.Features))
	for i, in := range m.schema.Inputs {
		if in.Levels != nil {
			continue
		}
		side := interval.Interval{Lo: math.Inf(-1), Hi: math.Inf(1)}
		if in.HasRange {
			side.Lo, side.Hi = box[i].Outer()
		}
		if in.HasFill {
			side = side.Hull(interval.Point(in.Fill))
		}
		x[g.Columns[i].First] = side
	}
	return x
}

// encloseOutputs takes intervals through a graph whose link, if any, is the sigmoid.
func encloseOutputs(g *graph.Graph, x []interval.Interval) []interval.Interval {
	layers, _ := g.Chain()
	for _, l := range layers {
		y := make([]interval.Interval, len(l.B()))
		for unit, bias := range l.B() {
			z := interval.Point(bias)
			for input, weight := range Layer(l).Row(unit) {
				z = z.Add(x[input].Scale(weight))
			}
			y[unit] = l.Func(unit).Enclose(z)
		}
		x = y
	}
	return x
}
