package learn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica/internal/op"
)

func TestSignsMatchAPlainClamp(t *testing.T) {
	p, random := newProblem(t, 1, 40, Squared, op.Tanh.Func(), 30, 21), rand.New(rand.NewPCG(1, 2))
	free := layersOf(t, New(p.single(), p.net, p.loss, 1))
	for _, l := range p.net.Layers {
		signs := make([]Sign, len(l.A().Values()))
		for i := 1; i < len(signs); i++ {
			signs[i] = signs[i-1]
			if random.IntN(8) == 0 { // Runs are both short and long, and cross rows.
				signs[i] = Sign(random.IntN(4))
			}
		}
		p.net.Signs = append(p.net.Signs, signs)
	}
	s := NewStepper(New(p.single(), p.net, p.loss, 1), Method{Adam: true, Momentum: 0.9})
	for step := range 5 {
		for k, l := range layersOf(t, s.Engine) {
			before := free[k].A().Values()
			for i, got := range l.A().Values() {
				lo, hi := p.net.Signs[k][i].Ends()
				if got < lo || got > hi || step == 0 && got != min(max(before[i], lo), hi) {
					t.Fatalf("step %d, layer %d: weight %d is %v, and its sign is %d", step, k, i, got, p.net.Signs[k][i])
				}
			}
		}
		s.Step(t.Context(), p.rows, 0.1, 0)
	}
}

func TestACapShrinksOnlyWhatIsTooSteep(t *testing.T) {
	p := newProblem(t, 1, 40, Squared, op.Identity.Func(), 1)
	slope := func(e *Engine[float32], feature int) float64 {
		layers := layersOf(t, e)
		return math.Abs(layers[0].A().At(0, feature) * layers[1].A().At(2, 0))
	}
	free := New(p.single(), p.net, p.loss, 1)
	p.net.Caps = []Cap{{Output: 2, Features: []int{1, 3}, Limits: []float64{slope(free, 1) / 3, slope(free, 3) * 3}}}
	capped := New(p.single(), p.net, p.loss, 1)
	if !near(3*slope(capped, 1)/slope(free, 1), 1, 1e-6) || slope(capped, 3) != slope(free, 3) {
		t.Errorf("the slopes went from %v and %v to %v and %v", slope(free, 1), slope(free, 3), slope(capped, 1), slope(capped, 3))
	}
}

func TestALimitForgivesOnlyWhatTheClipMends(t *testing.T) {
	loss := Loss{Kind: Squared, Limits: []Limit{{Lo: 0, Hi: 1}}}
	for _, c := range []struct{ y, target, loss, slope float64 }{
		{3, 1, 0, 0}, {3, 2, 1, 0}, {-1, 0, 0, 0}, {3, 0.5, 6.25, 5}, {0.5, 1, 0.25, -1}, {-1, 2, 9, -6},
	} {
		if got, slope := loss.at(0, c.y, c.target); got != c.loss || slope != c.slope {
			t.Errorf("%+v: got %v and %v", c, got, slope)
		}
	}
}
