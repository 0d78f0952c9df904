package bound

import (
	"math"
	"math/bits"

	"github.com/plica-nn/plica/internal/num/interval"
)

// maxDepth ends the splitting of smooth units, which could otherwise go on for ever.
const maxDepth = 5000

// Choose returns the two sides of the split that should do most for the blamed bounds, first the
// side that holds a hint. If floats can learn no more about the cell, there is none.
func (b *Bounder) Choose(hint []float64) (sides [2]Split, ok bool) {
	c := &b.cell
	if c.system == nil {
		return b.chooseBlindly(hint)
	}
	u, influence := b.blamedUnit()
	number, widest, level := 0.0, -1, -1
	for i, weight := range influence {
		switch {
		case c.choice[i] < 0:
			if share := weight * (c.hi[i] - c.lo[i]); share > number {
				number, widest = share, i
			}
		case c.lo[i] < c.hi[i] && (level < 0 || weight > influence[level]):
			level = i
		}
	}
	// Most categories have few levels, and each one that is fixed leaves a dimension less.
	const levelPreference = 4
	levelFirst := level >= 0 && levelPreference*influence[level] >= number
	if level >= 0 && c.openLevels(level) > manyLevels {
		// One split for each level would cost their square. The level that attains the bound is the one in its way.
		levelFirst = levelFirst && c.openUnits() > 2*bits.Len(uint(c.openLevels(level)))
		level = c.likeliestLevel(level, hint)
	}
	if level >= 0 && (u < 0 || c.depth > maxDepth || levelFirst) {
		return order(Split{Node: level, At: 0.5}, hint[level]), true
	}
	if u < 0 || c.depth > maxDepth {
		return sides, false
	}
	if widest >= 0 && c.isCrowded() && !c.system.readsOneInput(u) {
		if at := c.lo[widest]/2 + c.hi[widest]/2; c.lo[widest] < at && at < c.hi[widest] {
			return order(Split{Node: widest, At: at}, hint[widest]), true
		}
	}
	n, z := &b.g.nodes[c.system.nodes[u]], c.ranges[u]
	split := Split{Node: int(c.system.nodes[u]), At: n.cutPoint(z)}
	b.Estimate(hint)
	l := c.system.levelOf(u)
	sides = order(split, evaluate(l.row(u-l.first), b.objective.values[:l.width-1]))
	for i, s := range sides {
		room := s.At - z.Lo
		if s.Above {
			room = z.Hi - s.At
		}
		sides[i].Thin = n.pieces != nil && (c.slopes || b.g.jumps) && room < 0x1p12*c.system.slack[u]
	}
	return sides, true
}

// manyLevels is where splitting a category level by level may cost more than settling the open units.
const manyLevels = 32

// openLevels counts the levels that are left of the category that has the given one.
func (c *Cell) openLevels(level int) (n int) {
	choice := c.domain.Choices[c.choice[level]]
	for i := choice.From; i < choice.To; i++ {
		if c.lo[i] < c.hi[i] {
			n++
		}
	}
	return n
}

// likeliestLevel returns the open level of the same category to which a point gives most weight.
func (c *Cell) likeliestLevel(level int, point []float64) int {
	choice := c.domain.Choices[c.choice[level]]
	for i := choice.From; i < choice.To; i++ {
		if c.lo[i] < c.hi[i] && point[i] > point[level] {
			level = i
		}
	}
	return level
}

func (c *Cell) openUnits() (n int) {
	for _, v := range c.system.nodes {
		if c.phase[v] == open {
			n++
		}
	}
	return n
}

// isCrowded reports whether so many units are open that halving an input, which narrows them all and
// adds no cut, does more than settling one. Halving costs a power of the inputs where all the units
// follow one ridge, so it is only for the top of the tree.
func (c *Cell) isCrowded() bool {
	const mostInputs, unitsPerInput, halvingsPerInput = 8, 16, 3
	free := c.freeInputs()
	return free <= mostInputs && c.openUnits() > unitsPerInput*free && c.depth < halvingsPerInput*free
}

// readsOneInput reports whether splitting a unit splits an input, and at a better place than halving.
func (s *system) readsOneInput(u int) bool {
	l, read := s.levelOf(u), 0
	for _, entry := range l.row(u - l.first)[1:] {
		if entry != 0 {
			read++
		}
	}
	return l.first == 0 && read <= 1
}

func order(s Split, hint float64) [2]Split {
	s.Above = hint >= s.At
	other := s
	other.Above = !s.Above
	return [2]Split{s, other}
}

func (s *system) levelOf(u int) *level {
	k := 0
	for s.levels[k].first+s.levels[k].count <= u {
		k++
	}
	return &s.levels[k]
}

// cutPoint returns the kink inside z that is nearest its middle, or else the middle.
func (n *node) cutPoint(z interval.Interval) float64 {
	if n.jumps() {
		return 0
	}
	best, distance := z.Mid(), math.Inf(1)
	try := func(kink float64) {
		if from := math.Abs(kink - z.Mid()); z.Lo < kink && kink < z.Hi && from < distance {
			best, distance = kink, from
		}
	}
	for _, p := range n.pieces {
		try(p.To)
	}
	if n.pieces == nil {
		for _, kink := range n.f.Kinks() {
			try(kink)
		}
	}
	return best
}

// blamedUnit returns the open unit whose relaxation costs most, or −1, and each input's share of
// the blame. A unit costs directly, and also by widening the ranges of later ones.
func (b *Bounder) blamedUnit() (best int, inputs []float64) {
	c, s := &b.cell, b.cell.system
	d := len(c.lo)
	spread := resize(&b.spread, s.outputs().width)
	clear(spread)
	// Phantom cells can be told from real ones only while each cut is affine in the inputs.
	inOrder := b.g.Linear && (c.slopes || b.g.jumps)
	best, most := -1, 0.0
	for k := len(s.levels) - 2; k >= 0; k-- {
		l := &s.levels[k]
		first := true
		for i := range l.count {
			u := l.first + i
			n, z := &b.g.nodes[s.nodes[u]], c.ranges[u]
			passed := spread[l.width+i] * math.Abs(b.lines[u][above].slope)
			if c.phase[s.nodes[u]] == open {
				blame := b.weight[u] + spread[l.width+i]
				passed = blame / 2
				score, matters := b.cost(u, n, z)
				if inOrder {
					score, matters = max(blame*score, math.SmallestNonzeroFloat64), true
				} else if score *= blame; b.units[u].loose > 0 {
					// A cut by a loose form leaves the two sides overlapping.
					apart := max(1-b.units[u].loose/z.Width(), 0.01)
					score *= apart * apart
				}
				if matters && (score > most || inOrder && first) {
					best, most, first = u, score, false
				}
			}
			if passed != 0 {
				for j, entry := range l.row(i) {
					spread[j] += passed * math.Abs(entry)
				}
			}
		}
	}
	return best, spread[1 : 1+d]
}

// cost returns how much an open unit's relaxation loses, and whether a split could change that by
// more than rounding does.
func (b *Bounder) cost(u int, n *node, z interval.Interval) (loss float64, matters bool) {
	slack, loss := b.cell.system.slack[u], b.units[u].gap
	switch {
	case n.jumps():
		return loss, true
	case n.pieces != nil && b.cell.slopes:
		return loss + (z.Hi-z.Lo)/32, true
	case n.pieces != nil:
		return loss, loss > 16*slack
	case b.cell.slopes:
		slopes := n.slopeRange(z)
		return slopes.Width() * z.Width(), z.Width() > 16*slack && slopes.Width() > 0x1p-44*slopes.Mag()
	}
	value := max(math.Abs(b.lines[u][above].at(z.Lo)), math.Abs(b.lines[u][above].at(z.Hi)))
	return loss, z.Width() > 16*slack && loss > 16*slack*math.Abs(b.lines[u][above].slope)+0x1p-44*value
}

// chooseBlindly splits a cell that has only interval bounds: each category, and then for a smooth
// graph the widest input. An unbounded cell cannot shrink, so it soon stays as it is.
func (b *Bounder) chooseBlindly(hint []float64) (sides [2]Split, ok bool) {
	const mostUnbounded, mostBounded = 14, 60
	c := &b.cell
	best, widest := -1, 0.0
	for i, lo := range c.lo {
		if c.choice[i] >= 0 && lo < c.hi[i] {
			return order(Split{Node: i, At: 0.5}, hint[i]), true
		}
		width := c.hi[i] - lo
		if math.IsInf(width, 1) { // Of unbounded sides, the one that starts nearest 0 goes first.
			width = math.MaxFloat64 / (1 + max(lo, -c.hi[i], -0.5) + 1)
		}
		if width > widest {
			best, widest = i, width
		}
	}
	if best < 0 || b.g.Linear || c.depth >= mostBounded {
		return sides, false
	}
	lo, hi := c.lo[best], c.hi[best]
	at := lo/2 + hi/2
	switch {
	case !math.IsInf(hi-lo, 1):
	case c.depth >= mostUnbounded:
		return sides, false
	case lo < 0 && hi > 0:
		at = 0
	case lo >= 0:
		at = 4*lo + 1
	default:
		at = 4*hi - 1
	}
	return order(Split{Node: best, At: at}, hint[best]), lo < at && at < hi
}
