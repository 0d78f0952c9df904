package bound

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// randomGraph skips layers and mixes sizes, so that sums cancel and rounding shows.
func randomGraph(random *rand.Rand, inputs int, kinds []op.Kind) *Graph {
	b := NewBuilder(inputs)
	number := func() float64 { return math.Ldexp(random.NormFloat64(), 12*(random.IntN(8)/7)) }
	last := inputs - 1
	for range 24 {
		var terms []Term
		for range 2 + random.IntN(4) {
			terms = append(terms, Term{random.IntN(last + 1), number()})
		}
		last = max(last, b.Unit(kinds[random.IntN(len(kinds))].Func(), number(), terms...))
	}
	var terms []Term
	for v := range last + 1 {
		terms = append(terms, Term{v, number()})
	}
	return b.Graph(b.Sum(0, terms...))
}

var linearKinds = []op.Kind{op.ReLU, op.ReLU, op.ReLU, op.Identity, op.LeakyReLU, op.Clip, op.Heaviside}

// rationalTrace is the plain reference: each node's argument and value in a piecewise linear graph.
func rationalTrace(g *Graph, x []float64) (arguments, values []*big.Rat) {
	rat := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	arguments, values = lp.Rationals(x), lp.Rationals(x)
	for _, n := range g.nodes[g.inputs:] {
		z := rat(n.bias)
		for i, source := range n.sources {
			z.Add(z, new(big.Rat).Mul(rat(n.weights[i]), values[source]))
		}
		k := slices.IndexFunc(n.pieces, func(p op.Piece) bool { return math.IsInf(p.To, 1) || z.Cmp(rat(p.To)) < 0 })
		y := new(big.Rat).Mul(z, rat(n.pieces[k].Slope))
		arguments, values = append(arguments, z), append(values, y.Add(y, rat(n.pieces[k].Intercept)))
	}
	return arguments, values
}

// A bound is tight at a corner, so there it holds only if its rounding is all accounted for.
func TestEveryCellAroundACornerHoldsItsValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	deepest := 0
	for trial := range 400 {
		d := []int{1, 2, 3, fewInputs + 2}[trial%4]
		g := randomGraph(random, d, linearKinds)
		domain, x := Domain{Lo: make([]float64, d), Hi: make([]float64, d)}, make([]float64, d)
		for i := range x {
			domain.Lo[i] = random.NormFloat64()
			domain.Hi[i] = domain.Lo[i] + math.Ldexp(3, -trial%5*trial%3*10)
			x[i] = []float64{domain.Lo[i], domain.Hi[i]}[random.IntN(2)]
		}
		arguments, values := rationalTrace(g, x)
		y := values[g.outputs[0]]
		if got := g.Replay(lp.Rationals(x))[0].Exact; got.Cmp(y) != 0 {
			t.Fatalf("trial %d: the replay gives %v, want %v", trial, got, y)
		}
		if got := g.Tracer().Enclose(x)[0]; !got.Encloses(interval.FromRat(y)) {
			t.Fatalf("trial %d: the enclosure %v misses %v", trial, got, interval.FromRat(y))
		}
		var b Bounder
		var path *Path
		for entered := b.Enter(t.Context(), NewProblem(g, domain, false)); ; {
			if !entered || b.Centre() == nil {
				t.Fatalf("trial %d: a cell that holds the point counts as empty", trial)
			}
			got := interval.Interval{Lo: -b.Upper(0, -1, math.Inf(-1)), Hi: b.Upper(0, 1, math.Inf(-1))}
			if !got.Encloses(interval.FromRat(y)) {
				t.Fatalf("trial %d: the bounds %v miss %v at depth %d", trial, got, interval.FromRat(y), b.cell.depth)
			}
			for u, z := range b.cell.ranges {
				if want := interval.FromRat(arguments[b.cell.system.nodes[u]]); !z.Encloses(want) {
					t.Fatalf("trial %d: a unit's range %v misses %v", trial, z, want)
				}
			}
			b.Blame()
			sides, ok := b.Choose(x)
			if !ok {
				break
			}
			sides[0].Above = arguments[sides[0].Node].Cmp(new(big.Rat).SetFloat64(sides[0].At)) >= 0
			path, deepest = &Path{sides[0], path}, max(deepest, b.cell.depth)
			entered = b.EnterPart(t.Context(), b.Keep(), path)
		}
	}
	if deepest < 8 {
		t.Errorf("the deepest cell had only %d splits", deepest)
	}
}

func TestLinesEncloseEachActivation(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, kind := range op.Kinds() {
		n := node{f: kind.Func(), pieces: kind.Func().Pieces()}
		for range 200 {
			size := math.Ldexp(1, 5-random.IntN(24))
			z := interval.Around(random.NormFloat64()*[]float64{size, 3}[random.IntN(2)], size)
			if n.phaseOn(z) != open {
				continue
			}
			lines, _ := n.relax(z)
			for k := range 17 {
				at := interval.Point(min(z.Lo+(z.Hi-z.Lo)*float64(k)/16, z.Hi))
				y, on := n.f.Enclose(at), func(l line) interval.Interval { return at.Scale(l.slope).Shift(l.offset) }
				if on(lines[above]).Hi < y.Lo || on(lines[below]).Lo > y.Hi {
					t.Fatalf("%v on %v: the lines %v miss %v at %v", kind, z, lines, y, at.Lo)
				}
			}
		}
	}
}

func TestPeeledOuterFunctionInverts(t *testing.T) {
	b := NewBuilder(2)
	sum := b.Sum(0, Term{0, 1}, Term{1, 1})
	outer, sign, inner := b.Peel(b.Sum(5, Term{b.Unit(op.Sigmoid.Func(), 0, Term{sum, 2}), -3}), true)
	if sign != -1 || inner != sum || !outer.Enclose(interval.Point(0)).Contains(3.5) {
		t.Fatalf("got %v of %v times node %d", outer, sign, inner)
	}
	// 5 − 3·sigmoid(−2t) is 4 at t = ½·log 2, and lies between 2 and 5.
	if at := outer.Invert(4); outer.Upper(at) > 4 || math.Abs(at-math.Ln2/2) > 1e-12 {
		t.Errorf("4 is reached at %v", at)
	}
	if below, above := outer.Invert(1), outer.Invert(6); !math.IsInf(below, -1) || !math.IsInf(above, 1) {
		t.Errorf("levels beyond the range give %v and %v", below, above)
	}
}
