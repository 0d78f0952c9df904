package plica

// This file changes what a model says of its network, and changes no weight.

import (
	"fmt"

	"github.com/plica-nn/plica/internal/graph"
)

// Rename returns the model with new names for all of its inputs, and for all of its outputs.
// An empty list keeps those names as they are.
func Rename(m *Model, inputs, outputs []string) (*Model, error) {
	schema := m.Schema()
	if len(inputs) > 0 && len(inputs) != len(schema.Inputs) {
		return nil, fmt.Errorf("give a name for each input: %d, not %d", len(schema.Inputs), len(inputs))
	}
	if len(outputs) > 0 && len(outputs) != len(schema.Outputs) {
		return nil, fmt.Errorf("give a name for each output: %d, not %d", len(schema.Outputs), len(outputs))
	}
	for i, name := range inputs {
		schema.Inputs[i].Name = name
	}
	for i, name := range outputs {
		schema.Outputs[i].Name = name
	}
	return m.withSchema(schema)
}

// WithBox returns the model with the box as its own. A side with an infinite end is not recorded.
func WithBox(m *Model, box Box) (*Model, error) {
	if err := box.Check(m); err != nil {
		return nil, err
	}
	schema := m.Schema()
	for i, side := range box {
		if in := &schema.Inputs[i]; in.Levels == nil {
			in.Min, in.Max, in.HasRange = side.Min, side.Max, allFinite(side.Min, side.Max)
		}
	}
	result, err := m.withSchema(schema)
	return withNotes(result, m.Notes()), err
}

// WithLink puts a link after a model that has none. It undoes [Model.Logits], so that classifiers can be
// combined by their scores.
func WithLink(m *Model, link Link) (*Model, error) {
	schema := m.Schema()
	if schema.Link != LinkNone {
		return nil, fmt.Errorf("the model already has the %s link", schema.Link)
	}
	schema.Link = link
	for i := range schema.Classes {
		schema.Outputs[i].Name = "" // Its default names a probability.
	}
	return NewModel(m.net, schema)
}

// UpToLayer returns the model whose outputs are the activations of layer k, counted from 1.
func UpToLayer(m *Model, k int) (*Model, error) {
	if k < 1 || k > m.net.Depth() {
		return nil, fmt.Errorf("the layer must be from 1 to %d, the model's number of layers, not %d", m.net.Depth(), k)
	}
	layers := m.net.layers[:k]
	outputs := make([]Output, layers[k-1].Outputs())
	for unit := range outputs {
		outputs[unit].Name = graph.UnitName(k, unit)
	}
	return operandOf[*Model](layers, Schema{Inputs: m.schema.Inputs, Outputs: outputs})
}
