package search

import (
	"cmp"
	"container/list"
	"context"
	"slices"
	"sync"
	"time"
)

// engine is one run. Whenever its lock is free, its state, its pool and the threads' reported tasks
// make up the whole search exactly once, so a checkpoint never has to stop a thread.
type engine[N, S, R any] struct {
	job     Job[N, S, R]
	options Options
	header  Record        // what the run's records begin with
	news    chan struct{} // tells the caller's goroutine of results

	mu      sync.Mutex
	wake    sync.Cond
	pool    pool[N, R]
	threads []*thread[N, S, R]
	busy    int
	hungry  int
	state   S
	done    float64
	stopped bool
	halted  bool
	err     error
}

type thread[N, S, R any] struct {
	step     Step[N, S, R]
	stack    []task[N] // the next task is last
	settled  float64
	place    *list.Element
	reported []task[N] // the stack as it was when the state was last merged
}

func newEngine[N, S, R any](job Job[N, S, R], options Options) *engine[N, S, R] {
	job.Dive = cmp.Or(job.Dive, 32)
	job.MaxOpen = cmp.Or(job.MaxOpen, 100_000)
	job.Subtrees = cmp.Or(job.Subtrees, 64)
	options.Every = cmp.Or(options.Every, 30*time.Second)
	e := &engine[N, S, R]{job: job, options: options, state: job.Start, news: make(chan struct{}, 1)}
	e.wake.L = &e.mu
	if job.Before != nil {
		e.pool.best = &taskHeap[N]{before: job.Before, weigh: job.Weigh}
		if job.Weigh == nil {
			e.pool.best.weigh = func(N) int { return 1 }
		}
	}
	for range options.Threads {
		t := new(thread[N, S, R])
		if job.Before != nil {
			t.step.lender = loan[N, S, R]{e, t}
		}
		e.threads = append(e.threads, t)
	}
	return e
}

// run starts the threads, and meanwhile delivers results, reports progress and saves checkpoints.
func (e *engine[N, S, R]) run(ctx context.Context) error {
	e.halted = e.stopped || ctx.Err() != nil
	defer context.AfterFunc(ctx, func() { e.halt(nil) })()
	var threads sync.WaitGroup
	for _, t := range e.threads {
		threads.Go(func() { e.work(t) })
	}
	ended := make(chan struct{})
	go func() { threads.Wait(); close(ended) }()
	defer e.halt(nil) // Emit may panic, or end its goroutine.

	const progressEvery = 200 * time.Millisecond
	ticker := time.NewTicker(min(progressEvery, e.options.Every))
	defer ticker.Stop()
	saved, wanted := time.Now(), true
	for {
		select {
		case <-e.news:
			wanted = wanted && e.deliver(false)
		case <-ticker.C:
			e.showProgress()
			if e.options.Checkpoint != "" && time.Since(saved) >= e.options.Every {
				if err := e.saveCheckpoint(); err != nil {
					e.halt(err)
				}
				saved = time.Now()
			}
		case <-ended:
			for wanted && e.pool.buffered > 0 {
				wanted = e.deliver(true)
			}
			e.mu.Lock()
			defer e.mu.Unlock()
			return e.err
		}
	}
}

// deliver emits the next batch of results, and reports whether more are wanted.
func (e *engine[N, S, R]) deliver(ended bool) bool {
	e.mu.Lock()
	results := e.pool.ready(ended)
	e.wake.Broadcast()
	e.mu.Unlock()
	for _, result := range results {
		if !e.job.Emit(result) {
			e.mu.Lock()
			e.stopped = true
			e.mu.Unlock()
			e.halt(nil)
			return false
		}
	}
	if results != nil {
		e.announce()
	}
	return true
}

func (e *engine[N, S, R]) announce() {
	select {
	case e.news <- struct{}{}:
	default:
	}
}

func (e *engine[N, S, R]) showProgress() {
	if e.job.Progress == nil && e.options.Checkpoint == "" {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.job.Progress != nil {
		e.job.Progress(e.snapshot().outcome())
	}
	e.pauseAll() // The threads report afresh for next time.
}

func (e *engine[N, S, R]) halt(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.haltLocked(err)
}

func (e *engine[N, S, R]) haltLocked(err error) {
	e.halted = true
	if e.err == nil {
		e.err = err
	}
	e.pauseAll()
	e.wake.Broadcast()
}

func (e *engine[N, S, R]) pauseAll() {
	for _, t := range e.threads {
		t.step.pause.Store(true)
	}
}

func (e *engine[N, S, R]) snapshot() snapshot[N, S] {
	tasks := e.pool.tasks()
	for _, t := range e.threads {
		tasks = append(tasks, t.reported...)
	}
	return snapshot[N, S]{State: e.state, Tasks: tasks, Done: e.done, Stopped: e.stopped}
}

func (e *engine[N, S, R]) work(t *thread[N, S, R]) {
	var visitor Visitor[N, S, R]
	for e.take(t) {
		if visitor == nil {
			visitor = e.job.NewVisitor()
		}
		for more := true; more; {
			more = e.report(t, e.dive(t, visitor))
		}
	}
}

// take waits for a task, and reports whether there was one.
func (e *engine[N, S, R]) take(t *thread[N, S, R]) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	for !e.halted && e.busy+e.pool.waiting > 0 {
		next, place, ok := e.pool.take()
		if ok {
			e.busy++
			t.stack = append(t.stack, next)
			t.reported = append(t.reported, next)
			t.place = place
			t.step.pause.Store(e.starving())
			return true
		}
		e.hungry++
		if e.starving() {
			e.pauseAll()
		}
		e.wake.Wait()
		e.hungry--
	}
	return false
}

func (e *engine[N, S, R]) starving() bool {
	return e.hungry > e.pool.waiting && e.pool.buffered <= mostBuffered
}

// dive visits nodes without the lock until there is a reason to report.
func (e *engine[N, S, R]) dive(t *thread[N, S, R], visitor Visitor[N, S, R]) error {
	for visits := 1; ; visits++ {
		last := len(t.stack) - 1
		next := t.stack[last]
		t.stack = slices.Delete(t.stack, last, last+1)
		settled, err := t.step.visit(visitor, next)
		t.settled += settled
		for _, child := range slices.Backward(t.step.pushed) {
			t.stack = append(t.stack, child)
		}
		diveIsOver := e.job.Before != nil && visits >= e.job.Dive
		if err != nil || len(t.stack) == 0 || t.step.stopped || t.step.Pause() || diveIsOver {
			return err
		}
	}
}

// report merges a thread's work, shares out its tasks, and says whether it still has any.
func (e *engine[N, S, R]) report(t *thread[N, S, R], err error) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	var zero S
	e.job.Merge(&e.state, t.step.State)
	e.done += t.settled
	t.step.State, t.settled = zero, 0
	e.stopped = e.stopped || t.step.stopped
	if e.stopped || err != nil {
		e.haltLocked(err)
	}

	// The bottom of the stack holds the largest subtrees, so those go to hungry threads. A stream
	// returns everything, so that all threads work near its front and few results wait.
	given := max(0, min(e.hungry-e.pool.waiting, len(t.stack)-1))
	if e.halted || e.job.Emit != nil || e.job.Before != nil && e.pool.best.weight < e.job.MaxOpen {
		given = len(t.stack)
	}
	for _, task := range t.stack[:given] {
		e.pool.add(task, t.place)
	}
	t.stack = slices.Delete(t.stack, 0, given)
	clear(t.reported)
	t.reported = append(t.reported[:0], t.stack...)
	t.step.pause.Store(e.starving())
	if len(t.stack) == 0 {
		e.busy--
		e.pool.close(t.place, t.step.results)
		t.step.results = nil
		if e.pool.buffered > 0 {
			e.announce()
		}
	}
	if e.hungry > 0 && (e.pool.waiting > 0 || e.busy == 0) {
		e.wake.Broadcast()
	}
	return len(t.stack) > 0
}
