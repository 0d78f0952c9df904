package rounding

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/search"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// impatient is float32, and ends a context once it has converted some inputs.
type impatient struct {
	single
	left   *int
	cancel func()
}

func (f impatient) Input(feature int, span interval.Interval) Value {
	*f.left--
	if *f.left == 0 {
		f.cancel()
	}
	return f.single.Input(feature, span)
}

func TestSearchResumesToTheSameBound(t *testing.T) {
	model := rampModel(t, rand.New(rand.NewPCG(2, 7)), 2, 2)
	a := mustAnalyse(t, model)
	want, _ := a.Search(t.Context(), model.Box(), Options{})

	ctx, cancel := context.WithCancel(t.Context())
	left := 100
	options := Options{Options: search.Options{Checkpoint: filepath.Join(t.TempDir(), "saved")}}
	first, err := Of(a.inputs, a.steps, a.link, impatient{left: &left, cancel: cancel}).Search(ctx, model.Box(), options)
	if err != nil || first.Bounds[0] < want.Bounds[0] {
		t.Fatalf("the interrupted search gave %+v, %v", first, err)
	}
	got, err := a.Search(t.Context(), model.Box(), options)
	if err != nil || !got.Complete || !slices.Equal(got.Bounds, want.Bounds) || got.Parts != want.Parts {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestShardsCutTheBoxFiner(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 7))
	model := rampModel(t, random, 2, 2)
	a := mustAnalyse(t, model)
	var parts [][]byte
	for index := range 3 {
		shard, err := a.Search(t.Context(), model.Box(), Options{Options: search.Options{Shard: search.Shard{Index: index, Count: 3}}})
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, shard.Part)
	}
	whole, err := search.JoinBytes(Command, parts)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Merge(whole)
	alone, _ := a.Search(t.Context(), model.Box(), Options{})
	if err != nil || !got.Complete || got.Bounds[0] > alone.Bounds[0] || got.Parts < 2*alone.Parts {
		t.Fatalf("the shards give %+v, %v; one run gives %+v", got, err, alone)
	}
	for range 300 {
		row, pinned := modeltest.Row(random, model)
		err := math.Abs(inFloat32(model, row, false)[0] - modeltest.Predict(t, model, row...)[0])
		if max(err, a.Bound(pinned)[0]) > got.Bounds[0] {
			t.Fatalf("the merged bound %v does not cover %v", got.Bounds[0], row)
		}
	}
}

// Each layer takes the difference of two equal units, which intervals double and the prover sees through.
func TestDeepUnitsHaveTheProversRanges(t *testing.T) {
	layers := []plica.Layer{modeltest.Layer(t, [][]float64{{1, 0.5}, {0.5, 1}}, []float64{2, 2}, "relu")}
	for range 8 {
		layers = append(layers, modeltest.Layer(t, [][]float64{{1.5, -0.5}, {1.25, -0.25}}, []float64{0, 0}, "relu"))
	}
	model := modeltest.Model(t, plica.Schema{}, layers...)
	a, box := mustAnalyse(t, model), plica.Box{{Min: -1, Max: 1}, {Min: -1, Max: 1}}
	p := a.newPass()
	p.ranges = a.provedRanges(t.Context(), box)
	got := p.bound(box)[0]
	if plain := a.Bound(box)[0]; got > plain/10 {
		t.Errorf("the bound is %v with the ranges, and %v without", got, plain)
	}
}

func TestProvedRangesHoldEveryRow(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 8))
		model := rampModel(t, random, 1+random.IntN(6), 1+random.IntN(5))
		if seed%2 == 0 {
			model = modeltest.Random(t, random, op.Identity, op.ReLU, op.Clip, op.Tanh).Logits()
		}
		a := mustAnalyse(t, model)
		p := a.newPass()
		p.ranges = a.provedRanges(t.Context(), model.Box())
		bounds := p.bound(model.Box())
		for range 20 {
			row, alone := modeltest.Row(random, model)
			for k, spans := range a.Spans(alone) {
				for i, span := range spans {
					if both := span.Intersect(p.ranges[k][i]); both.Lo > both.Hi {
						t.Fatalf("seed %d at %v: unit %d of step %d is in %v, outside %v", seed, row, i, k, span, p.ranges[k][i])
					}
				}
			}
			for i, atRow := range a.Bound(alone) {
				if atRow > 2*bounds[i] { // A span of one row may just cross a power of two that the range stays under.
					t.Fatalf("seed %d: the bound is %v at %v, and %v on the box", seed, atRow, row, bounds[i])
				}
			}
		}
	}
}
