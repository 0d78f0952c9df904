package bound

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
)

// Keep returns the cell, for its parts to start from.
func (b *Bounder) Keep() *Cell {
	defer b.logKeep()
	c := b.cell
	c.lo, c.hi, c.phase, c.limits = slices.Clone(c.lo), slices.Clone(c.hi), slices.Clone(c.phase), slices.Clone(c.limits)
	if c.system == nil {
		c.ranges, c.limits = nil, nil
		return &c
	}
	c.cuts = b.neededCuts()
	settled := 0
	for _, v := range c.system.nodes {
		if c.phase[v] != open {
			settled++
		}
	}
	// Waiting until a quarter of the units has settled also makes the systems along a path shrink
	// geometrically, which bounds their memory.
	if settled -= len(c.limits); !b.fresh && 4*settled <= len(c.system.nodes) {
		c.ranges = slices.Clone(c.ranges)
		return &c
	}
	var places []int
	c.system, places = b.compact()
	c.ranges = make([]interval.Interval, len(places))
	for u, place := range places {
		c.ranges[u] = b.cell.ranges[place]
	}
	for i, l := range c.limits {
		c.limits[i].unit, _ = slices.BinarySearch(places, l.unit)
	}
	return &c
}

// neededCuts leaves out the cuts that no longer touch the cell. To drop one is always sound.
func (b *Bounder) neededCuts() []float64 {
	form := resize(&b.form, 1+len(b.cell.lo))
	cuts := make([]float64, 0, len(b.cuts)*len(form))
	b.logging.kept = b.logging.kept[:0]
	for k, state := range b.cuts {
		if !state.inherited {
			continue
		}
		if !state.used && b.few {
			for j, a := range b.lp.Form(k) {
				form[j] = -a
			}
			if b.lp.Maximize(form, 0) < 0 {
				continue
			}
		}
		cuts, b.logging.kept = append(cuts, b.lp.Form(k)...), append(b.logging.kept, k)
	}
	return cuts
}

// compact returns the system without the units whose phase is known or that nothing needs, and
// the old place of each unit that stays.
func (b *Bounder) compact() (*system, []int) {
	old, d := b.cell.system, len(b.cell.lo)
	units := len(old.nodes)
	stays := resize(&b.stays, units)
	clear(stays)
	for _, limit := range b.cell.limits {
		stays[limit.unit] = true
	}
	// From the outputs down, rewrite the rows that stay, and see which columns they use.
	rewritten, errs := resize(&b.rewritten, old.entries()), resize(&b.errs, len(old.errs))
	starts, counts := make([]int, len(old.levels)), make([]int, len(old.levels))
	copy(errs, old.errs)
	at := 0
	for k, l := range slices.Backward(old.levels) {
		rows := b.rows[:0]
		for u := l.first; u < l.first+l.count; u++ {
			if u >= units || stays[u] {
				copy(rewritten[at+len(rows)*l.width:], l.row(u-l.first))
				rows = append(rows, u)
			}
		}
		forms := rewritten[at:][:len(rows)*l.width]
		b.eliminate(k, forms, rows, errs)
		for r := range rows {
			for u, c := range forms[r*l.width+1+d : (r+1)*l.width] {
				if c != 0 {
					stays[u] = true
				}
			}
		}
		b.rows, starts[k], counts[k], at = rows, at, len(rows), at+len(forms)
	}
	places, nodes := make([]int, 0, units), make([]int32, 0, units)
	for u, stay := range stays {
		if stay {
			places, nodes = append(places, u), append(nodes, old.nodes[u])
		}
	}
	s := newSystem(d, nodes, counts)
	reach := resize(&b.newReach, 1+d)
	copy(reach, b.reach)
	next := 0
	for k, l := range old.levels {
		if counts[k] == 0 {
			continue
		}
		to := &s.levels[next]
		next++
		for r := range to.count {
			u, from, row := to.first+r, rewritten[starts[k]+r*l.width:], to.row(r)
			copy(row[:1+d], from)
			for j, place := range places[:to.first] {
				row[1+d+j] = from[1+d+place]
			}
			if u >= len(places) {
				s.errs[u] = errs[units+r]
				s.measure(u, row, reach)
			} else {
				s.errs[u] = errs[places[u]]
				reach = append(reach, b.unitReach(places[u], s.measure(u, row, reach)))
			}
		}
	}
	b.newReach = reach
	s.findGaps()
	return s, places
}

// eliminate rewrites forms of level k without the units whose phase is known, and adds the
// rounding to the errors of their rows.
func (b *Bounder) eliminate(k int, forms []float64, rows []int, errs []float64) {
	s, width := b.cell.system, b.cell.system.levels[k].width
	own := resize(&b.own, len(rows)) // what the rows' own entries add, once anything is added to them
	for r, u := range rows {
		own[r] = s.slack[u] - s.errs[u]
	}
	for _, l := range slices.Backward(s.levels[:k]) {
		factors, touched := resize(&b.factors, len(rows)*l.count), false
		clear(factors)
		for j, v := range s.nodes[l.first:][:l.count] {
			phase := b.cell.phase[v]
			if phase == open {
				continue
			}
			piece, slack := b.g.nodes[v].pieces[phase], s.slack[l.first+j]
			cost := (math.Abs(piece.Slope)*slack + s.gamma*math.Abs(piece.Intercept)) * (1 + s.gamma)
			exactlyZero := piece.Intercept == 0 && (piece.Slope == 0 || slack == 0)
			for r, u := range rows {
				entry := &forms[r*width+l.width+j]
				if c := *entry; c != 0 && !exactlyZero {
					factors[r*l.count+j], touched = c*piece.Slope, true
					forms[r*width] += c * piece.Intercept
					errs[u] += math.Abs(c)*cost + own[r] + lp.Underflow
					own[r] = 0
				}
				*entry = 0
			}
		}
		if touched {
			addProduct(forms, width, factors, len(rows), l)
		}
	}
}
