package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Task is the body of a loop. No two concurrent calls have the same thread, which counts from 0.
type Task interface {
	Do(item, thread int)
}

// Loop runs one loop at a time. The zero Loop is ready to use.
type Loop struct {
	mu      sync.Mutex
	task    Task // nil while no helper may join
	items   int
	threads int
	joined  int
	next    atomic.Int64
	working atomic.Int32
}

const mostHelpers = 256

var (
	invitations = make(chan *Loop, mostHelpers)
	helpers     atomic.Int32
)

// Run calls task.Do for each item from 0 to items−1, on at most the given number of threads.
// The caller is one of them, so it never waits for a helper that is busy elsewhere.
func (l *Loop) Run(threads, items int, task Task) {
	if threads = min(threads, items); threads <= 1 {
		for item := range items {
			task.Do(item, 0)
		}
		return
	}
	l.mu.Lock()
	l.task, l.items, l.threads, l.joined = task, items, threads, 0
	l.next.Store(0)
	l.mu.Unlock()
	l.invite(min(threads, runtime.GOMAXPROCS(0), mostHelpers) - 1)
	l.work(task, items, 0)

	l.mu.Lock()
	l.task = nil
	l.mu.Unlock()
	for l.working.Load() > 0 {
		runtime.Gosched()
	}
}

func (l *Loop) invite(n int) {
	for have := helpers.Load(); int(have) < n; have = helpers.Load() {
		if helpers.CompareAndSwap(have, have+1) {
			go help()
		}
	}
	for range n {
		select {
		case invitations <- l:
		default:
		}
	}
}

func (l *Loop) work(task Task, items, thread int) {
	for item := int(l.next.Add(1)) - 1; item < items; item = int(l.next.Add(1)) - 1 {
		task.Do(item, thread)
	}
}

// join does nothing if the invitation is stale.
func (l *Loop) join() {
	l.mu.Lock()
	if l.task == nil || l.joined+1 >= l.threads {
		l.mu.Unlock()
		return
	}
	l.joined++
	l.working.Add(1)
	task, items, thread := l.task, l.items, l.joined
	l.mu.Unlock()
	l.work(task, items, thread)
	l.working.Add(-1)
}

// help stays awake for a moment after each loop, since loops come in quick succession.
func help() {
	const patience = 500 * time.Microsecond
	for loop := range invitations {
		loop.join()
		for idle := time.Now(); len(invitations) == 0 && time.Since(idle) < patience; {
			runtime.Gosched()
		}
	}
}
