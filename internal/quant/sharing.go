package quant

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// tableKey is the same for units that share a table: they have one function, and values of about one size.
type tableKey struct {
	f    op.Func
	size float64
	link bool
}

type sharedTable struct {
	span interval.Interval // of all its units' arguments
	tabulated
	number int // 0 until it is made
}

func (d *designer) keyOf(k, i int) tableKey {
	f, room := d.chain[k].Func(i), d.room(k, i)
	switch {
	case k == d.last:
		return tableKey{f: f, link: true}
	case f.Homogeneous():
		return tableKey{f: f, size: room.Mag()}
	}
	size := max(f.Enclose(room).Mag(), negligible)
	if !f.Exponential() {
		size = max(size, 1) // A smaller unit's table would cost more room than it gains.
	}
	return tableKey{f: f, size: float64((math.Ilogb(size) + 1) >> 1)} // by powers of 4
}

// planTables finds the arguments that each table must cover.
func (d *designer) planTables() {
	d.tables = map[tableKey]*sharedTable{}
	for k, step := range d.chain {
		for i, f := range step.Funcs() {
			if isHold(f) || f.Jumps() || d.isConstant(k, i) {
				continue
			}
			key, room := d.keyOf(k, i), d.room(k, i)
			if d.tables[key] == nil {
				d.tables[key] = &sharedTable{span: room}
			}
			d.tables[key].span = d.tables[key].span.Hull(room)
		}
	}
}

// tableOf returns a unit's table, and makes it if no unit before has.
func (d *designer) tableOf(k, i int) *sharedTable {
	key := d.keyOf(k, i)
	t := d.tables[key]
	if t.number > 0 {
		return t
	}
	if key.link {
		argument := argumentsOf(key.f, t.span, max(2*tableTolerance(d.Bits), probability.Step))
		t.tabulated = tabulate(key.f, argument, probability.between(probability.Min, probability.Max))
	} else {
		argument := argumentsOf(key.f, t.span, tableTolerance(d.Bits)*key.f.Enclose(t.span).Width())
		t.tabulated = tabulate(key.f, argument, covering(key.f.Enclose(argument.span())))
	}
	t.number = d.store(t.entries)
	return t
}
