package prove_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

var heaviside = must(plica.ParseActivation("heaviside"))

// extremeModel has weights from both ends of float64, so that its values overflow and underflow.
func extremeModel(random *rand.Rand, smooth bool) *plica.Model {
	sizes := []float64{0, 0, 0, 1, 1, 0.1, 5e-324, 1e-100, 1e119, 1e300, math.MaxFloat64}
	number := func() float64 { return sizes[random.IntN(len(sizes))] * float64(1-2*random.IntN(2)) }
	activations := []plica.Activation{plica.ReLU, heaviside, plica.Identity, plica.ReLU, plica.Tanh, plica.Sigmoid}
	if !smooth {
		activations = activations[:3]
	}
	var layers []plica.Layer
	widths := []int{4, 1 + random.IntN(3), 1 + random.IntN(2), 2}
	for k, width := range widths[1:] {
		weights, biases := make([][]float64, width), make([]float64, width)
		for unit := range weights {
			for range widths[k] {
				weights[unit] = append(weights[unit], number())
			}
			biases[unit] = number()
		}
		layers = append(layers, must(plica.NewLayer(weights, biases, activations[random.IntN(len(activations))])))
	}
	end := math.Abs(number())
	return must(plica.NewModel(must(plica.NewNetwork(layers...)), plica.Schema{
		Inputs: []plica.Input{
			{Max: 1, HasRange: true},
			{Min: -end, Max: end, HasRange: true, Offset: number(), Scale: number()},
			{Levels: []string{"a", "b"}},
		},
		Outputs: []plica.Output{{Offset: number(), Scale: number()}, {}},
		Link:    plica.Link(random.IntN(4) * random.IntN(2)),
	}))
}

func TestADifferencePastFloat64IsUnbounded(t *testing.T) {
	steep := func(threshold float64) *plica.Model {
		step := must(plica.NewLayer([][]float64{{-1}}, []float64{threshold}, heaviside))
		gain := must(plica.NewLayer([][]float64{{1e300}}, []float64{0}, plica.ReLU))
		return must(plica.NewModel(must(plica.NewNetwork(step, gain)), plica.Schema{
			Inputs: []plica.Input{{Max: 1, HasRange: true}}, Outputs: []plica.Output{{Scale: -1e119}},
		}))
	}
	d := must(prove.Diff(t.Context(), steep(0), steep(5e-324), nil, nil)).Difference
	if !math.IsInf(d.Proved, 1) || d.Attained != math.MaxFloat64 {
		t.Errorf("the difference is 1e419, and its bound %+v", d)
	}
}

// A search that is stopped is still sound, so the time limit only keeps the test short.
func TestValuesPastFloat64GiveOrderedBounds(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		a, b := extremeModel(random, seed%4 == 0), extremeModel(random, false)
		options := &prove.Options{Threads: 1, Slopes: true, Rounding: seed%3 == 0}
		briefly := func() context.Context {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			t.Cleanup(cancel)
			return ctx
		}
		ordered := func(what string, values ...float64) {
			if !slices.IsSorted(values) || slices.ContainsFunc(values, math.IsNaN) {
				t.Errorf("seed %d: the bounds of %s are %v", seed, what, values)
			}
		}
		difference := must(prove.Diff(briefly(), a, b, nil, options)).Difference
		ordered("diff", 0, difference.Attained, difference.Proved)
		within := must(prove.DiffWithin(briefly(), a, b, nil, 1e300, options))
		if within.Verdict == prove.Proved && difference.Attained > 1e300 {
			t.Errorf("seed %d: a difference of %v was proved to be within 1e300", seed, difference.Attained)
		}
		if r, err := prove.Range(briefly(), a, nil, options); err == nil { // Some weights are no float32.
			for _, y := range r.Outputs {
				ordered("the least value", y.Min.Proved, y.Min.Attained)
				ordered("the greatest value", y.Max.Attained, y.Max.Proved)
			}
		}
		if r, err := prove.Lipschitz(briefly(), a, nil, prove.Norm(seed%3), options); err == nil { // It may jump.
			ordered("the Lipschitz constant", r.Constant.Attained, r.Constant.Proved)
		}
		must(prove.Monotone(briefly(), a, nil, prove.Trend{}, options))
		must(prove.Class(briefly(), a, nil, 0, options))
		if r, err := prove.Simplify(briefly(), a, nil, options); err == nil { // A product of weights may overflow.
			ordered("the simplified model", 0, r.Difference)
		}
	}
}
