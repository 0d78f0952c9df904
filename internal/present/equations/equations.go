package equations

import (
	"iter"
	"slices"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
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
			w.layers(m)
		} else {
			w.units(m)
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

func (w *writer) units(m *plica.Model) {
	schema, layers := m.Schema(), m.Network().Layers()
	x := w.inputs(schema.Inputs)
	for k, l := range layers {
		y := make([]string, l.Outputs())
		for unit := range y {
			if w.stopped {
				return
			}
			var terms []term
			for input, weight := range l.Row(unit) {
				terms = append(terms, term{weight, x[input]})
			}
			left := w.symbol("h", k+1, unit)
			if k == len(layers)-1 {
				left = w.lastUnit(schema, unit)
			}
			y[unit] = w.define(left, w.activated(op.Func(l.Activation(unit)), w.sum(append(terms, term{l.Bias(unit), ""})...)), "")
		}
		x = y
	}
	w.outputs(schema, x)
}

// inputs returns the symbol of each network input, and defines those that differ from a column.
func (w *writer) inputs(inputs []plica.Input) []string {
	var x []string
	for _, in := range inputs {
		name := w.name(in.Name)
		for _, level := range in.Levels {
			x = append(x, w.define(w.symbol("u", len(x)), w.indicator(name, level), ""))
		}
		if in.Levels != nil {
			continue
		}
		right, remark := w.sum(term{1, name}, term{-in.Offset, ""}), ""
		if in.Scale != 1 && in.Offset != 0 {
			right = "(" + right + ")"
		}
		if in.HasFill {
			remark = w.words("if missing, ") + name + " = " + w.numeral(in.Fill)
		}
		if isEncoded(in) {
			name = w.define(w.symbol("u", len(x)), w.sum(term{in.Scale, right}), remark)
		}
		x = append(x, name)
	}
	return x
}

func isScaled(out plica.Output) bool { return out.Scale != 1 || out.Offset != 0 }

func (w *writer) lastUnit(schema plica.Schema, i int) string {
	if isScaled(schema.Outputs[i]) {
		return w.symbol("z", i)
	}
	return w.score(schema, i)
}

func (w *writer) score(schema plica.Schema, i int) string {
	if schema.Link != plica.LinkNone {
		return w.symbol("s", i)
	}
	return w.name(schema.Outputs[i].Name)
}

func (w *writer) outputs(schema plica.Schema, z []string) {
	exponentials := make([]term, len(z))
	for i, out := range schema.Outputs {
		if isScaled(out) {
			z[i] = w.define(w.score(schema, i), w.sum(term{out.Scale, z[i]}, term{out.Offset, ""}), "")
		}
		exponentials[i] = term{1, w.call("exp", z[i])}
	}
	total := w.symbol("S")
	if schema.Link == plica.LinkSoftmax || schema.Link == plica.LinkLogSoftmax {
		w.define(total, w.sum(exponentials...), "")
	}
	for i, out := range schema.Outputs {
		switch name := w.name(out.Name); schema.Link {
		case plica.LinkNone:
		case plica.LinkSigmoid:
			w.define(name, w.call("sigmoid", z[i]), "")
		case plica.LinkSoftmax:
			w.define(name, exponentials[i].symbol+" / "+total, "")
		case plica.LinkLogSoftmax:
			w.define(name, z[i]+" - "+w.call("log", total), "")
		}
	}
}

func isEncoded(in plica.Input) bool {
	return in.Levels != nil || in.HasFill || in.Offset != 0 || in.Scale != 1
}

func (w *writer) layers(m *plica.Model) {
	schema, layers := m.Schema(), m.Network().Layers()
	scaled, linked := slices.ContainsFunc(schema.Outputs, isScaled), schema.Link != plica.LinkNone
	value := w.symbol("x")
	step := func(left string, last bool, right, remark string) {
		if last {
			left = w.symbol("y")
		}
		value = w.define(left, right, remark)
	}
	if slices.ContainsFunc(schema.Inputs, isEncoded) {
		step(w.symbol("u"), false, w.call("encode", value), "")
	}
	for k, l := range layers {
		a, own := w.symbol("A", k+1), layer.Layer(l)
		right, remark := w.times(a, value)+" + "+w.symbol("b", k+1), w.shape(a, l.Outputs(), l.Inputs())
		if len(own.Runs()) > 1 {
			right, remark = w.mixed(k+1, right), remark+w.words("; units: "+own.Describe())
		} else {
			right = w.activated(own.Func(0), right)
		}
		step(w.symbol("h", k+1), k == len(layers)-1 && !scaled && !linked, right, remark)
	}
	if scaled {
		step(w.symbol("s"), !linked, w.call("rescale", value), "")
	}
	if linked {
		step("", true, w.call(schema.Link.String(), value), "")
	}
}
