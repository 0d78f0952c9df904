package check

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
)

// network is one or two models on the same inputs, as nodes that each read earlier ones.
type network struct {
	nodes  []node
	inputs []input
	names  []int // the node of each number that a certificate may give a unit
	known  map[string]int
}

// node is f(z), where z is the sum of its row. A coordinate has neither: it is the constant 1, an input's
// number, a hinge or a level.
type node struct {
	f   *activation
	row []term
	// A feature is a continuous function of one input. Its value is the sum of its expansion, and both
	// that and its row read only coordinates.
	line      *line
	expansion []term
}

// term is a multiple of a node's value.
type term struct {
	node   int
	weight ball
}

// constant is the node whose value is 1.
const constant = 0

// input is at one of its levels, where that level's node is 1, or else at a number. Its other nodes are 0.
// A missing number is a level. A category that is at none of its levels is at the number 0.
type input struct {
	number int
	levels []int
	named  map[string]int // a category's levels
	hinges []hinge        // in the order of their knots
	knots  []span
}

// hinge is the node max(0, number − knot).
type hinge struct {
	node int
	knot *big.Rat
}

// line is an argument that is slope·x + offset at an input's number x, and missing where that is missing.
type line struct {
	input                  int
	slope, offset, missing *big.Rat
}

func newNetwork() *network { return &network{nodes: []node{{}}, known: map[string]int{}} }

func (n *network) add(v node) int {
	n.nodes = append(n.nodes, v)
	return len(n.nodes) - 1
}

func (n *network) addNumber() {
	zero, unit := new(big.Rat), big.NewRat(1, 1)
	number := n.add(node{line: &line{len(n.inputs), unit, zero, zero}})
	missing := n.add(node{line: &line{len(n.inputs), zero, zero, unit}})
	n.inputs = append(n.inputs, input{number: number, levels: []int{missing}})
	n.names = append(n.names, number, missing)
}

func (n *network) addCategory(levels []string) {
	in := input{number: n.add(node{}), named: map[string]int{}}
	for _, level := range levels {
		in.named[level] = n.add(node{})
		in.levels = append(in.levels, in.named[level])
	}
	n.inputs, n.names = append(n.inputs, in), append(n.names, in.levels...)
}

// addModel adds a model whose inputs read the given sides of a box, and returns its outputs before the link.
func (n *network) addModel(m *model, box []Side, reads []int) ([]int, error) {
	var nodes []int
	for k, c := range m.Inputs {
		features, err := n.encode(c, &n.inputs[reads[k]], box[reads[k]])
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, features...)
	}
	for number, l := range m.Layers {
		units := make([]int, len(l.B))
		for i := range units {
			row, errRow := l.row(i, nodes)
			f, errActivation := parseActivation(l.spelling(i))
			if err := cmp.Or(errRow, errActivation); err != nil {
				return nil, fmt.Errorf("layer %d: %w", number+1, err)
			}
			units[i] = n.unit(f, row...)
		}
		nodes, n.names = units, append(n.names, units...)
	}
	for k, c := range m.Outputs {
		nodes[k] = n.unit(identity, term{constant, fromFloat(c.Offset)}, term{nodes[k], fromFloat(cmp.Or(c.Scale, 1))})
	}
	return nodes, nil
}

// encode returns the nodes that a model's first layer reads of one input.
func (n *network) encode(c column, in *input, side Side) (nodes []int, err error) {
	if (c.Levels == nil) != (in.named == nil) || c.Levels == nil && c.Fill == nil && side.Missing {
		return nil, fmt.Errorf("%w: the box does not fit the input %q", ErrNotProved, c.Name)
	}
	if c.Levels != nil && (c.Offset != 0 || cmp.Or(c.Scale, 1) != 1 || c.Flagged) {
		return nil, fmt.Errorf("the category %q has the keys of a number", c.Name)
	}
	for _, level := range c.Levels {
		if in.named[level] == 0 { // It is not in the box, so it stays 0.
			in.named[level] = n.add(node{})
		}
		nodes = append(nodes, in.named[level])
	}
	if c.Levels != nil {
		return nodes, nil
	}
	x := in.number
	if side.Missing {
		x = n.unit(identity, term{x, one}, term{in.levels[0], fromFloat(*c.Fill)})
	}
	x = n.unit(identity, term{constant, fromFloat(-c.Offset)}, term{x, one})
	x = n.unit(identity, term{x, fromFloat(cmp.Or(c.Scale, 1))})
	if c.Flagged {
		return []int{x, in.levels[0]}, nil
	}
	return []int{x}, nil
}

// unit returns the node f(Σ row). The same function of the same row is the same node, so that what two
// models share cancels.
func (n *network) unit(f *activation, row ...term) int {
	row = merged(row)
	if slices.ContainsFunc(row, func(t term) bool { return t.weight.rad != 0 }) {
		return n.add(node{f: f, row: row}) // Equal balls need not be equal numbers.
	}
	if f == identity && len(row) == 1 && row[0].node != constant && row[0].weight == one {
		return row[0].node
	}
	key := []byte(f.name)
	for _, t := range row {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(t.node)), t.weight.exp)
		key = binary.BigEndian.AppendUint64(key, uint64(t.weight.mid))
	}
	if n.known[string(key)] == 0 {
		v := node{f: f, row: row}
		if l := n.lineOf(row); l != nil && !f.jumps {
			v = n.feature(f, l)
		}
		n.known[string(key)] = n.add(v)
	}
	return n.known[string(key)]
}

// merged returns the same sum with one term for each node, in their order, and none of weight 0.
func merged(row []term) (sum []term) {
	slices.SortStableFunc(row, func(s, t term) int { return s.node - t.node })
	for _, t := range row {
		if last := len(sum) - 1; last >= 0 && sum[last].node == t.node {
			sum[last].weight = sum[last].weight.plus(t.weight).full()
		} else {
			sum = append(sum, t)
		}
	}
	return slices.DeleteFunc(sum, func(t term) bool { return t.weight.isZero() })
}

func plus(x, y *big.Rat) *big.Rat  { return new(big.Rat).Add(x, y) }
func minus(x, y *big.Rat) *big.Rat { return new(big.Rat).Sub(x, y) }
func times(x, y *big.Rat) *big.Rat { return new(big.Rat).Mul(x, y) }
func over(x, y *big.Rat) *big.Rat  { return new(big.Rat).Quo(x, y) }

// lineOf returns a row of points as a line, or nil unless all that it reads is affine in one input.
func (n *network) lineOf(row []term) *line {
	const mostBits = 1 << 12
	zero := new(big.Rat)
	sum := line{-1, zero, zero, zero}
	for _, t := range row {
		source, weight := n.nodes[t.node], t.weight.rat()
		l := source.line
		switch {
		case t.node == constant:
			sum.offset, sum.missing = weight, weight
		case l == nil || source.f != nil && source.f != identity || sum.input >= 0 && sum.input != l.input:
			return nil
		default:
			sum.input, sum.slope = l.input, plus(sum.slope, times(weight, l.slope))
			sum.offset, sum.missing = plus(sum.offset, times(weight, l.offset)), plus(sum.missing, times(weight, l.missing))
		}
	}
	if sum.input < 0 || sum.slope.Num().BitLen() > mostBits {
		return nil
	}
	return &sum
}

// feature writes f of a line as its piece for the least numbers, plus a hinge for each kink.
func (n *network) feature(f *activation, l *line) node {
	in, first := &n.inputs[l.input], f.pieceAt(l.offset)
	var hinges []term
	for k := 0; k < len(f.kinks) && l.slope.Sign() != 0; k++ {
		h := hinge{n.add(node{}), over(minus(f.kinks[k].lo.rat(), l.offset), l.slope)}
		at, _ := slices.BinarySearchFunc(in.hinges, h, func(g, h hinge) int { return g.knot.Cmp(h.knot) })
		in.hinges, in.knots = slices.Insert(in.hinges, at, h), slices.Insert(in.knots, at, around(fromRat(h.knot)))
		bend := times(minus(f.slopes[k+1].rat(), f.slopes[k].rat()), new(big.Rat).Abs(l.slope))
		hinges = append(hinges, term{h.node, fromRat(bend)})
		if first = 0; l.slope.Sign() < 0 {
			first = len(f.kinks)
		}
	}
	value := func(k int, z *big.Rat) *big.Rat { return plus(times(f.slopes[k].rat(), z), f.intercepts[k].rat()) }
	row := func(slope, offset, missing *big.Rat) []term {
		return merged([]term{{constant, fromRat(offset)}, {in.number, fromRat(slope)}, {in.levels[0], fromRat(minus(missing, offset))}})
	}
	straight := row(times(f.slopes[first].rat(), l.slope), value(first, l.offset), value(f.pieceAt(l.missing), l.missing))
	return node{f: f, row: row(l.slope, l.offset, l.missing), line: l, expansion: append(straight, hinges...)}
}

func (f *activation) pieceAt(z *big.Rat) (k int) {
	for k < len(f.kinks) && f.kinks[k].lo.rat().Cmp(z) <= 0 {
		k++
	}
	return k
}
