package prove_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
	"github.com/plica-nn/plica/prove"
)

func normalLayer(t *testing.T, random *rand.Rand, inputs, units int, activation string) plica.Layer {
	a, b := make([][]float64, units), make([]float64, units)
	for i := range a {
		b[i] = random.NormFloat64() / 3
		for range inputs {
			a[i] = append(a[i], random.NormFloat64())
		}
	}
	return modeltest.Layer(t, a, b, activation)
}

// With a level fixed the model has one input, and so a few kinks at which to look for its extremes.
func TestRangeTakesFewerCellsThanLevels(t *testing.T) {
	const levels, units = 600, 4
	random := rand.New(rand.NewPCG(1, 2))
	category := plica.Input{Name: "c"}
	for level := range levels {
		category.Levels = append(category.Levels, fmt.Sprint("l", level))
	}
	first := normalLayer(t, random, 1+levels, units, "relu")
	schema := plica.Schema{Inputs: []plica.Input{{Name: "x", Min: -1, Max: 1, HasRange: true}, category}}
	model := modeltest.Model(t, schema, first, normalLayer(t, random, units, 1, "identity"))
	least, greatest := math.Inf(1), math.Inf(-1)
	for level := plica.MissingLevel; level < levels; level++ {
		places := []float64{-1, 1}
		for unit := range units {
			slope, offset := 0.0, first.Bias(unit)
			for j, weight := range first.Row(unit) {
				switch j {
				case 0:
					slope = weight
				case 1 + level:
					offset += weight
				}
			}
			places = append(places, min(max(-offset/slope, -1), 1))
		}
		for _, x := range places {
			y := modeltest.Predict(t, model, x, float64(level))[0]
			least, greatest = min(least, y), max(greatest, y)
		}
	}
	r, err := prove.Range(t.Context(), model, nil, &prove.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	got := r.Outputs[0]
	if !r.Complete || !modeltest.Close([]float64{got.Min.Proved, got.Max.Proved}, []float64{least, greatest}, 1e-4) || r.Cells > levels {
		t.Errorf("got %+v in %d cells, want [%v, %v]", got, r.Cells, least, greatest)
	}
}
