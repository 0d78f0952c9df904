package branch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/relax"
)

// trial is a candidate, with a search on each of its sides.
type trial struct {
	relax.Candidate
	sides [2]*relax.Lane
	score float64
}

// heat is one stage of a knock-out among the candidates.
type heat struct {
	entrants int
	plan     relax.Schedule
}

// A shallow network's passes are cheap beside the rest of a visit, and its multipliers settle sooner.
var (
	deepHeats = []heat{
		{3, relax.Schedule{Steps: 4, Rate: 0.2, Last: 0.1}},
		{1, relax.Schedule{Steps: 8, Rate: 0.1, Last: 0.02}},
	}
	shallowHeats = []heat{
		{9, relax.Schedule{Steps: 3, Rate: 0.35, Last: 0.1}},
		{1, relax.Schedule{Steps: 8, Rate: 0.2, Last: 0.02}},
	}
)

// Shares of what a split is guessed to gain.
const (
	stallShare = 0.05 // A side that gains less has stalled.
	lazyShare  = 0.2  // This much of a refresh's gain counts while none is planned.
	priorShare = 0.1  // This much is added to what a short trial has found.
)

func (s *Searcher) heats() []heat {
	if s.cell.Network().IsShallow() {
		return shallowHeats
	}
	return deepHeats
}

// lookAhead tries the most promising splits on both their sides, as in filtered smart branching, and
// takes the best. It reports whether there was any.
func (s *Searcher) lookAhead(ctx context.Context) bool {
	trials := s.nominate()
	if len(trials) == 0 {
		return false
	}
	work := s.Work()
	for _, h := range s.heats() {
		trials = trials[:min(h.entrants, len(trials))]
		s.lanes = s.lanes[:0]
		for k := range trials {
			s.lanes = append(s.lanes, trials[k].sides[:]...)
		}
		s.solver.Improve(ctx, s.cell, s.lanes, h.plan, false)
		for k := range trials {
			trials[k].score = s.score(&trials[k])
		}
		slices.SortStableFunc(trials, func(t, u trial) int { return cmp.Compare(u.score, t.score) })
	}
	best := &trials[0]
	if best.sides[0].Estimate() < best.sides[1].Estimate() { // The worse side is likelier to hold a witness.
		slices.Reverse(best.sides[:])
	}
	s.solver.Prove(s.cell, best.sides[:])
	s.together = s.kept.refresh
	s.kept.refresh = s.kept.refresh && s.later(best.Candidate) > s.ledger.directGain(best.Candidate)/4
	for _, l := range best.sides {
		s.leave(&bound.Path{Split: l.Split(), Before: s.path}, l, kindOf(best.Candidate), best.Indirect, s.gain(l) < stallShare*best.Direct)
	}
	if worse := best.sides[0]; !best.IsAxis && excess(worse) > 0 {
		s.ledger.direct.add((s.gain(worse)+min(s.gain(best.sides[1]), 3*s.gain(worse)))/2, best.Direct)
		s.ledger.splitWork.add(float64(s.Work()-work), 1)
	} else if best.IsAxis {
		s.ledger.splitWork.add(float64(s.Work()-work), 1)
	}
	return true
}

// later guesses what a refresh will win back from a split.
func (s *Searcher) later(c relax.Candidate) float64 {
	switch {
	case s.kept.refresh:
		return s.ledger.indirectGain(c) * float64(len(s.goals)) // They all gain.
	case c.IsAxis:
		return 0
	}
	return lazyShare * min(s.ledger.indirectGain(c), 2*s.ledger.directGain(c))
}

// nominate starts a trial for each of the candidates that are guessed to gain most.
func (s *Searcher) nominate() []trial {
	count := min(s.heats()[0].entrants, len(s.candidates))
	for len(s.trials) < count {
		s.trials = append(s.trials, trial{sides: [2]*relax.Lane{new(relax.Lane), new(relax.Lane)}})
	}
	least := noise * s.lead.lane.Spread(s.cell)
	s.guesses = s.guesses[:0]
	for _, c := range s.candidates {
		s.guesses = append(s.guesses, s.ledger.directGain(c)+s.later(c))
	}
	for k := range count {
		best, most := 0, 0.0
		for i, guess := range s.guesses {
			if guess > most {
				best, most = i, guess
			}
		}
		c, t := s.candidates[best], &s.trials[k]
		if !(most > 0 && c.Direct+c.Indirect > least) {
			return s.trials[:k]
		}
		s.guesses[best], t.Candidate = 0, c
		s.cell.Try(t.sides[0], s.lead.lane, c.Split)
		c.Above = !c.Above
		s.cell.Try(t.sides[1], s.lead.lane, c.Split)
	}
	return s.trials[:count]
}

// gain returns how much of the cell's excess one side has lost.
func (s *Searcher) gain(side *relax.Lane) float64 {
	return max(excess(s.lead.lane)-max(excess(side), 0), 0)
}

// score is the product rule of integer programming, which favours splits that gain on both sides.
func (s *Searcher) score(t *trial) float64 {
	later := s.later(t.Candidate) + priorShare*s.ledger.directGain(t.Candidate)
	return math.Sqrt(s.gain(t.sides[0])+later) * math.Sqrt(s.gain(t.sides[1])+later)
}
