package quant

import (
	"slices"
)

// Array is constants in flash.
type Array struct {
	Name   string
	Bits   int
	Signed bool
	Values []int
}

// Bytes returns the room that an array takes. A nil one takes none.
func (a *Array) Bytes() int {
	if a == nil {
		return 0
	}
	return len(a.Values) * a.Bits / 8
}

// counting returns an array of the narrowest unsigned type that holds its values.
func counting(name string, values []int) *Array {
	bits := 8
	for slices.Max(values)>>(bits-1) > 1 {
		bits *= 2
	}
	return &Array{Name: name, Bits: bits, Values: values}
}

// Storage is a program's constants as C keeps them. An array that is not needed is nil.
type Storage struct {
	// By input. Kinds is 0 for a number, 1 for a flagged one and 2 for a category.
	Mins, Maxes, Fills, Kinds *Array
	Layers                    []StoredLayer
	// Table k, from 1, is Entries[Starts[k−1]:Starts[k]].
	Entries, Starts       *Array
	ScoreMins, ScoreMaxes *Array
	// Buffers are the lengths of the two arrays that the layers take turns to fill.
	Buffers [2]int
}

// StoredLayer is a layer in the layout that takes the least room.
type StoredLayer struct {
	Layer
	Weights, Biases, Shifts *Array
	// In a dense layer these are nil. Otherwise a unit has Counts weights, whose inputs are either
	// consecutive from Firsts or listed in Columns.
	Counts, Firsts, Columns *Array
	// Each unit has the table Table, unless Tables lists them.
	Table  int
	Tables *Array
}

// Arrays lists a layer's arrays.
func (l StoredLayer) Arrays() []*Array {
	return present(l.Weights, l.Biases, l.Shifts, l.Counts, l.Firsts, l.Columns, l.Tables)
}

// Shared lists the arrays that belong to no layer.
func (s *Storage) Shared() []*Array {
	return present(s.Mins, s.Maxes, s.Fills, s.Kinds, s.Entries, s.Starts, s.ScoreMins, s.ScoreMaxes)
}

func present(arrays ...*Array) []*Array {
	return slices.DeleteFunc(arrays, func(a *Array) bool { return a == nil })
}

func bytesOf(arrays []*Array) (bytes int) {
	for _, a := range arrays {
		bytes += a.Bytes()
	}
	return bytes
}

// Flash returns the bytes of all constants.
func (s *Storage) Flash() int {
	bytes := bytesOf(s.Shared())
	for _, l := range s.Layers {
		bytes += bytesOf(l.Arrays())
	}
	return bytes
}

// Stack returns the bytes of the arrays of one call.
func (s *Storage) Stack() int { return 2 * (s.Buffers[0] + s.Buffers[1]) }

// Storage lays the program's constants out.
func (p *Program) Storage() *Storage {
	s := &Storage{
		Mins:       int16s("in_min", p.Inputs, func(in Input) int16 { return in.Min }),
		Maxes:      int16s("in_max", p.Inputs, func(in Input) int16 { return in.Max }),
		ScoreMins:  int16s("out_min", p.Scores, func(s Scale) int16 { return s.Min }),
		ScoreMaxes: int16s("out_max", p.Scores, func(s Scale) int16 { return s.Max }),
		Buffers:    [2]int{p.Layers[0].Inputs},
	}
	if slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.Fill != Missing }) {
		s.Fills = int16s("in_fill", p.Inputs, func(in Input) int16 { return in.Fill })
	}
	if kinds := kindsOf(p.Inputs); slices.Max(kinds) > 0 {
		s.Kinds = counting("in_kind", kinds)
	}
	for k, l := range p.Layers {
		s.Layers = append(s.Layers, storeLayer(l))
		s.Buffers[(k+1)%2] = max(s.Buffers[(k+1)%2], len(l.Units))
	}
	if p.Tables != nil {
		s.Entries = &Array{Name: "entries", Bits: 16}
		starts := []int{0}
		for _, table := range p.Tables {
			for _, entry := range table {
				s.Entries.Values = append(s.Entries.Values, int(entry))
			}
			starts = append(starts, len(s.Entries.Values))
		}
		s.Starts = counting("starts", starts)
	}
	return s
}

func int16s[T any](name string, items []T, field func(T) int16) *Array {
	a := &Array{Name: name, Bits: 16, Signed: true}
	for _, item := range items {
		a.Values = append(a.Values, int(field(item)))
	}
	return a
}

func kindsOf(inputs []Input) []int {
	kinds := make([]int, len(inputs))
	for i, in := range inputs {
		if in.Category {
			kinds[i] = 2
		} else if in.Flagged {
			kinds[i] = 1
		}
	}
	return kinds
}

func storeLayer(l Layer) StoredLayer {
	s := StoredLayer{Layer: l, Table: l.Units[0].Table}
	s.Weights = &Array{Name: "weights", Bits: l.Bits, Signed: true}
	s.Biases = &Array{Name: "biases", Bits: 32, Signed: true}
	s.Shifts = &Array{Name: "shifts", Bits: 8, Signed: true}
	var tables, counts, columns, firsts, lengths []int
	inBands := 0
	for _, unit := range l.Units {
		s.Biases.Values = append(s.Biases.Values, int(unit.Bias))
		s.Shifts.Values = append(s.Shifts.Values, int(unit.Shift))
		tables, counts = append(tables, unit.Table), append(counts, len(unit.Weights))
		first, length := 0, 0
		for _, column := range unit.Columns {
			first, length = int(unit.Columns[0]), int(column-unit.Columns[0])+1
			columns = append(columns, int(column))
		}
		firsts, lengths, inBands = append(firsts, first), append(lengths, length), inBands+length
	}
	if slices.Min(tables) != slices.Max(tables) {
		s.Tables = counting("tables", tables)
	}
	if columns == nil { // C has no empty arrays.
		columns, lengths[0], inBands = []int{0}, 1, 1
	}
	banded := []*Array{counting("counts", lengths), counting("firsts", firsts)}
	sparse := []*Array{counting("counts", counts), counting("columns", columns)}
	size := int64(l.Bits / 8)
	denseBytes := size * int64(l.Inputs) * int64(len(l.Units))
	bandedBytes := size*int64(inBands) + int64(bytesOf(banded))
	sparseBytes := size*int64(len(columns)) + int64(bytesOf(sparse))
	switch {
	case denseBytes <= min(bandedBytes, sparseBytes):
		s.spread(make([]int, len(l.Units)), slices.Repeat([]int{l.Inputs}, len(l.Units)))
	case bandedBytes <= sparseBytes || slices.Max(counts) == 0:
		s.Counts, s.Firsts = banded[0], banded[1]
		s.spread(firsts, lengths)
	default:
		s.Counts, s.Columns = sparse[0], sparse[1]
		for _, unit := range l.Units {
			for _, weight := range unit.Weights {
				s.Weights.Values = append(s.Weights.Values, int(weight))
			}
		}
	}
	return s
}

// spread stores each unit's weights for consecutive inputs, with the zeros between them.
func (l *StoredLayer) spread(firsts, lengths []int) {
	for i, unit := range l.Units {
		row := make([]int, lengths[i])
		for k, column := range unit.Columns {
			row[int(column)-firsts[i]] = int(unit.Weights[k])
		}
		l.Weights.Values = append(l.Weights.Values, row...)
	}
}
