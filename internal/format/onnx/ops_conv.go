package onnx

import (
	"errors"
	"fmt"
	"slices"
)

// conv reads a dense layer that is written as a convolution, as MATLAB writes them: along each
// axis the kernel covers the whole input, or has the width 1.
func conv(c *call) (*tensor, error) {
	x, w := c.args[0], c.args[1]
	if len(x.shape) < 3 || len(w.shape) != len(x.shape) || w.shape.count() == 0 || w.shape.rows() != 1 {
		return nil, fmt.Errorf("its kernel, of shape %v, does not suit an input of shape %v", w.shape, x.shape)
	}
	if !w.isConstant() {
		return nil, errors.New("its kernel depends on the input")
	}
	summed, err := c.summedAxes(x.shape, w.shape)
	if err != nil {
		return nil, err
	}
	lanes, s, err := c.lanes(x, summed...)
	if err != nil {
		return nil, err
	}
	units, groups, length := w.shape[0], c.integer("group", 1), w.shape[1:].count()
	if groups < 1 || units%groups != 0 || x.shape[1] != groups*w.shape[1] {
		return nil, fmt.Errorf("its kernel, of shape %v, does not suit %d channels in %d groups", w.shape, x.shape[1], groups)
	}
	if err := errors.Join(w.checkFinite(), c.spend(len(lanes)*units*length)); err != nil {
		return nil, err
	}
	vectors := make([]*group, 0, len(lanes)*groups)
	for _, lane := range lanes {
		for part := range slices.Chunk(lane.terms, length) {
			vectors = append(vectors, &group{terms: part, weights: w.number, packed: w.packed, stride: 1})
		}
	}
	s[1] = units
	positions := s[2:].count()
	y, err := c.build(s, x.dtype, func(i int) (term, error) {
		unit, lane := i/positions%units, i/positions/units*positions+i%positions
		return c.dot(vectors[lane*groups+unit/(units/groups)], unit*length, 1), nil
	})
	if err != nil || c.arg(2) == nil {
		return y, err
	}
	bias := c.args[2]
	if !slices.Equal(bias.shape, shape{units}) {
		return nil, fmt.Errorf("its bias, of shape %v, does not suit %d units", bias.shape, units)
	}
	return c.sum(y, bias.alongChannels(len(s)))
}

func (c *call) sum(a, b *tensor) (*tensor, error) {
	return c.combine(a.dtype, func(x []term) (term, error) { return c.add(x[0], x[1]), nil }, a, b)
}

var errSlides = errors.New("it is a convolution, which is read only as a dense layer: " +
	"with no padding, and a kernel that covers its input or has the width 1")

// summedAxes returns the channels' axis, and those that the kernel covers.
func (c *call) summedAxes(input, kernel shape) ([]int, error) {
	setting := func(name string, axis int, otherwise int64) int64 {
		if values := c.attribute(name).integers; axis-2 < len(values) {
			return values[axis-2]
		}
		return otherwise
	}
	padding := c.text("auto_pad", "NOTSET")
	keepsSize := padding == "SAME_UPPER" || padding == "SAME_LOWER"
	if slices.ContainsFunc(c.attribute("pads").integers, func(width int64) bool { return width != 0 }) {
		return nil, errSlides
	}
	axes := []int{1}
	for axis := 2; axis < len(input); axis++ {
		size, width, stride := input[axis], kernel[axis], setting("strides", axis, 1)
		switch {
		case setting("kernel_shape", axis, int64(width)) != int64(width):
			return nil, fmt.Errorf("its kernel_shape differs from the shape %v of its kernel", kernel)
		case width == 1 && (stride == 1 || size == 1):
		case width > 1 && size < 0:
			return nil, errMixesRows
		case width != size || setting("dilations", axis, 1) != 1 || keepsSize && stride < int64(size):
			return nil, errSlides
		default:
			axes = append(axes, axis)
		}
	}
	return axes, nil
}
