package plica

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

func checkWidth(width int) error {
	if width < 1 || width > layer.MaxWidth {
		return fmt.Errorf("a width must be from 1 to %d, not %d", layer.MaxWidth, width)
	}
	return nil
}

// NewAffine returns the one-layer network x ↦ Ax + b, where a lists the rows of A.
// [Chain] or [Concatenate] puts it before or after another network.
func NewAffine(a [][]float64, b []float64) (*Network, error) {
	l, err := NewLayer(a, b)
	if err != nil {
		return nil, err
	}
	return NewNetwork(l)
}

// NewRandom returns a dense network with the given architecture, inputs first, and an affine last
// layer. With n inputs to a layer, its weights are uniform in ±√(6/n) and its biases in ±√(1/n).
// A seed gives the same network on every machine.
func NewRandom(architecture []int, hidden Activation, seed uint64) (*Network, error) {
	if len(architecture) < 2 {
		return nil, errors.New("an architecture needs at least the number of inputs and the number of outputs")
	}
	var parameters int64
	for k, width := range architecture {
		if err := checkWidth(width); err != nil {
			return nil, err
		}
		if k > 0 {
			parameters += int64(width) * int64(architecture[k-1]+1)
		}
	}
	if err := checkWeights(parameters); err != nil {
		return nil, err
	}
	source := rand.NewPCG(seed, 0x706c696361) // "plica"
	uniform := func(n int, limit float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(int64(source.Uint64())>>10) * 0x1p-53 * limit
		}
		return values
	}
	layers := make([]Layer, len(architecture)-1)
	for k := range layers {
		inputs, units := architecture[k], architecture[k+1]
		if k == len(layers)-1 {
			hidden = Identity
		}
		a := uniform(units*inputs, math.Sqrt(6/float64(inputs)))
		l, err := layer.FromDense(inputs, a, uniform(units, math.Sqrt(1/float64(inputs))), op.Func(hidden))
		if err != nil {
			return nil, err
		}
		layers[k] = Layer(l)
	}
	return NewNetwork(layers...)
}

// NewIdentity returns x ↦ x on width inputs, with L = depth. Its hidden units are ReLU pairs, so
// M = 2·width·depth, or width if there are none.
func NewIdentity(width, depth int) (*Network, error) {
	if err := checkWidth(width); err != nil {
		return nil, err
	}
	if depth < 1 || depth > maxDepth {
		return nil, fmt.Errorf("a depth must be from 1 to %d, not %d", maxDepth, depth)
	}
	if depth == 1 {
		return NewNetwork(diagonalLayer(width, nil, nil, Identity))
	}
	if err := checkWeights(2 * int64(width) * int64(depth)); err != nil {
		return nil, err
	}
	split, join := &layerBuilder{inputs: width}, &layerBuilder{inputs: 2 * width}
	for i := range width {
		split.unit(ReLU, 0).weight(i, 1)
		split.unit(ReLU, 0).weight(i, -1)
		join.unit(Identity, 0).weight(2*i, 1).weight(2*i+1, -1)
	}
	ends, err := buildNetwork(split, join)
	if err != nil {
		return nil, err
	}
	layers, carry := ends.Layers()[:1], diagonalLayer(2*width, nil, nil, ReLU)
	for range depth - 2 {
		layers = append(layers, carry)
	}
	return NewNetwork(append(layers, ends.layers[1])...)
}
