package plica

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/op"
)

var heaviside = Activation(op.Heaviside.Func())

// NewNeuron returns McCulloch and Pitts's neuron, which gives 1 if Σ weights[i]·x[i] reaches the
// threshold, and otherwise 0. It is one Heaviside unit, so L = 1.
func NewNeuron(weights []float64, threshold float64) (*Network, error) {
	lb := &layerBuilder{inputs: len(weights)}
	lb.unit(heaviside, -threshold)
	for i, v := range weights {
		lb.weight(i, v)
	}
	return buildNetwork(lb)
}

// NewGate returns a logic gate of threshold neurons for inputs that are 0 or 1. The gates "and",
// "or", "nand", "nor", "majority" and "not", which has one input, are a single neuron. No neuron
// computes "xor" or "xnor", which test parity: they have a hidden neuron for each input.
//
// Each threshold lies halfway between two sums, so that no input sits on a step.
func NewGate(gate string, inputs int) (*Network, error) {
	if err := checkWidth(inputs); err != nil {
		return nil, err
	}
	atLeast := func(ones int) (*Network, error) {
		return NewNeuron(slices.Repeat([]float64{1}, inputs), float64(ones)-0.5)
	}
	fewerThan := func(ones int) (*Network, error) {
		return NewNeuron(slices.Repeat([]float64{-1}, inputs), 0.5-float64(ones))
	}
	switch strings.ToLower(gate) {
	case "and":
		return atLeast(inputs)
	case "or":
		return atLeast(1)
	case "majority":
		return atLeast(inputs/2 + 1)
	case "nand":
		return fewerThan(inputs)
	case "nor":
		return fewerThan(1)
	case "not":
		if inputs != 1 {
			return nil, fmt.Errorf("the gate \"not\" has one input, not %d", inputs)
		}
		return fewerThan(1)
	case "xor":
		return parity(inputs, 1)
	case "xnor":
		return parity(inputs, -1)
	}
	return nil, fmt.Errorf("unknown gate %q; choose from and, or, not, nand, nor, majority, xor, xnor", gate)
}

// parity fires on an odd number of ones if sign is 1, and on an even number if it is −1.
// Hidden unit k fires on more than k ones, so their alternating sum is 1 or 0.
func parity(inputs int, sign float64) (*Network, error) {
	if err := checkWeights(int64(inputs) * int64(inputs)); err != nil {
		return nil, err
	}
	counters, output := &layerBuilder{inputs: inputs}, &layerBuilder{inputs: inputs}
	output.unit(heaviside, -sign/2)
	for k := range inputs {
		counters.unit(heaviside, -0.5-float64(k))
		for i := range inputs {
			counters.weight(i, 1)
		}
		output.weight(k, sign)
		sign = -sign
	}
	return buildNetwork(counters, output)
}
