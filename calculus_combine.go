package plica

import (
	"fmt"
	"math/bits"
	"slices"
)

// Combine returns Σ weights[i]·operands[i], output by output. It is [Parallel] and one affine layer
// more, with a weight for each output of each operand; [Collapse] takes that layer back.
//
// Models' outputs and classes pair as in [Align], and single outputs pair whatever their names.
// The result keeps the names and the classes on which the operands agree.
func Combine[T Operand](weights []float64, operands ...T) (T, error) {
	if len(weights) != len(operands) {
		return nil, fmt.Errorf("%s for %s: give one for each", countOf(len(weights), "weight"), countOf(len(operands), "operand"))
	}
	if !allFinite(weights...) {
		return nil, fmt.Errorf("the weights %v are not all finite", weights)
	}
	row := func() (*Network, error) { return NewAffine([][]float64{weights}, []float64{0}) }
	return combineOutputs(operands, row, true)
}

// Sum is [Combine] with all weights 1.
func Sum[T Operand](operands ...T) (T, error) {
	return Combine(slices.Repeat([]float64{1}, len(operands)), operands...)
}

// Mean is [Combine] with all weights 1/n, which rounds unless n is a power of two.
func Mean[T Operand](operands ...T) (result T, exact bool, err error) {
	n := len(operands)
	result, err = Combine(slices.Repeat([]float64{1 / float64(n)}, n), operands...)
	return result, err == nil && bits.OnesCount(uint(n)) == 1, err
}

// Max returns the largest of n operands, output by output, matched as in [Combine].
// It is [Parallel] and a tree of max(a, b) = a + relu(b − a), which adds ⌈log₂ n⌉ + 1 to L and, for
// each output, n − 1 ReLU units and fewer than 8n weights.
func Max[T Operand](operands ...T) (T, error) {
	return combineOutputs(operands, func() (*Network, error) { return extremum(len(operands), 1) }, true)
}

// Min is [Max] for the least, by min(a, b) = a − relu(a − b).
func Min[T Operand](operands ...T) (T, error) {
	return combineOutputs(operands, func() (*Network, error) { return extremum(len(operands), -1) }, true)
}

// extremum returns the network for the largest of n inputs if sign is 1, and the least if it is −1.
func extremum(n int, sign float64) (*Network, error) {
	values := make([][]signedUnit, n) // Each value still in the running is a sum of units.
	for i := range values {
		values[i] = []signedUnit{{i, 1}}
	}
	lb := &layerBuilder{inputs: n}
	add := func(value []signedUnit, factor float64) {
		for _, term := range value {
			lb.weight(term.index, factor*term.sign)
		}
	}
	builders := []*layerBuilder{lb}
	for len(values) > 1 {
		var winners [][]signedUnit
		for pair := range slices.Chunk(values, 2) {
			winner := []signedUnit{{len(lb.b), 1}}
			lb.unit(Identity, 0)
			add(pair[0], 1)
			if len(pair) == 2 {
				winner = append(winner, signedUnit{len(lb.b), sign})
				lb.unit(ReLU, 0)
				add(pair[0], -sign)
				add(pair[1], sign)
			}
			winners = append(winners, winner)
		}
		values, lb = winners, &layerBuilder{inputs: len(lb.b)}
		builders = append(builders, lb)
	}
	lb.unit(Identity, 0)
	add(values[0], 1)
	return buildNetwork(builders...)
}

// Product returns a·b to within tol, output by output, wherever |a| ≤ boundA and |b| ≤ boundB.
// It is [Parallel] followed by a [NewProduct] for each output, whose L and M it adds.
func Product[T Operand](a, b T, boundA, boundB, tol float64) (T, error) {
	return combineOutputs([]T{a, b}, func() (*Network, error) { return NewProduct(boundA, boundB, tol) }, false)
}

// ExactProduct returns a·b = ((a + b)² − (a − b)²)/4 everywhere, with the square activation.
// It is [Parallel] and two layers more, with two square units and six weights for each output.
func ExactProduct[T Operand](a, b T) (T, error) {
	return combineOutputs([]T{a, b}, newExactProduct, false)
}

// combineOutputs runs the operands in parallel, and then for each output a copy of the head, which
// reads that output of each operand. keepsMeaning says that the result is the same kind of quantity.
func combineOutputs[T Operand](operands []T, newHead func() (*Network, error), keepsMeaning bool) (T, error) {
	models, err := modelsOf(operands)
	if err != nil {
		return nil, err
	}
	outputs, err := pairOutputs(models)
	if err != nil {
		return nil, err
	}
	head, err := newHead()
	if err != nil {
		return nil, err
	}
	all, err := parallelModels(models)
	if err != nil {
		return nil, err
	}
	notes := slices.Concat(all.notes, outputs.notes)
	if all, err = all.decoded(); err != nil {
		return nil, err
	}
	heads := make([]branch, models[0].net.Outputs())
	for k := range heads {
		heads[k].layers = head.layers
		for i, order := range outputs.orders {
			heads[k].columns = append(heads[k].columns, i*len(heads)+order[k])
		}
	}
	tail, err := sideBySide(all.net.Outputs(), heads)
	if err != nil {
		return nil, err
	}
	var schema Schema
	if keepsMeaning {
		schema = outputs.schema
	}
	schema.Inputs = all.schema.Inputs
	result, err := operandOf[T](slices.Concat(all.net.layers, tail), schema)
	return withNotes(result, notes), err
}

// pairedOutputs is the outputs that several models have in common.
type pairedOutputs struct {
	orders [][]int // for each model, where each of them stands
	schema Schema  // the names and the classes on which the models agree
	notes  []string
}

// pairOutputs pairs each model's outputs with those of a leader: the first that names them.
func pairOutputs(models []*Model) (*pairedOutputs, error) {
	first := max(0, slices.IndexFunc(models, (*Model).namesOutputs))
	lead, p := models[first], &pairedOutputs{}
	sameNames, sameClasses := true, true
	for i, m := range models {
		if m.net.Outputs() != lead.net.Outputs() {
			return nil, fmt.Errorf("%s has %s, but %s has %d", describeOperand(first, lead),
				countOf(lead.net.Outputs(), "output"), describeOperand(i, m), m.net.Outputs())
		}
		pairs, err := pairOperands(resultSides(lead, operandName(first), m, operandName(i)))
		if err != nil {
			return nil, err
		}
		p.orders, p.notes = append(p.orders, pairs.Places), append(p.notes, pairs.Note, targetNote(lead, m))
		sameNames = sameNames && (!pairs.ByPlace || !m.namesOutputs())
		sameClasses = sameClasses && m.schema.Classes != nil
	}
	if sameNames {
		for _, name := range lead.schema.OutputNames() {
			p.schema.Outputs = append(p.schema.Outputs, Output{Name: name})
		}
	}
	if sameClasses {
		p.schema.Classes, p.schema.Target = lead.schema.Classes, lead.schema.Target
	}
	return p, nil
}
