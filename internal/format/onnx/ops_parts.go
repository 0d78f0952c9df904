package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// partOperators join tensors, and take parts of them.
var partOperators = map[string]operator{
	"Concat":   {1, func(c *call) (*tensor, error) { return c.concat(c.args, c.integer("axis", 1)) }},
	"Gather":   {2, func(c *call) (*tensor, error) { return c.gather(c.integer("axis", 0)) }},
	"GatherND": {2, gatherND},
	"Slice":    {1, slice},
	"Tile":     {2, tile},
	"Pad":      {1, pad},
}

func (c *call) concat(parts []*tensor, axis int) (*tensor, error) {
	if slices.Contains(parts, nil) {
		return nil, errors.New("one of its inputs is left out")
	}
	s := slices.Clone(parts[0].shape)
	axis, err := s.innerAxis(axis)
	if err != nil {
		return nil, err
	}
	ends := make([]int, len(parts))
	s[axis] = 0
	for k, t := range parts {
		if len(t.shape) != len(s) || t.shape[axis] < 0 || !slices.Equal(t.shape[:axis], s[:axis]) || !slices.Equal(t.shape[axis+1:], s[axis+1:]) {
			return nil, fmt.Errorf("it cannot join the shapes %v and %v along axis %d", parts[0].shape, t.shape, axis)
		}
		s[axis] += t.shape[axis]
		ends[k] = s[axis:].count()
	}
	return c.build(s, parts[0].dtype, func(i int) (term, error) {
		outer, inner := i/s[axis:].count(), i%s[axis:].count()
		k, _ := slices.BinarySearch(ends, inner+1)
		block := parts[k].shape[axis:].count()
		return parts[k].at(outer*block + inner - (ends[k] - block)), nil
	})
}

// take replaces an axis of t by the given axes, whose element i is the old axis's entry index(i).
func (c *call) take(t *tensor, axis int, axes shape, index func(int) int) (*tensor, error) {
	inner, taken := t.shape[axis+1:].count(), axes.count()
	return c.pick(t, slices.Concat(t.shape[:axis], axes, t.shape[axis+1:]), func(i int) int {
		return (i/inner/taken*t.shape[axis]+index(i/inner%taken))*inner + i%inner
	})
}

func (c *call) gather(axis int) (*tensor, error) {
	t := c.args[0]
	if isLabel(c.args[1]) {
		return c.lookUpLabels(t, c.args[1])
	}
	if !c.args[1].isConstant() {
		return c.embed(t, c.args[1], axis)
	}
	indices, err := c.integers(1, "indices")
	if err != nil {
		return nil, err
	}
	if axis, err = t.shape.innerAxis(axis); err != nil {
		return nil, err
	}
	size := t.shape[axis]
	for _, index := range indices {
		if index < -size || index >= size {
			return nil, fmt.Errorf("axis %d of the shape %v has no entry %d", axis, t.shape, index)
		}
	}
	return c.take(t, axis, c.args[1].shape, func(i int) int { return (indices[i] + size) % size })
}

// gatherND is how PyTorch picks a list of columns, between two transposes.
func gatherND(c *call) (*tensor, error) {
	indices := c.args[1]
	last := len(indices.shape) - 1
	if !indices.isConstant() || last < 0 || indices.shape[last] != 1 || c.integer("batch_dims", 0) != 0 {
		return nil, errors.New("it is read only with constant indices into the first axis")
	}
	c.args[1] = indices.reshaped(indices.shape[:last])
	return c.gather(0)
}

func slice(c *call) (*tensor, error) {
	var lists [4][]int
	for i, name := range []string{"starts", "ends", "axes", "steps"} {
		var err error
		if lists[i], err = c.sizes(i+1, name); err != nil {
			return nil, err
		}
		if len(lists[i]) != len(lists[0]) && (i < 2 || lists[i] != nil) {
			return nil, fmt.Errorf("it has %d starts and %d %s", len(lists[0]), len(lists[i]), name)
		}
	}
	t := c.args[0]
	for i, from := range lists[0] {
		to, axis, step := lists[1][i], i, 1
		if lists[2] != nil {
			axis = lists[2][i]
		}
		if lists[3] != nil {
			step = lists[3][i]
		}
		axis, err := t.shape.axis(axis)
		if err != nil {
			return nil, err
		}
		size, count := t.shape[axis], 0
		switch {
		case size < 0 && from == 0 && step == 1 && to >= -size:
			continue
		case size < 0:
			return nil, errMixesRows
		case countsRows(float64(from)) || countsRows(float64(to)):
			return nil, errUsesBatchSize
		case step == 0:
			return nil, errors.New("its step is 0")
		case size == 0:
		case step > 0:
			from, to = clampIndex(from, size, 0, size), clampIndex(to, size, 0, size)
			count = (to - from + step - 1) / step
		default:
			from, to = clampIndex(from, size, 0, size-1), clampIndex(to, size, -1, size-1)
			count = (from - to - step - 1) / -step
		}
		if t, err = c.take(t, axis, shape{max(count, 0)}, func(k int) int { return from + k*step }); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (c *call) split() ([]*tensor, error) {
	t := c.args[0]
	axis, err := t.shape.innerAxis(c.integer("axis", 0))
	if err != nil {
		return nil, err
	}
	sizes, err := c.integers(1, "split")
	if err != nil {
		return nil, err
	}
	whole, parts := t.shape[axis], make([]*tensor, len(c.node.outputs))
	if sizes != nil && len(sizes) != len(parts) {
		return nil, fmt.Errorf("it has %d sizes for %d outputs", len(sizes), len(parts))
	}
	done := 0
	for k := range parts {
		from, size := done, min((whole+len(parts)-1)/len(parts), whole-done)
		if sizes != nil {
			size = sizes[k]
		}
		if done += size; size < 0 || done > whole {
			return nil, fmt.Errorf("its parts do not fit axis %d of the shape %v", axis, t.shape)
		}
		if parts[k], err = c.take(t, axis, shape{size}, func(i int) int { return from + i }); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func tile(c *call) (*tensor, error) {
	t := c.args[0]
	repeats, err := c.sizes(1, "repeats")
	if err != nil {
		return nil, err
	}
	if len(repeats) != len(t.shape) {
		return nil, fmt.Errorf("it has %d repeats for the shape %v", len(repeats), t.shape)
	}
	for axis, times := range repeats {
		switch size := t.shape[axis]; {
		case times == 1:
		case size < 0:
			return nil, errMixesRows
		case size == 1 && countsRows(float64(times)) && t.isConstant():
			t = t.reshaped(slices.Concat(t.shape[:axis], shape{-times}, t.shape[axis+1:]))
			err = t.shape.check()
		case times < 0 || times > maxElements || countsRows(float64(times)):
			return nil, fmt.Errorf("it cannot repeat an axis %d times", times)
		default:
			t, err = c.take(t, axis, shape{size * times}, func(i int) int { return i % size })
		}
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// pad is how a residual is added to a wider layer.
func pad(c *call) (*tensor, error) {
	t, value := c.args[0], cmp.Or(c.arg(2), scalar(c.float("value", 0)))
	widths, err := c.integers(1, "pads")
	switch {
	case err != nil:
		return nil, err
	case c.text("mode", "constant") != "constant" || c.arg(3) != nil || value.number == nil || value.shape.count() != 1:
		return nil, errors.New("it is read only where it pads with one constant, and lists every axis")
	case len(widths) != 2*len(t.shape) || slices.ContainsFunc(widths, func(w int) bool { return w < 0 || countsRows(float64(w)) }):
		return nil, fmt.Errorf("its widths do not suit the shape %v", t.shape)
	}
	for axis := range t.shape {
		before, after := widths[axis], widths[axis+len(t.shape)]
		if before+after == 0 {
			continue
		}
		if t.shape[axis] < 0 {
			return nil, errMixesRows
		}
		parts := []*tensor{nil, t, nil}
		for k, width := range []int{before, after} {
			if parts[2*k], err = c.pick(value, slices.Concat(t.shape[:axis], shape{width}, t.shape[axis+1:]), func(int) int { return 0 }); err != nil {
				return nil, err
			}
			parts[2*k].dtype = t.dtype
		}
		if t, err = c.concat(parts, axis); err != nil {
			return nil, err
		}
	}
	return t, nil
}
