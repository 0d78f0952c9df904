package search

// lender lets a visit take more nodes from a best-first pool.
type lender[N any] interface {
	waiting() int
	lend(wanted func(N) bool) (task[N], bool)
}

// Waiting returns how many nodes [Step.TakeIf] could take.
func (s *Step[N, S, R]) Waiting() int {
	if s.lender == nil {
		return 0
	}
	return s.lender.waiting()
}

// TakeIf takes the foremost waiting node of a best-first search, if there is one and it is wanted.
// The visit must then settle or cover that node too. So one thread can visit nodes in batches, and share
// out each batch's work itself, with a result that does not depend on who did what. Wanted must be quick.
func (s *Step[N, S, R]) TakeIf(wanted func(N) bool) (node N, ok bool) {
	if s.lender == nil {
		return node, false
	}
	t, ok := s.lender.lend(wanted)
	s.share += t.Share
	return t.Node, ok
}

// loan is one thread's way to its engine's pool.
type loan[N, S, R any] struct {
	from *engine[N, S, R]
	to   *thread[N, S, R]
}

func (l loan[N, S, R]) waiting() int { //nolint:unused // The linter misses calls through a generic interface.
	l.from.mu.Lock()
	defer l.from.mu.Unlock()
	return l.from.pool.waiting
}

func (l loan[N, S, R]) lend(wanted func(N) bool) (task[N], bool) { //nolint:unused // The linter misses calls through a generic interface.
	l.from.mu.Lock()
	defer l.from.mu.Unlock()
	pool := &l.from.pool
	if pool.waiting == 0 || !wanted(pool.best.tasks[0].Node) {
		return task[N]{}, false
	}
	t, _, _ := pool.take()
	l.to.reported = append(l.to.reported, t)
	return t, true
}
