package rounding

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// The tests of package emit hold the bound against compiled C, for every activation and link.
// These need no compiler.

func mustAnalyse(t *testing.T, model *plica.Model) *Analysis {
	t.Helper()
	a, err := New(model)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// inFloat32 computes a model of exact activations as the C does, up to the link.
func inFloat32(model *plica.Model, row []float64, fused bool) (y []float64) {
	mulAdd := func(a, b, c float32) float32 {
		if fused {
			return float32(math.FMA(float64(a), float64(b), float64(c)))
		}
		return float32(a*b) + c
	}
	schema := model.Schema()
	var x []float32
	for i, in := range schema.Inputs {
		for level := range in.Levels {
			if x = append(x, 0); row[i] == float64(level) {
				x[len(x)-1] = 1
			}
		}
		if v := row[i]; in.Levels == nil {
			if math.IsNaN(v) {
				v = in.Fill
			}
			x = append(x, (float32(v)-float32(in.Offset))*float32(in.Scale))
			if in.Flagged {
				x = append(x, 0)
				if math.IsNaN(row[i]) {
					x[len(x)-1] = 1
				}
			}
		}
	}
	for _, l := range model.Network().Layers() {
		next := make([]float32, l.Outputs())
		for i := range next {
			sum := float32(l.Bias(i))
			for j, weight := range l.Row(i) {
				sum = mulAdd(float32(weight), x[j], sum)
			}
			next[i] = float32(l.Activation(i).Apply(float64(sum)))
		}
		x = next
	}
	for i, out := range schema.Outputs {
		y = append(y, float64(mulAdd(x[i], float32(out.Scale), float32(out.Offset))))
	}
	return y
}

func TestBoundHoldsAndIsNear(t *testing.T) {
	closest := 0.0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		model := modeltest.Random(t, random, op.Identity, op.ReLU, op.Clip, op.Heaviside).Logits()
		a := mustAnalyse(t, model)
		whole := a.Bound(model.Box())
		refined := whole
		if seed < 6 {
			refined = a.Refine(t.Context(), model.Box())
		}
		for r := range 100 {
			row, alone := modeltest.Row(random, model)
			want, got, atRow := modeltest.Predict(t, model, row...), inFloat32(model, row, r%2 == 0), a.Bound(alone)
			for i := range want {
				err := math.Abs(got[i] - want[i])
				if !(err <= atRow[i] && err <= refined[i] && refined[i] <= whole[i]) {
					t.Fatalf("seed %d at %v: the error is %v; the bounds are %v there, %v refined and %v whole", seed, row, err, atRow[i], refined[i], whole[i])
				}
				closest = max(closest, err/atRow[i])
			}
		}
	}
	if closest < 0.5 {
		t.Errorf("no error came nearer to its bound than %v of it", closest)
	}
}

// An interpolant of log(x) that is good to 1e-4 must keep nearly all of that tolerance in float32.
func TestTightEnoughForALogarithm(t *testing.T) {
	const pieces = 106
	knot := func(k int) float64 { return 0.5 * math.Pow(20, float64(k)/pieces) }
	var a [][]float64
	var b, weights []float64
	for k, slope := pieces, 0.0; k > 0; k-- {
		next := math.Log(knot(k)/knot(k-1)) / (knot(k) - knot(k-1))
		a, b, weights, slope = append(a, []float64{-1}), append(b, knot(k)), append(weights, slope-next), next
	}
	model := modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, a, b, "relu"), modeltest.Layer(t, [][]float64{weights}, []float64{math.Log(10)}, "identity"))
	if got := modeltest.Predict(t, model, 0.7)[0]; math.Abs(got-math.Log(0.7)) > 1e-4 {
		t.Fatalf("the network gives %v at 0.7", got)
	}
	if bound := mustAnalyse(t, model).Refine(t.Context(), plica.Box{{Min: 0.5, Max: 10}})[0]; bound > 1e-5 {
		t.Errorf("the bound is %v", bound)
	}
}

func TestWhatCannotBeBounded(t *testing.T) {
	for _, c := range []struct {
		activation string
		side       plica.Side
		want       float64
	}{
		{"relu", plica.Side{Min: 0, Max: math.Inf(1)}, math.Inf(1)},
		{"exp", plica.Side{Min: 0, Max: 88}, math.Inf(1)},
		{"square", plica.Side{Min: 0, Max: 1e20}, math.Inf(1)},
		{"sin", plica.Side{Min: 0, Max: 40000}, math.Inf(1)},
		{"heaviside", plica.Side{Min: -1, Max: 1}, 1},
		{"heaviside", plica.Side{Min: 0.5, Max: 1}, 0},
	} {
		a := mustAnalyse(t, modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{1}}, []float64{-0.1}, c.activation)))
		if got := a.Refine(t.Context(), plica.Box{c.side})[0]; got != c.want {
			t.Errorf("%s on %+v: got %v, want %v", c.activation, c.side, got, c.want)
		}
	}
	_, err := New(modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{1}, {1e39}}, []float64{0, 0}, "relu")))
	if err == nil || !strings.HasPrefix(err.Error(), "layer 1, unit 1: 1e+39 is too large") {
		t.Error(err)
	}
}

func TestWeightNearTheTopOfFloat32(t *testing.T) {
	model := modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{2.1e38}}, []float64{0}, "identity"))
	const x = 0x1p-100
	err := math.Abs(inFloat32(model, []float64{x}, false)[0] - 2.1e38*x)
	if bound := mustAnalyse(t, model).Bound(plica.Box{{Min: x, Max: x}})[0]; !(0 < err && err <= bound && bound < 100) {
		t.Errorf("the error is %v, and the bound %v", err, bound)
	}
}

func TestRefineStopsWithItsContext(t *testing.T) {
	model := modeltest.Random(t, rand.New(rand.NewPCG(1, 2)), op.Tanh)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a := mustAnalyse(t, model)
	if got, want := a.Refine(ctx, model.Box()), a.Bound(model.Box()); !modeltest.Close(got, want, 0) {
		t.Errorf("got %v, want the bound of one pass, %v", got, want)
	}
}

// TestNormalTail proves that the C's φ(a)·P(t) is within 1.5u of the normal tail Q(a) on [0, 6].
// With φ, φ′, φ″ at most 0.4, 0.25, 0.4 in size, and P and its derivatives by a at most 5.6, 4.7, 5.5 (from the
// coefficients' sizes), the difference has a second derivative below 8. So a grid of step h misses at most h².
func TestNormalTail(t *testing.T) {
	if testing.Short() {
		t.Skip("intervals give the same bits on every architecture")
	}
	const h = 0x1p-14
	for a := 0.0; a <= 6; a += h {
		x := interval.Point(a)
		at, p := x.Mul(interval.Near(0.2316419)).Shift(1).Inv(), interval.Interval{}
		for _, coefficient := range []float64{1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530} {
			p = p.Add(interval.Near(coefficient)).Mul(at)
		}
		density := interval.Exp(x.Square().Scale(-0.5)).Div(interval.Sqrt(interval.Pi().Scale(2)))
		tail := interval.Erfc(x.Div(interval.Sqrt(interval.Point(2)))).Scale(0.5)
		if err := density.Mul(p).Sub(tail).Mag(); interval.AddUp(err, h*h) > 1.5*u {
			t.Fatalf("at %v the error is %v", a, err)
		}
	}
}
