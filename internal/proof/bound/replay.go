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

// Replay returns the outputs at a rational point.
func (g *Graph) Replay(point []*big.Rat) []Value {
	whole, denominator := lp.Whole(point)
	r := &replay{
		denominator: new(big.Rat).SetInt(denominator),
		one:         dyadic().SetInt(denominator),
		term:        dyadic(),
		scaled:      make([]*big.Float, len(g.nodes)),
		enclosures:  make([]interval.Interval, len(g.nodes)),
		enclosed:    make([]bool, len(g.nodes)),
	}
	lastReader := g.lastReaders()
	for v := range g.nodes {
		if v < g.inputs {
			r.scaled[v] = dyadic().SetInt(&whole[v])
			continue
		}
		r.evaluate(v, &g.nodes[v])
		for _, source := range g.nodes[v].sources {
			if lastReader[source] == v { // Values grow with every layer, so to keep all would cost the depth squared.
				r.scaled[source] = nil
			}
		}
	}
	outputs := make([]Value, len(g.outputs))
	for k, v := range g.outputs {
		outputs[k].Interval = r.enclosures[v]
		if r.scaled[v] != nil {
			outputs[k].Exact = r.rational(r.scaled[v])
			outputs[k].Interval = interval.FromRat(outputs[k].Exact)
		}
	}
	return outputs
}

// lastReaders returns the last node that reads each node, or for an output one past all nodes.
func (g *Graph) lastReaders() []int {
	last := make([]int, len(g.nodes))
	for v, n := range g.nodes {
		for _, source := range n.sources {
			last[source] = v
		}
	}
	for _, v := range g.outputs {
		last[v] = len(g.nodes)
	}
	return last
}

// replay holds each exact value times the point's common denominator, so that no step divides.
type replay struct {
	denominator *big.Rat
	one, term   *big.Float
	weight      big.Float

	scaled     []*big.Float // nil if a value is not exact
	enclosures []interval.Interval
	enclosed   []bool // An exact value is enclosed only if a node needs that, since it takes a division.
}

// times returns a product that lasts until the next.
func (r *replay) times(weight float64, v *big.Float) *big.Float {
	return r.term.Mul(r.weight.SetFloat64(weight), v)
}

func (r *replay) rational(scaled *big.Float) *big.Rat {
	value, _ := scaled.Rat(nil)
	return value.Quo(value, r.denominator)
}

// argument returns nil if a source is not exact.
func (r *replay) argument(n *node) *big.Float {
	z := dyadic().Set(r.times(n.bias, r.one))
	for i, source := range n.sources {
		if r.scaled[source] == nil {
			return nil
		}
		if r.scaled[source].Sign() != 0 {
			z.Add(z, r.times(n.weights[i], r.scaled[source]))
		}
	}
	return z
}

func (r *replay) evaluate(v int, n *node) {
	z := r.argument(n)
	if z != nil && n.pieces != nil {
		piece := n.pieces[0]
		for _, next := range n.pieces[1:] {
			if z.Cmp(r.times(next.From, r.one)) >= 0 {
				piece = next
			}
		}
		z.Set(r.times(piece.Slope, z))
		r.scaled[v] = z.Add(z, r.times(piece.Intercept, r.one))
		return
	}
	if z != nil {
		r.enclosures[v] = n.f.Enclose(interval.FromRat(r.rational(z)))
	} else {
		r.encloseSources(n)
		r.enclosures[v] = n.f.Enclose(n.argument(r.enclosures))
	}
	r.enclosed[v] = true
	if r.enclosures[v].IsPoint() {
		r.scaled[v] = dyadic().Set(r.times(r.enclosures[v].Lo, r.one))
	}
}

func (r *replay) encloseSources(n *node) {
	for _, source := range n.sources {
		if !r.enclosed[source] {
			r.enclosures[source] = interval.FromRat(r.rational(r.scaled[source]))
			r.enclosed[source] = true
		}
	}
}
