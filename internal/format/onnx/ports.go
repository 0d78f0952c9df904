package onnx

import (
	"maps"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
)

// The opsets whose operators are known. A later one is read too, unless it adds an attribute.
const (
	FirstOpset = 1
	LastOpset  = 25
)

// Operators lists the standard operators that may be part of a model, in some of their uses.
func Operators() []string {
	names := slices.AppendSeq([]string{"If", "Split"}, maps.Keys(operators))
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, ".") })
	slices.Sort(names)
	return names
}

// ports describes the graph's inputs, and the values that were read as outputs.
func (s *source) ports(chosen []string) (inputs, outputs []plica.Port) {
	declared, _ := s.realInputs() // The graph has been read, so they are sound.
	for _, p := range declared {
		inputs = append(inputs, p.public())
	}
	for _, name := range chosen {
		output := plica.Port{Name: name}
		if k := slices.Index(s.graph.outputNames(), name); k >= 0 {
			output = s.graph.outputs[k].public()
		}
		outputs = append(outputs, output)
	}
	return inputs, outputs
}

func (p port) public() plica.Port {
	described := plica.Port{Name: p.name}
	if p.hasShape {
		described.Shape = make([]int, len(p.sizes))
		for axis, size := range p.sizes {
			described.Shape[axis] = int(size)
		}
	}
	return described
}
