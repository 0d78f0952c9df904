package rounding

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// rampModel has the shape of a default model: a flagged number and a plain one, each with ramps, a
// category that is passed on, one that is embedded, and then two dense layers.
func rampModel(t *testing.T, random *rand.Rand, ramps, levels int) *plica.Model {
	t.Helper()
	names := make([]string, levels)
	for level := range names {
		names[level] = fmt.Sprint("level ", level)
	}
	schema := plica.Schema{Inputs: []plica.Input{
		{Name: "year", Offset: 2010, Scale: 0.1, Min: 2000, Max: 2020, HasRange: true, Fill: 2011, HasFill: true, Flagged: true},
		{Name: "mass", Offset: 3, Scale: 1.0 / 3, Max: 6, HasRange: true},
		{Name: "kind", Levels: names},
		{Name: "town", Levels: names},
	}}
	var entries []layer.Entry
	var biases []float64
	var funcs []op.Func
	unit := func(f op.Func, bias float64, from int, weights ...float64) {
		for j, weight := range weights {
			entries = append(entries, layer.Entry{Row: len(biases), Col: from + j, Value: weight})
		}
		biases, funcs = append(biases, bias), append(funcs, f)
	}
	normals := func(n int, scale float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = scale * random.NormFloat64()
		}
		return values
	}
	for feature := range 3 + levels {
		unit(op.Func{}, 0, feature, 1)
	}
	for range 3 {
		unit(op.Func{}, random.NormFloat64(), 3+levels, normals(levels, 1)...)
	}
	ramp, _ := op.New(op.Clip, 0, 1)
	for _, feature := range []int{0, 2} {
		for k := range ramps {
			slope := float64(ramps) / 2
			unit(ramp, slope-float64(k), feature, slope)
		}
	}
	first, err := layer.FromEntries(3+2*levels, entries, biases, funcs...)
	if err != nil {
		t.Fatal(err)
	}
	layers := []plica.Layer{plica.Layer(first)}
	for _, width := range []int{8, 8, 1} {
		a := make([][]float64, width)
		for i := range a {
			a[i] = normals(layers[len(layers)-1].Outputs(), 0.3)
		}
		layers = append(layers, modeltest.Layer(t, a, normals(width, 0.3), map[int]string{8: "relu", 1: "identity"}[width]))
	}
	return modeltest.Model(t, schema, layers...)
}

// plainBound is the reference for the cases and the runs: it takes each feature's whole range at once.
func plainBound(a *Analysis, box plica.Box) []float64 {
	plain := *a
	plain.front = front{first: a.front.first, cuts: make([][]float64, len(a.inputs))}
	for i, in := range a.inputs {
		for range in.Width() {
			plain.front.owners = append(plain.front.owners, i)
		}
	}
	p := plain.newPass()
	p.traces = make([][]unitTrace, len(p.steps))
	p.throughFront(box)
	for k := range p.steps {
		p.throughStep(k, nil)
	}
	for i := range p.values {
		p.values[i].Err = min(p.values[i].Err, p.backward(i))
	}
	return p.format.Link(p.link, p.values)
}

// The bound on a box lies between the plain bound at each of its rows and the plain bound on the box.
func TestCasesAgreeWithThePlainPass(t *testing.T) {
	const slack = 1 + 1e-9 // The two add the same errors in another order.
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 3))
		ramps := 1 + random.IntN(12)
		model := rampModel(t, random, ramps, 1+random.IntN(30))
		if seed%3 == 0 {
			model = modeltest.Random(t, random, op.Identity, op.ReLU, op.Clip, op.Heaviside).Logits()
		}
		a := mustAnalyse(t, model)
		whole := a.Bound(model.Box())
		for i, plain := range plainBound(a, model.Box()) {
			if whole[i] > slack*plain {
				t.Errorf("seed %d: the bound is %v, above the plain %v", seed, whole[i], plain)
			}
		}
		for r := range 30 {
			row, alone := modeltest.Row(random, model)
			if seed%3 != 0 && r%2 == 0 { // Next to a knot, the real and the computed input may be on different ramps.
				row[1] = min(6, 6*float64(random.IntN(ramps+1))/float64(ramps)*(1+1e-7*random.NormFloat64()))
				alone[1] = plica.Side{Min: row[1], Max: row[1]}
			}
			want, got := modeltest.Predict(t, model, row...), inFloat32(model, row, r%4 == 0)
			for i, atRow := range plainBound(a, alone) {
				if err := math.Abs(got[i] - want[i]); err > whole[i] || atRow > slack*whole[i] {
					t.Fatalf("seed %d at %v: the error is %v, its bound there %v, and on the box %v", seed, row, err, atRow, whole[i])
				}
			}
		}
	}
}

func TestOnlyOneRampAndOneLevelCount(t *testing.T) {
	model := rampModel(t, rand.New(rand.NewPCG(1, 4)), 48, 100)
	a := mustAnalyse(t, model)
	if got, plain := a.Bound(model.Box())[0], plainBound(a, model.Box())[0]; got > plain/8 {
		t.Errorf("the bound is %v, and the plain one %v", got, plain)
	}
}

func TestWorkGrowsLikeTheWeights(t *testing.T) {
	for _, c := range []struct{ ramps, levels int }{{32, 2}, {2, 3000}, {3000, 2}} {
		model := rampModel(t, rand.New(rand.NewPCG(1, 5)), c.ramps, c.levels)
		p := mustAnalyse(t, model).newPass()
		p.bound(model.Box())
		if p.work > 12*int64(p.weights) {
			t.Errorf("%+v: a pass visits %d weights, of %d", c, p.work, p.weights)
		}
	}
}

func TestSpansHoldEverySum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	model := rampModel(t, random, 5, 4)
	a := mustAnalyse(t, model)
	spans := a.Spans(model.Box())
	for range 100 {
		row, alone := modeltest.Row(random, model)
		for k, step := range a.Spans(alone) {
			for i, span := range step {
				if !spans[k][i].Contains(span.Mid()) {
					t.Fatalf("at %v, unit %d of step %d is in %v, outside %v", row, i, k, span, spans[k][i])
				}
			}
		}
	}
}
