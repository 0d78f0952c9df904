package plica

// The networks of one architecture S form a vector space, NN(S). Realisation is not linear on it.

import (
	"fmt"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/match"
)

// Flatten lists all parameters, zeros included: for each layer, A by rows and then b.
func Flatten[T Operand](operand T) ([]float64, error) {
	m, err := modelOf(operand)
	if err != nil {
		return nil, err
	}
	if err := checkWeights(int64(m.net.Parameters())); err != nil {
		return nil, err
	}
	parameters := make([]float64, 0, m.net.Parameters())
	for _, l := range m.net.layers {
		parameters = append(append(parameters, layer.Layer(l).A().Values()...), layer.Layer(l).B()...)
	}
	return parameters, nil
}

// Restore undoes [Flatten]: it returns the template with the given parameters in place of its own.
func Restore[T Operand](template T, parameters []float64) (T, error) {
	m, err := modelOf(template)
	if err != nil {
		return nil, err
	}
	if len(parameters) != m.net.Parameters() {
		return nil, fmt.Errorf("%s has %d parameters, not %d", describeOperand(0, m), m.net.Parameters(), len(parameters))
	}
	take := func(n int) []float64 {
		taken := slices.Clone(parameters[:n])
		parameters = parameters[n:]
		return taken
	}
	layers := m.net.Layers()
	for k, old := range layers {
		a := take(old.Outputs() * old.Inputs())
		l, err := layer.FromDense(old.Inputs(), a, take(old.Outputs()), layer.Layer(old).Funcs()...)
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", k+1, err)
		}
		layers[k] = Layer(l)
	}
	return operandOf[T](layers, m.schema)
}

// CombineWeights returns Σ factors[i]·operands[i], weight by weight: it scales one operand, or adds
// several. That is not the sum of their functions, which is [Combine]. L stays, and M is at most
// the sum of the operands' M.
//
// The operands must have the same architecture and activations, and models the same names in
// the same order, and the same levels, scaling and link. The result has the first one's schema.
func CombineWeights[T Operand](factors []float64, operands ...T) (result T, exact bool, err error) {
	models, err := modelsOf(operands)
	if err != nil {
		return nil, false, err
	}
	if len(factors) != len(models) {
		return nil, false, fmt.Errorf("%s for %s: give one for each", countOf(len(factors), "factor"), countOf(len(models), "operand"))
	}
	if !allFinite(factors...) {
		return nil, false, fmt.Errorf("the factors %v are not all finite", factors)
	}
	var notes []string
	for i, m := range models {
		difference := spaceDifference(models[0], m)
		if difference == "" {
			var said []string
			said, difference = sameNames(models[0], i, m)
			notes = append(notes, said...)
		}
		if difference != "" {
			return nil, false, fmt.Errorf("%s and %s differ in their %s, so their weights do not correspond",
				describeOperand(0, models[0]), describeOperand(i, m), difference)
		}
	}
	var r rounding
	layers := models[0].net.Layers()
	for k, shape := range layers {
		lb, sum := layerBuilder{inputs: shape.Inputs()}, newRowSum(shape.Inputs(), &r)
		for unit := range shape.Outputs() {
			for i, m := range models {
				sum.add(factors[i], m.net.layers[k], unit)
			}
			sum.moveTo(&lb, shape.Activation(unit))
		}
		if layers[k], err = lb.build(); err != nil {
			return nil, false, fmt.Errorf("layer %d: %w", k+1, err)
		}
	}
	result, err = operandOf[T](layers, models[0].schema)
	return withNotes(result, notes), !r.happened, err
}

// spaceDifference names what keeps two models' weights from meaning the same, or returns "".
func spaceDifference(a, b *Model) string {
	sameUnits := func(x, y Layer) bool { return slices.Equal(layer.Layer(x).Runs(), layer.Layer(y).Runs()) }
	sameInput := func(x, y Input) bool {
		places := match.Levels(y.Levels).Places(x.Levels)
		return x.Offset == y.Offset && x.Scale == y.Scale && x.Flagged == y.Flagged &&
			slices.Equal(places, countFrom(0, len(y.Levels)))
	}
	sameOutput := func(x, y Output) bool { return x.Offset == y.Offset && x.Scale == y.Scale }
	switch {
	case !slices.Equal(a.net.Architecture(), b.net.Architecture()):
		return "architecture"
	case !slices.EqualFunc(a.net.layers, b.net.layers, sameUnits):
		return "activations"
	case !slices.EqualFunc(a.schema.Inputs, b.schema.Inputs, sameInput):
		return "inputs' levels, flags or scaling"
	case !slices.EqualFunc(a.schema.Outputs, b.schema.Outputs, sameOutput) || a.schema.Link != b.schema.Link:
		return "outputs' scaling or link"
	}
	return ""
}

// sameNames checks that the inputs and outputs of operand i pair with the first one's where they stand.
// If they do not, it names the difference.
func sameNames(first *Model, i int, m *Model) (notes []string, difference string) {
	inputs, err := match.Pair(first.inputSide(operandName(0)), m.inputSide(operandName(i)))
	if err != nil || !slices.IsSorted(inputs.Places) {
		return nil, "inputs' names or their order"
	}
	outputs, err := pairOperands(resultSides(first, operandName(0), m, operandName(i)))
	if err != nil || !slices.IsSorted(outputs.Places) {
		return nil, "outputs' names, classes or their order"
	}
	return []string{inputs.Note, outputs.Note}, ""
}
