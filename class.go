package plica

import "slices"

// Winner returns the class that a classifier's outputs choose: the place of the greatest, and the first of
// them in a tie. It is −1 if an output is NaN.
func Winner(outputs []float64) int { return slices.Index(outputs, slices.Max(outputs)) }

// Targets names the columns that hold what a model should predict: a classifier's labels, or each output.
func (s Schema) Targets() []string {
	if s.Classes != nil {
		return []string{s.Target}
	}
	return s.OutputNames()
}
