package relax

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Clip is a part of an axis on which the last bound's own multipliers prove enough. In integer
// programming this is called reduced-cost fixing.
type Clip struct {
	bound.Split // the side that is cut off
	Bound       float64
	// Share is how much of the axis goes, and Indirect what that is guessed to gain, as in a [Candidate].
	Share, Indirect float64
}

// Clips appends the parts of axes on which a lane's bound is below enough. It must follow
// [Solver.Candidates] for that lane.
func (s *Solver) Clips(list []Clip, c *Cell, l *Lane, enough float64) []Clip {
	n := c.net
	// On a ball, what one axis gives up another can use.
	if n.ball != nil || len(n.Axes) > mostSplitAxes || math.IsInf(l.Bound, 0) || !(l.Bound >= enough) {
		return list
	}
	for k := range n.Axes {
		p := profile{x: &n.Axes[k], a: s.exactA, bound: l.Bound, enough: enough}
		first, places := len(list), c.ranges[p.x.Column]
		if k < n.plain {
			p.stops = []stop{{share: places.Lo}, {share: places.Hi}}
			p.x, p.a = &Axis{Number: p.x.Number, Knots: p.x.Knots}, []float64{0, s.exactA[k]}
		} else {
			p.stops = c.stops[k-n.plain]
		}
		p.greatest = greatestStop(p.stops, p.a)
		list = p.clipLevels(list)
		// Where a number may be missing, a split of it leaves the missing level on both sides.
		levels := len(p.stops)
		p.stops = p.x.numberStops(p.stops)
		levels -= len(p.stops)
		if len(p.stops) > 1 && levels == len(list)-first {
			list = p.clipEnd(list, n, places, true)
			list = p.clipEnd(list, n, places, false)
		}
		for i := first; i < len(list); i++ {
			list[i].Indirect = 2 * list[i].Share * float64(l.axisLosses[k])
		}
	}
	return list
}

// profile is how a bound depends on one axis.
type profile struct {
	x                       *Axis
	stops                   []stop
	a                       []float64
	greatest, bound, enough float64
}

func (p *profile) isLevel(s stop) bool { return s.column >= p.x.Column+len(p.x.Knots) }

// boundAt returns the bound where the axis adds at most a value to it, which a stop gave.
func (p *profile) boundAt(value float64) float64 {
	const steps = 2 * 4 // in the values of two stops, each of which is at most twice the size
	size := 0.0
	for _, a := range p.a[p.x.Column:][:p.x.Stations()] {
		size = max(size, math.Abs(a))
	}
	rounding := steps*lp.Roundoff*size + lp.Underflow
	return interval.Point(p.bound).Shift(-p.greatest).Shift(value).Shift(rounding).Hi
}

func (p *profile) clipLevels(list []Clip) []Clip {
	for _, s := range p.stops {
		if !p.isLevel(s) || p.bound-p.greatest+p.a[s.column] >= p.enough {
			continue
		}
		input := p.x.Levels[s.column-p.x.Column-len(p.x.Knots)]
		if there := p.boundAt(p.a[s.column]); input >= 0 && there < p.enough {
			split := bound.Split{Node: input, At: 0.5, Above: true}
			list = append(list, Clip{Split: split, Bound: there, Share: 1 / float64(len(p.stops))})
		}
	}
	return list
}

// clipEnd cuts off the upper or the lower end of a number's places, up to near where the bound is enough.
func (p *profile) clipEnd(list []Clip, n *Network, places interval.Interval, upper bool) []Clip {
	const leastShare, short = 1.0 / 8, 1 - 0x1p-10
	needed := p.greatest - (p.bound - p.enough)
	from, step := 0, 1
	if upper {
		from, step = len(p.stops)-1, -1
	}
	last := from - step // of the stops that fall short
	for next := from; 0 <= next && next < len(p.stops) && stopValue(p.stops[next], p.a) < needed; next += step {
		last = next
	}
	if last == from-step || last+step < 0 || last+step == len(p.stops) {
		return list
	}
	low, high := p.stops[last], p.stops[last+step]
	way := short * (needed - stopValue(low, p.a)) / (stopValue(high, p.a) - stopValue(low, p.a))
	place := p.x.placeOf(low) + way*(p.x.placeOf(high)-p.x.placeOf(low))
	share := math.Abs(place-p.x.placeOf(p.stops[from])) / places.Width()
	if !(share >= leastShare && places.Width() > narrowest) {
		return list
	}
	split := bound.Split{Node: p.x.Number, At: n.valueAt(p.x.Number, place), Above: upper}
	ranges := make([]interval.Interval, p.x.Stations())
	ranges[0] = keep(places, n.place(split.Node, split.At), upper)
	stops := p.x.appendStops(nil, ranges)
	if len(stops) == 0 {
		return list
	}
	if there := p.boundAt(greatestStop(stops, p.a)); there < p.enough {
		list = append(list, Clip{Split: split, Bound: there, Share: share})
	}
	return list
}
