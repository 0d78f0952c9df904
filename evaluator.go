package plica

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/cpu/packed"
	"github.com/plica-nn/plica/internal/cpu/parallel"
	"github.com/plica-nn/plica/internal/graph"
)

// Evaluator predicts with a compiled model in float32 or float64.
// It is safe for concurrent use, and allocates nothing for each call.
// On one machine, a row's outputs do not depend on the other rows or on the threads.
type Evaluator[T float32 | float64] struct {
	graph        *graph.Graph
	net          *packed.Network[T]
	threads      int
	encodes      bool // whether a finite row needs any work before the network
	decodes      bool
	calls, tiles sync.Pool // of *call[T] and *tile[T]

	differentiators             sync.Pool  // of *rowDifferentiator
	predicting, differentiating rowWork[T] // bound once, since binding a method allocates
}

// rowWork fills out for the rows of in from one index up to another.
type rowWork[T float32 | float64] func(out, in []T, from, to int) error

const workPerShare = 1 << 21 // about 50 µs, below which a second thread does not pay

// Compile packs a model's weights for the vector kernels. A large call to the evaluator is shared
// among at most the given number of threads, and 0 means all of them.
// In float32 it is an error if a weight is too large for that type.
func Compile[T float32 | float64](m *Model, threads int) (*Evaluator[T], error) {
	if m == nil || m.net == nil {
		return nil, errors.New("there is no model")
	}
	g := graph.Of(m)
	net, err := packed.New[T](graph.Layers(g.Network), len(m.Requirements()) > 0)
	if err != nil {
		return nil, err
	}
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	e := &Evaluator[T]{graph: g, net: net, threads: threads, encodes: g.Encodes(), decodes: g.Decodes()}
	e.calls.New = func() any { return &call[T]{} }
	e.differentiators.New = func() any { return newRowDifferentiator(g) }
	e.predicting, e.differentiating = e.predictRows, e.differentiateRows
	e.tiles.New = func() any { return &tile[T]{make([]T, net.TileRows()*m.net.Inputs()), net.NewScratch()} }
	return e, nil
}

// Predict reads rows from in, one after another with a value for each [Input], and writes their
// outputs to out in the same way. The two must not overlap.
// A row that [Model.Encode] would refuse is an error, and leaves out unspecified.
// Where the arithmetic overflows T, an output is infinite or NaN.
func (e *Evaluator[T]) Predict(out, in []T) error {
	inputs, outputs := len(e.graph.Columns), len(e.graph.Outputs)
	rows := len(in) / inputs
	if len(in) != rows*inputs || len(out) != rows*outputs {
		return fmt.Errorf("the model maps rows of %d to rows of %d, but in has %d values and out has %d", inputs, outputs, len(in), len(out))
	}
	share := (1 + workPerShare/(e.net.Work()*e.net.TileRows())) * e.net.TileRows()
	return e.spread(e.predicting, out, in, rows, share)
}

// spread gives the threads a share of the rows at a time.
func (e *Evaluator[T]) spread(work rowWork[T], out, in []T, rows, share int) error {
	if e.threads == 1 || rows <= share {
		return work(out, in, 0, rows)
	}
	c := e.calls.Get().(*call[T])
	defer e.calls.Put(c)
	c.work = work
	c.out, c.in, c.rows, c.share, c.failed = out, in, rows, share, rows
	c.loop.Run(e.threads, (rows+share-1)/share, c)
	err := c.err
	c.out, c.in, c.err = nil, nil, nil
	return err
}

// call is work that threads share.
type call[T float32 | float64] struct {
	work        rowWork[T]
	loop        parallel.Loop
	out, in     []T
	rows, share int

	mu     sync.Mutex
	failed int // the first row of the share that err comes from
	err    error
}

func (c *call[T]) Do(item, _ int) {
	from := item * c.share
	if err := c.work(c.out, c.in, from, min(from+c.share, c.rows)); err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if from < c.failed {
			c.failed, c.err = from, err
		}
	}
}

type tile[T float32 | float64] struct {
	encoded []T
	scratch *packed.Scratch[T]
}

func (e *Evaluator[T]) predictRows(out, in []T, from, to int) error {
	t := e.tiles.Get().(*tile[T])
	defer e.tiles.Put(t)
	g := e.graph
	inputs, width, outputs := len(g.Columns), len(g.Features), len(g.Outputs)
	for ; from < to; from += e.net.TileRows() {
		rows := min(e.net.TileRows(), to-from)
		x, y := in[from*inputs:][:rows*inputs], out[from*outputs:][:rows*outputs]
		if e.encodes || !sumIsFinite(x) {
			for r := range rows {
				if err := graph.EncodeRow(g, t.encoded[r*width:], x[r*inputs:]); err != nil {
					return fmt.Errorf("row %d: %w", from+r, err)
				}
			}
			x = t.encoded[:rows*width]
		}
		e.net.Forward(y, x, rows, t.scratch)
		for r := 0; e.decodes && r < rows; r++ {
			graph.DecodeRow(g, y[r*outputs:][:outputs])
		}
	}
	return nil
}

// sumIsFinite is a quick way to know that every value is.
func sumIsFinite[T float32 | float64](values []T) bool {
	var sum [1]T
	kernel.AddRowSums(sum[:], values, 0, len(values))
	return allFinite(float64(sum[0]))
}
