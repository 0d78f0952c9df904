package modeltest

import (
	"math"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
)

// Differences estimates the Jacobian at a row from the model's outputs alone, to the right of the row and
// to second order. It is flat, output by output, and 0 for a category or a missing number.
func Differences(t testing.TB, model *plica.Model, row []float64) []float64 {
	t.Helper()
	here := Predict(t, model, row...)
	jacobian := make([]float64, len(here)*len(row))
	for j, in := range model.Schema().Inputs {
		if in.Levels != nil || math.IsNaN(row[j]) {
			continue
		}
		step, moved := 1e-6/math.Abs(in.Scale), slices.Clone(row)
		moved[j] = row[j] + step
		near := Predict(t, model, moved...)
		moved[j] = row[j] + 2*step
		far := Predict(t, model, moved...)
		for i := range here {
			jacobian[i*len(row)+j] = (4*(near[i]-here[i]) - (far[i] - here[i])) / (2 * step)
		}
	}
	return jacobian
}

// AtKinks returns a model of one input with one unit, and rows at each of its kinks and between them.
// The weight is 1 or −1, so that the unit's argument rises or falls with the input.
func AtKinks(t testing.TB, activation string, weight float64) (*plica.Model, [][]float64) {
	t.Helper()
	model := Model(t, plica.Schema{}, Layer(t, [][]float64{{weight}}, []float64{0}, activation))
	rows := [][]float64{{-7}, {-3}, {-1}, {-0.25}, {0.5}, {1}, {3}, {7}}
	if activation != "heaviside" || weight > 0 { // No difference can be taken across a jump.
		rows = append(rows, []float64{0})
	}
	return model, rows
}
