package plica

import "slices"

// Origin says how a model stands to the file of another tool from which it was read. It is no part
// of the function: it is not saved, does not count in the hash, and is lost when models are combined.
type Origin struct {
	// Notes say what the reader worked out or left out, such as the order of a state dict's layers.
	Notes []string
	// OtherInputs and OtherOutputs say how the file's inputs and outputs differ from the model's, and
	// are empty if they do not. Where they differ, a question that numbers them is refused.
	OtherInputs, OtherOutputs string
	// PhysicalBox is set if the file has physical and scaled units and nobody chose between them, so
	// that the model is in the physical ones. ScaledBox is the same box in the others, if they differ.
	PhysicalBox, ScaledBox Box
	// Inputs and Outputs are the tensors of an ONNX graph whose elements the model has, in order.
	Inputs, Outputs []Port
}

// Port is a tensor that a file takes or puts out. Its Shape has 0 for a free axis, and is nil if unknown.
type Port struct {
	Name  string
	Shape []int
}

func clonePorts(ports []Port) []Port {
	ports = slices.Clone(ports)
	for i := range ports {
		ports[i].Shape = slices.Clone(ports[i].Shape)
	}
	return ports
}

func (o Origin) clone() Origin {
	o.Notes = slices.Clone(o.Notes)
	o.Inputs, o.Outputs = clonePorts(o.Inputs), clonePorts(o.Outputs)
	o.PhysicalBox, o.ScaledBox = slices.Clone(o.PhysicalBox), slices.Clone(o.ScaledBox)
	return o
}

// Origin returns the model's origin, which is the zero Origin unless it was imported.
func (m *Model) Origin() Origin { return m.origin.clone() }

// WithOrigin returns the same model with another origin. It is for the readers of formats.
func (m *Model) WithOrigin(origin Origin) *Model {
	copied := m.copied()
	copied.origin = origin.clone()
	return copied
}
