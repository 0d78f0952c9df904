package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"sync"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/search"
)

// plan is any question of this package, put as the greatest values of some goals.
type plan struct {
	Options
	command  string
	question map[string]any
	problems []*problem
	targets  []target
	best     []search.Incumbent // by target: the greatest value that is certainly reached
	start    state
	where    []Condition // those that the box does not already hold
	near     *neighbours
	// describe, if it is set, adds to a witness that refutes.
	describe  func(*witness)
	certifier *certifier // nil unless a certificate is asked for
}

// target is the greatest value of one or more goals.
type target struct {
	// A target that decides only asks whether a goal reaches the threshold.
	decides   bool
	threshold float64
	// opposite is the target of minus the same number, or −1 if the least value counts as 0.
	opposite int
	// size, if it is set, is how large the numbers are whose rounding limits the gap.
	size float64
}

// problem is goals that share a graph and a space, and so one tree of cells.
type problem struct {
	*bound.Problem
	space   *space
	measure measure
	goals   []goal
	// intervals hold the graph's outputs on the space, in a problem of values.
	intervals []interval.Interval

	rootOnce sync.Once
	root     *bound.Cell
	dual     *relaxation // nil in the strategy of cuts

	naming    *naming // for a certificate
	rootSteps []byte
}

// goal is a number that depends on the point. The problem's measure says which.
type goal struct {
	target  int
	outputs []int
	strict  []bool // by output: whether it has to exceed a threshold, or only to reach it
	sign    float64
	outer   bound.Outer
	input   int     // of a slope
	ceiling float64 // a bound that is known from the start

	// In a property: the goal's place among the cases, and what multiple of its atom each output is.
	place     int
	multiples []float64
	// checkedCeiling is the ceiling that a certificate's checker is sure to find too.
	checkedCeiling float64
}

func newPlan(command string, model *plica.Model, box plica.Box, options *Options) (*plan, error) {
	if model == nil {
		return nil, errors.New("there is no model")
	}
	p := &plan{command: command}
	if options != nil {
		p.Options = *options
	}
	if !(p.Gap >= 0 && p.GapShare >= 0) || math.IsInf(p.Gap+p.GapShare, 0) {
		return nil, fmt.Errorf("a gap must be finite and at least 0, not %v", cmp.Or(min(p.Gap, 0), p.GapShare, p.Gap))
	}
	p.GapShare = cmp.Or(p.GapShare, 1e-6)
	report := Report{Model: model.Hash(), Schema: model.Schema(), CoversMissing: true}
	if command != verifyCommand {
		if report.Box = slices.Clone(box); box == nil {
			report.Box = model.Box()
		}
		if err := report.Box.Check(model); err != nil {
			return nil, err
		}
	}
	for i, in := range report.Schema.Inputs {
		if in.HasFill && (report.Box == nil || in.LeavesOutMissing(report.Box[i])) {
			report.CoversMissing = false
		}
	}
	p.start.Setup = &setup{Report: report}
	p.question = map[string]any{"model": report.Model, "box": spellBox(report.Box), "gap": p.Gap, "gap_share": p.GapShare}
	if err := checkRowsFit(p.Rows, report.Schema.Inputs); err != nil {
		return nil, err
	}
	p.near = newNeighbours(p.Rows)
	if err := p.startCertifier(model); err != nil {
		return nil, err
	}
	return p, p.readConditions()
}

// side returns an empty plan for a side question, which runs whole in this process.
func (p *plan) side() *plan {
	return &plan{Options: Options{Threads: p.Threads, strategy: p.strategy}, start: state{Setup: p.start.Setup}}
}

func (p *plan) newSpace() *space {
	return newSpace(p.start.Setup.Report.Schema.Inputs, p.start.Setup.Report.Box)
}

// addExtent adds the targets for minus a number and for the number, and returns the first.
func (p *plan) addExtent() int {
	first := len(p.targets)
	p.targets = append(p.targets, target{opposite: first + 1}, target{opposite: first})
	return first
}

// Beyond manyProblems, the boxes of a property cost more to set up than to search.
const manyProblems = 64

// addValues adds goals that are values of a graph's outputs.
func (p *plan) addValues(g *bound.Graph, s *space, goals ...goal) *problem {
	var intervals []interval.Interval
	switch last := len(p.problems) - 1; {
	case last >= 0 && p.problems[last].Graph() == g && p.problems[last].space == s:
		intervals = p.problems[last].intervals
	case last >= manyProblems && p.command == verifyCommand:
		intervals = g.RoughIntervals(s.Domain)
	default:
		intervals = g.Intervals(s.Domain)
	}
	for i := range goals {
		goal := &goals[i]
		goal.ceiling, goal.checkedCeiling = math.Inf(1), math.Inf(1)
		for _, k := range goal.outputs {
			most := intervals[k].Scale(goal.sign).Hi
			goal.ceiling = min(goal.ceiling, goal.outer.Upper(most))
			if p.certifier != nil {
				most = interval.AddUp(most, checkersRoom(g, k, intervals[k]))
				goal.checkedCeiling = min(goal.checkedCeiling, goal.outer.Upper(most))
			}
		}
	}
	p.problems = append(p.problems, &problem{Problem: bound.NewProblem(g, s.Domain, false), space: s, measure: values{}, goals: goals, intervals: intervals})
	return p.problems[len(p.problems)-1]
}

// gap returns how far a target's bound may stay above its best value, and the span of its values.
func (p *plan) gap(t int) (gap, span float64) {
	finite := func(v float64) float64 {
		if math.IsInf(v, 0) {
			return 0
		}
		return v
	}
	best, least := finite(p.best[t].Load()), 0.0
	if opposite := p.targets[t].opposite; opposite >= 0 {
		least = -finite(p.best[opposite].Load())
	}
	span = finite(max(best-least, 0))
	if p.Gap > 0 {
		return max(p.Gap, 0x1p-48*math.Abs(best)), span
	}
	// A share of a span that is itself rounding noise could be reached only in exact arithmetic.
	return max(p.GapShare*span, 0x1p-32*max(math.Abs(best), p.targets[t].size)), span
}

// open does a first, small part of the search on one thread and returns the cells that it leaves.
// It is the same in every run, so a small search has one answer, and shards start from good witnesses.
func (p *plan) open(ctx context.Context, visits int) []node {
	var roots, left []node
	w := &worker{plan: p, ctx: ctx, opening: true, state: &p.start}
	w.hireScribe()
	if p.near != nil && p.targets[0].decides && w.huntNearRows() {
		return nil
	}
	for i, problem := range p.problems {
		n := node{Problem: i, Seed: uint64(i), Priority: math.Inf(1)}
		for k, g := range problem.goals {
			n.Claims = append(n.Claims, claim{int32(k), int32(g.target), g.ceiling})
		}
		if p.huntsFirst() {
			w.use(problem)
			w.hunt(n.Claims)
		}
		if roots = append(roots, n); w.refuted {
			return nil
		}
	}
	visit := func(step *search.Step[node, state, none], n node) error {
		if visits--; visits < 0 {
			left = append(left, n)
			return nil
		}
		return w.visit(step, n)
	}
	job := p.job(roots)
	job.Start, job.NewVisitor = state{}, func() search.Visitor[node, state, none] { return visit }
	outcome, _ := search.Run(ctx, job, search.Options{Threads: 1}) // Only files and shards can fail.
	if w.refuted {
		return nil
	}
	return append(left, outcome.Open...)
}

type none struct{}

func (p *plan) job(roots []node) search.Job[node, state, none] {
	// Waiting cells hold memory, so past this much a thread finishes its subtree first. A bound that
	// may be cut short gains more from the best cell going first than a verdict does.
	waitingBytes := 192 << 20
	if p.targets[0].decides {
		waitingBytes = 24 << 20
	}
	dive := 0
	if !p.targets[0].decides && p.usesDuals() { // Such a tree is too deep for a dive to reach its leaves.
		dive = 1
	}
	return search.Job[node, state, none]{
		Dive:    dive,
		Command: p.command, Question: p.question, Roots: roots, Start: p.start, Merge: (*state).merge,
		Before:  func(a, b node) bool { return a.Priority > b.Priority },
		MaxOpen: waitingBytes, Weigh: func(n node) int { return n.parent.Bytes() + n.kept.Bytes() + 16*len(n.Claims) + 200 },
		Name: func(n node) string { return fmt.Sprint(n.Problem, n.Seed) },
	}
}

// prepare makes room for what the search finds, once the targets are known.
func (p *plan) prepare() {
	if p.best == nil {
		p.best = make([]search.Incumbent, len(p.targets))
		p.start.grow(len(p.targets))
		p.chooseStrategies()
	}
}

func (p *plan) openingVisits() int {
	weights := 0
	for _, problem := range p.problems {
		weights = max(weights, problem.Graph().Weights)
	}
	visits := 2_000_000 / (weights + 1000)
	if p.usesDuals() { // A cell costs far more, and a root has a use for all the threads.
		const mostRoots = 32
		visits = visits/64 + min(len(p.problems), mostRoots)
	}
	return cmp.Or(p.opening, visits)
}

// layout is a digest of what a saved cell's numbers refer to. A version of plica that numbers them
// otherwise must not resume the cell, since it would search another part of the box.
func (p *plan) layout() string {
	digest := fnv.New64a()
	for _, problem := range p.problems {
		digest.Write(problem.Graph().AppendShape(nil))
		for _, g := range problem.goals {
			digest.Write(fmt.Append(nil, g.target, g.outputs, g.sign, g.input))
		}
	}
	return fmt.Sprintf("%016x", digest.Sum64())
}

func (p *plan) run(ctx context.Context) (findings, error) {
	if err := p.shard().Check(); err != nil {
		return findings{}, err
	}
	if p.certifier != nil {
		return p.searchAndCertify(ctx)
	}
	return p.search(ctx)
}

func (p *plan) shard() search.Shard { return search.Shard{Index: p.Shard, Count: p.Shards} }

func (p *plan) search(ctx context.Context) (findings, error) {
	if p.Shards > 0 || p.Checkpoint != "" {
		p.question["layout"] = p.layout()
	}
	p.prepare()
	roots := p.open(ctx, p.openingVisits())
	if p.Shards > 1 && ctx.Err() != nil {
		return findings{}, ctx.Err() // The shards would not agree on their parts.
	}
	if p.Shard > 0 {
		p.start.Cells = 0
	}
	job := p.job(roots)
	job.NewVisitor = func() search.Visitor[node, state, none] {
		w := &worker{plan: p, ctx: ctx}
		w.hireScribe()
		return func(step *search.Step[node, state, none], n node) error {
			w.state = &step.State
			w.state.grow(len(p.targets))
			return w.visit(step, n)
		}
	}
	job.Resume = func(saved state) {
		// The opening's witnesses are dropped with its state, so their values must not prune.
		p.best = make([]search.Incumbent, len(p.targets))
		for t, found := range saved.Targets {
			p.best[t].Raise(found.Best.Value)
		}
	}
	if p.Progress != nil {
		job.Progress = func(o search.Outcome[node, state]) { p.Progress(p.progress(o)) }
	}
	outcome, err := search.Run(ctx, job, search.Options{Threads: p.Threads, Shard: p.shard(), Checkpoint: p.Checkpoint, Every: p.CheckpointEvery})
	if err != nil {
		return findings{}, err
	}
	return newFindings(outcome), nil
}

func (p *plan) progress(o search.Outcome[node, state]) Progress {
	progress := Progress{Done: o.Done, Cells: o.State.Cells}
	for t, found := range newFindings(o).targets {
		if gap := found.Ceiling - found.Best.Value; !p.targets[t].decides && gap > progress.Gap {
			progress.Gap = gap
		}
	}
	return progress
}

// The names under which searches are recorded.
const (
	rangeCommand     = "range"
	lipschitzCommand = "lipschitz"
	monotoneCommand  = "monotone"
	diffCommand      = "diff"
	verifyCommand    = "verify"
	classCommand     = "class"
	simplifyCommand  = "simplify"
)
