package explore

import (
	"cmp"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// mostScoredRows limits the rows that each redraw scores, of the training and of the held-out ones.
const mostScoredRows = 5000

// heldOut names the part of a table that a fit does not learn from.
const heldOut = "held out"

// dataset is a table, and perhaps the split that a fit made of it.
type dataset struct {
	*table.Table
	file      string   // that a command would read
	flags     []string // that it needs to read the file
	synthetic bool     // made here, so that the file has to be downloaded first
	parts     []dataPart
}

// dataPart is evenly spaced rows of a table, or of one side of its split.
type dataPart struct {
	*table.Table
	name string
	of   int // the rows that they stand for
}

func newDataset(t *table.Table, file string, flags []string) *dataset {
	d := &dataset{Table: t, file: file, flags: flags, parts: []dataPart{{t, "all", t.Len()}}}
	if t.Len() > mostScoredRows {
		d.parts[0] = d.part("all", rowsExcept(t.Len(), nil))
	}
	return d
}

func (s *Server) keepTable(d *dataset) string { return s.tables.put(d, d.Len()*len(d.Columns)) }

// table returns nil for the empty id.
func (s *Server) table(id string) (*dataset, error) {
	if id == "" {
		return nil, nil
	}
	return s.tables.get(id)
}

func (d *dataset) split(held []int) *dataset {
	split := *d
	split.parts = []dataPart{d.part("training", rowsExcept(d.Len(), held))}
	if len(held) > 0 {
		split.parts = append(split.parts, d.part(heldOut, held))
	}
	return &split
}

func rowsExcept(count int, left []int) (rows []int) {
	isLeft := make([]bool, count)
	for _, row := range left {
		isLeft[row] = true
	}
	for row := range count {
		if !isLeft[row] {
			rows = append(rows, row)
		}
	}
	return rows
}

func (d *dataset) part(name string, rows []int) dataPart {
	some, columns := spaced(rows, mostScoredRows), slices.Clone(d.Columns)
	for i, whole := range d.Columns {
		columns[i].Values = make([]float64, len(some))
		for j, row := range some {
			columns[i].Values[j] = whole.Values[row]
		}
	}
	return dataPart{&table.Table{Columns: columns}, name, len(rows)}
}

// spaced returns at most so many of the items, evenly spaced.
func spaced[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	some := make([]T, most)
	for i := range some {
		some[i] = items[i*len(items)/most]
	}
	return some
}

// targetsFor names the columns that hold what the model should predict: its own if the table has
// them, or else the chosen one if that can be compared.
func (d *dataset) targetsFor(model *plica.Model, chosen string) []string {
	schema := model.Schema()
	own := schema.Targets()
	lacks := func(name string) bool { _, err := d.Column(name); return err != nil }
	isInput := slices.ContainsFunc(schema.Inputs, func(in plica.Input) bool { return in.Name == chosen })
	switch {
	case !slices.ContainsFunc(own, lacks):
		return own
	case lacks(chosen) || isInput || !model.Named() && len(d.Columns) <= len(schema.Inputs):
		return nil
	}
	return []string{chosen}
}

// laidOut returns the table with the columns that a model without names takes in order so named.
func laidOut(t *table.Table, model *plica.Model, targets []string) *table.Table {
	columns, note, _ := t.Inputs(model, targets...) // Matching the rows reports a table that does not suit.
	if note == "" {
		return t
	}
	renamed := *t
	renamed.Columns = slices.Clone(t.Columns)
	for i, name := range model.Schema().InputNames() {
		renamed.Columns[columns[i]].Name = name
	}
	return &renamed
}

// tableInfo is what the page is told of a table.
type tableInfo struct {
	ID        string       `json:"id"`
	File      string       `json:"file"`
	Rows      int          `json:"rows"`
	Synthetic bool         `json:"synthetic"`
	Columns   []columnInfo `json:"columns"`
	Target    string       `json:"target"`
	Notes     []string     `json:"notes"`
}

type columnInfo struct {
	Name   string `json:"name"`
	Levels int    `json:"levels"`
	Hinted bool   `json:"hinted"` // as an id or a date
	// Classes has the column's values, if they are few enough to choose one from.
	Classes []string `json:"classes"`
}

func classesIn(c *table.Column) []string {
	const most = 64
	distinct := map[float64]bool{}
	for _, v := range c.Values {
		if !math.IsNaN(v) {
			distinct[v] = true
		}
		if len(distinct) > most {
			return []string{}
		}
	}
	return append([]string{}, c.Categories().Levels...)
}

// openTable keeps a table. The target defaults to its last column that is no id or date.
func (s *Server) openTable(d *dataset, target string) *tableInfo {
	info := &tableInfo{ID: s.keepTable(d), File: d.file, Rows: d.Len(), Synthetic: d.synthetic, Notes: remarks(slices.Concat(d.Warnings, d.Notes)...)}
	for _, c := range d.Columns {
		info.Columns = append(info.Columns, columnInfo{c.Name, len(c.Levels), c.Hint != table.HintNone, classesIn(&c)})
		if c.Hint == table.HintNone {
			info.Target = c.Name
		}
	}
	info.Target = cmp.Or(target, info.Target, d.Columns[len(d.Columns)-1].Name)
	return info
}

// extent returns the least and the greatest finite value. They are +∞ and −∞ if there is none.
func extent(values []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if isFinite(v) {
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	return lo, hi
}
