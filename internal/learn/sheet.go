package learn

import "github.com/plica-nn/plica/internal/cpu/kernel"

// sheet has a number for each of some units in each row of a tile. It is written either by units
// or by rows, and turned when it is first read the other way.
type sheet[T kernel.Float] struct {
	tile              *tile[T]
	units, stride     int
	lines, rows       []T
	hasLines, hasRows bool
}

func (t *tile[T]) newSheet(units int) *sheet[T] {
	stride := kernel.Stride[T](units)
	return &sheet[T]{tile: t, units: units, stride: stride, lines: kernel.Make[T](units * tileRows), rows: kernel.Make[T](stride * tileRows)}
}

// byUnit returns a line for each unit.
func (s *sheet[T]) byUnit() []T {
	if !s.hasLines {
		kernel.Transpose(s.lines, s.tile.width, s.rows, s.stride, s.tile.rows, s.units)
		s.hasLines = true
	}
	return s.lines
}

// byRow returns the rows, which lie a stride apart.
func (s *sheet[T]) byRow() []T {
	if !s.hasRows {
		kernel.Transpose(s.rows, s.stride, s.lines, s.tile.width, s.units, s.tile.width)
		s.hasRows = true
	}
	return s.rows
}

// writeByUnit is byUnit for a caller who will set all of it.
func (s *sheet[T]) writeByUnit() []T {
	s.hasLines, s.hasRows = true, false
	return s.lines
}

// writeByRow is byRow for a caller who will set all of it.
func (s *sheet[T]) writeByRow() []T {
	s.hasLines, s.hasRows = false, true
	return s.rows
}

// editByUnit is byUnit for a caller who will change it.
func (s *sheet[T]) editByUnit() []T {
	s.byUnit()
	return s.writeByUnit()
}

// edit returns all the numbers, whichever way they lie, for a caller who treats them alike.
func (s *sheet[T]) edit() []T {
	if s.hasRows {
		return s.writeByRow()[:s.tile.rows*s.stride]
	}
	return s.lines[:s.units*s.tile.width]
}

// asIs returns the numbers without turning them, and the steps from one row and from one unit to the next.
func (s *sheet[T]) asIs() (values []T, rowStep, unitStep int) {
	if s.hasRows {
		return s.rows, s.stride, 1
	}
	return s.lines, 1, s.tile.width
}
