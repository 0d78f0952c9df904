package certificate

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Name says that a node's argument is Factor times that of a certificate's unit, plus Shift. The zero Name
// is that of a node that the checker follows through by itself.
type Name struct {
	Unit          int
	Factor, Shift float64
}

// Steps is a [bound.Log] in the format of a certificate.
type Steps struct {
	Bytes []byte
	// Name names a graph's node, or from [bound.Graph.Nodes] on an output.
	Name func(node int) Name

	list list
}

// list is entries that each start with the step from the last one's place.
type list struct {
	bytes       []byte
	count, last int
}

func (l *list) add(place int, numbers ...float64) {
	l.bytes = binary.AppendVarint(l.bytes, int64(place-l.last))
	for _, x := range numbers {
		l.bytes = appendNumber(l.bytes, x)
	}
	l.count, l.last = l.count+1, place
}

// moveTo appends the list with its length, and empties it.
func (l *list) moveTo(bytes []byte) []byte {
	bytes = append(binary.AppendUvarint(bytes, uint64(l.count)), l.bytes...)
	*l = list{bytes: l.bytes[:0]}
	return bytes
}

func appendPlaces(bytes []byte, places []int) []byte {
	var l list
	for _, place := range places {
		l.add(place)
	}
	return l.moveTo(bytes)
}

// appendNumber leaves out the bytes of 0 that end a float64. Any number is sound, so 0 stands in for one
// that is not finite.
func appendNumber(bytes []byte, x float64) []byte {
	word := math.Float64bits(x)
	if x == 0 || x-x != 0 {
		word = 0
	}
	count := 8 - bits.TrailingZeros64(word)/8
	bytes = binary.BigEndian.AppendUint64(append(bytes, byte(count)), word)
	return bytes[:len(bytes)-8+count]
}

func (s *Steps) terms(terms []bound.Term) {
	for _, t := range terms {
		if name := s.Name(t.Node); name.Factor != 0 {
			s.list.add(name.Unit, t.Weight*name.Factor)
		}
	}
	s.Bytes = s.list.moveTo(s.Bytes)
}

// Intervals implements [bound.Log].
func (s *Steps) Intervals() { s.Bytes = append(s.Bytes, 'i') }

// Slopes implements [bound.Log].
func (s *Steps) Slopes(slopes []bound.UnitSlopes) {
	for _, u := range slopes {
		if name := s.Name(u.Node); name.Factor != 0 {
			s.list.add(name.Unit, u.Above, u.Below)
		}
	}
	if s.list.count > 0 {
		s.Bytes = s.list.moveTo(append(s.Bytes, 's'))
	}
}

// Bound implements [bound.Log].
func (s *Steps) Bound(objective, multipliers []bound.Term, cuts []lp.Dual) {
	s.Bytes = append(s.Bytes, 'b')
	s.terms(objective)
	s.terms(multipliers)
	for _, dual := range cuts {
		s.list.add(dual.Cut, dual.Weight)
	}
	s.Bytes = s.list.moveTo(s.Bytes)
}

// Cut implements [bound.Log].
func (s *Steps) Cut(objective []bound.Term) {
	s.Bytes = append(s.Bytes, 'c')
	s.terms(objective)
}

// Keep implements [bound.Log].
func (s *Steps) Keep(cuts []int) { s.Bytes = appendPlaces(append(s.Bytes, 'k'), cuts) }

// Split is one side of a cut through a cell, at a unit's argument.
type Split struct {
	Unit  int
	At    float64
	Above bool
}

// Split returns a split of a node that has this name.
func (n Name) Split(s bound.Split) Split {
	return Split{n.Unit, (s.At - n.Shift) / n.Factor, s.Above == (n.Factor > 0)}
}

// step returns the step that sets this side of the split aside.
func (s Split) step() []byte {
	var l list
	l.add(s.Unit, s.At)
	if s.Above {
		return l.moveTo([]byte{'>'})
	}
	return l.moveTo([]byte{'<'})
}
