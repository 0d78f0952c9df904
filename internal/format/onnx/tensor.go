package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica/internal/format/floats"
)

// anyRows stands in for the size of a free axis. It is a prime that no real axis has, so that
// shape arithmetic can be followed with plain numbers.
const anyRows = 1_000_003

func countsRows(v float64) bool { return v != 0 && math.Abs(v) < 1<<53 && int64(v)%anyRows == 0 }

// shape holds the size of each axis. An axis that runs over the rows of a batch has its size
// negated, and only one of its entries is kept: the graph must treat them all alike.
type shape []int

var errMixesRows = errors.New("it works across the rows of a batch")

// count is the number of elements that are kept.
func (s shape) count() int {
	n := 1
	for _, size := range s {
		if size >= 0 {
			n *= size
		}
	}
	return n
}

// rows is the number of rows in the batch.
func (s shape) rows() int {
	n := 1
	for _, size := range s {
		if size < 0 {
			n *= -size
		}
	}
	return n
}

func (s shape) check() error {
	if len(s) > maxRank {
		return fmt.Errorf("a tensor has %d axes, and the limit is %d", len(s), maxRank)
	}
	kept, all := 1.0, 1.0
	for _, size := range s {
		kept, all = kept*float64(max(size, 1)), all*float64(max(size, -size, 1))
	}
	if kept > maxElements || all > 1<<62 {
		return fmt.Errorf("the shape %v is absurd: the limit is %d elements", s, maxElements)
	}
	return nil
}

func (s shape) String() string {
	sizes := make([]string, len(s))
	for i, size := range s {
		if sizes[i] = strconv.Itoa(max(size, -size)); countsRows(float64(size)) {
			sizes[i] = "N"
		}
	}
	return "[" + strings.Join(sizes, ", ") + "]"
}

// axis resolves an axis that may count from the end.
func (s shape) axis(axis int) (int, error) {
	if axis < -len(s) || axis >= len(s) {
		return 0, fmt.Errorf("the shape %v has no axis %d", s, axis)
	}
	return (axis + len(s)) % len(s), nil
}

// innerAxis is axis for an operation that may not run over the rows.
func (s shape) innerAxis(axis int) (int, error) {
	axis, err := s.axis(axis)
	if err == nil && s[axis] < 0 {
		err = errMixesRows
	}
	return axis, err
}

// strides returns each axis's step among the kept elements, which is 0 if it has only one.
func (s shape) strides() []int {
	strides := make([]int, len(s))
	for i := range s {
		if s[i] > 1 {
			strides[i] = s[i+1:].count()
		}
	}
	return strides
}

// walk returns the map from an element of s to Σ index·stride.
func (s shape) walk(strides []int) func(int) int {
	return func(i int) (place int) {
		for axis := len(s) - 1; axis >= 0; axis-- {
			if s[axis] > 1 {
				place, i = place+i%s[axis]*strides[axis], i/s[axis]
			}
		}
		return place
	}
}

// within returns the map from an element of a shape that s broadcasts to, to the element of s.
func (s shape) within(whole shape) func(int) int {
	if s.count() == whole.count() {
		return func(i int) int { return i }
	}
	return whole.walk(append(make([]int, len(whole)-len(s)), s.strides()...))
}

func broadcast(shapes ...shape) (shape, error) {
	var whole shape
	rows := 1
	for _, s := range shapes {
		rows = max(rows, s.rows())
		for len(whole) < len(s) {
			whole = slices.Insert(whole, 0, 1)
		}
		for i, size := range s {
			switch to := &whole[len(whole)-len(s)+i]; {
			case *to == 1:
				*to = size
			case size != 1 && size != *to:
				err := fmt.Errorf("the shapes %v do not broadcast", shapes)
				if i == len(s)-1 {
					err = needingWidth(err, size, *to)
				}
				return nil, err
			}
		}
	}
	if err := whole.check(); err != nil {
		return nil, err
	}
	if whole.rows() != rows {
		return nil, errMixesRows
	}
	return whole, nil
}

// tensor is a value in the graph. It has terms if it depends on the input, and otherwise numbers or texts.
type tensor struct {
	shape  shape
	dtype  dataType
	terms  []term
	number func(int) float64
	texts  []string
	packed floats.Array // the same numbers, if they stand in the file in this order

	name     string   // of a stored tensor
	views    int      // how many lazy steps lie between number and its data
	finite   bool     // whether its numbers have been checked
	classes  []string // that a ZipMap gave its elements
	regroups *node    // the reshape that cut across rows, after which only the order of elements is known
}

func numbers(s shape, dtype dataType, values ...float64) *tensor {
	return &tensor{shape: s, dtype: dtype, number: func(i int) float64 { return values[i] }}
}

func scalar(v float64) *tensor { return numbers(nil, typeFloat64, v) }

func (t *tensor) isConstant() bool { return t.terms == nil }

func (t *tensor) at(i int) term {
	switch {
	case t.terms != nil:
		return t.terms[i]
	case t.number != nil:
		return constant(t.number(i))
	}
	return constant(math.NaN()) // Text is no number, and arithmetic refuses it as that.
}

func (t *tensor) reshaped(s shape) *tensor {
	view := *t
	view.shape = s
	return &view
}

// labels returns the elements of a constant as text.
func (t *tensor) labels() []string {
	if t.number == nil {
		return t.texts
	}
	labels := make([]string, t.shape.count())
	for i := range labels {
		labels[i] = numberLabel(t.number(i))
	}
	return labels
}

var errNotFinite = errors.New("a constant is infinite or not a number, but weights must be finite")

func (t *tensor) checkFinite() error {
	if t.number == nil {
		return errors.New("its weights are not numbers")
	}
	t.finite = t.finite || t.packed.Data != nil && t.packed.Finite()
	for i, n := 0, t.shape.count(); i < n && !t.finite; i++ {
		if v := t.number(i); v-v != 0 {
			return fmt.Errorf("element %d of the tensor %q is %v, but weights must be finite", i, t.name, v)
		}
	}
	t.finite = true
	return nil
}

// build returns the tensor whose elements the function gives.
func (m *machine) build(s shape, dtype dataType, element func(int) (term, error)) (*tensor, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if err := m.spend(s.count()); err != nil {
		return nil, err
	}
	values, t := make([]float64, s.count()), &tensor{shape: s, dtype: dtype}
	for i := range values {
		e, err := element(i)
		if err != nil {
			return nil, err
		}
		if values[i] = e.post; t.terms == nil && !e.isConstant() {
			if err := m.spendOnTerms(len(values)); err != nil {
				return nil, err
			}
			t.terms = make([]term, len(values))
			for j, v := range values[:i] {
				t.terms[j] = constant(v)
			}
		}
		if t.terms == nil {
			continue
		}
		if t.terms[i] = e; !e.isConstant() && !e.isFinite() {
			return nil, errNotFinite
		}
		if err := m.spendOnTerms(0); err != nil {
			return nil, err
		}
	}
	if t.terms == nil {
		t.number = func(i int) float64 { return values[i] }
	}
	return t, nil
}

// mostViews keeps a transposed or cast weight matrix from being copied, and a long chain from being slow.
const mostViews = 3

// view returns a constant whose numbers are worked out when they are read.
func (m *machine) view(of *tensor, s shape, dtype dataType, number func(int) float64) (*tensor, error) {
	if of.views >= mostViews {
		return m.build(s, dtype, func(i int) (term, error) { return constant(number(i)), nil })
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	return &tensor{shape: s, dtype: dtype, number: number, name: of.name, views: of.views + 1}, m.spend(s.count())
}

// pick returns the tensor whose element i is element source(i) of t.
func (m *machine) pick(t *tensor, s shape, source func(int) int) (*tensor, error) {
	switch {
	case t.number != nil:
		return m.view(t, s, t.dtype, func(i int) float64 { return t.number(source(i)) })
	case t.isConstant():
		return nil, errors.New("it rearranges constant text")
	}
	return m.build(s, t.dtype, func(i int) (term, error) { return t.terms[source(i)], nil })
}

// combine applies f to the elements of tensors that broadcast together.
func (m *machine) combine(dtype dataType, f func([]term) (term, error), args ...*tensor) (*tensor, error) {
	shapes := make([]shape, len(args))
	for k, arg := range args {
		shapes[k] = arg.shape
	}
	whole, err := broadcast(shapes...)
	if err != nil {
		return nil, err
	}
	places, operands := make([]func(int) int, len(args)), make([]term, len(args))
	for k, s := range shapes {
		places[k] = s.within(whole)
	}
	return m.build(whole, dtype, func(i int) (term, error) {
		for k, arg := range args {
			operands[k] = arg.at(places[k](i))
		}
		return f(operands)
	})
}

// lanes cuts t into vectors along the given axes. It returns them, and the shape with those axes set to 1.
func (m *machine) lanes(t *tensor, axes ...int) ([]*group, shape, error) {
	outer, inner := slices.Clone(t.shape), slices.Repeat(shape{1}, len(t.shape))
	for _, axis := range axes {
		axis, err := t.shape.innerAxis(axis)
		if err != nil {
			return nil, nil, err
		}
		outer[axis], inner[axis] = 1, t.shape[axis]
	}
	if t.shape.count() == 0 {
		return nil, nil, fmt.Errorf("its input, of shape %v, is empty", t.shape)
	}
	if err := m.spendOnTerms(t.shape.count()); err != nil {
		return nil, nil, err
	}
	first, step := outer.walk(t.shape.strides()), inner.walk(t.shape.strides())
	lanes := make([]*group, outer.count())
	for i := range lanes {
		lanes[i] = &group{terms: make([]term, inner.count())}
		for j := range lanes[i].terms {
			lanes[i].terms[j] = t.at(first(i) + step(j))
		}
	}
	return lanes, outer, nil
}
