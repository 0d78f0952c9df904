package onnx

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/columnmeta"
	"github.com/plica-nn/plica/internal/layer"
)

// Read returns the model that a graph computes on each row, or names the node that keeps it from
// being an MLP. Side files are read from the folder, which may be nil.
func Read(data []byte, folder fs.FS) (*plica.Model, error) {
	f, err := decode(data)
	if err != nil {
		return nil, err
	}
	if err := f.graph.checkNames(); err != nil {
		return nil, err
	}
	if err := f.checkOperators(); err != nil {
		return nil, err
	}
	s := &source{file: f, size: len(data), side: sideFiles{folder: folder}, loaded: map[*stored]*tensor{}}
	net, schema, err := s.interpret()
	if err != nil {
		return nil, err
	}
	if text, ok := f.metadata[columnmeta.Key]; ok {
		if err := restoreNames(&schema, text); err != nil {
			return nil, err
		}
	}
	return plica.NewModel(net, schema)
}

// restoreNames takes from plica's metadata only what a graph cannot say, so that the two cannot disagree.
func restoreNames(schema *plica.Schema, text string) error {
	names, err := columnmeta.Decode(text)
	if err != nil {
		return err
	}
	if len(names.Inputs) != len(schema.Inputs) || len(names.Outputs) != len(schema.Outputs) {
		return fmt.Errorf("its metadata %q describes %d inputs and %d outputs, but the graph has %d and %d",
			columnmeta.Key, len(names.Inputs), len(names.Outputs), len(schema.Inputs), len(schema.Outputs))
	}
	for i, named := range names.Inputs {
		in := &schema.Inputs[i]
		if !slices.Equal(in.Levels, indexLabels(len(named.Levels))) {
			return fmt.Errorf("its metadata %q gives %q %d levels, which are not those that the graph encodes", columnmeta.Key, named.Name, len(named.Levels))
		}
		in.Name, in.Levels, in.Min, in.Max, in.HasRange = named.Name, named.Levels, named.Min, named.Max, named.HasRange
	}
	for i, named := range names.Outputs {
		schema.Outputs[i].Name = named.Name
	}
	if names.Classes != nil {
		schema.Classes, schema.Target = names.Classes, names.Target
	}
	return nil
}

// interpret finds which of the input's axes run over rows, since the file does not say. It tries
// all but the last, as a Linear layer has it, and then one fewer each time, as a Flatten has it.
// If no reading works, the error is that of the one which got furthest.
func (s *source) interpret() (net *plica.Network, schema plica.Schema, failure error) {
	inputs, err := s.realInputs()
	if err != nil {
		return nil, schema, err
	}
	first, furthest := inputs[0].sizes, -1
	leading := len(first)
	if leading > 0 && first[leading-1] != 0 {
		leading--
	}
	for ; leading >= 0; leading-- {
		m := &machine{source: s}
		if net, schema, err = m.read(inputs, leading); err == nil || errors.As(err, &fatalError{}) {
			return net, schema, err
		}
		if m.finished > furthest {
			failure, furthest = err, m.finished
		}
		for leading > 0 && first[leading-1] == 1 { // One row reads the same either way.
			leading--
		}
		// A free axis is taken to be 1 only where a reshape has that size written into it.
		if leading > 0 && first[leading-1] == 0 && !errors.Is(err, errNoFit) && !errors.Is(err, errRegroups) {
			break
		}
	}
	if len(first) > 1 && first[len(first)-1] == 0 && errors.Is(failure, errMixesRows) {
		failure = fmt.Errorf("the input %q does not declare the size of its last axis", inputs[0].name)
	}
	return nil, schema, failure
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
		case !p.hasShape:
			return nil, fmt.Errorf("the input %q declares no shape", p.name)
		case len(p.sizes) > maxRank || slices.ContainsFunc(p.sizes, func(size int64) bool { return size > maxElements }):
			return nil, fmt.Errorf("the input %q declares an absurd shape: the limits are %d axes and %d elements", p.name, maxRank, maxElements)
		}
	}
	return inputs, nil
}

// read runs the graph with the given number of leading axes of each input taken as rows.
func (m *machine) read(inputs []port, leading int) (*plica.Network, plica.Schema, error) {
	top := newScope(m.graph)
	for i, p := range inputs {
		t, err := m.input(p, leading, len(inputs) > 1)
		if err == nil && i > 0 && t.shape.rows() != m.rows {
			err = fmt.Errorf("its shape %v has other rows than the first input's: were the weights left out of the file?", t.shape)
		}
		if err != nil {
			return nil, plica.Schema{}, fmt.Errorf("the input %q: %w", p.name, err)
		}
		top.values[p.name], m.rows = t, t.shape.rows()
	}
	results, err := m.outputs(top)
	if err != nil {
		return nil, plica.Schema{}, err
	}
	e, err := m.ending(results)
	if err != nil {
		return nil, plica.Schema{}, err
	}
	return m.lower(e)
}

// input makes a column for each element of a row. Where a graph has several inputs, they name the columns.
func (m *machine) input(p port, leading int, named bool) (*tensor, error) {
	s := make(shape, len(p.sizes))
	for axis, size := range p.sizes {
		switch s[axis] = max(int(size), 1); {
		case axis >= leading || size == 1:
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
