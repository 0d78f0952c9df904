package plica

import (
	"fmt"

	"github.com/plica-nn/plica/internal/graph/layer"
)

// maxFusionWork bounds the multiplications in one fusion, which cannot be cancelled.
const maxFusionWork = 1 << 33

// Collapse multiplies each hidden layer that has only identity units into the next one, and L falls
// by their number. A network of identity activations becomes one affine map. M may rise or fall.
func Collapse[T Operand](operand T) (result T, exact bool, err error) {
	m, err := modelOf(operand)
	if err != nil {
		return nil, false, err
	}
	layers, exact, err := fuseLayers(m.net.layers, func(k int) bool { return isAffine(m.net.layers[k]) })
	if err != nil {
		return nil, false, err
	}
	result, err = operandOf[T](layers, m.schema)
	return result, exact, err
}

// fuseLayers multiplies each chosen layer, which must be affine, into the one after it.
func fuseLayers(layers []Layer, chosen func(k int) bool) (fused []Layer, exact bool, err error) {
	var r rounding
	fused = []Layer{layers[0]}
	for k, next := range layers[1:] {
		if !chosen(k) {
			fused = append(fused, next)
			continue
		}
		inner := fused[len(fused)-1]
		if fused[len(fused)-1], err = fusePair(inner, next, &r); err != nil {
			return nil, false, fmt.Errorf("cannot fuse a %d × %d layer with the %d × %d layer after it: %w",
				inner.Outputs(), inner.Inputs(), next.Outputs(), next.Inputs(), err)
		}
	}
	return fused, !r.happened, nil
}

// fusePair returns the layer (A₂A₁, A₂b₁ + b₂), and visits only non-zero weights.
func fusePair(inner, outer Layer, r *rounding) (Layer, error) {
	size, err := fusedSize(inner, outer)
	if err != nil {
		return Layer{}, err
	}
	lb := layerBuilder{inputs: inner.Inputs(), entries: make([]layer.Entry, 0, size)}
	sum := newRowSum(inner.Inputs(), r)
	for unit := range outer.Outputs() {
		sum.bias = outer.Bias(unit)
		for middle, v := range outer.Row(unit) {
			sum.add(v, inner, middle)
		}
		sum.moveTo(&lb, outer.Activation(unit))
	}
	return lb.build()
}

// fusedSize bounds the non-zero entries of A₂A₁ without forming it, and refuses too many.
func fusedSize(inner, outer Layer) (int64, error) {
	fanIn := make([]int64, inner.Outputs())
	for middle := range fanIn {
		for range inner.Row(middle) {
			fanIn[middle]++
		}
	}
	var size, work int64
	for unit := range outer.Outputs() {
		var paths int64
		for middle := range outer.Row(unit) {
			paths += fanIn[middle]
		}
		size, work = size+min(paths, int64(inner.Inputs())), work+paths
	}
	if err := checkWeights(size); err != nil {
		return 0, err
	}
	if work > maxFusionWork {
		return 0, fmt.Errorf("that takes %d multiplications, and the limit is %d", work, int64(maxFusionWork))
	}
	return size, nil
}
