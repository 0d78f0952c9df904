package bound

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// system gives the argument of each unit, and each output, as a row: an affine form in the inputs
// and in the values of the units of earlier levels. Its columns are the constant, the inputs and
// the units. It holds on one cell, and is shared by those inside it.
//
// Rounding. Let reach bound each column's size, and let a row's size be Σ |entry|·reach. Putting
// t times a row in place of a column adds t·entry to the other columns. Each column of the result
// is a sum of fewer than 2·units + 2 products, so all of that arithmetic changes the form's value
// by at most gamma·Σ |t|·size. A row's slack is its share of this, plus its own error.
// In a search for slopes, reach also bounds each column's derivative along any direction within
// the inputs' reach, so that the same sums bound the error in a row's derivative.
type system struct {
	levels []level // the last one holds the outputs
	nodes  []int32 // of each unit
	gamma  float64

	// These are by row: the units, and then the outputs.
	errs, slack []float64
}

// level is count rows that do not depend on each other. Its first unit's column is width.
type level struct {
	first, count, width int
	rows                []float64
	// The columns from gapFrom to gapTo−1 are zero in every row. In a deep network that is nearly all.
	gapFrom, gapTo int
}

func (l *level) row(i int) []float64 { return l.rows[i*l.width:][:l.width] }

func (s *system) outputs() *level { return &s.levels[len(s.levels)-1] }

func (s *system) entries() (n int) {
	for _, l := range s.levels {
		n += l.count * l.width
	}
	return n
}

// newSystem lays out zero rows for levels of the given sizes.
func newSystem(inputs int, nodes []int32, counts []int) *system {
	s := &system{nodes: nodes, gamma: float64(2*len(nodes)+inputs+8) * lp.Roundoff, levels: make([]level, 0, len(counts))}
	rows := 0
	for _, count := range counts {
		if count > 0 {
			s.levels = append(s.levels, level{first: rows, count: count, width: 1 + inputs + rows})
			rows += count
		}
	}
	if s.entries() > maxEntries {
		return nil
	}
	storage := make([]float64, 2*rows+s.entries())
	s.errs, s.slack, storage = storage[:rows], storage[rows:2*rows], storage[2*rows:]
	for k := range s.levels {
		l := &s.levels[k]
		l.rows, storage = storage[:l.count*l.width], storage[l.count*l.width:]
	}
	return s
}

// maxEntries keeps a system within 512 MB. A larger graph gets interval arithmetic.
const maxEntries = 1 << 26

// alias is a node that is scale·input + shift, such as a scaled input. It needs no row of its own.
type alias struct {
	input        int // −1 in a constant
	scale, shift interval.Interval
}

func (g *Graph) aliases() []*alias {
	aliases := make([]*alias, len(g.nodes))
	for v, n := range g.nodes {
		switch {
		case v < g.inputs:
			aliases[v] = &alias{input: v, scale: interval.Point(1)}
		case n.f != op.Func{} || len(n.sources) > 1:
		case len(n.sources) == 0:
			aliases[v] = &alias{input: -1, shift: interval.Point(n.bias)}
		case aliases[n.sources[0]] != nil:
			a, w := aliases[n.sources[0]], n.weights[0]
			aliases[v] = &alias{a.input, a.scale.Scale(w), a.shift.Scale(w).Shift(n.bias)}
		}
	}
	return aliases
}

// system returns the graph's own system, without slacks, or nil if it is too large.
func (g *Graph) system(reach []float64) *system {
	aliases, depth := g.aliases(), make([]int, len(g.nodes))
	var nodes []int32
	var counts []int
	// A sum that no node reads is an output's own row. As a unit it would widen every output's.
	read := make([]bool, len(g.nodes))
	for _, n := range g.nodes {
		for _, source := range n.sources {
			read[source] = true
		}
	}
	isLastSum := func(v int) bool { return v >= g.inputs && !read[v] && g.nodes[v].f == op.Func{} }
	for v, n := range g.nodes {
		if aliases[v] != nil || isLastSum(v) {
			continue
		}
		for _, source := range n.sources {
			depth[v] = max(depth[v], depth[source])
		}
		if depth[v]++; depth[v] > len(counts) {
			counts = append(counts, 0)
		}
		counts[depth[v]-1]++
		nodes = append(nodes, int32(v))
	}
	slices.SortStableFunc(nodes, func(a, b int32) int { return depth[a] - depth[b] })
	s := newSystem(g.inputs, nodes, append(counts, len(g.outputs)))
	if s == nil {
		return nil
	}
	column := make([]int, len(g.nodes))
	for u, v := range nodes {
		column[v] = 1 + g.inputs + u
	}
	head := make([]interval.Interval, 1+g.inputs)
	for _, l := range s.levels {
		for i := range l.count {
			u, row := l.first+i, l.row(i)
			var n node
			switch {
			case u < len(nodes):
				n = g.nodes[nodes[u]]
			case isLastSum(g.outputs[i]):
				n = g.nodes[g.outputs[i]]
			default:
				n = node{sources: []int32{int32(g.outputs[i])}, weights: []float64{1}}
			}
			clear(head)
			head[0] = interval.Point(n.bias)
			for k, source := range n.sources {
				a, w := aliases[source], n.weights[k]
				if a == nil {
					row[column[source]] = w
					continue
				}
				head[0] = head[0].Add(a.shift.Scale(w))
				head[1+a.input] = head[1+a.input].Add(a.scale.Scale(w))
			}
			for j, entry := range head {
				if row[j] = entry.Lo; !entry.IsPoint() {
					row[j] = entry.Mid()
					s.errs[u] = interval.AddUp(s.errs[u], interval.MulUp(entry.Width(), reach[j]))
				}
			}
		}
	}
	s.findGaps()
	return s
}

// findGaps notes the longest stretch of zero columns in each level, where that is worth a second product.
func (s *system) findGaps() {
	const leastGap = 128
	for k := range s.levels {
		l := &s.levels[k]
		if l.width < leastGap {
			continue
		}
		from := 0
		for column := range l.width {
			for i := 0; i < l.count && from <= column; i++ {
				if l.rows[i*l.width+column] != 0 {
					from = column + 1
				}
			}
			if column+1-from >= max(leastGap, l.gapTo-l.gapFrom) {
				l.gapFrom, l.gapTo = from, column+1
			}
		}
	}
}

// measure sets a row's slack, and returns its size with its error. A row that is exactly 0 has none.
func (s *system) measure(u int, row, reach []float64) float64 {
	size := 0.0
	for j, entry := range row {
		size += math.Abs(entry) * reach[j]
	}
	if size != 0 || s.errs[u] != 0 || slices.ContainsFunc(row, func(entry float64) bool { return entry != 0 }) {
		s.slack[u] = (s.errs[u]+s.gamma*size)*(1+s.gamma) + lp.Underflow
	}
	return size + s.slack[u]
}

// addProduct adds to each of count forms its factors times the rows of a level.
func addProduct(forms []float64, width int, factors []float64, count int, l level) {
	if l.gapFrom > 0 {
		addColumns(forms, width, factors, count, l, 0, l.gapFrom)
	}
	if l.gapTo < l.width {
		addColumns(forms, width, factors, count, l, l.gapTo, l.width)
	}
}

func addColumns(forms []float64, width int, factors []float64, count int, l level, from, to int) {
	product := kernel.Product[float64]{
		M: count, N: to - from, K: l.count,
		A: factors, ARow: l.count, AStep: 1,
		B: l.rows[from:], BRow: l.width,
		C: forms[from:], CRow: width, Start: forms[from:],
	}
	product.Run()
}

func resize[T any](s *[]T, n int) []T {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}
