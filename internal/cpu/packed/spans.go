package packed

import "github.com/plica-nn/plica/internal/graph/layer"

// span is a rectangle of a matrix that holds all the non-zeros of its rows.
type span struct {
	unit, units   int
	input, inputs int
	dense         bool
}

// spans cuts a matrix into groups of rows. Networks that stand side by side, as in an ensemble,
// make a sparse matrix of dense blocks, and those run much faster as such.
func spans(a layer.Matrix) []span {
	if !a.IsSparse() {
		return []span{{units: a.Rows(), inputs: a.Cols(), dense: true}}
	}
	var all []span
	for unit := 0; unit < a.Rows(); {
		s := spanFrom(a, unit)
		if last := len(all) - 1; !s.dense && last >= 0 && !all[last].dense {
			all[last].units += s.units
		} else {
			all = append(all, s)
		}
		unit += s.units
	}
	return all
}

// spanFrom takes in rows for as long as they read about the same inputs.
func spanFrom(a layer.Matrix, unit int) span {
	s := span{unit: unit}
	lo, hi, stored := a.Cols(), 0, 0
	for ; unit+s.units < a.Rows(); s.units++ {
		columns, _ := a.Stored(unit + s.units)
		if len(columns) == 0 {
			continue
		}
		first, end := int(columns[0]), int(columns[len(columns)-1])+1
		if stored > 0 && 4*(max(hi, end)-min(lo, first)) > 5*max(hi-lo, end-first) {
			break
		}
		lo, hi, stored = min(lo, first), max(hi, end), stored+len(columns)
	}
	const smallest = 4
	if s.units >= smallest && hi-lo >= smallest && 2*stored >= s.units*(hi-lo) {
		s.input, s.inputs, s.dense = lo, hi-lo, true
	}
	return s
}
