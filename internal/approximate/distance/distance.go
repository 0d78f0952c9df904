package distance

import (
	"context"
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/search"
)

// Bound is what is known of a greatest value: it lies from Attained to Proved.
type Bound struct {
	Proved, Attained float64
	At               []float64 // where Attained is reached, by the formula's output Output
	Output           int
	Noise            float64 // a gap that rounding may keep from closing
	Cells            int     // the work so far
}

// Goal says when a search may end. It also ends with its context, or at MaxOpen cells.
type Goal struct {
	// Enough reports whether a bound will do. It is also asked of single cells, so it must stay true
	// if Proved falls or the search goes on.
	Enough   func(Bound) bool
	Threads  int
	Progress func(Bound)
}

// MaxOpen is the most cells that may wait to be split, which bounds the memory.
const MaxOpen = 1 << 20

// Command is the name under which a search is recorded.
const Command = "diff --formula"

// Recording gives a search a checkpoint, or makes it a shard.
type Recording struct {
	search.Options        // but for its Threads
	Question       any    // names all that the answer depends on
	Setup          []byte // what else the reader of a merged result needs
}

// Outcome is where a recorded search stands.
type Outcome struct {
	Bound
	Interrupted bool   // the context ended while cells were open
	Setup       []byte // as in the [Recording]
	Part        []byte // in a shard, its record for [Merge]
}

// Distance bounds the largest |model − formula| over the outputs, wherever the formula is defined.
func Distance(ctx context.Context, p Problem, goal Goal) (Bound, error) {
	outcome, err := Recorded(ctx, p, goal, Recording{})
	return outcome.Bound, err
}

// Recorded is [Distance] with a checkpoint, or in shards.
func Recorded(ctx context.Context, p Problem, goal Goal, recording Recording) (Outcome, error) {
	m, err := newMaximizer(p, goal, 1, -1)
	if err != nil {
		return Outcome{}, err
	}
	return m.run(ctx, recording)
}

// Merge returns the outcome of a search from the joined records of its shards.
func Merge(whole *search.Record) (Outcome, error) {
	loaded, err := search.Load[*cell](whole, (*state).merge)
	outcome := outcomeOf(loaded)
	outcome.Interrupted = !whole.Complete
	return outcome, err
}

// Attained returns the Distance that one point proves. Its Proved is infinite.
func Attained(p Problem, point []float64) (Bound, error) {
	m, err := newMaximizer(p, Goal{}, 1, -1)
	if err != nil {
		return Bound{}, err
	}
	b := Bound{Proved: math.Inf(1)}
	m.examiner(0).witness(&b, point, nil)
	return b, nil
}

// Range encloses a formula of one output on a box, within a share of its span if a few thousand
// cells allow.
func Range(ctx context.Context, p Problem, share float64) (interval.Interval, error) {
	rough, err := rangeWithin(ctx, p, math.Inf(1))
	if err != nil {
		return rough, err
	}
	return rangeWithin(ctx, p, share*(rough.Hi-rough.Lo))
}

// rangeWithin encloses a formula with each end within a gap. An infinite gap asks for a first look.
func rangeWithin(ctx context.Context, p Problem, gap float64) (interval.Interval, error) {
	const firstLook, mostCells = 100, 20_000
	goal := Goal{Enough: func(b Bound) bool {
		rough := math.IsInf(gap, 1) && b.Cells < firstLook || math.IsInf(b.Proved, 1)
		return !rough && b.Proved-b.Attained <= max(gap, b.Noise) || b.Cells > mostCells
	}}
	var ends [2]float64
	for i, sign := range []float64{1, -1} {
		m, err := newMaximizer(p, goal, sign)
		if err != nil {
			return interval.Entire(), err
		}
		outcome, _ := m.run(ctx, Recording{}) // Only files and shards can fail.
		ends[i] = outcome.Proved
	}
	return interval.Interval{Lo: 0 - ends[0], Hi: ends[1]}, ctx.Err() // The objective is 0 − formula.
}
