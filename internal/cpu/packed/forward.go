package packed

import "github.com/plica-nn/plica/internal/cpu/kernel"

// TileRows returns the most rows that Forward takes at once.
func (n *Network[T]) TileRows() int {
	if n.widest > 1<<14 { // A full tile would not stay in any cache.
		return 4 * kernel.Lanes[T]()
	}
	return 64
}

// Scratch is the working memory of one call to Forward.
type Scratch[T kernel.Float] struct {
	next, last []T
	ramps      *rampScratch[T]
}

// NewScratch returns working memory for the network.
func (n *Network[T]) NewScratch() Scratch[T] {
	size := (n.widest + kernel.Lanes[T]()) * n.TileRows()
	s := Scratch[T]{next: kernel.Make[T](size), last: kernel.Make[T](size)}
	if n.summed {
		s.ramps = &rampScratch[T]{make([]int32, n.widest+1), make([]T, n.widest+1)}
	}
	return s
}

// take returns the memory that does not hold the latest tile.
func (s *Scratch[T]) take() []T {
	s.next, s.last = s.last, s.next
	return s.last
}

// tile is some units' values in some rows. One of its steps is 1, and in a single row both are.
type tile[T kernel.Float] struct {
	values            []T
	rows, units       int
	rowStep, unitStep int
}

// byUnit returns the tile with a line for each unit, padded to whole vectors.
func (x tile[T]) byUnit(s *Scratch[T]) tile[T] {
	if x.rows == 1 || x.unitStep > 1 {
		return x
	}
	y := tile[T]{s.take(), x.rows, x.units, 1, kernel.Padded[T](x.rows)}
	if y.unitStep > y.rows {
		clear(y.values[:y.units*y.unitStep])
	}
	kernel.Transpose(y.values, y.unitStep, x.values, x.rowStep, x.rows, x.units)
	return y
}

// Forward sets y to the outputs for the inputs x. Each holds the rows one after another.
func (n *Network[T]) Forward(y, x []T, rows int, s Scratch[T]) {
	inputs, outputs := len(x)/rows, len(y)/rows
	if 4*rows <= kernel.Lanes[T]() || rows == 1 {
		for r := range rows {
			copy(y[r*outputs:][:outputs], n.run(tile[T]{x[r*inputs:], 1, inputs, 1, 1}, &s).values)
		}
		return
	}
	out := n.run(tile[T]{x, rows, inputs, inputs, 1}, &s).byUnit(&s)
	kernel.Transpose(y, outputs, out.values, out.unitStep, outputs, rows)
}

func (n *Network[T]) run(x tile[T], s *Scratch[T]) tile[T] {
	for k := range n.layers {
		l := &n.layers[k]
		y := tile[T]{rows: x.rows, units: l.units, rowStep: l.stride, unitStep: 1}
		if l.stride == 0 {
			x = x.byUnit(s)
			y.rowStep, y.unitStep = 1, x.unitStep
		}
		y.values = s.take()
		for i := range l.blocks {
			l.blocks[i].run(&y, &x, l.relu, s.ramps)
		}
		for _, run := range l.runs {
			y = y.byUnit(s)
			units := y.values[run.From*y.unitStep : run.To*y.unitStep]
			kernel.Activate(units, units, run.Func)
		}
		x = y
	}
	return x
}

func (b *block[T]) run(y, x *tile[T], relu bool, s *rampScratch[T]) {
	from, to, width := x.values[b.input*x.unitStep:], y.values[b.unit*y.unitStep:], y.unitStep
	switch {
	case b.sparse != nil:
		b.sparse.MulAdd(to, x.values, b.bias, width, width, relu)
	case width > 1:
		(&kernel.Product[T]{M: b.units, N: width, K: b.inputs, A: b.byUnit, ARow: b.inputs, AStep: 1,
			B: from, BRow: width, C: to, CRow: width, Bias: b.bias, ReLU: relu}).Run()
	default: // The padding spills into the next block's units, which have yet to be written.
		p := kernel.Product[T]{M: x.rows, N: len(b.bias), K: b.inputs, A: from, ARow: x.rowStep, AStep: x.unitStep,
			B: b.byInput, BRow: b.stride, C: to, CRow: y.rowStep, Offsets: b.bias, ReLU: relu, SkipZeros: b.skips}
		if b.ramps != nil {
			b.ramps.sum(*y, *x, s)
			p.K, p.Start = b.ramps.starts[0], to
		}
		p.Run()
	}
}
