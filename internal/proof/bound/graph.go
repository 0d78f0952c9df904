package bound

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// Term is a multiple of a node's value.
type Term struct {
	Node   int
	Weight float64
}

// node is f(bias + Σ weight·source), where the sources are distinct earlier nodes.
type node struct {
	bias    float64
	sources []int32
	weights []float64
	f       op.Func
	pieces  []op.Piece // nil if f is smooth
}

func (n *node) jumps() bool { return n.f.Jumps() }

// Builder collects nodes, of which the first are the inputs. It never rounds, and it returns the
// same node for the same expression, so that what two networks share cancels exactly.
type Builder struct {
	inputs int
	nodes  []node
	known  map[nodeKey]int
	pieces map[op.Func][]op.Piece
	// moved has a node's sources as the last graph numbers them. Thousands of graphs may share them.
	moved map[int][]int32
}

type nodeKey struct {
	f   op.Func
	row string
}

// NewBuilder returns a builder whose nodes 0 to inputs−1 are the inputs.
func NewBuilder(inputs int) *Builder {
	return &Builder{inputs, make([]node, inputs), map[nodeKey]int{}, map[op.Func][]op.Piece{}, map[int][]int32{}}
}

// Sum returns the node bias + Σ terms.
func (b *Builder) Sum(bias float64, terms ...Term) int {
	return b.Unit(op.Func{}, bias, terms...)
}

// Unit returns the node f(bias + Σ terms).
func (b *Builder) Unit(f op.Func, bias float64, terms ...Term) int {
	terms = b.distinct(terms)
	if f == (op.Func{}) && bias == 0 && len(terms) == 1 && terms[0].Weight == 1 {
		return terms[0].Node
	}
	row := binary.LittleEndian.AppendUint64(make([]byte, 0, 8+12*len(terms)), math.Float64bits(bias))
	for _, t := range terms {
		row = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(row, uint32(t.Node)), math.Float64bits(t.Weight))
	}
	key := nodeKey{f, string(row)}
	if _, found := b.known[key]; !found {
		b.known[key] = b.add(f, bias, terms)
	}
	return b.known[key]
}

func (b *Builder) add(f op.Func, bias float64, terms []Term) int {
	if _, found := b.pieces[f]; !found {
		b.pieces[f] = f.Pieces()
	}
	n := node{bias, make([]int32, len(terms)), make([]float64, len(terms)), f, b.pieces[f]}
	for i, t := range terms {
		n.sources[i], n.weights[i] = int32(t.Node), t.Weight
	}
	b.nodes = append(b.nodes, n)
	return len(b.nodes) - 1
}

// distinct joins the terms of one node where their sum is exact, and otherwise gives the second
// of them a copy of the node.
func (b *Builder) distinct(terms []Term) []Term {
	byNode := func(s, t Term) int { return cmp.Compare(s.Node, t.Node) }
	terms = slices.Clone(terms)
	slices.SortStableFunc(terms, byNode)
	joined, copies := terms[:0], []Term(nil)
	for _, t := range terms {
		last := len(joined) - 1
		if last < 0 || joined[last].Node != t.Node {
			joined = append(joined, t)
		} else if sum := interval.Point(joined[last].Weight).Shift(t.Weight); sum.IsPoint() {
			joined[last].Weight = sum.Lo
		} else {
			copies = append(copies, Term{b.add(op.Func{}, 0, []Term{{t.Node, 1}}), t.Weight})
		}
	}
	return slices.DeleteFunc(append(joined, copies...), func(t Term) bool { return t.Weight == 0 })
}

// Rational returns a node that is a positive multiple of form[0] + Σ form[i+1]·nodes[i]. It fails
// only if the coefficients span more than the exponents of float64 do.
func (b *Builder) Rational(form []*big.Rat, nodes []int) (result int, ok bool) {
	whole, _, shift := wholeForm(form)
	var terms []Term
	for i, source := range append([]int{b.Sum(1)}, nodes...) {
		rest := new(big.Float).SetInt(&whole[i])
		for rest.SetMantExp(rest, -shift); rest.Sign() != 0; {
			part, _ := rest.Float64()
			if part == 0 || math.IsInf(part, 0) {
				return 0, false
			}
			terms = append(terms, Term{source, part})
			rest.Sub(rest, big.NewFloat(part))
		}
	}
	return b.Sum(0, terms...), true
}

// wholeForm returns a multiple of a form in whole numbers, and the halvings that take its weights below 2.
func wholeForm(form []*big.Rat) (whole []big.Int, multiple *big.Int, shift int) {
	whole, multiple = lp.Whole(form)
	for i := range whole[1:] {
		shift = max(shift, whole[i+1].BitLen()-1)
	}
	return whole, multiple, shift
}

// Multiple returns about how many times a form the node of [Builder.Rational] is.
func Multiple(form []*big.Rat) float64 {
	_, multiple, shift := wholeForm(form)
	nearest, _ := new(big.Rat).SetFrac(multiple, new(big.Int).Lsh(big.NewInt(1), uint(shift))).Float64()
	return nearest
}

// Graph is a function from inputs to outputs: a network that may skip layers. It is immutable.
type Graph struct {
	inputs  int
	nodes   []node
	outputs []int
	origins []int32 // by node: its number in the builder
	jumps   bool    // an activation is discontinuous

	// Linear says that every activation is piecewise linear.
	Linear bool
	// Weights counts the terms.
	Weights int
	// Depth is the most nodes on a path from an input to an output.
	Depth int
}

// Graph returns the function that has the given nodes as its outputs, without the nodes that they
// do not need.
func (b *Builder) Graph(outputs ...int) *Graph {
	needed := make([]bool, len(b.nodes))
	for _, v := range outputs {
		needed[v] = true
	}
	count := b.inputs
	for v := len(b.nodes) - 1; v >= b.inputs; v-- {
		if !needed[v] {
			continue
		}
		count++
		for _, source := range b.nodes[v].sources {
			needed[source] = true
		}
	}
	g := &Graph{inputs: b.inputs, nodes: make([]node, 0, count), Linear: true}
	place := make([]int32, len(b.nodes))
	depths := make([]int32, len(b.nodes))
	for v := range b.nodes {
		if v >= b.inputs && !needed[v] {
			continue
		}
		n, depth := b.nodes[v], int32(0)
		for _, source := range n.sources {
			depth = max(depth, depths[source]+1)
		}
		depths[v], g.Depth = depth, max(g.Depth, int(depth))
		n.sources = b.renumbered(v, place)
		place[v], g.nodes = int32(len(g.nodes)), append(g.nodes, n)
		g.origins = append(g.origins, int32(v))
		g.Linear = g.Linear && (v < b.inputs || n.pieces != nil)
		g.jumps = g.jumps || n.jumps()
		g.Weights += len(n.sources)
	}
	for _, v := range outputs {
		g.outputs = append(g.outputs, int(place[v]))
	}
	return g
}

// renumbered returns the places of a node's sources.
func (b *Builder) renumbered(v int, place []int32) []int32 {
	sources := b.nodes[v].sources
	if last := len(sources) - 1; last < 0 || place[sources[last]] == sources[last] {
		return sources // No node before its last source is left out.
	}
	if slices.EqualFunc(sources, b.moved[v], func(source, at int32) bool { return place[source] == at }) {
		return b.moved[v]
	}
	places := make([]int32, len(sources))
	for i, source := range sources {
		places[i] = place[source]
	}
	b.moved[v] = places
	return places
}

// Origin returns the number that a node has in the builder.
func (g *Graph) Origin(v int) int { return int(g.origins[v]) }

// Inputs returns the number of inputs.
func (g *Graph) Inputs() int { return g.inputs }

// Outputs returns the number of outputs.
func (g *Graph) Outputs() int { return len(g.outputs) }

// AppendShape appends bytes that differ between graphs whose nodes are numbered differently.
func (g *Graph) AppendShape(shape []byte) []byte {
	for _, n := range g.nodes {
		shape = binary.LittleEndian.AppendUint64(append(shape, byte(n.f.Kind())), math.Float64bits(n.bias))
		for i, source := range n.sources {
			shape = binary.LittleEndian.AppendUint64(binary.AppendUvarint(shape, uint64(source)), math.Float64bits(n.weights[i]))
		}
	}
	for _, v := range g.outputs {
		shape = binary.AppendUvarint(shape, uint64(v))
	}
	return shape
}
