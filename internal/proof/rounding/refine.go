package rounding

import (
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/search"
)

// A search's budget counts weights visited, so that its answer does not depend on the clock.
const (
	refineWork = 1 << 22
	mostParts  = 1024
)

// Command is the name under which the search is recorded.
const Command = "rounding"

// Refined is what [Analysis.Search] finds.
type Refined struct {
	Bounds   []float64 // by output
	Parts    int64     // the parts of the box that were bounded
	Complete bool      // the context did not end before the budget
	Setup    []byte    // as in the [Options]
	Part     []byte    // in a shard, its record for [Merge]
}

// Options says how a search is run, and what its records hold. It always has one thread, so that it has one answer.
type Options struct {
	search.Options
	Question any    // names the model, the box and the format
	Setup    []byte // what else the reader of a merged result needs
}

// part is a piece of the box. Its exported fields go into checkpoints, like those of [state].
type part struct {
	Box     plica.Box
	Bounds  []float64
	Cuts    int
	Badness float64 // the greatest share of an output's bound on the whole box that it keeps
	Born    int64   // the number of parts when it was made
}

type state struct {
	Bounds  []float64 // on the parts that will not be cut
	Bounded int64     // counts passes
	Parts   int64     // the most parts that the box had in any shard
	Setup   []byte
}

func (s *state) merge(from state) {
	s.settle(from.Bounds)
	s.Bounded += from.Bounded
	s.Parts = max(s.Parts, from.Parts)
	if s.Setup == nil {
		s.Setup = from.Setup
	}
}

func (s *state) settle(bounds []float64) {
	if s.Bounds == nil {
		s.Bounds = slices.Clone(bounds)
	}
	for i, bound := range bounds {
		s.Bounds[i] = max(s.Bounds[i], bound)
	}
}

// Refine is [Analysis.Bound] on a box that it cuts up where the bound is worst, for a fraction of a
// second. If the context ends first, the bound is sound and less tight.
func (a *Analysis) Refine(ctx context.Context, box plica.Box) []float64 {
	refined, _ := a.Search(ctx, box, Options{}) // Only files and shards can fail.
	return refined.Bounds
}

// Search is [Analysis.Refine] with checkpoints and shards. Each shard has the whole budget, so more
// shards cut the box finer.
func (a *Analysis) Search(ctx context.Context, box plica.Box, options Options) (Refined, error) {
	first := a.newPass()
	work := int64(refineWork)
	if cost := a.rangesCost(); 0 < cost && cost <= 2*refineWork {
		first.ranges = a.provedRanges(ctx, box)
		work -= cost
	}
	r := &refiner{Analysis: a, ranges: first.ranges, whole: first.bound(box), parts: 1}
	r.budget = min(mostParts, work/(2*first.cost()))
	job := search.Job[part, state, struct{}]{
		Command:    Command,
		Question:   options.Question,
		Roots:      []part{{Box: box, Bounds: r.whole}},
		Start:      state{Setup: options.Setup},
		NewVisitor: func() search.Visitor[part, state, struct{}] { return r.visit },
		Merge:      (*state).merge,
		Before:     part.isWorse,
		Dive:       1,
		Resume:     func(saved state) { r.parts = max(1, saved.Parts) },
		Subtrees:   1,
	}
	// What every shard does alike, to find its own part, is not paid from its budget.
	r.budget = max(1, r.budget) + int64(max(0, options.Shard.Count-1))
	options.Threads = 1
	outcome, err := search.Run(ctx, job, options.Options)
	return refinedOf(outcome), err
}

// Merge returns the result of a search from the joined records of its shards.
func Merge(whole *search.Record) (Refined, error) {
	outcome, err := search.Load[part](whole, (*state).merge)
	return refinedOf(outcome), err
}

func refinedOf(o search.Outcome[part, state]) Refined {
	for _, p := range o.Open {
		o.State.settle(p.Bounds)
	}
	return Refined{
		Bounds:   o.State.Bounds,
		Parts:    1 + o.State.Bounded,
		Complete: o.Complete(),
		Setup:    o.State.Setup,
		Part:     o.Record.Bytes(),
	}
}

// isWorse takes the older of two equal parts first, so that no branch is starved.
func (p part) isWorse(other part) bool {
	return p.Badness > other.Badness || p.Badness == other.Badness && p.Born < other.Born
}

type refiner struct {
	*Analysis
	ranges        [][]interval.Interval
	whole         []float64 // the bounds on the whole box
	parts, budget int64
}

func (r *refiner) visit(step *search.Step[part, state, struct{}], p part) error {
	var halves []part
	if r.parts < r.budget {
		halves = r.cut(p)
	}
	if halves == nil {
		step.State.settle(p.Bounds)
		if step.Waiting() > 0 { // This was the worst of them, so cutting the others would gain little.
			r.parts = r.budget
			step.State.Parts = r.parts
		}
		return nil
	}
	r.parts++
	step.State.Parts = r.parts
	step.State.Bounded += int64(len(halves))
	step.Push(halves...)
	return nil
}

// cut halves the next side in turn that can be halved, or returns nil.
func (r *refiner) cut(p part) (halves []part) {
	for tried := 0; tried < len(p.Box) && halves == nil; tried++ {
		i := p.Cuts % len(p.Box)
		p.Cuts++
		for _, side := range halve(p.Box[i], r.inputs[i]) {
			half := part{Box: slices.Clone(p.Box), Cuts: p.Cuts, Born: r.parts}
			half.Box[i] = side
			pass := r.newPass()
			pass.ranges = r.ranges
			half.Bounds = pass.bound(half.Box)
			for k, bound := range p.Bounds {
				half.Bounds[k] = min(half.Bounds[k], bound)
			}
			half.Badness = r.badness(half.Bounds)
			halves = append(halves, half)
		}
	}
	return halves
}

func (r *refiner) badness(bounds []float64) (worst float64) {
	for i, bound := range bounds {
		if math.IsInf(bound, 1) {
			return bound
		}
		if bound > 0 {
			worst = max(worst, bound/r.whole[i])
		}
	}
	return worst
}

// halve returns two sides that cover a side, or nil if it is too small.
func halve(side plica.Side, in plica.Input) []plica.Side {
	if in.Levels != nil {
		levels := levelsOf(side, in)
		half := len(levels) / 2
		if half == 0 {
			return nil
		}
		return []plica.Side{{Levels: levels[:half]}, {Levels: levels[half:]}}
	}
	middle := side.Min/2 + side.Max/2
	switch {
	case !(side.Min < middle && middle < side.Max):
		return nil
	case side.Missing == plica.MaybeMissing:
		side.Missing = plica.NeverMissing
		return []plica.Side{side, in.Pin(math.NaN())}
	}
	return []plica.Side{
		{Min: side.Min, Max: middle, WidenMin: side.WidenMin},
		{Min: middle, Max: side.Max, WidenMax: side.WidenMax},
	}
}
