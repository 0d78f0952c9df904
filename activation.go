package plica

import "github.com/plica-nn/plica/internal/op"

// Activation is the function that a unit applies to its pre-activation.
// Activations are comparable, and the zero Activation is the identity.
type Activation op.Func

// The commonest activations. [ParseActivation] gives the others.
var (
	Identity = Activation{}
	ReLU     = Activation(op.ReLU.Func())
	Sigmoid  = Activation(op.Sigmoid.Func())
	Tanh     = Activation(op.Tanh.Func())
)

// ParseActivation reads one of
//
//	identity relu leaky_relu:0.01 prelu:0.25 clip:-1:1 heaviside sigmoid tanh softplus
//	gelu gelu_tanh silu swish:1 elu:1 selu hardswish sin cos exp square mish
//
// A parameter that is left out takes the value shown. Heaviside is 1 at 0.
func ParseActivation(spelling string) (Activation, error) {
	f, err := op.Parse(spelling)
	return Activation(f), err
}

// String returns the spelling that [ParseActivation] reads.
func (a Activation) String() string { return op.Func(a).String() }

// Apply returns the activation's value at z.
func (a Activation) Apply(z float64) float64 { return op.Func(a).Value(z) }

func funcsOf(activations []Activation) []op.Func {
	funcs := make([]op.Func, len(activations))
	for i, a := range activations {
		funcs[i] = op.Func(a)
	}
	return funcs
}
