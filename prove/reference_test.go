package prove_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/prove"
)

// forSeeds runs a seeded test. PLICA_TRIALS multiplies the number of seeds.
func forSeeds(t *testing.T, count int, test func(t *testing.T, random *rand.Rand)) {
	if factor, err := strconv.Atoi(os.Getenv("PLICA_TRIALS")); err == nil {
		count *= factor
	} else if testing.Short() {
		count = 1 + count/5
	}
	for seed := range count {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 7))) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func parse(text string) *plica.Model { return must(plica.ReadJSON(strings.NewReader(text))) }

func cube(inputs int, lo, hi float64) plica.Box {
	return slices.Repeat(plica.Box{{Min: lo, Max: hi}}, inputs)
}

// family is a kind of random network.
type family struct {
	name        string
	activations []string
	number      func(*rand.Rand) float64
}

func normal(random *rand.Rand) float64 { return random.NormFloat64() }

// Small whole numbers make walls coincide, meet in a point and lie on the box's faces.
func whole(random *rand.Rand) float64 { return float64(random.IntN(5) - 2) }

func nearlyWhole(random *rand.Rand) float64 {
	return whole(random) + pick(random, 0, 0, 0, 0x1p-51, -0x1p-51, 1e-13)
}

func spread(random *rand.Rand) float64 { return math.Ldexp(normal(random), random.IntN(41)-20) }

var (
	continuous = []family{
		{"random", []string{"relu"}, normal},
		{"degenerate", []string{"relu"}, whole},
		{"slivers", []string{"relu"}, nearlyWhole},
		{"scales", []string{"relu", "leaky_relu:0.1"}, spread},
		{"mixed", []string{"relu", "leaky_relu:0.1", "prelu:-0.5", "clip:-1:1", "identity"}, whole},
	}
	jumping = []family{
		{"steps", []string{"heaviside", "relu"}, normal},
		{"degenerate_steps", []string{"heaviside", "heaviside", "relu", "identity"}, whole},
	}
	piecewise = slices.Concat(continuous, jumping)
)

func forFamilies(t *testing.T, families []family, seeds int, test func(*testing.T, *rand.Rand, family)) {
	for _, f := range families {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			forSeeds(t, seeds, func(t *testing.T, random *rand.Rand) { test(t, random, f) })
		})
	}
}

// byBoth returns each family, and then each again for the strategy of duals.
func byBoth(families []family) []family {
	both := slices.Clone(families)
	for _, f := range families {
		f.name += byDuals
		both = append(both, f)
	}
	return both
}

const byDuals = "_by_duals"

// options returns brief options for the family's strategy.
func (f family) options(options prove.Options) *prove.Options {
	if strings.HasSuffix(f.name, byDuals) {
		options = prove.ByDuals(options)
	}
	return brief(options)
}

func (f family) network(random *rand.Rand, widths ...int) *plica.Network {
	var layers []plica.Layer
	for k, width := range widths[1:] {
		a, b, activations := make([][]float64, width), make([]float64, width), make([]plica.Activation, width)
		for i := range a {
			for range widths[k] {
				a[i] = append(a[i], f.number(random))
			}
			if b[i] = f.number(random); k < len(widths)-2 {
				activations[i] = must(plica.ParseActivation(pick(random, f.activations...)))
			}
		}
		layers = append(layers, must(plica.NewLayer(a, b, activations...)))
	}
	return must(plica.NewNetwork(layers...))
}

// inputs returns up to three numbers, some scaled or pinned, and now and then a category after them.
func (f family) inputs(random *rand.Rand, category bool) (inputs []plica.Input, box plica.Box) {
	for range 1 + random.IntN(3) {
		in := pick(random, plica.Input{}, plica.Input{}, plica.Input{Offset: f.number(random), Scale: pick(random, 0.1, -3)})
		side := pick(random, plica.Side{Min: -1, Max: 1}, plica.Side{Min: -1, Max: 1}, plica.Side{Max: 2}, plica.Side{Min: -0.3, Max: 0.7})
		if len(inputs) > 0 && random.IntN(6) == 0 {
			side.Max = side.Min
		}
		inputs, box = append(inputs, in), append(box, side)
	}
	if category && random.IntN(3) == 0 {
		inputs = append(inputs, plica.Input{Levels: []string{"a", "b", "c"}})
		box = append(box, plica.Side{Levels: pick(random, nil, []int{0, 1, 2}, []int{2, plica.MissingLevel}, []int{1})})
	}
	return inputs, box
}

func (f family) model(random *rand.Rand, inputs []plica.Input, outputs int) *plica.Model {
	width, schema := 0, plica.Schema{Inputs: inputs}
	for _, in := range inputs {
		width += in.Width()
	}
	for range outputs {
		schema.Outputs = append(schema.Outputs, pick(random, plica.Output{}, plica.Output{Offset: 0.1, Scale: -7}))
	}
	hidden := pick(random, []int{5}, []int{3, 3}, []int{4, 2}, []int{2, 2, 2})
	return must(plica.NewModel(f.network(random, slices.Concat([]int{width}, hidden, []int{outputs})...), schema))
}

// form is an exact affine form in a model's inputs, where a category's place stays 0.
type form = []*big.Rat

func rat(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

func constant(inputs int, v float64) form {
	f := lp.ZeroForm(inputs)
	f[0] = rat(v)
	return f
}

// plus returns a + weight·b.
func plus(a form, weight float64, b form) form {
	sum := make(form, len(a))
	for j := range a {
		sum[j] = new(big.Rat).Mul(rat(weight), b[j])
		sum[j].Add(sum[j], a[j])
	}
	return sum
}

func affine(shift, scale float64, f form) form { return plus(constant(len(f)-1, shift), scale, f) }

// piece is a set of rows on which some models are affine.
type piece struct {
	lp.Program
	outputs []form // of each model in turn
}

func (p piece) with(f form, strict bool) piece {
	p.Constraints = append(slices.Clip(p.Constraints), lp.Constraint{Form: f, Strict: strict})
	return p
}

func (p piece) isEmpty(t *testing.T) bool { return must(p.Inside(t.Context())) == nil }

// hasInterior reports whether the piece has a volume within the inputs that are not pinned.
func (p piece) hasInterior(t *testing.T) bool {
	var inner piece
	inner.Dimension = p.Dimension
	for _, c := range p.Constraints {
		inner = inner.with(c.Form, c.Strict || slices.ContainsFunc(c.Form[1:], func(a *big.Rat) bool { return a.Sign() != 0 }))
	}
	return !inner.isEmpty(t)
}

// enumerate is the plain reference: it lists every activation pattern that a box holds, in rational
// numbers, with none of the package's graphs or bounds. The models have the same inputs.
func enumerate(t *testing.T, box plica.Box, models ...*plica.Model) (pieces []piece) {
	d, inputs := len(box), models[0].Schema().Inputs
	start, encodings := piece{Program: lp.Program{Dimension: d}}, [][]form{nil}
	for i, in := range inputs {
		x, side := constant(d, box[i].Min), box[i]
		if side.Min < side.Max {
			x[0], x[1+i] = rat(0), rat(1)
			for sign, end := range map[float64]float64{1: side.Min, -1: side.Max} {
				if !math.IsInf(end, 0) {
					start = start.with(affine(-sign*end, sign, x), false)
				}
			}
		}
		choices := [][]form{{affine(0, in.Scale, affine(-in.Offset, 1, x))}}
		if in.Levels != nil {
			choices = nil
			for level := plica.MissingLevel; level < len(in.Levels); level++ {
				if len(side.Levels) == 0 || slices.Contains(side.Levels, level) {
					hot := slices.Repeat([]form{constant(d, 0)}, len(in.Levels)+1)
					hot[level+1] = constant(d, 1)
					choices = append(choices, hot[1:])
				}
			}
		}
		var longer [][]form
		for _, encoding := range encodings {
			for _, choice := range choices {
				longer = append(longer, slices.Concat(encoding, choice))
			}
		}
		encodings = longer
	}
	for _, encoding := range encodings {
		parts := []piece{start}
		for _, model := range models {
			var finer []piece
			for _, part := range parts {
				divide(t, part, model.Network().Layers(), encoding, nil, func(p piece, outputs []form) {
					for k, out := range model.Schema().Outputs {
						p.outputs = append(slices.Clip(p.outputs), affine(out.Offset, out.Scale, outputs[k]))
					}
					finer = append(finer, p)
				})
			}
			parts = finer
		}
		pieces = append(pieces, parts...)
	}
	return pieces
}

// divide goes on from the unit after those that are done, in the first of the layers.
func divide(t *testing.T, p piece, layers []plica.Layer, values, done []form, visit func(piece, []form)) {
	if len(layers) == 0 {
		visit(p, values)
		return
	}
	l, unit := layers[0], len(done)
	if unit == l.Outputs() {
		divide(t, p, layers[1:], done, nil, visit)
		return
	}
	z := constant(p.Dimension, l.Bias(unit))
	for j, weight := range l.Row(unit) {
		z = plus(z, weight, values[j])
	}
	for _, linear := range op.Func(l.Activation(unit)).Pieces() {
		part := p
		if !math.IsInf(linear.From, 0) {
			part = part.with(affine(-linear.From, 1, z), false)
		}
		if !math.IsInf(linear.To, 0) {
			part = part.with(affine(linear.To, -1, z), true)
		}
		if len(part.Constraints) == len(p.Constraints) || !part.isEmpty(t) {
			divide(t, part, layers, values, append(slices.Clip(done), affine(linear.Intercept, linear.Slope, z)), visit)
		}
	}
}

// greater keeps the greater of two numbers, of which the first may be nil.
func greater(a, b *big.Rat) *big.Rat {
	if a == nil || b.Cmp(a) > 0 {
		return b
	}
	return a
}

// supremum returns the least upper bound of a form of each piece, or nil if there is none.
func supremum(t *testing.T, pieces []piece, of func(piece) form) (best *big.Rat) {
	for _, p := range pieces {
		optimum := must(p.Maximize(t.Context(), of(p)))
		if optimum.Unbounded {
			return nil
		}
		best = greater(best, optimum.Value)
	}
	return best
}

// pinned returns the box of one row.
func pinned(model *plica.Model, row []float64) (box plica.Box) {
	for i, in := range model.Schema().Inputs {
		switch v := row[i]; {
		case in.Levels == nil:
			box = append(box, plica.Side{Min: v, Max: v})
		case math.IsNaN(v):
			box = append(box, plica.Side{Levels: []int{plica.MissingLevel}})
		default:
			box = append(box, plica.Side{Levels: []int{int(v)}})
		}
	}
	return box
}

// exactlyAt returns a piecewise linear model's outputs at a row, which has to lie in the box.
func exactlyAt(t *testing.T, model *plica.Model, box plica.Box, row []float64) (outputs []*big.Rat) {
	t.Helper()
	checkInBox(t, model, box, row)
	for _, f := range enumerate(t, pinned(model, row), model)[0].outputs {
		outputs = append(outputs, f[0])
	}
	return outputs
}

func checkInBox(t *testing.T, model *plica.Model, box plica.Box, row []float64) {
	t.Helper()
	for i, side := range pinned(model, row) {
		if side.Min < box[i].Min || side.Max > box[i].Max || len(box[i].Levels) > 0 && !slices.Contains(box[i].Levels, side.Levels[0]) {
			t.Fatalf("the witness %v is outside the box %v", row, box)
		}
	}
}

func nearest(r *big.Rat) float64 {
	v, _ := r.Float64()
	return v
}
