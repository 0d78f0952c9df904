package onnx

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
)

// This file holds the algebra of categories: their levels, and the numbers that depend on a level alone.

func numberLabel(v float64) string {
	if v == 0 {
		return "0"
	}
	if float64(float32(v)) == v && v != math.Trunc(v) {
		return strconv.FormatFloat(v, 'f', -1, 32)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// level returns the indicator that t has the value which a label spells.
func (g *algebra) level(t term, label string) (term, error) {
	if known, ok := codeOf(t); ok {
		return g.recode(known, func(v float64) float64 { return truth(numberLabel(v) == label).post }), nil
	}
	whole := t.is(exprWhole) && t.isPlain()
	if whole {
		t = t.core.a
	}
	switch {
	case t.is(exprReplaced) && t.isPlain():
		return g.replacedLevel(t.core.a, t.core.group.labels[0], t.core.group.labels[1], label)
	case picksBin(t):
		return term{}, errBins
	case !isRawInput(t):
		return term{}, errNotRaw
	case math.IsNaN(t.core.fill):
		return g.ownLevel(t.core.column, label), nil
	}
	fill := t.core.fill
	if whole {
		fill = math.Trunc(fill)
	}
	unfilled := g.term(expr{kind: exprColumn, column: t.core.column, fill: math.NaN()})
	return g.replacedLevel(unfilled, "", numberLabel(fill), label)
}

// ownLevel returns the indicator of a level of a column, which has that level from then on.
func (g *algebra) ownLevel(c *column, label string) term {
	label = cmp.Or(label, plica.EmptyLevel)
	if _, known := c.places[label]; !known {
		if c.places == nil {
			c.places = map[string]int{}
		}
		c.places[label] = len(c.levels)
		c.levels = append(c.levels, label)
	}
	return g.term(expr{kind: exprLevel, column: c, index: c.places[label]})
}

// replaced returns an input in which one value has been replaced by another.
func (g *algebra) replaced(input term, from, to string) (term, error) {
	isReplaced := input.is(exprReplaced) && input.isPlain()
	if !isRawInput(input) && !isReplaced {
		return term{}, errNotRaw
	}
	return g.term(expr{kind: exprReplaced, a: input, group: &group{labels: []string{from, to}}}), nil
}

func (g *algebra) replacedLevel(input term, from, to, label string) (term, error) {
	if label == from && from != to {
		return constant(0), nil
	}
	own, err := g.level(input, label)
	if err != nil || label != to || from == to {
		return own, err
	}
	other, err := g.level(input, from)
	return g.add(own, other), err
}

// replacedWhere returns an input that has the given value wherever it had the level that a
// condition asks for. That is how a category is imputed.
func (g *algebra) replacedWhere(condition, input term, to string) (term, error) {
	if !condition.is(exprLevel) || !condition.isPlain() || !isRawInput(input) || input.core.column != condition.core.column {
		return term{}, errors.New("it chooses between categories, and is read only where it replaces one level by another")
	}
	from := condition.core.column.levels[condition.core.index]
	if from == plica.EmptyLevel {
		from = ""
	}
	return g.replaced(input, from, to)
}

// code is a number that depends on one category alone: values[k] where indicators[k] is 1, and
// otherwise where none is. At most one of them is.
type code struct {
	indicators []term
	values     []float64
	otherwise  float64
}

// codeOf reads a term as a code, if it is one.
func codeOf(t term) (code, bool) {
	switch e := t.core; {
	case t.is(exprLevel):
		return code{[]term{{core: e, scale: 1}}, []float64{t.scale + t.shift()}, t.shift()}, true
	case t.is(exprDot) && e.group.exclusive:
		c := code{indicators: e.group.terms, otherwise: t.shift()}
		for k := range c.indicators {
			weight := e.factor * e.group.weights(e.index+k*e.group.stride)
			c.values = append(c.values, float64(weight*t.scale)+c.otherwise)
		}
		return c, true
	}
	return code{}, false
}

// coded returns the term of a code.
func (g *algebra) coded(c code) term {
	weight := func(k int) float64 { return c.values[k] - c.otherwise }
	return g.dot(&group{terms: c.indicators, weights: weight, stride: 1, exclusive: true}, 0, 1).plus(c.otherwise)
}

// recode returns the term of f applied to a code, with only the levels that make a difference.
func (g *algebra) recode(c code, f func(float64) float64) term {
	g.made += len(c.values) // It is work that the budget has to see.
	mapped := code{otherwise: f(c.otherwise)}
	for k, v := range c.values {
		if y := f(v); y != mapped.otherwise {
			mapped.indicators = append(mapped.indicators, c.indicators[k])
			mapped.values = append(mapped.values, y)
		}
	}
	switch len(mapped.values) {
	case 0:
		return constant(mapped.otherwise)
	case 1:
		return mapped.indicators[0].times(mapped.values[0] - mapped.otherwise).plus(mapped.otherwise)
	}
	return g.coded(mapped)
}

var errCutsToInteger = errors.New("it cuts a value that depends on the input down to an integer")

// whole casts to an integer what is 0 or 1 already, a code, or an input on its way to be encoded.
func (g *algebra) whole(t term, to dataType) (term, error) {
	known, isCode := codeOf(t)
	isWide := to == typeInt64 || to == typeInt32
	switch {
	case isCode && to == typeBool:
		return g.recode(known, func(v float64) float64 { return truth(v != 0).post }), nil
	case to == typeBool:
	case t.applies(op.Heaviside) && (t.isPlain() || not(t).isPlain()):
		return t, nil
	case !isWide:
	case t.isConstant():
		return constant(math.Trunc(t.post)), nil
	case isCode:
		return g.recode(known, math.Trunc), nil
	case isRawInput(t), t.is(exprReplaced) && t.isPlain() && !slices.ContainsFunc(t.core.group.labels, hasFraction):
		return g.term(expr{kind: exprWhole, a: t}), nil
	case t.is(exprWhole):
		return t, nil
	}
	return term{}, errCutsToInteger
}

func hasFraction(label string) bool {
	_, err := strconv.Atoi(label)
	return err != nil
}

// indexCode reads a whole number that picks one of so many places. An input that is itself the
// index, or that plus an offset, becomes a category with a level for each place from the first. Any
// other value of it picks none.
func (g *algebra) indexCode(t term, first, places int) (code, error) {
	if known, ok := codeOf(t); ok {
		return known, nil
	}
	if t.isConstant() {
		return code{otherwise: t.post}, nil
	}
	offset := t.shift()
	if t.scale != 1 || offset != math.Trunc(offset) {
		return code{}, errNotRaw
	}
	c := code{otherwise: math.Inf(1)}
	for place := first; place < places; place++ {
		indicator, err := g.level(term{core: t.core, scale: 1}, numberLabel(float64(place)-offset))
		if err != nil {
			return code{}, err
		}
		c.indicators = append(c.indicators, indicator)
		c.values = append(c.values, float64(place))
	}
	return c, nil
}

// require records that the graph has no answer where none of a code's levels holds.
func (c code) require() {
	for _, indicator := range c.indicators {
		if indicator.is(exprLevel) {
			indicator.core.column.required = true
		}
	}
}

// placeOf resolves an index that may count from the end. It returns −1 for one that is out of range.
func placeOf(index float64, places int) int {
	if !(index >= -float64(places) && index < float64(places)) {
		return -1
	}
	return (int(index) + places) % places
}
