package table

import (
	"runtime/debug"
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
	if s.mustCopy() {
		values = slices.Concat(append(s.full, s.last)...)
	}
	s.full, s.last = nil, nil
	return values
}

func (s *store) mustCopy() bool { return s.full != nil || len(s.last) < cap(s.last)/2 }

// releaser hands the stores of a large table back to the system as they are copied, in at most
// eight collections. Left to its own pace, the collector would let the peak reach twice the table.
type releaser struct{ total, pending int }

func (r *releaser) copied(values int) {
	const fewest, shares = 2 << 20, 8
	if r.pending += values; r.pending >= max(fewest, r.total/shares) {
		debug.FreeOSMemory()
		r.pending = 0
	}
}
