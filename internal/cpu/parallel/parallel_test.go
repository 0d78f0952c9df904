package parallel

import (
	"sync"
	"testing"
)

// tally is not synchronised, so the race detector sees any two calls that share an item or a thread.
type tally struct{ byItem, byThread []int }

func (t *tally) Do(item, thread int) {
	t.byItem[item]++
	t.byThread[thread]++
}

func TestEachItemRunsOnce(t *testing.T) {
	var callers sync.WaitGroup
	for threads := 1; threads <= 4; threads++ {
		callers.Go(func() {
			var loop Loop
			for items := range 300 {
				task := &tally{make([]int, items), make([]int, threads)}
				loop.Run(threads, items, task)
				for item, calls := range task.byItem {
					if calls != 1 {
						t.Errorf("item %d of %d ran %d times on %d threads", item, items, calls, threads)
					}
				}
			}
		})
	}
	callers.Wait()
}
