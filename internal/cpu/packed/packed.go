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
	units  int
	stride int // from one row to the next, if a tile goes through it by rows, and otherwise 0
}

// block is some neighbouring units: dense over a span of the inputs, or sparse.
type block[T kernel.Float] struct {
	span
	byUnit, byInput []T // the weights, and their transpose with rows padded to whole vectors
	sparse          *kernel.Sparse[T]
	stride          int       // of byInput
	skips           bool      // whether many of its inputs are zero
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
		p := packedLayer[T]{relu: l.All(op.ReLU), units: len(l.B())}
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
		p.chooseWay(k > 0 && n.layers[k-1].relu)
		n.layers, n.widest = append(n.layers, p), max(n.widest, p.units, p.stride)
	}
	return n, nil
}

// chooseWay lets a tile go by rows where that skips zeros, or readies it for a layer that will.
func (l *packedLayer[T]) chooseWay(afterReLU bool) {
	const fewInputs = 64 // Their weights stay in the first cache.
	pays := l.relu && kernel.SkipsZeros()
	for i := range l.blocks {
		b := &l.blocks[i]
		b.skips = afterReLU || b.ramps != nil
		pays = pays && b.dense && b.units >= kernel.NarrowestSkipping && (afterReLU || b.inputs <= fewInputs)
	}
	if last := &l.blocks[len(l.blocks)-1]; pays || last.ramps != nil {
		l.stride = kernel.Stride[T](last.unit + len(last.bias))
	}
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
	b.stride = kernel.Stride[T](s.units)
	b.byUnit, b.byInput = kernel.Make[T](s.units*s.inputs), kernel.Make[T](s.inputs*b.stride)
	for i := range s.units {
		for j, v := range l.A().Row(s.unit + i) {
			b.byUnit[i*s.inputs+j-s.input] = T(v)
		}
	}
	kernel.Transpose(b.byInput, b.stride, b.byUnit, s.inputs, s.units, s.inputs)
	return b
}

// Work returns the number of multiplications for one row.
func (n *Network[T]) Work() int { return n.work }
