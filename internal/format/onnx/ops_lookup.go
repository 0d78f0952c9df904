package onnx

import (
	"errors"
	"fmt"
	"slices"
)

// This file holds the operators that look something up by a category.

// embed reads a Gather from a table as a one-hot row times that table.
func (c *call) embed(table, indices *tensor, axis int) (*tensor, error) {
	if !table.isConstant() {
		return nil, errors.New("both its table and its indices depend on the input")
	}
	axis, err := table.shape.innerAxis(axis)
	if err != nil {
		return nil, err
	}
	if table.shape[:axis].count() != 1 || table.shape.count() == 0 || table.shape.rows() != 1 {
		return nil, fmt.Errorf("it is read only as an embedding, along the first axis of its table %v", table.shape)
	}
	places, width := table.shape[axis], table.shape[axis+1:].count()
	err = errors.Join(table.checkFinite(), c.spend(len(indices.terms)*places*width), c.spendOnTerms(len(indices.terms)*places))
	if err != nil {
		return nil, err
	}
	rows := make([]func(int) term, len(indices.terms))
	for i, index := range indices.terms {
		if rows[i], err = c.lookUp(table, index, places, width); err != nil {
			return nil, err
		}
	}
	s := slices.Concat(table.shape[:axis], indices.shape, table.shape[axis+1:])
	return c.build(s, table.dtype, func(i int) (term, error) { return rows[i/width](i % width), nil })
}

// lookUp returns the entries of the row of a table that an index picks. A row of data that picks none is refused.
func (c *call) lookUp(table *tensor, index term, places, width int) (func(int) term, error) {
	// Categories count from 0, and several may share a table, each with its offset.
	picks, err := c.indexCode(index, max(moderate(index.shift()), 0), places)
	if errors.Is(err, errNotRaw) {
		return nil, errors.New("it looks up by a computed value, and an embedding is read only of a category")
	}
	if err != nil {
		return nil, err
	}
	for _, v := range picks.values {
		if placeOf(v, places) < 0 {
			return nil, fmt.Errorf("its table has %d rows, and a level asks for row %v", places, v)
		}
	}
	if placeOf(picks.otherwise, places) < 0 {
		picks.require()
	}
	entry := func(index float64, j int) float64 {
		if place := placeOf(index, places); place >= 0 {
			return table.number(place*width + j)
		}
		return 0
	}
	if len(picks.indicators) == 0 {
		return func(j int) term { return constant(entry(picks.otherwise, j)) }, nil
	}
	levels := &group{terms: picks.indicators, stride: width, exclusive: true}
	levels.weights = func(i int) float64 { return entry(picks.values[i/width], i%width) - entry(picks.otherwise, i%width) }
	return func(j int) term { return c.dot(levels, j, 1).plus(entry(picks.otherwise, j)) }, nil
}

func oneHot(c *call) (*tensor, error) {
	indices, depth, values := c.args[0], c.args[1], c.args[2]
	if depth.number == nil || depth.shape.count() != 1 || values.number == nil || values.shape.count() != 2 {
		return nil, errors.New("its depth must be one constant, and its values two")
	}
	places := moderate(depth.number(0))
	if places < 1 || places > maxElements {
		return nil, fmt.Errorf("its depth is %d", places)
	}
	axis, err := make(shape, len(indices.shape)+1).axis(c.integer("axis", -1))
	if err == nil {
		err = c.spendOnTerms(2 * indices.shape.count() * places)
	}
	if err != nil {
		return nil, err
	}
	hot := make([][]term, indices.shape.count())
	for i := range hot {
		if hot[i], err = c.hotPlaces(indices.at(i), indices.dtype, places); err != nil {
			return nil, err
		}
	}
	off, on, inner := values.number(0), values.number(1), indices.shape[axis:].count()
	return c.build(slices.Insert(slices.Clone(indices.shape), axis, places), values.dtype, func(i int) (term, error) {
		return hot[i/inner/places*inner+i%inner][i/inner%places].times(on - off).plus(off), nil
	})
}

// hotPlaces returns, for each place, the indicator that an index picks it.
func (c *call) hotPlaces(index term, dtype dataType, places int) (hot []term, err error) {
	if dtype.isFloat() {
		if index, err = c.whole(index, typeInt64); err != nil {
			return nil, err
		}
	}
	picks, err := c.indexCode(index, -places, places) // An index below 0 counts from the end.
	if err != nil {
		return nil, err
	}
	hot = make([]term, places) // Each starts as the constant 0.
	usual := placeOf(picks.otherwise, places)
	if usual >= 0 {
		hot[usual] = c.recode(picks, func(v float64) float64 { return truth(placeOf(v, places) == usual).post })
	}
	for k, v := range picks.values {
		if place := placeOf(v, places); place >= 0 && place != usual {
			hot[place] = c.add(hot[place], picks.indicators[k])
		}
	}
	return hot, nil
}

// where also chooses between an input and a constant that is a label, which imputes a category.
func where(c *call) (*tensor, error) {
	condition, yes, no := c.args[0], c.args[1], c.args[2]
	if yes.texts == nil && no.texts == nil {
		return c.combine(yes.dtype, func(x []term) (term, error) { return c.where(x[0], x[1], x[2]) }, c.args[:3]...)
	}
	labels, input, holds := yes, no, func(t term) term { return t }
	if yes.texts == nil {
		labels, input, holds = no, yes, not
	}
	return c.combine(typeString, func(x []term) (term, error) {
		return c.replacedWhere(holds(x[0]), x[1], labels.texts[int(x[2].post)])
	}, condition, input, labels.places())
}

// places returns the tensor of t's shape that numbers its elements, so that texts can be broadcast.
func (t *tensor) places() *tensor {
	return &tensor{shape: t.shape, number: func(i int) float64 { return float64(i) }}
}
