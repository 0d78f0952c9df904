package graph

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/plica-nn/plica/internal/graph/layer"
)

// Graph is a lowered model. Nobody may write to it.
type Graph struct {
	Columns  []Column
	Features []Feature
	// Steps is Before, Network and After together.
	Steps []Step
	// Before scales the features, and After the network's outputs. Either is empty if it would do nothing.
	Before, Network, After []Step
	Link                   Link
	Outputs                []string // their names

	inputs, outputs []Scaling // of each column and output, for the fused forms in row.go
}

// Role says which part of a model a step came from.
type Role uint8

// The roles, in the order in which they run.
const (
	Shift   Role = iota // adds a constant to each feature
	Scale               // multiplies each feature by a constant
	Weigh               // is a layer of the network
	Rescale             // takes the network's outputs to the user's units
)

// Step is one matrix, dense or sparse, with its biases and activations.
// Unless its role is Weigh, the matrix is diagonal and there is no activation.
type Step struct {
	layer.Layer
	Role   Role
	Number int // of a network's layer, from 1
}

// Diagonal returns the map x·factor + term that a scaling applies at one place.
func (s Step) Diagonal(place int) (factor, term float64) {
	return s.A().At(place, place), s.B()[place]
}

// Diagonals returns [Step.Diagonal] for every place.
func (s Step) Diagonals() (factors, terms []float64) {
	factors = make([]float64, len(s.B()))
	for place := range factors {
		factors[place], _ = s.Diagonal(place)
	}
	return factors, s.B()
}

// Describe says where in the model one place of a step is, for a message.
func (g *Graph) Describe(step Step, place int) string {
	switch step.Role {
	case Weigh:
		return fmt.Sprintf("layer %d, unit %d", step.Number, place)
	case Rescale:
		return fmt.Sprintf("output %q", g.Outputs[place])
	}
	return fmt.Sprintf("input %q", g.Columns[g.Features[place].Column].Name)
}

// UnitName names a unit by its layer, from 1, and its place, from 0. Scaling does not change it.
func UnitName(number, place int) string {
	return "h" + strconv.Itoa(number) + "_" + strconv.Itoa(place)
}

// Handle gives plica's own packages the graph of a model that embeds it, and shows users nothing.
type Handle struct{ graph func() *Graph }

// NewHandle returns a handle that lowers its model at most once, when first asked.
func NewHandle(describe func() Source) Handle {
	return Handle{sync.OnceValue(func() *Graph { return Lower(describe()) })}
}

func (h *Handle) lowered() *Graph { return h.graph() }

// Of returns the graph of a *plica.Model.
func Of(model interface{ lowered() *Graph }) *Graph { return model.lowered() }
