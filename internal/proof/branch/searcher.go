package branch

import (
	"context"
	"math"

	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/relax"
)

// Searcher is one thread's scratch for the cells of one network: enter a cell, and then split it.
type Searcher struct {
	cell   *relax.Cell
	rows   *relax.Rows
	solver relax.Solver
	ledger ledger

	path     *bound.Path
	kept     Kept
	goals    []goal // The first leads: it is the furthest from enough, and the split is chosen for it.
	together bool   // The goals stay so after the split.
	lead     *goal
	claims   []Claim

	candidates []relax.Candidate
	guesses    []float64 // by candidate
	clips      []relax.Clip
	parts      []Part
	trials     []trial
	lanes      []*relax.Lane
	forks      [len(boldnesses)]relax.Lane
	slack      relax.Lane
	spare      []*relax.Lane
}

// goal is an aim with its search on the entered cell.
type goal struct {
	Aim
	lane *relax.Lane
}

// excess estimates how far a lane's bound is from enough.
func excess(l *relax.Lane) float64 { return l.Estimate() - l.Enough }

// NewSearcher returns scratch for the network that [Root.Network] returned. Record, if it is set,
// gets each bound that narrows a unit's range.
func NewSearcher(n *relax.Network, record func(relax.Lemma)) *Searcher {
	s := &Searcher{cell: n.NewCell()}
	s.rows = s.cell.NewRows(1)
	s.rows.Record = record
	return s
}

// Work counts about the multiplications that were done.
func (s *Searcher) Work() int { return s.solver.Work + s.rows.Work() }

var (
	afresh     = relax.Schedule{Steps: 60, Rate: 0.3, Last: 0.03}
	inherited  = relax.Schedule{} // The parent's trial has searched already.
	refreshing = relax.Schedule{Steps: 2, Rate: 0.2, Last: 0.1}
	refreshed  = relax.Schedule{Steps: 16, Rate: 0.15, Last: 0.03}
)

// Enter starts on the cell at the end of a path, and returns a view of each aim's bound there.
// If any is not enough, [Searcher.Split] goes on with those.
func (s *Searcher) Enter(ctx context.Context, aims []Aim, path *bound.Path, kept *Kept) []Claim {
	s.path, s.kept = path, Kept{net: s.cell.Network(), refresh: true}
	if kept != nil && kept.net == s.kept.net {
		s.kept = *kept
	}
	s.claims, s.goals = s.claims[:0], s.goals[:0]
	if s.cell.Enter(s.kept.ranges, path) && s.search(ctx, aims) {
		s.blame()
		s.recover(ctx)
		s.solver.Prove(s.cell, s.lanesOf(s.goals[1:]))
		s.claims = s.appendClaims(s.claims, s.lead.lane)
		for _, g := range s.goals[1:] {
			g.note(s.cell, g.lane)
		}
		if s.lead.ID != slackID || len(s.claims) == 0 {
			for _, g := range s.goals[1:] {
				s.claims = append(s.claims, Claim{g.ID, g.lane.Bound})
			}
		}
		return s.claims
	}
	for _, aim := range aims {
		s.claims = append(s.claims, Claim{aim.ID, math.Inf(-1)})
	}
	return s.claims
}

// appendClaims appends what a proved lane of the leading goal shows of the caller's aims.
func (s *Searcher) appendClaims(claims []Claim, l *relax.Lane) []Claim {
	if s.lead.ID != slackID {
		s.lead.note(s.cell, l)
		return append(claims, Claim{s.lead.ID, l.Bound})
	}
	for _, g := range s.goals[1:] {
		if math.IsInf(l.Bound, -1) {
			g.note(s.cell, l)
			claims = append(claims, Claim{g.ID, l.Bound})
		}
	}
	return claims
}

// search finds multipliers for each aim, and reports whether the cell may hold a point.
func (s *Searcher) search(ctx context.Context, aims []Aim) bool {
	plan := inherited
	for k, aim := range aims {
		if k == len(s.spare) {
			s.spare = append(s.spare, new(relax.Lane))
		}
		if m := s.kept.memo(aim.ID); m != nil {
			s.cell.Resume(s.spare[k], m)
		} else {
			s.spare[k], plan = s.cell.NewLane(aim.Goal), afresh
		}
		aim.start(s.cell, s.spare[k])
		s.goals = append(s.goals, goal{aim, s.spare[k]})
	}
	if m := s.kept.memo(slackID); m != nil {
		s.cell.Resume(&s.slack, m)
		s.goals = append(s.goals, s.slackGoal(&s.slack))
	}
	s.improve(ctx, plan)
	return !s.needsRefresh() || s.refresh(ctx)
}

func (s *Searcher) lanesOf(goals []goal) []*relax.Lane {
	s.lanes = s.lanes[:0]
	for _, g := range goals {
		s.lanes = append(s.lanes, g.lane)
	}
	return s.lanes
}

// improve searches on for each goal, and chooses the one that leads.
func (s *Searcher) improve(ctx context.Context, plan relax.Schedule) {
	s.solver.Improve(ctx, s.cell, s.lanesOf(s.goals), plan, true)
	s.chooseLead()
}

func (s *Searcher) chooseLead() {
	for k, g := range s.goals {
		if s.goals[0].ID != slackID && (g.ID == slackID || excess(g.lane) > excess(s.goals[0].lane)) {
			s.goals[0], s.goals[k] = g, s.goals[0]
		}
	}
	s.lead = &s.goals[0]
}

func (s *Searcher) needsRefresh() bool {
	left := excess(s.lead.lane)
	if s.path == s.kept.since || !(left > 0) {
		return false
	}
	return s.kept.refresh || s.ledger.paysToRefresh(s.kept.owed, left, s.kept.perSplit)
}

// refresh narrows the units' ranges, and reports whether the cell may hold a point.
func (s *Searcher) refresh(ctx context.Context) bool {
	lane := s.lead.lane
	before, work := lane.Estimate(), s.Work()
	if !s.rows.Refresh(ctx, s.kept.since, refreshing) {
		return false
	}
	s.improve(ctx, refreshed)
	s.ledger.refreshWork.add(float64(s.Work()-work), 1)
	// A search that stopped with enough may have had more to gain.
	if gain := before - lane.Estimate(); excess(lane) > 0 || gain > s.ledger.refreshGain(s.kept.owed) {
		s.ledger.noteRefresh(s.kept.owed, gain)
	}
	s.kept = Kept{net: s.kept.net, ranges: s.cell.Ranges(), since: s.path}
	return true
}

// Lead returns the aim that is furthest from enough on the entered cell, and about where its bound is
// attained. That is only a hint.
func (s *Searcher) Lead() (id int, at relax.Point) {
	if s.lead.ID == slackID {
		return s.goals[1].ID, s.cell.Point(s.lead.lane)
	}
	return s.lead.ID, s.cell.Point(s.lead.lane)
}
