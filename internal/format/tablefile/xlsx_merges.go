package tablefile

import (
	"slices"
	"strconv"
)

// merger gives each cell of a merged area the value that the sheet shows across it.
type merger struct {
	waiting []area
	open    []mergedValue
}

type mergedValue struct {
	area
	value string
}

// fill takes the rows in order.
func (m *merger) fill(row int, cells []string) {
	m.open = slices.DeleteFunc(m.open, func(v mergedValue) bool { return v.bottom < row })
	for len(m.waiting) > 0 && m.waiting[0].top <= row {
		next := m.waiting[0]
		m.waiting = m.waiting[1:]
		if next.left < len(cells) {
			m.open = append(m.open, mergedValue{next, cells[next.left]})
		}
	}
	// A row with nothing of its own only makes the row above it taller.
	if len(m.open) == 0 || !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
		return
	}
	// Text that spans columns in a row without numbers is a title or the name of a group, and stands once.
	isData := slices.ContainsFunc(cells, isStoredNumber)
	for _, v := range m.open {
		cells[v.left] = v.value
		for column := v.left + 1; isData && column <= v.right && column < len(cells); column++ {
			cells[column] = v.value
		}
	}
}

func isStoredNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}
