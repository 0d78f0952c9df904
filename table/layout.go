package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plica-nn/plica/internal/option"
)

// layout is where a table's cells are.
type layout struct {
	header    []string // as written, or nil if there is none
	names     []string // one for each cell that a row must have
	unnamed   []bool   // the header's cell is blank
	unused    []bool   // and so is the whole column, as far as the sample goes
	aside     []bool   // or most of it is, as with remarks beside the table
	unitsLine int      // the line of a row of units, or 0
}

// findLayout works out the separator and the header, and leaves the scanner at the first row of data.
func (r *reader) findLayout() error {
	if err := r.skipTitles(); err != nil {
		return err
	}
	in, o := r.in, r.options
	if o.Separator == 0 && in.separator != ',' && in.separator != noSeparator {
		r.note("the cells are separated by %s", separatorName(in.separator))
	}
	records := sampleRecords(in.sample(in.separator), r.gaps)
	if len(records) == 0 {
		return r.noRecords()
	}
	if in.separator == spaceSeparator {
		uncommentNames(records)
	}
	s, at, hasHeader := newSample(records), 0, !o.NoHeader
	if err := checkText(records); err != nil {
		return r.origin.wrap(err)
	}
	if o.TitleRows == nil {
		at = s.firstRow(r.wantedNames())
		if at > 0 {
			r.note("skipped %s above %s, beginning with %s (Options.TitleRows sets their number)",
				count(at, "title row"), r.origin.line(records[at].line), quote(firstFilled(records[0].cells)))
		}
		if hasHeader && !holdsAll(records[at], r.wantedNames()) {
			hasHeader = r.judgeHeader(s, at)
		}
	}
	for in.nextLine < records[at].line || hasHeader && in.nextLine == records[at].line {
		if !hasHeader && at == 0 && (o.AllRows || o.NoHeader) {
			break // Empty rows are then data, or counted as left out.
		}
		if err := in.scan(); err != nil {
			return err
		}
	}
	if hasHeader && !o.AllRows && s.isUnits(at+1) {
		r.layout.unitsLine = records[at+1].line
	}
	return r.nameColumns(records[at:], hasHeader)
}

// skipTitles passes over the lines that are known to be no part of the table, and sets the separator.
func (r *reader) skipTitles() error {
	const sampleLines = 20
	in := r.in
	if err := in.bufferLines(sampleLines); err != nil {
		return err
	}
	declared, titles := separatorLine(in.buf), 0
	if declared != 0 {
		titles = 1
	}
	if r.options.TitleRows != nil {
		titles = max(titles, *r.options.TitleRows)
	}
	for range titles {
		if err := in.skipLine(); errors.Is(err, io.EOF) {
			return r.origin.wrap(fmt.Errorf("there is nothing below its %s", count(titles, "title row")))
		} else if err != nil {
			return err
		}
	}
	if titles > 0 {
		if err := in.bufferLines(sampleLines); err != nil {
			return err
		}
	}
	separator := cmp.Or(byte(r.options.Separator), declared)
	if separator == 0 {
		separator = findSeparator(in, r.gaps)
	}
	in.setSeparator(separator)
	return nil
}

// noRecords says why the sample is empty.
func (r *reader) noRecords() error {
	for {
		switch err := r.in.scan(); {
		case errors.Is(err, io.EOF):
			return r.origin.wrap(errors.New("it is empty"))
		case err != nil:
			return err
		case !isEmpty(r.in.cells):
			return option.Errorf("%s: the table begins too far down; give Options.TitleRows=%d",
				r.origin.at(r.in.line), r.in.line-1)
		}
	}
}

func checkText(records []record) error {
	first := strings.Join(records[0].cells, ",")
	if strings.Contains(strings.Trim(first, "\x00"), "\x00") && 4*strings.Count(first, "\x00") > len(first) {
		return option.Errorf("it is not text, or it is UTF-16 without a byte-order mark, " +
			"which needs Options.Encoding=utf-16le")
	}
	return nil
}

func firstFilled(cells []string) string {
	for _, cell := range cells {
		if cell = tidy(cell); cell != "" {
			return cell
		}
	}
	return ""
}

func (r *reader) judgeHeader(s *sample, at int) bool {
	header, sure := s.isHeader(at)
	line := s.records[at].line
	switch {
	case header && !sure:
		r.warn("took %s as the header, though it holds numbers; if it is data, give Options.NoHeader",
			r.origin.line(line))
	case !header && !sure:
		r.warn("took %s as data and named the columns x0, x1, …; if it is the header, give Options.TitleRows=%d",
			r.origin.line(line), line-1)
	case !header:
		r.note("%s holds numbers, so there is no header and the columns are x0, x1, … "+
			"(Options.TitleRows=%d makes it the header)", r.origin.line(line), line-1)
	}
	return header
}

func (r *reader) nameColumns(records []record, hasHeader bool) error {
	l, first := &r.layout, records[0]
	filled := func(column int) (rows int) {
		for _, r := range records {
			if r.kind(column) != blankCell {
				rows++
			}
		}
		return rows
	}
	width := len(first.cells)
	for filled(width-1) == 0 { // Each row ends in a separator.
		width--
	}
	l.names, l.unnamed = make([]string, width), make([]bool, width)
	l.unused, l.aside = make([]bool, width), make([]bool, width)
	for column, cell := range first.cells[:width] {
		switch {
		case !hasHeader:
			l.names[column] = "x" + strconv.Itoa(column)
		case !utf8.ValidString(cell):
			return fmt.Errorf("%s: %w", r.origin.at(first.line), notUTF8(cell))
		case first.kinds[column] == blankCell:
			l.names[column], l.unnamed[column] = "column"+strconv.Itoa(column+1), true
			l.unused[column], l.aside[column] = filled(column) == 0, 2*filled(column) < len(records)-1
		case column == 0 && strings.HasPrefix(cell, "# ") && tidy(cell) != "#" &&
			!strings.HasPrefix(fold(cell), "# of "):
			l.names[column] = tidy(cell[1:]) // NumPy writes the header as a comment.
		default:
			l.names[column] = tidy(cell)
		}
	}
	if hasHeader {
		l.header = first.cells[:width]
	}
	return nil
}

func notUTF8(text string) error {
	return option.Errorf("%s is not UTF-8; name the file's encoding, as in Options.Encoding=windows-1252", quote(text))
}
