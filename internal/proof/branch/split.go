package branch

import (
	"context"
	"slices"

	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/relax"
)

// Split returns a view of parts that cover the entered cell, for each aim that is still open.
// There are none if floats can learn no more about it.
//
// Goals stay together while each split is followed by a refresh, which they share. After that each
// does better with splits of its own.
func (s *Searcher) Split(ctx context.Context, isOpen func(id int) bool) []Part {
	if !s.keepOpen(isOpen) {
		return nil
	}
	without, with := s.gainWithout(), 0.0
	for _, c := range s.candidates {
		with = max(with, min(s.ledger.directGain(c), without)+s.ledger.indirectGain(c))
	}
	s.kept.perSplit = without
	s.kept.refresh = with > without && s.ledger.paysToRefreshAll(excess(s.lead.lane), without, with, len(s.goals))
	s.parts = s.parts[:0]
	others := s.others()
	if (len(others.Claims) > 0 || !s.clip(with)) && !s.lookAhead(ctx) {
		return nil
	}
	switch {
	case len(others.Claims) == 0:
	case s.together || s.lead.ID == slackID:
		for k := range s.parts {
			part := &s.parts[k]
			if s.lead.ID == slackID && len(part.Claims) > 0 {
				continue // It is empty.
			}
			part.Claims = append(part.Claims, others.Claims...)
			part.Kept.memos = append(part.Kept.memos, others.Kept.memos...)
		}
	default:
		s.parts = append(s.parts, others)
	}
	return s.parts
}

// gainWithout guesses what a split gains without a refresh, in the mean of those that it would take to
// close the cell. The best alone would mislead, since it can be made only once.
func (s *Searcher) gainWithout() float64 {
	var best [8]float64 // in falling order
	for _, c := range s.candidates {
		for k, direct := len(best)-1, c.Direct; k >= 0 && direct > best[k]; k-- {
			if k+1 < len(best) {
				best[k+1] = best[k]
			}
			best[k] = direct
		}
	}
	sum := 0.0
	for k, direct := range best {
		sum += s.ledger.directYield() * direct
		if sum > excess(s.lead.lane) {
			return sum / float64(k+1)
		}
	}
	return sum / float64(len(best))
}

// keepOpen drops the goals that the caller has settled, and reports whether any is left.
func (s *Searcher) keepOpen(isOpen func(id int) bool) bool {
	led := s.lead.ID
	s.goals = slices.DeleteFunc(s.goals, func(g goal) bool { return g.ID != slackID && !isOpen(g.ID) })
	if len(s.goals) > 0 && s.lead.ID != led {
		s.blame()
	}
	return len(s.goals) > 0
}

// others returns the entered cell as a part for the goals that do not lead.
func (s *Searcher) others() Part {
	if len(s.goals) == 1 {
		return Part{}
	}
	kept := s.kept
	kept.memos = nil
	part := Part{Path: s.path, Kept: &kept}
	for _, g := range s.goals[1:] {
		part.Claims = append(part.Claims, Claim{g.ID, g.lane.Bound})
		kept.memos = append(kept.memos, memo{g.ID, g.lane.Memo()})
	}
	return part
}

// leave adds a part, on which a lane of the leading goal holds.
func (s *Searcher) leave(path *bound.Path, l *relax.Lane, kind int, owed float64, stalled bool) {
	kept := s.kept
	kept.memos = nil
	kept.owed[kind] += owed
	kept.stalled = stalled
	if !(l.Bound < s.lead.Enough) {
		kept.memos = []memo{{s.lead.ID, l.Memo()}}
	}
	s.parts = append(s.parts, Part{path, s.appendClaims(nil, l), &kept})
}

// clipShare is the least share of a split's gain for which a clip takes its place.
const clipShare = 0.15

// mostRecordedClips keeps a certificate in step with its search. Each clip takes a whole bound there,
// and a category may have thousands.
const mostRecordedClips = 64

// clip cuts off the parts of axes that the cell's own bound settles, if that gains about as much as a
// split. It leaves one open part, where a split leaves two.
func (s *Searcher) clip(perSplit float64) bool {
	if !s.kept.refresh {
		return false
	}
	s.clips = s.solver.Clips(s.clips[:0], s.cell, s.lead.lane, s.lead.Enough)
	if s.lead.Record != nil {
		s.clips = s.clips[:min(len(s.clips), mostRecordedClips)]
	}
	owed := 0.0
	for _, c := range s.clips {
		owed += c.Indirect
	}
	if !(s.ledger.indirectYield(axisSplit)*owed > clipShare*perSplit) {
		return false
	}
	path := s.path
	for _, c := range s.clips {
		part := Part{Path: &bound.Path{Split: c.Split, Before: path}, Claims: []Claim{{s.lead.ID, c.Bound}}}
		if s.lead.Record != nil {
			lemma := s.cell.Lemma(s.lead.lane)
			lemma.Path, lemma.Bound = part.Path, c.Bound
			s.lead.Record(lemma)
		}
		s.parts = append(s.parts, part)
		c.Above = !c.Above
		path = &bound.Path{Split: c.Split, Before: path}
	}
	s.leave(path, s.lead.lane, axisSplit, owed, false)
	return true
}
