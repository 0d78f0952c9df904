package learn

import (
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// dropout silences units at random, and raises the others so that their mean stays as it is.
type dropout[T kernel.Float] struct {
	factor T
	pool   []T // zeros and factors, drawn once as the noise is
}

func newDropout[T kernel.Float](share float64) dropout[T] {
	if share == 0 {
		return dropout[T]{}
	}
	d := dropout[T]{factor: T(1 / (1 - share)), pool: make([]T, 2*noisePiece)}
	for i := int(share * float64(len(d.pool))); i < len(d.pool); i++ {
		d.pool[i] = d.factor
	}
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(d.pool), func(i, j int) { d.pool[i], d.pool[j] = d.pool[j], d.pool[i] })
	return d
}

func (d dropout[T]) apply(units []T, random *rand.PCG) {
	for piece := range slices.Chunk(units, noisePiece) {
		kernel.Mul(piece, piece, d.pool[random.Uint64()%noisePiece:])
	}
}

// drops is whether layer k has dropout. A dropped ReLU is one that is off, so the way back needs no mask.
func (e *Engine[T]) drops(k int) bool {
	return e.dropout.pool != nil && e.layers[k].relu && k < len(e.layers)-1
}
