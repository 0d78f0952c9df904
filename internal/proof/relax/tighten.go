package relax

import (
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/cpu/parallel"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Rows narrows the ranges of open units. Each end of a range is the bound of a lane, called a row, which
// is kept: it starts the next cell's search, and says which relaxations make that range wide.
type Rows struct {
	// Record, if it is set, gets each bound that narrows a range.
	Record func(Lemma)

	cell    *Cell
	lanes   []*Lane // by cut key, from the first unit
	keeps   []bool  // by block: whether its lanes are kept
	workers []*rowWorker
	loop    parallel.Loop

	// The block in hand.
	ctx    context.Context
	plan   Schedule
	direct bool // It reads only axes, so that there is nothing to search for.
	ends   []cut
	lemmas []Lemma // by end; only Bound is set unless they are recorded
}

type rowWorker struct {
	Solver
	batch, better []*Lane
	multipliers   [Batch][]float32
}

// keptRowBytes limits the memory of one thread's rows. The rows of further blocks start afresh each time.
const keptRowBytes = 48 << 20

// NewRows returns rows for a cell's scratch, which several threads share out.
func (c *Cell) NewRows(threads int) *Rows {
	n := c.net
	r := &Rows{cell: c, lanes: make([]*Lane, 2*(n.width-n.firstUnit)), keeps: make([]bool, len(n.blocks))}
	bytes := 0
	for k := firstUnitBlock; k < len(n.blocks); k++ {
		const perColumn = 20 // a lane's turns and its loss
		b := &n.blocks[k]
		bytes += 2 * b.count * perColumn * (n.rowEnd(b) - n.firstUnit + mostSplitAxes)
		r.keeps[k] = bytes <= keptRowBytes
	}
	for range threads {
		r.workers = append(r.workers, new(rowWorker))
	}
	return r
}

// Work counts about the multiplications that were done.
func (r *Rows) Work() (work int) {
	for _, w := range r.workers {
		work += w.Work
	}
	return work
}

// rowEnd returns the column before which lie all the units that the rows of a block depend on.
func (n *Network) rowEnd(b *block) int {
	if len(n.Conditions) > 0 {
		return n.width
	}
	end := n.firstUnit
	for _, l := range b.links {
		end = max(end, n.blocks[l.source].to)
	}
	return end
}

// known returns the last lane of an end, which may be the network's, or nil.
func (r *Rows) known(end cut) *Lane {
	n := r.cell.net
	k := end.key() - 2*n.firstUnit
	if r.lanes[k] == nil && n.rows != nil {
		return n.rows[k]
	}
	return r.lanes[k]
}

// Tighten narrows the ranges of the network itself, on several threads, and reports whether its domain
// may hold a point. If ctx ends, it leaves the rest to interval arithmetic.
func (n *Network) Tighten(ctx context.Context, plan Schedule, threads int, record func(Lemma)) bool {
	c := n.NewCell()
	if !c.Enter(nil, nil) {
		return false
	}
	r := c.NewRows(threads)
	r.Record = record
	copy(r.lanes, n.rows)
	for k := firstUnitBlock; k < len(n.blocks); k++ {
		b := &n.blocks[k]
		n.encloseBlock(b)
		for j := b.from; j < b.from+b.count; j++ {
			c.ranges[j] = c.ranges[j].Intersect(n.ranges[j])
		}
		if !c.relax(b) || !r.tightenBlock(ctx, b, plan) {
			return false
		}
		for j := b.from; j < b.from+b.count; j++ {
			n.ranges[j] = c.ranges[j]
			n.forms[n.units[j].node].setValue(n.units[j].f.Enclose(c.ranges[j]))
		}
	}
	if plan.Steps > 0 { // A search that has not begun starts better from the next ranges.
		n.rows = r.lanes
	}
	return true
}

// Refresh narrows the cell's ranges that the splits after a place on its path may have changed, and
// reports whether the cell may hold a point.
func (r *Rows) Refresh(ctx context.Context, since *bound.Path, plan Schedule) bool {
	n := r.cell.net
	changed := make([]bool, len(n.blocks))
	for p := r.cell.path; p != since && p != nil; p = p.Before {
		if from, to := n.window(p.Split); from < to {
			changed[n.units[from].block] = true
		}
	}
	for k := firstUnitBlock; k < len(n.blocks); k++ {
		b := &n.blocks[k]
		if !slices.ContainsFunc(b.links, func(l link) bool { return changed[l.source] }) {
			continue
		}
		changed[k] = true
		if !r.tightenBlock(ctx, b, plan) {
			return false
		}
	}
	return true
}

func (r *Rows) tightenBlock(ctx context.Context, b *block, plan Schedule) bool {
	c := r.cell
	r.ctx, r.plan, r.ends = ctx, plan, r.ends[:0]
	r.direct = b.level == 1 && len(c.net.Conditions) == 0
	for j := b.from; j < b.from+b.count; j++ {
		if c.hull(j).isOpen() || c.net.everyUnit {
			r.ends = append(r.ends, cut{j, above}, cut{j, below})
		}
	}
	resize(&r.lemmas, len(r.ends))
	r.loop.Run(len(r.workers), (len(r.ends)+Batch-1)/Batch, rowTask{r})
	for i, end := range r.ends {
		z, limit := &c.ranges[end.column], float64(roundUp(r.lemmas[i].Bound))
		if r.Record != nil && r.lemmas[i].Objective != nil {
			r.Record(r.lemmas[i])
		}
		switch {
		case math.IsInf(r.lemmas[i].Bound, -1):
			return false
		case end.side == above:
			z.Hi = min(z.Hi, limit)
		default:
			z.Lo = max(z.Lo, -limit)
		}
	}
	return c.relax(b)
}

type rowTask struct{ *Rows }

// Do bounds one batch of ends.
func (r rowTask) Do(item, thread int) {
	const worthProving = 1.0 / 512 // of a range
	c, w, first := r.cell, r.workers[thread], item*Batch
	ends := r.ends[first:min(first+Batch, len(r.ends))]
	for i := range ends {
		r.lemmas[first+i] = Lemma{Bound: math.Inf(1)}
	}
	if r.ctx.Err() != nil {
		return
	}
	w.batch, w.better = w.batch[:0], w.better[:0]
	for i, end := range ends {
		l := r.lane(end)
		l.multipliers, l.Bound = w.multipliers[i], math.Inf(1)
		w.batch = append(w.batch, l)
	}
	if r.direct {
		for _, l := range w.batch {
			l.takeObjective(c.net)
		}
	} else {
		w.Improve(r.ctx, c, w.batch, r.plan, true)
	}
	for i, l := range w.batch {
		z := c.ranges[ends[i].column]
		if l.unitLosses == nil || l.Estimate() < z.Scale(outward[ends[i].side]).Hi-worthProving*z.Width() {
			w.better = append(w.better, l)
		}
	}
	w.Prove(c, w.better)
	for row, l := range w.better {
		w.noteLosses(c, row, l)
	}
	for i, l := range w.batch {
		r.lemmas[first+i].Bound = l.Bound
		if r.Record != nil && l.Bound < c.ranges[ends[i].column].Scale(outward[ends[i].side]).Hi {
			r.lemmas[first+i] = c.Lemma(l)
		}
		w.multipliers[i], l.multipliers = l.multipliers, nil
	}
}

// lane returns the row of an end.
func (r *Rows) lane(end cut) *Lane {
	c, n := r.cell, r.cell.net
	u, k := &n.units[end.column], end.key()-2*n.firstUnit
	if r.lanes[k] != nil {
		return r.lanes[k]
	}
	l := &Lane{Enough: math.Inf(-1)}
	if from := r.known(end); from != nil {
		l.copyFrom(from)
		l.unitLosses, l.axisLosses = slices.Clone(from.unitLosses), slices.Clone(from.axisLosses)
	} else {
		l.terms = []term{{column: end.column, weight: float32(outward[end.side])}}
		c.startTurns(l, n.rowEnd(&n.blocks[u.block]))
		if len(u.kinks) > 0 && !u.smooth && !n.everyUnit { // Beyond the outermost kinks no range is better than another.
			l.Enough = [2]float64{u.kinks[0], -u.kinks[len(u.kinks)-1]}[end.side]
		}
	}
	if r.keeps[u.block] {
		r.lanes[k] = l
	}
	return l
}

// reachedUnits returns how many columns, from the first unit, a lane depends on.
func (l *Lane) reachedUnits() int { return len(l.turns) * kernel.Chunk }
