package plica

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Model is a network together with what its numbers mean. It maps a row in the user's units
// through filling, encoding and scaling, the network, the outputs' scaling and the link.
type Model struct {
	handle
	net    *Network
	schema Schema
	origin Origin
	hash   atomic.Pointer[string] // kept, since a proof for each row of a table asks for it
	notes  []string               // what the operation that made it assumed

	provenance   *Provenance
	requirements []Requirement
}

type handle = graph.Handle

// newModel takes ownership of a complete schema.
func newModel(net *Network, schema Schema) *Model {
	m := &Model{net: net, schema: schema}
	m.handle = graph.NewHandle(m.source)
	return m
}

// copied returns the same model with the same records, for a caller that changes one of them.
func (m *Model) copied() *Model {
	c := newModel(m.net, m.schema)
	c.origin, c.provenance, c.requirements = m.origin, m.provenance, m.requirements
	return c
}

// source is the model as package graph lowers it.
func (m *Model) source() graph.Source {
	s := graph.Source{Link: graph.Link(m.schema.Link)}
	for _, in := range m.schema.Inputs {
		s.Columns = append(s.Columns, in.column())
		s.Inputs = append(s.Inputs, graph.Scaling{Offset: in.Offset, Scale: in.Scale})
	}
	for _, l := range m.net.layers {
		s.Layers = append(s.Layers, layer.Layer(l))
	}
	for _, out := range m.schema.Outputs {
		s.Names = append(s.Names, out.Name)
		s.Outputs = append(s.Outputs, graph.Scaling{Offset: out.Offset, Scale: out.Scale})
	}
	return s
}

// NewModel returns the model that reads and writes a network's numbers as the schema says.
func NewModel(net *Network, schema Schema) (*Model, error) {
	if net == nil || len(net.layers) == 0 {
		return nil, errors.New("a model needs a network")
	}
	schema = schema.clone()
	if err := schema.complete(net); err != nil {
		return nil, err
	}
	return newModel(net, schema), nil
}

// Model returns the network as a model with unnamed, unscaled inputs and outputs.
func (n *Network) Model() *Model {
	var schema Schema
	_ = schema.complete(n) // The zero schema suits every network.
	return newModel(n, schema)
}

// Network returns the model's network, which works on encoded and scaled numbers.
func (m *Model) Network() *Network { return m.net }

// Schema returns a copy of the model's schema, with every default filled in.
func (m *Model) Schema() Schema { return m.schema.clone() }

// Named reports whether any input has a name other than its default.
func (m *Model) Named() bool {
	for i, in := range m.schema.Inputs {
		if in.Name != defaultInputName(i) {
			return true
		}
	}
	return false
}

// Logits returns the model without its link, and with its classes. A last layer of sigmoid units
// with unscaled outputs counts as a link. A model that has no link is returned as it is.
func (m *Model) Logits() *Model {
	net, schema := m.net, m.schema.clone()
	if schema.Link == LinkNone {
		layers := net.Layers()
		last := layer.Layer(layers[len(layers)-1])
		if !last.All(op.Sigmoid) || graph.Of(m).Decodes() {
			return m
		}
		layers[len(layers)-1] = Layer(last.Affine())
		net = &Network{layers}
	}
	schema.Link = LinkNone
	for i, class := range schema.Classes {
		schema.Outputs[i].Name = "logit_" + class
	}
	logits := newModel(net, schema)
	logits.origin.OtherInputs = m.origin.OtherInputs // The outputs are now those that were asked for.
	return logits
}

// Encode returns the network's input for a row that has a value for each [Input].
// A missing number is an error if its input has no fill, and so is an infinite one.
func (m *Model) Encode(row []float64) ([]float64, error) {
	if len(row) != len(m.schema.Inputs) {
		return nil, fmt.Errorf("the model has %d inputs, not %d", len(m.schema.Inputs), len(row))
	}
	x := make([]float64, m.net.Inputs())
	return x, graph.EncodeRow(graph.Of(m), x, row)
}

// Predict returns the outputs for one row, in plain float64. For many rows, use [Compile].
func (m *Model) Predict(row []float64) ([]float64, error) {
	x, err := m.Encode(row)
	if err != nil {
		return nil, err
	}
	y, err := m.net.Eval(x)
	if err != nil {
		return nil, err
	}
	graph.DecodeRow(graph.Of(m), y)
	return y, nil
}
