package prove_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

var smooth = []family{
	{"sigmoidal", []string{"tanh", "sigmoid"}, normal},
	{"gated", []string{"gelu", "gelu_tanh", "silu", "swish:1.4", "softplus", "mish"}, normal},
	{"kinked", []string{"elu:0.5", "selu", "hardswish", "relu"}, normal},
	{"waves", []string{"sin", "cos", "sin", "square", "exp"}, func(random *rand.Rand) float64 { return 0.6 * normal(random) }},
}

// smoothModel returns a model of two outputs, with any link.
func (f family) smoothModel(random *rand.Rand, inputs []plica.Input) *plica.Model {
	model := f.model(random, inputs, 2)
	schema := model.Schema()
	schema.Link = pick(random, plica.LinkNone, plica.LinkNone, plica.LinkSigmoid, plica.LinkSoftmax, plica.LinkLogSoftmax)
	return must(plica.NewModel(model.Network(), schema))
}

// samples returns rows of a box, many of them on its faces.
func samples(random *rand.Rand, inputs []plica.Input, box plica.Box) [][]float64 {
	rows := make([][]float64, 2000)
	for n := range rows {
		for i, side := range box {
			v := pick(random, side.Min, side.Max)
			if inputs[i].Levels != nil {
				v = float64(pick(random, 0, 1, 2, plica.MissingLevel))
				if len(side.Levels) > 0 {
					v = float64(pick(random, side.Levels...))
				}
			} else if random.IntN(3) > 0 {
				v = side.Min + random.Float64()*(side.Max-side.Min)
			}
			rows[n] = append(rows[n], v)
		}
	}
	return rows
}

// noise is the rounding of the samples, which are plain floats.
func noise(v float64) float64 { return 1e-12 * max(1, math.Abs(v)) }

func TestSmoothRangeHoldsAtSamples(t *testing.T) {
	forFamilies(t, append(byBoth(smooth[:3]), smooth[3]), 6, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model := f.smoothModel(random, inputs)
		r := must(prove.Range(t.Context(), model, box, f.options(prove.Options{GapShare: 1e-4})))
		checkComplete(t, r.Report)
		rows := samples(random, inputs, box)
		for k, extent := range r.Outputs {
			for sign, got := range ends(extent) {
				checkInBox(t, model, box, got.At)
				if y := sign * must(model.Predict(got.At))[k]; math.Abs(y-got.Attained) > 100*noise(y) {
					t.Errorf("attained is %v, and the witness gives %v", got.Attained, y)
				}
				for _, row := range rows {
					if y := sign * must(model.Predict(row))[k]; y > got.Proved+noise(y) {
						t.Fatalf("UNSOUND: proved %v, and %v gives %v", got.Proved, row, y)
					}
				}
			}
		}
	})
}

func TestSmoothSlopesHoldAtSamples(t *testing.T) {
	forFamilies(t, smooth, 3, func(t *testing.T, random *rand.Rand, f family) {
		const step = 0x1p-10
		inputs, box := f.inputs(random, true)
		model := f.smoothModel(random, inputs)
		r := must(prove.Lipschitz(endsAfter(t, 5000), model, box, prove.Norm2, &prove.Options{GapShare: 0.02, Slopes: true}))
		trend := must(prove.Monotone(endsAfter(t, 5000), model, box, prove.Trend{}, nil))
		if trend.Verdict == prove.Refuted && trend.To.Outputs[0] > trend.From.Outputs[0]+noise(trend.From.Outputs[0]) {
			t.Errorf("the output does not fall from %v to %v", trend.From, trend.To)
		}
		for _, from := range samples(random, inputs, box) {
			to := slices.Clone(from)
			if to[0] += step; to[0] > box[0].Max {
				continue
			}
			a, b := must(model.Predict(from)), must(model.Predict(to))
			slack := noise(math.Hypot(a[0], a[1])) / step
			chords := []float64{(b[0] - a[0]) / step, (b[1] - a[1]) / step}
			if math.Hypot(chords[0], chords[1]) > r.Constant.Proved+slack || trend.Verdict == prove.Proved && chords[0] < -slack {
				t.Fatalf("UNSOUND: the constant is %v and the trend %v, but the slopes at %v are %v", r.Constant.Proved, trend.Verdict, from, chords)
			}
			for _, s := range r.Slopes {
				if chord := chords[s.Output]; s.Input == 0 && (chord < s.Min.Proved-slack || chord > s.Max.Proved+slack) {
					t.Fatalf("UNSOUND: the slope at %v is %v, outside %+v", from, chord, s)
				}
			}
		}
	})
}

func TestSmoothDifferencesHoldAtSamples(t *testing.T) {
	forFamilies(t, smooth, 3, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model := f.smoothModel(random, inputs)
		other, simplified := pick(random, f.smoothModel(random, inputs), nudged(random, model)), must(prove.Simplify(t.Context(), model, box, nil))
		r := must(prove.Diff(endsAfter(t, 5000), model, other, box, &prove.Options{GapShare: 0.01}))
		for _, row := range samples(random, inputs, box) {
			y := must(model.Predict(row))
			for second, proved := range map[*plica.Model]float64{other: r.Difference.Proved, simplified.Simplified: simplified.Difference} {
				for k, theirs := range must(second.Predict(row)) {
					if math.Abs(y[k]-theirs) > proved+noise(y[k]) {
						t.Fatalf("UNSOUND: proved %v, and %v gives %v and %v", proved, row, y[k], theirs)
					}
				}
			}
		}
	})
}
