package plica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
)

const maxDepth = 100_000

// Network is an immutable sequence of layers, each of which feeds the next.
type Network struct {
	layers []Layer
}

// NewNetwork returns the network that runs the layers in order.
func NewNetwork(layers ...Layer) (*Network, error) {
	if len(layers) == 0 {
		return nil, errors.New("a network needs at least one layer")
	}
	if len(layers) > maxDepth {
		return nil, fmt.Errorf("a network has at most %d layers, not %d", maxDepth, len(layers))
	}
	for k, l := range layers {
		if l.Outputs() == 0 {
			return nil, fmt.Errorf("layer %d has no units", k+1)
		}
		if k == 0 {
			continue
		}
		if before := layers[k-1]; l.Inputs() != before.Outputs() {
			return nil, fmt.Errorf("layer %d is %d × %d and cannot follow layer %d, which is %d × %d (A is outputs × inputs)",
				k+1, l.Outputs(), l.Inputs(), k, before.Outputs(), before.Inputs())
		}
	}
	return &Network{slices.Clone(layers)}, nil
}

// Layers returns the layers in order.
func (n *Network) Layers() []Layer { return slices.Clone(n.layers) }

// Inputs returns the number of inputs.
func (n *Network) Inputs() int { return n.layers[0].Inputs() }

// Outputs returns the number of outputs.
func (n *Network) Outputs() int { return n.layers[len(n.layers)-1].Outputs() }

// Depth returns L, the number of layers (A, b). A network with one hidden layer has depth 2.
func (n *Network) Depth() int { return len(n.layers) }

// Architecture returns the number of inputs, followed by the width of each layer.
func (n *Network) Architecture() []int {
	widths := []int{n.Inputs()}
	for _, l := range n.layers {
		widths = append(widths, l.Outputs())
	}
	return widths
}

// Neurons returns N, the number of inputs, hidden units and outputs.
func (n *Network) Neurons() int { return n.Inputs() + n.total(Layer.Outputs) }

// Weights returns M, the number of non-zero entries in all A and b.
func (n *Network) Weights() int { return n.total(Layer.Weights) }

// Parameters returns the number of entries in all A and b, zeros included.
func (n *Network) Parameters() int {
	return n.total(func(l Layer) int { return l.Outputs() * (l.Inputs() + 1) })
}

func (n *Network) total(count func(Layer) int) int {
	sum := 0
	for _, l := range n.layers {
		sum += count(l)
	}
	return sum
}

// Eval returns the network's realisation at x, in plain float64. For many points, use [Compile].
func (n *Network) Eval(x []float64) ([]float64, error) {
	_, post, err := n.Trace(x)
	if err != nil {
		return nil, err
	}
	return post[len(post)-1], nil
}

// Trace returns the pre-activations Ax + b and the activations of each layer at x.
func (n *Network) Trace(x []float64) (pre, post [][]float64, err error) {
	if len(x) != n.Inputs() {
		return nil, nil, fmt.Errorf("the network has %d inputs, not %d", n.Inputs(), len(x))
	}
	for _, l := range n.layers {
		z, y := make([]float64, l.Outputs()), make([]float64, l.Outputs())
		layer.Layer(l).Preactivate(z, x)
		layer.Layer(l).Activate(y, z)
		pre, post, x = append(pre, z), append(post, y), y
	}
	return pre, post, nil
}
