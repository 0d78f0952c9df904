package search

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"time"
)

// Job is a search over nodes N that accumulates a state S and may stream results R.
type Job[N, S, R any] struct {
	// Command and Question say what is asked. Question is marshalled as a JSON object, and holds all
	// that the answer depends on: a checkpoint or a shard of another question is refused.
	Command  string
	Question any

	Roots []N
	// Start is the state before any visit, in every shard. A checkpoint's state replaces it.
	Start S
	// NewVisitor is called once by each thread that gets work, so its result may close over scratch.
	NewVisitor func() Visitor[N, S, R]
	// Merge adds from, which is not used again, to into. Either may be the zero S.
	Merge func(into *S, from S)

	// Emit, if set, receives the results in depth-first order on the goroutine that called Run.
	// It stops the search by returning false. It rules out Before and a checkpoint.
	Emit func(R) bool
	// Before, if set, makes the search best first: after each dive of Dive visits (default 32) a
	// thread returns its nodes and takes the foremost of all. While more than MaxOpen nodes wait
	// (default 100,000), dives run to their end, which bounds the memory.
	Before        func(a, b N) bool
	Dive, MaxOpen int
	// Weigh, if set, says how much a node counts toward MaxOpen, such as its bytes. The default is 1.
	Weigh func(N) int
	// Resume, if set, receives a checkpoint's state before any visit, to restore an incumbent.
	Resume func(S)
	// Progress, if set, is called a few times a second. It must be quick, and keep nothing.
	Progress func(Outcome[N, S])

	// Every shard expands the top of the tree alike, on one thread, until there are Subtrees open
	// nodes for each shard (default 64). That has to be deterministic, and [Join] checks it by the
	// nodes' names. Name, by default fmt.Sprint, must tell the parts of the space apart.
	Subtrees int
	Name     func(N) string
}

// A Visitor settles a node, or pushes nodes that cover what it leaves. An error ends the search.
type Visitor[N, S, R any] func(step *Step[N, S, R], node N) error

// Options says how a [Job] is run.
type Options struct {
	Threads int // The default is one for each core.
	Shard   Shard
	// Checkpoint names a file that is resumed from if it exists, and written every so often
	// (by default each 30 s) and at the end.
	Checkpoint string
	Every      time.Duration
}

// Outcome is where a search stands.
type Outcome[N, S any] struct {
	State   S
	Open    []N     // the nodes that were not settled
	Done    float64 // an estimate of the share of the work that is done, from 0 to 1
	Stopped bool    // a visitor or Emit ended the search
	// Record, in a sharded run, is what [Join] needs of it.
	Record *Record
}

// Complete reports whether the search reached its answer: no node is left, or it was stopped.
func (o Outcome[N, S]) Complete() bool { return o.Stopped || len(o.Open) == 0 }

// Step is one thread's link to the engine.
type Step[N, S, R any] struct {
	// State is where a visitor accumulates. Between visits the engine may merge it and zero it.
	State S

	lender  lender[N] // nil unless the search is best first
	share   float64   // of the nodes that are being visited
	pushed  []task[N]
	results []R
	stopped bool
	pause   atomic.Bool
	_       [64]byte // keeps the threads' steps off each other's cache lines
}

// task is a node with its estimated share of the whole search.
type task[N any] struct {
	Node  N
	Share float64
}

// Push leaves children to be visited in the order given. They share their parent's work equally,
// with any others that the visit pushes. A visit that is cut short pushes its own node.
func (s *Step[N, S, R]) Push(children ...N) {
	for _, child := range children {
		s.pushed = append(s.pushed, task[N]{child, -1})
	}
}

// PushShare is Push for a node that holds the given fraction of the visited node's work.
func (s *Step[N, S, R]) PushShare(node N, fraction float64) {
	s.pushed = append(s.pushed, task[N]{node, fraction})
}

// resultBatch is how many results a thread gathers before it hands them over.
const resultBatch = 512

// Emit streams a result, which comes before those of the nodes that this visit pushes.
func (s *Step[N, S, R]) Emit(result R) {
	s.results = append(s.results, result)
	if len(s.results) >= resultBatch {
		s.pause.Store(true)
	}
}

// Stop ends the whole search after this visit, as when a counterexample is found.
func (s *Step[N, S, R]) Stop() { s.stopped = true }

// Pause reports whether a long visit should push what is left and return. It costs one load.
// A visit has to make some progress first, because Pause may be true from the start.
func (s *Step[N, S, R]) Pause() bool { return s.pause.Load() }

// visit runs a visitor, turns the fractions in s.pushed into shares, and returns the share settled.
func (s *Step[N, S, R]) visit(visitor Visitor[N, S, R], t task[N]) (settled float64, err error) {
	clear(s.pushed)
	s.pushed = s.pushed[:0]
	s.share = t.Share
	err = visitor(s, t.Node)
	left := 0.0
	for i := range s.pushed {
		child := &s.pushed[i]
		if child.Share < 0 {
			child.Share = 1 / float64(len(s.pushed))
		}
		left += child.Share
		child.Share *= s.share
	}
	return s.share * max(0, 1-left), err
}

// Run searches until no node is left, a visitor stops it, or ctx ends. The end of ctx is no error:
// the outcome then lists the open nodes.
func Run[N, S, R any](ctx context.Context, job Job[N, S, R], options Options) (Outcome[N, S], error) {
	if job.Emit != nil && (job.Before != nil || options.Checkpoint != "") {
		return Outcome[N, S]{}, errors.New("a search that streams its results can be neither best first nor checkpointed")
	}
	if err := options.Shard.Check(); err != nil {
		return Outcome[N, S]{}, err
	}
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	e := newEngine(job, options)
	if err := e.begin(ctx); err != nil {
		return Outcome[N, S]{}, err
	}
	if err := e.run(ctx); err != nil {
		return Outcome[N, S]{}, err
	}
	return e.finish()
}

// Incumbent is the greatest value that any thread has offered. The zero Incumbent holds −∞.
type Incumbent struct{ bits atomic.Uint64 }

const minusInfinityBits = 0xfff << 52

// Load returns the greatest value so far.
func (c *Incumbent) Load() float64 { return math.Float64frombits(c.bits.Load() ^ minusInfinityBits) }

// Raise offers a value, and reports whether it is the new greatest.
func (c *Incumbent) Raise(value float64) bool {
	for {
		old := c.bits.Load()
		if !(value > math.Float64frombits(old^minusInfinityBits)) {
			return false
		}
		if c.bits.CompareAndSwap(old, math.Float64bits(value)^minusInfinityBits) {
			return true
		}
	}
}
