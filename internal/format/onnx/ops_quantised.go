package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// quantisedOperators store weights as small integers. They are read only on constants.
var quantisedOperators = map[string]operator{
	"DequantizeLinear":                  {2, dequantise},
	"QuantizeLinear":                    {2, quantise},
	runtimeDomain + ".DequantizeLinear": {2, dequantise},
	runtimeDomain + ".QuantizeLinear":   {2, quantise},
}

var errQuantised = errors.New("it is a quantised activation, a staircase that plica does not have: " +
	"export the model with floats between its layers")

// grid is where the integers of a quantised tensor lie: element i stands for (q − zero(i))·scale(i).
type grid struct{ scale, zero func(int) float64 }

func (c *call) grid() (grid, error) {
	t, scale, zero := c.args[0], c.args[1], c.arg(2)
	switch {
	case !t.isConstant() || !scale.isConstant() || zero != nil && !zero.isConstant():
		return grid{}, errQuantised
	case t.number == nil || !scale.dtype.isFloat() || zero != nil && zero.number == nil:
		return grid{}, errors.New("its inputs must be numbers, and its scale a float")
	case zero != nil && zero.shape.count() != scale.shape.count():
		return grid{}, fmt.Errorf("its zero point has the shape %v, and its scale %v", zero.shape, scale.shape)
	}
	place, err := c.placeOfScale(t.shape, scale.shape)
	g := grid{func(i int) float64 { return scale.number(place(i)) }, func(int) float64 { return 0 }}
	if zero != nil {
		g.zero = func(i int) float64 { return zero.number(place(i)) }
	}
	return g, err
}

// placeOfScale maps an element to its scale: one for all, or one for each entry or block of an axis.
func (c *call) placeOfScale(whole, scales shape) (func(int) int, error) {
	if scales.count() == 1 {
		return func(int) int { return 0 }, nil
	}
	axis, err := whole.innerAxis(c.integer("axis", 1))
	if err != nil {
		return nil, err
	}
	size, inner, block := whole[axis], whole[axis+1:].count(), c.integer("block_size", 0)
	if block == 0 && slices.Equal(scales, shape{size}) {
		return func(i int) int { return i / inner % size }, nil
	}
	blocks := (size + block - 1) / max(block, 1)
	if block < 1 || !slices.Equal(scales, slices.Concat(whole[:axis], shape{blocks}, whole[axis+1:])) {
		return nil, fmt.Errorf("its scale, of shape %v, does not suit axis %d of the shape %v", scales, axis, whole)
	}
	return func(i int) int { return (i/inner/size*blocks+i/inner%size/block)*inner + i%inner }, nil
}

func dequantise(c *call) (*tensor, error) {
	g, err := c.grid()
	if err != nil {
		return nil, err
	}
	t, to := c.args[0], cmp.Or(dataType(c.integer("output_dtype", 0)), c.args[1].dtype)
	format, ok := floatFormats[to]
	if !ok {
		return nil, fmt.Errorf("its result has the type %d, which is no float that plica reads", to)
	}
	return c.view(t, t.shape, to, func(i int) float64 { return format.Round((t.number(i) - g.zero(i)) * g.scale(i)) })
}

var integerRanges = map[dataType][2]float64{
	typeUint8: {0, math.MaxUint8}, typeInt8: {math.MinInt8, math.MaxInt8},
	typeUint16: {0, math.MaxUint16}, typeInt16: {math.MinInt16, math.MaxInt16},
}

// quantise is how a weight that was trained for quantisation comes to its grid.
func quantise(c *call) (*tensor, error) {
	g, err := c.grid()
	if err != nil {
		return nil, err
	}
	t, to := c.args[0], cmp.Or(dataType(c.integer("output_dtype", 0)), typeUint8)
	if zero := c.arg(2); zero != nil {
		to = zero.dtype
	}
	ends, isInteger := integerRanges[to]
	format, isFloat := floatFormats[cmp.Or(dataType(c.integer("precision", 0)), c.args[1].dtype)]
	if !isInteger || !isFloat {
		return nil, errors.New("it is read only from floats to integers of 8 or 16 bits")
	}
	return c.view(t, t.shape, to, func(i int) float64 {
		steps := math.RoundToEven(format.Round(t.number(i) / g.scale(i)))
		return min(max(steps+g.zero(i), ends[0]), ends[1])
	})
}
