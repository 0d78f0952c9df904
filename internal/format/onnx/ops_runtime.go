package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/op"
)

const runtimeDomain = "com.microsoft"

// runtimeOperators are those into which onnxruntime's optimiser fuses the parts of an MLP.
var runtimeOperators = map[string]operator{
	runtimeDomain + ".FusedGemm":   {2, fusedGemm},
	runtimeDomain + ".FusedMatMul": {2, fusedMatMul},
	runtimeDomain + ".FusedConv":   {2, fusedConv},
	runtimeDomain + ".Gelu":        {1, biased(op.GELU)},
	runtimeDomain + ".BiasGelu":    {2, biased(op.GELU)},
	runtimeDomain + ".FastGelu":    {1, biased(op.GELUTanh)},
	runtimeDomain + ".QuickGelu":   unary(func(c *call, z term) (term, error) { return c.swish(z, c.float("alpha", 1.702)) }),
}

// fusedParameters lists the activations that are fused into a node, with their parameters in order.
var fusedParameters = map[string][]string{
	"Relu": nil, "Sigmoid": nil, "Tanh": nil, "Softplus": nil, "LeakyRelu": {"alpha"}, "Elu": {"alpha"},
	"Selu": {"alpha", "gamma"}, "HardSigmoid": {"alpha", "beta"}, "Clip": {"min", "max"},
}

// activate runs a fused activation as the node that it once was.
func (c *call) activate(z *tensor, parameters []attribute) (*tensor, error) {
	name := c.text("activation", "")
	if name == "" {
		return z, nil
	}
	if _, known := fusedParameters[name]; !known {
		return nil, fmt.Errorf("plica does not have its activation %.100q", name)
	}
	unfused := &call{machine: c.machine, node: &node{op: name, attributes: parameters}, scope: c.scope, args: []*tensor{z}}
	return pointwiseOperators()[name].run(unfused)
}

func fusedGemm(c *call) (*tensor, error) {
	z, err := gemm(c)
	if err != nil {
		return nil, err
	}
	var parameters []attribute
	for _, a := range c.node.attributes {
		if name, ok := strings.CutPrefix(a.name, "activation_"); ok {
			a.name = name
			parameters = append(parameters, a)
		}
	}
	return c.activate(z, parameters)
}

func fusedConv(c *call) (*tensor, error) {
	z, err := conv(c)
	if err == nil && c.arg(3) != nil {
		z, err = c.sum(z, c.args[3])
	}
	if err != nil {
		return nil, err
	}
	names, values := fusedParameters[c.text("activation", "")], c.attribute("activation_params").floats
	if len(values) < len(names) {
		return nil, fmt.Errorf("its activation needs %d parameters", len(names))
	}
	parameters := make([]attribute, len(names))
	for i, name := range names {
		parameters[i] = attribute{name: name, floats: values[i : i+1]}
	}
	return c.activate(z, parameters)
}

func fusedMatMul(c *call) (*tensor, error) {
	if c.integer("transBatchA", 0) != 0 || c.integer("transBatchB", 0) != 0 {
		return nil, errors.New("it moves the axis of the batch")
	}
	return c.product(c.args[0], c.args[1], c.integer("transA", 0) != 0, c.integer("transB", 0) != 0, c.float("alpha", 1))
}

// biased returns an operator that adds its second input, if there is one, before an activation.
func biased(kind op.Kind) func(*call) (*tensor, error) {
	return func(c *call) (*tensor, error) {
		args := []*tensor{c.args[0], c.arg(1)}
		return c.arithmetic(c.args[0].dtype, func(x []term) (term, error) {
			if len(x) > 1 {
				return c.apply(kind, c.add(x[0], x[1]))
			}
			return c.apply(kind, x[0])
		}, slices.DeleteFunc(args, func(t *tensor) bool { return t == nil })...)
	}
}
