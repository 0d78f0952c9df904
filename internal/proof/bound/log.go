package bound

// This file writes down a bounder's reasoning, so that a checker can follow it without the linear programs
// and the compacted systems. A checker that is given the same slopes and multipliers gets the same forms,
// less the slack.

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// Log takes steps of a proof, as docs/certificates.md describes them, and keeps no slice. An objective is
// a sum of nodes' arguments, where node [Graph.Nodes]+k stands for output k.
type Log interface {
	Intervals()
	Slopes([]UnitSlopes)
	Bound(objective, multipliers []Term, cuts []lp.Dual)
	Cut(objective []Term)
	Keep(cuts []int)
}

// UnitSlopes is the slopes of the lines above and below a node's activation.
type UnitSlopes struct {
	Node         int
	Above, Below float64
}

// logging is what a bounder keeps only for its log.
type logging struct {
	logged           []float64 // by unit: the lower slope that the log has
	attempts, blamed []attempt // one for each of the objective's cuts, and of its blamed ones
	mixed            []lp.Dual // show that the first attempts cannot all be at least 0, if they did
	changes          []UnitSlopes
	terms            []Term
	kept             []int
}

// attempt is the best form that upper found for a sum of outputs.
type attempt struct {
	sum    []Term
	bound  float64
	lowers []float64 // by unit
	duals  []lp.Dual
}

// logEntry starts the log of a whole domain. The checker knows the choices, so their cuts only hold a place.
func (b *Bounder) logEntry() {
	if b.Log == nil {
		return
	}
	b.Log.Keep(nil)
	for range len(b.cell.cuts) / (1 + len(b.cell.lo)) {
		b.Log.Cut(nil)
	}
}

func (b *Bounder) logLines(l *level) {
	s, g := b.cell.system, &b.logging
	resize(&g.logged, len(s.nodes))
	g.changes = g.changes[:0]
	for u := l.first; u < l.first+l.count; u++ {
		if g.logged[u] = b.lines[u][below].slope; b.g.nodes[s.nodes[u]].f != (op.Func{}) {
			g.changes = append(g.changes, UnitSlopes{int(s.nodes[u]), b.lines[u][above].slope, g.logged[u]})
		}
	}
	b.Log.Slopes(g.changes)
}

func (b *Bounder) one(node int, sign float64) []Term {
	b.logging.terms = append(b.logging.terms[:0], Term{node, sign})
	return b.logging.terms
}

// noted returns the bound on ±a node's argument that the linear program has just given, and logs it if it
// is better than a known one.
func (b *Bounder) noted(node int, sign, known, bound float64) float64 {
	if b.Log != nil && bound < known {
		logBound(b.Log, b.one(node, sign), bound, b.lp.Duals())
	}
	return bound
}

func logBound(log Log, objective []Term, bound float64, duals []lp.Dual) {
	if math.IsInf(bound, -1) { // The duals then show that the cuts leave nothing.
		objective = nil
	}
	log.Bound(objective, nil, duals)
}

// noteAttempt keeps the form that upper has just put at a place among the objective's cuts.
func (b *Bounder) noteAttempt(place int, sum []Term, bound float64) {
	g := &b.logging
	a := &resize(&g.attempts, place+1)[place]
	a.sum, a.lowers, a.duals = a.sum[:0], a.lowers[:0], append(a.duals[:0], b.lp.Duals()...)
	for _, t := range sum {
		a.sum = append(a.sum, Term{len(b.g.nodes) + t.Node, t.Weight})
	}
	for _, lines := range b.lines {
		a.lowers = append(a.lowers, lines[below].slope)
	}
	a.bound, g.mixed = bound, nil
}

// turnTo gives a log, which has some lower slopes, those of an attempt.
func (b *Bounder) turnTo(log Log, logged []float64, a *attempt) {
	g := &b.logging
	g.changes = g.changes[:0]
	for u, slope := range a.lowers {
		if slope != logged[u] {
			g.changes = append(g.changes, UnitSlopes{int(b.cell.system.nodes[u]), b.lines[u][above].slope, slope})
			logged[u] = slope
		}
	}
	log.Slopes(g.changes)
}

func (b *Bounder) logCut(a *attempt) {
	b.turnTo(b.Log, b.logging.logged, a)
	b.Log.Cut(a.sum)
}

// Explain writes the steps behind the last bound of [Bounder.Upper] or [Bounder.Margin]. They follow those
// that the bounder's own Log has so far, and leave that as it is.
func (b *Bounder) Explain(log Log) {
	g := &b.logging
	if b.cell.system == nil {
		log.Intervals()
		return
	}
	logged := slices.Clone(g.logged)
	if g.mixed == nil {
		best := &g.attempts[0]
		for k := range g.attempts {
			if g.attempts[k].bound < best.bound {
				best = &g.attempts[k]
			}
		}
		b.turnTo(log, logged, best)
		logBound(log, best.sum, best.bound, best.duals)
		return
	}
	for k := range g.attempts {
		b.turnTo(log, logged, &g.attempts[k])
		log.Cut(g.attempts[k].sum)
	}
	log.Bound(nil, nil, g.mixed)
}

// noteMixed keeps the duals by which mix found nothing. Its program has the outputs' cuts first.
func (b *Bounder) noteMixed() {
	g := &b.logging
	g.mixed = append([]lp.Dual{}, b.objective.joint.Duals()...)
	for k := range g.mixed {
		if dual := &g.mixed[k]; dual.Cut < len(g.attempts) {
			dual.Cut += len(b.cuts)
		} else {
			dual.Cut -= len(g.attempts)
		}
	}
}

// logKeep drops the cuts that a kept cell lacks. Without a system it has only those that it inherited.
func (b *Bounder) logKeep() {
	if b.Log == nil {
		return
	}
	g := &b.logging
	if b.cell.system == nil {
		g.kept = g.kept[:0]
		for k := range len(b.cell.cuts) / (1 + len(b.cell.lo)) {
			g.kept = append(g.kept, k)
		}
	}
	b.Log.Keep(g.kept)
}
