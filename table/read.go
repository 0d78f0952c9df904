package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/plica-nn/plica"
)

// Read reads CSV or TSV, gzipped or not. The options may be nil.
func Read(r io.Reader, options *Options) (*Table, error) {
	table, err := newReader(r, options)
	if err != nil {
		return nil, err
	}
	table.expectRows(sizeOf(r))
	t, _, err := table.read(math.MaxInt, math.MaxInt)
	if err != nil {
		return nil, err
	}
	for i, c := range table.columns {
		judgeColumn(&t.Columns[i], c.position == 0 && table.layout.unnamed[0], len(table.layout.names))
	}
	table.warnOfSentinels(t.Columns)
	t.Warnings = append(t.Warnings, table.warnings.take()...)
	return t, nil
}

// ReadFile is [Read] for the file at path.
func ReadFile(path string, options *Options) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	o := *cmp.Or(options, &Options{})
	o.Name = cmp.Or(o.Name, path)
	return Read(file, &o)
}

// Stream is [Read] in constant memory: it yields the rows as a series of one or more tables, of
// which the last may be empty. [Options.Model] must be set, since it fixes the columns' types.
// Each table has its own levels, the notes and warnings that are new, and no hints.
func Stream(r io.Reader, options *Options) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		if options == nil || options.Model == nil {
			yield(nil, errors.New("streaming a table needs a model"))
			return
		}
		table, err := newReader(r, options)
		if err != nil {
			yield(nil, err)
			return
		}
		const mostCells, mostBytes = 1 << 16, 4 << 20
		for {
			t, more, err := table.read(1+mostCells/(len(table.columns)+len(table.kept)), mostBytes)
			if !yield(t, err) || !more {
				return
			}
		}
	}
}

// reader is the state of reading one input.
type reader struct {
	options *Options
	inputs  []plica.Input // of options.Model or options.Like
	origin  origin
	gaps    *gaps // the marks of the options and of every input
	// exact returns what turns a column's short decimals back into its stored numbers, or nil.
	exact func(position int) func(float64) float64

	in      *scanner
	layout  layout
	rows    *rowReader
	mark    byte // the decimal mark that the columns agree on, or 0
	columns []*column
	kept    []keptColumn

	totals totals

	surveyed     int             // rows
	numeric      []bool          // for each position, whether the survey found only numbers
	amongNumbers map[string]bool // words such as "na" that have marked a missing number

	notes, warnings remarks
}

type keptColumn struct {
	column int
	cells  []string
}

// remarks keeps a wide table from flooding the screen.
type remarks struct {
	fresh []string
	total int
}

func (r *remarks) add(format string, args ...any) {
	const most = 20
	if r.total++; r.total <= most {
		r.fresh = append(r.fresh, fmt.Sprintf(format, args...))
	} else if r.total == most+1 {
		r.fresh = append(r.fresh, "more remarks on single columns are not shown")
	}
}

func (r *remarks) take() (fresh []string) {
	fresh, r.fresh = r.fresh, nil
	return fresh
}

func (r *reader) note(format string, args ...any) { r.notes.add(format, args...) }
func (r *reader) warn(format string, args ...any) { r.warnings.add(format, args...) }

func newReader(src io.Reader, options *Options) (*reader, error) {
	r := &reader{options: cmp.Or(options, &Options{})}
	if err := r.options.check(); err != nil {
		return nil, err
	}
	r.origin, r.amongNumbers = origin{name: r.options.Name}, map[string]bool{}
	// Text that internal/format/tablefile made from another format has rows, not lines.
	if placer, ok := src.(interface{ Place(record int) string }); ok {
		r.origin.place = placer.Place
	}
	if narrow, ok := src.(interface {
		Exact(int) func(float64) float64
	}); ok {
		r.exact = narrow.Exact
	}
	if model := cmp.Or(r.options.Model, r.options.Like); model != nil {
		r.inputs = model.Schema().Inputs
	}
	r.learnInputs()
	text, err := decode(src, r.options.Encoding)
	if err != nil {
		return nil, r.origin.wrap(err)
	}
	r.in = newScanner(text, r.origin)
	if err := r.findLayout(); err != nil {
		return nil, err
	}
	if err := r.chooseColumns(); err != nil {
		return nil, r.origin.wrap(err)
	}
	r.prepareColumns()
	r.rows = r.rowReader(r.in)
	r.survey()
	return r, nil
}

// learnInputs takes over the model's marks, and its levels that look like labels of totals.
func (r *reader) learnInputs() {
	marks := slices.Clone(r.options.Missing)
	r.totals.isLevel = map[string]bool{}
	for _, input := range r.inputs {
		marks = append(marks, input.Missing...)
		for _, level := range input.Levels {
			if totalLabel([][]byte{[]byte(level)}) >= 0 {
				r.totals.isLevel[fold(level)] = true
			}
		}
	}
	r.gaps = newGaps(marks)
}

func (r *reader) rowReader(in *scanner) *rowReader {
	return &rowReader{in: in, layout: &r.layout, all: r.options.AllRows}
}

// nextData returns the next row of data, with a cell for each column.
func (r *reader) nextData() (row, error) {
	for {
		next, err := r.rows.next()
		if err != nil {
			return row{}, err
		}
		if !next.isFlagged() || !r.leavesOut(next) {
			r.totals.rows++
			return r.rows.fit(next)
		}
	}
}

// read returns the next rows, up to a number of rows or of bytes, and whether more may follow.
func (r *reader) read(mostRows, mostBytes int) (t *Table, more bool, err error) {
	t = &Table{origin: r.origin}
	rows, size, lastLine := 0, 0, -1
	for more = true; rows < mostRows && size < mostBytes; rows++ {
		next, err := r.nextData()
		if isEnd(err) {
			more = false
			break
		}
		if err == nil {
			err = r.add(next)
		}
		if err != nil {
			return nil, false, err
		}
		if next.line != lastLine+1 {
			t.jumps = append(t.jumps, jump{rows, next.line})
		}
		lastLine, size = next.line, size+r.in.size
	}
	for _, c := range r.columns {
		if more {
			c.running.catchUp(&c.values)
			c.running.counted = 0
		}
		taken, err := c.take()
		if err != nil {
			return nil, false, err
		}
		t.Columns = append(t.Columns, taken)
	}
	for i, k := range r.kept {
		t.Kept = append(t.Kept, Text{r.layout.names[k.column], k.cells})
		r.kept[i].cells = nil
	}
	if !more {
		r.notes.total, r.warnings.total = 0, 0 // Rows that were left out are always reported.
		r.rows.report(r)
		r.totals.report(r)
	}
	t.Notes, t.Warnings = r.notes.take(), r.warnings.take()
	return t, more, nil
}

func (r *reader) add(next row) error {
	ownGaps := r.gaps.numbers != nil
	for _, c := range r.columns {
		cell := next.cells[c.position]
		if c.numbers.bare && !c.bySpelling && !ownGaps { // This saves two calls for most cells.
			if v, ok := parseShort(cell, c.numbers.mark); ok {
				c.values.add(v)
				continue
			}
		}
		if err := c.add(cell, next.line); err != nil {
			return err
		}
	}
	for i := range r.kept {
		k := &r.kept[i]
		cell := next.cells[k.column]
		if !utf8.Valid(cell) {
			return fmt.Errorf("%s, column %q: %w", r.origin.at(next.line), r.layout.names[k.column], notUTF8(string(cell)))
		}
		k.cells = append(k.cells, string(bytes.TrimSpace(cell)))
	}
	return nil
}
