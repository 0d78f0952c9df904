package train

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/op"
)

// front is the default model's first layer, each of whose units reads one column. It passes the
// inputs on, holds outliers in, and computes the ramps and the members' embeddings. Any other
// model has no such layer, and its front is the inputs themselves.
type front struct {
	*plan
	members []learn.Net
	isLayer bool

	entries []layer.Entry
	biases  []float64
	funcs   []op.Func

	numberAt, categoryAt []int // the first unit of each
	rampsAt              int
}

func (p *plan) newFront(members []learn.Net) *front {
	f := &front{plan: p, members: members}
	f.isLayer = p.usesRecipe() && (len(p.ramps) > 0 || p.embeds() ||
		slices.ContainsFunc(p.numbers, func(n number) bool { return !math.IsInf(n.limit, 1) }))
	for _, n := range p.numbers {
		var held op.Func
		if !math.IsInf(n.limit, 1) {
			held, _ = op.New(op.Clip, -n.limit, n.limit) // The limit is positive.
		}
		f.numberAt = append(f.numberAt, f.addUnit(n.input, 1, 0, held))
	}
	for i, c := range p.categories {
		f.categoryAt = append(f.categoryAt, f.addCategory(i, c))
	}
	f.rampsAt = len(f.biases)
	ramp, _ := op.New(op.Clip, 0, 1)
	for _, n := range p.numbers {
		for k := 1; k < len(n.knots); k++ {
			slope := single(1 / (n.knots[k] - n.knots[k-1]))
			f.addUnit(n.input, slope, 0-slope*n.knots[k-1], ramp)
		}
	}
	return f
}

// addUnit returns the place from which the next layer reads the unit.
func (f *front) addUnit(input int, weight, bias float64, activation op.Func) int {
	if !f.isLayer {
		return input
	}
	f.entries = append(f.entries, layer.Entry{Row: len(f.biases), Col: input, Value: weight})
	f.biases, f.funcs = append(f.biases, bias), append(f.funcs, activation)
	return len(f.biases) - 1
}

func (f *front) addCategory(i int, c category) (first int) {
	if !f.isLayer {
		return c.input
	}
	first = len(f.biases)
	for level := 0; level < c.levels && !c.embedded; level++ {
		f.addUnit(c.input+level, 1, 0, op.Func{})
	}
	for m := 0; m < len(f.members) && c.embedded; m++ {
		for j := range learn.EmbeddingWidth {
			var one [learn.EmbeddingWidth]float64
			one[j] = 1
			effects := effectsOf(f.members[m].Embeddings[i], one[:])
			none := c.effectOfNone(effects)
			for level, effect := range effects[:c.levels] {
				f.entries = append(f.entries, layer.Entry{Row: len(f.biases), Col: c.input + level, Value: effect - none})
			}
			f.biases, f.funcs = append(f.biases, none), append(f.funcs, op.Func{})
		}
	}
	return first
}

// effectsOf returns what each level of an embedding adds to a unit with the given weights.
func effectsOf(embedding, weights []float64) []float64 {
	effects := make([]float64, len(embedding)/len(weights))
	for i, v := range embedding {
		effects[i/len(weights)] += v * weights[i%len(weights)]
	}
	return effects
}

// effectOfNone is what a unit should get from a category that is missing or unknown: what it
// learned for that, or else its mean over the levels.
func (c category) effectOfNone(effects []float64) float64 {
	if c.shares == nil || c.shares[c.levels] > 0 {
		return effects[c.levels]
	}
	mean := 0.0
	for level, share := range c.shares {
		mean += share * effects[level]
	}
	return mean
}

// before puts the front before the layers that read it.
func (f *front) before(layers []layer.Layer) ([]layer.Layer, error) {
	if !f.isLayer {
		return layers, nil
	}
	l, err := layer.FromEntries(f.width(), f.entries, f.biases, f.funcs...)
	return append([]layer.Layer{l}, layers...), err
}

// fold rewrites a member's first layer, which reads the trainer's features, as one that reads the front.
func (f *front) fold(member int) (layer.Layer, error) {
	l, inputs := f.members[member].Layers[0], f.width()
	if f.isLayer {
		inputs = len(f.biases)
	}
	values, b := l.A().Values(), slices.Clone(l.B())
	a := make([]float64, len(b)*inputs)
	for unit := range b {
		from, to := values[unit*l.A().Cols():][:l.A().Cols()], a[unit*inputs:]
		for i, at := range f.numberAt {
			to[at] = from[i]
		}
		b[unit] += f.foldCategories(member, to, from[f.allNumbers():])
		b[unit] += f.foldRamps(member, to, from[len(f.numbers):], from[len(from)-len(f.ramps):])
	}
	return layer.FromDense(inputs, a, b, l.Funcs()...)
}

// foldCategories returns what to add to the unit's bias.
func (f *front) foldCategories(member int, to, from []float64) (bias float64) {
	for i, c := range f.categories {
		effects := from[:c.width()]
		from = from[c.width():]
		if c.embedded && f.isLayer {
			copy(to[f.categoryAt[i]+member*learn.EmbeddingWidth:], effects)
			continue
		}
		if c.embedded {
			effects = effectsOf(f.members[member].Embeddings[i], effects)
		}
		none := c.effectOfNone(effects)
		for level, effect := range effects[:c.levels] {
			to[f.categoryAt[i]+level] = effect - none
		}
		bias += none
	}
	return bias
}

// foldRamps uses that a rank is the sum of its number's ramps. It returns what to add to the unit's bias.
func (f *front) foldRamps(member int, to, byRank, byRamp []float64) (bias float64) {
	i := 0
	for _, n := range f.numbers {
		if n.knots == nil {
			continue
		}
		shared := byRank[0] / n.spread
		byRank = byRank[1:]
		bias -= shared * n.centre
		for range len(n.knots) - 1 {
			r := f.members[member].Ramps[i]
			to[f.rampsAt+i] = shared + byRamp[i]*(r.High-r.Low)
			bias += byRamp[i] * r.Low
			i++
		}
	}
	return bias
}
