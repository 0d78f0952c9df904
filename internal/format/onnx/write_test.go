package onnx

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/columnmeta"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

func mustWrite(t testing.TB, model *plica.Model, clamp bool) message {
	t.Helper()
	data, err := Write(model, clamp)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		model := modeltest.Random(t, random, op.Kinds()...)
		back := mustRead(t, mustWrite(t, model, false))
		if diff := cmp.Diff(model.Schema(), back.Schema(), cmpopts.EquateApprox(1e-7, 0)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
		if got, want := back.Network().Architecture(), model.Network().Architecture(); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the architecture is %v, want %v", seed, got, want)
		}
		for k, want := range model.Network().Layers() {
			got := back.Network().Layers()[k]
			for i := range want.Outputs() {
				if got.Bias(i) != float64(float32(want.Bias(i))) {
					t.Fatalf("seed %d: unit %d of layer %d has the bias %v, want %v", seed, i, k+1, got.Bias(i), want.Bias(i))
				}
			}
		}
		for range 10 {
			row, _ := modeltest.Row(random, model)
			if got, want := modeltest.Predict(t, back, row...), modeltest.Predict(t, model, row...); !modeltest.Close(got, want, 1e-4) {
				t.Fatalf("seed %d at %v: got %v, want %v", seed, row, got, want)
			}
		}
	}
}

func TestClampIsInTheGraph(t *testing.T) {
	model := modeltest.Model(t, plica.Schema{Inputs: []plica.Input{{Min: 1, Max: 2, HasRange: true}, {Name: "free"}, {Levels: []string{"a", "b"}}}},
		modeltest.Layer(t, [][]float64{{1, 10, 0, 1000}}, []float64{0}, "identity"))
	if got := modeltest.Predict(t, mustRead(t, mustWrite(t, model, true)), 9, 9, 1); got[0] != 1092 {
		t.Errorf("got %v, want 1092", got)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	data := mustWrite(t, modeltest.Random(t, rand.New(rand.NewPCG(1, 1)), op.ReLU), false)
	for length := range data {
		if _, err := Read(data[:length], nil); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("%d of %d bytes: %v", length, len(data), err)
		}
	}
}

func TestMetadataMustSuitTheGraph(t *testing.T) {
	file := sketch(18, "in x N,2; y = Relu x; out y").bytes(14, message(nil).text(1, columnmeta.Key).text(2, `{"inputs":[{"name":"a"}]}`))
	if _, err := Read(file, nil); err == nil || !strings.Contains(err.Error(), "describes 1 inputs") {
		t.Error(err)
	}
}

func TestWeightBeyondFloat32(t *testing.T) {
	_, err := Write(modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{1e39}}, []float64{0}, "relu")), false)
	if err == nil || err.Error() != "layer1: 1e+39 is too large for float32" {
		t.Error(err)
	}
}
