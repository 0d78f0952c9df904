package table

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica/internal/option"
)

// Typed is [Stream] for columns that have their types already, as a program's arrays do. It yields a table
// for each part, whose columns it takes over. Names and levels stay as they are spelled, no row is left
// out, and columns without names are x0, x1, …. Without [Options.Model] there should be one part, since
// each gets its own hints.
func Typed(parts iter.Seq2[[]Column, error], options *Options) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		r := &reader{options: cmp.Or(options, &Options{})}
		r.origin = origin{r.options.Name, func(row int) string { return "row " + strconv.Itoa(row) }}
		rows := 0
		for part, err := range parts {
			if err == nil && r.columns == nil {
				err = r.chooseTyped(part)
			}
			if err != nil {
				yield(nil, r.origin.wrap(err))
				return
			}
			t, err := r.adopt(part, rows)
			if !yield(t, err) || err != nil {
				return
			}
			rows += t.Len()
		}
	}
}

func (r *reader) chooseTyped(columns []Column) error {
	o, l := r.options, &r.layout
	if o.Separator != 0 || o.Decimal != 0 || o.Encoding != "" || o.TitleRows != nil {
		return option.Errorf("it is not a text file, so Options.Separator, Options.Decimal, Options.Encoding and Options.TitleRows do not apply")
	}
	if len(columns) == 0 {
		return errors.New("the table has no columns")
	}
	for i, c := range columns {
		if o.NoHeader || c.Name == "" {
			c.Name = "x" + strconv.Itoa(i)
		}
		l.names = append(l.names, c.Name)
	}
	if !o.NoHeader && columns[0].Name != "" {
		l.header = l.names
	}
	none := make([]bool, len(columns))
	l.unnamed, l.unused, l.aside = none, none, none
	if model := cmp.Or(o.Model, o.Like); model != nil {
		r.inputs = model.Schema().Inputs
	}
	r.learnInputs()
	if err := r.chooseColumns(); err != nil {
		return err
	}
	r.prepareColumns()
	return nil
}

// adopt makes a table of the part that follows so many rows.
func (r *reader) adopt(part []Column, before int) (*Table, error) {
	t := &Table{origin: r.origin, jumps: []jump{{0, before + 1}}}
	if len(part) != len(r.layout.names) {
		return nil, r.origin.wrap(fmt.Errorf("it had %s, and now has %d", count(len(r.layout.names), "column"), len(part)))
	}
	for _, k := range r.kept {
		t.Kept = append(t.Kept, Text{r.layout.names[k.column], part[k.column].cells()})
	}
	for _, c := range r.columns {
		taken := part[c.position]
		taken.Name, taken.Missing = c.name, c.gaps.given
		t.Columns = append(t.Columns, taken)
	}
	for i, c := range r.columns {
		if err := c.settleTyped(t, &t.Columns[i]); err != nil {
			return nil, err
		}
	}
	if r.options.Model == nil {
		for i := range t.Columns {
			judgeColumn(&t.Columns[i], false, len(part))
		}
		r.warnOfSentinels(t.Columns)
	}
	t.Notes, t.Warnings = r.notes.take(), r.warnings.take()
	return t, nil
}

// settleTyped checks a column, applies the marks for a missing value, and gives it the type that is asked for.
func (c *column) settleTyped(t *Table, out *Column) error {
	if len(out.Values) != t.Len() {
		return t.Check()
	}
	for row, v := range out.Values {
		if out.Levels == nil && slices.Contains(c.gaps.numbers, v) {
			out.Values[row] = math.NaN()
		} else if !out.holds(v) {
			return t.badValue(out, row)
		}
	}
	if c.role == asCategories {
		*out = *out.Categories()
		out.Missing = c.gaps.given
	}
	if out.Levels == nil {
		return nil
	}
	c.sortTyped(out)
	if c.role != asNumbers {
		return nil
	}
	if row := slices.IndexFunc(out.Values, isPresent); row >= 0 {
		return fmt.Errorf("%s, column %q: %s is text, and the column must be numbers",
			t.Place(row), c.header, quote(out.Levels[int(out.Values[row])]))
	}
	out.Levels = nil
	return nil
}

// sortTyped orders the levels as those of a file are, less the marks for a missing value.
func (c *column) sortTyped(out *Column) {
	var levels []level
	for at, text := range out.Levels {
		if !c.gaps.isOwn(tidy(text)) || slices.Contains(c.known, text) {
			levels = append(levels, level{name: text, spellings: []int{at}})
		}
	}
	sortLevels(levels)
	meanings := slices.Repeat([]float64{math.NaN()}, len(out.Levels))
	out.Levels = make([]string, len(levels))
	for i, l := range levels {
		out.Levels[i], meanings[l.spellings[0]] = l.name, float64(i)
	}
	for row, v := range out.Values {
		if isPresent(v) {
			out.Values[row] = meanings[int(v)]
		}
	}
}

// cells spells each value, and a missing one as "".
func (c *Column) cells() []string {
	cells := make([]string, len(c.Values))
	for row, v := range c.Values {
		switch {
		case math.IsNaN(v):
		case c.Levels == nil:
			cells[row] = formatNumber(v)
		case c.holds(v):
			cells[row] = c.Levels[int(v)]
		}
	}
	return cells
}
