package graph_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// run is the plain reading of a graph: features, then steps, then the link.
func run(g *graph.Graph, row []float64) []float64 {
	var x []float64
	for _, feature := range g.Features {
		v, value := row[feature.Column], 0.0
		switch {
		case feature.Kind == graph.Number && math.IsNaN(v):
			value = g.Columns[feature.Column].Fill
		case feature.Kind == graph.Number:
			value = v
		case feature.Kind == graph.IsMissing && math.IsNaN(v), feature.Kind == graph.IsLevel && v == float64(feature.Level):
			value = 1
		}
		x = append(x, value)
	}
	layers, link := g.Chain()
	for _, l := range layers {
		y := make([]float64, len(l.B()))
		l.Preactivate(y, x)
		l.Activate(y, y)
		x = y
	}
	total := 0.0
	for _, score := range x {
		total += math.Exp(score)
	}
	for i, score := range x {
		switch link {
		case graph.Softmax:
			x[i] = math.Exp(score) / total
		case graph.LogSoftmax:
			x[i] = score - math.Log(total)
		}
	}
	return x
}

func TestStepsComputeWhatPredictDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	for range 300 {
		model := modeltest.Random(t, random, op.ReLU, op.Clip, op.Tanh, op.Identity)
		g := graph.Of(model)
		for range 10 {
			row, _ := modeltest.Row(random, model)
			got, want := run(g, row), modeltest.Predict(t, model, row...)
			exact := g.Link == graph.NoLink || g.Link == graph.Sigmoid
			if exact && !slices.Equal(got, want) || !modeltest.Close(got, want, 1e-12) {
				t.Fatalf("at %v the steps give %v, and the model %v", row, got, want)
			}
		}
	}
}

func TestABareNetworkHasOnlyItsLayers(t *testing.T) {
	model := modeltest.Random(t, rand.New(rand.NewPCG(14, 2)), op.ReLU).Network().Model()
	g := graph.Of(model)
	if len(g.Steps) != model.Network().Depth() || g.Encodes() || g.Decodes() {
		t.Errorf("%d layers became %d steps", model.Network().Depth(), len(g.Steps))
	}
}
