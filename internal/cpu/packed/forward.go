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
	given tile[T]
	tiles [2]tile[T]
	ramps rampScratch[T]
}

// NewScratch returns working memory for the network.
func (n *Network[T]) NewScratch() *Scratch[T] {
	s := new(Scratch[T])
	for i := range s.tiles {
		s.tiles[i].values = kernel.Make[T]((n.widest + kernel.Lanes[T]()) * n.TileRows())
	}
	if n.summed {
		s.ramps = rampScratch[T]{make([]int32, n.widest+1), make([]T, n.widest+1)}
	}
	return s
}

// tile is some units' values in some rows. One of its steps is 1, and in a single row that of the units is.
type tile[T kernel.Float] struct {
	values            []T
	rows, units       int
	rowStep, unitStep int
}

func (t *tile[T]) shape(rows, units, rowStep, unitStep int) *tile[T] {
	t.rows, t.units, t.rowStep, t.unitStep = rows, units, rowStep, unitStep
	return t
}

// beside returns a tile that is not x.
func (s *Scratch[T]) beside(x *tile[T]) *tile[T] {
	if x == &s.tiles[0] {
		return &s.tiles[1]
	}
	return &s.tiles[0]
}

// byUnit returns x with a line for each unit, padded to whole vectors.
func (s *Scratch[T]) byUnit(x *tile[T]) *tile[T] {
	if x.rows == 1 || x.unitStep > 1 {
		return x
	}
	y := s.beside(x).shape(x.rows, x.units, 1, kernel.Padded[T](x.rows))
	if y.unitStep > y.rows {
		clear(y.values[:y.units*y.unitStep])
	}
	kernel.Transpose(y.values, y.unitStep, x.values, x.rowStep, x.rows, x.units)
	return y
}

// Forward sets y to the outputs for the inputs x. Each holds the rows one after another.
func (n *Network[T]) Forward(y, x []T, rows int, s *Scratch[T]) {
	inputs, outputs := len(x)/rows, len(y)/rows
	if 4*rows <= kernel.Lanes[T]() || rows == 1 {
		for r := range rows {
			s.given.values = x[r*inputs:]
			copy(y[r*outputs:][:outputs], n.run(s.given.shape(1, inputs, inputs, 1), s).values)
		}
	} else {
		s.given.values = x
		out := s.byUnit(n.run(s.given.shape(rows, inputs, inputs, 1), s))
		kernel.Transpose(y, outputs, out.values, out.unitStep, outputs, rows)
	}
	s.given.values = nil // It is the caller's.
}

func (n *Network[T]) run(x *tile[T], s *Scratch[T]) *tile[T] {
	for k := range n.layers {
		l := &n.layers[k]
		rowStep, unitStep := l.stride, 1
		if l.stride == 0 {
			x = s.byUnit(x)
			rowStep, unitStep = 1, x.unitStep
		}
		y := s.beside(x).shape(x.rows, l.units, rowStep, unitStep)
		for i := range l.blocks {
			l.blocks[i].run(y, x, l.relu, &s.ramps)
		}
		for _, run := range l.runs {
			y = s.byUnit(y)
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
		p := &kernel.Product[T]{M: x.rows, N: len(b.bias), K: b.inputs, A: from, ARow: x.rowStep, AStep: x.unitStep,
			B: b.byInput, BRow: b.stride, C: to, CRow: y.rowStep, Offsets: b.bias, ReLU: relu, SkipZeros: b.skips}
		if b.ramps != nil {
			b.ramps.sum(y, x, s)
			p.K, p.Start = b.ramps.starts[0], to
		}
		p.Run()
	}
}
