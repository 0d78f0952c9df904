package relax

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Cell is the part of a network's domain at the end of a path of splits, with every unit relaxed on its
// range there. It is scratch for one part after another, and not safe for concurrent use.
type Cell struct {
	net    *Network
	path   *bound.Path
	ranges []interval.Interval // by column
	cuts   []cut               // in the order of their columns

	hulls   []hull         // by column, from the first unit
	lines   []kernel.Lines // by chunk
	lo, hi  []float32      // of the plain axes
	stops   [][]stop       // by axis that is not plain
	middles []middle       // likewise
}

// middle is where an axis would be halved, as [Network.halfway] gives it.
type middle struct {
	stop
	at int
}

// cut is an end of a unit's range that is a constraint, which the units before it do not imply.
type cut struct {
	column int
	side   int // above for the upper end
}

// Ranges is the ranges that a cell's units were shown to have. Nil stands for those of the network.
type Ranges [][2]float32

// NewCell returns scratch for the network's cells.
func (n *Network) NewCell() *Cell {
	plain := n.blocks[plainBlock].to
	c := &Cell{
		net: n, hulls: make([]hull, n.width-n.firstUnit), lines: make([]kernel.Lines, n.width/kernel.Chunk),
		lo: make([]float32, plain), hi: make([]float32, plain), stops: make([][]stop, len(n.Axes)-n.plain),
	}
	c.middles = make([]middle, len(c.stops))
	for j, bias := range n.bias {
		c.lines[j/kernel.Chunk].Bias[j%kernel.Chunk] = float32(bias)
	}
	return c
}

// Network returns the network that the cell is part of.
func (c *Cell) Network() *Network { return c.net }

// Enter moves to the end of a path, given ranges that hold somewhere before that. It reports whether
// the cell may hold a point.
func (c *Cell) Enter(known Ranges, path *bound.Path) bool {
	n := c.net
	c.path, c.ranges, c.cuts = path, append(c.ranges[:0], n.ranges...), c.cuts[:0]
	for k, z := range known {
		j := n.firstUnit + k
		c.ranges[j] = c.ranges[j].Intersect(interval.Interval{Lo: float64(z[0]), Hi: float64(z[1])})
	}
	for _, k := range n.Conditions {
		if !c.narrow(bound.Split{Node: n.outputs[k], Above: true}) {
			return false
		}
	}
	for p := path; p != nil; p = p.Before {
		if !c.narrow(p.Split) {
			return false
		}
	}
	slices.SortFunc(c.cuts, func(k, l cut) int { return k.key() - l.key() })
	c.cuts = slices.Compact(c.cuts)
	for j := range n.plain {
		c.lo[j], c.hi[j] = float32(c.ranges[j].Lo), float32(c.ranges[j].Hi)
	}
	for k := range c.stops {
		x := &n.Axes[n.plain+k]
		c.stops[k] = x.appendStops(c.stops[k][:0], c.ranges[x.Column:])
		if number := x.numberStops(c.stops[k]); len(number) > 1 {
			c.middles[k].stop, c.middles[k].at = n.halfway(number)
		}
	}
	for k := firstUnitBlock; k < len(n.blocks); k++ {
		if !c.relax(&n.blocks[k]) {
			return false
		}
	}
	return true
}

func (k cut) key() int { return 2*k.column + k.side }

func (k cut) end(z interval.Interval) float64 { return [2]float64{z.Hi, z.Lo}[k.side] }

// cutBy returns the end of a unit's range that a split sets.
func cutBy(column int, s bound.Split) cut {
	if s.Above {
		return cut{column, below}
	}
	return cut{column, above}
}

func (c *Cell) narrow(s bound.Split) bool {
	from, to := c.net.window(s)
	if from >= c.net.firstUnit {
		c.cuts = append(c.cuts, cutBy(from, s))
	}
	return from == to || c.net.narrow(c.ranges[from:to], s)
}

// relax makes a block's hulls fit its ranges, and reports whether each of those holds a point.
func (c *Cell) relax(b *block) bool {
	for j := b.from; j < b.from+b.count; j++ {
		z, h := c.ranges[j], c.hull(j)
		if !(z.Lo <= z.Hi) {
			return false
		}
		if h.z != z || h.counts[above] == 0 {
			h.set(&c.net.units[j], z, c.net.roundingShare())
			h.store(c.lines, j)
		}
	}
	return true
}

func (c *Cell) hull(column int) *hull { return &c.hulls[column-c.net.firstUnit] }

// Ranges returns the units' ranges, for the cell's parts to start from.
func (c *Cell) Ranges() Ranges {
	ranges := make(Ranges, c.net.width-c.net.firstUnit)
	for k, z := range c.ranges[c.net.firstUnit:] {
		ranges[k] = [2]float32{-roundUp(-z.Lo), roundUp(z.Hi)}
	}
	return ranges
}

func roundUp(x float64) float32 {
	if x > math.MaxFloat32 {
		return float32(math.Inf(1))
	}
	rounded := float32(max(x, -math.MaxFloat32))
	if float64(rounded) < x {
		return math.Nextafter32(rounded, math.MaxFloat32)
	}
	return rounded
}

// OpenUnits counts the units that a split would hold more tightly.
func (c *Cell) OpenUnits() (count int) {
	for k := range c.hulls {
		if c.hulls[k].isOpen() {
			count++
		}
	}
	return count
}

// axisOf returns the axis that a split narrows, or −1.
func (n *Network) axisOf(s bound.Split) int {
	switch f := &n.forms[s.Node]; {
	case s.Node < len(n.homes):
		return n.homes[s.Node].axis
	case f.role == bent:
		return n.homes[f.input].axis
	}
	return -1
}

// window returns the columns whose ranges a split narrows. It is sound to pass over the others.
func (n *Network) window(s bound.Split) (from, to int) {
	k, f := n.axisOf(s), &n.forms[s.Node]
	switch {
	case f.role == relaxed:
		return f.column, f.column + 1
	case k < 0:
		return 0, 0
	case k < n.plain:
		return k, k + 1
	}
	return n.Axes[k].Column, n.Axes[k].Column + n.Axes[k].Stations()
}

// narrow applies a split to the ranges of its window, and reports whether anything is left.
func (n *Network) narrow(ranges []interval.Interval, s bound.Split) bool {
	f := &n.forms[s.Node]
	if f.role == relaxed {
		ranges[0] = keep(ranges[0], interval.Point(s.At), s.Above)
		return ranges[0].Lo <= ranges[0].Hi
	}
	x := &n.Axes[n.axisOf(s)]
	switch rise := f.ends[1].Sub(f.ends[0]); {
	case s.Node == x.Number:
		ranges[0] = keep(ranges[0], n.place(s.Node, s.At), s.Above)
	case f.role == bent && !rise.Contains(0):
		ranges[0] = keep(ranges[0], f.ends[0].Neg().Shift(s.At).Div(rise), s.Above == (rise.Lo > 0))
	case f.role == bent:
	case s.Above:
		level := n.homes[s.Node].station
		for k := range ranges {
			if k != level {
				ranges[k] = interval.Interval{Lo: 1}
			}
		}
	default:
		ranges[n.homes[s.Node].station] = interval.Interval{Lo: 1}
	}
	isLeft := func(z interval.Interval) bool { return z.Lo <= z.Hi }
	return isLeft(ranges[0]) || !x.IsPlain() && slices.ContainsFunc(ranges[len(x.Knots):], isLeft)
}

// keep returns the part of z that may lie above, or else below, a number that an interval holds.
func keep(z, at interval.Interval, isAbove bool) interval.Interval {
	if isAbove {
		z.Lo = max(z.Lo, at.Lo)
	} else {
		z.Hi = min(z.Hi, at.Hi)
	}
	return z
}

// trial is one more split, which a lane tries on its own.
type trial struct {
	split  bound.Split
	column int               // the first of its window
	z      interval.Interval // the range of that column
	hull   hull              // of a unit
	axis   int               // or −1
	stops  []stop
	empty  bool
}

func (t *trial) set(c *Cell, s bound.Split) {
	n := c.net
	from, to := n.window(s)
	ranges := slices.Clone(c.ranges[from:to])
	t.empty = !n.narrow(ranges, s)
	t.split, t.column, t.z, t.axis = s, from, ranges[0], n.axisOf(s)
	switch {
	case t.empty:
	case t.axis < 0:
		t.hull.set(&n.units[from], t.z, n.roundingShare())
	case t.axis >= n.plain:
		t.stops = n.Axes[t.axis].appendStops(t.stops[:0], ranges)
	}
}
