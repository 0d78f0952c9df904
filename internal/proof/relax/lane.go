package relax

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Lane is the search for one bound: an objective, and the numbers from which its multipliers follow.
// The lanes of a batch share a cell, and go through the network as the rows of a matrix.
type Lane struct {
	// Enough is a bound below which the search may stop.
	Enough float64
	// Bound is what [Solver.Prove] last showed. It is −∞ if the cell holds no point.
	Bound float64

	terms []term
	turns []kernel.Turns // from the first unit, for as far as the lane reaches
	duals []dual         // for the cuts that it reaches
	mean  []float32      // of the axes' columns at the bound's greatest point; a row has none
	steps int32          // so far
	trial *trial

	boldness float32

	best        float32   // the least bound that the search has seen
	multipliers []float32 // which gave it, from the first unit

	// What the relaxations cost the bound that was last proved.
	unitLosses, axisLosses []float32
}

// term is a weight on the argument of a column. Several make a mixture, whose weights are searched too.
type term struct {
	column       int
	weight, best float32
	at           float32 // The search takes this off the argument.
	moments
}

// dual is the multiplier β of a cut.
type dual struct {
	cut
	beta      float32
	scale     float32 // of its steps, or 0 before the first
	at, width float32 // of its range
	moments
}

// Estimate returns the least bound that the search has seen. It is not proved.
func (l *Lane) Estimate() float64 { return float64(l.best) }

// Goal is sign·output, or if there are several outputs the least of them. The bound on the least is
// that on a mixture whose weights add up to about 1, so only its sign is proved.
type Goal struct {
	Outputs []int
	Sign    float64
}

// NewLane starts the search for a bound on a goal.
func (c *Cell) NewLane(g Goal) *Lane {
	n := c.net
	l := &Lane{mean: make([]float32, n.firstUnit)}
	c.startTurns(l, n.width)
	for _, k := range g.Outputs {
		column := n.outputColumn(k)
		if !slices.ContainsFunc(l.terms, func(t term) bool { return t.column == column }) {
			l.terms = append(l.terms, term{column: column, weight: float32(g.Sign)})
		}
	}
	if len(l.terms) > 1 {
		for k := range l.terms {
			l.terms[k].weight /= n.scale(l.terms[k].column)
		}
		l.normalise()
	}
	return l
}

// NewSlackLane starts the search for a bound on the least room that a point has within the cell's cuts,
// or returns nil if there are none. Such a lane proves only that the cell is empty, by a bound of −∞.
func (c *Cell) NewSlackLane() *Lane {
	if len(c.cuts) == 0 {
		return nil
	}
	l := &Lane{mean: make([]float32, c.net.firstUnit)}
	c.startTurns(l, c.net.width)
	for _, k := range c.cuts {
		weight := float32(-outward[k.side]) / c.net.scale(k.column)
		l.terms = append(l.terms, term{column: k.column, weight: weight, at: float32(k.end(c.ranges[k.column]))})
	}
	l.normalise()
	return l
}

// Spread returns the least width of the ranges of a lane's terms.
func (l *Lane) Spread(c *Cell) float64 {
	least := math.Inf(1)
	for _, t := range l.terms {
		least = min(least, c.net.ranges[t.column].Width())
	}
	return least
}

// Sway estimates how much the units of the first level move a lane's bound.
func (c *Cell) Sway(l *Lane) (sway float64) {
	n := c.net
	for _, b := range n.blocks[firstUnitBlock:] {
		for j := b.from; j < b.from+b.count && b.level == 1; j++ {
			sway += math.Abs(float64(l.multipliers[j-n.firstUnit])) * c.ranges[j].Width()
		}
	}
	return sway
}

func (c *Cell) startTurns(l *Lane, end int) {
	l.turns = make([]kernel.Turns, (end-c.net.firstUnit)/kernel.Chunk)
	for k := range end - c.net.firstUnit {
		l.turns[k/kernel.Chunk].Theta[k%kernel.Chunk] = c.hulls[k].theta
	}
}

func (l *Lane) normalise() {
	var sum float32
	for _, t := range l.terms {
		sum += max(t.weight, -t.weight)
	}
	for k := range l.terms {
		l.terms[k].weight /= sum
	}
}

// forget drops the best bound, which was of another cell.
func (l *Lane) forget() {
	l.best = float32(math.Inf(1))
	clear(l.multipliers)
	for k := range l.terms {
		l.terms[k].best = l.terms[k].weight
	}
}

// takeObjective gives multipliers to the objective's own units alone.
func (l *Lane) takeObjective(n *Network) {
	clear(resize(&l.multipliers, n.width-n.firstUnit))
	l.best = float32(math.Inf(-1))
	for k, t := range l.terms {
		l.terms[k].best, l.multipliers[t.column-n.firstUnit] = t.weight, t.weight
	}
}

// copyFrom makes the lane go on from where another stands, in its own memory.
func (l *Lane) copyFrom(from *Lane) {
	l.Enough, l.steps, l.best = from.Enough, from.steps, from.best
	l.terms, l.turns = append(l.terms[:0], from.terms...), append(l.turns[:0], from.turns...)
	l.duals, l.mean = append(l.duals[:0], from.duals...), append(l.mean[:0], from.mean...)
}

// Fork makes a lane go on from another's search. Boldness, from 0, lengthens the steps of the cuts'
// multipliers.
func (l *Lane) Fork(from *Lane, boldness float32) {
	l.copyFrom(from)
	l.multipliers = append(l.multipliers[:0], from.multipliers...)
	l.Bound, l.boldness = from.Bound, boldness
}

// Try makes a lane go on from another's search, on one side of a split that [Cell.Candidates] gave.
func (c *Cell) Try(l, from *Lane, s bound.Split) {
	l.Fork(from, 0)
	if l.trial == nil {
		l.trial = new(trial)
	}
	l.trial.set(c, s)
	if l.trial.empty {
		l.best = float32(math.Inf(-1))
	}
}

// Split returns what the lane tries.
func (l *Lane) Split() bound.Split { return l.trial.split }

func (l *Lane) isEmpty() bool { return l.trial != nil && l.trial.empty }

// Memo is a lane at rest, in few bytes.
type Memo struct {
	terms  []term
	duals  []dual
	halves []uint16 // for each unit θ, its second moment and the mean argument; then the axes' means
	steps  int32
}

func toHalf(x float32) uint16   { return uint16((math.Float32bits(x) + 1<<15) >> 16) }
func fromHalf(x uint16) float32 { return math.Float32frombits(uint32(x) << 16) }

// Memo returns where the lane's search stands.
func (l *Lane) Memo() *Memo {
	m := &Memo{terms: slices.Clone(l.terms), duals: slices.Clone(l.duals), steps: l.steps}
	m.halves = make([]uint16, 0, 3*kernel.Chunk*len(l.turns)+len(l.mean))
	for k := range l.turns {
		t := &l.turns[k]
		for i := range kernel.Chunk {
			m.halves = append(m.halves, toHalf(t.Theta[i]), toHalf(t.Second[i]), toHalf(t.Mean[i]))
		}
	}
	for _, mean := range l.mean {
		m.halves = append(m.halves, toHalf(mean))
	}
	return m
}

// Bytes estimates the memory that a memo holds.
func (m *Memo) Bytes() int { return 2*len(m.halves) + 40*(len(m.terms)+len(m.duals)) + 80 }

// Resume makes a lane go on from a memo.
func (c *Cell) Resume(l *Lane, m *Memo) {
	n := c.net
	l.terms, l.duals, l.steps = append(l.terms[:0], m.terms...), append(l.duals[:0], m.duals...), m.steps
	clear(resize(&l.turns, (n.width-n.firstUnit)/kernel.Chunk))
	halves := m.halves
	for k := range l.turns {
		t := &l.turns[k]
		for i := range kernel.Chunk {
			t.Theta[i], t.Second[i], t.Mean[i] = fromHalf(halves[0]), fromHalf(halves[1]), fromHalf(halves[2])
			halves = halves[3:]
		}
	}
	for j := range resize(&l.mean, n.firstUnit) {
		l.mean[j] = fromHalf(halves[j])
	}
}

// Point returns about where a lane's bound is attained. It is only a hint.
func (c *Cell) Point(l *Lane) Point {
	n := c.net
	p := make(Point, len(n.Axes))
	for k := range p[:n.plain] {
		if l.mean[k] > 0 {
			p[k] = min(l.mean[k], 1)
		}
	}
	for k := n.plain; k < len(p); k++ {
		x := &n.Axes[k]
		shares, station := l.mean[x.Column:][:x.Stations()], 0
		for i, share := range shares {
			if share > shares[station] {
				station = i
			}
		}
		p[k] = x.At(station)
	}
	return p
}

// resize gives a slice a length, with any contents, and returns it.
func resize[T any](s *[]T, length int) []T {
	*s = slices.Grow((*s)[:0], length)[:length]
	return *s
}
