package relax

import (
	"cmp"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Problem is a graph on the points of a domain that meet some conditions.
type Problem struct {
	Graph  *bound.Graph
	Domain bound.Domain
	// Conditions lists the graph's outputs that are at least 0 at every point of interest.
	Conditions []int
	// Features, unless it is nil, says by node which may be taken for a function of one input.
	Features []bool
}

// Network is a problem laid out in columns for the kernels: the axes, and then the units that are not
// constant, level by level. Once [Network.Tighten] has returned, it is safe for concurrent use.
type Network struct {
	Problem
	Axes []Axis

	// The graph's nodes, and after them an identity unit for each output.
	nodes    []bound.Node
	outputs  []int
	forms    []form
	choices  []int             // by input: its place among the domain's choices, or −1
	flags    map[int]int       // by number that may be missing: its flag
	tables   map[int][]float64 // by bent feature: its value at each station
	homes    []home            // by input
	tooLarge bool

	ball *bound.Ball // in the places of the plain axes

	blocks    []block
	plain     int // counts the plain axes
	firstUnit int // the column
	width     int
	weights   int
	units     []unit              // by column
	ranges    []interval.Interval // by column
	along     []float64           // by column of a knot: how far along its axis it is
	bias      []float64           // by column
	cost      []float64           // by column: what a multiplier of 1 adds to a bound for rounding

	rows      []*Lane // as Tighten left them
	everyUnit bool    // Tighten narrows the units that are not open too.
}

// home is an input's axis, or −1, and for a level its station.
type home struct{ axis, station int }

// unit is the node in a column. Columns of axes and of padding have none, which node 0 stands for.
type unit struct {
	node, block int
	f           op.Func
	kinks       []float64
	smooth      bool
}

// The blocks that hold the axes.
const plainBlock, stationBlock, firstUnitBlock = 0, 1, 2

// block is units of one level that read much the same columns. It is padded to whole chunks.
type block struct {
	from, to, count int
	level, weights  int
	links           []link
	runs            []layer.Run
}

// New lays a problem out. It returns nil if a unit may jump, or if the numbers are unbounded or huge.
func New(p Problem) *Network {
	for i, lo := range p.Domain.Lo {
		if !(max(-lo, p.Domain.Hi[i]) < lp.MaxSize) {
			return nil
		}
	}
	for v := range p.Graph.Nodes() {
		if p.Graph.Node(v).F.Jumps() {
			return nil
		}
	}
	return build(p, nil)
}

// Compact returns the network without the units that its ranges show to be constant.
func (n *Network) Compact() *Network {
	for j, u := range n.units {
		if u.node > 0 && u.f != (op.Func{}) && u.f.Enclose(n.ranges[j]).IsPoint() {
			return cmp.Or(build(n.Problem, n.arguments()), n)
		}
	}
	return n
}

// arguments holds the argument of each node that is no input.
func (n *Network) arguments() []interval.Interval {
	arguments := make([]interval.Interval, len(n.forms))
	for v := range n.forms {
		switch f := &n.forms[v]; f.role {
		case relaxed:
			arguments[v] = n.ranges[f.column]
		case unread:
			arguments[v], _, _ = n.enclose(v)
		default:
			arguments[v] = f.argument
		}
	}
	return arguments
}

// CountFeatures counts the nodes of a graph that bend with one input alone, and so need no relaxing.
func CountFeatures(g *bound.Graph, d bound.Domain) (count int) {
	for _, f := range classified(Problem{Graph: g, Domain: d}, nil).forms {
		if f.role == bent {
			count++
		}
	}
	return count
}

// PlainAxes counts the axes that are plain, which come first.
func (n *Network) PlainAxes() int { return n.plain }

// PassWork returns about the number of multiplications in one pass through the network.
func (n *Network) PassWork() int { return n.weights + elementWork*n.width }

func classified(p Problem, known []interval.Interval) *Network {
	n := &Network{Problem: p, flags: map[int]int{}, tables: map[int][]float64{}}
	n.choices = slices.Repeat([]int{-1}, len(p.Domain.Lo))
	for k, choice := range p.Domain.Choices {
		for i := choice.From; i < choice.To; i++ {
			n.choices[i] = k
		}
	}
	n.copyNodes()
	n.classify(known)
	return n
}

func build(p Problem, known []interval.Interval) *Network {
	n := classified(p, known)
	n.findAxes()
	if n.tooLarge {
		return nil
	}
	n.layAxes()
	n.ball = n.ballInPlaces()
	n.layUnits()
	if n.tooLarge {
		return nil
	}
	n.bias, n.cost = make([]float64, n.width), make([]float64, n.width)
	for k := firstUnitBlock; k < len(n.blocks); k++ {
		n.connect(&n.blocks[k])
		n.encloseBlock(&n.blocks[k])
	}
	n.measureAxes()
	return n
}

// copyNodes gives each output an identity unit of its own. An objective is then a sum of arguments,
// as the bound on a unit's range is.
func (n *Network) copyNodes() {
	for v := range n.Graph.Nodes() {
		n.nodes = append(n.nodes, n.Graph.Node(v))
	}
	for k := range n.Graph.Outputs() {
		n.outputs = append(n.outputs, len(n.nodes))
		n.nodes = append(n.nodes, bound.Node{Sources: []int32{int32(n.Graph.Output(k))}, Weights: []float64{1}})
	}
}

func wholeChunks(columns int) int { return (columns + kernel.Chunk - 1) / kernel.Chunk * kernel.Chunk }

// endBlock pads the columns since the last block, and makes a block of them.
func (n *Network) endBlock(level int) {
	b := block{from: n.width, to: wholeChunks(len(n.units)), count: len(n.units) - n.width, level: level}
	for len(n.units) < b.to {
		n.addColumn(unit{}, interval.Interval{})
	}
	for j := b.from; j < b.to; j++ {
		n.units[j].block = len(n.blocks)
		if j == b.from || j < b.from+b.count && n.units[j].f != n.units[j-1].f {
			b.runs = append(b.runs, layer.Run{From: j, Func: n.units[j].f})
		}
		b.runs[len(b.runs)-1].To = j + 1
	}
	n.blocks, n.width = append(n.blocks, b), b.to
}

func (n *Network) addColumn(u unit, z interval.Interval) {
	n.units, n.ranges = append(n.units, u), append(n.ranges, z)
}

func (n *Network) layAxes() {
	n.homes = slices.Repeat([]home{{axis: -1}}, len(n.Domain.Lo))
	for n.plain < len(n.Axes) && n.Axes[n.plain].IsPlain() {
		n.Axes[n.plain].Column = n.plain
		n.addColumn(unit{}, interval.Interval{Hi: 1})
		n.plain++
	}
	n.endBlock(0)
	for k := range n.Axes {
		x := &n.Axes[k]
		if x.Number >= 0 {
			n.homes[x.Number].axis = k
		}
		if k < n.plain {
			continue
		}
		x.Column = len(n.units)
		for range x.Stations() {
			n.addColumn(unit{}, interval.Interval{Hi: 1})
		}
		for level, input := range x.Levels {
			if input >= 0 {
				n.homes[input] = home{k, len(x.Knots) + level}
			}
		}
	}
	n.endBlock(0)
	n.firstUnit = n.width
}

// span is the nodes from first to last. It is empty while first is the greater.
type span struct{ first, last int }

func (s span) with(t span) span { return span{min(s.first, t.first), max(s.last, t.last)} }

func (s span) meets(t span) bool {
	return s.first > s.last || t.first > t.last || s.first <= t.last && t.first <= s.last
}

// layUnits cuts each level where its units start to read, or to be read by, other nodes. The members of
// an ensemble so get their own blocks, and a bound on one of them passes the others by.
func (n *Network) layUnits() {
	none := span{len(n.nodes), -1}
	reads, readBy := slices.Repeat([]span{none}, len(n.nodes)), slices.Repeat([]span{none}, len(n.nodes))
	var order []int
	for v := range n.nodes {
		if n.forms[v].role != relaxed {
			continue
		}
		order = append(order, v)
		for _, source := range n.nodes[v].Sources {
			if n.forms[source].role == relaxed {
				reads[v] = reads[v].with(span{int(source), int(source)})
				readBy[source] = readBy[source].with(span{v, v})
			}
		}
	}
	slices.SortStableFunc(order, func(u, v int) int { return cmp.Compare(n.forms[u].level, n.forms[v].level) })
	kinks := map[op.Func][]float64{}
	sources, readers := none, none
	for i, v := range order {
		f, activation := &n.forms[v], n.nodes[v].F
		if _, found := kinks[activation]; !found {
			kinks[activation] = activation.Kinks()
		}
		f.column = len(n.units)
		n.addColumn(unit{node: v, f: activation, kinks: kinks[activation], smooth: activation.Pieces() == nil}, f.argument)
		sources, readers = sources.with(reads[v]), readers.with(readBy[v])
		if i+1 < len(order) && n.forms[order[i+1]].level == f.level {
			alike := sources.meets(reads[order[i+1]]) && readers.meets(readBy[order[i+1]])
			if alike || len(n.units)-n.width < kernel.Chunk/2 {
				continue
			}
		}
		n.endBlock(f.level)
		sources, readers = none, none
	}
}

// roundingShare bounds all the rounding in a bound, as a share of Σ |λ|·size, where a unit's size is
// the sum of its terms' magnitudes. No sum has more terms than there are nodes and columns, and the
// magnitudes that are summed come to these multiples of the size: 3 for a row of the matrices, since
// a feature enters as lo + (hi − lo)·place; 3 for the coefficients a, likewise; and for the bound's
// own terms 1 each for λ·b, a·f(z) and λ·z, and 9 for the axes, where a stop is such a line again.
func (n *Network) roundingShare() float64 {
	const magnitudes, otherSteps = 3 + 3 + 3 + 9, 16
	return magnitudes * float64(len(n.nodes)+n.width+otherSteps) * lp.Roundoff
}

// encloseBlock narrows the ranges of a block by interval arithmetic, and sets what rounding costs.
func (n *Network) encloseBlock(b *block) {
	for j := b.from; j < b.from+b.count; j++ {
		argument, size, drift := n.enclose(n.units[j].node)
		n.ranges[j] = n.ranges[j].Intersect(argument)
		n.cost[j] = drift*(1+n.roundingShare()) + n.roundingShare()*size
	}
}
