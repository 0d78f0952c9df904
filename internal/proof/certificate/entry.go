package certificate

import (
	"encoding/binary"
	"math"
)

// Entry is what one visit to a cell showed. A goal that has neither a bound nor a part is taken to be
// impossible in the cell after its steps.
type Entry struct {
	Problem int
	// ID is 0 for the problem's root. An entry replaces an earlier one of the same problem and ID.
	ID uint64
	// Steps come first, then the Bounds, and then After, which holds only for the goals that are left.
	Steps, After []byte
	Bounds       []Bound
	Parts        []Part
	// Ties lists the goals that exact arithmetic settled, each with the bound that the steps show.
	Ties []Tie
	// Run, unless it is 0, makes these the next steps that a run took on the whole domain, for any goal.
	Run uint64
}

// Bound is the steps that bound a goal, on the part of a cell beyond some splits.
type Bound struct {
	Splits []Split
	Goal   int
	Value  float64
	Steps  []byte
}

// Part is a cell beyond some splits, on which some goals were left to another visit.
type Part struct {
	Splits []Split
	Goals  []int
	ID     uint64
}

// Tie is a goal of a problem that is known only to be at most Value on some cell.
type Tie struct {
	Problem, Goal int
	Value         float64
}

// codec writes the fields of an entry to its bytes, or reads them back in the same order.
type codec struct {
	bytes  []byte
	reads  bool
	failed bool
}

func (c *codec) word(w *uint64) {
	if !c.reads {
		c.bytes = binary.AppendUvarint(c.bytes, *w)
		return
	}
	value, n := binary.Uvarint(c.bytes)
	*w, c.bytes, c.failed = value, c.bytes[max(n, 0):], c.failed || n <= 0
}

func (c *codec) whole(n *int) {
	w := uint64(*n)
	c.word(&w)
	*n = int(w & math.MaxInt32)
}

func (c *codec) number(x *float64) {
	w := math.Float64bits(*x)
	c.word(&w)
	*x = math.Float64frombits(w)
}

// length passes the length of something that takes at least a byte for each of its elements.
func (c *codec) length(n int) int {
	if c.whole(&n); c.reads && n > len(c.bytes) {
		c.failed = true
		return 0
	}
	return n
}

func (c *codec) steps(steps *[]byte) {
	if n := c.length(len(*steps)); c.reads {
		*steps, c.bytes = c.bytes[:n], c.bytes[n:]
	} else {
		c.bytes = append(c.bytes, *steps...)
	}
}

func each[T any](c *codec, list *[]T, pass func(*T)) {
	if n := c.length(len(*list)); c.reads {
		*list = make([]T, n)
	}
	for i := range *list {
		pass(&(*list)[i])
	}
}

func (c *codec) split(s *Split) {
	side := 2 * s.Unit
	if s.Above {
		side++
	}
	c.whole(&side)
	c.number(&s.At)
	s.Unit, s.Above = side/2, side%2 == 1
}

func (c *codec) entry(e *Entry) {
	c.whole(&e.Problem)
	c.word(&e.ID)
	c.word(&e.Run)
	c.steps(&e.Steps)
	c.steps(&e.After)
	each(c, &e.Bounds, func(b *Bound) {
		each(c, &b.Splits, c.split)
		c.whole(&b.Goal)
		c.number(&b.Value)
		c.steps(&b.Steps)
	})
	each(c, &e.Parts, func(p *Part) {
		each(c, &p.Splits, c.split)
		each(c, &p.Goals, c.whole)
		c.word(&p.ID)
	})
	each(c, &e.Ties, func(t *Tie) {
		c.whole(&t.Problem)
		c.whole(&t.Goal)
		c.number(&t.Value)
	})
}
