package onnx

import (
	"fmt"
	"math"
)

// call is one run of a node, with its inputs worked out.
type call struct {
	*machine
	node    *node
	scope   *scope
	args    []*tensor // nil where an optional one is left out
	nesting int       // of a function's call
}

func (c *call) arg(i int) *tensor {
	if i < len(c.args) {
		return c.args[i]
	}
	return nil
}

// attribute returns the zero attribute if the node has none of that name.
func (c *call) attribute(name string) attribute {
	for _, a := range c.node.attributes {
		switch {
		case a.name != name:
		case a.reference == "" || c.scope.caller == nil:
			return a
		default:
			return c.scope.caller.attribute(a.reference)
		}
	}
	if body := c.function(c.node); body != nil {
		for _, a := range body.defaults {
			if a.name == name {
				return a
			}
		}
	}
	return attribute{}
}

// float returns an attribute, which is a float32 even where it is left to its default.
func (c *call) float(name string, otherwise float32) float64 {
	return c.number(name, float64(otherwise))
}

func (c *call) integer(name string, otherwise int) int {
	return moderate(c.number(name, float64(otherwise)))
}

// number takes either kind, since a graph made by hand may have alpha=2 as an integer.
func (c *call) number(name string, otherwise float64) float64 {
	switch a := c.attribute(name); {
	case len(a.floats) > 0:
		return a.floats[0]
	case len(a.integers) > 0:
		return float64(a.integers[0])
	}
	return otherwise
}

func (c *call) text(name, otherwise string) string {
	if values := c.attribute(name).strings; len(values) > 0 {
		return values[0]
	}
	return otherwise
}

// moderate keeps a size or an index, such as the "to the end" of a Slice, from overflowing.
func moderate(v float64) int {
	if math.IsNaN(v) {
		return 0
	}
	return int(min(max(v, -1<<53), 1<<53))
}

// integers returns a list that later opsets give as input i, and earlier ones as an attribute.
// It is nil if there is neither.
func (c *call) integers(i int, name string) (list []int, err error) {
	t := c.arg(i)
	if t == nil {
		for _, v := range c.attribute(name).integers {
			list = append(list, moderate(float64(v)))
		}
		return list, c.spend(len(list))
	}
	if t.number == nil {
		return nil, fmt.Errorf("its %s must be constant numbers", name)
	}
	if err := c.spend(t.shape.count()); err != nil {
		return nil, err
	}
	list = make([]int, t.shape.count())
	for k := range list {
		list[k] = moderate(t.number(k))
	}
	return list, nil
}

// sizes is integers for a list that has an entry for each axis.
func (c *call) sizes(i int, name string) ([]int, error) {
	list, err := c.integers(i, name)
	if len(list) > maxRank {
		return nil, fmt.Errorf("its %s has %d entries, and the limit is %d", name, len(list), maxRank)
	}
	return list, err
}

// table is list for an attribute that may also be a tensor, and has a name for each type.
func (c *call) table(prefix string, suffixes ...string) (*tensor, error) {
	if t := c.attribute(prefix + "tensor").tensor; t != nil {
		value, err := c.load(t)
		if err != nil {
			return nil, err
		}
		return value.reshaped(shape{value.shape.count()}), nil
	}
	for _, suffix := range suffixes {
		if t := c.list(prefix + suffix); t != nil {
			return t, nil
		}
	}
	return nil, nil
}

// list returns an attribute that holds numbers or text as a tensor with one axis, or nil.
func (c *call) list(names ...string) *tensor {
	for _, name := range names {
		switch a := c.attribute(name); {
		case a.floats != nil:
			return numbers(shape{len(a.floats)}, typeFloat32, a.floats...)
		case a.integers != nil:
			return &tensor{shape: shape{len(a.integers)}, dtype: typeInt64, number: func(i int) float64 { return float64(a.integers[i]) }}
		case a.strings != nil:
			return &tensor{shape: shape{len(a.strings)}, dtype: typeString, texts: a.strings}
		}
	}
	return nil
}
