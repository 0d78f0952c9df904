package search

import (
	"container/heap"
	"container/list"
	"slices"
)

// slot is a place in the depth-first order: a waiting task, then a running one, then its results.
type slot[N, R any] struct {
	task    task[N]
	taken   bool
	done    bool
	results []R
}

// pool holds the tasks that no thread has: in depth-first order, or in a heap if best first.
type pool[N, R any] struct {
	slots    list.List
	best     *taskHeap[N]
	waiting  int
	buffered int // results in slots
}

func slotOf[N, R any](e *list.Element) *slot[N, R] { return e.Value.(*slot[N, R]) }

// add puts a task straight after a slot, or last if there is none.
func (p *pool[N, R]) add(t task[N], after *list.Element) {
	p.waiting++
	switch {
	case p.best != nil:
		heap.Push(p.best, t)
	case after == nil:
		p.slots.PushBack(&slot[N, R]{task: t})
	default:
		p.slots.InsertAfter(&slot[N, R]{task: t}, after)
	}
}

// mostBuffered bounds the results that wait for earlier ones, or for a slow consumer.
const mostBuffered = 8 * resultBatch

// take returns the foremost task and its slot, unless its results would have to wait too long.
func (p *pool[N, R]) take() (t task[N], place *list.Element, ok bool) {
	if p.waiting == 0 {
		return t, nil, false
	}
	if p.best != nil {
		p.waiting--
		return heap.Pop(p.best).(task[N]), nil, true
	}
	for place = p.slots.Front(); slotOf[N, R](place).taken; {
		place = place.Next()
	}
	if p.buffered > mostBuffered && place != p.slots.Front() {
		return t, nil, false
	}
	s := slotOf[N, R](place)
	t, s.task, s.taken = s.task, t, true
	p.waiting--
	return t, place, true
}

// close ends a running slot, which stays only to hold its results.
func (p *pool[N, R]) close(place *list.Element, results []R) {
	switch {
	case place == nil:
	case len(results) == 0:
		p.slots.Remove(place)
	default:
		*slotOf[N, R](place) = slot[N, R]{taken: true, done: true, results: results}
		p.buffered += len(results)
	}
}

// ready removes and returns the next results in order, if they have come. Once the search has
// ended there is nothing to wait for, so it passes over open slots.
func (p *pool[N, R]) ready(ended bool) []R {
	for place := p.slots.Front(); place != nil; place = place.Next() {
		if s := slotOf[N, R](place); s.done {
			p.slots.Remove(place)
			p.buffered -= len(s.results)
			return s.results
		}
		if !ended {
			break
		}
	}
	return nil
}

// tasks returns the waiting tasks.
func (p *pool[N, R]) tasks() []task[N] {
	tasks := make([]task[N], 0, p.waiting)
	if p.best != nil {
		return append(tasks, p.best.tasks...)
	}
	for place := p.slots.Front(); place != nil; place = place.Next() {
		if s := slotOf[N, R](place); !s.taken {
			tasks = append(tasks, s.task)
		}
	}
	return tasks
}

type taskHeap[N any] struct {
	tasks  []task[N]
	before func(a, b N) bool
	weigh  func(N) int
	weight int // of all the tasks
}

func (h *taskHeap[N]) Len() int           { return len(h.tasks) }
func (h *taskHeap[N]) Less(i, j int) bool { return h.before(h.tasks[i].Node, h.tasks[j].Node) }
func (h *taskHeap[N]) Swap(i, j int)      { h.tasks[i], h.tasks[j] = h.tasks[j], h.tasks[i] }

func (h *taskHeap[N]) Push(t any) {
	added := t.(task[N])
	h.tasks = append(h.tasks, added)
	h.weight += h.weigh(added.Node)
}

func (h *taskHeap[N]) Pop() any {
	last := len(h.tasks) - 1
	t := h.tasks[last]
	h.tasks = slices.Delete(h.tasks, last, last+1)
	h.weight -= h.weigh(t.Node)
	return t
}
