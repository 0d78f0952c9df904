package quant

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/rounding"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// bounded is a program with the bounds on its whole box.
type bounded struct {
	*Program
	analysis *rounding.Analysis
	bounds   []float64
}

func bound(p *Program) bounded {
	analysis := p.Analysis()
	return bounded{p, analysis, analysis.Bound(Box(p.Model))}
}

func design(t testing.TB, model *plica.Model, bits int) bounded {
	t.Helper()
	p, err := Design(model, bits)
	if err != nil {
		t.Fatal(err)
	}
	return bound(p)
}

func numbers(ends ...float64) (inputs []plica.Input) {
	for pair := range slices.Chunk(ends, 2) {
		inputs = append(inputs, plica.Input{Min: pair[0], Max: pair[1], HasRange: true})
	}
	return inputs
}

func trials(full int) uint64 {
	if testing.Short() {
		return uint64(full / 8)
	}
	return uint64(full)
}

// check returns the greatest share of its bound that an output's error at a row takes.
func (p bounded) check(t *testing.T, row, bounds []float64) (share float64) {
	t.Helper()
	in, out := make([]int16, len(row)), make([]int16, len(p.Outputs))
	for i, v := range row {
		in[i] = p.Inputs[i].Integer(v)
	}
	p.Run(out, in)
	for i, want := range modeltest.Predict(t, p.Model, row...) {
		scale := p.Outputs[i]
		err := math.Abs(scale.Decode(out[i]) - want)
		if !(err <= bounds[i]+1e-14*math.Abs(want)) { // The model is evaluated in float64.
			t.Fatalf("with %d bits at %v, output %d is %v from the model's %v, past the proved %v", p.Bits, row, i, err, want, bounds[i])
		}
		if out[i] < scale.Min || out[i] > scale.Max {
			t.Fatalf("at %v, %v is outside %+v", row, out[i], scale)
		}
		share = max(share, err/bounds[i])
	}
	return share
}

// checkRows holds rows to the bound on the box, and to the much tighter one on each row alone.
// Many of their numbers are at an end of the box or halfway between two integers.
func (p bounded) checkRows(t *testing.T, random *rand.Rand, count int) {
	t.Helper()
	inputs := p.Model.Schema().Inputs
	for range count {
		row, alone := modeltest.Row(random, p.Model)
		for i, in := range inputs {
			if scale := p.Inputs[i]; in.Levels == nil && !math.IsNaN(row[i]) {
				halfway := scale.Decode(scale.Encode(row[i])) - scale.Step/2
				row[i] = min(max([]float64{row[i], halfway, in.Min, in.Max}[random.IntN(4)], in.Min), in.Max)
				alone[i] = in.Pin(row[i])
			}
		}
		p.check(t, row, p.bounds)
		p.check(t, row, p.analysis.Bound(alone))
	}
}

func TestRandomModelsKeepToTheirBounds(t *testing.T) {
	for seed := range trials(160) {
		random := rand.New(rand.NewPCG(seed, 19))
		kinds := [][]op.Kind{op.Kinds(), {op.ReLU, op.Clip, op.Identity}}[seed%2]
		design(t, modeltest.Random(t, random, kinds...), 8<<(seed/2%2)).checkRows(t, random, 25)
	}
}

// One unit's bound is nearly attained, so an error that the analysis left out would show.
func TestEachActivationNearlyAttainsItsBound(t *testing.T) {
	stride := 7
	if testing.Short() {
		stride = 61
	}
	for _, kind := range op.Kinds() {
		for bits, limit := range map[int]float64{8: 5e-3, 16: 4e-4} {
			schema := plica.Schema{Inputs: numbers(-7.3, 5.1), Outputs: []plica.Output{{Offset: 3, Scale: -2}}}
			p := design(t, modeltest.Model(t, schema, modeltest.Layer(t, [][]float64{{0.9}}, []float64{0.2}, kind.String())), bits)
			in, out, share := p.Inputs[0], p.Outputs[0], 0.0
			for q := int(in.Min) + 1; q < int(in.Max); q += stride {
				share = max(share, p.check(t, []float64{in.Decode(int16(q)) + in.Step*[]float64{-0.5, 0.499}[q&1]}, p.bounds))
			}
			relative := p.bounds[0] / (out.Decode(out.Max) - out.Decode(out.Min))
			if kind != op.Heaviside && (relative > limit || share < 0.2) {
				t.Errorf("%s with %d bits: the bound is %.2g of the span, and %.2g of it is attained", kind, bits, relative, share)
			}
		}
	}
}

func TestTablesKeepToTheirErrors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, kind := range op.Kinds() {
		f, span := kind.Func(), interval.Interval{Lo: -20 * random.Float64(), Hi: 9 * random.Float64()}
		if isHold(f) || f.Jumps() {
			continue
		}
		argument := argumentsOf(f, span, 1e-4*f.Enclose(span).Width())
		table, worst := tabulate(f, argument, covering(f.Enclose(argument.span()))), 0.0
		for range 3000 {
			q := random.Uint32N(argument.top + 1)
			worst = max(worst, math.Abs(table.value.at(uint32(table.entries.at(q))).Mid()-f.Value(argument.at(q).Mid())))
		}
		if worst > table.err || worst < table.err/4 {
			t.Errorf("%s: the error is %v, and its bound %v", kind, worst, table.err)
		}
		if f.Rises(false) && table.entries.trend() != Rising {
			t.Errorf("the table of %s falls", kind)
		}
	}
}

func TestLinks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, link := range []plica.Link{plica.LinkSigmoid, plica.LinkSoftmax, plica.LinkLogSoftmax} {
		for _, classes := range []int{1, 2, 3, 40} {
			for _, size := range []float64{1e-6, 1, 30, 1e5} {
				a, b := make([][]float64, classes), make([]float64, classes)
				for i := range a {
					a[i], b[i] = []float64{size * random.NormFloat64()}, size*random.NormFloat64()
				}
				p := design(t, modeltest.Model(t, plica.Schema{Inputs: numbers(-1, 1), Link: link}, modeltest.Layer(t, a, b, "identity")), 16)
				p.checkRows(t, random, int(trials(40)))
				if worst := slices.Max(p.bounds); size <= 1 && worst > 3e-3 {
					t.Errorf("%s of %d scores of size %g: the bound is %v", link, classes, size, worst)
				}
			}
		}
	}
}

// Whatever the sizes of a model's numbers, it is refused or keeps to its bound.
func TestExtremeNumbers(t *testing.T) {
	designed, count := 0, trials(2000)
	for seed := range count {
		random := rand.New(rand.NewPCG(seed, 7))
		number := func() float64 {
			sizes := []float64{0, 1, 1, 1, 1, 1, 1, 1e-3, 1e3, 1e9, 1e-9, 1e40, 1e-40, 1e-300, 1e300}
			return random.NormFloat64() * sizes[random.IntN(len(sizes)-2*int(seed%2))]
		}
		lo := number()
		schema := plica.Schema{Inputs: numbers(lo, lo+math.Abs(number()), -1, 1), Outputs: []plica.Output{{Offset: number(), Scale: number()}}}
		schema.Inputs[0].Scale = number()
		activation := []string{"relu", "clip:0:1", "tanh", "heaviside", "leaky_relu", "identity", "softplus", "square"}[random.IntN(8)]
		hidden := modeltest.Layer(t, [][]float64{{number(), number()}, {number(), 0}}, []float64{number(), number()}, activation)
		last := modeltest.Layer(t, [][]float64{{number(), number()}}, []float64{number()}, []string{"identity", activation}[seed/4%2])
		p, err := Design(modeltest.Model(t, schema, hidden, last), 8<<(seed/2%2))
		if err != nil {
			if strings.Contains(err.Error(), "internal") {
				t.Errorf("seed %d: %v", seed, err)
			}
			continue
		}
		designed++
		bound(p).checkRows(t, random, 4)
	}
	if designed < int(count)/2 {
		t.Errorf("only %d of %d models were designed", designed, count)
	}
}

// ramps is a sum of many ramps of one input, as a default model begins.
func ramps(t *testing.T, random *rand.Rand, count int) *plica.Model {
	a, b, weights := make([][]float64, count), make([]float64, count), make([]float64, count)
	for k := range count {
		a[k], b[k], weights[k] = []float64{float64(count)}, -float64(k), random.NormFloat64()
	}
	again := slices.Repeat([]float64{1}, count)
	return modeltest.Model(t, plica.Schema{Inputs: numbers(0, 1, 0, 1)},
		modeltest.Layer(t, withColumn(a), b, "clip:0:1"), modeltest.Layer(t, [][]float64{weights, again}, []float64{0, 0}, "identity"))
}

// withColumn makes the last ramp read a second input, so that the next layer mixes inputs.
func withColumn(a [][]float64) [][]float64 {
	for k := range a {
		a[k] = append(a[k], 0)
	}
	slices.Reverse(a[len(a)-1])
	return a
}

func TestRampsRepayEachOthersRounding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	p := design(t, ramps(t, random, 200), 8)
	p.checkRows(t, random, 20)
	// A weight of up to 3 has steps of up to 3/63. Unrepaid, the 200 errors would add up to 4 steps or so.
	if p.Layers[0].Bits != 16 || p.bounds[0] > 2*3.0/63 {
		t.Errorf("the ramps have %d bits, and the bound is %v", p.Layers[0].Bits, p.bounds[0])
	}
}

func TestLimitsOfAnOutputStayLimits(t *testing.T) {
	for activation, want := range map[string][2]float64{"clip:0.1:99.7": {0.1, 99.7}, "relu": {0, 1000}, "sigmoid": {0, 1}, "tanh": {-1, 1}} {
		p := design(t, modeltest.Model(t, plica.Schema{Inputs: numbers(-500, 500)}, modeltest.Layer(t, [][]float64{{1}}, []float64{0}, activation)), 16)
		if out := p.Outputs[0]; out.Decode(out.Min) < want[0] || out.Decode(out.Max) > want[1] {
			t.Errorf("%s has the scale %+v", activation, out)
		}
	}
}

func TestAWideSumHasNoRoomToOverflow(t *testing.T) {
	const width = 3000
	inputs := numbers(slices.Repeat([]float64{0, 1.99}, width)...)
	for _, bits := range []int{8, 16} {
		sum := modeltest.Layer(t, [][]float64{slices.Repeat([]float64{1}, width)}, []float64{0}, "identity")
		p := design(t, modeltest.Model(t, plica.Schema{Inputs: inputs}, sum), bits)
		p.check(t, slices.Repeat([]float64{1.99}, width), p.bounds)
		unit := &p.Layers[0].Units[0]
		for k := range unit.Weights {
			unit.Weights[k] *= 2
		}
		if p.checkOverflow() == nil {
			t.Errorf("with %d bits, weights of twice the size pass the check", bits)
		}
	}
}

func TestTrendsHold(t *testing.T) {
	found := 0
	for seed := range trials(240) {
		random := rand.New(rand.NewPCG(seed, 4))
		p, err := Design(modeltest.Random(t, random, op.Kinds()...), 8<<(seed%2))
		if err != nil {
			t.Fatal(err)
		}
		for output, trends := range p.Trends() {
			for input, trend := range trends {
				if trend != Mixed && trend != 0 {
					found++
				}
				if seen := trendSeen(random, p, output, input, trend); seen&^trend != 0 {
					t.Fatalf("seed %d: output %d has the trend %d by input %d, but %d is seen", seed, output, trend, input, seen)
				}
			}
		}
	}
	if found < int(trials(240))/8 {
		t.Errorf("only %d trends were found", found)
	}
}

// trendSeen takes small steps from random rows, unless there is no trend to refute.
func trendSeen(random *rand.Rand, p *Program, output, input int, claimed Trend) (seen Trend) {
	in, before, after := make([]int16, len(p.Inputs)), make([]int16, len(p.Outputs)), make([]int16, len(p.Outputs))
	for n := 0; n < 60 && claimed != Mixed; n++ {
		for i, scale := range p.Inputs {
			in[i] = int16(int(scale.Min) + random.IntN(int(scale.Max)-int(scale.Min)+1))
		}
		p.Run(before, in)
		in[input] = int16(min(int(in[input])+1<<random.IntN(8), math.MaxInt16))
		p.Run(after, in)
		seen |= Table{uint16(int(before[output]) + One), uint16(int(after[output]) + One)}.trend()
	}
	return seen
}

func TestScalesAreExactAndCoverTheirSpans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	for range 3000 {
		lo := random.NormFloat64() * math.Exp(10*random.NormFloat64())
		span := interval.Interval{Lo: lo, Hi: lo + float64(random.IntN(2))*math.Exp(10*random.NormFloat64())}
		s := newScale("", span, 0)
		for _, end := range []float64{span.Lo, span.Hi} {
			q := s.Encode(end)
			exact := new(big.Rat).SetFloat64(s.Step)
			exact.Mul(exact, big.NewRat(int64(q), 1)).Add(exact, new(big.Rat).SetFloat64(s.Zero))
			if v, isExact := exact.Float64(); !isExact || v != s.Decode(q) || math.Abs(v-end) > s.Step*encodingError || max(q, -q) > reach {
				t.Fatalf("%v has the scale %+v, and %v the integer %d", span, s, end, q)
			}
		}
	}
}

// What predict computes on one machine must be what export wrote on another, with or without fused
// operations. A deliberate change of the design changes this hash.
func TestIntegersAreTheSameOnEveryMachine(t *testing.T) {
	random, hash := rand.New(rand.NewPCG(1, 6)), crc32.NewIEEE()
	draw := func(count int) (values []float64) {
		for range count {
			values = append(values, float64(random.IntN(2001)-1000)/997)
		}
		return values
	}
	for k, kind := range op.Kinds() {
		schema := plica.Schema{Inputs: numbers(-0.3, 2.1, 10, 17.7), Link: plica.Link(k % 4)}
		schema.Inputs[1].Offset, schema.Inputs[1].Scale = 13.1, 0.3
		model := modeltest.Model(t, schema,
			modeltest.Layer(t, slices.Collect(slices.Chunk(draw(12), 2)), draw(6), kind.String()),
			modeltest.Layer(t, slices.Collect(slices.Chunk(draw(18), 6)), draw(3), "identity"))
		p := design(t, model, 8<<(k/4%2))
		_, _ = fmt.Fprint(hash, p.Layers, p.Tables, p.Scores, p.Link.Exp, p.Link.Log)
	}
	if got, want := hash.Sum32(), uint32(0xb74ee7e2); got != want {
		t.Errorf("the hash is %#x, want %#x", got, want)
	}
}
