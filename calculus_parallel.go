package plica

import (
	"fmt"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
)

// Parallel runs the operands side by side on the same inputs, and lists all of their outputs: the
// textbook's P. L is the largest depth, to which the others are padded as by [Pad], and M then adds up.
//
// Models share inputs by name, as [Align] pairs them, and the result has every input and level that any
// of them has. An input keeps the range that the models have in common, and keeps its fill only if
// they agree on it. An output name that repeats gets the number of its operand, as in power_2.
func Parallel[T Operand](operands ...T) (T, error) {
	models, err := modelsOf(operands)
	if err != nil {
		return nil, err
	}
	both, err := parallelModels(models)
	if err != nil {
		return nil, err
	}
	result, err := operandOf[T](both.net.layers, both.schema)
	return withNotes(result, both.notes), err
}

func parallelModels(models []*Model) (*Model, error) {
	models, schema, err := joinOutputs(models)
	if err != nil {
		return nil, err
	}
	shared, err := shareInputs(models)
	if err != nil {
		return nil, err
	}
	schema.Inputs = shared.schemaInputs()
	layers, err := sideBySide(shared.width, shared.branches())
	if err != nil {
		return nil, err
	}
	result, err := operandOf[*Model](layers, schema)
	return withNotes(result, shared.notes), err
}

// Stack is [Parallel] with separate inputs, those of the first operand first: the textbook's FP.
// L and M are the same. An input name that repeats gets the number of its operand.
func Stack[T Operand](operands ...T) (T, error) {
	models, err := modelsOf(operands)
	if err != nil {
		return nil, err
	}
	models, schema, err := joinOutputs(models)
	if err != nil {
		return nil, err
	}
	names := columnNamer{fallback: defaultInputName}
	branches, width := make([]branch, len(models)), 0
	for i, m := range models {
		branches[i] = branch{m.net.layers, countFrom(width, m.net.Inputs())}
		width += m.net.Inputs()
		schema.Inputs = append(schema.Inputs, m.schema.Inputs...)
		named := m.Named()
		for _, in := range m.schema.Inputs {
			names.add(in.Name, named, i)
		}
	}
	for i, name := range names.distinct() {
		schema.Inputs[i].Name = name
	}
	layers, err := sideBySide(width, branches)
	if err != nil {
		return nil, err
	}
	return operandOf[T](layers, schema)
}

// joinOutputs describes the outputs of all models together. A link that cannot stand for them all
// moves into its model's layers.
func joinOutputs(models []*Model) ([]*Model, Schema, error) {
	var schema Schema
	if !slices.ContainsFunc(models, func(m *Model) bool { return m.schema.Link != LinkSigmoid }) {
		schema.Link = LinkSigmoid
	}
	models = slices.Clone(models)
	names := columnNamer{fallback: defaultOutputName}
	for i := range models {
		if models[i].schema.Link != schema.Link {
			var err error
			if models[i], err = models[i].decoded(); err != nil {
				return nil, Schema{}, fmt.Errorf("operand %d: %w", i+1, err)
			}
		}
		named := models[i].namesOutputs()
		for _, out := range models[i].schema.Outputs {
			schema.Outputs = append(schema.Outputs, out)
			names.add(out.Name, named, i)
		}
	}
	for i, name := range names.distinct() {
		schema.Outputs[i].Name = name
	}
	return models, schema, nil
}

// branch is one of several networks that run side by side.
type branch struct {
	layers  []Layer
	columns []int // where each of its inputs stands among those of the whole
}

// sideBySide returns block-diagonal layers. A branch that ends early goes on as identity units.
func sideBySide(inputs int, branches []branch) ([]Layer, error) {
	depth := 0
	for _, b := range branches {
		depth = max(depth, len(b.layers))
	}
	var weights int64
	for _, b := range branches {
		for _, l := range b.layers {
			weights += int64(l.Weights())
		}
		weights += int64(depth-len(b.layers)) * int64(b.layers[len(b.layers)-1].Outputs())
	}
	if err := checkWeights(weights); err != nil {
		return nil, err
	}
	layers := make([]Layer, depth)
	for k := range layers {
		var err error
		if layers[k], err = sideBySideLayer(k, inputs, branches); err != nil {
			return nil, fmt.Errorf("layer %d: %w", k+1, err)
		}
		inputs = layers[k].Outputs()
	}
	return layers, nil
}

func sideBySideLayer(k, inputs int, branches []branch) (Layer, error) {
	units, entries := 0, 0
	for _, b := range branches {
		l := b.layers[min(k, len(b.layers)-1)]
		if units += l.Outputs(); k < len(b.layers) {
			entries += layer.Layer(l).A().NonZeros()
		}
	}
	if units > layer.MaxWidth {
		return Layer{}, fmt.Errorf("it would have %d units, and the limit is %d", units, layer.MaxWidth)
	}
	lb := layerBuilder{inputs: inputs, entries: make([]layer.Entry, 0, entries)}
	first := 0 // the branch's first unit in the layer before
	for _, b := range branches {
		if k >= len(b.layers) {
			for range b.layers[len(b.layers)-1].Outputs() {
				lb.unit(Identity, 0).weight(first, 1)
				first++
			}
			continue
		}
		l := b.layers[k]
		for unit := range l.Outputs() {
			lb.unit(l.Activation(unit), l.Bias(unit))
			for input, v := range l.Row(unit) {
				if k == 0 {
					lb.weight(b.columns[input], v)
				} else {
					lb.weight(first+input, v)
				}
			}
		}
		first += l.Inputs()
	}
	return lb.build()
}
