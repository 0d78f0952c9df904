package relax

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Prove sets each lane's Bound from the best multipliers that it has found. It holds whatever they are.
func (s *Solver) Prove(c *Cell, lanes []*Lane) {
	for batch := range slices.Chunk(lanes, Batch) {
		s.survey(c, batch)
		s.lanes = s.lanes[:0]
		for _, l := range batch {
			l.Bound = math.Inf(-1)
			if !l.isEmpty() {
				s.lanes = append(s.lanes, l)
			}
		}
		s.prove(c)
	}
}

// tally is a bound in plain floats, and what their rounding may have taken from it.
type tally struct{ sum, rounding float64 }

func (s *Solver) prove(c *Cell) {
	n := c.net
	var tallies [Batch]tally
	for r := range s.lanes {
		clearReached(s, n, s.exactA[r*s.stride:])
	}
	for k := len(n.blocks) - 1; k >= firstUnitBlock; k-- {
		b := &n.blocks[k]
		if s.reach[k] == unreached {
			continue
		}
		for r, l := range s.lanes {
			s.addUnits(c, b, r, l, &tallies[r])
		}
		for i := range b.links {
			l := &b.links[i]
			l.double.addProduct(s.exactA[l.from:], s.exactLambda[b.from:], len(s.lanes), s.stride, s.reach[k] == started)
		}
		s.count(k, b, 3*len(s.lanes))
	}
	for r, l := range s.lanes {
		t := tallies[r]
		t.sum += s.maximizeOnAxes(c, l, s.exactA[r*s.stride:])
		l.Bound = interval.AddUp(t.sum, interval.AddUp(t.rounding*(1+n.roundingShare()), lp.Underflow))
		switch {
		case !(math.Abs(t.sum)+t.rounding <= math.MaxFloat64):
			l.Bound = math.Inf(1)
		case l.Bound < c.least(l):
			l.Bound = math.Inf(-1)
		}
	}
}

// addUnits adds the terms of a block's units to a lane's bound, and widens their multipliers.
func (s *Solver) addUnits(c *Cell, b *block, r int, l *Lane, t *tally) {
	n := c.net
	for _, term := range l.terms {
		if b.holds(term.column) {
			s.objective[term.column] += float64(term.best)
			t.rounding += math.Abs(float64(term.best)) * n.cost[term.column]
		}
	}
	tried := -1
	if l.trial != nil {
		tried = l.trial.column
	}
	a, wide := s.exactA[r*s.stride:], s.exactLambda[r*s.stride:]
	sum, rounding := t.sum, t.rounding
	for i, multiplier := range l.multipliers[b.from-n.firstUnit:][:b.count] {
		j, lambda := b.from+i, float64(multiplier)
		wide[j] = lambda
		if lambda == 0 && a[j] == 0 && s.objective[j] == 0 {
			continue
		}
		h := c.hull(j)
		if j == tried {
			h = &l.trial.hull
		}
		sum += lambda*n.bias[j] + h.greatest(a[j], lambda-s.objective[j])
		rounding += math.Abs(lambda) * n.cost[j]
	}
	t.sum, t.rounding = sum, rounding
	for _, term := range l.terms {
		s.objective[term.column] = 0
	}
}

func (s *Solver) maximizeOnAxes(c *Cell, l *Lane, a []float64) (sum float64) {
	for j, z := range c.ranges[:c.net.plain] {
		if l.trial != nil && l.trial.column == j {
			z = l.trial.z
		}
		sum += max(a[j]*z.Lo, a[j]*z.Hi)
	}
	if c.net.ball != nil {
		onBall, _ := maximizeOnBall(&s.ball, c, l, a)
		sum = min(sum, onBall)
	}
	for k := range c.stops {
		sum += greatestStop(c.stopsOf(l, k), a)
	}
	return sum
}

// least bounds a lane's objective from below, by the ranges of its terms.
func (c *Cell) least(l *Lane) float64 {
	var sum interval.Interval
	for _, t := range l.terms {
		sum = sum.Add(c.ranges[t.column].Scale(float64(t.best)))
	}
	return sum.Lo
}

// Lemma is a proved bound, with all that it takes to check it: see the package's formula. The ranges in
// that formula are those of interval arithmetic, of the splits and conditions, and of the earlier lemmas
// whose paths lead to this one.
//
// A term's node is the graph's. From [bound.Graph.Nodes] on, they stand for the outputs, as units of the
// identity.
type Lemma struct {
	Path *bound.Path
	// Objective is a sum of arguments. One that is a unit's bounds its range, and any other is a goal.
	Objective []bound.Term
	// Bound is −∞ if the sum falls below the least value of the objective, so that there is no point.
	Bound       float64
	Multipliers []bound.Term // those that are not 0
}

// Lemma returns what [Solver.Prove] last showed of a lane.
func (c *Cell) Lemma(l *Lane) Lemma {
	n := c.net
	lemma := Lemma{Path: c.path, Bound: l.Bound}
	if l.trial != nil {
		lemma.Path = &bound.Path{Split: l.trial.split, Before: c.path}
	}
	for _, t := range l.terms {
		lemma.Objective = append(lemma.Objective, bound.Term{Node: n.units[t.column].node, Weight: float64(t.best)})
	}
	for k, multiplier := range l.multipliers {
		if node := n.units[n.firstUnit+k].node; multiplier != 0 && node > 0 {
			lemma.Multipliers = append(lemma.Multipliers, bound.Term{Node: node, Weight: float64(multiplier)})
		}
	}
	return lemma
}
