package learn

import (
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// EmbeddingWidth is the number of features that a category has in place of its levels, if it is
// embedded. A row then costs the same however many levels there are.
const EmbeddingWidth = 4

// embedding places an embedded category among the features, and its table in Params.
type embedding struct{ category, feature, table int }

// layOutCategories puts the embeddings in Params from the given place on, and returns where they end.
func (e *Engine[T]) layOutCategories(net Net, at int) int {
	for j := range e.data.Numbers {
		e.columnOf, e.gains = append(e.columnOf, j), append(e.gains, 1)
	}
	for c, features := range e.data.Levels {
		if c < len(net.Embeddings) && net.Embeddings[c] != nil {
			e.embedded = append(e.embedded, embedding{c, len(e.columnOf), at})
			at += len(net.Embeddings[c])
			features = EmbeddingWidth
		}
		e.columnOf = append(e.columnOf, slices.Repeat([]int{e.data.Numbers + c}, features)...)
		gains := slices.Repeat([]T{1}, features)
		for level := 0; c < len(net.Gains) && level < len(net.Gains[c]); level++ {
			gains[level] = T(net.Gains[c][level])
		}
		e.gains = append(e.gains, gains...)
	}
	return at
}

func (e *Engine[T]) loadEmbeddings(net Net) {
	for _, em := range e.embedded {
		for i, v := range net.Embeddings[em.category] {
			e.Params[em.table+i] = T(v)
		}
	}
}

func (e *Engine[T]) embeddings() [][]float64 {
	tables := make([][]float64, len(e.data.Levels))
	for _, em := range e.embedded {
		for _, v := range e.Params[em.table:][:e.data.Levels[em.category]*EmbeddingWidth] {
			tables[em.category] = append(tables[em.category], float64(v))
		}
	}
	return tables
}

func (e *Engine[T]) levelsIn(t *tile[T], category int) []T {
	return t.line(t.lines, e.data.Targets+1+category)[:t.rows]
}

// gatherCategories writes the categories' features into x, and returns the number of the next feature.
func (e *Engine[T]) gatherCategories(t *tile[T], x []T, noise T, seed uint64) int {
	feature, embedded := e.data.Numbers, e.embedded
	for c, levels := range e.data.Levels {
		scale := e.scale(e.data.Numbers + c)
		if len(embedded) == 0 || embedded[0].category != c {
			hot := x[feature*t.width:][:levels*t.width]
			clear(hot)
			for r, level := range e.levelsIn(t, c) {
				hot[int(level)*t.width+r] = scale * e.gains[feature+int(level)]
			}
			feature += levels
			continue
		}
		lines := x[feature*t.width:][:EmbeddingWidth*t.width]
		clear(lines)
		for r, level := range e.levelsIn(t, c) {
			for i, v := range e.Params[embedded[0].table+int(level)*EmbeddingWidth:][:EmbeddingWidth] {
				lines[i*t.width+r] = v
			}
		}
		if noise != 0 {
			addNoise(lines, noise, seed+uint64(feature)<<32)
		}
		stretch(lines, lines, scale)
		feature, embedded = feature+EmbeddingWidth, embedded[1:]
	}
	return feature
}

func (e *Engine[T]) backToEmbeddings(t *tile[T]) {
	s := &e.layers[0]
	for i, em := range e.embedded {
		(&kernel.Product[T]{
			M: EmbeddingWidth, N: t.width, K: s.units, A: e.Params[s.weights+em.feature:], ARow: 1, AStep: s.row,
			B: t.layers[0].delta.byUnit(), BRow: t.width, C: t.embedded[i*EmbeddingWidth*t.width:], CRow: t.width,
		}).Run()
	}
}

func (e *Engine[T]) sumEmbeddings(t *tile[T]) {
	for i, em := range e.embedded {
		slopes, scale := t.embedded[i*EmbeddingWidth*t.width:], e.scale(e.data.Numbers+em.category)
		for r, level := range e.levelsIn(t, em.category) {
			grad := e.small[em.table-e.biases+int(level)*EmbeddingWidth:][:EmbeddingWidth]
			for j := range grad {
				grad[j] += scale * slopes[j*t.width+r]
			}
		}
	}
}

// stepEmbeddings lets every level decay at each step, though only the levels of the batch have a
// gradient. So a level stays near zero until many rows speak for it.
func (s *Stepper) stepEmbeddings(rule kernel.Step, rate float64) {
	const decay = 0.3
	rule.Keep = float32(1 - rate*decay)
	if s.tables < s.shapes {
		s.apply(rule, s.tables, s.small[s.tables-s.biases:s.shapes-s.biases])
	}
}
