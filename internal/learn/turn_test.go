package learn

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// withFlights gives the first layer long flights of ramps, and one category an embedding.
func (p problem) withFlights(t *testing.T, random *rand.Rand) problem {
	draw := func(n int) (values []float64) {
		for range n {
			values = append(values, 0.2*random.NormFloat64())
		}
		return values
	}
	for number := range p.data.Numbers {
		count := 6 + random.IntN(20)
		knot := func(i int) float64 { return 3*float64(i)/float64(count) - 1.5 }
		for i, low := range draw(count) {
			p.net.Ramps = append(p.net.Ramps, Ramp{number, knot(i), knot(i + 1), low, low + 0.7})
		}
	}
	old := p.net.Layers[0]
	inputs, units := p.data.Numbers+EmbeddingWidth+p.data.Levels[1]+len(p.net.Ramps), len(old.B())
	first, err := layer.FromDense(inputs, draw(units*inputs), old.B(), old.Func(0))
	if err != nil {
		t.Fatal(err)
	}
	p.net.Layers[0], p.net.Embeddings = first, [][]float64{draw(p.data.Levels[0] * EmbeddingWidth), nil}
	return p
}

func TestLayersByRowsAgreeWithFloat64(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 2))
		width := func() int { return []int{7, 45, 64, 75, 128, 101}[random.IntN(6)] }
		f := []op.Kind{op.ReLU, op.ReLU, op.Clip, op.Tanh, op.Identity}[seed%5].Func()
		rows := []int{1, 5, 64, 100, 300}[random.IntN(5)]
		p := newProblem(t, seed, rows, Squared, f, 60+width(), width(), width(), width())
		if hasFlights := seed%3 > 0; hasFlights {
			p = p.withFlights(t, random)
			if e := New(p.single(), p.net, p.loss, 1); kernel.SkipsZeros() && len(e.flights) != p.data.Numbers+2 {
				t.Fatalf("seed %d: %d flights", seed, len(e.flights))
			}
		}
		checkSingle(t, p)
	}
}

// With one seed the same units drop out, so a small step must lower the loss as its gradient says.
func TestAStepWithDropoutFollowsItsGradient(t *testing.T) {
	const rate = 2e-3
	p := newProblem(t, 1, 100, Squared, op.ReLU.Func(), 64, 40, 75, 128, 9).withFlights(t, rand.New(rand.NewPCG(1, 1)))
	p.net.Dropout, p.net.LearnScales = 0.3, false
	clear(p.net.Embeddings[0]) // or else they would decay
	s := NewStepper(New(p.single(), p.net, p.loss, 1), Method{})
	before := slices.Clone(s.Params)
	loss, fall := s.Step(t.Context(), p.rows, rate, 7), 0.0
	for i, v := range s.Params {
		fall += float64(v-before[i]) * float64(v-before[i]) / rate
	}
	if got := loss - s.Step(t.Context(), p.rows, 0, 7); !near(got/fall, 1, 0.02) {
		t.Errorf("the loss fell by %v, not %v", got, fall)
	}
}
