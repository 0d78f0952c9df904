package learn

import (
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/cpu/parallel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

const (
	tileRows   = 64
	panelWidth = 256 // inputs of a layer whose gradient is summed together
	blockUnits = 96
)

// Engine holds one network's parameters and the memory to train them. One goroutine uses it at a time.
type Engine[T kernel.Float] struct {
	// Params has every layer's weights, then the biases, the embeddings and the activations'
	// parameters, then the columns' scales. In float64 it has no gaps.
	Params []T

	data           *Data[T]
	ramps          []Ramp
	flights        []flight // nil unless hats stand in for the ramps
	lows           []T      // of the ramps, scaled
	loss           Loss
	layers         []span[T]
	embedded       []embedding
	biases, tables int   // where those start in Params
	shapes         int   // likewise
	scales         int   // likewise, and len(Params) if there are none
	columnOf       []int // of each feature
	gains          []T   // likewise
	work, threads  int
	dropout        dropout[T]
	signs          []signRun[T]
	caps           []Cap

	tiles   []*tile[T]
	blocks  []block[T]
	scratch [][]T // a block's gradient, for each thread
	small   []T   // the gradient of Params[biases:]
	one     [1]T
	loop    parallel.Loop
	pass    pass[T]
}

// span places a layer in Params.
type span[T kernel.Float] struct {
	inputs, units int
	weights, row  int
	bias          int
	runs          []run
	relu          bool // applied inside the products
	mask          []T  // nil if every weight learns

	sparseDelta bool // whether its units are often flat, so that many slopes by them are zero
	sparseInput bool // whether many of its inputs are zero
	turned      []T  // nil unless it goes by rows: its weights with a row for each input, and then its biases
	backByRows  bool
	turnedRow   int
}

type run struct {
	layer.Run
	shape int // where its learned parameter is, or 0
}

// New returns an engine that starts from the weights of net.
func New[T kernel.Float](data *Data[T], net Net, loss Loss, threads int) *Engine[T] {
	e := &Engine[T]{data: data, ramps: net.Ramps, loss: loss, threads: threads, scratch: make([][]T, threads), one: [1]T{1}}
	e.dropout = newDropout[T](net.Dropout)
	e.layOut(net)
	for k, l := range net.Layers {
		e.load(&e.layers[k], l, net.KeepZeros)
		e.layers[k].sparseInput = k > 0 && e.layers[k-1].relu
	}
	e.loadEmbeddings(net)
	e.chooseWays()
	e.cutBlocks()
	for i := e.scales; i < len(e.Params); i++ {
		e.Params[i] = 1
	}
	e.loadConstraints(net)
	return e
}

func (e *Engine[T]) cutBlocks() {
	for k, s := range e.layers {
		for unit := 0; unit < s.units; unit += blockUnits {
			b := block[T]{layer: k, unit: unit, units: min(blockUnits, s.units-unit)}
			if k == 0 && e.learnsScales() {
				b.byFeature = kernel.Make[T](s.inputs)
			}
			if k == 0 && s.sparseInput {
				b.byInput = kernel.Make[T](s.inputs * kernel.Padded[T](b.units))
			}
			e.blocks = append(e.blocks, b)
		}
	}
	// With the largest first, the threads finish together.
	slices.SortStableFunc(e.blocks, func(a, b block[T]) int {
		return b.units*e.layers[b.layer].inputs - a.units*e.layers[a.layer].inputs
	})
}

func (e *Engine[T]) layOut(net Net) {
	size := 0
	for _, l := range net.Layers {
		s := span[T]{inputs: l.A().Cols(), units: l.A().Rows(), weights: size}
		s.row = s.inputs
		if isSingle[T]() && s.inputs >= kernel.NarrowestSkipping {
			s.row = kernel.Stride[T](s.inputs)
		}
		size, e.work = size+s.units*s.row, e.work+s.units*s.inputs
		e.layers = append(e.layers, s)
	}
	e.biases = size
	for k := range e.layers {
		e.layers[k].bias, size = size, size+e.layers[k].units
	}
	e.tables = size
	size = e.layOutCategories(net, size)
	e.shapes = size
	for k, l := range net.Layers {
		for _, units := range l.Runs() {
			r := run{Run: units}
			if r.Func.Learnable() {
				r.shape, size = size, size+1
			}
			e.layers[k].runs = append(e.layers[k].runs, r)
		}
	}
	if e.scales = size; net.LearnScales {
		size += e.data.Numbers + len(e.data.Levels)
	}
	e.Params, e.small = kernel.Make[T](size), kernel.Make[T](size-e.biases)
	for _, r := range e.ramps {
		e.columnOf, e.gains = append(e.columnOf, r.Number), append(e.gains, 1)
	}
}

func (e *Engine[T]) load(s *span[T], l layer.Layer, keepZeros bool) {
	s.relu = l.All(reLU)
	if keepZeros && l.A().IsSparse() && l.A().NonZeros() > 0 {
		s.mask = kernel.Make[T](s.units * s.row)
	}
	for i, bias := range l.B() {
		e.Params[s.bias+i] = T(bias)
		for j, v := range l.A().Row(i) {
			if e.Params[s.weights+i*s.row+j] = T(v); s.mask != nil {
				s.mask[i*s.row+j] = 1
			}
		}
	}
	for _, r := range s.runs {
		s.sparseDelta = s.sparseDelta || slices.ContainsFunc(r.Func.Pieces(), func(p op.Piece) bool { return p.Slope == 0 })
		if p, _ := r.Func.Params(); r.shape != 0 {
			e.Params[r.shape] = T(p)
		}
	}
}

// Weights returns how many of Params, from the start, are weights: those that a decay acts on.
func (e *Engine[T]) Weights() int { return e.biases }

// Layers returns the network as it is now, with the scales and gains folded in. It fails on a weight that is not finite.
func (e *Engine[T]) Layers() ([]layer.Layer, error) {
	layers := make([]layer.Layer, len(e.layers))
	for k, s := range e.layers {
		a, b := make([]float64, s.units*s.inputs), make([]float64, s.units)
		for i := range b {
			b[i] = float64(e.Params[s.bias+i])
			for j, v := range e.Params[s.weights+i*s.row:][:s.inputs] {
				if k == 0 {
					v *= e.scale(e.columnOf[j]) * e.gains[j]
				}
				a[i*s.inputs+j] = float64(v)
			}
		}
		var err error
		if layers[k], err = layer.FromDense(s.inputs, a, b, e.funcs(s.runs)...); err != nil {
			return nil, err
		}
	}
	return layers, nil
}

// Net returns the layers and the embeddings as they are now.
func (e *Engine[T]) Net() (Net, error) {
	layers, err := e.Layers()
	return Net{Layers: layers, Ramps: e.ramps, Embeddings: e.embeddings()}, err
}

func (e *Engine[T]) learnsScales() bool { return e.scales < len(e.Params) }

func (e *Engine[T]) scale(column int) T {
	if !e.learnsScales() {
		return 1
	}
	return e.Params[e.scales+column]
}
