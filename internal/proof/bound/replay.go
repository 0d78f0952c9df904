package bound

import (
	"math/big"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
)

// Value is a real number that an interval holds. Exact is the number itself, unless a smooth
// activation stands in the way.
type Value struct {
	interval.Interval
	Exact *big.Rat
}

// Neg returns minus the number.
func (v Value) Neg() Value {
	if v.Exact != nil {
		v.Exact = new(big.Rat).Neg(v.Exact)
	}
	return Value{v.Interval.Neg(), v.Exact}
}

// Reaches reports whether the number is certainly at least level, or above it if strict.
func (v Value) Reaches(level float64, strict bool) bool {
	return v.above(Value{interval.Point(level), new(big.Rat).SetFloat64(level)}, strict)
}

// Exceeds reports whether the number is certainly above another.
func (v Value) Exceeds(other Value) bool { return v.above(other, true) }

func (v Value) above(other Value, strict bool) bool {
	if v.Exact != nil && other.Exact != nil {
		order := v.Exact.Cmp(other.Exact)
		return order > 0 || order == 0 && !strict
	}
	return v.Lo > other.Hi || v.Lo == other.Hi && !strict
}

// dyadic returns a 0 whose sums and products are never rounded.
func dyadic() *big.Float { return new(big.Float).SetPrec(big.MaxPrec) }

// Replay returns the outputs at a rational point. It holds each value times the point's common
// denominator, so that no step divides.
func (g *Graph) Replay(point []*big.Rat) []Value {
	whole, denominator := lp.Whole(point)
	one := dyadic().SetInt(denominator)
	scaled, enclosure := make([]*big.Float, len(g.nodes)), make([]interval.Interval, len(g.nodes))
	rational := func(v *big.Float) *big.Rat {
		r, _ := v.Rat(nil)
		return r.Quo(r, new(big.Rat).SetInt(denominator))
	}
	weight, term := new(big.Float), dyadic()
	times := func(w float64, v *big.Float) *big.Float { return term.Mul(weight.SetFloat64(w), v) }
	for v := range g.nodes {
		n := &g.nodes[v]
		z := dyadic().Set(times(n.bias, one))
		for i, source := range n.sources {
			if scaled[source] == nil {
				z = nil
				break
			}
			if scaled[source].Sign() != 0 {
				z.Add(z, times(n.weights[i], scaled[source]))
			}
		}
		switch {
		case v < g.inputs:
			scaled[v] = z.SetInt(&whole[v])
		case z == nil:
			enclosure[v] = n.f.Enclose(n.argument(enclosure))
		case n.pieces == nil:
			enclosure[v] = n.f.Enclose(interval.FromRat(rational(z)))
		default:
			piece := n.pieces[0]
			for _, next := range n.pieces[1:] {
				if z.Cmp(times(next.From, one)) >= 0 {
					piece = next
				}
			}
			z.Set(times(piece.Slope, z))
			scaled[v] = z.Add(z, times(piece.Intercept, one))
		}
		switch {
		case g.Linear:
		case scaled[v] != nil:
			enclosure[v] = interval.FromRat(rational(scaled[v]))
		case enclosure[v].IsPoint():
			scaled[v] = dyadic().Set(times(enclosure[v].Lo, one))
		}
	}
	outputs := make([]Value, len(g.outputs))
	for k, v := range g.outputs {
		if outputs[k].Interval = enclosure[v]; scaled[v] != nil {
			outputs[k].Exact = rational(scaled[v])
			outputs[k].Interval = interval.FromRat(outputs[k].Exact)
		}
	}
	return outputs
}
