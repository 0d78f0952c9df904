package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/match"
)

// Matcher turns the rows of tables into a model's rows, and counts those that the model was not
// made for. It is not safe for concurrent use.
type Matcher struct {
	inputs []plica.Input
	checks []graph.Column // of the same inputs
	marks  [][]float64    // for each input, the numbers that stand for a missing one
	levels []*match.Index // for each input
	tally  []oddities     // for each input

	inOrder string // the note that columns were taken in order

	rows, missingRows, unseenRows, outsideRows int

	table   *Table // the last one, to which the next two belong
	columns []*Column
	recoded [][]int
}

// oddities counts one input's missing values, and its unseen levels or its values outside the box.
type oddities struct {
	missing  int
	rows     int
	first    string // the place of the first
	examples []string

	respelled []string
}

const mostExamples = 3

// NewMatcher returns a Matcher for the model's inputs.
func NewMatcher(model *plica.Model) *Matcher {
	inputs := model.Schema().Inputs
	m := &Matcher{inputs: inputs, checks: graph.Of(model).Columns, tally: make([]oddities, len(inputs))}
	for _, in := range inputs {
		m.levels = append(m.levels, match.Levels(in.Levels))
		m.marks = append(m.marks, newGaps(in.Missing).numbers)
	}
	return m
}

// AppendRows appends the rows of t from index from up to to, one after another, as
// [plica.Evaluator.Predict] reads them. Columns are matched by name, or in order as [Options.Model]
// says, and levels as [Column.Recode] does. An unseen level becomes a missing one. A missing number
// is an error if its input has no fill, and so is a level that it refuses.
// The table must not change between calls.
func (m *Matcher) AppendRows(dst []float64, t *Table, from, to int) ([]float64, error) {
	if err := m.bind(t); err != nil {
		return dst, err
	}
	if from < 0 || from > to || to > t.Len() {
		return dst, fmt.Errorf("a table of %s has no rows from %d to %d", count(t.Len(), "row"), from, to)
	}
	dst = slices.Grow(dst, (to-from)*len(m.inputs))
	for row := from; row < to; row++ {
		missing, unseen, outside := 0, 0, 0
		for i, c := range m.columns {
			in, v := &m.inputs[i], c.Values[row]
			if in.Levels == nil && slices.Contains(m.marks[i], v) { // The table was read without the model.
				v = math.NaN()
			}
			switch {
			case math.IsNaN(v):
				if in.Levels == nil && !in.HasFill {
					return dst, fmt.Errorf("%s, column %q: the value is missing, and the model has no fill for it", t.Place(row), c.Name)
				}
				missing = 1
				m.tally[i].missing++
				if level := slices.Index(in.Levels, plica.EmptyLevel); level >= 0 { // The table was read without the model.
					v = float64(level)
				}
			case !c.holds(v):
				return dst, t.badValue(c, row)
			case in.Levels != nil:
				v = m.level(i, row)
				if math.IsNaN(v) {
					unseen = 1
				}
			case in.HasRange && (v < in.Min || v > in.Max):
				if outside = 1; m.tally[i].add(t, row) {
					m.tally[i].examples = []string{formatNumber(v)}
				}
			}
			if m.checks[i].Refuses != nil {
				if err := m.checkLevel(i, row, v); err != nil {
					return dst, err
				}
			}
			dst = append(dst, v)
		}
		m.rows++
		m.missingRows, m.unseenRows, m.outsideRows = m.missingRows+missing, m.unseenRows+unseen, m.outsideRows+outside
	}
	return dst, nil
}

// checkLevel returns an error if the model has no answer for v, which a row's level became.
func (m *Matcher) checkLevel(input, row int, v float64) error {
	check, c := &m.checks[input], m.columns[input]
	err := check.CheckLevel(check.Level(v))
	switch own := c.Values[row]; {
	case err == nil:
		return nil
	case math.IsNaN(v) && !math.IsNaN(own):
		return fmt.Errorf("%s has %s: %w", m.table.Place(row), quote(c.Levels[int(own)]), err)
	}
	return fmt.Errorf("%s: %w", m.table.Place(row), err)
}

// level returns the model's index for the level in a row, or NaN if it has none.
func (m *Matcher) level(input, row int) float64 {
	c, odd := m.columns[input], &m.tally[input]
	own := int(c.Values[row])
	if level := m.recoded[input][own]; level != plica.MissingLevel {
		return float64(level)
	}
	odd.add(m.table, row)
	if len(odd.examples) < mostExamples && !slices.Contains(odd.examples, c.Levels[own]) {
		odd.examples = append(odd.examples, c.Levels[own])
	}
	return math.NaN()
}

func (o *oddities) add(t *Table, row int) (isFirst bool) {
	if o.rows++; o.rows == 1 {
		o.first = t.Place(row)
	}
	return o.rows == 1
}

func (m *Matcher) bind(t *Table) error {
	if t == m.table {
		return nil
	}
	m.table, m.columns, m.recoded = nil, make([]*Column, len(m.inputs)), make([][]int, len(m.inputs))
	found, note, err := t.findInputs(m.inputs, nil)
	if err != nil {
		return err
	}
	m.inOrder = note
	for i, in := range m.inputs {
		c := &t.Columns[found[i]]
		switch {
		case len(c.Values) != t.Len():
			return t.Check()
		case in.Levels != nil:
			c = c.Categories()
			m.recoded[i] = m.levels[i].Places(c.Levels)
			m.noteSpellings(i, c.Levels)
		case len(c.Levels) > 0:
			return t.origin.wrap(fmt.Errorf("column %q holds text such as %s, but the model takes it as a number", c.Name, quote(c.Levels[0])))
		}
		m.columns[i] = c
	}
	m.table = t
	return nil
}

// Inputs returns the place of the column that each of a model's inputs reads. A model without names
// may take the columns in order, less those that others names exactly, and then the note says so.
func (t *Table) Inputs(model *plica.Model, others ...string) (columns []int, note string, err error) {
	return t.findInputs(model.Schema().Inputs, others)
}

func (t *Table) findInputs(inputs []plica.Input, others []string) (columns []int, note string, err error) {
	names := t.names().names
	columns, err = inputsByName(inputs, names)
	if err == nil || !inputSide(inputs).Unnamed {
		return columns, "", t.origin.wrap(err)
	}
	roles := make([]role, len(names))
	for column, name := range names {
		if slices.Contains(others, name) {
			roles[column] = ignored
		}
	}
	if columns, err = inputsInOrder(len(inputs), names, roles); err != nil {
		return nil, "", t.origin.wrap(err)
	}
	if note, err = checkOrder(inputs, names, columns); err != nil {
		return nil, "", t.origin.wrap(err)
	}
	return columns, note, nil
}

// noteSpellings keeps the first few cells of an input that differ from their level by more than spaces.
func (m *Matcher) noteSpellings(input int, cells []string) {
	in, odd := &m.inputs[input], &m.tally[input]
	for own, level := range m.recoded[input] {
		if len(odd.respelled) == mostExamples {
			return
		}
		if level == plica.MissingLevel || tidy(cells[own]) == tidy(in.Levels[level]) {
			continue
		}
		reading := quote(cells[own]) + " as " + quote(in.Levels[level])
		if !slices.Contains(odd.respelled, reading) {
			odd.respelled = append(odd.respelled, reading)
		}
	}
}

// Notes says what was assumed so far: columns taken in order, and levels found under another spelling.
func (m *Matcher) Notes() []string {
	var notes []string
	if m.inOrder != "" {
		notes = append(notes, m.inOrder)
	}
	for i, odd := range m.tally {
		if odd.respelled != nil {
			notes = append(notes, fmt.Sprintf("input %q: read %s", m.inputs[i].Name, strings.Join(odd.respelled, ", ")))
		}
	}
	return notes
}

// Counts returns the numbers of rows so far that had a missing value, a level that the model does
// not have, and a number outside the model's box.
func (m *Matcher) Counts() (missing, unseen, outside int) {
	return m.missingRows, m.unseenRows, m.outsideRows
}

// Warnings has at most a line each for the unseen levels so far, the numbers outside the box, and
// the inputs that were missing in every row.
func (m *Matcher) Warnings() []string {
	var unseen, outside, empty, warnings []string
	for i, odd := range m.tally {
		switch in := m.inputs[i]; {
		case odd.missing == m.rows && m.rows > 0:
			empty = append(empty, in.Name)
		case odd.rows == 0:
		case in.Levels != nil:
			unseen = append(unseen, fmt.Sprintf("%q has %s (first in %s)", in.Name, list(odd.examples), odd.first))
		default:
			outside = append(outside, fmt.Sprintf("%q is %s, not %s to %s (%s)",
				in.Name, odd.examples[0], formatNumber(in.Min), formatNumber(in.Max), odd.first))
		}
	}
	add := func(rows int, what string, details []string) {
		const mostDetails = 3
		if more := len(details) - mostDetails; more > 0 {
			details = append(details[:mostDetails], "and "+count(more, "more column"))
		}
		if rows > 0 {
			warnings = append(warnings, fmt.Sprintf("%d of %s %s: %s", rows, count(m.rows, "row"), what, strings.Join(details, "; ")))
		}
	}
	add(m.unseenRows, "had a category that the model has not seen, taken as missing", unseen)
	add(m.outsideRows, "lay outside the training box, where the model extrapolates", outside)
	if empty != nil {
		warnings = append(warnings, fmt.Sprintf("no row has a value for %s, which the model takes", list(empty)))
	}
	return warnings
}

func formatNumber(v float64) string {
	if size := math.Abs(v); size >= 1e21 || size < 1e-6 && size != 0 {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
