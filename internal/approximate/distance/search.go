package distance

import (
	"container/heap"
	"context"
	"math"

	"github.com/plica-nn/plica/internal/cpu/parallel"
	"github.com/plica-nn/plica/internal/num/interval"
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

// Distance bounds the largest |model − formula| over the outputs, wherever the formula is defined.
func Distance(ctx context.Context, p Problem, goal Goal) (Bound, error) {
	s, err := newSearch(p, goal.Threads, 1, -1)
	if err != nil {
		return Bound{}, err
	}
	return s.run(ctx, goal), nil
}

// Attained returns the Distance that one point proves. Its Proved is infinite.
func Attained(p Problem, point []float64) (Bound, error) {
	s, err := newSearch(p, 1, 1, -1)
	if err != nil {
		return Bound{}, err
	}
	b := Bound{Proved: math.Inf(1)}
	s.examiner(0).witness(&b, point, nil)
	return b, nil
}

// Range encloses a formula of one output on a box, within a share of its span if a few thousand
// cells allow.
func Range(ctx context.Context, p Problem, share float64) (interval.Interval, error) {
	const mostCells = 20_000
	var ends [2]float64
	for _, gap := range []func() float64{
		func() float64 { return math.Inf(1) },
		func() float64 { return share * (ends[0] + ends[1]) },
	} {
		gap := gap()
		for i, sign := range []float64{1, -1} {
			s, err := newSearch(p, 1, sign)
			if err != nil {
				return interval.Entire(), err
			}
			ends[i] = s.run(ctx, Goal{Enough: func(b Bound) bool {
				rough := math.IsInf(gap, 1) && b.Cells < 100 || math.IsInf(b.Proved, 1)
				return !rough && b.Proved-b.Attained <= max(gap, b.Noise) || b.Cells > mostCells
			}}).Proved
		}
	}
	return interval.Interval{Lo: 0 - ends[0], Hi: ends[1]}, ctx.Err() // The objective is 0 − formula.
}

// search is a best-first branch and bound. Threads share a batch of cells and learn of witnesses only
// between batches, so that its result, on which a construction goes on, never depends on their number.
type search struct {
	Problem
	signs     []float64
	frame     *frame
	net       *network
	examiners []*examiner
	batch     []*cell
	leads     []lead
}

func newSearch(p Problem, threads int, signs ...float64) (*search, error) {
	roots, err := p.roots()
	if err != nil {
		return nil, err
	}
	s := &search{Problem: p, signs: signs, examiners: make([]*examiner, max(1, threads))}
	s.frame = newFrame(roots[0], func(i int) bool { return p.Model != nil || p.Formula.Uses(i) })
	var whole *remnant
	if p.Model != nil {
		if s.net = newNetwork(p.Model); s.net.line != nil {
			whole = s.net.line.whole()
		}
	}
	for _, root := range roots {
		s.batch = append(s.batch, &cell{sides: root, rest: whole, bound: math.Inf(1)})
	}
	return s, nil
}

func (s *search) examiner(thread int) *examiner {
	if s.examiners[thread] == nil {
		s.examiners[thread] = &examiner{search: s, work: s.frame.space.NewWork(), peak: make([]float64, len(s.frame.free))}
	}
	return s.examiners[thread]
}

// Do examines one cell of the batch.
func (s *search) Do(item, thread int) { s.examiner(thread).examine(s.batch[item], &s.leads[item]) }

func (s *search) run(ctx context.Context, goal Goal) Bound {
	const mostParents = 128
	var open cellHeap
	var loop parallel.Loop
	b, settled := Bound{Attained: math.Inf(-1)}, math.Inf(-1)
	if len(s.signs) == 2 {
		b.Attained = 0
	}
	willDo := func(c *cell) bool {
		b.Proved = c.bound
		return c.axis < 0 || c.bound <= b.Attained || goal.Enough(b)
	}
	for {
		for len(s.leads) < len(s.batch) {
			s.leads = append(s.leads, lead{})
		}
		loop.Run(len(s.examiners), len(s.batch), s)
		b.Cells += len(s.batch)
		s.followLeads(&b)
		for _, c := range s.batch {
			if willDo(c) {
				settled = max(settled, c.bound)
			} else {
				heap.Push(&open, c)
			}
		}
		for len(open) > 0 && willDo(open[0]) {
			settled = max(settled, heap.Pop(&open).(*cell).bound)
		}
		if b.Proved = max(settled, b.Attained); len(open) == 0 {
			return b
		}
		b.Proved = max(b.Proved, open[0].bound)
		if goal.Progress != nil {
			goal.Progress(b)
		}
		if ctx.Err() != nil || len(open) > MaxOpen {
			return b
		}
		s.batch = s.batch[:0]
		for range min(mostParents, 1+len(open)/4) {
			if willDo(open[0]) {
				break
			}
			parent := heap.Pop(&open).(*cell)
			for _, sides := range halves(parent.sides, parent.axis, parent.at) {
				s.batch = append(s.batch, &cell{sides: sides, rest: parent.rest, bound: parent.bound, depth: parent.depth + 1})
			}
		}
	}
}

// followLeads tries the batch's most hopeful point and its surest.
func (s *search) followLeads(b *Bound) {
	hopeful, sure := 0, 0
	for i, l := range s.leads[:len(s.batch)] {
		if l.hoped > s.leads[hopeful].hoped {
			hopeful = i
		}
		if l.least > s.leads[sure].least {
			sure = i
		}
	}
	for k, i := range []int{hopeful, sure} {
		if l := s.leads[i]; !math.IsInf(l.hoped, -1) && (k == 0 || i != hopeful) {
			s.examiner(0).witness(b, l.point, s.batch[i].rest)
		}
	}
}

type cellHeap []*cell

func (h cellHeap) Len() int      { return len(h) }
func (h cellHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *cellHeap) Push(c any)   { *h = append(*h, c.(*cell)) }

// Less takes the larger of two cells with equal bounds first, so that no branch is starved.
func (h cellHeap) Less(i, j int) bool {
	return h[i].bound > h[j].bound || h[i].bound == h[j].bound && h[i].depth < h[j].depth
}

func (h *cellHeap) Pop() any {
	last := len(*h) - 1
	c := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return c
}
