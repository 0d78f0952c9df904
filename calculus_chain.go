package plica

import (
	"fmt"
	"slices"
)

// Chain runs the operands one after another, the first one first: L and M add up.
//
// A model's outputs feed the next one's inputs by name, as in [Align], and a single output feeds a single
// input whatever their names. The result has the inputs of the first operand and the outputs of the last.
func Chain[T Operand](operands ...T) (T, error) {
	c, err := chainOperands(operands)
	if err != nil {
		return nil, err
	}
	result, err := operandOf[T](c.layers, c.schema)
	return withNotes(result, c.notes), err
}

// Concatenate is [Chain] with the two layers at each joint multiplied into one, so that
// L = L₁ + L₂ − 1. Concatenate(f, g) is the textbook's g • f. M may grow to the product of the
// widths beside the joint. The last layer of each operand but the last must be affine.
func Concatenate[T Operand](operands ...T) (result T, exact bool, err error) {
	c, err := chainOperands(operands)
	if err != nil {
		return nil, false, err
	}
	for k, l := range c.layers {
		if c.joint[k] && !isAffine(l) {
			return nil, false, fmt.Errorf("operand %d ends in an activation or a link, and only an affine layer can be fused with the next; a plain chain needs no fusion", c.owner[k]+1)
		}
	}
	layers, exact, err := fuseLayers(c.layers, func(k int) bool { return c.joint[k] })
	if err != nil {
		return nil, false, err
	}
	result, err = operandOf[T](layers, c.schema)
	return withNotes(result, c.notes), exact, err
}

// SparseConcatenate is [Chain] through a ReLU identity at each joint, so that ReLU networks give a
// ReLU network. L = L₁ + L₂ and M ≤ 2M₁ + 2M₂.
func SparseConcatenate[T Operand](operands ...T) (T, error) {
	c, err := chainOperands(operands)
	if err != nil {
		return nil, err
	}
	layers, err := splitIdentities(c.layers, func(k int) bool { return c.joint[k] })
	if err != nil {
		return nil, err
	}
	result, err := operandOf[T](layers, c.schema)
	return withNotes(result, c.notes), err
}

// chained is operands laid end to end.
type chained struct {
	schema Schema
	layers []Layer
	joint  []bool // for each layer: whether it hands one operand's outputs on to the next
	owner  []int  // for each layer: the operand that it came from
	notes  []string
}

func (c *chained) add(owner int, joint bool, layers ...Layer) {
	for _, l := range layers {
		c.layers, c.joint, c.owner = append(c.layers, l), append(c.joint, joint), append(c.owner, owner)
	}
}

func chainOperands[T Operand](operands []T) (*chained, error) {
	models, err := modelsOf(operands)
	if err != nil {
		return nil, err
	}
	last := len(models) - 1
	for i := 1; i <= last; i++ { // An output is never missing.
		if models[i], err = models[i].unflagged(); err != nil {
			return nil, err
		}
	}
	c := &chained{schema: models[last].schema}
	c.schema.Inputs = models[0].schema.Inputs
	for i, m := range models[:last] {
		layers, err := c.feed(models, i)
		if err != nil {
			return nil, err
		}
		inner := m.net.Depth() - 1
		c.add(i, false, layers[:inner]...)
		c.add(i, true, layers[inner:]...)
		c.add(i+1, true, models[i+1].encodingLayers()...)
	}
	c.add(last, false, models[last].net.layers...)
	return c, nil
}

// feed returns the layers of model i, with its outputs in the user's units and in the order in
// which the next model reads them.
func (c *chained) feed(models []*Model, i int) ([]Layer, error) {
	from, to := models[i], models[i+1]
	if k := slices.IndexFunc(to.schema.Inputs, func(in Input) bool { return in.Levels != nil }); k >= 0 {
		return nil, fmt.Errorf("operand %d reads the category %q, which no output can feed", i+2, to.schema.Inputs[k].Name)
	}
	if from.net.Outputs() != to.net.Inputs() {
		return nil, fmt.Errorf("%s has %s, but %s has %s", describeOperand(i, from), countOf(from.net.Outputs(), "output"),
			describeOperand(i+1, to), countOf(to.net.Inputs(), "input"))
	}
	pairs, err := pairOperands(to.inputSide(operandName(i+1)), from.outputSide(operandName(i)))
	if err != nil {
		return nil, err
	}
	c.notes = append(c.notes, pairs.Note)
	if from, err = from.decoded(); err != nil {
		return nil, fmt.Errorf("operand %d: %w", i+1, err)
	}
	return selectUnits(from.net.layers, pairs.Places)
}
