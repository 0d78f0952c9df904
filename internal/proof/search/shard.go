package search

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Shard is part Index, counted from 0, of a search in Count parts. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// MaxShards is the most parts that a search may have.
const MaxShards = 100_000

// Check returns an error if there is no such shard.
func (s Shard) Check() error {
	switch {
	case s == Shard{}:
		return nil
	case s.Count < 1 || s.Count > MaxShards:
		return fmt.Errorf("a search has from 1 to %d shards, not %d", MaxShards, s.Count)
	case s.Index < 0 || s.Index >= s.Count:
		return fmt.Errorf("there is no shard %s: they are counted from 0 to %d", s, s.Count-1)
	}
	return nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// seed fills the pool with the roots, or with this shard's subtrees.
func (e *engine[N, S, R]) seed(ctx context.Context) error {
	top := make([]slot[N, R], len(e.job.Roots))
	for i, root := range e.job.Roots {
		top[i].task = task[N]{root, 1 / float64(len(top))}
	}
	if e.options.Shard.Count <= 1 {
		for _, s := range top {
			e.pool.add(s.task, nil)
		}
		return nil
	}
	top, err := e.expand(ctx, top)
	if err == nil {
		e.deal(top)
	}
	return err
}

// expand visits the tree level by level until it has enough subtrees. What is settled on the way
// belongs to shard 0.
func (e *engine[N, S, R]) expand(ctx context.Context, top []slot[N, R]) ([]slot[N, R], error) {
	var step Step[N, S, R]
	step.pause.Store(true)
	visitor := e.job.NewVisitor()
	open := len(top)
	wanted := e.job.Subtrees * e.options.Shard.Count
	growing := func() bool { return 0 < open && open < wanted && !step.stopped }
	// A tree that only ever grows one branch would otherwise be searched whole by every shard.
	const mostVisitsPerSubtree = 16
	for visits := 0; growing() && visits < mostVisitsPerSubtree*wanted; {
		var next []slot[N, R]
		for _, s := range top {
			if s.done || !growing() {
				next = append(next, s)
				continue
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if _, err := step.visit(visitor, s.task); err != nil {
				return nil, err
			}
			if err := ctx.Err(); err != nil {
				return nil, err // The visit may have been cut short, and the other shards' were not.
			}
			if len(step.results) > 0 {
				next = append(next, slot[N, R]{done: true, results: step.results})
				step.results = nil
			}
			for _, child := range step.pushed {
				next = append(next, slot[N, R]{task: child})
			}
			open += len(step.pushed) - 1
			visits++
		}
		top = next
	}
	e.stopped = step.stopped
	if e.options.Shard.Index == 0 || e.stopped {
		e.job.Merge(&e.state, step.State)
	}
	return top, nil
}

// deal keeps this shard's subtrees, and records a digest of them all.
func (e *engine[N, S, R]) deal(top []slot[N, R]) {
	shard, digest, name := e.options.Shard, sha256.New(), e.job.Name
	if name == nil {
		name = func(node N) string { return fmt.Sprint(node) }
	}
	var own []slot[N, R]
	dealt, total := 0, 0.0
	for _, s := range top {
		owner := 0
		if !s.done {
			// Each round starts one shard later, so that no shard gets all the left children.
			owner = (dealt + dealt/shard.Count) % shard.Count
			dealt++
			digest.Write(append([]byte(name(s.task.Node)), 0))
		}
		if owner == shard.Index {
			own = append(own, s)
			total += s.task.Share
		}
	}
	e.header.Split = hex.EncodeToString(digest.Sum(nil)[:8])
	for _, s := range own {
		if s.done {
			e.pool.close(e.pool.slots.PushBack(&s), s.results)
			e.announce()
			continue
		}
		if total > 0 {
			s.task.Share /= total
		}
		e.pool.add(s.task, nil)
	}
}
