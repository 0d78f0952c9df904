package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/option"
)

// numberReader reads one column's numbers, and holds them to one way of writing.
type numberReader struct {
	mark   byte   // the decimal mark, or 0 until a cell has shown it
	proof  string // that cell, or "" if the mark was given
	unit   rune
	bare   bool   // a number other than 0 has stood without a unit, which opens the fast path
	gap    string // the last mark for a missing value
	said   map[string]bool
	column *column
}

var errNotNumber = errors.New("is not a number")

// learn takes the decimal mark from the first cell that shows it.
func (n *numberReader) learn(text string, r readings) {
	if n.mark == 0 && r.proves() != 0 {
		n.mark, n.proof = r.proves(), tidy(text)
	}
}

// read returns a cell's value, or NaN for a missing one. An error reads on from the cell's text.
func (n *numberReader) read(cell []byte, line int) (float64, error) {
	if n.bare {
		v, ok := parseDecimal(cell, n.mark)
		if !ok {
			v, ok = parseDecimal(bytes.TrimSpace(cell), n.mark)
		}
		if ok && v-v == 0 {
			return n.unlessMissing(v), nil
		}
	}
	if len(cell) == 0 || string(cell) == n.gap {
		return math.NaN(), nil
	}
	return n.readWritten(string(cell), line)
}

func (n *numberReader) unlessMissing(v float64) float64 {
	if slices.Contains(n.column.gaps.numbers, v) {
		return math.NaN()
	}
	return v
}

// readWritten is the plain path, and the one for all that is not a plain number.
func (n *numberReader) readWritten(text string, line int) (float64, error) {
	table := n.column.reader
	if kind := n.column.gaps.kind(text); kind != notGap {
		n.gap = text
		switch {
		case kind == wordGap:
			table.amongNumbers[fold(text)] = true
		case kind == formulaGap && text == Uncalculated:
			return 0, errUncalculated
		case kind == formulaGap:
			n.once("formula", table.warn, line, "read the spreadsheet error %s as a missing value", quote(text))
		}
		return math.NaN(), nil
	}
	r := readNumber(text)
	if !r.isNumber() {
		if truth := slices.Index([]string{"false", "true"}, fold(text)); truth >= 0 && n.column.role == asNumbers {
			return float64(truth), nil
		}
		return 0, errNotNumber
	}
	n.learn(text, r)
	mark := n.mark
	if mark == 0 && r.ambiguous() {
		if mark = n.guessMark(text, r, line); mark == 0 {
			return 0, option.Errorf("may mean %s or %s; give Options.Decimal=point or Options.Decimal=comma",
				formatNumber(r.point.value), formatNumber(r.comma.value))
		}
	}
	w := r.with(mark)
	switch {
	case !w.ok && n.proof == "":
		return 0, fmt.Errorf("is not a number with a decimal %s", markName(mark))
	case !w.ok:
		return 0, fmt.Errorf("does not go with the decimal %s of %s in the same column; "+
			"write all its numbers one way", markName(mark), quote(n.proof))
	case math.IsInf(w.value, 0):
		return 0, option.Errorf("is infinite; correct it, or read it as missing with Options.Missing=%s",
			quote(tidy(text)))
	case w.grouped && w.unit == 0: // checkUnit tells of the others.
		n.once("grouped", table.note, line, "read %s as %s", quote(tidy(text)), formatNumber(w.value))
	case w.value < 0 && w.unit == 0 && strings.ContainsAny(text, "()"):
		n.once("brackets", table.note, line, "read %s as %s", quote(tidy(text)), formatNumber(w.value))
	}
	return n.unlessMissing(w.value), n.checkUnit(text, w, line)
}

// guessMark returns the mark for 1.234 or 1,234 in a column that has not shown its own, or 0.
func (n *numberReader) guessMark(text string, r readings, line int) byte {
	table := n.column.reader
	hasPoint := r.comma.grouped
	switch separator := table.in.separator; {
	case table.mark == ',' && hasPoint && separator == ',':
		return 0
	case table.mark != 0:
		return table.mark
	case !hasPoint || separator == ';':
		return 0
	case separator == '\t':
		n.once("guess", table.warn, line, "read %s with a decimal point; if the point marks thousands, "+
			"give Options.Decimal=comma", quote(tidy(text)))
	}
	n.mark, n.proof = '.', tidy(text)
	return '.'
}

func (n *numberReader) checkUnit(text string, w written, line int) error {
	switch {
	case w.unit == 0 && w.value == 0:
	case w.unit == 0 && n.unit == '%' || w.unit == '%' && n.bare:
		return errors.New("is ambiguous, because only some of the column's numbers have a percent sign")
	case w.unit == 0:
		n.bare = true
	case n.unit != 0 && n.unit != w.unit:
		return fmt.Errorf("is in %c, but numbers above it are in %c", w.unit, n.unit)
	default:
		n.unit = w.unit
		n.once("unit", n.column.reader.note, line, "read %s as %s", quote(tidy(text)), formatNumber(w.value))
	}
	return nil
}

// once says a thing about the column the first time that its topic comes up.
func (n *numberReader) once(topic string, say func(string, ...any), line int, format string, args ...any) {
	if !n.said[topic] {
		n.said[topic] = true
		say("%s, column %q: %s", n.column.reader.origin.line(line), n.column.header, fmt.Sprintf(format, args...))
	}
}

func markName(mark byte) string {
	if mark == ',' {
		return "comma"
	}
	return "point"
}
