package plica

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Model is a network together with what its numbers mean. It maps a row in the user's units
// through filling, encoding and scaling, the network, the outputs' scaling and the link.
type Model struct {
	net    *Network
	schema Schema
	hash   atomic.Pointer[string] // kept, since a proof for each row of a table asks for it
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
	return &Model{net: net, schema: schema}, nil
}

// Model returns the network as a model with unnamed, unscaled inputs and outputs.
func (n *Network) Model() *Model {
	m := &Model{net: n}
	_ = m.schema.complete(n) // The zero schema suits every network.
	return m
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
	bare := &Model{net: m.net, schema: m.schema.clone()}
	bare.schema.Link = LinkNone
	if m.schema.Link == LinkNone {
		layers := m.net.Layers()
		last := layer.Layer(layers[len(layers)-1])
		if !last.All(op.Sigmoid) || slices.ContainsFunc(m.schema.Outputs, Output.isScaled) {
			return m
		}
		layers[len(layers)-1] = Layer(last.Affine())
		bare.net = &Network{layers}
	}
	for i, class := range bare.schema.Classes {
		bare.schema.Outputs[i].Name = "logit_" + class
	}
	return bare
}

func (out Output) isScaled() bool { return out.Offset != 0 || out.Scale != 1 }

// Encode returns the network's input for a row that has a value for each [Input].
// A missing number is an error if its input has no fill, and so is an infinite one.
func (m *Model) Encode(row []float64) ([]float64, error) {
	if len(row) != len(m.schema.Inputs) {
		return nil, fmt.Errorf("the model has %d inputs, not %d", len(m.schema.Inputs), len(row))
	}
	x := make([]float64, m.net.Inputs())
	return x, encodeRow(m.schema.Inputs, x, row)
}

// encodeRow works in float64 whatever T is, so that a large offset costs no accuracy.
func encodeRow[T float32 | float64](inputs []Input, x, row []T) error {
	for i := range inputs {
		in, v := &inputs[i], float64(row[i])
		if n := len(in.Levels); n > 0 {
			clear(x[:n])
			if v >= 0 && v < float64(n) && v == math.Trunc(v) {
				x[int(v)] = 1
			}
			x = x[n:]
			continue
		}
		if v-v != 0 {
			if math.IsInf(v, 0) {
				return fmt.Errorf("input %q is infinite", in.Name)
			}
			if !in.HasFill {
				return fmt.Errorf("input %q is missing, and the model has no fill for it", in.Name)
			}
			v = in.Fill
		}
		x[0], x = T((v-in.Offset)*in.Scale), x[1:]
	}
	return nil
}

// decodeRow scales the network's outputs and applies the link, in place.
func decodeRow[T float32 | float64](s *Schema, y []T) {
	for i := range s.Outputs {
		if out := &s.Outputs[i]; out.isScaled() {
			y[i] = T(float64(float64(y[i])*out.Scale) + out.Offset)
		}
	}
	applyLink(s.Link, y)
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
	decodeRow(&m.schema, y)
	return y, nil
}
