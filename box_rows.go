package plica

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// BoxAround returns the least box that holds some rows: each number from its least value to its
// greatest, and the levels that occur. It covers a missing value only where a row has one.
func (m *Model) BoxAround(rows [][]float64) (Box, error) {
	if len(rows) == 0 {
		return nil, errors.New("there are no rows to put a box around")
	}
	inputs := m.schema.Inputs
	for k, row := range rows {
		if len(row) != len(inputs) {
			return nil, fmt.Errorf("row %d has %d values, but the model has %d inputs", k+1, len(row), len(inputs))
		}
	}
	box := make(Box, len(inputs))
	for i, in := range inputs {
		if in.Levels != nil {
			box[i] = in.levelsAround(rows, i)
			continue
		}
		side, missing := Side{Min: math.Inf(1), Max: math.Inf(-1)}, false
		for k, row := range rows {
			switch pinned := in.Pin(row[i]); {
			case !allFinite(pinned.Min):
				return nil, fmt.Errorf("row %d has no finite number for %q", k+1, in.Name)
			case pinned.Missing == AlwaysMissing:
				missing = true
			default:
				side.Min, side.Max = min(side.Min, pinned.Min), max(side.Max, pinned.Max)
			}
		}
		if side.Min > side.Max {
			side = in.Pin(math.NaN())
		} else if missing {
			side.Missing = MaybeMissing
		}
		box[i] = side
	}
	return box, box.Check(m)
}

func (in Input) levelsAround(rows [][]float64, column int) (side Side) {
	seen := map[int]bool{}
	for _, row := range rows {
		if level := in.Pin(row[column]).Levels[0]; !seen[level] {
			seen[level], side.Levels = true, append(side.Levels, level)
		}
	}
	slices.Sort(side.Levels)
	return side
}
