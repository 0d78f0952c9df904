package branch

import (
	"math"

	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/relax"
)

// Aim is a goal, and a bound on it below which a cell is of no more interest.
type Aim struct {
	relax.Goal
	ID     int // the caller's name for it
	Enough float64
	// Record, if it is set, gets each bound on the goal.
	Record func(relax.Lemma)
}

// Claim is a bound on an aim. It is −∞ if the cell holds no point.
type Claim struct {
	ID    int
	Bound float64
}

// Part is a cell, and the aims that it stands for.
type Part struct {
	Path   *bound.Path
	Claims []Claim
	Kept   *Kept
}

// Kept is what a cell inherits from its parent. Without it the search starts afresh, and is as sound.
type Kept struct {
	net    *relax.Network
	memos  []memo
	ranges relax.Ranges
	since  *bound.Path // where the ranges were last refreshed

	owed     [2]float64 // by kind of split: what a refresh is guessed to take off the bound
	perSplit float64    // what a split is guessed to, without a refresh
	refresh  bool       // The last split counts on one.
	stalled  bool       // It gained far less than was guessed.
}

// memo is where the search for an aim stands.
type memo struct {
	id int
	*relax.Memo
}

// memo returns an aim's, or nil.
func (k *Kept) memo(id int) *relax.Memo {
	for _, m := range k.memos {
		if m.id == id {
			return m.Memo
		}
	}
	return nil
}

// Bytes estimates the memory that is kept. Siblings share their ranges.
func (k *Kept) Bytes() int {
	if k == nil {
		return 0
	}
	bytes := 4*len(k.ranges) + 128
	for _, m := range k.memos {
		bytes += m.Bytes()
	}
	return bytes
}

// noise is about the share of a goal's spread that a search in float32 cannot resolve.
const noise = 0x1p-20

// start sets the estimate below which a lane's proved bound is likely to be enough.
func (a *Aim) start(c *relax.Cell, l *relax.Lane) {
	l.Enough = a.Enough - noise*(l.Spread(c)+math.Abs(a.Enough))
}

func (a *Aim) note(c *relax.Cell, l *relax.Lane) {
	if a.Record != nil {
		a.Record(c.Lemma(l))
	}
}
