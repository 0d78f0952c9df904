package plica

import (
	"slices"

	"github.com/plica-nn/plica/internal/match"
)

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

// FindOutput returns the place of the output that has a name, or that stands for the class of that name.
// An exact spelling of either wins. The error lists the choices.
func (s Schema) FindOutput(name string) (int, error) {
	names := s.OutputNames()
	if class := match.Levels(s.Classes).Place(name); class != match.None {
		if s.Classes[class] == name || !slices.Contains(names, name) {
			return class, nil
		}
	}
	return match.Names(names).Find("output", name)
}
