package structure_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/structure"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// signed gives most weights of a model one sign, so that there is often something to prove.
func signed(t *testing.T, random *rand.Rand, model *plica.Model) *plica.Model {
	t.Helper()
	parameters, err := plica.Flatten(model)
	if err != nil {
		t.Fatal(err)
	}
	for i, v := range parameters {
		if random.IntN(400) > 0 {
			parameters[i] = math.Abs(v) / 2
		}
	}
	model, err = plica.Restore(model, parameters)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestClaimsHoldOnRowsInAndBeyondTheBox(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var trends, slopes, ranges, curves int
	for round := range 600 {
		model := modeltest.Random(t, random, op.Kinds()[round%op.KindCount], op.Kinds()[random.IntN(6)])
		if round%4 > 0 {
			model = signed(t, random, model)
		}
		g, inputs := graph.Of(model), model.Schema().Inputs
		column := slices.IndexFunc(inputs, func(in plica.Input) bool { return in.Levels == nil })
		if column < 0 {
			continue
		}
		a := structure.Of(g)
		slope, extent := a.Slope(0, column), a.Range(0)
		convex, concave := a.Curvature(0, []int{column})
		signs := structure.Signs(g, column, structure.NeverFalls)
		if g.Link == graph.NoLink && signs[len(signs)-1][0] == structure.Rising && slope.Lo < 0 {
			t.Errorf("round %d: every path rises, but the slope is %v", round, slope)
		}
		trends += count(slope.Lo >= 0 && slope.Hi > 0)
		slopes += count(slope.IsBounded())
		ranges += count(extent.IsBounded())
		curves += count(convex != concave)
		for range 30 {
			row, _ := modeltest.Row(random, model)
			centre := inputs[column].Offset + 4*random.NormFloat64()/inputs[column].Scale
			step := math.Exp(random.NormFloat64()) / inputs[column].Scale
			var y [3]float64
			for i := range y {
				row[column] = centre + float64(i-1)*step
				y[i] = modeltest.Predict(t, model, row...)[0]
			}
			doubt := 1e-9 * (1 + math.Abs(y[0]) + math.Abs(y[1]) + math.Abs(y[2])) // The rows are run in floats.
			if !(doubt < 1e100) {
				continue
			}
			near := func(x interval.Interval, v float64) bool { return x.Lo-doubt <= v && v <= x.Hi+doubt }
			bow := y[0] + y[2] - 2*y[1]
			if !near(extent, y[1]) || !near(slope.Scale(step), y[2]-y[1]) || convex && bow < -doubt || concave && bow > doubt {
				t.Fatalf("round %d: %v at steps of %v, but range %v, slope %v, convex %v, concave %v", round, y, step, extent, slope, convex, concave)
			}
		}
	}
	if min(trends, slopes, ranges, curves) < 20 {
		t.Errorf("too few claims to test: %d trends, %d slopes, %d ranges, %d curvatures", trends, slopes, ranges, curves)
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func TestSlopesOfKnownNetworks(t *testing.T) {
	one := func(a [][]float64, b []float64, spelling string) plica.Layer {
		return modeltest.Layer(t, a, b, spelling)
	}
	sum := one([][]float64{{2, 3}}, []float64{0}, "identity")
	classes := plica.Schema{Link: plica.LinkSoftmax}
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		model *plica.Model
		want  interval.Interval
	}{
		"ramps side by side": {modeltest.Model(t, plica.Schema{}, one([][]float64{{1}, {1}}, []float64{0, -1}, "clip:0:1"), sum), interval.Interval{Hi: 3}},
		"ramps that overlap by one float": {modeltest.Model(t, plica.Schema{},
			one([][]float64{{1}, {1}}, []float64{0, math.Nextafter(-1, 0)}, "clip:0:1"), sum), interval.Interval{Hi: 5}},
		"a hinge that outweighs a later one": {modeltest.Model(t, plica.Schema{},
			one([][]float64{{1}, {1}}, []float64{0, -1}, "relu"), one([][]float64{{2, -1}}, []float64{0}, "identity")), interval.Interval{Hi: 2}},
		"a step": {modeltest.Model(t, plica.Schema{}, one([][]float64{{-1}}, []float64{0}, "heaviside")), interval.Interval{Lo: -inf}},
		"scaling of either sign": {modeltest.Model(t, plica.Schema{Inputs: []plica.Input{{Scale: -4}}, Outputs: []plica.Output{{Scale: 0.5}}},
			one([][]float64{{1}}, []float64{0}, "relu")), interval.Interval{Lo: -2}},
		"a class whose score rises more slowly": {modeltest.Model(t, classes,
			one([][]float64{{1}}, []float64{0}, "relu"), one([][]float64{{1}, {3}}, []float64{0, 0}, "identity")), interval.Interval{Lo: -0.5}},
		"a class between two others": {modeltest.Model(t, classes,
			one([][]float64{{1}}, []float64{0}, "relu"), one([][]float64{{1}, {3}, {0}}, []float64{0, 0, 0}, "identity")), interval.Interval{Lo: -0.5, Hi: 0.25}},
	} {
		if got := structure.Of(graph.Of(c.model)).Slope(0, 0); got != c.want {
			t.Errorf("%s: the slope is %v, want %v", name, got, c.want)
		}
	}
}

func TestASlopeThatUnderflowsKeepsItsSign(t *testing.T) {
	tiny := modeltest.Layer(t, [][]float64{{1e-200}}, []float64{0}, "relu")
	model := modeltest.Model(t, plica.Schema{}, tiny, tiny, modeltest.Layer(t, [][]float64{{-1e-200}}, []float64{0}, "identity"))
	if slope := structure.Of(graph.Of(model)).Slope(0, 0); slope.Lo >= 0 || slope.Hi > 0 {
		t.Errorf("the slope is %v, but the output falls", slope)
	}
}

func TestWhatSurvivesRounding(t *testing.T) {
	for spelling, want := range map[string]bool{
		"relu": true, "clip:0:6": true, "leaky_relu:0.1": true, "heaviside": true, "leaky_relu:-1": false, "tanh": false, "exp": false,
	} {
		g := graph.Of(modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{1}}, []float64{0}, spelling)))
		if structure.TrendSurvives(g, 0, 0, structure.Rising) != want || structure.TrendSurvives(g, 0, 0, structure.Falling) {
			t.Errorf("%s: want %v", spelling, want)
		}
	}
	// The nearest float32 to 0.1 is above it, and that to 0.7 below.
	for spelling, want := range map[string]bool{"clip:0:0.1": false, "clip:0:0.7": true, "clip:0.1:0.5": true, "clip:0.7:1": false} {
		l := modeltest.Layer(t, [][]float64{{1}}, []float64{0}, spelling)
		lo, hi := op.Func(l.Activation(0)).Params()
		if structure.RangeSurvives(graph.Of(modeltest.Model(t, plica.Schema{}, l)), 0, interval.Interval{Lo: lo, Hi: hi}) != want {
			t.Errorf("%s: want %v", spelling, want)
		}
	}
}
