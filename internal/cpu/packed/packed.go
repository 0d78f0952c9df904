package packed

import (
	"fmt"
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Network is immutable, and so safe for concurrent use.
type Network[T kernel.Float] struct {
	layers []packedLayer[T]
	widest int
	work   int
	summed bool // whether any block has ramps
}

type packedLayer[T kernel.Float] struct {
	blocks []block[T]
	relu   bool        // applied in the product
	runs   []layer.Run // applied after it
}

// block is some neighbouring units: dense over a span of the inputs, or sparse.
type block[T kernel.Float] struct {
	span
	byUnit, byInput []T // the weights, and their transpose with rows padded to whole vectors
	sparse          *kernel.Sparse[T]
	bias            []T       // padded too
	ramps           *ramps[T] // or nil
}

// New packs the layers. It fails if a weight is too large for T. With inOrder, every unit adds its
// terms one by one, which keeps a trend to the last bit.
func New[T kernel.Float](layers []layer.Layer, inOrder bool) (*Network[T], error) {
	n := &Network[T]{widest: layers[0].A().Cols()}
	for k, l := range layers {
		for i, bias := range l.B() {
			_, row := l.A().Stored(i)
			if v := largest(bias, row); math.IsInf(float64(T(v)), 0) {
				return nil, fmt.Errorf("layer %d has the weight %v, which is too large for %T", k+1, v, T(0))
			}
			n.work += len(row) + 1
		}
		p := packedLayer[T]{relu: l.All(op.ReLU)}
		if !p.relu {
			p.runs = l.Runs()
		}
		for _, s := range spans(l.A()) {
			p.blocks = append(p.blocks, pack[T](l, s))
		}
		if k > 0 && !inOrder && !l.A().IsSparse() {
			if starts := flights(layers[k-1]); starts != nil {
				p.blocks[0].takeRamps(starts)
				n.summed = true
			}
		}
		n.layers, n.widest = append(n.layers, p), max(n.widest, len(l.B()))
	}
	return n, nil
}

func largest(v float64, others []float64) float64 {
	for _, other := range others {
		if math.Abs(other) > math.Abs(v) {
			v = other
		}
	}
	return v
}

func pack[T kernel.Float](l layer.Layer, s span) block[T] {
	b := block[T]{span: s, bias: kernel.Make[T](kernel.Padded[T](s.units))}
	for i := range s.units {
		b.bias[i] = T(l.B()[s.unit+i])
	}
	if !s.dense {
		b.sparse = new(kernel.Sparse[T])
		for i := range s.units {
			columns, values := l.A().Stored(s.unit + i)
			row := make([]T, len(values))
			for k, v := range values {
				row[k] = T(v)
			}
			b.sparse.AppendRow(columns, row)
		}
		return b
	}
	b.byUnit, b.byInput = kernel.Make[T](s.units*s.inputs), kernel.Make[T](s.inputs*len(b.bias))
	for i := range s.units {
		for j, v := range l.A().Row(s.unit + i) {
			b.byUnit[i*s.inputs+j-s.input] = T(v)
		}
	}
	kernel.Transpose(b.byInput, len(b.bias), b.byUnit, s.inputs, s.units, s.inputs)
	return b
}

// Work returns the number of multiplications for one row.
func (n *Network[T]) Work() int { return n.work }

// TileRows returns the most rows that Forward takes at once.
func (n *Network[T]) TileRows() int {
	if n.widest > 1<<14 { // A full tile would not stay in any cache.
		return 4 * kernel.Lanes[T]()
	}
	return 64
}

// Scratch is the working memory of one call to Forward.
type Scratch[T kernel.Float] struct {
	from, to []T
	ramps    *rampScratch[T]
}

// NewScratch returns working memory for the network.
func (n *Network[T]) NewScratch() Scratch[T] {
	size := (n.widest + kernel.Lanes[T]()) * n.TileRows()
	s := Scratch[T]{from: kernel.Make[T](size), to: kernel.Make[T](size)}
	if n.summed {
		s.ramps = &rampScratch[T]{make([]int32, n.widest+1), make([]T, n.widest+1), kernel.Make[T](size)}
	}
	return s
}

// Forward sets y to the outputs for the inputs x. Each holds the rows one after another.
func (n *Network[T]) Forward(y, x []T, rows int, s Scratch[T]) {
	inputs, outputs := len(x)/rows, len(y)/rows
	if 4*rows <= kernel.Lanes[T]() || rows == 1 {
		for r := range rows {
			copy(y[r*outputs:][:outputs], n.run(x[r*inputs:][:inputs], 1, s))
		}
		return
	}
	width := kernel.Padded[T](rows)
	if width > rows {
		clear(s.from[:inputs*width])
	}
	kernel.Transpose(s.from, width, x, inputs, rows, inputs)
	kernel.Transpose(y, outputs, n.run(s.from, width, s), width, outputs, rows)
}

// run takes a tile with the given number of columns through the layers.
func (n *Network[T]) run(x []T, width int, s Scratch[T]) []T {
	for k := range n.layers {
		l, y := &n.layers[k], s.to
		for i := range l.blocks {
			l.blocks[i].run(y, x, width, l.relu, s.ramps)
		}
		for _, run := range l.runs {
			units := y[run.From*width : run.To*width]
			kernel.Activate(units, units, run.Func)
		}
		x, s.from, s.to = y, s.to, s.from
	}
	return x
}

func (b *block[T]) run(y, x []T, width int, relu bool, s *rampScratch[T]) {
	y = y[b.unit*width:]
	switch {
	case b.sparse != nil:
		b.sparse.MulAdd(y, x, b.bias, width, width, relu)
	case b.ramps != nil:
		b.ramps.sum(y, x, b.units, width, s)
		(&kernel.Product[T]{M: b.units, N: width, K: b.ramps.starts[0], A: b.byUnit, ARow: b.inputs, AStep: 1,
			B: x, BRow: width, C: y, CRow: width, Start: y, ReLU: relu}).Run()
	case width == 1: // The padding spills into the next block's units, which have yet to be written.
		(&kernel.Product[T]{M: 1, N: len(b.bias), K: b.inputs, A: x[b.input:], AStep: 1,
			B: b.byInput, BRow: len(b.bias), C: y, Start: b.bias, ReLU: relu}).Run()
	default:
		(&kernel.Product[T]{M: b.units, N: width, K: b.inputs, A: b.byUnit, ARow: b.inputs, AStep: 1,
			B: x[b.input*width:], BRow: width, C: y, CRow: width, Bias: b.bias, ReLU: relu}).Run()
	}
}
