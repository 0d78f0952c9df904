package structure

import (
	"math"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// Analysis holds what every unit of a model can be. One goroutine uses it at a time.
type Analysis struct {
	graph     *graph.Graph
	arguments [][]interval.Interval // of each unit of each step
	scores    []interval.Interval   // the outputs before the link
	slopes    map[int][]interval.Interval
}

var zeroToOne = interval.Interval{Hi: 1}

// Of analyses a model on all rows.
func Of(g *graph.Graph) *Analysis {
	a := &Analysis{graph: g, slopes: map[int][]interval.Interval{}}
	values := make([]interval.Interval, len(g.Features))
	for i, feature := range g.Features {
		values[i] = zeroToOne
		if feature.Kind == graph.Number {
			values[i] = interval.Entire()
		}
	}
	for _, step := range g.Steps {
		arguments := make([]interval.Interval, len(step.B()))
		next := make([]interval.Interval, len(step.B()))
		for unit, bias := range step.B() {
			z := interval.Point(bias)
			for j, weight := range step.A().Row(unit) {
				z = z.Add(values[j].Scale(weight))
			}
			arguments[unit], next[unit] = z, step.Func(unit).Enclose(z)
		}
		a.arguments, values = append(a.arguments, arguments), next
	}
	a.scores = values
	return a
}

// Range returns an interval that holds every value of an output.
func (a *Analysis) Range(output int) interval.Interval {
	score := a.scores[output]
	switch a.graph.Link {
	case graph.NoLink:
		return score
	case graph.Sigmoid:
		return interval.Logistic(score).Intersect(zeroToOne)
	}
	total := interval.Point(1) // The probability is its inverse.
	for rival, other := range a.scores {
		if rival != output {
			total = total.Add(interval.Exp(other.Sub(score)))
		}
	}
	if a.graph.Link == graph.LogSoftmax {
		return interval.Log(total).Neg().Intersect(interval.Interval{Lo: math.Inf(-1)})
	}
	return total.Inv().Intersect(zeroToOne)
}

// slopeOn holds the slope of every chord of f over z.
func slopeOn(f op.Func, z interval.Interval) interval.Interval {
	slope := f.EncloseSlope(z)
	if f.Rises(false) {
		slope.Lo = max(slope.Lo, 0) // A tail's enclosure may dip below zero by its rounding.
	}
	return slope
}
