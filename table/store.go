package table

import (
	"iter"
	"slices"
)

// store gathers an unknown number of values without the copies that a growing slice leaves behind.
type store struct {
	full [][]float64
	last []float64
}

// expect makes room for so many values in an empty store. If they fit, take copies nothing.
func (s *store) expect(values int) { s.last = make([]float64, 0, values) }

func (s *store) add(v float64) {
	if len(s.last) == cap(s.last) {
		s.grow()
	}
	s.last = append(s.last, v)
}

func (s *store) grow() {
	const smallest, largest = 16, 8 << 10
	s.full = append(s.full, s.last)
	s.last = make([]float64, 0, min(max(2*cap(s.last), smallest), largest))
}

// take returns the values in one slice, and empties the store.
func (s *store) take() []float64 {
	values := slices.Clip(s.last)
	if s.full != nil || len(s.last) < cap(s.last)/2 {
		values = slices.Concat(append(s.full, s.last)...)
	}
	s.full, s.last = nil, nil
	return values
}

// from yields the values after the first few, a block at a time.
func (s *store) from(skip int) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		for _, block := range append(slices.Clip(s.full), s.last) {
			passed := min(skip, len(block))
			skip -= passed
			if !yield(block[passed:]) {
				return
			}
		}
	}
}
