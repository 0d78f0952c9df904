package rounding

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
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
