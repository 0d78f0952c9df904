package plica

// This file moves a model's scaling and link into its layers, without rounding.

import (
	"fmt"
	"slices"
)

// scalingLayers maps each x[i] to (x[i] + shifts[i])·scales[i]. One layer for both would round.
func scalingLayers(shifts, scales []float64, needShift, needScale bool) []Layer {
	var layers []Layer
	if needShift {
		layers = append(layers, diagonalLayer(len(shifts), nil, shifts, Identity))
	}
	if needScale {
		layers = append(layers, diagonalLayer(len(scales), scales, nil, Identity))
	}
	return layers
}

func anyBut(usual float64, values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return v != usual })
}

// encodingLayers returns the layers, if any, that scale the inputs of a model without categories.
func (m *Model) encodingLayers() []Layer {
	var shifts, scales []float64
	for _, in := range m.schema.Inputs {
		shifts, scales = append(shifts, -in.Offset), append(scales, in.Scale)
	}
	return scalingLayers(shifts, scales, anyBut(0, shifts), anyBut(1, scales))
}

// decoded returns the same function as a model that has no output scaling and no link.
func (m *Model) decoded() (*Model, error) {
	if m.schema.Link == LinkNone && !slices.ContainsFunc(m.schema.Outputs, Output.isScaled) {
		return m, nil
	}
	schema, layers := m.schema.clone(), m.net.Layers()
	schema.Link = LinkNone
	var scales, offsets []float64
	for i, out := range schema.Outputs {
		scales, offsets = append(scales, out.Scale), append(offsets, out.Offset)
		schema.Outputs[i].Scale, schema.Outputs[i].Offset = 1, 0
	}
	width := len(scales)
	switch {
	case m.schema.Link == LinkNone:
		layers = append(layers, diagonalLayer(width, scales, offsets, Identity))
	case m.schema.Link == LinkSigmoid:
		layers = append(layers, diagonalLayer(width, scales, offsets, Sigmoid))
	case m.schema.Link == LinkSoftmax && width == 2:
		if anyBut(1, scales) || anyBut(0, offsets) {
			layers = append(layers, diagonalLayer(width, scales, offsets, Identity))
		}
		softmax, err := NewLayer([][]float64{{1, -1}, {-1, 1}}, []float64{0, 0}, Sigmoid)
		if err != nil {
			return nil, err
		}
		layers = append(layers, softmax)
	default:
		return nil, fmt.Errorf("its %s link over %s cannot be written as a layer; use its logits (--logits)", m.schema.Link, countOf(width, "output"))
	}
	return &Model{net: &Network{layers: layers}, schema: schema}, nil
}
