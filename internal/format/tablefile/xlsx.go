package tablefile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/table"
)

const (
	mostUnzipped = 4 << 30
	sampleRows   = 200
)

var stored = excelize.Options{RawCellValue: true}

func (in *input) openWorkbook(ctx context.Context, src *bufio.Reader, name string, decimal rune) error {
	// An OpenDocument file begins with its type, uncompressed. A failure to read comes up again below.
	if head, _ := src.Peek(128); bytes.Contains(head, []byte("mimetypeapplication/vnd.oasis.opendocument")) {
		return errors.New("it is an OpenDocument file, such as .ods; save it as .xlsx or CSV")
	}
	packed, err := io.ReadAll(src)
	if err != nil {
		return err
	}
	book, err := excelize.OpenReader(bytes.NewReader(packed), excelize.Options{UnzipSizeLimit: mostUnzipped})
	if book != nil {
		in.closeLater(book)
	}
	if err != nil {
		return fmt.Errorf("it cannot be read as an .xlsx workbook (%w); if it is a zip archive that holds a table, "+
			"unpack it", err)
	}
	sheet, err := chooseSheet(book, name)
	if err != nil {
		return err
	}
	if names := book.GetSheetList(); name == "" && len(names) > 1 {
		in.notes = append(in.notes, fmt.Sprintf("read the sheet %q; Options.Sheet chooses among %s", sheet.name,
			quoteAll(names)))
	}
	parts, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	sheet.outline, err = archive{parts, book.CharsetReader}.outline(ctx, sheet.name)
	if err != nil {
		return fmt.Errorf("sheet %q is damaged: %w", sheet.name, err)
	}
	sheet.merger.waiting = sheet.outline.merges
	sheet.settleMarks(decimal)
	if sheet.proved&comma != 0 {
		in.notes = append(in.notes, "read cells of text such as 2,5 as numbers with a decimal comma")
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}
	sheet.from1904 = properties.Date1904 != nil && *properties.Date1904
	if sheet.rows, err = book.Rows(sheet.name); err != nil {
		return err
	}
	in.closeLater(sheet.rows)
	in.text = &converted{ctx: ctx, more: sheet.appendRow,
		place: func(row int) string { return fmt.Sprintf("row %d", row) }}
	return nil
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

func chooseSheet(book *excelize.File, name string) (*sheet, error) {
	names := book.GetSheetList()
	if len(names) == 0 {
		return nil, errors.New("it is a zip archive, but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
	}
	if name != "" {
		at := slices.IndexFunc(names, func(other string) bool {
			return strings.EqualFold(strings.TrimSpace(other), strings.TrimSpace(name))
		})
		if number, err := strconv.Atoi(name); at < 0 && err == nil {
			at = number - 1
		}
		if at < 0 || at >= len(names) {
			return nil, fmt.Errorf("there is no sheet %q; choose from %s", name, quoteAll(names))
		}
		return surveySheet(book, names[at])
	}
	var best *sheet
	for _, name := range names {
		if visible, err := book.GetSheetVisible(name); err != nil || !visible {
			continue
		}
		sheet, err := surveySheet(book, name)
		if err != nil || sheet.holds == tableOfNumbers {
			return sheet, err
		}
		if sheet.holds > nothing && (best == nil || sheet.holds > best.holds) {
			best = sheet
		}
	}
	if best == nil {
		return nil, errors.New("its visible sheets are empty")
	}
	return best, nil
}

// sheet gives each cell's stored value, not the rounded one that a spreadsheet shows.
type sheet struct {
	name     string
	formats  []cellFormat // for each column
	holds    contents
	from1904 bool
	sample   [][]string // the first rows
	outline  *outline

	texts  []textColumn
	proved marks // by the cells of text in all columns

	rows   *excelize.Rows
	row    int // the next, from 0
	merger merger
}

// contents tells a sheet of data from a cover page, which may well have a number or two.
type contents uint8

const (
	nothing contents = iota
	onlyText
	someNumbers    // besides dates
	tableOfNumbers // two in one row, or manyNumbers in all
)

const manyNumbers = 10

// cellFormat says what a column's stored values stand for.
type cellFormat uint8

const (
	plainFormat cellFormat = iota
	dateFormat
	truthFormat
	cellFormats
)

var shownDate = regexp.MustCompile(`(?i)\d[-/]\d+[-/]\d|\d\.\d\d?\.\d|\d:\d\d|\d年|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

// surveySheet compares what the first rows store with what they show. The streaming reader gives
// no styles, and asking for one would load the whole sheet.
func surveySheet(book *excelize.File, name string) (*sheet, error) {
	values, errStored := firstRows(book, name, stored)
	shown, errShown := firstRows(book, name, excelize.Options{})
	if err := cmp.Or(errStored, errShown); err != nil {
		return nil, fmt.Errorf("sheet %q is damaged: %w", name, err)
	}
	// A vote, since a title's date may stand above a column of numbers.
	var votes [][cellFormats]int
	numbers, mostInRow := 0, 0
	for row, cells := range values[:min(len(values), len(shown))] {
		inRow := 0
		for len(votes) < len(cells) {
			votes = append(votes, [cellFormats]int{})
		}
		for column, text := range shown[row][:min(len(cells), len(shown[row]))] {
			switch _, err := strconv.ParseFloat(cells[column], 64); {
			case err != nil:
				if marksOf(text) != 0 {
					inRow++
				}
			case text == "TRUE" || text == "FALSE":
				votes[column][truthFormat]++
			case shownDate.MatchString(text):
				votes[column][dateFormat]++
			default:
				votes[column][plainFormat]++
				inRow++
			}
		}
		numbers, mostInRow = numbers+inRow, max(mostInRow, inRow)
	}
	s := &sheet{name: name, sample: values}
	switch {
	case mostInRow > 1 || numbers >= manyNumbers:
		s.holds = tableOfNumbers
	case numbers > 0:
		s.holds = someNumbers
	case len(votes) > 0:
		s.holds = onlyText
	}
	for _, tally := range votes {
		format := cellFormat(slices.Index(tally[:], slices.Max(tally[:])))
		s.formats = append(s.formats, format)
	}
	return s, nil
}

func firstRows(book *excelize.File, name string, options excelize.Options) (first [][]string, err error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	for filled := 0; filled < sampleRows && err == nil && rows.Next(); {
		var cells []string
		cells, err = rows.Columns(options)
		first, filled = append(first, cells), filled+min(1, len(cells))
	}
	return first, cmp.Or(err, rows.Close())
}

func (s *sheet) appendRow(text []byte) ([]byte, error) {
	if !s.rows.Next() {
		return text, cmp.Or(s.rows.Error(), io.EOF)
	}
	cells, err := s.rows.Columns(stored)
	if err != nil {
		//nolint:errorlint // A wrapped io.EOF would pass for the end.
		return text, fmt.Errorf("sheet %q is damaged: %v", s.name, err)
	}
	row := s.row
	s.row++
	cells = append(cells, make([]string, max(0, len(s.formats)-len(cells)))...)
	for column, cell := range cells {
		cells[column], err = s.show(row, column, cell)
		if err != nil {
			return text, err
		}
	}
	s.merger.fill(row, cells)
	for column, cell := range cells {
		if column > 0 {
			text = append(text, ',')
		}
		text = appendText(text, cell)
	}
	return append(text, '\n'), nil
}

// show returns a cell as CSV with a decimal point would have it.
func (s *sheet) show(row, column int, cell string) (string, error) {
	if s.outline.uncalculated.has(row, column) {
		return table.Uncalculated, nil
	}
	if s.outline.texts.has(row, column) {
		shown, ok := s.withPointMark(column, cell)
		if ok {
			return shown, nil
		}
		name, _ := excelize.CoordinatesToCellName(column+1, row+1) // The cell exists.
		return "", option.Errorf("cell %s holds the text %q, whose decimal mark is not clear; "+
			"give Options.Decimal=point or Options.Decimal=comma", name, cell)
	}
	if !isStoredNumber(cell) {
		return cell, nil
	}
	v, _ := strconv.ParseFloat(cell, 64)
	format := plainFormat
	if column < len(s.formats) {
		format = s.formats[column]
	}
	switch {
	case format == truthFormat && (v == 0 || v == 1):
		return strconv.FormatBool(v == 1), nil
	case format == dateFormat:
		if when, err := excelize.ExcelDateToTime(v, s.from1904); err == nil {
			return when.Round(time.Second).Format(dateLayout(v)), nil
		}
	case strings.Contains(cell, "."):
		return string(appendFloat(nil, v)), nil // Excel stores 1.1 as 1.1000000000000001.
	}
	return cell, nil
}

func dateLayout(days float64) string {
	switch {
	case days < 1:
		return time.TimeOnly
	case days == math.Trunc(days):
		return time.DateOnly
	}
	return time.DateTime
}
