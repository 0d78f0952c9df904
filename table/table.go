package table

import (
	"errors"
	"fmt"
	"math"
	"sort"
)

// Column is numbers, or categories if Levels is not nil.
type Column struct {
	Name string
	// Values has an entry for each row: a number, or an index into Levels. NaN is a missing value.
	Values []float64
	// Levels are sorted when read from a file, by value if all are numbers. Spellings of a word
	// that differ only in letter case or spaces are one level, under the commonest of them.
	Levels []string
	// Missing lists the marks, besides the usual ones, that were read as missing values.
	Missing []string
	Hint    Hint
	// Doubt says what the values leave open, such as whether NA is a level, and how to settle it.
	Doubt string
}

// Hint points out a column that is unlikely to be meant as an input.
type Hint uint8

// The hints.
const (
	HintNone Hint = iota
	HintID        // serial numbers under a name such as "id", or text that differs in nearly every row
	HintDate      // dates or times
)

// Table is columns of equal length. A literal with only Columns is valid.
type Table struct {
	Columns []Column
	// Kept has the columns that [Options.Keep] names, in that order.
	Kept []Text
	// Notes say what reading worked out, such as the separator or merged spellings.
	Notes []string
	// Warnings say what reading left out or had to assume, such as a row of totals.
	Warnings []string

	origin origin
	jumps  []jump
}

// Text is a column's cells as they were written, less outer spaces.
type Text struct {
	Name  string
	Cells []string
}

// jump says that a row is on a line, and that the rows after it are on the following lines.
type jump struct{ row, line int }

// origin words the places of one input.
type origin struct {
	name  string
	place func(line int) string
}

func (o origin) line(line int) string {
	if o.place != nil {
		return o.place(line)
	}
	return fmt.Sprintf("line %d", line)
}

func (o origin) at(line int) string {
	if o.name == "" {
		return o.line(line)
	}
	return o.name + ", " + o.line(line)
}

func (o origin) wrap(err error) error {
	if err == nil || o.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", o.name, err)
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0].Values)
}

// Name returns what messages call the table's file, or "" if it has none.
func (t *Table) Name() string { return t.origin.name }

// Column returns the column of that name, or else the only one whose name differs from it just in
// letter case, spaces and underscores. The error lists the choices.
func (t *Table) Column(name string) (*Column, error) {
	i, err := t.names().find(name)
	if err != nil {
		return nil, t.origin.wrap(err)
	}
	return &t.Columns[i], nil
}

func (t *Table) names() *nameIndex {
	names := make([]string, len(t.Columns))
	for i := range t.Columns {
		names[i] = t.Columns[i].Name
	}
	return newNameIndex(names)
}

// Place says where a row, counted from 0, came from: "pump.csv, line 7", or "row 6" in a literal.
func (t *Table) Place(row int) string {
	if len(t.jumps) == 0 {
		return fmt.Sprintf("row %d", row+1)
	}
	return t.origin.at(t.line(row))
}

func (t *Table) line(row int) int {
	last := t.jumps[max(0, sort.Search(len(t.jumps), func(i int) bool { return t.jumps[i].row > row })-1)]
	return last.line + row - last.row
}

// Check returns an error if the table breaks a rule that every table read from a file keeps:
// it has columns, of one length and with distinct names, and each value is missing, a finite
// number or the index of a level.
func (t *Table) Check() error {
	if len(t.Columns) == 0 {
		return errors.New("the table has no columns")
	}
	seen := make(map[string]bool, len(t.Columns))
	for _, c := range t.Columns {
		switch {
		case c.Name == "":
			return errors.New("a column has no name")
		case seen[c.Name]:
			return fmt.Errorf("two columns are named %q", c.Name)
		case len(c.Values) != t.Len():
			return fmt.Errorf("column %q has %d rows, but %q has %d", c.Name, len(c.Values), t.Columns[0].Name, t.Len())
		}
		seen[c.Name] = true
		for row, v := range c.Values {
			if !c.holds(v) {
				return t.badValue(&c, row)
			}
		}
	}
	return nil
}

func (c *Column) holds(v float64) bool {
	if c.Levels == nil || math.IsNaN(v) {
		return !math.IsInf(v, 0)
	}
	return v >= 0 && v < float64(len(c.Levels)) && v == math.Trunc(v)
}

func (t *Table) badValue(c *Column, row int) error {
	if c.Levels == nil {
		return fmt.Errorf("%s, column %q: the value is infinite", t.Place(row), c.Name)
	}
	return fmt.Errorf("%s, column %q: %v is not the index of one of its %d levels", t.Place(row), c.Name,
		c.Values[row], len(c.Levels))
}
