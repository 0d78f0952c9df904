package branch

// This file gets a search going again where its bound no longer says what to split.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/proof/relax"
)

// slackID names the goal that stands in for the others where they are flat, as they are once every unit
// of a layer is off. Only an empty cell can then be closed, and this goal, the room that the cell's
// splits leave, says which relaxations keep it from being empty.
const slackID = -1

var (
	persistent = relax.Schedule{Steps: 60, Rate: 0.15, Last: 0.005}
	boldnesses = [...]float32{0, 8, 64}
)

// blame proves the leading goal, and lists the splits that may lower its bound.
func (s *Searcher) blame() {
	s.candidates = s.solver.Candidates(s.candidates[:0], s.rows, s.lead.lane)
}

// explains reports whether all the relaxations together cost the leading goal some multiple of its excess.
func (s *Searcher) explains(multiple float64) bool {
	loss := 0.0
	for _, c := range s.candidates {
		loss += c.Direct
	}
	return s.lead.lane.Bound < s.lead.Enough || math.IsInf(s.lead.lane.Bound, -1) || loss > multiple*max(excess(s.lead.lane), 0)
}

// recover searches on, or changes the leading goal, if its relaxations do not explain its excess.
func (s *Searcher) recover(ctx context.Context) {
	const enoughBlame, noBlame = 1.5, 1.0 / 16
	if !s.kept.stalled && s.explains(enoughBlame) {
		return
	}
	s.persist(ctx)
	if s.lead.ID != slackID && !s.explains(1) && s.isFlat() {
		s.leadBySlack(ctx)
	}
	if s.lead.ID == slackID && !s.explains(noBlame) { // The cell is likely to hold points.
		s.goals = slices.Delete(s.goals, 0, 1)
		s.chooseLead()
		s.blame()
	}
}

// isFlat reports whether the leading goal's bound hardly depends on the first layer.
func (s *Searcher) isFlat() bool {
	const hardly = 4
	return s.cell.Sway(s.lead.lane) <= hardly*excess(s.lead.lane)
}

func (s *Searcher) leadBySlack(ctx context.Context) {
	lane := s.cell.NewSlackLane()
	if lane == nil {
		return
	}
	s.goals = slices.Insert(s.goals, 0, s.slackGoal(lane))
	s.lead = &s.goals[0]
	s.solver.Improve(ctx, s.cell, s.lanesOf(s.goals[:1]), afresh, true)
	s.blame()
}

func (s *Searcher) slackGoal(l *relax.Lane) goal {
	aim := Aim{ID: slackID, Enough: math.Inf(-1)}
	l.Enough = -noise * l.Spread(s.cell)
	return goal{aim, l}
}

// persist searches long for the leading goal. How large the multipliers of its cuts must grow is not
// known, so it tries steps of several sizes side by side.
func (s *Searcher) persist(ctx context.Context) {
	s.lanes = s.lanes[:0]
	for k, boldness := range boldnesses {
		s.forks[k].Fork(s.lead.lane, boldness)
		s.lanes = append(s.lanes, &s.forks[k])
	}
	s.solver.Improve(ctx, s.cell, s.lanes, persistent, false)
	best := slices.MinFunc(s.lanes, func(k, l *relax.Lane) int { return cmp.Compare(k.Estimate(), l.Estimate()) })
	s.lead.lane.Fork(best, 0)
	s.blame()
}
