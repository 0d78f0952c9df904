package learn

import (
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/op"
)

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
		if s.turned != nil {
			x, rowStep, unitStep := l.input.asIs()
			(&kernel.Product[T]{M: t.rows, N: kernel.Padded[T](s.units), K: s.inputs, A: x, ARow: rowStep, AStep: unitStep,
				B: s.turned, BRow: s.turnedRow, C: l.pre.writeByRow(), CRow: l.pre.stride,
				Offsets: s.turned[s.inputs*s.turnedRow:], ReLU: s.relu, SkipZeros: s.sparseInput}).Run()
		} else {
			(&kernel.Product[T]{M: s.units, N: t.width, K: s.inputs, A: e.Params[s.weights:], ARow: s.row, AStep: 1,
				B: l.input.byUnit(), BRow: t.width, C: l.pre.writeByUnit(), CRow: t.width, Bias: e.Params[s.bias:], ReLU: s.relu}).Run()
		}
		if l.post != l.pre {
			pre, post := l.pre.byUnit(), l.post.writeByUnit()
			for _, r := range s.runs {
				kernel.Activate(t.part(post, r), t.part(pre, r), e.function(r))
			}
		}
		if random != nil && e.drops(k) {
			e.dropout.apply(l.post.edit(), random)
		}
	}
}

// backward starts from the slopes by the outputs, which stand in the last layer's delta.
func (e *Engine[T]) backward(t *tile[T]) {
	clear(t.shapes)
	for k := len(e.layers) - 1; k >= 0; k-- {
		if !e.layers[k].relu || k == len(e.layers)-1 {
			e.backThroughActivations(t, k)
		}
		if k > 0 {
			e.backThroughWeights(t, k)
		}
	}
	e.backToEmbeddings(t)
}

func (e *Engine[T]) backThroughActivations(t *tile[T], k int) {
	pre, delta := t.layers[k].pre.byUnit(), t.layers[k].delta.editByUnit()
	for _, r := range e.layers[k].runs {
		if r.shape != 0 {
			e.learnShape(t, pre, delta, r)
		}
		kernel.MulSlope(t.part(delta, r), t.part(pre, r), e.function(r))
	}
}

// backThroughWeights goes through the ReLUs of the layer before too.
func (e *Engine[T]) backThroughWeights(t *tile[T], k int) {
	s, l := &e.layers[k], &t.layers[k]
	before, delta := &e.layers[k-1], t.layers[k-1].delta
	if s.backByRows {
		from, rowStep, unitStep := l.delta.asIs()
		p := kernel.Product[T]{M: t.rows, N: kernel.Padded[T](s.inputs), K: s.units, A: from, ARow: rowStep, AStep: unitStep,
			B: e.Params[s.weights:], BRow: s.row, C: delta.writeByRow(), CRow: delta.stride, SkipZeros: s.sparseDelta}
		if before.relu {
			p.Gate = l.input.byRow()
		}
		p.Run()
	} else {
		p := kernel.Product[T]{M: s.inputs, N: t.width, K: s.units, A: e.Params[s.weights:], ARow: 1, AStep: s.row,
			B: l.delta.byUnit(), BRow: t.width, C: delta.writeByUnit(), CRow: t.width}
		if before.relu {
			p.Gate = l.input.byUnit()
		}
		p.Run()
	}
	if e.pass.step != nil && e.drops(k-1) {
		kept := delta.edit()
		stretch(kept, kept, e.dropout.factor)
	}
}

// learnShape adds to the gradient of a learned activation's parameter.
func (e *Engine[T]) learnShape(t *tile[T], pre, delta []T, r run) {
	sum, slope, spare := t.line(t.shapes, r.shape-e.shapes), t.line(t.spare, 0), t.line(t.spare, 1)
	for unit := r.From; unit < r.To; unit++ {
		kernel.ParamSlope(slope, t.line(pre, unit), spare, e.function(r))
		kernel.MulAdd(sum, slope, t.line(delta, unit))
	}
}
