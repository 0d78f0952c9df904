package explore

import (
	"container/list"
	"crypto/rand"
	"fmt"
	"sync"
)

const (
	mostStoredValues  = 1 << 27 // float64s, so 1 GiB
	leastStoredValues = 1 << 11 // what even the smallest counts for
)

// store holds values under ids, and forgets the least recently used when it is full. The ids are
// random, so that a page left open never gets another run's model.
type store[T any] struct {
	noun  string
	mu    sync.Mutex
	order list.List // of stored[T], the most recent last
	byID  map[string]*list.Element
	size  int
}

type stored[T any] struct {
	id    string
	value T
	size  int
}

func newStore[T any](noun string) *store[T] {
	return &store[T]{noun: noun, byID: map[string]*list.Element{}}
}

func (s *store[T]) put(value T, size int) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, size = rand.Text(), max(size, leastStoredValues)
	s.byID[id] = s.order.PushBack(stored[T]{id, value, size})
	s.size += size
	// The one before the newest stays too: it is on show until the new one has been drawn.
	for s.size > mostStoredValues && s.order.Len() > 2 {
		s.remove(s.order.Front())
	}
	return id
}

func (s *store[T]) get(id string) (value T, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	element := s.byID[id]
	if element == nil {
		return value, fmt.Errorf("the explorer no longer holds this %s: open it again", s.noun)
	}
	s.order.MoveToBack(element)
	return element.Value.(stored[T]).value, nil
}

func (s *store[T]) drop(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if element := s.byID[id]; element != nil {
		s.remove(element)
	}
}

func (s *store[T]) remove(element *list.Element) {
	item := s.order.Remove(element).(stored[T])
	delete(s.byID, item.id)
	s.size -= item.size
}
