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
	lines       []T       // the rows of the data, turned, and after their numbers the other features
	features    *sheet[T] // the end of those lines
	layers      []tileLayer[T]
	shapes      []T // each row's part in the gradient of each learned activation
	embedded    []T // the slopes by the embeddings' features
	spare       []T // two lines
	loss        float64
	random      rand.PCG
}

type tileLayer[T kernel.Float] struct {
	input     *sheet[T]
	pre, post *sheet[T] // the same if the pre-activations are not needed again
	delta     *sheet[T] // the loss's slope by the pre-activations
}

func (e *Engine[T]) newTile() *tile[T] {
	lines := func(n int) []T { return kernel.Make[T](n * tileRows) }
	t := &tile[T]{
		gathered: lines(e.data.Width()), lines: lines(e.data.Width() - e.data.Numbers + e.layers[0].inputs),
		shapes: lines(e.scales - e.shapes), spare: lines(2), embedded: lines(len(e.embedded) * EmbeddingWidth),
	}
	t.features = t.newSheet(e.layers[0].inputs)
	input := t.features
	for _, s := range e.layers {
		l := tileLayer[T]{input: input, pre: t.newSheet(s.units), delta: t.newSheet(s.units)}
		if l.post = l.pre; !s.relu && (len(s.runs) > 1 || s.runs[0].Func.Kind() != op.Identity) {
			l.post = t.newSheet(s.units)
		}
		t.layers, input = append(t.layers, l), l.post
	}
	return t
}

// outputs returns the last layer's lines.
func (t *tile[T]) outputs() []T { return t.layers[len(t.layers)-1].post.byUnit() }

// slopes returns the lines in which the way back starts.
func (t *tile[T]) slopes() []T { return t.layers[len(t.layers)-1].delta.writeByUnit() }

func (t *tile[T]) line(matrix []T, i int) []T { return matrix[i*t.width:][:t.width] }

func (t *tile[T]) part(matrix []T, r run) []T { return matrix[r.From*t.width : r.To*t.width] }

// gather fetches the rows, and adds noise of the given size to their numbers.
func (e *Engine[T]) gather(t *tile[T], rows []int32, noise T, seed uint64) {
	t.rows, t.width = len(rows), kernel.Padded[T](len(rows))
	d, size := e.data, e.data.Width()
	kernel.Gather(t.gathered, d.Values, size, rows, rows[len(rows):cap(rows)]) // A batch is a part of the epoch's order.
	if t.rows < t.width {
		clear(t.lines[:size*t.width])
	}
	kernel.Transpose(t.lines, t.width, t.gathered, size, t.rows, size)
	t.features.lines = t.lines[(size-d.Numbers)*t.width:]
	x := t.features.writeByUnit()
	if noise != 0 {
		addNoise(x[:d.Numbers*t.width], noise, seed)
	}
	feature := e.gatherCategories(t, x, noise, seed)
	if e.flights != nil {
		e.writeHats(t, x)
	} else {
		e.writeRamps(t, x, feature)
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
