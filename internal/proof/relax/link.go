package relax

import (
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// link is the weights by which a block's units read some columns of an earlier block.
type link struct {
	source   int // the block
	from, to int // its columns
	single   matrix[float32]
	double   matrix[float64]
	forward  matrix[float32] // the transpose
}

// matrix is dense with its rows a stride apart, or else lists the entries of each row.
type matrix[T kernel.Float] struct {
	rows, cols, stride int
	values             []T
	starts, columns    []int32
}

// entry is a weight in a unit's row.
type entry struct {
	column int
	weight float64
}

// sparseBelow is the share of non-zeros below which plain Go beats the dense vector kernels.
const sparseBelow = 1.0 / 24

// connect sets a block's links and biases.
func (n *Network) connect(b *block) {
	type extent struct{ from, to, entries int }
	extents := map[int]*extent{}
	rows, scratch := make([][]entry, b.count), make([]float64, n.firstUnit)
	for i := range rows {
		rows[i] = n.row(b.from+i, scratch)
		for rest := rows[i]; len(rest) > 0; {
			source := n.units[rest[0].column].block
			part := within(rest, 0, n.blocks[source].to)
			if extents[source] == nil {
				extents[source] = &extent{from: n.width}
			}
			e := extents[source]
			e.from, e.to = min(e.from, part[0].column), max(e.to, part[len(part)-1].column+1)
			e.entries += len(part)
			rest = rest[len(part):]
		}
	}
	for source, e := range extents {
		l := link{source: source, from: e.from - e.from%kernel.Chunk, to: wholeChunks(e.to)}
		if float64(e.entries) < sparseBelow*float64(b.count*(l.to-l.from)) {
			l.setSparse(rows)
			b.weights += int(float64(e.entries) / sparseBelow)
		} else {
			l.setDense(rows, b.to-b.from)
			b.weights += b.count * (l.to - l.from)
		}
		b.links = append(b.links, l)
	}
	n.weights += b.weights
	slices.SortFunc(b.links, func(k, l link) int { return k.source - l.source })
}

// within returns the entries of a row in the columns from to to−1.
func within(row []entry, from, to int) []entry {
	compare := func(e entry, column int) int { return e.column - column }
	first, _ := slices.BinarySearchFunc(row, from, compare)
	end, _ := slices.BinarySearchFunc(row, to, compare)
	return row[first:end]
}

// row returns the weights of the unit in a column, in order, and sets its bias. Constants go into the
// bias, and features into the columns of their axes. The scratch is zero before and after.
func (n *Network) row(column int, scratch []float64) []entry {
	node := &n.nodes[n.units[column].node]
	row, bias := make([]entry, 0, len(node.Sources)), node.Bias
	add := func(column int, weight float64) {
		if scratch[column] == 0 && weight != 0 {
			row = append(row, entry{column: column})
		}
		scratch[column] += weight
	}
	for i, source := range node.Sources {
		s, w := &n.forms[source], node.Weights[i]
		switch s.role {
		case relaxed:
			row = append(row, entry{s.column, w})
		case bent:
			first := n.Axes[n.homes[s.input].axis].Column
			n.addTable(add, first, w, n.tables[int(source)], &bias)
		case straight:
			bias += w * s.ends[0].Lo
			n.addStraight(add, w, s)
		default:
			bias += w * s.centre
		}
	}
	for k := range row {
		if e := &row[k]; e.column < n.firstUnit {
			e.weight, scratch[e.column] = scratch[e.column], 0
		}
	}
	n.bias[column] = bias
	row = slices.DeleteFunc(row, func(e entry) bool { return e.weight == 0 })
	slices.SortFunc(row, func(d, e entry) int { return d.column - e.column })
	return row
}

// addTable adds a multiple of a bent feature, less its first value, which goes into the bias.
func (n *Network) addTable(add func(int, float64), first int, w float64, table []float64, bias *float64) {
	*bias += w * table[0]
	if first < n.plain { // Its kinks were too near the ends to count.
		add(first, w*(table[1]-table[0]))
		return
	}
	for k, value := range table {
		add(first+k, w*(value-table[0]))
	}
}

// addStraight adds a multiple of a straight feature, less its value at the lower end.
func (n *Network) addStraight(add func(int, float64), w float64, s *form) {
	home := n.homes[s.input]
	x, rise := &n.Axes[home.axis], w*(s.ends[1].Lo-s.ends[0].Lo)
	if x.Number < 0 || x.IsPlain() {
		add(x.Column+home.station, rise)
		return
	}
	for k, place := range x.Knots {
		add(x.Column+k, rise*place)
	}
	if len(x.Levels) > 0 {
		add(x.Column+len(x.Knots), w*(s.ends[2].Lo-s.ends[0].Lo))
	}
}

func newDense[T kernel.Float](rows, cols int) matrix[T] {
	stride := cols | kernel.Chunk // An odd number of cache lines spreads a column over the cache.
	return matrix[T]{rows: rows, cols: cols, stride: stride, values: kernel.Make[T](rows * stride)}
}

func (l *link) setDense(rows [][]entry, padded int) {
	cols := l.to - l.from
	l.single, l.double = newDense[float32](len(rows), cols), newDense[float64](len(rows), cols)
	for i, row := range rows {
		for _, e := range within(row, l.from, l.to) {
			at := i*l.single.stride + e.column - l.from
			l.single.values[at], l.double.values[at] = float32(e.weight), e.weight
		}
	}
	l.forward = newDense[float32](cols, padded)
	kernel.Transpose(l.forward.values, l.forward.stride, l.single.values, l.single.stride, len(rows), cols)
}

func (l *link) setSparse(rows [][]entry) {
	l.double = matrix[float64]{rows: len(rows), cols: l.to - l.from, starts: []int32{0}}
	m := &l.double
	for _, row := range rows {
		for _, e := range within(row, l.from, l.to) {
			m.columns, m.values = append(m.columns, int32(e.column-l.from)), append(m.values, e.weight)
		}
		m.starts = append(m.starts, int32(len(m.values)))
	}
	l.single = matrix[float32]{rows: m.rows, cols: m.cols, starts: m.starts, columns: m.columns}
	for _, weight := range m.values {
		l.single.values = append(l.single.values, float32(weight))
	}
}

// addProduct adds to each lane of out that lane of in times the matrix. If few is set, nearly all of in
// is zero.
func (m *matrix[T]) addProduct(out, in []T, lanes, stride int, few bool) {
	if m.starts == nil && !few {
		// Every lane uses a panel of the matrix while it is in the first cache.
		panel := 4 * kernel.Lanes[T]()
		if lanes <= 6 {
			panel = m.cols
		}
		for j := 0; j < m.cols; j += panel {
			p := kernel.Product[T]{
				M: lanes, N: min(panel, m.cols-j), K: m.rows, A: in, ARow: stride, AStep: 1,
				B: m.values[j:], BRow: m.stride, C: out[j:], Start: out[j:], CRow: stride,
			}
			p.Run()
		}
		return
	}
	for r := range lanes {
		sums := out[r*stride:][:m.cols]
		for i, factor := range in[r*stride:][:m.rows] {
			switch {
			case factor == 0:
			case m.starts == nil:
				kernel.Axpy(sums, factor, m.values[i*m.stride:])
			default:
				for k := m.starts[i]; k < m.starts[i+1]; k++ {
					sums[m.columns[k]] += factor * m.values[k]
				}
			}
		}
	}
}

// addArguments adds what a link gives to the arguments z of its block, from the values y.
func (l *link) addArguments(z, y []float32, lanes, stride int) {
	m := &l.single
	if m.starts == nil {
		l.forward.addProduct(z, y[l.from:], lanes, stride, l.source == stationBlock)
		return
	}
	for r := range lanes {
		values := y[r*stride+l.from:][:m.cols]
		for i := range m.rows {
			var sum float32
			for k := m.starts[i]; k < m.starts[i+1]; k++ {
				sum += m.values[k] * values[m.columns[k]]
			}
			z[r*stride+i] += sum
		}
	}
}

// preactivate sets a block's arguments, without the biases, in each lane.
func (b *block) preactivate(z, y []float32, lanes, stride int) {
	for r := range lanes {
		clear(z[r*stride:][b.from:b.to])
	}
	for k := range b.links {
		b.links[k].addArguments(z[b.from:], y, lanes, stride)
	}
}
