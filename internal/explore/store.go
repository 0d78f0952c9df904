package explore

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
)

const (
	mostStored       = 256
	mostStoredValues = 1 << 27 // float64s, so 1 GiB
)

// store holds values under ids, and forgets the least recently used when it is full. The ids are
// random, so that a page left open never gets another run's model.
type store[T any] struct {
	noun  string
	mu    sync.Mutex
	items []stored[T] // the most recent last
	size  int
}

type stored[T any] struct {
	id    string
	value T
	size  int
}

func newStore[T any](noun string) *store[T] { return &store[T]{noun: noun} }

func (s *store[T]) put(value T, size int) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id = rand.Text()
	s.items, s.size = append(s.items, stored[T]{id, value, size}), s.size+size
	// The one before the newest stays too: it is on show until the new one has been drawn.
	for len(s.items) > mostStored || s.size > mostStoredValues && len(s.items) > 2 {
		s.takeAt(0)
	}
	return id
}

func (s *store[T]) get(id string) (value T, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.find(id)
	if i < 0 {
		return value, fmt.Errorf("the explorer no longer holds this %s: open it again", s.noun)
	}
	item := s.takeAt(i)
	s.items, s.size = append(s.items, item), s.size+item.size
	return item.value, nil
}

func (s *store[T]) drop(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.find(id); i >= 0 {
		s.takeAt(i)
	}
}

func (s *store[T]) find(id string) int {
	return slices.IndexFunc(s.items, func(item stored[T]) bool { return item.id == id })
}

func (s *store[T]) takeAt(i int) stored[T] {
	item := s.items[i]
	s.items, s.size = slices.Delete(s.items, i, i+1), s.size-item.size
	return item
}
