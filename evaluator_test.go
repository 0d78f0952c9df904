package plica_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/plica-nn/plica"
)

// oddModel has widths that fill no vector, and is an ensemble or very sparse now and then.
func oddModel(g generator) *plica.Model {
	inputs, outputs := 1+g.IntN(20), 1+g.IntN(20)
	hidden := must(plica.ParseActivation([]string{"relu", "tanh", "gelu", "softplus", "elu"}[g.IntN(5)]))
	member := func() *plica.Network {
		return must(plica.NewRandom([]int{inputs, 1 + g.IntN(70), 1 + g.IntN(70), outputs}, hidden, g.Uint64()))
	}
	switch g.mixed = true; g.IntN(3) {
	case 0:
		return member().Model()
	case 1:
		return mustRounding(plica.Mean(member(), member(), member())).Model()
	}
	var small []*plica.Network
	for range 12 {
		small = append(small, g.anyDepth(inputs, 1))
	}
	return must(plica.Parallel(small...)).Model()
}

func predictAll[T float32 | float64](m *plica.Model, threads int, rows []float64) []T {
	s := m.Schema()
	in, out := make([]T, len(rows)), make([]T, len(rows)/len(s.Inputs)*len(s.Outputs))
	for i, v := range rows {
		in[i] = T(v)
	}
	must(0, must(plica.Compile[T](m, threads)).Predict(out, in))
	return out
}

func checkEvaluator[T float32 | float64](t *testing.T, m *plica.Model, rows []float64, tol float64) {
	t.Helper()
	inputs := len(m.Schema().Inputs)
	together := predictAll[T](m, 1, rows)
	var alone []T
	for row := range slices.Chunk(rows, inputs) {
		want := must(m.Predict(row))
		for i, v := range want {
			if got := float64(together[len(alone)+i]); !(math.Abs(got-v) <= tol*(1+math.Abs(v))) {
				t.Fatalf("%T: output %d of %v is %v, not %v", T(0), i, row, got, v)
			}
		}
		if alone = append(alone, predictAll[T](m, 1, row)...); len(alone) >= 20*len(want) {
			break
		}
	}
	if !slices.Equal(alone, together[:len(alone)]) {
		t.Errorf("%T: a row's outputs depend on the other rows", T(0))
	}
}

func TestEvaluatorMatchesPredict(t *testing.T) {
	forSeeds(t, 24, func(t *testing.T, g generator) {
		m := oddModel(g)
		rows := g.numbers(m.Network().Inputs() * (1 + g.IntN(150)))
		checkEvaluator[float64](t, m, rows, 1e-12)
		checkEvaluator[float32](t, m, rows, 1e-4)
	})
}

func TestEvaluatorSkipsUnitsThatAreOff(t *testing.T) {
	forSeeds(t, 16, func(t *testing.T, g generator) {
		inputs := 1 + g.IntN(90)
		member := func() *plica.Network {
			width := func() int { return []int{33, 64, 65, 100, 128, 150}[g.IntN(6)] }
			return must(plica.NewRandom([]int{inputs, width(), width(), width(), 2}, plica.ReLU, g.Uint64()))
		}
		m := member().Model()
		if g.IntN(2) == 0 {
			m = mustRounding(plica.Mean(member(), member(), member())).Model()
		}
		rows := g.numbers(inputs * (1 + g.IntN(150)))
		checkEvaluator[float64](t, m, rows, 1e-12)
		checkEvaluator[float32](t, m, rows, 1e-4)
	})
}

// rampModel starts with flights of ramps, as the default model does. They may overlap, or be out of order.
func rampModel(g generator, inputs int, isTidy bool) *plica.Model {
	const each = 20
	ramp := must(plica.ParseActivation("clip:0:1"))
	var a [][]float64
	var b []float64
	var activations []plica.Activation
	add := func(input int, slope, bias float64, activation plica.Activation) {
		row := make([]float64, inputs)
		row[input] = slope
		a, b, activations = append(a, row), append(b, bias), append(activations, activation)
	}
	for input := range g.IntN(inputs + 1) {
		add(input, 1, 0, plica.Identity)
	}
	for i := range inputs * each {
		if isTidy {
			add(i/each, 5, float64(each/2-i%each), ramp)
		} else {
			add(i/each, 3*g.NormFloat64(), g.NormFloat64(), ramp)
		}
	}
	front := must(plica.NewNetwork(must(plica.NewLayer(a, b, activations...))))
	back := must(plica.NewRandom([]int{len(b), 1 + g.IntN(70), 2}, plica.ReLU, g.Uint64()))
	return must(plica.NewNetwork(append(front.Layers(), back.Layers()...)...)).Model()
}

func TestEvaluatorSumsRamps(t *testing.T) {
	forSeeds(t, 12, func(t *testing.T, g generator) {
		m := rampModel(g, 12, g.IntN(2) == 0)
		rows := g.numbers(12 * (1 + g.IntN(150)))
		checkEvaluator[float64](t, m, rows, 1e-12)
		checkEvaluator[float32](t, m, rows, 1e-4)
	})
}

func encodingModel() *plica.Model {
	return must(plica.NewModel(must(plica.NewRandom([]int{5, 9, 3}, plica.ReLU, 1)), plica.Schema{
		Inputs: []plica.Input{
			{Name: "rpm", Offset: 2000, Scale: 1e-3, Fill: 1500, HasFill: true},
			{Name: "fluid", Levels: []string{"air", "oil", "water"}},
			{Name: "bare"},
		},
		Link: plica.LinkSoftmax, Classes: []string{"a", "b", "c"},
	}))
}

func TestEvaluatorEncodesAndDecodes(t *testing.T) {
	nan := math.NaN()
	rows := slices.Repeat([]float64{3000, 1, 0.5, nan, 2, -1, 900, nan, 0, 1200, 7, 2}, 6)
	checkEvaluator[float64](t, encodingModel(), rows, 1e-14)
	checkEvaluator[float32](t, encodingModel(), rows, 1e-5)
}

func TestEvaluatorErrors(t *testing.T) {
	e := must(plica.Compile[float64](encodingModel(), 1))
	wantError(t, e.Predict(make([]float64, 3), make([]float64, 4)), "rows of 3 to rows of 3")
	wantError(t, e.Predict(make([]float64, 6), []float64{1, 1, 1, 1, 1, math.NaN()}), "row 1", `"bare" is missing`)

	plain := must(plica.NewRandom([]int{2, 200, 200, 1}, plica.ReLU, 1)).Model()
	in := make([]float32, 2*1000)
	in[2*700], in[2*900] = float32(math.Inf(1)), float32(math.NaN())
	wantError(t, must(plica.Compile[float32](plain, 4)).Predict(make([]float32, 1000), in), "row 700", "infinite")

	huge := must(plica.NewAffine([][]float64{{1e300}}, []float64{0})).Model()
	wantError(t, errorOf(plica.Compile[float32](huge, 1)), "layer 1", "too large for float32")
}

func TestEvaluatorIsSharedAmongThreads(t *testing.T) {
	m := must(plica.NewRandom([]int{7, 100, 100, 3}, plica.Tanh, 1)).Model()
	rows := make([]float64, 7*1001)
	for i := range rows {
		rows[i] = math.Sin(float64(i))
	}
	want, e := predictAll[float64](m, 1, rows), must(plica.Compile[float64](m, 3))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			got := make([]float64, len(want))
			if err := e.Predict(got, rows); err != nil || !slices.Equal(got, want) {
				t.Errorf("the outputs depend on the threads (error: %v)", err)
			}
		})
	}
	group.Wait()
}

func TestEvaluatorAllocatesNothing(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector empties pools at random")
	}
	e := must(plica.Compile[float32](encodingModel(), 2))
	for _, rows := range []int{1, 3, 100, 60_000} {
		in, out := make([]float32, 3*rows), make([]float32, 3*rows)
		if n := testing.AllocsPerRun(5, func() { must(0, e.Predict(out, in)) }); n != 0 {
			t.Errorf("%d rows: %v allocations", rows, n)
		}
	}
}
