package onnx

import (
	"errors"
	"fmt"
	"slices"
)

// shapeOperators make constants, and change a tensor's shape.
var shapeOperators = map[string]operator{
	"Constant":        {0, constantNode},
	"ConstantOfShape": {1, constantOfShape},
	"Shape":           {1, shapeOf},
	"Size": {1, func(c *call) (*tensor, error) {
		return numbers(nil, typeInt64, float64(c.args[0].shape.count()*c.args[0].shape.rows())), nil
	}},
	"Reshape":   {1, reshape},
	"Flatten":   {1, flatten},
	"Squeeze":   {1, squeeze},
	"Unsqueeze": {1, unsqueeze},
	"Transpose": {1, transpose},
	"Expand":    {2, expand},
}

// keepsOrder holds the operators that can follow a reshape across rows, such as the Reshape to
// [-1, 1] with which skl2onnx ends a regressor of several outputs.
var keepsOrder = map[string]bool{"Identity": true, "Cast": true}

var (
	errRegroups = errors.New("it regroups the rows of a batch")
	errNoFit    = errors.New("the number of elements differs")
)

func constantNode(c *call) (*tensor, error) {
	if t := c.attribute("value").tensor; t != nil {
		return c.load(t)
	}
	if t := c.list("value_floats", "value_ints", "value_strings"); t != nil {
		return t, nil
	}
	if t := c.list("value_float", "value_int", "value_string"); t != nil && t.shape[0] == 1 {
		return t.reshaped(nil), nil
	}
	if c.attribute("value_ints").name != "" {
		return numbers(shape{0}, typeInt64), nil
	}
	return nil, errors.New("it holds no dense value")
}

// givenShape reads a shape from input i. An axis that has the batch's size runs over its rows.
func (c *call) givenShape(i int) (shape, error) {
	sizes, err := c.sizes(i, "shape")
	for axis, size := range sizes {
		if size < 0 {
			return nil, fmt.Errorf("its shape has the size %d", size)
		}
		if countsRows(float64(size)) {
			sizes[axis] = -size
		}
	}
	return sizes, err
}

func constantOfShape(c *call) (*tensor, error) {
	s, err := c.givenShape(0)
	value := numbers(nil, typeFloat32, 0)
	if t := c.attribute("value").tensor; t != nil && err == nil {
		value, err = c.load(t)
	}
	if err != nil {
		return nil, err
	}
	if value.shape.count() != 1 {
		return nil, errors.New("its value must be one number")
	}
	return c.pick(value, s, func(int) int { return 0 })
}

func expand(c *call) (*tensor, error) {
	s, err := c.givenShape(1)
	if err != nil {
		return nil, err
	}
	t := c.args[0]
	for axis, size := range t.shape { // A batch of a fixed size is given as a plain number.
		if at := len(s) - len(t.shape) + axis; at >= 0 && s[at] == -size {
			s[at] = size
		}
	}
	if s, err = broadcast(t.shape, s); err != nil {
		return nil, err
	}
	return c.pick(t, s, t.shape.within(s))
}

// clampIndex resolves an index that may count from the end.
func clampIndex(index, size, lo, hi int) int {
	if index < 0 {
		index += size
	}
	return min(max(index, lo), hi)
}

func shapeOf(c *call) (*tensor, error) {
	s := c.args[0].shape
	from, to := clampIndex(c.integer("start", 0), len(s), 0, len(s)), clampIndex(c.integer("end", len(s)), len(s), 0, len(s))
	var sizes []float64
	for _, size := range s[from:max(from, to)] {
		sizes = append(sizes, float64(max(size, -size)))
	}
	return numbers(shape{len(sizes)}, typeInt64, sizes...), nil
}

func reshape(c *call) (*tensor, error) {
	t := c.args[0]
	sizes, err := c.sizes(1, "shape")
	if err != nil {
		return nil, err
	}
	total, known, open := t.shape.count()*t.shape.rows(), 1, -1
	for axis, size := range sizes {
		if size == 0 && c.integer("allowzero", 0) == 0 && axis < len(t.shape) {
			size = max(t.shape[axis], -t.shape[axis])
		}
		switch sizes[axis] = size; {
		case size == -1 && open < 0:
			open = axis
		case size < 0 || size > 0 && known > 1<<62/size:
			return nil, fmt.Errorf("the shape %v is absurd", sizes)
		default:
			known *= size
		}
	}
	if open >= 0 && known > 0 && total%known == 0 {
		sizes[open] = total / known
	} else if open >= 0 || known != total {
		return nil, fmt.Errorf("it cannot turn the shape %v into %v: %w", t.shape, sizes, errNoFit)
	}
	return c.regroup(t, sizes)
}

// regroup gives t new sizes with the same product, and finds which of them run over the rows.
func (c *call) regroup(t *tensor, sizes shape) (*tensor, error) {
	rows := t.shape.rows()
	if rows == 1 {
		return t.reshaped(sizes), sizes.check()
	}
	for axis, size := range t.shape {
		if size < 0 && t.shape[:axis].count() != 1 {
			return nil, errRegroups
		}
	}
	for axis := range sizes {
		if sizes[:axis+1].count() == rows {
			for i, size := range sizes[:axis+1] {
				if size > 1 {
					sizes[i] = -size
				}
			}
			return t.reshaped(sizes), sizes.check()
		}
	}
	regrouped := t.reshaped(t.shape)
	regrouped.regroups = c.node
	return regrouped, nil
}

func flatten(c *call) (*tensor, error) {
	t, axis := c.args[0], c.integer("axis", 1)
	if axis < -len(t.shape) || axis > len(t.shape) {
		return nil, fmt.Errorf("the shape %v has no axis %d", t.shape, axis)
	}
	axis = clampIndex(axis, len(t.shape), 0, len(t.shape))
	before, after := t.shape[:axis], t.shape[axis:]
	return c.regroup(t, shape{before.count() * before.rows(), after.count() * after.rows()})
}

// without drops axes of size 1.
func (s shape) without(axes []int) (shape, error) {
	dropped := make([]bool, len(s))
	for _, axis := range axes {
		axis, err := s.axis(axis)
		if err != nil {
			return nil, err
		}
		if s[axis] != 1 {
			return nil, fmt.Errorf("it cannot drop axis %d of the shape %v: %w", axis, s, errNoFit)
		}
		dropped[axis] = true
	}
	var rest shape
	for axis, size := range s {
		if !dropped[axis] {
			rest = append(rest, size)
		}
	}
	return rest, nil
}

func squeeze(c *call) (*tensor, error) {
	t := c.args[0]
	axes, err := c.sizes(1, "axes")
	if err != nil {
		return nil, err
	}
	if len(axes) == 0 {
		return t.reshaped(slices.DeleteFunc(slices.Clone(t.shape), func(size int) bool { return size == 1 })), nil
	}
	s, err := t.shape.without(axes)
	return t.reshaped(s), err
}

func unsqueeze(c *call) (*tensor, error) {
	axes, err := c.sizes(1, "axes")
	if err != nil {
		return nil, err
	}
	s := slices.Clone(c.args[0].shape)
	for i, axis := range axes {
		if axes[i], err = make(shape, len(s)+len(axes)).axis(axis); err != nil {
			return nil, fmt.Errorf("it cannot give the shape %v an axis %d", s, axis)
		}
	}
	slices.Sort(axes)
	for i, axis := range axes {
		if i > 0 && axes[i-1] == axis || axis > len(s) {
			return nil, errors.New("it names an axis twice")
		}
		s = slices.Insert(s, axis, 1)
	}
	return c.args[0].reshaped(s), s.check()
}

func transpose(c *call) (*tensor, error) {
	t := c.args[0]
	order, err := c.sizes(len(c.args), "perm")
	if err != nil {
		return nil, err
	}
	if order == nil {
		for axis := range slices.Backward(t.shape) {
			order = append(order, axis)
		}
	}
	s, strides, lastOfRows := make(shape, len(order)), make([]int, len(order)), -1
	for i, axis := range order {
		if len(order) != len(t.shape) || axis < 0 || axis >= len(order) || slices.Contains(order[:i], axis) {
			return nil, fmt.Errorf("%v is no order of the axes of %v", order, t.shape)
		}
		if s[i], strides[i] = t.shape[axis], t.shape.strides()[axis]; s[i] < 0 {
			if axis < lastOfRows {
				return nil, errRegroups
			}
			lastOfRows = axis
		}
	}
	return c.pick(t, s, s.walk(strides))
}
