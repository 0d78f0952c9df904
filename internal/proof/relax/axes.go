package relax

import (
	"cmp"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Axis is one input of the user's: a number, a category, or a number that may be missing.
//
// A number's place runs from 0 at the lower end of its side to 1 at the upper end. A plain axis has
// one column, which holds the place. Any other has a column for each station: first each knot at
// which a feature bends, and then each level. Between knots all features are affine, so a point is a
// mixture of at most two stations, and a sum of features is greatest at a station.
type Axis struct {
	Column int
	Number int       // the input, or −1 in a category
	Knots  []float64 // places, from 0 to 1
	Levels []int     // the input that is 1 at each level, or −1 where none is
}

// IsPlain reports whether the axis is a number in which every feature is affine.
func (x *Axis) IsPlain() bool { return len(x.Knots) == 2 && len(x.Levels) == 0 }

// Stations returns the number of knots and levels.
func (x *Axis) Stations() int { return len(x.Knots) + len(x.Levels) }

// At returns the coordinate of a station.
func (x *Axis) At(station int) float32 {
	if station < len(x.Knots) {
		return float32(x.Knots[station])
	}
	return AtLevel(station - len(x.Knots))
}

// Locate returns the knot at or before a place, and how far the place is on the way to the next.
func (x *Axis) Locate(place float64) (knot int, share float64) {
	knot, found := slices.BinarySearch(x.Knots, place)
	if !found {
		knot--
	}
	knot = min(max(knot, 0), len(x.Knots)-2)
	return knot, (place - x.Knots[knot]) / (x.Knots[knot+1] - x.Knots[knot])
}

// findAxes makes an axis of each input that can vary, the plain ones first.
func (n *Network) findAxes() {
	const mostTabulated = 1 << 22 // An input's table grows as the square of its features.
	tabulated := 0
	bends := map[int][]int{} // the bent features, by input
	for v := range n.forms {
		if f := &n.forms[v]; f.role == bent {
			bends[f.input] = append(bends[f.input], v)
		}
	}
	for i := range n.Domain.Lo {
		if n.forms[i].role == constant || n.choices[i] >= 0 {
			continue
		}
		x := Axis{Number: i, Knots: n.findKnots(bends[i])}
		if flag, found := n.flags[i]; found {
			x.Levels = []int{flag}
		}
		tabulated += len(bends[i]) * x.Stations()
		if tabulated > mostTabulated {
			n.tooLarge = true
			return
		}
		for _, v := range bends[i] {
			n.tabulate(v, &x)
		}
		n.Axes = append(n.Axes, x)
	}
	for _, choice := range n.Domain.Choices {
		x := Axis{Number: -1}
		for i := choice.From; i < choice.To; i++ {
			if f := &n.forms[i]; f.role == straight && f.input == i {
				x.Levels = append(x.Levels, i)
			}
		}
		if len(x.Levels) == 0 {
			continue
		}
		if choice.Optional {
			x.Levels = append(x.Levels, -1)
		}
		n.Axes = append(n.Axes, x)
	}
	slices.SortStableFunc(n.Axes, func(x, y Axis) int { return cmp.Compare(x.rank(), y.rank()) })
}

func (x *Axis) rank() int {
	if x.IsPlain() {
		return 0
	}
	return 1
}

// findKnots returns the places at which some features of one input bend, with both ends.
func (n *Network) findKnots(features []int) []float64 {
	// Neighbouring ramps meet at one knot, but for the rounding of their weights to float32. A knot
	// that stands in for a kink this near, as a share of the feature's values, adds as little drift.
	const drift = 0x1p-19
	knots := []float64{0, 1}
	for _, v := range features {
		f := &n.forms[v]
		from, rise := f.ends[0].Mid(), f.ends[1].Mid()-f.ends[0].Mid()
		near := drift * f.radius / math.Abs(rise)
		for _, kink := range n.nodes[v].F.Kinks() {
			place := (kink - from) / rise
			at, _ := slices.BinarySearch(knots, place)
			if 0 < place && place < 1 && min(place-knots[at-1], knots[at]-place) > near {
				knots = slices.Insert(knots, at, place)
			}
		}
	}
	return knots
}

// tabulate sets a bent feature's value at each station, and its drift from the line between them.
func (n *Network) tabulate(v int, x *Axis) {
	f, activation := &n.forms[v], n.nodes[v].F
	arguments := make([]interval.Interval, len(x.Knots), x.Stations())
	for k, place := range x.Knots {
		arguments[k] = f.ends[1].Sub(f.ends[0]).Scale(place).Add(f.ends[0])
	}
	if len(x.Levels) > 0 {
		arguments = append(arguments, f.ends[2])
	}
	for _, argument := range arguments {
		value, radius := activation.Enclose(argument).MidRad()
		n.tables[v] = append(n.tables[v], value)
		f.drift = max(f.drift, radius)
	}
	// The feature is a line plus a hinge at each kink. To move a hinge to the nearest knot changes both
	// it and the line between its stations by at most the distance.
	pieces := activation.Pieces()
	for k, piece := range pieces[1:] {
		if !f.ends[0].Hull(f.ends[1]).Contains(piece.From) {
			continue
		}
		distance := math.Inf(1)
		for _, argument := range arguments[:len(x.Knots)] {
			distance = min(distance, argument.Shift(-piece.From).Mag())
		}
		bend := interval.Point(piece.Slope).Shift(-pieces[k].Slope).Mag()
		f.drift = interval.AddUp(f.drift, interval.MulUp(2*bend, distance))
	}
}

// place holds the place of a number's value.
func (n *Network) place(input int, value float64) interval.Interval {
	lo := n.Domain.Lo[input]
	return interval.Point(value).Shift(-lo).Div(interval.Point(n.Domain.Hi[input]).Shift(-lo))
}

// valueAt returns about the value that a number has at a place, and each end of its side exactly.
func (n *Network) valueAt(input int, place float64) float64 {
	lo, hi := n.Domain.Lo[input], n.Domain.Hi[input]
	return min(max((1-place)*lo+place*hi, lo), hi)
}

// Point has a coordinate for each axis: a number's place, or −1 − k at its level k.
type Point []float32

// AtLevel returns the coordinate of an axis's level k.
func AtLevel(k int) float32 { return float32(-1 - k) }

// Inputs returns the graph's inputs at a point.
func (n *Network) Inputs(p Point) []float64 {
	inputs := slices.Clone(n.Domain.Lo)
	for k, at := range p {
		x := &n.Axes[k]
		if at >= 0 {
			inputs[x.Number] = n.valueAt(x.Number, float64(at))
		} else if at <= -1 && x.Levels[int(-1-at)] >= 0 {
			inputs[x.Levels[int(-1-at)]] = 1
		}
	}
	return inputs
}

// PointOf returns the point that is nearest some values of the graph's inputs.
func (n *Network) PointOf(inputs []float64) Point {
	p := make(Point, len(n.Axes))
	for k, x := range n.Axes {
		level := slices.IndexFunc(x.Levels, func(i int) bool { return i >= 0 && inputs[i] > 0.5 })
		switch {
		case level >= 0:
			p[k] = AtLevel(level)
		case x.Number < 0:
			p[k] = AtLevel(len(x.Levels) - 1)
		case !math.IsNaN(inputs[x.Number]):
			lo, hi := n.Domain.Lo[x.Number], n.Domain.Hi[x.Number]
			p[k] = float32(min(max((inputs[x.Number]-lo)/(hi-lo), 0), 1))
		}
	}
	return p
}
