package table

import (
	"slices"
	"strings"
)

// record is a row of the sample from which a table's layout is worked out. It is not empty.
type record struct {
	cells    []string
	kinds    []kind
	line     int
	afterGap bool // an empty row is above it
}

// has returns how many of the record's cells are of a kind.
func (r record) has(want kind) (n int) {
	for _, k := range r.kinds {
		if k == want {
			n++
		}
	}
	return n
}

func (r record) filled() int { return len(r.cells) - r.has(blankCell) }

func (r record) kind(column int) kind {
	if column >= len(r.kinds) {
		return blankCell
	}
	return r.kinds[column]
}

// isComment is true of a line that begins with # or a Markdown fence.
func (r record) isComment() bool {
	first := tidy(r.cells[0])
	return r.kinds[0] == textCell && (strings.HasPrefix(first, "#") || strings.HasPrefix(first, "```"))
}

// sampleRecords returns the first records. A fault ends the sample, and is reported when it is read.
func sampleRecords(s *scanner, g *gaps) (records []record) {
	const fewest, most, mostCells = 4, 200, 20_000
	cells, afterGap := 0, false
	for len(records) < most && (cells < mostCells || len(records) < fewest) && s.scan() == nil {
		r := record{line: s.line, afterGap: afterGap}
		for _, cell := range s.cells {
			r.cells, r.kinds = append(r.cells, string(cell)), append(r.kinds, g.classify(string(cell)))
		}
		if afterGap = r.filled() == 0; !afterGap {
			records, cells = append(records, r), cells+len(r.cells)
		}
	}
	return records
}

// usualWidth returns the commonest number of cells, the larger in a tie, and how many records have it.
func usualWidth(records []record) (width, votes int) {
	tally := map[int]int{}
	for _, r := range records {
		n := len(r.cells)
		if r.isComment() && n == 1 {
			continue
		}
		if tally[n]++; tally[n] > votes || tally[n] == votes && n > width {
			width, votes = n, tally[n]
		}
	}
	return width, votes
}

// separatorLine returns the separator that a first line such as sep=; gives to Excel, or 0.
func separatorLine(text []byte) byte {
	line, _, _ := strings.Cut(strings.ReplaceAll(string(text[:min(len(text), 16)]), "\r", "\n"), "\n")
	if sign, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, `"`)), "sep="); ok && len(sign) == 1 {
		if (&Options{Separator: rune(sign[0])}).check() == nil {
			return sign[0]
		}
	}
	return 0
}

// findSeparator picks the sign that gives the most rows of one width, and of those the most numbers.
func findSeparator(s *scanner, g *gaps) byte {
	lines := sampleRecords(s.sample(noSeparator), g)
	best, bestScore := byte(','), 0.0
	for _, separator := range []byte{'\t', ';', ',', '|', spaceSeparator} {
		if separator == spaceSeparator && bestScore > 0 {
			break
		}
		records := sampleRecords(s.sample(separator), g)
		width, votes := usualWidth(records)
		if width < 2 {
			// Many lines of export details may stand above a short table.
			if width, votes = usualWidth(records[max(0, len(records)-3):]); width < 2 || votes < 3 {
				continue
			}
		}
		numbers, cells := 0, 0
		for _, r := range records {
			numbers, cells = numbers+r.has(numberCell)+r.has(gapCell), cells+len(r.cells)
		}
		if separator == spaceSeparator && 2*numbers < cells {
			break // These are words.
		}
		if score := float64(votes)/float64(len(records)) + 1e-3*float64(numbers)/float64(cells); score > bestScore {
			best, bestScore = separator, score
		}
	}
	if isOneColumn(lines, best, g) {
		return noSeparator
	}
	return best
}

// isOneColumn is true of a name above cells such as 1,5 or 12 kg, which only seem to be split.
func isOneColumn(lines []record, separator byte, g *gaps) bool {
	if len(lines) < 2 || lines[0].kinds[0] != textCell || lines[0].isComment() ||
		strings.IndexByte(lines[0].cells[0], separator) >= 0 {
		return false
	}
	if separator == spaceSeparator {
		// A title is followed by a header.
		return slices.ContainsFunc(strings.Fields(lines[1].cells[0]),
			func(cell string) bool { return g.classify(cell) == numberCell })
	}
	return !slices.ContainsFunc(lines[1:], func(r record) bool { return r.kinds[0] == textCell })
}

func separatorName(separator byte) string {
	switch separator {
	case ',':
		return "commas"
	case ';':
		return "semicolons"
	case '\t':
		return "tabs"
	case spaceSeparator:
		return "spaces"
	}
	return quote(string(rune(separator)))
}
