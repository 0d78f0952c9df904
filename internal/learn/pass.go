package learn

import (
	"context"
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// pass is the work in hand: some rows of a batch, and what to do with their gradient.
type pass[T kernel.Float] struct {
	rows        []int32
	share       float64
	first, last bool // whether the rows begin and end the batch
	noise       T
	seed        uint64

	outputs []T // where the outputs go, if they are all that is wanted
	done    int // the rows before these

	learn bool
	grad  []T                        // of the weights; nil if the batch fits in one pass and only step reads it
	step  func(at int, gradient []T) // takes the finished gradient of Params[at:]
}

// passTiles is enough for the threads, and few enough to stay in cache.
func (e *Engine[T]) passTiles() int { return max(4, e.threads) }

// Loss returns the mean loss of some rows, or NaN if ctx ends.
func (e *Engine[T]) Loss(ctx context.Context, rows []int32) float64 {
	e.pass = pass[T]{}
	return e.run(ctx, rows)
}

// Outputs returns the network's outputs for the rows, one row after another, or nil if ctx ends.
func (e *Engine[T]) Outputs(ctx context.Context, rows []int32) []T {
	e.pass = pass[T]{outputs: make([]T, len(rows)*e.layers[len(e.layers)-1].units)}
	e.run(ctx, rows)
	if e.pass.done < len(rows) {
		return nil
	}
	return e.pass.outputs
}

// Gradient is Loss, and also sets grad to the gradient by Params.
func (e *Engine[T]) Gradient(ctx context.Context, grad []T, rows []int32) float64 {
	e.pass = pass[T]{learn: true, grad: grad}
	loss := e.run(ctx, rows)
	copy(grad[e.biases:], e.small)
	return loss
}

func (e *Engine[T]) run(ctx context.Context, rows []int32) (loss float64) {
	const workForThreads = 1 << 21
	p, threads := &e.pass, e.threads
	if e.work*min(len(rows), e.passTiles()*tileRows) < workForThreads {
		threads = 1
	}
	p.share = 1 / float64(len(rows))
	clear(e.small)
	e.turnWeights()
	for p.first = true; len(rows) > 0; p.first = false {
		if !p.first && ctx.Err() != nil {
			return math.NaN()
		}
		n := min(len(rows), e.passTiles()*tileRows)
		p.rows, rows, p.last = rows[:n], rows[n:], n == len(rows)
		count := (n + tileRows - 1) / tileRows
		for len(e.tiles) < count {
			e.tiles = append(e.tiles, e.newTile())
		}
		e.loop.Run(threads, count, tileTask[T]{e})
		for _, t := range e.tiles[:count] {
			loss += t.loss
			if p.learn {
				kernel.AddRowSums(e.small[e.shapes-e.biases:e.scales-e.biases], t.shapes, t.width, t.rows)
				e.sumEmbeddings(t)
			}
		}
		p.seed += uint64(count)
		p.done += n
		if p.learn {
			e.loop.Run(threads, len(e.blocks), blockTask[T]{e})
		}
	}
	if p.learn && e.learnsScales() {
		e.sumScales()
	}
	return loss
}

type tileTask[T kernel.Float] struct{ *Engine[T] }

func (e tileTask[T]) Do(item, _ int) {
	t, p := e.tiles[item], &e.pass
	e.gather(t, p.rows[item*tileRows:min((item+1)*tileRows, len(p.rows))], p.noise, p.seed+uint64(item))
	if p.step == nil {
		e.forward(t, nil)
	} else {
		t.random.Seed(p.seed, uint64(item))
		e.forward(t, &t.random)
	}
	if p.outputs != nil {
		outputs := e.layers[len(e.layers)-1].units
		to := p.outputs[(p.done+item*tileRows)*outputs:]
		kernel.Transpose(to, outputs, t.outputs(), t.width, outputs, t.rows)
		return
	}
	if e.compare(t, p.share); p.learn {
		e.backward(t)
		e.turnForGradient(t)
	}
}
