package prove

// This file lets a space hold a number that may be missing. The number keeps its coordinate, and a
// flag beside it is a choice. Two hinges then replace the number by its fill where the flag is set,
// exactly, so that the search still works on a box.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
)

func (s *space) addFlag(missing plica.Absence) {
	switch missing {
	case plica.NeverMissing:
		s.add(0, 0, 0, 0)
	case plica.AlwaysMissing:
		s.add(1, 1, 1, 1)
	case plica.MaybeMissing:
		s.addCategory(1, nil)
	}
}

// wire starts a graph with a model that reads the space's own inputs.
func (s *space) wire(model *plica.Model) wiring {
	b := bound.NewBuilder(len(s.lo))
	return wire(b, model, s.features(b))
}

// features returns the node of each feature of the space's inputs.
func (s *space) features(b *bound.Builder) []int {
	nodes := s.coordinates()
	for i, in := range s.inputs {
		if in.Flagged {
			nodes[s.first[i]] = s.filled(b, i, in.Fill)
		}
	}
	return nodes
}

// filled returns the node of a flagged number, with the given fill where it is missing.
func (s *space) filled(b *bound.Builder, input int, fill float64) int {
	x, flag := s.first[input], s.first[input]+1
	switch {
	case s.Hi[flag] == 0:
		return x
	case s.Lo[flag] == 1:
		return b.Sum(fill)
	}
	own := s.inputs[input].Fill
	above, below := s.hinges(b, input)
	filled := b.Sum(own, times(1, above), times(-1, below))
	return b.Sum(0, times(1, filled), times(fill, flag), times(-own, flag))
}

// hinges returns how far a number is above its own fill and below it, or 0 where it is missing.
func (s *space) hinges(b *bound.Builder, input int) (above, below int) {
	x, flag, fill := s.first[input], s.first[input]+1, s.inputs[input].Fill
	reach := interval.Interval{Lo: s.Lo[x], Hi: s.Hi[x]}.Shift(-fill).Mag()
	above = b.Unit(op.ReLU.Func(), -fill, times(1, x), times(-reach, flag))
	return above, b.Unit(op.ReLU.Func(), fill, times(-1, x), times(-reach, flag))
}

// mayMiss reports whether a number is missing in some rows of the space, and not in all.
func (s *space) mayMiss(input int) bool {
	flag := s.first[input] + 1
	return s.inputs[input].Flagged && s.Lo[flag] < s.Hi[flag]
}

func (s *space) hasFreeFlag() bool {
	for input := range s.inputs {
		if s.mayMiss(input) {
			return true
		}
	}
	return false
}

// given returns the part of a box where one number is not missing, since only there can it move.
func given(box plica.Box, input int) plica.Box {
	box = slices.Clone(box)
	if box[input].Missing == plica.MaybeMissing {
		box[input].Missing = plica.NeverMissing
	}
	return box
}

// spellBox names a box in a checkpoint's question. Stored checkpoints fix this spelling.
func spellBox(box plica.Box) string {
	sides := make([]string, len(box))
	for i, s := range box {
		sides[i] = fmt.Sprintf("{%v %v %v %v %v}", s.Min, s.Max, s.WidenMin, s.WidenMax, s.Levels)
		if s.Missing != plica.NeverMissing {
			sides[i] += fmt.Sprint("?", s.Missing)
		}
	}
	return "[" + strings.Join(sides, " ") + "]"
}
