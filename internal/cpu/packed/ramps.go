package packed

import (
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// ramps is the part of a dense block that reads the default model's ramps. Those of one input are a
// flight: some ones, a fraction, and then zeros. So a running sum of the weights and one more row do
// the work of a product with them all. Any other values give the right sum too, only more slowly.
type ramps[T kernel.Float] struct {
	starts []int // the input at which each flight starts, and after them the number of inputs
	stride int   // the units, padded
	table  []T   // the bias; then for each ramp its weights, and its flight's sum up to and with them
}

// flights returns where each flight starts among the last units of a layer, and where they end. It
// returns nil unless they are long enough to pay.
func flights(l layer.Layer) []int {
	const shortestMean, fewest = 6, 64
	units := len(l.B())
	starts := []int{units}
	for unit := units - 1; unit >= 0 && sourceOf(l, unit) >= 0; unit-- {
		if unit == 0 || sourceOf(l, unit-1) != sourceOf(l, unit) {
			starts = append(starts, unit)
		}
	}
	slices.Reverse(starts)
	if all := units - starts[0]; all < fewest || all < shortestMean*len(starts) {
		return nil
	}
	return starts
}

// sourceOf returns the one input that a ramp from 0 to 1 reads, or -1 for any other unit.
func sourceOf(l layer.Layer, unit int) int {
	columns, _ := l.A().Stored(unit)
	lo, hi := l.Func(unit).Params()
	if l.Func(unit).Kind() != op.Clip || lo != 0 || hi != 1 || len(columns) != 1 {
		return -1
	}
	return int(columns[0])
}

// takeRamps leaves the block's product only the inputs before the ramps.
func (b *block[T]) takeRamps(starts []int) {
	r := &ramps[T]{starts: starts, stride: len(b.bias)}
	r.table = kernel.Make[T]((1 + 2*(b.inputs-starts[0])) * r.stride)
	copy(r.table, b.bias)
	for flight, start := range starts[:len(starts)-1] {
		sum := make([]T, r.stride)
		for input := start; input < starts[flight+1]; input++ {
			weights := b.byInput[input*b.stride:][:r.stride]
			kernel.Axpy(sum, 1, weights)
			copy(r.table[int(r.rowOf(input))*r.stride:], weights)
			copy(r.table[int(r.rowOf(input)+1)*r.stride:], sum)
		}
	}
	b.ramps = r
}

// rowOf returns the table's row for the weights of an input. Their running sum is the next.
func (r *ramps[T]) rowOf(input int) int32 { return int32(1 + 2*(input-r.starts[0])) }

// rampScratch is the rows of the table that one row of a tile takes, and their factors.
type rampScratch[T kernel.Float] struct {
	picked  []int32
	factors []T
}

// sum sets each row of y to the bias plus the ramps' part.
func (r *ramps[T]) sum(y, x *tile[T], s *rampScratch[T]) {
	for row := range x.rows {
		r.pick(x.values[row*x.rowStep:], x.unitStep, s)
		product := kernel.Product[T]{M: 1, N: r.stride, A: s.factors, AStep: 1, B: r.table, BRow: r.stride, C: y.values[row*y.rowStep:]}
		product.RunPicked(s.picked)
	}
}

func (r *ramps[T]) pick(x []T, step int, s *rampScratch[T]) {
	picked, factors := s.picked[:1], s.factors[:1]
	picked[0], factors[0] = 0, 1 // the bias
	for flight, start := range r.starts[:len(r.starts)-1] {
		input, end := start, r.starts[flight+1]
		for input < end && x[input*step] == 1 {
			input++
		}
		if input > start {
			picked, factors = append(picked, r.rowOf(input-1)+1), append(factors, 1)
		}
		for ; input < end; input++ {
			if v := x[input*step]; v != 0 {
				picked, factors = append(picked, r.rowOf(input)), append(factors, v)
			}
		}
	}
	s.picked, s.factors = picked, factors
}
