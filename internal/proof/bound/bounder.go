package bound

import (
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// fewInputs is the most free inputs for which a cut narrows other units enough to repay a linear
// program for each of them.
const fewInputs = 24

// Bounder works on one cell at a time: enter it, ask for bounds, and keep it if it has to be
// split. It is not safe for concurrent use, and the zero Bounder is ready.
type Bounder struct {
	// Log, if it is set, gets all that is learnt of a cell's values. Its domain must have no ball.
	Log     Log
	logging logging

	g     *Graph
	cell  Cell
	lp    lp.Solver
	cuts  []cutState
	few   bool // the cell has few free inputs
	fresh bool // the cell's system is the graph's own, and is not yet shared

	units []unit
	lines [][2]line // by unit, with the slack in their offsets
	reach []float64 // by column

	values     []interval.Interval // by node, once a cell that has no system needs them
	centre     []float64
	hasCentre  bool
	objective  objective
	slopes     slopeLines
	conditions []condition
	ball       BallSolver
	weight     []float64 // by unit: how much the bounds that stay too loose depend on it

	// Scratch.
	forms, factors, form []float64
	rewritten, errs, own []float64
	newReach, spread     []float64
	rows                 []int
	stays                []bool
}

type cutState struct{ inherited, used bool }

type unit struct {
	// gap is how far the activation strays from a line on the cell, and loose how far apart the
	// affine bounds on its argument are. Both only steer the search.
	gap, loose float64
}

// Enter starts on the whole of a problem's domain, and reports whether it may hold a point.
func (b *Bounder) Enter(ctx context.Context, p *Problem) bool {
	b.g, b.cell = p.g, *p.root()
	b.logEntry()
	return b.tighten(ctx, b.cell.lay(), true) && b.require()
}

// EnterPart starts at the end of a path through a kept cell, and reports whether it may hold a point.
func (b *Bounder) EnterPart(ctx context.Context, parent *Cell, p *Path) bool {
	old, c := b.cell, &b.cell
	b.g, *c = parent.g, *parent
	c.lo, c.hi = append(old.lo[:0], c.lo...), append(old.hi[:0], c.hi...)
	c.phase, c.ranges = append(old.phase[:0], c.phase...), append(old.ranges[:0], c.ranges...)
	c.limits = append(old.limits[:0], c.limits...)
	const refreshEvery = 8
	return c.follow(p) && b.tighten(ctx, c.system == nil && c.lay(), p.Node < len(c.lo) || p.Before != parent.path || c.depth%refreshEvery == 0) && b.require()
}

// Cell returns the cell that is being worked on. It is valid until the next one is entered.
func (b *Bounder) Cell() *Cell { return &b.cell }

// tighten narrows each open unit's range, level by level, and relaxes it. If ctx ends, it leaves
// the rest to interval arithmetic.
func (b *Bounder) tighten(ctx context.Context, fresh, refresh bool) bool {
	c := &b.cell
	s, d := c.system, len(c.lo)
	b.hasCentre, b.fresh, b.few = false, fresh, c.freeInputs() <= fewInputs
	b.weight, b.objective.blamed, b.values = b.weight[:0], 0, nil
	b.slopes.forget()
	if b.Log != nil && fresh {
		b.Log.Intervals()
	}
	if s == nil {
		return true
	}
	b.lp.Reset(c.lo, c.hi)
	b.cuts = b.cuts[:0]
	for form := range slices.Chunk(c.cuts, 1+d) {
		b.addCut(form, true, false)
	}
	clear(resize(&b.weight, len(s.nodes)))
	resize(&b.units, len(s.nodes))
	resize(&b.lines, len(s.nodes))
	b.reach = append(b.reach[:0], c.reach...)
	for k := range s.levels {
		l := &s.levels[k]
		sizes := resize(&b.own, l.count)
		for i := 0; fresh && i < l.count; i++ {
			if sizes[i] = s.measure(l.first+i, l.row(i), b.reach); !(sizes[i] < lp.MaxSize) {
				c.system = nil
				return true
			}
		}
		if l == s.outputs() {
			break
		}
		if !b.narrow(k, b.few || fresh || refresh) {
			return false
		}
		for i := range l.count {
			bounded := b.relax(l.first + i)
			if fresh {
				b.reach = append(b.reach, b.unitReach(l.first+i, sizes[i]))
				bounded = bounded && b.reach[len(b.reach)-1] < lp.MaxSize
			}
			if !bounded || fresh && ctx.Err() != nil {
				c.system = nil
				return true
			}
		}
		if b.Log != nil {
			b.logLines(l)
		}
	}
	return true
}

// unitReach bounds a unit's column, given the size of its row.
func (b *Bounder) unitReach(u int, size float64) float64 {
	n, z := &b.g.nodes[b.cell.system.nodes[u]], b.cell.ranges[u]
	var reach float64
	if n.f.Kind() == op.ReLU {
		reach = max(z.Hi, 0)
	} else {
		reach = n.f.Enclose(z).Mag()
	}
	if b.cell.slopes {
		reach = max(reach, interval.MulUp(n.slopeRange(z).Mag(), size))
	}
	return reach
}

func (b *Bounder) addCut(form []float64, inherited, used bool) {
	b.lp.Cut(form)
	b.cuts = append(b.cuts, cutState{inherited, used})
}

// maximize bounds a form in the inputs on the cell.
func (b *Bounder) maximize(form []float64, enough float64) float64 {
	bound := b.lp.Maximize(form, enough)
	for _, dual := range b.lp.Duals() {
		b.cuts[dual.Cut].used = true
	}
	return min(bound, b.onBall(form))
}

// narrow turns the limits of level k into cuts, and if all is set bounds each open unit anew.
func (b *Bounder) narrow(k int, all bool) bool {
	c := &b.cell
	s, d := c.system, len(c.lo)
	l := &s.levels[k]
	rows := b.rows[:0]
	for u := l.first; u < l.first+l.count; u++ {
		b.units[u] = unit{}
		v := s.nodes[u]
		if c.phase[v] == open && !b.fresh {
			c.phase[v] = b.g.nodes[v].phaseOn(c.ranges[u])
		}
		if all && c.phase[v] == open || slices.ContainsFunc(c.limits, func(l limit) bool { return l.unit == u }) {
			rows = append(rows, u)
		}
	}
	b.rows = rows
	// Each unit has a form above its argument, and then one above minus its argument.
	forms := resize(&b.forms, 2*len(rows)*l.width)
	for r, u := range rows {
		upper, lower := forms[2*r*l.width:][:l.width], forms[(2*r+1)*l.width:][:l.width]
		for j, entry := range l.row(u - l.first) {
			upper[j], lower[j] = entry, -entry
		}
		upper[0] += s.slack[u]
		lower[0] += s.slack[u]
	}
	b.substitute(k, forms, 2*len(rows))
	formsOf := func(r int) (upper, lower []float64) {
		return forms[2*r*l.width:][:1+d], forms[(2*r+1)*l.width:][:1+d]
	}
	c.limits = slices.DeleteFunc(c.limits, func(limit limit) bool {
		r := slices.Index(rows, limit.unit)
		if r < 0 {
			return false
		}
		upper, lower := formsOf(r)
		affine := b.isAffine(limit.unit, upper, lower)
		if limit.sign < 0 {
			upper = lower
		}
		cut := resize(&b.form, len(upper))
		copy(cut, upper)
		cut[0] = interval.AddUp(cut[0], -limit.sign*limit.at)
		b.addCut(cut, affine || b.few, affine)
		if b.Log != nil {
			b.Log.Cut(b.one(int(s.nodes[limit.unit]), limit.sign))
		}
		return affine
	})
	for r, u := range rows {
		if upper, lower := formsOf(r); c.phase[s.nodes[u]] == open && !b.narrowUnit(u, upper, lower) {
			return false
		}
	}
	return true
}

// isAffine reports whether a unit's two forms differ by no more than rounding.
func (b *Bounder) isAffine(u int, upper, lower []float64) bool {
	apart := 0.0
	for j, reach := range b.cell.reach {
		apart += math.Abs(upper[j]+lower[j]) * reach
	}
	return apart <= 64*b.cell.system.slack[u]
}

func (b *Bounder) narrowUnit(u int, upper, lower []float64) bool {
	c := &b.cell
	v := int(c.system.nodes[u])
	n, z := &b.g.nodes[v], &c.ranges[u]
	switch {
	case c.system.slack[u] == 0:
		*z = z.Intersect(interval.Interval{})
		if b.Log != nil {
			b.Log.Bound(b.one(v, 1), nil, nil)
			b.Log.Bound(b.one(v, -1), nil, nil)
		}
	case !b.few:
		lo := -b.noted(v, -1, -z.Lo, b.lp.MaximizeOnBox(lower))
		hi := b.noted(v, 1, z.Hi, b.lp.MaximizeOnBox(upper))
		*z = z.Intersect(interval.Interval{Lo: lo, Hi: hi})
		*z = z.Intersect(interval.Interval{Lo: -b.onBall(lower), Hi: b.onBall(upper)})
	default:
		first, last := math.Inf(-1), math.Inf(1) // the outermost kinks, beyond which no bound is better
		if len(n.pieces) > 1 {
			first, last = n.pieces[0].To, n.pieces[len(n.pieces)-1].From
		}
		apart := func() float64 { return evaluate(upper, b.lp.Point()) + evaluate(lower, b.lp.Point()) }
		if z.Hi = min(z.Hi, b.noted(v, 1, z.Hi, b.maximize(upper, first))); z.Hi >= first && z.Lo <= z.Hi {
			loose := apart()
			z.Lo = max(z.Lo, -b.noted(v, -1, -z.Lo, b.maximize(lower, -last)))
			b.units[u].loose = (loose + apart()) / 2
		}
	}
	c.phase[v] = n.phaseOn(*z)
	return z.Lo <= z.Hi
}

// relax sets a unit's lines, and reports whether they are of a usable size.
func (b *Bounder) relax(u int) bool {
	s := b.cell.system
	n := &b.g.nodes[s.nodes[u]]
	var lines [2]line
	if phase := b.cell.phase[s.nodes[u]]; phase != open {
		piece := line{n.pieces[phase].Slope, n.pieces[phase].Intercept}
		lines = [2]line{piece, piece}
	} else if z := b.cell.ranges[u]; z.Mag() < lp.MaxSize {
		lines, b.units[u].gap = n.relax(z)
	} else {
		return false
	}
	b.lines[u] = [2]line{s.widen(u, lines[above], 1), s.widen(u, lines[below], -1)}
	return math.Abs(b.lines[u][above].offset)+math.Abs(b.lines[u][below].offset) < lp.MaxSize
}

// widen moves a line outward by all the rounding that its use can cause.
func (s *system) widen(u int, l line, outward float64) line {
	if l != (line{}) {
		l.offset += outward * (math.Abs(l.slope)*s.slack[u] + s.gamma*math.Abs(l.offset) + lp.Underflow)
	}
	return l
}

// substitute turns count forms of level k into forms in the inputs that are at least as large.
// It leaves in each unit's column the coefficient that the unit had when its turn came.
func (b *Bounder) substitute(k int, forms []float64, count int) {
	s := b.cell.system
	width := s.levels[k].width
	for k--; k >= 0 && count > 0; k-- {
		l := s.levels[k]
		factors, lines := resize(&b.factors, count*l.count), b.lines[l.first:][:l.count]
		for r := range count {
			form, out := forms[r*width:][:width], factors[r*l.count:][:len(lines)]
			offset := 0.0
			for j, c := range form[l.width:][:len(lines)] {
				line := &lines[j][side(c)]
				out[j] = c * line.slope
				offset += c * line.offset
			}
			form[0] += offset
		}
		addProduct(forms, width, factors, count, l)
	}
}
