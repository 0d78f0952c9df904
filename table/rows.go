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
	in     *scanner
	layout *layout
	all    bool // Options.AllRows

	// A row that may close the table is held back until data follows it, or nothing does.
	held, released []row
	afterGap       bool

	trailing, inner, headers skipped // empty rows since and before the last data; repeats of the header
	units                    string  // a description, once it is met
}

type row struct {
	cells [][]byte
	line  int

	// These flag a row that may not be data, for [totals] to judge.
	isLabelled bool // it begins with a word such as "Total"
	isRemark   bool
	closes     bool // no data follows it
}

func (r row) isFlagged() bool { return r.isLabelled || r.isRemark || r.closes }

type skipped struct{ rows, firstLine int }

func (s *skipped) add(rows, line int) {
	if s.rows == 0 {
		s.firstLine = line
	}
	s.rows += rows
}

const mostHeld = 100

// next returns a row that lasts until the next call, or io.EOF.
func (r *rowReader) next() (row, error) {
	for len(r.released) == 0 {
		err := r.in.scan()
		if isEnd(err) && r.held != nil {
			for i := range r.held {
				r.held[i].closes = true
			}
			r.released, r.held = r.held, nil
			break
		}
		if err != nil {
			return row{}, err
		}
		next := row{cells: r.in.cells, line: r.in.line}
		next.closes = r.in.done && !r.all && r.in.restIsBlank()
		// Nearly every row is settled by this test.
		isPlain := startsAsNumber(next.cells[0]) && r.held == nil && !r.afterGap
		if isPlain && next.line != r.layout.unitsLine && !r.isHeader(next) {
			return next, nil
		}
		if r.skips(next) {
			continue
		}
		r.afterGap = false
		if r.trailing.rows > 0 {
			r.inner.add(r.trailing.rows, r.trailing.firstLine)
			r.trailing = skipped{}
		}
		if r.held == nil {
			return next, nil
		}
		r.held = append(r.held, next)
		r.released, r.held = r.held, nil
	}
	next := r.released[0]
	r.released = r.released[1:]
	return next, nil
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
		isQuoted := len(next.cells) == 1 && r.in.size > len(next.cells[0]) && r.in.separator != spaceSeparator
		if oneColumn && (r.all || isQuoted) || r.all && len(next.cells) > 1 {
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
	default:
		return r.holds(next)
	}
	return true
}

// holds keeps a copy of a row that may be a total or a remark.
func (r *rowReader) holds(next row) bool {
	next.isLabelled = len(r.layout.names) > 1 &&
		(totalLabel(next.cells) >= 0 || r.held != nil && isStatistic(next.cells))
	next.isRemark = r.isRemark(next)
	if !next.isLabelled && !next.isRemark {
		return false
	}
	next.cells = slices.Clone(next.cells)
	for i, cell := range next.cells {
		next.cells[i] = bytes.Clone(cell)
	}
	if len(r.held) == mostHeld {
		r.released, r.held = r.held, nil
	}
	r.held = append(r.held, next)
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

// isRemark is true of a comment, and of text that stands alone in its row and apart from the data.
func (r *rowReader) isRemark(next row) bool {
	first := next.cells[0]
	switch {
	case bytes.HasPrefix(first, []byte("```")):
		return true
	case len(r.layout.names) == 1:
		return false
	case bytes.HasPrefix(first, []byte("#")) && len(next.cells) != len(r.layout.names):
		return true
	case !isEmpty(next.cells[1:]) || readNumber(string(first)).isNumber() || usualGap(string(first)) != notGap:
		return false
	}
	return r.afterGap || r.held != nil || bytes.ContainsAny(first[:1], "#(*") || bytes.Contains(first, []byte(": "))
}

func (r *rowReader) describe(next row) string {
	return fmt.Sprintf("%s (%s)", r.in.origin.line(next.line), quote(tidy(string(bytes.Join(next.cells, []byte(" "))))))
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
	return row{}, fmt.Errorf("%s: the row has %s, but %s has %d%s", r.in.origin.at(next.line), count(got, "cell"),
		above, want, cause)
}

const allRowsHint = " (Options.AllRows reads every row as data)"

// report tells what was left out, once the last row has been read.
func (r *rowReader) report(to *reader) {
	line := r.in.origin.line
	if r.units != "" {
		to.warn("left out %s as a row of units"+allRowsHint, r.units)
	}
	if r.inner.rows > 0 {
		to.warn("left out %s among the data, first at %s"+allRowsHint, count(r.inner.rows, "empty row"),
			line(r.inner.firstLine))
	}
	if r.headers.rows > 0 {
		to.warn("left out %s of the header, first at %s", count(r.headers.rows, "repeat"), line(r.headers.firstLine))
	}
	if r.trailing.rows > 0 {
		to.note("left out %s at the end, from %s"+allRowsHint, count(r.trailing.rows, "empty row"),
			line(r.trailing.firstLine))
	}
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) }
