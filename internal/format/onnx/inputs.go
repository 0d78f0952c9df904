package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica/internal/graph/layer"
)

// widthError is the failure of an operator that met a free axis, and says what size would suit it.
type widthError struct {
	error
	width int
}

func (e widthError) Unwrap() error { return e.error }

// needingWidth adds to an error the size that one of two axes must have, if the other is free.
func needingWidth(err error, a, b int) error {
	if free, fixed := min(a, b), max(a, b); free == -anyRows && fixed > 0 {
		return widthError{err, fixed}
	}
	return err
}

// interpret reads the graph as far as the named values. It also reads an input whose last axis is
// free: that is the batch, or has the width that the graph demands.
func (s *source) interpret(outputs []string) (*reading, error) {
	if err := s.checkOperators(outputs); err != nil {
		return nil, err
	}
	inputs, err := s.realInputs()
	if err != nil {
		return nil, err
	}
	r, err := s.findRows(inputs, outputs)
	sizes := inputs[0].sizes
	if err == nil || errors.As(err, &fatalError{}) || len(sizes) < 2 || sizes[len(sizes)-1] != 0 {
		return r, err
	}
	var demand widthError
	switch {
	case errors.As(err, &demand):
		inputs[0].sizes = append(slices.Clone(sizes[:len(sizes)-1]), int64(demand.width))
		return s.findRows(inputs, outputs)
	case sizes[0] != 0:
		return (&machine{source: s}).read(inputs, outputs, func(_ int, size int64) bool { return size == 0 })
	case errors.Is(err, errMixesRows):
		err = fmt.Errorf("the input %q does not declare the size of its last axis, so %w", inputs[0].name, err)
	}
	return nil, err
}

// findRows finds which of the input's axes run over rows, since the file does not say. It tries
// all but the last, as a Linear layer has it, and then one fewer each time, as a Flatten has it.
// If no reading works, the error is that of the one which got furthest.
func (s *source) findRows(inputs []port, outputs []string) (_ *reading, failure error) {
	first, furthest := inputs[0].sizes, -1
	leading := len(first)
	if leading > 0 && first[leading-1] != 0 {
		leading--
	}
	for ; leading >= 0; leading-- {
		m := &machine{source: s}
		r, err := m.read(inputs, outputs, func(axis int, _ int64) bool { return axis < leading })
		if err == nil || errors.As(err, &fatalError{}) {
			return r, err
		}
		if m.finished > furthest {
			failure, furthest = err, m.finished
		}
		for leading > 0 && first[leading-1] == 1 { // One row reads the same either way.
			leading--
		}
		// A free axis, or the first of a matrix, is a batch unless a reshape has it otherwise.
		isMatrix := leading == 1 && slices.ContainsFunc(first[1:], func(size int64) bool { return size != 1 })
		if (isMatrix || leading > 0 && first[leading-1] == 0) && !errors.Is(err, errNoFit) && !errors.Is(err, errRegroups) {
			break
		}
	}
	return nil, failure
}

// realInputs leaves out the weights, which IR 3 lists among the inputs.
func (s *source) realInputs() ([]port, error) {
	inputs := slices.DeleteFunc(slices.Clone(s.graph.inputs), func(p port) bool { return s.graph.initializers[p.name] != nil })
	if len(inputs) == 0 {
		return nil, errors.New("the graph has no input")
	}
	for _, p := range inputs {
		switch {
		case p.dtype.size() == 0 && p.dtype != typeString:
			return nil, fmt.Errorf("the input %q is no tensor of numbers or text", p.name)
		case !p.hasShape && len(inputs) > 1:
			return nil, fmt.Errorf("the input %q declares no shape", p.name)
		case !p.hasShape:
			inputs[0].sizes = []int64{0, 0}
		case len(p.sizes) > maxRank || slices.ContainsFunc(p.sizes, func(size int64) bool { return size > maxElements }):
			return nil, fmt.Errorf("the input %q declares an absurd shape: the limits are %d axes and %d elements", p.name, maxRank, maxElements)
		}
	}
	return inputs, nil
}

// rowAxes says whether an axis of an input, whose size is 0 if it is free, runs over the rows.
type rowAxes func(axis int, size int64) bool

// read runs the graph on one reading of its inputs' axes.
func (m *machine) read(inputs []port, outputs []string, overRows rowAxes) (*reading, error) {
	top := newScope(m.graph)
	for i, p := range inputs {
		t, err := m.input(p, overRows, len(inputs) > 1)
		if err == nil && i > 0 && t.shape.rows() != m.rows {
			err = fmt.Errorf("its shape %v has other rows than the first input's: were the weights left out of the file?", t.shape)
		}
		if err != nil {
			return nil, fmt.Errorf("the input %q: %w", p.name, err)
		}
		top.values[p.name], m.rows = t, t.shape.rows()
	}
	results, err := m.values(top, outputs)
	if err != nil {
		return nil, err
	}
	e, err := m.ending(outputs, results)
	if err != nil {
		return nil, err
	}
	r := &reading{origin: e.origin}
	if i := slices.IndexFunc(inputs, func(p port) bool { return p.dtype.isInteger() }); i >= 0 {
		r.origin.OtherInputs = fmt.Sprintf("the input %q takes only whole numbers", inputs[i].name)
	}
	r.net, r.schema, err = m.lower(e)
	return r, err
}

// input makes a column for each element of a row. Where a graph has several inputs, they name the columns.
func (m *machine) input(p port, overRows rowAxes, named bool) (*tensor, error) {
	s := make(shape, len(p.sizes))
	for axis, size := range p.sizes {
		switch s[axis] = max(int(size), 1); {
		case !overRows(axis, size) || size == 1:
		case size == 0 && s[:axis].rows() < anyRows*anyRows: // The number of rows must stay exact in a float64.
			s[axis] = -anyRows
		default:
			s[axis] = -max(s[axis], 2)
		}
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	if len(m.columns)+s.count() > layer.MaxWidth {
		return nil, fmt.Errorf("its shape %v is absurd: a model has at most %d inputs", s, layer.MaxWidth)
	}
	return m.build(s, p.dtype, func(i int) (term, error) {
		c := &column{name: "x" + strconv.Itoa(len(m.columns)), text: p.dtype == typeString}
		if named {
			if c.name = p.name; s.count() > 1 {
				c.name += "_" + strconv.Itoa(i)
			}
		}
		m.columns = append(m.columns, c)
		return m.term(expr{kind: exprColumn, column: c, fill: math.NaN()}), nil
	})
}
