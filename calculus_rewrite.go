package plica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Pad appends identity layers until L = depth. Each adds a weight for each output to M.
func Pad[T Operand](operand T, depth int) (T, error) {
	m, err := modelOf(operand)
	if err != nil {
		return nil, err
	}
	if depth < m.net.Depth() || depth > maxDepth {
		return nil, fmt.Errorf("a network of depth %d can be padded to a depth from %[1]d to %d, not %d", m.net.Depth(), maxDepth, depth)
	}
	extra := depth - m.net.Depth()
	if err := checkWeights(int64(extra) * int64(m.net.Outputs())); err != nil {
		return nil, err
	}
	identity := diagonalLayer(m.net.Outputs(), nil, nil, Identity)
	return operandOf[T](slices.Concat(m.net.layers, slices.Repeat([]Layer{identity}, extra)), m.schema)
}

// ReLUPairs rewrites each hidden identity unit as z = relu(z) − relu(−z). A network of ReLU and
// identity units then has the textbook's single activation. L stays, and M grows at most fourfold.
func ReLUPairs[T Operand](operand T) (T, error) {
	m, err := modelOf(operand)
	if err != nil {
		return nil, err
	}
	layers, err := splitIdentities(m.net.layers, func(k int) bool { return k < m.net.Depth()-1 })
	if err != nil {
		return nil, err
	}
	return operandOf[T](layers, m.schema)
}

// signedUnit is a unit of a rewritten layer, and the sign with which it counts toward an old one.
type signedUnit struct {
	index int
	sign  float64
}

// splitIdentities replaces the identity units of the chosen layers, none of them the last, by pairs.
func splitIdentities(layers []Layer, chosen func(k int) bool) ([]Layer, error) {
	isSplit := func(k, unit int) bool { return k >= 0 && chosen(k) && layers[k].Activation(unit) == Identity }
	var weights int64
	for k, l := range layers {
		if chosen(k) || k > 0 && chosen(k-1) {
			weights += int64(l.Weights())
		}
	}
	if err := checkWeights(4 * weights); err != nil {
		return nil, err
	}
	result := slices.Clone(layers)
	for k, l := range layers {
		if !chosen(k) && (k == 0 || !chosen(k-1)) {
			continue
		}
		lb := layerBuilder{}
		sources := make([][]signedUnit, l.Inputs())
		for input := range sources {
			sources[input] = []signedUnit{{lb.inputs, 1}}
			if isSplit(k-1, input) {
				sources[input] = append(sources[input], signedUnit{lb.inputs + 1, -1})
			}
			lb.inputs += len(sources[input])
		}
		copyUnit := func(unit int, a Activation, sign float64) {
			lb.unit(a, sign*l.Bias(unit))
			for input, v := range l.Row(unit) {
				for _, source := range sources[input] {
					lb.weight(source.index, sign*source.sign*v)
				}
			}
		}
		for unit := range l.Outputs() {
			if isSplit(k, unit) {
				copyUnit(unit, ReLU, 1)
				copyUnit(unit, ReLU, -1)
			} else {
				copyUnit(unit, l.Activation(unit), 1)
			}
		}
		var err error
		if result[k], err = lb.build(); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// Realize gives every hidden unit the activation a, identity units included.
// The weights stay, and so do L, M and the activations of the last layer.
func Realize[T Operand](operand T, a Activation) (T, error) {
	m, err := modelOf(operand)
	if err != nil {
		return nil, err
	}
	layers := m.net.Layers()
	for k, old := range layers[:len(layers)-1] {
		l, err := layer.New(layer.Layer(old).A(), layer.Layer(old).B(), op.Func(a))
		if err != nil {
			return nil, err
		}
		layers[k] = Layer(l)
	}
	return operandOf[T](layers, m.schema)
}

// Select keeps the given outputs, counted from 0, in the given order. L stays, and M loses the
// weights of the other outputs. A classifier becomes a plain model of the chosen scores.
func Select[T Operand](operand T, outputs ...int) (T, error) {
	m, err := modelOf(operand)
	if err != nil {
		return nil, err
	}
	if len(outputs) == 0 {
		return nil, errors.New("no output is chosen")
	}
	if m.schema.Link != LinkNone && m.schema.Link != LinkSigmoid {
		if m, err = m.decoded(); err != nil {
			return nil, err
		}
	}
	schema := Schema{Inputs: m.schema.Inputs, Link: m.schema.Link}
	names, named := columnNamer{fallback: defaultOutputName}, m.namesOutputs()
	for place, i := range outputs {
		if i < 0 || i >= m.net.Outputs() {
			return nil, fmt.Errorf("there is no output %d: they run from 0 to %d", i, m.net.Outputs()-1)
		}
		schema.Outputs = append(schema.Outputs, m.schema.Outputs[i])
		names.add(m.schema.Outputs[i].Name, named, place)
	}
	for i, name := range names.distinct() {
		schema.Outputs[i].Name = name
	}
	layers, err := selectUnits(m.net.layers, outputs)
	if err != nil {
		return nil, err
	}
	return operandOf[T](layers, schema)
}

// selectUnits keeps the given units of the last layer.
func selectUnits(layers []Layer, units []int) ([]Layer, error) {
	last := layers[len(layers)-1]
	if slices.Equal(units, countFrom(0, last.Outputs())) {
		return layers, nil
	}
	lb := layerBuilder{inputs: last.Inputs()}
	for _, unit := range units {
		lb.unit(last.Activation(unit), last.Bias(unit))
		for input, v := range last.Row(unit) {
			lb.weight(input, v)
		}
		if err := checkWeights(int64(len(lb.entries))); err != nil {
			return nil, err
		}
	}
	chosen, err := lb.build()
	return append(slices.Clone(layers[:len(layers)-1]), chosen), err
}

// countFrom returns n whole numbers in a row.
func countFrom(first, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}
