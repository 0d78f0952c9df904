package structure

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
)

// Slope returns an interval that holds (f(x′) − f(x))/(x′ − x) for an output f and any two rows that
// differ only in one numeric column, in the user's units. So the output never falls if Lo ≥ 0.
func (a *Analysis) Slope(output, column int) interval.Interval {
	if a.slopes[output] == nil {
		a.slopes[output] = a.outputSlopes(output)
	}
	return a.slopes[output][a.graph.Columns[column].First]
}

// outputSlopes has an entry for each feature.
//
// The slope of a class's probability p is p·Σ q·(the slope of its lead over a rival), where q is that
// rival's probability. The q sum to 1 − p, and p·(1 − p) is at most ¼. Its logarithm lacks the factor p.
func (a *Analysis) outputSlopes(output int) []interval.Interval {
	link, form := a.graph.Link, make([]interval.Interval, len(a.scores))
	form[output] = interval.Point(1)
	if link == graph.NoLink {
		return a.pullBack(form)
	}
	slopes, gain := make([]interval.Interval, len(a.graph.Features)), 0.25
	if link == graph.LogSoftmax {
		gain = 1
	}
	include := func() {
		for i, slope := range a.pullBack(form) {
			slopes[i] = slopes[i].Hull(slope.Scale(gain))
		}
	}
	if link == graph.Sigmoid {
		include()
		return slopes
	}
	for rival := range form {
		if rival != output {
			form[rival] = interval.Point(-1)
			include()
			form[rival] = interval.Interval{}
		}
	}
	return slopes
}

// pullBack is backpropagation in intervals: from a linear form in the scores to its slope by each feature.
func (a *Analysis) pullBack(form []interval.Interval) []interval.Interval {
	first := len(a.graph.Before)
	for k := len(a.graph.Steps) - 1; k >= 0; k-- {
		step := a.graph.Steps[k]
		before := make([]interval.Interval, step.A().Cols())
		var own [][]int // for each feature, the first layer's units that read nothing else
		if k == first {
			own = make([][]int, len(before))
		}
		for unit, factor := range form {
			if factor.IsZero() {
				continue
			}
			if k == first {
				if j, alone := soleInput(step, unit); alone && !step.Func(unit).Jumps() {
					own[j] = append(own[j], unit)
					continue
				}
			}
			factor = factor.Mul(slopeOn(step.Func(unit), a.arguments[k][unit]))
			for j, weight := range step.A().Row(unit) {
				before[j] = before[j].Add(factor.Scale(weight))
			}
		}
		for j, units := range own {
			before[j] = before[j].Add(piecewiseSlope(step, j, units, form))
		}
		form = before
	}
	return form
}

func soleInput(step graph.Step, unit int) (input int, alone bool) {
	count := 0
	for j := range step.A().Row(unit) {
		input = j
		count++
	}
	return input, count == 1
}

// piecewiseSlope bounds the slope of Σ form[unit]·unit for units that read one input alone. It goes from
// kink to kink, since ramps that lie side by side never rise together. Any choice of cuts would be sound.
func piecewiseSlope(step graph.Step, input int, units []int, form []interval.Interval) interval.Interval {
	const mostUnits = 256 // The work is their square, so more are taken in one piece.
	cuts := []float64{math.Inf(-1), math.Inf(1)}
	for i := 0; i < len(units) && len(units) <= mostUnits; i++ {
		unit := units[i]
		for _, kink := range step.Func(unit).Kinks() {
			cuts = append(cuts, (kink-step.B()[unit])/step.A().At(unit, input))
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	all := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for i := 1; i < len(cuts); i++ {
		piece := interval.Interval{Lo: cuts[i-1], Hi: cuts[i]}
		var sum interval.Interval
		for _, unit := range units {
			weight := step.A().At(unit, input)
			slope := slopeOn(step.Func(unit), piece.Scale(weight).Shift(step.B()[unit]))
			sum = sum.Add(form[unit].Mul(slope).Scale(weight))
		}
		all = all.Hull(sum)
	}
	return all
}
