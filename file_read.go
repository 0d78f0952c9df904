package plica

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/plica-nn/plica/internal/format/jsonwalk"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

const maxFileSize = 1 << 30

// ReadJSON reads a model file of any version so far, or one typed by hand, which needs only
//
//	{"layers": [{"A": [[-1], [2]], "b": [0.3, -1], "activation": "relu"}, {"A": [[2, -1]], "b": [0]}]}
//
// A file may have up to 1 GiB. An error names the cause, and the line or else the layer or column.
func ReadJSON(r io.Reader) (*Model, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("a model file has at most %d bytes", maxFileSize)
	}
	walker, err := jsonwalk.New(data)
	if err != nil {
		return nil, err
	}
	f := &fileReader{Walker: walker}
	err = f.Object(jsonwalk.Fields{
		"format":       f.format,
		"version":      f.version,
		"inputs":       func() error { return f.List(f.input) },
		"outputs":      func() error { return f.List(f.output) },
		"link":         f.link,
		"target":       func() error { return f.Text(&f.schema.Target) },
		"classes":      func() error { return f.Texts(&f.schema.Classes) },
		"provenance":   func() error { return f.Struct(&f.provenance) },
		"requirements": func() error { return f.List(f.requirement) },
		"layers":       func() error { return f.List(f.layer) },
	})
	if err != nil {
		return nil, err
	}
	net, err := NewNetwork(f.layers...)
	if err != nil {
		return nil, err
	}
	model, err := NewModel(net, f.schema)
	if err != nil {
		return nil, err
	}
	model, err = model.WithRequirements(f.requirements...)
	if err != nil {
		return nil, err
	}
	return model.WithProvenance(f.provenance)
}

type fileReader struct {
	*jsonwalk.Walker
	schema       Schema
	provenance   *Provenance
	requirements []Requirement
	layers       []Layer
}

func (f *fileReader) requirement() error {
	var r Requirement
	err := f.Struct(&r)
	f.requirements = append(f.requirements, r)
	return err
}

func (f *fileReader) format() error {
	var name string
	if err := f.Text(&name); err != nil || name == "plica" {
		return err
	}
	return f.Errorf("the format is %q, not \"plica\"", name)
}

func (f *fileReader) version() error {
	var version float64
	switch err := f.Number(&version); {
	case err != nil:
		return err
	case version > formatVersion:
		return f.Errorf("the file has format version %v, and this plica reads up to %d: use a newer plica", version, formatVersion)
	case version < 1 || version != math.Trunc(version):
		return f.Errorf("there is no format version %v", version)
	}
	return nil
}

func (f *fileReader) link() error {
	var name string
	if err := f.Text(&name); err != nil {
		return err
	}
	link := slices.Index(graph.LinkNames, name)
	if link < 0 {
		return f.Errorf("unknown link %q; choose from %s", name, strings.Join(graph.LinkNames, ", "))
	}
	f.schema.Link = Link(link)
	return nil
}

func (f *fileReader) columnFields(name *string, offset, scale *float64) jsonwalk.Fields {
	return jsonwalk.Fields{
		"name":   func() error { return f.Text(name) },
		"offset": func() error { return f.Number(offset) },
		"scale": func() error {
			if err := f.Number(scale); err != nil || *scale != 0 {
				return err
			}
			return f.Errorf("a scale cannot be 0")
		},
	}
}

func (f *fileReader) input() error {
	var in Input
	fields := f.columnFields(&in.Name, &in.Offset, &in.Scale)
	fields["levels"] = func() error {
		if err := f.Texts(&in.Levels); err != nil || len(in.Levels) > 0 {
			return err
		}
		return f.Errorf(`the list is empty; for a number, leave "levels" out`)
	}
	fields["fill"] = func() error {
		in.HasFill = true
		return f.Number(&in.Fill)
	}
	fields["flagged"] = func() error { return f.Truth(&in.Flagged) }
	fields["refused"] = func() error { return f.Texts(&in.Refused) }
	fields["required"] = func() error { return f.Truth(&in.Required) }
	fields["missing"] = func() error { return f.Texts(&in.Missing) }
	fields["range"] = func() (err error) {
		in.HasRange = true
		in.Min, in.Max, err = f.pair("[least, greatest]")
		return err
	}
	err := f.Object(fields)
	f.schema.Inputs = append(f.schema.Inputs, in)
	return err
}

func (f *fileReader) output() error {
	var out Output
	err := f.Object(f.columnFields(&out.Name, &out.Offset, &out.Scale))
	f.schema.Outputs = append(f.schema.Outputs, out)
	return err
}

func (f *fileReader) pair(form string) (a, b float64, err error) {
	var both []float64
	if err := f.Numbers(&both); err != nil {
		return 0, 0, err
	}
	if len(both) != 2 {
		return 0, 0, f.Errorf("expected two numbers, %s", form)
	}
	return both[0], both[1], nil
}

func (f *fileReader) index(v float64) (int, error) {
	if v < 0 || v > layer.MaxWidth || v != math.Trunc(v) {
		return 0, f.Errorf("expected a whole number from 0 to %d, not %v", layer.MaxWidth, v)
	}
	return int(v), nil
}

// layerText is a layer as far as it has been read.
type layerText struct {
	denseRows, sparseRows int
	denseCols, inputs     int
	values, b             []float64
	entries               []layer.Entry
	funcs                 []op.Func
}

func (f *fileReader) layer() error {
	var t layerText
	err := f.Object(jsonwalk.Fields{
		"A":      func() error { return f.List(func() error { return f.denseRow(&t) }) },
		"sparse": func() error { return f.List(func() error { return f.sparseRow(&t) }) },
		"inputs": func() (err error) {
			var n float64
			if err = f.Number(&n); err == nil {
				t.inputs, err = f.index(n)
			}
			return err
		},
		"b":          func() error { return f.Numbers(&t.b) },
		"activation": func() error { return f.activations(&t) },
	})
	if err != nil {
		return err
	}
	var a layer.Matrix
	switch {
	case t.denseRows > 0 && t.sparseRows == 0 && t.inputs == 0:
		a, err = layer.Dense(t.denseRows, t.denseCols, t.values)
	case t.denseRows == 0 && t.sparseRows > 0 && t.inputs > 0:
		a, err = layer.Sparse(t.sparseRows, t.inputs, t.entries)
	default:
		return f.Errorf(`a layer needs either "A", with a row for each unit, or both "sparse" and "inputs"`)
	}
	if err != nil {
		return f.Errorf("%w", err)
	}
	l, err := layer.New(a, t.b, t.funcs...)
	if err != nil {
		return f.Errorf("%w", err)
	}
	f.layers = append(f.layers, Layer(l))
	return nil
}

func (f *fileReader) denseRow(t *layerText) error {
	before := len(t.values)
	if err := f.Numbers(&t.values); err != nil {
		return err
	}
	length := len(t.values) - before
	if t.denseRows > 0 && length != t.denseCols {
		return f.Errorf("this row has %d entries, but the first has %d", length, t.denseCols)
	}
	t.denseRows, t.denseCols = t.denseRows+1, length
	return nil
}

func (f *fileReader) sparseRow(t *layerText) error {
	t.sparseRows++
	return f.List(func() error {
		column, value, err := f.pair("[input, weight]")
		if err != nil {
			return err
		}
		col, err := f.index(column)
		t.entries = append(t.entries, layer.Entry{Row: t.sparseRows - 1, Col: col, Value: value})
		return err
	})
}

func (f *fileReader) activations(t *layerText) error {
	if f.Peek() != '[' {
		return f.activation(t)
	}
	if err := f.List(func() error { return f.activation(t) }); err != nil || len(t.funcs) > 0 {
		return err
	}
	return f.Errorf(`the list is empty; for an affine layer, leave "activation" out`)
}

func (f *fileReader) activation(t *layerText) error {
	var spelling string
	if err := f.Text(&spelling); err != nil {
		return err
	}
	unit, err := op.Parse(spelling)
	if err != nil {
		return f.Errorf("%w", err)
	}
	t.funcs = append(t.funcs, unit)
	return nil
}

// UnmarshalJSON is [ReadJSON] for package json. It is the one method that changes a model.
func (m *Model) UnmarshalJSON(data []byte) error {
	read, err := ReadJSON(bytes.NewReader(data))
	if err == nil {
		m.net, m.schema, m.provenance, m.requirements = read.net, read.schema, read.provenance, read.requirements
		m.handle = graph.NewHandle(m.source)
		m.hash.Store(nil)
	}
	return err
}
