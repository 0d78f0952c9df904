// Package branch is the branch and bound over package relax: how hard to work at the root, where to
// split a cell, and when to narrow its units' ranges anew. Its choices affect only the speed of a proof.
package branch

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/plica-nn/plica/internal/proof/relax"
)

// round is one try at the root: a search for each end of each open unit's range, and then for each goal.
type round struct{ rows, goals relax.Schedule }

// rounds go from cheap to dear, and stop once every goal has enough.
var rounds = []round{
	{goals: relax.Schedule{Steps: 12, Rate: 0.4, Last: 0.1}},
	{relax.Schedule{Steps: 3, Rate: 0.5, Last: 0.3}, relax.Schedule{Steps: 24, Rate: 0.3, Last: 0.05}},
	{relax.Schedule{Steps: 12, Rate: 0.4, Last: 0.05}, relax.Schedule{Steps: 60, Rate: 0.3, Last: 0.02}},
}

// Root is a network whose ranges are narrowed only as far as some goal needs. It is safe for concurrent use.
type Root struct {
	mu     sync.Mutex
	net    *relax.Network
	done   int // rounds
	empty  bool
	record func(relax.Lemma)
}

// NewRoot takes a network over. Record, if it is set, gets each bound that narrows a unit's range.
func NewRoot(n *relax.Network, record func(relax.Lemma)) *Root { return &Root{net: n, record: record} }

// advance does the next round's work on the ranges.
func (r *Root) advance(ctx context.Context, threads int) {
	if r.done > 0 && ctx.Err() == nil {
		r.net = r.net.Compact()
	}
	r.empty = r.empty || !r.net.Tighten(ctx, rounds[r.done].rows, threads, r.record)
	r.done++
}

// Network returns the network after the last round, or nil if its domain holds no point.
func (r *Root) Network(ctx context.Context) *relax.Network {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.done < len(rounds) {
		r.advance(ctx, 1)
	}
	if r.empty {
		return nil
	}
	return r.net
}

// Bound bounds each aim on the whole domain. Unless ctx ends, what is kept is there for each open claim.
func (r *Root) Bound(ctx context.Context, aims []Aim, threads int) Part {
	r.mu.Lock()
	defer r.mu.Unlock()
	var part Part
	for _, aim := range aims {
		part.Claims = append(part.Claims, Claim{aim.ID, math.Inf(1)})
	}
	if r.done == 0 {
		r.advance(ctx, threads)
	}
	for r.boundOnce(ctx, aims, &part) && r.done < len(rounds) && ctx.Err() == nil {
		r.advance(ctx, threads)
	}
	return part
}

// boundOnce lowers the bounds that are not yet enough, and reports whether any still is not.
func (r *Root) boundOnce(ctx context.Context, aims []Aim, part *Part) (open bool) {
	var solver relax.Solver
	var left []int
	cell, kept := r.net.NewCell(), &Kept{net: r.net}
	empty := r.empty || !cell.Enter(nil, nil)
	for k := range aims {
		if empty {
			part.Claims[k].Bound = math.Inf(-1)
		} else if !(part.Claims[k].Bound < aims[k].Enough) {
			left = append(left, k)
		}
	}
	for batch := range slices.Chunk(left, relax.Batch) {
		var lanes []*relax.Lane
		for _, k := range batch {
			lanes = append(lanes, cell.NewLane(aims[k].Goal))
			aims[k].start(cell, lanes[len(lanes)-1])
		}
		solver.Improve(ctx, cell, lanes, rounds[r.done-1].goals, true)
		solver.Prove(cell, lanes)
		for i, k := range batch {
			aims[k].note(cell, lanes[i])
			claim := &part.Claims[k]
			claim.Bound = min(claim.Bound, lanes[i].Bound)
			if !(claim.Bound < aims[k].Enough) {
				kept.memos = append(kept.memos, memo{claim.ID, lanes[i].Memo()})
			}
		}
	}
	if r.done == len(rounds) {
		part.Kept = kept
	}
	return len(kept.memos) > 0
}
