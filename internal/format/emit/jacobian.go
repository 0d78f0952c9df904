package emit

import (
	"slices"

	"github.com/plica-nn/plica"
)

// borrowed lists, for an activation, the functions that its slope is made of.
var borrowed = map[string][]string{"softplus": {"sigmoid"}, "tanh": {"exp"}, "elu": {"exp"}, "selu": {"exp"}}

// addJacobian notes what the derivatives need: "relu tangent" for a relu, and so on.
func (p *program) addJacobian() {
	for _, s := range p.Layers {
		for _, group := range s.Activations {
			p.Uses[group.Kind+" tangent"] = true
			for _, name := range borrowed[group.Kind] {
				p.Uses[name] = true
			}
		}
	}
	p.Uses["sigmoid link"] = p.Link == plica.LinkSigmoid
}

// Widest returns the most numbers that a layer reads or writes.
func (p *program) Widest() int { return slices.Max(p.Architecture) }

// JacobianStack returns the bytes of the arrays in one call of the C's Jacobian.
func (p *program) JacobianStack() int {
	floats := 2 * p.Widest()
	for _, s := range p.Layers {
		floats += s.Units
	}
	if p.Link != plica.LinkNone {
		floats += len(p.Outputs)
	}
	return 4 * floats
}
