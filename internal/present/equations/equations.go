package equations

import (
	"iter"
	"slices"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/op"
)

// Options chooses the form of the equations.
type Options struct {
	LaTeX bool
	// Digits is the number of significant digits. With 0, each number reads back bit for bit.
	Digits int
	// ByLayer gives each layer one equation in A and b, in place of one for each unit.
	ByLayer bool
}

// Lines yields a model's equations in the order of evaluation. LaTeX comes as one align* environment.
func Lines(m *plica.Model, options Options) iter.Seq[string] {
	return func(yield func(string) bool) {
		w := writer{notation: plain{}, digits: options.Digits, yield: yield}
		if options.LaTeX {
			w.notation = latex{}
		}
		w.line(w.opening())
		if options.ByLayer {
			w.layers(graph.Of(m))
		} else {
			w.units(graph.Of(m))
		}
		w.flush(true)
		w.line(w.closing())
	}
}

type writer struct {
	notation
	digits  int
	yield   func(string) bool
	stopped bool
	pending string // the latest equation, whose ending depends on whether another follows
}

func (w *writer) line(text string) {
	if text != "" && !w.stopped {
		w.stopped = !w.yield(text)
	}
}

func (w *writer) flush(last bool) {
	if w.pending != "" {
		w.line(w.pending + w.ending(last))
	}
}

// define writes an equation, with an optional remark, and returns its left side.
func (w *writer) define(left, right, remark string) string {
	w.flush(false)
	w.pending = w.equation(left, right, remark)
	return left
}

func (w *writer) numeral(v float64) string {
	if w.digits > 0 {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', w.digits-1, 64), 64) // It has just been printed.
	}
	return w.number(strconv.FormatFloat(v, 'g', -1, 64))
}

// term is factor·symbol, or a constant if there is no symbol.
type term struct {
	factor float64
	symbol string
}

func (w *writer) sum(terms ...term) string {
	var parts []string
	for _, t := range terms {
		if t.factor == 0 {
			continue
		}
		sign, size := "+ ", max(t.factor, -t.factor)
		switch {
		case t.factor < 0 && len(parts) == 0:
			sign = "-"
		case t.factor < 0:
			sign = "- "
		case len(parts) == 0:
			sign = ""
		}
		switch {
		case t.symbol == "":
			parts = append(parts, sign+w.numeral(size))
		case size == 1:
			parts = append(parts, sign+t.symbol)
		default:
			parts = append(parts, sign+w.times(w.numeral(size), t.symbol))
		}
	}
	if len(parts) == 0 {
		return "0"
	}
	return w.join(parts)
}

func (w *writer) activated(f op.Func, argument string) string {
	if f.Kind() == op.Identity {
		return argument
	}
	p, q := f.Params()
	for _, v := range []float64{p, q}[:f.Kind().Parameters()] {
		argument += ", " + w.numeral(v)
	}
	return w.call(f.Kind().String(), argument)
}

func (w *writer) units(g *graph.Graph) {
	x := w.features(g)
	for _, l := range g.Network {
		y := make([]string, len(l.B()))
		for unit, bias := range l.B() {
			if w.stopped {
				return
			}
			var terms []term
			for input, weight := range l.A().Row(unit) {
				terms = append(terms, term{weight, x[input]})
			}
			left := w.symbol("h", l.Number, unit)
			if l.Number == len(g.Network) {
				left = w.lastUnit(g, unit)
			}
			sum := w.sum(append(terms, term{bias, ""})...)
			y[unit] = w.define(left, w.activated(l.Func(unit), sum), "")
		}
		x = y
	}
	w.outputs(g, x)
}

// features returns the symbol of each network input, and defines those that differ from a column.
func (w *writer) features(g *graph.Graph) []string {
	x := make([]string, len(g.Features))
	for place, feature := range g.Features {
		column := g.Columns[feature.Column]
		name, symbol := w.name(column.Name), w.symbol("u", place)
		switch right := w.scaled(g.Before, place, name); {
		case feature.Kind == graph.IsLevel:
			x[place] = w.define(symbol, w.indicator(name, column.Levels[feature.Level]), "")
		case feature.Kind == graph.IsMissing:
			x[place] = w.define(symbol, "["+name+w.words(" is missing")+"]", "")
		case column.HasFill:
			x[place] = w.define(symbol, right, w.words("if missing, ")+name+" = "+w.numeral(column.Fill))
		case right != name:
			x[place] = w.define(symbol, right, "")
		default:
			x[place] = name
		}
	}
	return x
}

// scaled spells the number at one place after some scaling steps.
func (w *writer) scaled(steps []graph.Step, place int, x string) string {
	isSum := false
	for _, step := range steps {
		factor, constant := step.Diagonal(place)
		if isSum && factor != 1 {
			x, isSum = "("+x+")", false
		}
		x = w.sum(term{factor, x}, term{constant, ""})
		isSum = isSum || constant != 0
	}
	return x
}

func (w *writer) lastUnit(g *graph.Graph, i int) string {
	if z := w.symbol("z", i); w.scaled(g.After, i, z) != z {
		return z
	}
	return w.score(g, i)
}

func (w *writer) score(g *graph.Graph, i int) string {
	if g.Link != graph.NoLink {
		return w.symbol("s", i)
	}
	return w.name(g.Outputs[i])
}

func (w *writer) outputs(g *graph.Graph, z []string) {
	exponentials := make([]term, len(z))
	for i := range z {
		if right := w.scaled(g.After, i, z[i]); right != z[i] {
			z[i] = w.define(w.score(g, i), right, "")
		}
		exponentials[i] = term{1, w.call("exp", z[i])}
	}
	total := w.symbol("S")
	if g.Link == graph.Softmax || g.Link == graph.LogSoftmax {
		w.define(total, w.sum(exponentials...), "")
	}
	for i, output := range g.Outputs {
		switch name := w.name(output); g.Link {
		case graph.NoLink:
		case graph.Sigmoid:
			w.define(name, w.call("sigmoid", z[i]), "")
		case graph.Softmax:
			w.define(name, exponentials[i].symbol+" / "+total, "")
		case graph.LogSoftmax:
			w.define(name, z[i]+" - "+w.call("log", total), "")
		}
	}
}

func (w *writer) layers(g *graph.Graph) {
	scaled, linked := len(g.After) > 0, g.Link != graph.NoLink
	value := w.symbol("x")
	step := func(left string, last bool, right, remark string) {
		if last {
			left = w.symbol("y")
		}
		value = w.define(left, right, remark)
	}
	if g.Encodes() || slices.ContainsFunc(g.Columns, func(c graph.Column) bool { return c.HasFill }) {
		step(w.symbol("u"), false, w.call("encode", value), "")
	}
	for _, l := range g.Network {
		a := w.symbol("A", l.Number)
		right := w.times(a, value) + " + " + w.symbol("b", l.Number)
		remark := w.shape(a, l.A().Rows(), l.A().Cols())
		if len(l.Runs()) > 1 {
			right, remark = w.mixed(l.Number, right), remark+w.words("; units: "+l.Describe())
		} else {
			right = w.activated(l.Func(0), right)
		}
		step(w.symbol("h", l.Number), l.Number == len(g.Network) && !g.Decodes(), right, remark)
	}
	if scaled {
		step(w.symbol("s"), !linked, w.call("rescale", value), "")
	}
	if linked {
		step("", true, w.call(g.Link.String(), value), "")
	}
}
