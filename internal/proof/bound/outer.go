package bound

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// Outer is a function of one number that never falls: the last steps of a graph, such as a scaling
// and a sigmoid, which need no relaxing. The zero Outer is the identity.
type Outer []outerStep

// outerStep is f(bias + weight·t).
type outerStep struct {
	f            op.Func
	bias, weight float64
}

// Peel writes a node as outer(sign·inner), with as much as it can in outer. If strictly is set,
// outer has no flat part.
func (b *Builder) Peel(of int, strictly bool) (outer Outer, sign float64, inner int) {
	sign = 1
	for inner = of; inner >= b.inputs; {
		n := b.nodes[inner]
		if !n.f.Rises(strictly) || len(n.sources) != 1 && n.f == (op.Func{}) {
			break
		}
		if len(n.sources) == 1 {
			outer, inner = append(outer, outerStep{n.f, n.bias, n.weights[0]}), int(n.sources[0])
			sign *= math.Copysign(1, n.weights[0])
			continue
		}
		terms := make([]Term, len(n.sources))
		for i, source := range n.sources {
			terms[i] = Term{int(source), n.weights[i]}
		}
		outer, inner = append(outer, outerStep{n.f, 0, 1}), b.Sum(n.bias, terms...)
	}
	if slices.Reverse(outer); len(outer) > 0 {
		outer[0].weight *= sign
	}
	return outer, sign, inner
}

// Enclose holds the function's values on t.
func (o Outer) Enclose(t interval.Interval) interval.Interval {
	for _, s := range o {
		t = s.f.Enclose(t.Scale(s.weight).Shift(s.bias))
	}
	return t
}

// Upper bounds the function up to t. At −∞, which stands for no point at all, it is −∞.
func (o Outer) Upper(t float64) float64 {
	if len(o) == 0 || math.IsInf(t, -1) {
		return t
	}
	return o.Enclose(interval.Interval{Lo: min(t, math.MaxFloat64), Hi: t}).Hi
}

// Invert returns a t, about as large as can be, up to which the function is at most level.
func (o Outer) Invert(level float64) float64 {
	if len(o) == 0 {
		return level
	}
	// Bisection on the floats in their order, which is that of these integers.
	float := func(k int64) float64 { return math.Copysign(math.Float64frombits(uint64(max(k, -k))), float64(k)) }
	hi := int64(math.Float64bits(math.Inf(1)))
	lo := -hi
	for hi++; lo+1 < hi; {
		if middle := lo>>1 + hi>>1 + lo&hi&1; o.Upper(float(middle)) <= level {
			lo = middle
		} else {
			hi = middle
		}
	}
	return float(lo)
}
