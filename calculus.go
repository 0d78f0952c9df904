package plica

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Operand is what the calculus works on: networks, or models in the user's units.
//
// An operation keeps its operands' weights as they are and adds layers for what it does, so its
// result is exactly the stated real function. Those that have to multiply or add weights return
// exact, which is false if any such step rounded.
//
// Each operation states its depth L and its number of non-zero weights M for networks. Models keep
// their names, encodings, scaling and box. Where a scaling or a link ends up inside the result, it
// becomes layers of its own, which [Collapse] folds away. A softmax over more than two classes has
// no such form and is refused there; [Model.Logits] takes it off.
//
// Errors count operands from 1. No operation makes more than 2²⁵ weights.
type Operand interface{ *Network | *Model }

const maxWeights = 1 << 25

// The calculus is written once, for models. A network is a model whose schema says nothing.

func modelOf[T Operand](operand T) (*Model, error) {
	switch v := any(operand).(type) {
	case *Network:
		if v != nil && len(v.layers) > 0 {
			return v.Model(), nil
		}
	case *Model:
		if v != nil && v.net != nil {
			return v, nil
		}
	}
	return nil, errors.New("there is no network")
}

func modelsOf[T Operand](operands []T) ([]*Model, error) {
	if len(operands) == 0 {
		return nil, errors.New("there are no operands")
	}
	models := make([]*Model, len(operands))
	for i, operand := range operands {
		var err error
		if models[i], err = modelOf(operand); err != nil {
			return nil, fmt.Errorf("operand %d: %w", i+1, err)
		}
	}
	return models, nil
}

// operandOf returns the layers and the schema as a T.
func operandOf[T Operand](layers []Layer, schema Schema) (T, error) {
	net, err := NewNetwork(layers...)
	if err != nil {
		return nil, err
	}
	if result, ok := any(net).(T); ok {
		return result, nil
	}
	model, err := NewModel(net, schema)
	return any(model).(T), err
}

// describeOperand names operand i, counted from 0, with its architecture.
func describeOperand(i int, m *Model) string {
	var widths []string
	for _, width := range m.net.Architecture() {
		widths = append(widths, strconv.Itoa(width))
	}
	if n := len(widths); n > 12 {
		widths = slices.Replace(widths, 5, n-5, "…")
	}
	return fmt.Sprintf("operand %d (%s)", i+1, strings.Join(widths, "-"))
}

func countOf(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func checkWeights(weights int64) error {
	if weights > maxWeights {
		return fmt.Errorf("the result could have %d weights, and the limit is %d", weights, maxWeights)
	}
	return nil
}

// layerBuilder assembles a layer one unit at a time.
type layerBuilder struct {
	inputs  int
	entries []layer.Entry
	b       []float64
	funcs   []op.Func
}

// unit begins the next unit.
func (lb *layerBuilder) unit(a Activation, bias float64) *layerBuilder {
	if bias == 0 {
		bias = 0 // Negating leaves −0, which would show in the model file.
	}
	lb.b, lb.funcs = append(lb.b, bias), append(lb.funcs, op.Func(a))
	return lb
}

// weight connects an input to the latest unit.
func (lb *layerBuilder) weight(input int, v float64) *layerBuilder {
	if v != 0 {
		lb.entries = append(lb.entries, layer.Entry{Row: len(lb.b) - 1, Col: input, Value: v})
	}
	return lb
}

func (lb *layerBuilder) build() (Layer, error) {
	l, err := layer.FromEntries(lb.inputs, lb.entries, lb.b, lb.funcs...)
	return Layer(l), err
}

func buildNetwork(builders ...*layerBuilder) (*Network, error) {
	layers := make([]Layer, len(builders))
	for k, lb := range builders {
		var err error
		if layers[k], err = lb.build(); err != nil {
			return nil, err
		}
	}
	return NewNetwork(layers...)
}

// diagonalLayer maps each x[i] to a(x[i]·scales[i] + offsets[i]). Nil scales are 1, and nil offsets 0.
// The width is that of an existing layer, and the numbers are finite.
func diagonalLayer(width int, scales, offsets []float64, a Activation) Layer {
	lb := layerBuilder{inputs: width}
	for i := range width {
		scale, offset := 1.0, 0.0
		if scales != nil {
			scale = scales[i]
		}
		if offsets != nil {
			offset = offsets[i]
		}
		lb.unit(a, offset).weight(i, scale)
	}
	l, _ := lb.build() // Only a bad width or number fails.
	return l
}

func isAffine(l Layer) bool { return layer.Layer(l).All(op.Identity) }
