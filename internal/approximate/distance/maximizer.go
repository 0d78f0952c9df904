package distance

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/parallel"
	"github.com/plica-nn/plica/internal/proof/search"
)

// maximizer is a best-first branch and bound. Each visit splits a batch of cells. Threads share the
// batch and learn of witnesses only after it, so that the result, on which a construction goes on,
// never depends on their number.
type maximizer struct {
	Problem
	goal      Goal
	signs     []float64
	frame     *frame
	net       *network
	whole     *remnant // of a line
	examiners []*examiner

	ctx   context.Context
	found Bound // Its Proved covers only the cells that are settled.
	loop  parallel.Loop
	batch []*cell
	leads []lead
}

type step = search.Step[*cell, state, struct{}]

// state is what goes into a checkpoint beside the cells.
type state struct {
	Begun bool  // The zero state knows nothing, not even that a value is at most 0.
	Found Bound // Its Proved covers only the cells that are settled.
	Setup []byte
}

func (s *state) merge(from state) {
	if !s.Begun {
		*s = from
		return
	}
	if !from.Begun {
		return
	}
	ours, theirs := &s.Found, from.Found
	ours.Proved = max(ours.Proved, theirs.Proved)
	ours.Noise = max(ours.Noise, theirs.Noise)
	ours.Cells += theirs.Cells
	if theirs.At != nil && (ours.At == nil || theirs.Attained > ours.Attained) {
		ours.Attained, ours.At, ours.Output = theirs.Attained, theirs.At, theirs.Output
	}
}

func newMaximizer(p Problem, goal Goal, signs ...float64) (*maximizer, error) {
	roots, err := p.roots()
	if err != nil {
		return nil, err
	}
	m := &maximizer{Problem: p, goal: goal, signs: signs, examiners: make([]*examiner, max(1, goal.Threads))}
	m.found = Bound{Proved: math.Inf(-1), Attained: math.Inf(-1)}
	if len(signs) == 2 {
		m.found.Attained = 0
	}
	m.frame = newFrame(roots[0], func(i int) bool { return p.Model != nil || p.Formula.Uses(i) })
	if p.Model != nil {
		m.net = newNetwork(p.Model)
		if m.net.line != nil {
			m.whole = m.net.line.whole()
		}
	}
	for _, root := range roots {
		m.batch = append(m.batch, &cell{Sides: root, Bound: math.Inf(1)})
	}
	return m, nil
}

func (m *maximizer) examiner(thread int) *examiner {
	if m.examiners[thread] == nil {
		m.examiners[thread] = &examiner{maximizer: m, work: m.frame.space.NewWork(), peak: make([]float64, len(m.frame.free))}
	}
	return m.examiners[thread]
}

func (m *maximizer) run(ctx context.Context, recording Recording) (Outcome, error) {
	m.ctx = ctx
	roots := slices.Clone(m.examineBatch())
	if recording.Shard.Count > 1 && ctx.Err() != nil {
		return Outcome{}, ctx.Err() // The shards would not agree on their parts.
	}
	job := search.Job[*cell, state, struct{}]{
		Command:    Command,
		Question:   recording.Question,
		Roots:      roots,
		Start:      state{Begun: true, Found: m.found, Setup: recording.Setup},
		NewVisitor: func() search.Visitor[*cell, state, struct{}] { return m.visit },
		Merge:      (*state).merge,
		Before:     (*cell).isBefore,
		Dive:       1,
		MaxOpen:    math.MaxInt,
		Resume:     func(saved state) { m.found = saved.Found },
		Name:       func(c *cell) string { return fmt.Sprint(c.Sides) },
	}
	if recording.Shard.Index > 0 {
		job.Start.Found.Cells = 0 // Shard 0 counts the roots.
	}
	recording.Threads = 1
	outcome, err := search.Run(ctx, job, recording.Options)
	return outcomeOf(outcome), err
}

func outcomeOf(o search.Outcome[*cell, state]) Outcome {
	b := o.State.Found
	b.Proved = max(b.Proved, b.Attained)
	for _, c := range o.Open {
		b.Proved = max(b.Proved, c.Bound)
	}
	return Outcome{Bound: b, Interrupted: !o.Complete(), Setup: o.State.Setup, Part: o.Record.Bytes()}
}

// visit splits the foremost cell, and some of those that follow it.
func (m *maximizer) visit(step *step, foremost *cell) error {
	before := m.found.Cells
	switch open := 1 + step.Waiting(); {
	case !m.matters(foremost):
		m.settle(foremost)
	case open > MaxOpen:
		step.Push(foremost)
		step.Stop()
	default:
		m.showProgress(foremost)
		m.fillBatch(step, foremost, open)
		left := m.examineBatch()
		slices.Reverse(left) // The engine queues them from the last, and ties go by the order of queuing.
		step.Push(left...)
	}
	found := m.found
	found.Cells -= before
	step.State.merge(state{Begun: true, Found: found})
	return nil
}

// matters reports whether a cell can be split, and has to be.
func (m *maximizer) matters(c *cell) bool {
	b := m.found
	b.Proved = c.Bound
	return c.Axis >= 0 && c.Bound > b.Attained && !m.goal.Enough(b)
}

func (m *maximizer) settle(c *cell) { m.found.Proved = max(m.found.Proved, c.Bound) }

func (m *maximizer) showProgress(foremost *cell) {
	if m.goal.Progress != nil {
		b := m.found
		b.Proved = max(b.Proved, foremost.Bound)
		m.goal.Progress(b)
	}
}

// fillBatch takes few parents while few are open, since the best of them may then close the others.
func (m *maximizer) fillBatch(step *step, parent *cell, open int) {
	const mostParents = 128
	m.batch = parent.appendParts(m.batch[:0])
	matters := m.matters
	for range min(mostParents, 1+open/4) - 1 {
		next, ok := step.TakeIf(matters)
		if !ok {
			break
		}
		m.batch = next.appendParts(m.batch)
	}
}

// examineBatch bounds the batch's cells, and returns those that still matter in the batch's place.
func (m *maximizer) examineBatch() []*cell {
	for len(m.leads) < len(m.batch) {
		m.leads = append(m.leads, lead{})
	}
	m.loop.Run(len(m.examiners), len(m.batch), m)
	m.followLeads()
	for _, c := range m.batch {
		if c.Examined {
			m.found.Cells++
		}
	}
	return slices.DeleteFunc(m.batch, func(c *cell) bool {
		if m.matters(c) {
			return false
		}
		m.settle(c)
		return true
	})
}

// Do examines one cell of the batch. Once the context has ended, all but the first keep their parents' bounds.
func (m *maximizer) Do(item, thread int) {
	if item > 0 && m.ctx.Err() != nil {
		m.leads[item].dismiss()
		return
	}
	m.examiner(thread).examine(m.batch[item], &m.leads[item])
}

// followLeads tries the batch's most hopeful point and its surest.
func (m *maximizer) followLeads() {
	hopeful, sure := 0, 0
	for i, l := range m.leads[:len(m.batch)] {
		if l.hoped > m.leads[hopeful].hoped {
			hopeful = i
		}
		if l.least > m.leads[sure].least {
			sure = i
		}
	}
	for _, i := range slices.Compact([]int{hopeful, sure}) {
		if l := m.leads[i]; !math.IsInf(l.hoped, -1) {
			m.examiner(0).witness(&m.found, l.point, m.batch[i].rest)
		}
	}
}
