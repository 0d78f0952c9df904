package prove

// This file gives the nodes of a graph the numbers that they have in a certificate: the inputs, each
// model's units by layer and place, the conditions, and then the atoms of the goal in hand.

import (
	"slices"

	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/certificate"
)

// naming is the names in one graph.
type naming struct {
	names     []certificate.Name // by node, and then by output
	firstAtom int
	depths    []int  // by node
	isFeature []bool // by node: whether the checker takes it for a function of one input
}

func (n *naming) features() []bool {
	if n == nil {
		return nil
	}
	return n.isFeature
}

// nameProblems names the nodes of each problem. Their spaces differ at most in the ends of their sides.
func (p *plan) nameProblems() {
	if len(p.problems) == 0 {
		return
	}
	built := p.certifier.nameBuilt(p.problems[0].space)
	known := map[*bound.Graph]*naming{}
	for _, problem := range p.problems {
		g := problem.Graph()
		if known[g] == nil {
			known[g] = built.naming(g, problem.space.walls)
		}
		problem.naming = known[g]
	}
}

// builtNames is by a builder's node.
type builtNames struct {
	names  map[int]certificate.Name
	inputs map[int]int // of the nodes that make up a number: its coordinates, hinges and fill
	count  int
}

func (b *builtNames) add(node int) {
	if _, found := b.names[node]; !found {
		b.names[node] = certificate.Name{Unit: b.count, Factor: 1}
	}
	b.count++
}

func (c *certifier) nameBuilt(s *space) *builtNames {
	b, builder := &builtNames{names: map[int]certificate.Name{}, inputs: map[int]int{}}, c.wirings[0].Builder
	for input, in := range s.inputs {
		x, number := s.first[input], b.count
		for level := range in.Levels {
			if s.Hi[x+level] == 1 {
				b.add(x + level)
			}
		}
		if in.Levels != nil {
			continue
		}
		b.add(x)
		b.inputs[x] = input
		if !in.Flagged {
			b.count++
			continue
		}
		b.add(x + 1)
		b.inputs[x+1] = input
		if s.mayMiss(input) { // A hinge is split only where the number is given: see splitFlag.
			above, below := s.hinges(builder, input)
			b.names[above] = certificate.Name{Unit: number, Factor: 1, Shift: -in.Fill}
			b.names[below] = certificate.Name{Unit: number, Factor: -1, Shift: in.Fill}
			b.inputs[above], b.inputs[below] = input, input
		}
	}
	for _, w := range c.wirings {
		for _, node := range slices.Concat(w.layers[1:]...) {
			b.add(node)
		}
	}
	return b
}

func (b *builtNames) naming(g *bound.Graph, walls []wall) *naming {
	const none = -1
	n := &naming{firstAtom: b.count + len(walls), depths: make([]int, g.Nodes()), isFeature: make([]bool, g.Nodes())}
	straight := slices.Repeat([]int{none}, g.Nodes()) // by node: the input in which it is affine
	for v := range g.Nodes() {
		n.names = append(n.names, b.names[g.Origin(v)])
		node := g.Node(v)
		input, isPart := b.inputs[g.Origin(v)]
		if !isPart {
			input = none
			for k, source := range node.Sources {
				n.depths[v] = max(n.depths[v], n.depths[source]+1)
				if k == 0 {
					input = straight[source]
				} else if straight[source] != input {
					input = none
				}
			}
		}
		if n.isFeature[v] = input != none; isPart || node.F == (op.Func{}) {
			straight[v] = input
		}
	}
	n.names = append(n.names, make([]certificate.Name, g.Outputs()-len(walls))...)
	for k, w := range walls { // The checker's conditions and atoms are at most 0.
		n.names = append(n.names, certificate.Name{Unit: b.count + k, Factor: -bound.Multiple(w.form)})
	}
	return n
}

// name names a node, or an output. Unless it is a wall, that has to be one of the goal's.
func (n *naming) name(node int, g *goal) certificate.Name {
	if output := node - len(n.depths); output >= 0 && g != nil {
		if k := slices.Index(g.outputs, output); k >= 0 && k < len(g.multiples) {
			return certificate.Name{Unit: n.firstAtom + k, Factor: -g.multiples[k]}
		}
	}
	return n.names[node]
}
