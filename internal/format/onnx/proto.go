package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// This file decodes the messages of onnx.proto that an MLP needs. The case labels are its field numbers.

type file struct {
	opset     int64
	graph     *graphProto
	functions map[functionName]*graphProto
	metadata  map[string]string
}

type functionName struct{ domain, name, overload string }

// graphProto is a GraphProto or a FunctionProto.
type graphProto struct {
	nodes           []*node
	initializers    map[string]*stored
	inputs, outputs []port
	defaults        []attribute      // of a function's attributes
	producers       map[string]*node // made on first use
}

// port is a graph's input or output. A free axis has size 0.
type port struct {
	name     string
	dtype    dataType
	sizes    []int64
	hasShape bool
}

type node struct {
	index                      int
	name, op, domain, overload string
	inputs, outputs            []string
	attributes                 []attribute
}

// attribute holds a single value as a list of one.
type attribute struct {
	name, reference string
	floats          []float64
	integers        []int64
	strings         []string
	tensor          *stored
	graph           *graphProto
}

func (n *node) isStandard() bool { return n.domain == "" || n.domain == "ai.onnx" }

func (n *node) String() string {
	if n.name == "" {
		return fmt.Sprintf("node %d (%s)", n.index, printable(n.op))
	}
	return fmt.Sprintf("node %q (%s)", n.name, printable(n.op))
}

// printable escapes what a terminal would obey.
func printable(text string) string {
	quoted := fmt.Sprintf("%.200q", text)
	return quoted[1 : len(quoted)-1]
}

func decode(data []byte) (*file, error) {
	var d decoder
	namesOperators := false
	m := &file{functions: map[functionName]*graphProto{}, metadata: map[string]string{}}
	for f := range d.fields(data) {
		switch f.number {
		case 7:
			m.graph = d.graph(f.data)
		case 8:
			namesOperators = true
			if domain, version := d.opset(f.data); domain == "" || domain == "ai.onnx" {
				m.opset = version
			}
		case 14:
			key, value := d.pair(f.data)
			m.metadata[key] = value
		case 25:
			name, body := d.function(f.data)
			m.functions[name] = body
		}
	}
	switch {
	case d.err != nil:
		return nil, d.err
	case m.graph == nil:
		return nil, errors.New("there is no graph: the file is empty or cut short, or is not ONNX")
	case !namesOperators || m.opset < 1 && slices.ContainsFunc(m.graph.nodes, (*node).isStandard):
		return nil, errors.New("no operator set is named: the file is cut short, or is not ONNX")
	}
	return m, nil
}

func (d *decoder) opset(data []byte) (domain string, version int64) {
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			domain = d.text(f)
		case 2:
			version = int64(f.bits)
		}
	}
	return domain, version
}

func (d *decoder) pair(data []byte) (key, value string) {
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			key = d.text(f)
		case 2:
			value = d.text(f)
		}
	}
	return key, value
}

func (d *decoder) graph(data []byte) *graphProto {
	if d.nesting++; d.nesting > maxNesting {
		d.fail(fmt.Errorf("graphs are nested more than %d deep", maxNesting))
	}
	defer func() { d.nesting-- }()
	g := &graphProto{initializers: map[string]*stored{}}
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			g.nodes = append(g.nodes, d.node(f.data, len(g.nodes)))
		case 5:
			t := d.tensor(f.data)
			if g.initializers[t.name] != nil {
				d.fail(fmt.Errorf("the tensor %q is defined twice", t.name))
			}
			g.initializers[t.name] = t
		case 11:
			g.inputs = append(g.inputs, d.port(f.data))
		case 12:
			g.outputs = append(g.outputs, d.port(f.data))
		case 15:
			d.fail(errors.New("sparse initializers are not read: save the weights as dense tensors"))
		}
	}
	return g
}

func (d *decoder) function(data []byte) (name functionName, body *graphProto) {
	body = &graphProto{}
	d.keep(4)
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			name.name = d.text(f)
		case 4:
			body.inputs = append(body.inputs, port{name: d.text(f)})
		case 5:
			body.outputs = append(body.outputs, port{name: d.text(f)})
		case 7:
			body.nodes = append(body.nodes, d.node(f.data, len(body.nodes)))
		case 10:
			name.domain = d.text(f)
		case 11:
			body.defaults = append(body.defaults, d.attribute(f.data))
		case 13:
			name.overload = d.text(f)
		}
	}
	return name, body
}

func (d *decoder) node(data []byte, index int) *node {
	n := &node{index: index}
	d.keep(8)
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			n.inputs = append(n.inputs, d.text(f))
		case 2:
			n.outputs = append(n.outputs, d.text(f))
		case 3:
			n.name = d.text(f)
		case 4:
			n.op = d.text(f)
		case 5:
			n.attributes = append(n.attributes, d.attribute(f.data))
		case 7:
			n.domain = d.text(f)
		case 8:
			n.overload = d.text(f)
		}
	}
	return n
}

// The values of AttributeProto.type that plica needs.
const (
	attributeFloat   = 1
	attributeInteger = 2
)

func (d *decoder) attribute(data []byte) (a attribute) {
	d.keep(8)
	var kind uint64
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			a.name = d.text(f)
		case 2:
			a.floats = []float64{float64(math.Float32frombits(uint32(f.bits)))}
		case 3, 8:
			a.integers = d.integers(a.integers, f)
		case 4, 9:
			a.strings = append(a.strings, d.text(f))
		case 5:
			a.tensor = d.tensor(f.data)
		case 6:
			a.graph = d.graph(f.data)
		case 7:
			a.floats = d.floats(a.floats, f)
		case 20:
			kind = f.bits
		case 21:
			a.reference = d.text(f)
		}
	}
	// A proto3 writer leaves a zero out.
	if kind == attributeFloat && a.floats == nil {
		a.floats = []float64{0}
	}
	if kind == attributeInteger && a.integers == nil {
		a.integers = []int64{0}
	}
	return a
}

func (d *decoder) port(data []byte) (p port) {
	d.keep(4)
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			p.name = d.text(f)
		case 2:
			for kind := range d.fields(f.data) {
				if kind.number == 1 {
					d.tensorType(kind.data, &p)
				}
			}
		}
	}
	return p
}

func (d *decoder) tensorType(data []byte, p *port) {
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			p.dtype = dataType(f.bits)
		case 2:
			p.hasShape = true
			for axis := range d.fields(f.data) {
				var size int64
				for part := range d.fields(axis.data) {
					if part.number == 1 {
						size = max(0, int64(part.bits))
					}
				}
				d.keep(1)
				p.sizes = append(p.sizes, size)
			}
		}
	}
}

func (d *decoder) tensor(data []byte) *stored {
	t := &stored{}
	d.keep(8)
	for f := range d.fields(data) {
		switch f.number {
		case 1:
			t.sizes = d.integers(t.sizes, f)
		case 2:
			t.dtype = dataType(f.bits)
		case 4, 10: // Packed floats and doubles are laid out as raw data is.
			t.raw = extend(t.raw, f.data)
		case 5, 7, 11:
			t.varints = extend(t.varints, f.data)
		case 6:
			t.strings = append(t.strings, d.text(f))
		case 8:
			t.name = d.text(f)
		case 9:
			t.raw = f.data
		case 13:
			if t.place == nil {
				t.place = map[string]string{}
			}
			key, value := d.pair(f.data)
			t.place[key] = value
		case 14:
			t.external = f.bits == 1
		}
	}
	return t
}

// extend copies only if a field comes in several parts.
func extend(data, more []byte) []byte {
	if data == nil {
		return more
	}
	return append(data, more...)
}
