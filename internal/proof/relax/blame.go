package relax

import (
	"cmp"
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// mostSplitAxes is the most axes that are worth weighing for a split. Among more, each matters too little.
const mostSplitAxes = 256

// narrowest is the least width of places that is split. The search cannot tell nearer ones apart.
const narrowest = 0x1p-20

// noteLosses estimates what a split of each unit or axis would take off the bound of the lane that was
// last proved in a row of the batch.
func (s *Solver) noteLosses(c *Cell, row int, l *Lane) {
	n, a := c.net, s.exactA[row*s.stride:]
	if l.unitLosses == nil {
		l.unitLosses = make([]float32, l.reachedUnits())
	}
	for k := firstUnitBlock; k < len(n.blocks); k++ {
		b := &n.blocks[k]
		for j := b.from; j < b.from+b.count && s.reach[k] == read; j++ {
			l.unitLosses[j-n.firstUnit] = float32(math.Abs(a[j]) * c.hull(j).gaps[math.Float64bits(a[j])>>63])
		}
	}
	if len(n.Axes) > mostSplitAxes {
		return
	}
	for k := range resize(&l.axisLosses, len(n.Axes)) {
		l.axisLosses[k] = float32(c.axisLoss(k, a))
	}
}

// axisLoss returns by how much the greatest value on an axis falls when it is halved, in the mean of
// the two parts.
func (c *Cell) axisLoss(k int, a []float64) float64 {
	n := c.net
	if k < n.plain {
		return math.Abs(a[k]) * (c.ranges[k].Hi - c.ranges[k].Lo) / 4
	}
	x, stops := &n.Axes[k], c.stops[k-n.plain]
	number := x.numberStops(stops)
	if len(number) < 2 {
		sum := 0.0
		for _, s := range stops {
			sum += a[s.column]
		}
		return (greatestStop(stops, a) - sum/float64(len(stops))) / max(math.Log2(float64(len(stops))), 1)
	}
	middle := &c.middles[k-n.plain]
	there, missing := stopValue(middle.stop, a), math.Inf(-1)
	if len(number) < len(stops) {
		missing = a[stops[len(number)].column]
	}
	left := max(greatestStop(number[:middle.at+1], a), there)
	right := max(greatestStop(number[min(middle.at+1, len(number)-1):], a), there)
	return max(math.Abs(left-right), missing-max(left, right)) / 2
}

// Candidate is a split, with guesses at what it takes off a bound.
type Candidate struct {
	bound.Split
	// Direct is what the relaxation of a unit costs the bound, as in BaBSR. Indirect is what it, or the
	// width of an axis, costs by widening the ranges of later units. Only a refresh wins that back.
	Direct, Indirect float64
	IsAxis           bool
}

// A unit's guess is its widest gap. In a deep network, where that misleads more, it takes in a share of
// the gap at the bound's own point, and a little of the other line's gap.
const primalShare, otherSideShare = 0.3, 0.02

// IsShallow reports whether the network has about one hidden layer. Its outputs and goals take up to three more levels.
func (n *Network) IsShallow() bool {
	const mostLevels = 4
	return n.blocks[len(n.blocks)-1].level <= mostLevels
}

// Candidates proves a goal's lane, and appends the splits that may lower its bound.
func (s *Solver) Candidates(list []Candidate, r *Rows, l *Lane) []Candidate {
	c, n := r.cell, r.cell.net
	s.Prove(c, []*Lane{l})
	if math.IsInf(l.Bound, 0) {
		return list
	}
	a := s.exactA
	isDeep := !n.IsShallow()
	units, axes := resize(&l.unitLosses, l.reachedUnits()), resize(&l.axisLosses, len(n.Axes))
	clear(units)
	clear(axes)
	for j := n.width - 1; j >= n.firstUnit; j-- {
		h, k := c.hull(j), j-n.firstUnit
		if !h.isOpen() || s.reach[n.units[j].block] != read {
			continue
		}
		side := kernel.Side(a[j])
		z := min(max(float64(l.turns[k/kernel.Chunk].Mean[k%kernel.Chunk]), h.z.Lo), h.z.Hi)
		gap := h.gaps[side]
		if isDeep {
			gap += primalShare * (h.gapAt(side, corner{z, n.units[j].f.Value(z)}) - h.gaps[side])
			gap += otherSideShare * h.gaps[1-side]
		}
		direct := math.Abs(a[j]) * gap
		if h.gaps[side] == 0 {
			side = 1 - side
		}
		split := bound.Split{Node: n.units[j].node, At: h.widest[side], Above: z >= h.widest[side]}
		if loss := direct + float64(units[k]); loss > 0 && h.z.Lo < split.At && split.At < h.z.Hi {
			list = append(list, Candidate{Split: split, Direct: direct, Indirect: float64(units[k])})
			r.spread(j, loss, split.At, units, axes)
		}
	}
	for k, loss := range axes {
		if split, found := c.axisSplit(k, l); found && loss > 0 {
			list = append(list, Candidate{Split: split, Indirect: float64(loss), IsAxis: true})
		}
	}
	return list
}

// spread blames a unit's loss on what makes its range wide.
func (r *Rows) spread(column int, loss, kink float64, units, axes []float32) {
	z := r.cell.ranges[column]
	up, down := z.Hi-kink, kink-z.Lo
	// These are the slopes of the logarithm of a ReLU's gap, up·down/(up + down), by the two ends.
	slopes := [2]float64{down / up / (up + down), up / down / (up + down)}
	for side, slope := range slopes {
		if row := r.known(cut{column, side}); row != nil {
			kernel.Axpy(units[:len(row.unitLosses)], float32(loss*slope), row.unitLosses)
			kernel.Axpy(axes[:len(row.axisLosses)], float32(loss*slope), row.axisLosses)
		}
	}
}

// axisSplit returns where to split an axis, if anywhere.
func (c *Cell) axisSplit(k int, l *Lane) (split bound.Split, found bool) {
	n, x := c.net, &c.net.Axes[k]
	if len(n.Axes) > mostSplitAxes {
		return split, false
	}
	places := c.ranges[x.Column]
	middle := places.Mid()
	if k >= n.plain {
		stops := c.stops[k-n.plain]
		level, share := c.likeliestLevel(x, stops, l)
		if len(stops) > 1 && level >= 0 && (x.Number < 0 || share > 0.25) {
			return bound.Split{Node: level, At: 0.5, Above: true}, true
		}
		if len(x.numberStops(stops)) < 2 {
			return split, false
		}
		middle = x.placeOf(c.middles[k-n.plain].stop)
	}
	if x.Number < 0 || !(places.Hi-places.Lo > narrowest) {
		return split, false
	}
	split = bound.Split{Node: x.Number, At: n.valueAt(x.Number, middle), Above: true}
	at := n.place(x.Number, split.At)
	return split, places.Lo+narrowest/4 < at.Lo && at.Hi < places.Hi-narrowest/4
}

// likeliestLevel returns the input of the level at which a lane's bound is most often attained, or −1.
func (c *Cell) likeliestLevel(x *Axis, stops []stop, l *Lane) (input int, share float32) {
	input = -1
	for _, s := range stops {
		level := s.column - x.Column - len(x.Knots)
		if level >= 0 && x.Levels[level] >= 0 && (input < 0 || cmp.Less(share, l.mean[s.column])) {
			input, share = x.Levels[level], l.mean[s.column]
		}
	}
	return input, share
}
