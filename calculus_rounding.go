package plica

import (
	"math"
	"slices"
)

// rounding does float64 arithmetic, and notes whether any result differed from the real one.
type rounding struct{ happened bool }

func (r *rounding) add(a, b float64) float64 {
	sum := a + b
	// Taking the larger term from the sum never rounds, so one of these tests is exact.
	r.happened = r.happened || sum-a != b || sum-b != a
	return sum
}

func (r *rounding) mul(a, b float64) float64 {
	product := float64(a * b)
	r.happened = r.happened || !isProduct(a, b, product)
	return product
}

func (r *rounding) div(a, b float64) float64 {
	quotient := a / b
	r.happened = r.happened || !isProduct(quotient, b, a)
	return quotient
}

// isProduct reports whether a·b is exactly p.
func isProduct(a, b, p float64) bool {
	if p == 0 {
		return a == 0 || b == 0
	}
	if math.Abs(p) < 0x1p-900 { // The remainder a·b − p could underflow to zero, so scale it up.
		var expA, expB int
		a, expA = math.Frexp(a)
		b, expB = math.Frexp(b)
		p = math.Ldexp(p, -expA-expB)
	}
	return math.FMA(a, b, -p) == 0
}

// rowSum adds up multiples of units' weights and biases, at a cost for each non-zero weight only.
type rowSum struct {
	r       *rounding
	bias    float64
	weights []float64
	reached []bool
	inputs  []int // those that are reached
}

func newRowSum(inputs int, r *rounding) *rowSum {
	return &rowSum{r: r, weights: make([]float64, inputs), reached: make([]bool, inputs)}
}

func (s *rowSum) add(factor float64, l Layer, unit int) {
	s.bias = s.r.add(s.bias, s.r.mul(factor, l.Bias(unit)))
	for input, v := range l.Row(unit) {
		if !s.reached[input] {
			s.reached[input], s.inputs = true, append(s.inputs, input)
		}
		s.weights[input] = s.r.add(s.weights[input], s.r.mul(factor, v))
	}
}

// moveTo makes the sum the next unit of a layer, and starts again from zero.
func (s *rowSum) moveTo(lb *layerBuilder, a Activation) {
	lb.unit(a, s.bias)
	slices.Sort(s.inputs)
	for _, input := range s.inputs {
		lb.weight(input, s.weights[input])
		s.weights[input], s.reached[input] = 0, false
	}
	s.bias, s.inputs = 0, s.inputs[:0]
}
