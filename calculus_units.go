package plica

// This file moves a model's scaling and link into its layers, without rounding.

import (
	"fmt"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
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

func publicLayers(layers []layer.Layer) []Layer {
	public := make([]Layer, len(layers))
	for k, l := range layers {
		public[k] = Layer(l)
	}
	return public
}

// encodingLayers returns the layers, if any, that scale a model's features.
func (m *Model) encodingLayers() []Layer { return publicLayers(graph.Layers(graph.Of(m).Before)) }

// decoded returns the same function as a model that has no output scaling and no link.
func (m *Model) decoded() (*Model, error) {
	g := graph.Of(m)
	if !g.Decodes() {
		return m, nil
	}
	chain, link := g.Chain()
	layers := publicLayers(chain[len(g.Before):])
	switch width := len(g.Outputs); {
	case link == graph.Softmax && width == 2:
		softmax, err := NewLayer([][]float64{{1, -1}, {-1, 1}}, []float64{0, 0}, Sigmoid)
		if err != nil {
			return nil, err
		}
		layers = append(layers, softmax)
	case link != graph.NoLink:
		return nil, fmt.Errorf("its %s link over %s cannot be written as a layer; use its logits (--logits)", link, countOf(width, "output"))
	}
	schema := m.schema.clone()
	schema.Link = LinkNone
	for i := range schema.Outputs {
		schema.Outputs[i].Scale, schema.Outputs[i].Offset = 1, 0
	}
	return newModel(&Network{layers: layers}, schema), nil
}
