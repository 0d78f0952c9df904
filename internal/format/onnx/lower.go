package onnx

import (
	"errors"
	"fmt"
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
)

// unit is a network input, or f(bias + Σ links + Σ dots).
type unit struct {
	f     op.Func
	bias  float64
	links []link
	dots  []dotLink

	depth    int // its layer; an input's is 0
	lastRead int // the last layer that reads it
	order    int // among the units of its layer, so that they stand as in the file
	place    int // in the layer that was last assembled
}

// link stands for scale·from + shift, or for shift alone if it is from no unit.
type link struct {
	from         *unit
	scale, shift float64
}

// bundle is a group whose terms have become links.
type bundle struct {
	*group
	links           []link
	depth, lastRead int
}

type dotLink struct {
	*bundle
	first  int
	factor float64
}

// columnUse is how the outputs read one column.
type columnUse struct {
	reading term // the first way in which it is read as a number
	varies  bool // whether it is also read with another scaling
	levels  bool
	flagged bool // whether the graph asks if it is missing
	units   []*unit
}

// lowering turns terms into units.
type lowering struct {
	*machine
	uses    map[*expr]int
	visited map[*group]bool
	columns map[*column]*columnUse
	inputs  []*unit
	units   []*unit
	made    map[term]*unit
	bundles map[*group]*bundle
}

// lower returns the model that computes a graph's ending.
func (m *machine) lower(e *ending) (*plica.Network, plica.Schema, error) {
	l := &lowering{machine: m, uses: map[*expr]int{}, visited: map[*group]bool{}, columns: map[*column]*columnUse{},
		made: map[term]*unit{}, bundles: map[*group]*bundle{}}
	schema := plica.Schema{Link: e.link, Classes: e.classes, Outputs: make([]plica.Output, len(e.scores))}
	for _, c := range m.columns {
		l.columns[c] = &columnUse{}
	}
	for _, t := range e.scores {
		if err := l.survey(t); err != nil {
			return nil, schema, err
		}
	}
	for _, c := range m.columns {
		in, err := l.input(c)
		if err != nil {
			return nil, schema, err
		}
		schema.Inputs = append(schema.Inputs, in)
	}
	outputs := make([]*unit, len(e.scores))
	for i, t := range e.scores {
		if outputs[i], schema.Outputs[i] = l.output(t); e.names != nil {
			schema.Outputs[i].Name = e.names[i]
		}
	}
	net, err := l.assemble(outputs)
	return net, schema, err
}

// survey counts the uses of what t needs, and refuses what no network computes.
func (l *lowering) survey(t term) error {
	e := t.core
	switch {
	case !t.isFinite():
		return errNotFinite
	case e == nil:
		return nil
	case e.kind == exprColumn:
		return l.columns[e.column].readAs(t)
	}
	if l.uses[e]++; l.uses[e] > 1 {
		return nil
	}
	var operands []term
	switch e.kind {
	case exprLevel:
		l.columns[e.column].levels = true
	case exprSum, exprApply:
		operands = []term{e.a, e.b}
	case exprDot:
		if !l.visited[e.group] {
			l.visited[e.group], operands = true, e.group.terms
		}
	case exprSoftmax, exprLogSoftmax, exprArgMax:
		if picksBin(t) {
			return nodeError{e.origin, errBins}
		}
		return nodeError{e.origin, errors.New("it is read only as the last step, and with all of its results")}
	case exprWhole:
		return nodeError{e.origin, errCutsToInteger}
	case exprReplaced:
		return nodeError{e.origin, errors.New("it replaces a value other than NaN, and that is read only in a category")}
	case exprIsNaN:
		l.columns[e.a.core.column].flagged = true
	default:
		return nodeError{e.origin, errors.New("its result is no activation that plica has, nor a part of one")}
	}
	for _, operand := range operands {
		if err := l.survey(operand); errors.Is(err, errNotFinite) && !errors.As(err, &nodeError{}) {
			return nodeError{e.origin, err}
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (use *columnUse) readAs(t term) error {
	first := use.reading
	if first.isConstant() {
		use.reading = t
		return nil
	}
	if math.Float64bits(first.core.fill) != math.Float64bits(t.core.fill) {
		return fmt.Errorf("the input %q is not filled in the same way everywhere", t.core.column.name)
	}
	use.varies = use.varies || first.pre != t.pre || first.scale != t.scale || first.post != t.post
	return nil
}

// input makes a column's network inputs. A scaling that all its readers share goes into the schema.
func (l *lowering) input(c *column) (plica.Input, error) {
	use, in := l.columns[c], plica.Input{Name: c.name}
	switch t := use.reading; {
	case !t.isConstant() && (use.levels || c.text):
		return in, fmt.Errorf("the input %q is a category, but is also read as a number", c.name)
	case use.levels:
		in.Levels, in.Required = c.levels, c.required
	case c.text:
		in.Levels = []string{"unused"} // Every value is then an unknown level, and no table is refused for it.
	case !t.isConstant():
		in.Fill, in.HasFill = t.core.fill, !math.IsNaN(t.core.fill)
		if !use.varies {
			in.Offset, in.Scale = 0-t.pre-t.post/t.scale, t.scale
		}
	default:
		in.HasFill = true // The number is never read, so a gap does no harm and any fill will do.
	}
	if use.flagged && in.Levels != nil {
		return in, fmt.Errorf("the input %q is a category, but the graph asks whether it is a missing number", c.name)
	}
	in.Flagged = use.flagged
	for range in.Width() {
		use.units = append(use.units, &unit{order: len(l.inputs) + len(use.units)})
	}
	l.inputs = append(l.inputs, use.units...)
	return in, nil
}

// output makes the unit of a score. A scaling that follows the last layer goes into the schema.
func (l *lowering) output(t term) (*unit, plica.Output) {
	switch {
	case t.is(exprDot) || t.is(exprSum):
		return l.unit(term{core: t.core, pre: t.pre, scale: 1}), plica.Output{Scale: t.scale, Offset: t.post}
	case t.is(exprApply):
		return l.link(t).from, plica.Output{Scale: t.scale, Offset: t.shift()}
	}
	return l.newUnit(op.Func{}, t), plica.Output{}
}

// link returns t as a multiple of one unit. An affine map that feeds another keeps a layer of its
// own, because fusing the two would round.
func (l *lowering) link(t term) link {
	e := t.core
	switch {
	case e == nil:
		return link{shift: t.post}
	case e.kind == exprColumn && !l.columns[e.column].varies:
		return link{from: l.columns[e.column].units[0], scale: 1}
	case e.kind == exprColumn || e.kind == exprLevel:
		return link{l.columns[e.column].units[e.index], t.scale, t.shift()}
	case e.kind == exprIsNaN:
		return link{l.columns[e.a.core.column].units[1], t.scale, t.shift()}
	case e.kind == exprApply:
		return link{l.unit(term{core: e, scale: 1}), t.scale, t.shift()}
	}
	return link{from: l.unit(t), scale: 1}
}

// unit returns the one unit that computes t, which is a plain activation or is affine.
func (l *lowering) unit(t term) *unit {
	if l.made[t] == nil {
		if t.is(exprApply) {
			l.made[t] = l.newUnit(t.core.f, t.core.a)
		} else {
			l.made[t] = l.newUnit(op.Func{}, t)
		}
	}
	return l.made[t]
}

func (l *lowering) newUnit(f op.Func, z term) *unit {
	u := &unit{f: f, depth: 1}
	if z.core != nil {
		u.order = z.core.id
	}
	l.expand(u, z, 1, true)
	l.units = append(l.units, u)
	return u
}

// expand adds factor·t to a unit's pre-activation. A sum that others read too is left to a unit of
// its own, or a stream of residuals would be written out again at every block.
func (l *lowering) expand(u *unit, t term, factor float64, whole bool) {
	switch e := t.core; {
	case t.is(exprDot):
		b := l.bundle(e.group)
		u.dots = append(u.dots, dotLink{b, e.index, factor * t.scale * e.factor})
		u.bias, u.depth = u.bias+float64(factor*t.shift()), max(u.depth, b.depth+1)
	case t.is(exprSum) && (whole || l.uses[e] == 1):
		u.bias += float64(factor * t.shift())
		l.expand(u, e.a, factor*t.scale, false)
		l.expand(u, e.b, factor*t.scale, false)
	default:
		k := l.link(t)
		if u.bias += float64(factor * k.shift); k.from != nil {
			u.links, u.depth = append(u.links, link{from: k.from, scale: factor * k.scale}), max(u.depth, k.from.depth+1)
		}
	}
}

func (l *lowering) bundle(g *group) *bundle {
	if l.bundles[g] == nil {
		b := &bundle{group: g, links: make([]link, len(g.terms))}
		for j, t := range g.terms {
			if b.links[j] = l.link(t); !t.isConstant() {
				b.depth = max(b.depth, b.links[j].from.depth)
			}
		}
		l.bundles[g] = b
	}
	return l.bundles[g]
}
