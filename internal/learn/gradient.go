package learn

import "github.com/plica-nn/plica/internal/cpu/kernel"

// block is some units of one layer.
type block[T kernel.Float] struct {
	layer, unit, units int
	byInput            []T // its gradient, turned, if the layer reads features that are mostly zero
	byFeature          []T // the sums of weight × gradient, from which the scales learn
}

// turnForGradient turns what the blocks will read by rows, since their threads share the tile.
func (e *Engine[T]) turnForGradient(t *tile[T]) {
	for k, l := range t.layers {
		if k == 0 && e.layers[0].sparseInput {
			l.delta.byRow()
		} else {
			l.input.byRow()
		}
	}
}

type blockTask[T kernel.Float] struct{ *Engine[T] }

func (e blockTask[T]) Do(item, thread int) {
	b, p := &e.blocks[item], &e.pass
	s := &e.layers[b.layer]
	at, size := s.weights+b.unit*s.row, b.units*s.row
	var g []T
	if p.grad != nil {
		g = p.grad[at:][:size]
	} else {
		if len(e.scratch[thread]) < size {
			e.scratch[thread] = kernel.Make[T](size)
		}
		g = e.scratch[thread][:size]
	}
	tiles := e.tiles[:(len(p.rows)+tileRows-1)/tileRows]
	byBias := e.small[s.bias-e.biases+b.unit:][:b.units]
	for _, t := range tiles {
		e.sumBiases(byBias, t.layers[b.layer].delta, b.unit)
	}
	if b.byInput != nil {
		e.sumByInput(g, b, tiles, byBias)
	} else {
		e.sumByUnit(g, b, tiles)
	}
	if !p.last {
		return
	}
	if s.mask != nil {
		kernel.Mul(g, g, s.mask[b.unit*s.row:])
	}
	if clear(b.byFeature); b.byFeature != nil {
		for i := range b.units {
			kernel.MulAdd(b.byFeature, e.Params[at+i*s.row:], g[i*s.row:])
		}
	}
	if p.step != nil {
		p.step(at, g)
	}
}

func (e *Engine[T]) sumBiases(sums []T, delta *sheet[T], unit int) {
	t := delta.tile
	if !delta.hasRows {
		kernel.AddRowSums(sums, delta.lines[unit*t.width:], t.width, t.rows)
		return
	}
	(&kernel.Product[T]{M: 1, N: len(sums), K: t.rows, A: e.one[:], B: delta.rows[unit:], BRow: delta.stride, C: sums, Start: sums}).Run()
}

// sumByUnit has its vectors along the inputs, and skips the rows in which a unit is flat.
func (e *Engine[T]) sumByUnit(g []T, b *block[T], tiles []*tile[T]) {
	s := &e.layers[b.layer]
	inputs := min(kernel.Padded[T](s.inputs), s.row)
	for j := 0; j < inputs; j += panelWidth {
		for i, t := range tiles {
			l := &t.layers[b.layer]
			delta, rowStep, unitStep := l.delta.asIs()
			product := kernel.Product[T]{M: b.units, N: min(panelWidth, inputs-j), K: t.rows, A: delta[b.unit*unitStep:], ARow: unitStep, AStep: rowStep,
				B: l.input.byRow()[j:], BRow: l.input.stride, C: g[j:], CRow: s.row, SkipZeros: s.sparseDelta}
			if i > 0 || !e.pass.first {
				product.Start = product.C
			}
			product.Run()
		}
	}
}

// sumByInput has its vectors along the units, and skips the rows in which a feature is zero.
func (e *Engine[T]) sumByInput(g []T, b *block[T], tiles []*tile[T], byBias []T) {
	s, stride := &e.layers[0], kernel.Padded[T](b.units)
	for i, t := range tiles {
		delta := t.layers[0].delta
		product := kernel.Product[T]{M: s.inputs, N: stride, K: t.rows, A: t.features.byUnit(), ARow: t.width, AStep: 1,
			B: delta.byRow()[b.unit:], BRow: delta.stride, C: b.byInput, CRow: stride, SkipZeros: true}
		if i > 0 || !e.pass.first {
			product.Start = product.C
		}
		product.Run()
	}
	if !e.pass.last {
		return
	}
	if e.flights != nil {
		e.unsumFlights(b.byInput, stride, byBias)
	}
	kernel.Transpose(g, s.row, b.byInput, stride, s.inputs, b.units)
}

// sumScales uses that a column's scale acts as a factor on all of its weights.
func (e *Engine[T]) sumScales() {
	grad := e.small[e.scales-e.biases:]
	for i := range e.blocks {
		for j, v := range e.blocks[i].byFeature {
			grad[e.columnOf[j]] += v
		}
	}
	for column := range grad {
		grad[column] /= e.scale(column)
	}
}
