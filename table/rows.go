package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// rowReader picks a table's rows of data from the records below its header.
type rowReader struct {
	in      *scanner
	layout  *layout
	all     bool            // Options.AllRows
	isLevel map[string]bool // words such as "total" that have proved to be data

	// A row that may close the table is held back until data follows it, or nothing does.
	held, released []row
	afterGap       bool

	trailing, inner, headers skipped // empty rows since and before the last data; repeats of the header
	units, subtotal          string  // descriptions, once one is met
}

type row struct {
	cells [][]byte
	line  int
}

type skipped struct{ rows, firstLine int }

func (s *skipped) add(rows, line int) {
	if s.rows == 0 {
		s.firstLine = line
	}
	s.rows += rows
}

const mostHeld = 100

// next returns a row with a cell for each column, which lasts until the next call, or io.EOF.
func (r *rowReader) next() (row, error) {
	for len(r.released) == 0 {
		if err := r.in.scan(); err != nil {
			return row{}, err
		}
		next := row{r.in.cells, r.in.line}
		// Nearly every row is settled by this test.
		if startsAsNumber(next.cells[0]) && r.held == nil && !r.afterGap && next.line != r.layout.unitsLine && !r.isHeader(next) {
			return r.fit(next)
		}
		if r.skips(next) {
			continue
		}
		if r.afterGap = false; r.trailing.rows > 0 {
			r.inner.add(r.trailing.rows, r.trailing.firstLine)
			r.trailing = skipped{}
		}
		if r.held == nil {
			return r.fit(next)
		}
		for _, held := range r.held {
			r.noteLevel(held)
		}
		r.held = append(r.held, next)
		r.released, r.held = r.held, nil
	}
	next := r.released[0]
	r.released = r.released[1:]
	return r.fit(next)
}

func startsAsNumber(cell []byte) bool {
	return len(cell) > 0 && cell[0]-'0' <= 9 || len(cell) > 1 && cell[0] == '-' && cell[1]-'0' <= 9
}

// skips is true of a row that is left out or held back.
func (r *rowReader) skips(next row) bool {
	oneColumn := len(r.layout.names) == 1
	switch {
	case isEmpty(next.cells):
		// pandas writes a missing value that is alone in its row as "".
		if oneColumn && (r.all || len(next.cells) == 1 && r.in.size > len(next.cells[0]) && r.in.separator != spaceSeparator) || r.all && len(next.cells) > 1 {
			return false
		}
		if r.afterGap = true; oneColumn || len(next.cells) > 1 { // Otherwise it cannot be a row of missing values.
			r.trailing.add(1, next.line)
		}
	case r.all:
		return false
	case r.isHeader(next):
		r.headers.add(1, next.line)
	case next.line == r.layout.unitsLine:
		r.units = r.describe(next)
	case len(r.held) < mostHeld && r.mayClose(next):
		copied := row{make([][]byte, len(next.cells)), next.line}
		for i, cell := range next.cells {
			copied.cells[i] = bytes.Clone(cell)
		}
		r.held = append(r.held, copied)
	default:
		return false
	}
	return true
}

func isEmpty(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return !isBlankCell(cell) })
}

func isBlankCell(cell []byte) bool {
	return len(cell) == 0 || (cell[0] <= ' ' || cell[0] > '~') && len(bytes.TrimLeftFunc(cell, isBlank)) == 0
}

// isHeader is true where files were joined end to end.
func (r *rowReader) isHeader(next row) bool {
	header := r.layout.header
	if len(header) < 2 || len(next.cells) < len(header) || string(next.cells[1]) != header[1] {
		return false
	}
	same := func(cell []byte, name string) bool { return strings.TrimPrefix(string(cell), "\uFEFF") == name }
	return slices.EqualFunc(next.cells[:len(header)], header, same) &&
		slices.ContainsFunc(header, func(name string) bool { return name != "" && !readNumber(name).isNumber() })
}

var totalWords = []string{
	"total", "totals", "grand total", "subtotal", "sum", "average", "avg", "mean",
	"mittelwert", "durchschnitt", "moyenne", "promedio", "gemiddelde", "среднее", "平均",
	"summe", "gesamt", "totale", "totaal", "somme", "suma", "итого", "合计", "合計",
}

// totalWord returns the word that opens a row of totals, or "".
func totalWord(cells [][]byte) string {
	const longest = 16
	at := slices.IndexFunc(cells, func(cell []byte) bool { return !isBlankCell(cell) })
	if at < 0 || len(cells[at]) > longest {
		return ""
	}
	cell := bytes.TrimRight(bytes.TrimSpace(cells[at]), ":")
	for _, word := range totalWords {
		if len(cell) == len(word) && bytes.EqualFold(cell, []byte(word)) {
			return word
		}
	}
	return ""
}

// mayClose is true of totals, and of a remark that stands alone in its row.
func (r *rowReader) mayClose(next row) bool {
	first, oneColumn := next.cells[0], len(r.layout.names) == 1
	if bytes.HasPrefix(first, []byte("```")) {
		return true
	}
	if word := totalWord(next.cells); word != "" {
		return !r.isLevel[word] && !oneColumn
	}
	if oneColumn {
		return false
	}
	if bytes.HasPrefix(first, []byte("#")) && len(next.cells) != len(r.layout.names) {
		return true
	}
	if !isEmpty(next.cells[1:]) || readNumber(string(first)).isNumber() || usualGaps[fold(string(first))] != notGap {
		return false
	}
	return r.afterGap || r.held != nil || bytes.ContainsAny(first[:1], "#(*") || bytes.Contains(first, []byte(": "))
}

func (r *rowReader) noteLevel(held row) {
	if word := totalWord(held.cells); word != "" {
		if r.isLevel[word] = true; strings.Contains(word, "total") && r.subtotal == "" {
			r.subtotal = r.describe(held)
		}
	}
}

func (r *rowReader) describe(next row) string {
	return fmt.Sprintf("%s (%s)", r.in.origin.line(next.line), quote(strings.Trim(tidy(string(bytes.Join(next.cells, []byte(" ")))), " ")))
}

// fit checks a row's width. Spare separators at its end do no harm.
func (r *rowReader) fit(next row) (row, error) {
	want, got := len(r.layout.names), len(next.cells)
	if got == want || got > want && isEmpty(next.cells[want:]) {
		next.cells = next.cells[:want]
		return next, nil
	}
	above, cause := "the header", ""
	if r.layout.header == nil {
		above = "the first row"
	}
	if got > want && r.in.separator == ',' && r.in.origin.place == nil {
		cause = "; a cell that holds a comma must stand in quotes"
	}
	return row{}, fmt.Errorf("%s: the row has %s, but %s has %d%s", r.in.origin.at(next.line), count(got, "cell"), above, want, cause)
}

// report tells what was left out, once the last row has been read.
func (r *rowReader) report(to *reader) {
	const override = " (--all-rows reads every row as data)"
	line := r.in.origin.line
	if r.units != "" {
		to.warn("left out %s as a row of units"+override, r.units)
	}
	if r.inner.rows > 0 {
		to.warn("left out %s among the data, first at %s"+override, count(r.inner.rows, "empty row"), line(r.inner.firstLine))
	}
	if r.headers.rows > 0 {
		to.warn("left out %s of the header, first at %s", count(r.headers.rows, "repeat"), line(r.headers.firstLine))
	}
	if r.subtotal != "" {
		to.warn("read %s as data, though it looks like a subtotal", r.subtotal)
	}
	if len(r.held) > 0 {
		to.warn("left out %s of totals or remarks at the end, from %s"+override, count(len(r.held), "row"), r.describe(r.held[0]))
	}
	if r.trailing.rows > 0 {
		to.note("left out %s at the end, from %s"+override, count(r.trailing.rows, "empty row"), line(r.trailing.firstLine))
	}
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) }
