package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// linearOperators are those that read a whole vector for each result.
var linearOperators = map[string]operator{
	"MatMul":          {2, func(c *call) (*tensor, error) { return c.product(c.args[0], c.args[1], false, false, 1) }},
	"Conv":            {2, conv},
	"Gemm":            {2, gemm},
	"ReduceSum":       reduction(func(c *call, lane *group) (term, error) { return c.total(lane, 1), nil }),
	"ReduceMean":      reduction(func(c *call, lane *group) (term, error) { return c.total(lane, 1/float64(len(lane.terms))), nil }),
	"ReduceProd":      reduction(productOfAll),
	"ReduceMax":       reduction(func(c *call, lane *group) (term, error) { return tournament(lane.terms, c.larger) }),
	"ReduceMin":       reduction(func(c *call, lane *group) (term, error) { return tournament(lane.terms, c.smaller) }),
	"ReduceL2":        reduction(norm),
	"ReduceLogSumExp": reduction(func(c *call, lane *group) (term, error) { return c.term(expr{kind: exprLogSumExp, group: lane}), nil }),
	"Einsum":          {2, einsum},
	"Softmax":         softmax(exprSoftmax),
	"LogSoftmax":      softmax(exprLogSoftmax),
	"ArgMax":          {1, argMax},
}

func gemm(c *call) (*tensor, error) {
	a, err := c.asMatrix(c.args[0])
	if err != nil {
		return nil, err
	}
	b := c.args[1]
	if len(a.shape) != 2 || len(b.shape) != 2 {
		return nil, fmt.Errorf("it needs two matrices, not the shapes %v and %v", a.shape, b.shape)
	}
	y, err := c.product(a, b, c.integer("transA", 0) != 0, c.integer("transB", 0) != 0, c.float("alpha", 1))
	if err != nil || c.arg(2) == nil {
		return y, err
	}
	bias, beta := c.args[2], c.float("beta", 1)
	if extra := len(bias.shape) - 2; extra > 0 && bias.shape[:extra].count() == 1 && bias.shape.rows() == 1 {
		bias = bias.reshaped(bias.shape[extra:])
	}
	if bias.isConstant() {
		if err := bias.checkFinite(); err != nil {
			return nil, err
		}
	}
	if rows := len(bias.shape) - 2; rows >= 0 && y.shape[0] < 0 && bias.shape[rows] > 1 {
		return nil, fmt.Errorf("its bias, of shape %v, has a row for each row of the batch", bias.shape)
	}
	sum, err := c.combine(y.dtype, func(x []term) (term, error) { return c.add(x[0], x[1].times(beta)), nil }, y, bias)
	if err == nil && !slices.Equal(sum.shape, y.shape) {
		err = fmt.Errorf("its bias, of shape %v, does not suit a product of shape %v", bias.shape, y.shape)
	}
	return sum, err
}

// asMatrix flattens all axes after the first. ONNX does not let Gemm do that, but MATLAB's older
// files expect it.
func (c *call) asMatrix(t *tensor) (*tensor, error) {
	if len(t.shape) <= 2 || c.integer("transA", 0) != 0 {
		return t, nil
	}
	if t.shape[1:].rows() != 1 {
		return nil, errMixesRows
	}
	return t.reshaped(shape{t.shape[0], t.shape[1:].count()}), nil
}

// factor is one side of a matrix product.
type factor struct {
	*tensor
	stack       shape // the axes before the matrix
	free, inner int   // the axis that the product keeps, and the one that it sums over
}

func newFactor(t *tensor, innerLast bool) factor {
	rank := len(t.shape)
	switch {
	case rank == 1:
		return factor{t.reshaped(shape{1, t.shape[0]}), nil, 0, 1}
	case innerLast:
		return factor{t, t.shape[:rank-2], rank - 2, rank - 1}
	}
	return factor{t, t.shape[:rank-2], rank - 1, rank - 2}
}

// along lines f up with a product whose axis keep is f's free axis.
func (f factor) along(product shape, keep int) operand {
	own, strides := f.shape.strides(), make([]int, len(product))
	copy(strides[len(product)-2-len(f.stack):], own[:len(f.stack)])
	strides[keep] = own[f.free]
	return operand{f.tensor, f.inner, product.walk(strides)}
}

// operand is one side of a sum of products.
type operand struct {
	*tensor
	inner int           // the axis that is summed over
	start func(int) int // from an element of the result to the first element that it reads
}

// contract sums products along one axis. The weights are not read until a layer is assembled.
func (c *call) contract(whole shape, a, b operand, alpha float64) (*tensor, error) {
	length := a.shape[a.inner]
	switch {
	case !a.isConstant() && !b.isConstant():
		return nil, errors.New("both of its matrices depend on the input")
	case length < 0 || b.shape[b.inner] < 0:
		return nil, needingWidth(errMixesRows, length, b.shape[b.inner])
	case length != b.shape[b.inner] || length == 0:
		return nil, fmt.Errorf("the shapes %v and %v cannot be multiplied", a.shape, b.shape)
	case alpha-alpha != 0:
		return nil, errNotFinite
	}
	if err := whole.check(); err != nil {
		return nil, err
	}
	values, weights := a, b
	if !b.isConstant() {
		values, weights = b, a
	}
	if err := errors.Join(weights.checkFinite(), c.spend(whole.count()*length)); err != nil {
		return nil, err
	}
	valueStride, weightStride := values.shape.strides()[values.inner], weights.shape.strides()[weights.inner]
	vectors := map[int]*group{}
	return c.build(whole, a.dtype, func(i int) (term, error) {
		start, first := values.start(i), weights.start(i)
		if values.isConstant() {
			sum := 0.0
			for j := range length {
				sum += float64(values.at(start+j*valueStride).post * weights.number(first+j*weightStride))
			}
			return constant(alpha * sum), nil
		}
		if vectors[start] == nil {
			vector := &group{terms: make([]term, length), weights: weights.number, packed: weights.packed, stride: weightStride}
			for j := range vector.terms {
				vector.terms[j] = values.terms[start+j*valueStride]
			}
			vectors[start] = vector
		}
		return c.dot(vectors[start], first, alpha), nil
	})
}

// product multiplies as numpy's matmul does.
func (c *call) product(a, b *tensor, transposeA, transposeB bool, alpha float64) (*tensor, error) {
	if len(a.shape) == 0 || len(b.shape) == 0 {
		return nil, errors.New("it multiplies by a scalar, and needs a vector or a matrix")
	}
	left, right := newFactor(a, !transposeA), newFactor(b, transposeB)
	stack, err := broadcast(left.stack, right.stack)
	if err != nil {
		return nil, err
	}
	whole := slices.Concat(stack, shape{left.shape[left.free], right.shape[right.free]})
	y, err := c.contract(whole, left.along(whole, len(stack)), right.along(whole, len(stack)+1), alpha)
	if err != nil {
		return nil, err
	}
	if len(b.shape) == 1 {
		whole = whole[:len(whole)-1]
	}
	if len(a.shape) == 1 {
		whole = slices.Delete(slices.Clone(whole), len(stack), len(stack)+1)
	}
	return y.reshaped(whole), nil
}

func reduction(f func(*call, *group) (term, error)) operator {
	return operator{1, func(c *call) (*tensor, error) {
		axes, err := c.sizes(1, "axes")
		switch {
		case err != nil:
			return nil, err
		case len(axes) == 0 && c.integer("noop_with_empty_axes", 0) != 0:
			if c.node.op == "ReduceL2" {
				return nil, errors.New("over no axes, some runtimes take the absolute value and others do nothing")
			}
			return c.args[0], nil
		case len(axes) == 0:
			for axis := range c.args[0].shape {
				axes = append(axes, axis)
			}
		}
		return c.reduce(axes, c.args[0].dtype, f)
	}}
}

func (c *call) reduce(axes []int, dtype dataType, f func(*call, *group) (term, error)) (*tensor, error) {
	lanes, s, err := c.lanes(c.args[0], axes...)
	if err == nil && c.integer("keepdims", 1) == 0 {
		s, err = s.without(axes)
	}
	if err != nil {
		return nil, err
	}
	if dtype.isInteger() && c.node.op != "ReduceProd" && c.node.op != "ArgMax" {
		return nil, errors.New("it is read only on floating-point numbers")
	}
	return c.build(s, dtype, func(i int) (term, error) { return f(c, lanes[i]) })
}

func (c *call) total(lane *group, factor float64) term {
	sum := 0.0
	for _, t := range lane.terms {
		if !t.isConstant() {
			lane.weights, lane.summed = func(int) float64 { return 1 }, true
			return c.dot(lane, 0, factor)
		}
		sum += t.post
	}
	return constant(sum * factor)
}

func productOfAll(c *call, lane *group) (y term, err error) {
	y = constant(1)
	for i := 0; i < len(lane.terms) && err == nil; i++ {
		y, err = c.multiply(y, lane.terms[i])
	}
	return y, err
}

// tournament takes terms in pairs, so that a maximum of n needs about log n layers.
func tournament(terms []term, winner func(a, b term) (term, error)) (term, error) {
	if len(terms) == 1 {
		return terms[0], nil
	}
	a, errA := tournament(terms[:len(terms)/2], winner)
	b, errB := tournament(terms[len(terms)/2:], winner)
	if err := cmp.Or(errA, errB); err != nil {
		return term{}, err
	}
	return winner(a, b)
}

// norm is what weight normalisation divides by.
func norm(_ *call, lane *group) (term, error) {
	sum := 0.0
	for _, t := range lane.terms {
		if !t.isConstant() {
			return term{}, errNormalises
		}
		sum += float64(t.post * t.post)
	}
	return constant(math.Sqrt(sum)), nil
}

func softmax(kind exprKind) operator {
	return operator{1, func(c *call) (*tensor, error) {
		t, axes := c.args[0], []int{c.integer("axis", -1)}
		if c.opset < 13 { // All axes from the given one on were pooled.
			first, err := t.shape.axis(c.integer("axis", 1))
			if err != nil {
				return nil, err
			}
			for axes = nil; first < len(t.shape); first++ {
				axes = append(axes, first)
			}
		}
		lanes, _, err := c.lanes(t, axes...)
		switch {
		case err != nil:
			return nil, err
		case len(lanes) > 1:
			return nil, fmt.Errorf("it is taken over %d parts of a row of shape %v, and a model has one softmax", len(lanes), t.shape)
		}
		return c.build(t.shape, t.dtype, func(i int) (term, error) { return c.term(expr{kind: kind, group: lanes[0], index: i}), nil })
	}}
}

func argMax(c *call) (*tensor, error) {
	if c.integer("select_last_index", 0) != 0 {
		return nil, errors.New("it gives a tie to the last class, and plica gives it to the first")
	}
	return c.reduce([]int{c.integer("axis", 0)}, typeInt64, func(c *call, lane *group) (term, error) {
		return c.term(expr{kind: exprArgMax, group: lane}), nil
	})
}
