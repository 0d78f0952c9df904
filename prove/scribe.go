package prove

// This file writes what each visit shows into the journal of a certificate.

import (
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/certificate"
	"github.com/plica-nn/plica/internal/proof/relax"
	"github.com/plica-nn/plica/internal/proof/search"
)

// scribe takes one worker's notes. A nil scribe takes none.
type scribe struct {
	w     *worker
	path  *bound.Path
	entry certificate.Entry
	goal  *goal // whose atoms the steps may name

	steps, goalSteps certificate.Steps
	left             []int // the goals for which the steps from after on hold
	after            int
}

func (w *worker) hireScribe() {
	if w.certifier == nil {
		return
	}
	s := &scribe{w: w}
	s.steps.Name = func(node int) certificate.Name { return w.problem.naming.name(node, s.goal) }
	s.goalSteps.Name = s.steps.Name
	w.scribe, w.bounder.Log = s, &s.steps
}

func (s *scribe) begin(n node) {
	if s == nil {
		return
	}
	e := &s.entry
	*e = certificate.Entry{Problem: n.Problem, ID: n.ID, Bounds: e.Bounds[:0], Parts: e.Parts[:0]}
	s.path, s.goal, s.left = n.Path, nil, nil
	s.steps.Bytes, s.goalSteps.Bytes = s.steps.Bytes[:0], s.goalSteps.Bytes[:0]
}

func (s *scribe) end() error {
	// The cells of a resumed search come from the opening of the first run, not from this one's.
	if s == nil || s.w.opening && s.w.certifier.resumed {
		return nil
	}
	e := &s.entry
	if e.Steps = s.steps.Bytes; s.left != nil {
		e.Steps, e.After = e.Steps[:s.after], e.Steps[s.after:]
		if len(e.Parts) == 0 { // Those steps have left nothing.
			s.addPart(s.path, s.left)
		}
	}
	return s.w.certifier.journal.Add(e)
}

// splitsTo returns the splits from the visited cell to the end of a path.
func (s *scribe) splitsTo(path *bound.Path) (splits []certificate.Split) {
	for p := path; p != s.path && p != nil; p = p.Before {
		splits = append(splits, s.steps.Name(p.Node).Split(p.Split))
	}
	slices.Reverse(splits)
	return splits
}

func goalsOf(claims []claim) []int {
	goals := make([]int, len(claims))
	for k, c := range claims {
		goals[k] = int(c.Goal)
	}
	return goals
}

// notePart returns the ID of a cell that is left to another visit.
func (s *scribe) notePart(path *bound.Path, claims []claim) uint64 {
	if s == nil {
		return 0
	}
	return s.addPart(path, goalsOf(claims))
}

func (s *scribe) addPart(path *bound.Path, goals []int) uint64 {
	id := rand.NewPCG(s.entry.ID, uint64(len(s.entry.Parts))).Uint64() | 1
	s.entry.Parts = append(s.entry.Parts, certificate.Part{Splits: s.splitsTo(path), Goals: goals, ID: id})
	return id
}

// leaveOnly says that the further steps hold only for some claims.
func (s *scribe) leaveOnly(claims []claim) {
	if s != nil {
		s.left, s.after, s.goal = goalsOf(claims), len(s.steps.Bytes), s.w.goalOf(claims[0])
	}
}

// addBound keeps the steps that a function writes about a goal.
func (s *scribe) addBound(path *bound.Path, goal int, value float64, write func(*certificate.Steps)) {
	s.goal = &s.w.problem.goals[goal]
	start := len(s.goalSteps.Bytes)
	write(&s.goalSteps)
	b := certificate.Bound{Splits: s.splitsTo(path), Goal: goal, Value: value, Steps: s.goalSteps.Bytes[start:]}
	s.entry.Bounds = append(s.entry.Bounds, b)
}

// matters reports whether a certificate may need a goal's bound. If the search is for a bound, even one
// that is too high for now may be enough in the end.
func (s *scribe) matters(goal int, value float64) bool {
	return !s.w.certifier.Decides || s.w.closes(&s.w.problem.goals[goal], value)
}

// noteBound keeps the bounder's last bound.
func (s *scribe) noteBound(goal int, value float64) {
	if s != nil && s.matters(goal, value) {
		s.explain(goal, value)
	}
}

func (s *scribe) explain(goal int, value float64) {
	s.addBound(s.path, goal, value, func(steps *certificate.Steps) { s.w.bounder.Explain(steps) })
}

// noteTies notes claims that are left to exact arithmetic, for which the checker has no rule. A verdict
// gets the steps that floats found too loose, since without their slack they may be just enough.
func (s *scribe) noteTies(claims []claim) {
	for i := 0; s != nil && i < len(claims); i++ {
		goal, g := int(claims[i].Goal), s.w.goalOf(claims[i])
		s.entry.Ties = append(s.entry.Ties, certificate.Tie{Problem: s.entry.Problem, Goal: goal, Value: claims[i].Bound})
		if s.w.certifier.Decides {
			s.explain(goal, s.w.upper(g, s.w.aim(g)))
		}
	}
}

// noteCeiling notes as a tie a claim that its goal's ceiling has closed, if the checker's may not.
func (s *scribe) noteCeiling(c claim) {
	if s == nil {
		return
	}
	g := s.w.goalOf(c)
	if c.Bound == g.ceiling && !(s.w.certifier.Decides && s.w.closes(g, g.checkedCeiling)) {
		s.entry.Ties = append(s.entry.Ties, certificate.Tie{Problem: s.entry.Problem, Goal: int(c.Goal), Value: g.checkedCeiling})
	}
}

// keepRoot takes the steps on a problem's whole domain, and repeatRoot gives them to a cell that starts there.
func (s *scribe) keepRoot() {
	if s != nil {
		s.w.problem.rootSteps, s.steps.Bytes = slices.Clone(s.steps.Bytes), s.steps.Bytes[:0]
	}
}

func (s *scribe) repeatRoot() {
	if s != nil {
		s.steps.Bytes = append(s.steps.Bytes, s.w.problem.rootSteps...)
	}
}

// splitFlag splits a cell of the strategy of cuts on a number that may be missing, and reports whether it
// has one. The checker has no hinges for a fill, and a split of one is one of its number only if that is given.
func (w *worker) splitFlag(step *search.Step[node, state, none], n node, claims []claim) bool {
	if w.scribe == nil || n.parent != nil {
		return false
	}
	s, isSplit := w.problem.space, map[int]bool{}
	for p := n.Path; p != nil; p = p.Before {
		isSplit[p.Node] = true
	}
	for input, x := range s.first {
		if !s.mayMiss(input) || isSplit[x+1] {
			continue
		}
		for _, missing := range []bool{false, true} {
			side := bound.Split{Node: x + 1, At: 0.5, Above: missing}
			path := &bound.Path{Split: side, Before: n.Path}
			w.push(step, node{Problem: n.Problem, Path: path, Claims: claims, Priority: n.Priority, Seed: hash(n.Seed, side), ByCuts: true})
		}
		return true
	}
	return false
}

// goalRecorder returns what takes the dual bounds on a goal.
func (s *scribe) goalRecorder(goal int) func(relax.Lemma) {
	if s == nil {
		return nil
	}
	return func(l relax.Lemma) {
		if s.matters(goal, l.Bound) {
			s.addBound(l.Path, goal, l.Bound, func(steps *certificate.Steps) { steps.Bound(l.Objective, l.Multipliers, nil) })
		}
	}
}

// rangeRecorder returns what takes the dual bounds on the ranges of the visited cell.
func (s *scribe) rangeRecorder() func(relax.Lemma) {
	if s == nil {
		return nil
	}
	return func(l relax.Lemma) { s.steps.Bound(l.Objective, l.Multipliers, nil) }
}

// rootRecorder returns what takes those of the problem's whole domain, whichever visit asks for them.
// They go level by level, with interval arithmetic between.
func (s *scribe) rootRecorder() func(relax.Lemma) {
	if s == nil {
		return nil
	}
	c, names, depth := s.w.certifier, s.w.problem.naming, 0
	entry := certificate.Entry{Problem: c.Problems[s.entry.Problem].Root, Run: c.run}
	steps := certificate.Steps{Name: func(node int) certificate.Name { return names.name(node, nil) }}
	return func(l relax.Lemma) {
		steps.Bytes = steps.Bytes[:0]
		if next := names.depths[l.Objective[0].Node]; next != depth {
			steps.Intervals()
			depth = next
		}
		steps.Bound(l.Objective, l.Multipliers, nil)
		entry.Steps = steps.Bytes
		_ = c.journal.Add(&entry) // The visit's own entry meets the same error.
	}
}
