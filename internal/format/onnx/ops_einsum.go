package onnx

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	einsumEquation = regexp.MustCompile(`^([A-Za-z.]+),([A-Za-z.]+)->([A-Za-z.]*)$`)
	errEinsumForm  = errors.New("it is read only as a product of two tensors that sums over one axis, with its result's axes named")
)

func einsum(c *call) (*tensor, error) {
	names := einsumEquation.FindStringSubmatch(strings.ReplaceAll(c.text("equation", ""), " ", ""))
	if names == nil || len(c.args) != 2 {
		return nil, errEinsumForm
	}
	// An ellipsis becomes a digit for each axis that it covers, counted from its right end.
	const digits = "76543210"
	widest := 0
	for k, t := range c.args {
		covered := min(max(0, len(t.shape)-len(names[k+1])+len("...")), len(digits))
		if strings.Contains(names[k+1], "...") {
			names[k+1], widest = strings.Replace(names[k+1], "...", digits[len(digits)-covered:], 1), max(widest, covered)
		}
	}
	result := strings.Replace(names[3], "...", digits[len(digits)-widest:], 1)
	if len(result) > maxRank {
		return nil, errEinsumForm
	}
	var (
		shapes  [2]shape
		strides [2][]int
		summed  [2]string
	)
	for k, t := range c.args {
		if len(names[k+1]) != len(t.shape) {
			return nil, fmt.Errorf("its equation does not suit the shape %v", t.shape)
		}
		shapes[k], strides[k] = slices.Repeat(shape{1}, len(result)), make([]int, len(result))
		for axis, name := range names[k+1] {
			switch at := strings.IndexRune(result, name); {
			case name == '.' || strings.Count(names[k+1], string(name)) > 1:
				return nil, errEinsumForm
			case at < 0:
				summed[k] += string(name)
			default:
				shapes[k][at], strides[k][at] = t.shape[axis], t.shape.strides()[axis]
			}
		}
	}
	if len(summed[0]) != 1 || summed[0] != summed[1] {
		return nil, errEinsumForm
	}
	whole, err := broadcast(shapes[:]...)
	if err != nil {
		return nil, err
	}
	side := func(k int) operand {
		return operand{c.args[k], strings.Index(names[k+1], summed[k]), whole.walk(strides[k])}
	}
	return c.contract(whole, side(0), side(1), 1)
}
