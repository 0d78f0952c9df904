package learn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

func TestGradientWithEmbeddingsAndGains(t *testing.T) {
	checkGradientWithEmbeddings(t, Loss{Logs: []Log{{Spread: 0.7, Gamma: 0.4, Poisson: 0.3}, {}, {Spread: 6, Gamma: 1}}})
	checkGradientWithEmbeddings(t, Loss{Kind: Softmax, Smoothing: []float64{0.1, 0.02, 0.05}})
}

func checkGradientWithEmbeddings(t *testing.T, loss Loss) {
	t.Helper()
	p, random := newProblem(t, 1, 70, loss.Kind, op.Tanh.Func(), 5), rand.New(rand.NewPCG(1, 1))
	p.net.Gains = [][]float64{nil, {0.3, 1}}
	draw := func(n int) (values []float64) {
		for range n {
			values = append(values, random.Float64()-0.5)
		}
		return values
	}
	inputs := p.net.Layers[0].A().Cols() - p.data.Levels[0] + EmbeddingWidth
	first, err := layer.FromDense(inputs, draw(5*inputs), draw(5), op.Tanh.Func())
	if err != nil {
		t.Fatal(err)
	}
	p.net.Layers[0], p.net.Embeddings = first, [][]float64{draw(p.data.Levels[0] * EmbeddingWidth), nil}
	e := New(p.data, p.net, loss, 1)
	e.Params[len(e.Params)-2] = 0.6 // the embedded category's scale
	grad := make([]float64, len(e.Params))
	e.Gradient(t.Context(), grad, p.rows)
	const h = 1e-6
	for i, v := range e.Params {
		e.Params[i] = v + h
		above := e.Loss(t.Context(), p.rows)
		e.Params[i] = v - h
		want := (above - e.Loss(t.Context(), p.rows)) / (2 * h)
		e.Params[i] = v
		if !near(grad[i], want, 1e-6) {
			t.Fatalf("parameter %d has the slope %v, not %v", i, grad[i], want)
		}
	}
}

func TestLogLossIsLeastAtTheMean(t *testing.T) {
	l, slope := Log{Spread: 2, Gamma: 0.5, Poisson: 0.5}, 0.0
	for _, y := range []float64{1, 2, 9} {
		_, part := l.at(math.Log(4)/l.Spread, math.Log(y)/l.Spread)
		slope += part
	}
	if !near(slope, 0, 1e-12) {
		t.Errorf("the slope at the mean is %v", slope)
	}
}

func TestDropoutKeepsTheMean(t *testing.T) {
	units, sum, dropped := make([]float64, 100_000), 0.0, 0.0
	for i := range units {
		units[i] = 1
	}
	newDropout[float64](0.2).apply(units, rand.NewPCG(1, 2))
	for _, v := range units {
		sum += v / 1e5
		if v == 0 {
			dropped += 1e-5
		}
	}
	if !near(sum, 1, 0.01) || !near(dropped, 0.2, 0.01) {
		t.Errorf("the mean is %v, with %v dropped", sum, dropped)
	}
}
