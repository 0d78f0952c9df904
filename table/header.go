package table

import (
	"slices"
	"strconv"
	"strings"
)

// sample is the first records, and what their lower half says of each column.
type sample struct {
	records       []record
	width         int
	used, numeric []bool
}

func newSample(records []record) *sample {
	s := &sample{records: records}
	body := records[len(records)/2:]
	if s.width, _ = usualWidth(records); s.width < 2 {
		s.width, _ = usualWidth(body)
	}
	// Many lines of export details may stand above a short table.
	if run := closingRun(records); len(run) > 2 && len(run[0].cells) > s.width && run[0].has(numberCell) == 0 {
		s.width, body = len(run[0].cells), run[1:]
	}
	s.width = max(s.width, 1)
	s.used, s.numeric = make([]bool, s.width), make([]bool, s.width)
	for column := range s.width {
		var tally [textCell + 1]int
		for _, r := range body {
			tally[r.kind(column)]++
		}
		s.used[column] = tally[blankCell] < len(body)
		s.numeric[column] = tally[numberCell] > 0 && tally[numberCell] >= tally[textCell]
	}
	return s
}

// closingRun returns the last records that are of one width.
func closingRun(records []record) []record {
	from := len(records) - 1
	for from > 0 && len(records[from-1].cells) == len(records[from].cells) {
		from--
	}
	return records[from:]
}

// uncommentNames drops the # of a line such as "# x y", in which NumPy and gnuplot name the
// columns of the numbers below it.
func uncommentNames(records []record) {
	at := slices.IndexFunc(records, func(r record) bool { return !r.isComment() })
	if at < 1 || records[at].has(numberCell) == 0 {
		return
	}
	if r := &records[at-1]; r.cells[0] == "#" && len(r.cells) == len(records[at].cells)+1 && r.has(numberCell) == 0 {
		r.cells, r.kinds = r.cells[1:], r.kinds[1:]
	}
}

// isFull is true if a record has a cell in every column in use. A header may lack the first.
func (s *sample) isFull(r record) bool {
	for column, used := range s.used {
		if used && r.kind(column) == blankCell && (column > 0 || s.width == 1) {
			return false
		}
	}
	return true
}

// namesNumbers is true if a record has text, and no number, above the columns of numbers.
func (s *sample) namesNumbers(r record) (texts bool) {
	for column, numeric := range s.numeric {
		if numeric && r.kind(column) == numberCell {
			return false
		}
		texts = texts || numeric && r.kind(column) == textCell
	}
	return texts
}

// isRemark is true of a comment or a lone cell, which can be neither a header nor data.
func (s *sample) isRemark(r record) bool {
	if r.isComment() && (len(r.cells) != s.width || strings.HasPrefix(r.cells[0], "```")) {
		return true
	}
	return r.filled() == 1 && r.kinds[0] == textCell && slices.Contains(s.used[1:], true)
}

// firstRow returns the index of the header, or of the first data if there is no header.
func (s *sample) firstRow(wanted []string) int {
	if at := slices.IndexFunc(s.records, func(r record) bool { return holdsAll(r, wanted) }); at >= 0 {
		return at
	}
	first := 0
	for first+1 < len(s.records) && s.isRemark(s.records[first]) &&
		(len(s.records) > 2 || s.records[first+1].has(numberCell) == 0) {
		first++
	}
	// A later row of names wins over one with holes, a comment, or details that an empty row ends.
	for at := first + 1; at+1 < len(s.records); at++ {
		above, r := s.records[first], s.records[at]
		aboveIsNames := s.isFull(above) && len(above.cells) >= s.width && !above.isComment()
		switch {
		case s.isFull(r) && s.namesNumbers(r) && !slices.Equal(r.cells, above.cells):
			if !r.isComment() && (!aboveIsNames || r.afterGap) && !s.looksLikeUnits(r, above) {
				first = at
			}
		case s.width > 1 && len(r.cells) >= s.width && s.isData(r):
			return first
		case s.width == 1 && r.kinds[0] == numberCell:
			return first
		}
	}
	return first
}

// isData is true if a record has a number in most of the columns of numbers.
func (s *sample) isData(r record) bool {
	balance := 0
	for column, numeric := range s.numeric {
		if k := r.kind(column); numeric && (k == numberCell || k == gapCell) {
			balance++
		} else if numeric {
			balance--
		}
	}
	return balance > 0 || balance == 0 && s.isFull(r)
}

// looksLikeUnits is true if a record repeats a cell, as units do and names do not, or if it only
// fills a hole in names that are nearly complete and stand right above it.
func (s *sample) looksLikeUnits(r, above record) bool {
	filled := slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return tidy(cell) == "" })
	slices.Sort(filled)
	return above.filled() >= r.filled() && !r.afterGap && !above.isComment() ||
		len(slices.Compact(filled)) < r.filled() && above.filled() > 1
}

func holdsAll(r record, wanted []string) bool {
	if len(wanted) == 0 || r.has(textCell) == 0 || len(r.cells) < len(wanted) {
		return false
	}
	names := newNameIndex(r.cells)
	return !slices.ContainsFunc(wanted, func(name string) bool { return names.matches(name) == nil })
}

// isHeader says whether a record names the columns, and whether that is sure.
func (s *sample) isHeader(at int) (header, sure bool) {
	r, below := s.records[at], s.records[at+1:]
	if r.has(numberCell) == 0 {
		return r.has(textCell) > 0 || len(r.cells) > 1 && r.filled() == 1 ||
			!strings.HasPrefix(fold(r.cells[0]), "n"), true
	}
	if isCounting(r) {
		// pandas numbers unnamed columns, and writes every float with a point.
		whole := func(r record) bool {
			return slices.ContainsFunc(r.cells,
				func(cell string) bool { return cell != "" && !strings.ContainsAny(cell, ".,e") })
		}
		return r.kinds[0] == blankCell || len(below) > 0 && !slices.ContainsFunc(below, whole), false
	}
	names, strange := 0, false
	for column, cell := range r.cells[:min(len(r.cells), s.width)] {
		if r.kinds[column] != textCell {
			continue
		}
		if s.numeric[column] {
			names++
		}
		strange = strange || !slices.ContainsFunc(below,
			func(other record) bool { return other.kind(column) == textCell && other.cells[column] == cell })
	}
	switch {
	case names > 0:
		return true, names >= r.has(numberCell)
	case strange && isRising(r): // years or wavelengths
		return true, false
	}
	return false, !strange
}

// isCounting is true of 0,1,2 and of ,0,1,2.
func isCounting(r record) bool {
	cells := r.cells
	if r.kinds[0] == blankCell {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(r.cells) > 1
}

func isRising(r record) bool {
	const smallestYear = 100
	last := float64(smallestYear)
	for column, cell := range r.cells {
		if r.kinds[column] == numberCell {
			v := readNumber(cell).with(0).value
			if v <= last {
				return false
			}
			last = v
		}
	}
	return r.has(numberCell) > 1
}

// isUnits is true of a row under the header that has text where the numbers are, and whose other
// cells are unlike those below them. One column of numbers is too little to tell it from a slip.
func (s *sample) isUnits(at int) bool {
	if at+1 >= len(s.records) || s.records[at].has(numberCell) > 0 {
		return false
	}
	r, marked, numeric := s.records[at], 0, 0
	if s.width > 1 && strings.Trim(strings.Join(r.cells, ""), "-–= ") == "" { // no units, or a rule
		return true
	}
	if !s.namesNumbers(r) {
		return false
	}
	for column, cell := range r.cells[:min(len(r.cells), s.width)] {
		if s.numeric[column] {
			numeric++
			if cell = tidy(cell); strings.HasPrefix(cell, "[") || strings.HasPrefix(cell, "(") {
				marked++
			}
		} else if r.kinds[column] == textCell && slices.ContainsFunc(s.records[at+1:], func(other record) bool {
			return other.kind(column) == textCell && other.cells[column] == cell
		}) {
			return false
		}
	}
	isMeasure := func(cell string) bool { return strings.ContainsAny(cell, "0123456789") && !mayBeUnit(cell) }
	return (numeric > 1 || marked > 0) && !slices.ContainsFunc(r.cells, isMeasure)
}

// mayBeUnit is true of m3/h and 1/min, but not of 12 kg or "about 3".
func mayBeUnit(cell string) bool {
	cell = strings.TrimPrefix(strings.Trim(tidy(cell), "[]()"), "1/")
	return !strings.Contains(cell, " ") && !mayBeNumber(cell) || !strings.ContainsAny(cell, "0123456789")
}
