package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/op"
)

const reLU = op.ReLU

// tile takes some rows through the network. Its matrices have a line for each unit, and a column
// for each row. The columns past the last row hold leftovers, which nothing sums.
type tile[T kernel.Float] struct {
	rows, width int
	gathered    []T
	lines       []T // the rows of the data, turned, and after their numbers the other features
	layers      []tileLayer[T]
	shapes      []T // each row's part in the gradient of each learned activation
	embedded    []T // the slopes by the embeddings' features
	spare       []T // two lines
	loss        float64
	random      rand.PCG
}

type tileLayer[T kernel.Float] struct {
	pre, post []T // the same slice if the pre-activations are not needed again
	delta     []T // the loss's slope by the pre-activations
	panels    []T // the layer's input, turned back to a line for each row
}

func (e *Engine[T]) newTile() *tile[T] {
	lines := func(n int) []T { return kernel.Make[T](n * tileRows) }
	t := &tile[T]{
		gathered: lines(e.data.Width()), lines: lines(e.data.Width() - e.data.Numbers + e.layers[0].inputs),
		shapes: lines(e.scales - e.shapes), spare: lines(2), embedded: lines(len(e.embedded) * EmbeddingWidth),
	}
	for _, s := range e.layers {
		l := tileLayer[T]{pre: lines(s.units), delta: lines(s.units), panels: lines(s.inputs + panelWidth)}
		if l.post = l.pre; !s.relu && (len(s.runs) > 1 || s.runs[0].Func.Kind() != op.Identity) {
			l.post = lines(s.units)
		}
		t.layers = append(t.layers, l)
	}
	return t
}

func (t *tile[T]) line(matrix []T, i int) []T { return matrix[i*t.width:][:t.width] }

func (t *tile[T]) part(matrix []T, r run) []T { return matrix[r.From*t.width : r.To*t.width] }

// input returns what layer k reads.
func (e *Engine[T]) input(t *tile[T], k int) []T {
	if k > 0 {
		return t.layers[k-1].post
	}
	return t.lines[(e.data.Width()-e.data.Numbers)*t.width:]
}

// gather fetches the rows, and adds noise of the given size to their numbers.
func (e *Engine[T]) gather(t *tile[T], rows []int32, noise T, seed uint64) {
	t.rows, t.width = len(rows), kernel.Padded[T](len(rows))
	d, size := e.data, e.data.Width()
	kernel.Gather(t.gathered, d.Values, size, rows, rows[len(rows):cap(rows)]) // A batch is a part of the epoch's order.
	if t.rows < t.width {
		clear(t.lines[:size*t.width])
	}
	kernel.Transpose(t.lines, t.width, t.gathered, size, t.rows, size)
	x := e.input(t, 0)
	if noise != 0 {
		addNoise(x[:d.Numbers*t.width], noise, seed)
	}
	feature := e.gatherCategories(t, x, noise, seed)
	for i, r := range e.ramps {
		scale, slope := e.scale(r.Number), r.Slope()
		kernel.Ramp(t.line(x, feature+i), t.line(x, r.Number), scale*T(slope), scale*T(r.Low-slope*r.From), scale*T(r.Low), scale*T(r.High))
	}
	for j := 0; j < d.Numbers && e.learnsScales(); j++ {
		stretch(t.line(x, j), t.line(x, j), e.scale(j))
	}
}

func stretch[T kernel.Float](y, x []T, factor T) {
	kernel.Ramp(y, x, factor, 0, T(math.Inf(-1)), T(math.Inf(1)))
}

const noisePiece = 1 << 12

// normals is drawn once, since drawing would cost a small network more than its step.
var normals = sync.OnceValue(func() []float32 {
	random, pool := rand.New(rand.NewPCG(1, 2)), make([]float32, 4*noisePiece)
	for i := range pool {
		pool[i] = float32(random.NormFloat64())
	}
	return pool
})

// addNoise is for float32 only, as is every optimiser that takes batches.
func addNoise[T kernel.Float](x []T, size T, seed uint64) {
	var random rand.PCG
	random.Seed(seed, seed)
	for piece := range slices.Chunk(any(x).([]float32), noisePiece) {
		kernel.Axpy(piece, float32(size), normals()[random.Uint64()%(3*noisePiece):])
	}
}

func (e *Engine[T]) function(r run) op.Func {
	if r.shape == 0 {
		return r.Func
	}
	return r.Func.WithParam(float64(e.Params[r.shape]))
}

func (e *Engine[T]) funcs(runs []run) []op.Func {
	var funcs []op.Func
	for _, r := range runs {
		funcs = append(funcs, slices.Repeat([]op.Func{e.function(r)}, r.To-r.From)...)
	}
	return funcs
}

// forward drops units at random if it is given a source, as it is in a step.
func (e *Engine[T]) forward(t *tile[T], random *rand.PCG) {
	for k := range e.layers {
		s, l := &e.layers[k], &t.layers[k]
		(&kernel.Product[T]{M: s.units, N: t.width, K: s.inputs, A: e.Params[s.weights:], ARow: s.row, AStep: 1,
			B: e.input(t, k), BRow: t.width, C: l.pre, CRow: t.width, Bias: e.Params[s.bias:], ReLU: s.relu}).Run()
		for i := 0; i < len(s.runs) && !s.relu; i++ {
			kernel.Activate(t.part(l.post, s.runs[i]), t.part(l.pre, s.runs[i]), e.function(s.runs[i]))
		}
		if random != nil && e.drops(k) {
			e.dropout.apply(l.post[:s.units*t.width], random)
		}
	}
}

// backward starts from the slopes by the outputs, which stand in the last layer's delta.
func (e *Engine[T]) backward(t *tile[T]) {
	clear(t.shapes)
	for k := len(e.layers) - 1; k >= 0; k-- {
		s, l := &e.layers[k], &t.layers[k]
		for i := 0; i < len(s.runs) && (!s.relu || k == len(e.layers)-1); i++ {
			r := s.runs[i]
			if r.shape != 0 {
				e.learnShape(t, l, r)
			}
			kernel.MulSlope(t.part(l.delta, r), t.part(l.pre, r), e.function(r))
		}
		if k == 0 {
			e.backToEmbeddings(t)
			return
		}
		p := kernel.Product[T]{M: s.inputs, N: t.width, K: s.units, A: e.Params[s.weights:], ARow: 1, AStep: s.row,
			B: l.delta, BRow: t.width, C: t.layers[k-1].delta, CRow: t.width}
		if e.layers[k-1].relu {
			p.Gate = t.layers[k-1].post
		}
		p.Run()
		if e.pass.step != nil && e.drops(k-1) {
			kept := p.C[:p.M*p.N]
			stretch(kept, kept, e.dropout.factor)
		}
	}
}

// learnShape adds to the gradient of a learned activation's parameter.
func (e *Engine[T]) learnShape(t *tile[T], l *tileLayer[T], r run) {
	sum, slope, spare := t.line(t.shapes, r.shape-e.shapes), t.line(t.spare, 0), t.line(t.spare, 1)
	for unit := r.From; unit < r.To; unit++ {
		kernel.ParamSlope(slope, t.line(l.pre, unit), spare, e.function(r))
		kernel.MulAdd(sum, slope, t.line(l.delta, unit))
	}
}

// turnInputs fills the panels, which give the weights' gradient its vectors along the inputs.
func (e *Engine[T]) turnInputs(t *tile[T]) {
	for k := range e.layers {
		x, inputs := e.input(t, k), e.layers[k].inputs
		for j := 0; j < inputs; j += panelWidth {
			n := min(panelWidth, inputs-j)
			kernel.Transpose(t.layers[k].panels[j*tileRows:], kernel.Padded[T](n), x[j*t.width:], t.width, n, t.width)
		}
	}
}
