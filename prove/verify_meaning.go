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
	if err := checkMeaning(model); err != nil {
		return err
	}
	if schema := model.Schema(); property.Inputs != len(schema.Inputs) || property.Outputs != len(schema.Outputs) {
		return fmt.Errorf("the property declares %d inputs and %d outputs, but the model has %d and %d",
			property.Inputs, property.Outputs, len(schema.Inputs), len(schema.Outputs))
	}
	return nil
}

// checkMeaning refuses a model whose inputs and outputs are not the real numbers of its file.
func checkMeaning(model *plica.Model) error {
	schema, origin := model.Schema(), model.Origin()
	category := slices.IndexFunc(schema.Inputs, func(in plica.Input) bool { return in.Levels != nil })
	switch {
	case category >= 0:
		return fmt.Errorf("the inputs of VNN-LIB are numbers, and the model's %q is a category", schema.Inputs[category].Name)
	case origin.OtherInputs != "":
		return option.Errorf("the property's inputs are real numbers, but in the model's file %s", origin.OtherInputs)
	case origin.OtherOutputs != "":
		return option.Errorf("the property's outputs are those of the model's file, but there %s", origin.OtherOutputs)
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

// matchPorts returns the variable of the property for each of a model's inputs, or of its outputs.
// The declared tensors pair with the file's by name if they have names, and otherwise in order.
func matchPorts(kind string, declared []*vnnlib.Tensor, ports []plica.Port, count int) (variables []int, err error) {
	if ports != nil {
		if declared, err = inFileOrder(kind, declared, ports); err != nil {
			return nil, err
		}
	} else if len(declared) > 1 && declared[0].Node != "" {
		return nil, fmt.Errorf("its %ss are given by their names in an ONNX graph, and the model is from none", kind)
	}
	for _, t := range declared {
		for place := range t.Size {
			variables = append(variables, t.First+place)
		}
	}
	if len(variables) != count {
		return nil, fmt.Errorf("the property declares %d %ss in all, but the model has %d", len(variables), kind, count)
	}
	return variables, nil
}

func inFileOrder(kind string, declared []*vnnlib.Tensor, ports []plica.Port) (ordered []*vnnlib.Tensor, _ error) {
	var names []string
	for _, port := range ports {
		names = append(names, port.Name)
	}
	if len(declared) != len(ports) {
		return nil, fmt.Errorf("the property declares %d %s tensors, but the model's file has %d: %q", len(declared), kind, len(ports), names)
	}
	for k, port := range ports {
		if declared[0].Node != "" {
			k = slices.IndexFunc(declared, func(t *vnnlib.Tensor) bool { return t.Node == port.Name })
		}
		if k < 0 {
			return nil, fmt.Errorf("the file's %ss are %q, and the property does not name %q", kind, names, port.Name)
		}
		t := declared[k]
		if len(ports) > 1 && port.Shape == nil {
			return nil, fmt.Errorf("the file gives no shape for the %s %q, so it is in doubt which numbers %s stands for", kind, port.Name, t.Name)
		}
		if port.Shape != nil && !fits(t.Shape, port.Shape) {
			return nil, fmt.Errorf("%s has the shape %s, but the file's %s %q has %s, where 0 is any size",
				t.Name, vnnlib.Brackets(t.Shape), kind, port.Name, vnnlib.Brackets(port.Shape))
		}
		ordered = append(ordered, t)
	}
	return ordered, nil
}

// fits reports whether a declared shape numbers one row's elements as the file's does. It may
// differ in axes of size 1, leave out the batch, or be flat.
func fits(declared, file []int) bool {
	isOne := func(size int) bool { return size == 1 }
	declared = slices.DeleteFunc(slices.Clone(declared), isOne)
	rows := [][]int{file}
	if len(file) > 1 || len(file) == 1 && file[0] == 0 {
		rows = append(rows, file[1:])
	}
	return slices.ContainsFunc(rows, func(row []int) bool {
		row = slices.DeleteFunc(slices.Clone(row), isOne)
		if slices.EqualFunc(declared, row, func(a, b int) bool { return a == b || b == 0 }) {
			return true
		}
		size, flat := 1, 1
		for _, axis := range row {
			size *= max(axis, 1)
		}
		if len(declared) > 0 {
			flat = declared[0]
		}
		return len(declared) <= 1 && flat == size
	})
}
