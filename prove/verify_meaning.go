package prove

// A property numbers its inputs and outputs, and does not state its units. This file refuses one
// that may mean another function than the model's.

import (
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/internal/proof/vnnlib"
)

// checkVariables makes sure that each X_i and Y_i is the input or output of that place in the
// model's file.
func checkVariables(model *plica.Model, property *vnnlib.Property) error {
	schema, origin := model.Schema(), model.Origin()
	category := slices.IndexFunc(schema.Inputs, func(in plica.Input) bool { return in.Levels != nil })
	switch {
	case category >= 0:
		return fmt.Errorf("the inputs of VNN-LIB are numbers, and the model's %q is a category", schema.Inputs[category].Name)
	case origin.OtherInputs != "":
		return option.Errorf("X_0, X_1, … are real numbers, but in the model's file %s", origin.OtherInputs)
	case origin.OtherOutputs != "":
		return option.Errorf("Y_0, Y_1, … are the outputs of the model's file, but there %s", origin.OtherOutputs)
	case property.Inputs != len(schema.Inputs) || property.Outputs != len(schema.Outputs):
		return fmt.Errorf("the property declares %d inputs and %d outputs, but the model has %d and %d",
			property.Inputs, property.Outputs, len(schema.Inputs), len(schema.Outputs))
	}
	return nil
}

const chooseUnits = "say in which units it is written, with LoadOptions.NnetUnits=scaled " +
	"(as the ACAS Xu properties are) or LoadOptions.NnetUnits=physical"

// checkUnits refuses a property on a file that has two sets of units, unless its inputs fit the box
// of the physical ones and no other.
func checkUnits(model *plica.Model, spaces []*space) error {
	origin := model.Origin()
	physical := origin.PhysicalBox
	if physical == nil || len(spaces) == 0 {
		return nil
	}
	for _, s := range spaces {
		if i := s.sideOutside(physical); i >= 0 {
			return option.Errorf("its X_%d runs from %v to %v, outside the file's box of %v to %v: %s",
				i, s.lo[i], s.hi[i], physical[i].Min, physical[i].Max, chooseUnits)
		}
	}
	if origin.ScaledBox == nil {
		return nil
	}
	if slices.ContainsFunc(spaces, func(s *space) bool { return s.sideOutside(origin.ScaledBox) >= 0 }) {
		return nil
	}
	return option.Errorf("its inputs fit the file's box both before and after scaling: %s", chooseUnits)
}

// sideOutside returns an input of a property that has floats outside the box, or −1.
func (s *space) sideOutside(box plica.Box) int {
	for i, side := range box {
		if s.lo[i] < side.Min || s.hi[i] > side.Max {
			return i
		}
	}
	return -1
}
