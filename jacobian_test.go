package plica_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// jacobianAt returns the reference's Jacobian, once the evaluator has agreed with it.
func jacobianAt(t *testing.T, model *plica.Model, row ...float64) []float64 {
	t.Helper()
	byOutput, err := model.Jacobian(row)
	if err != nil {
		t.Fatal(err)
	}
	evaluator, err := plica.Compile[float64](model, 1)
	if err != nil {
		t.Fatal(err)
	}
	want := slices.Concat(byOutput...)
	got := make([]float64, len(want))
	if err := evaluator.Jacobian(got, row); err != nil || !modeltest.Close(got, want, 1e-12) {
		t.Fatalf("at %v the evaluator gives %v (%v), and the model %v", row, got, err, want)
	}
	return want
}

func TestJacobianMatchesDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(20, 1))
	for _, kind := range op.Kinds() {
		for range 16 {
			model := modeltest.Random(t, random, kind)
			for range 4 {
				row, _ := modeltest.Row(random, model)
				got, want := jacobianAt(t, model, row...), modeltest.Differences(t, model, row)
				if !modeltest.Close(got, want, 1e-6) {
					t.Fatalf("%v, link %v, at %v:\ngot  %v\nwant %v", kind, model.Schema().Link, row, got, want)
				}
			}
		}
	}
}

func TestJacobianAtAKinkIsFromTheRight(t *testing.T) {
	for _, kind := range op.Kinds() {
		for _, weight := range []float64{1, -1} {
			model, rows := modeltest.AtKinks(t, kind.String(), weight)
			for _, row := range rows {
				if got, want := jacobianAt(t, model, row...), modeltest.Differences(t, model, row); !modeltest.Close(got, want, 1e-7) {
					t.Errorf("%v(%v·x) at %v: got %v, want %v", kind, weight, row, got, want)
				}
			}
		}
	}
}

func TestJacobianSeesThroughKinksThatCancel(t *testing.T) {
	model := modeltest.Model(t, plica.Schema{},
		modeltest.Layer(t, [][]float64{{2, -3}, {-2, 3}}, []float64{0, 0}, "relu"),
		modeltest.Layer(t, [][]float64{{1, -1}}, []float64{0}, "identity"))
	if got := jacobianAt(t, model, 3, 2); !slices.Equal(got, []float64{2, -3}) {
		t.Errorf("got %v", got)
	}
}

func TestJacobianWhereRoundedRampsMeet(t *testing.T) {
	random := rand.New(rand.NewPCG(20, 2))
	single := func(v float64) float64 { return float64(float32(v)) }
	for range 200 {
		knot := random.NormFloat64()
		before, after := knot-0.01-random.Float64(), knot+0.01+random.Float64()
		left, right := single(1/(knot-before)), single(1/(after-knot))
		model := modeltest.Model(t, plica.Schema{},
			modeltest.Layer(t, [][]float64{{left}, {right}}, []float64{single(-left * before), single(-right * knot)}, "clip:0:1"),
			modeltest.Layer(t, [][]float64{{1, 1}}, []float64{0}, "identity"))
		for x, want := range map[float64]float64{knot - 1e-4: left, knot: right, knot + 1e-4: right} {
			if got := jacobianAt(t, model, x); got[0] != want {
				t.Fatalf("at %v, by the knot %v: got %v, want %v", x, knot, got, want)
			}
		}
	}
}

func TestJacobianKeepsItsDigitsWhereAClassIsSure(t *testing.T) {
	model := modeltest.Model(t, plica.Schema{Link: plica.LinkSoftmax}, modeltest.Layer(t, [][]float64{{3}, {2}}, []float64{50, 0}, "identity"))
	got, want := jacobianAt(t, model, 0), math.Exp(-50)
	if !modeltest.Close([]float64{got[0] / want, got[1] / want}, []float64{1, -1}, 1e-12) {
		t.Errorf("got %v, want ±%v", got, want)
	}
}

func TestJacobianOfManyRows(t *testing.T) {
	random := rand.New(rand.NewPCG(20, 3))
	model := modeltest.Random(t, random, op.ReLU, op.Tanh)
	var in []float32
	var want []float64
	for range 3000 {
		row, _ := modeltest.Row(random, model)
		for j, v := range row {
			row[j] = float64(float32(v))
			in = append(in, float32(v))
		}
		byOutput, _ := model.Jacobian(row)
		want = append(want, slices.Concat(byOutput...)...)
	}
	for _, threads := range []int{1, 3} {
		evaluator, _ := plica.Compile[float32](model, threads)
		got := make([]float32, len(want))
		if err := evaluator.Jacobian(got, in); err != nil {
			t.Fatal(err)
		}
		for k := range want {
			if math.Abs(float64(got[k])-want[k]) > 1e-7*math.Abs(want[k])+1e-15 {
				t.Fatalf("%d threads, entry %d: got %v, want %v", threads, k, got[k], want[k])
			}
		}
		if allocations := testing.AllocsPerRun(10, func() { _ = evaluator.Jacobian(got, in) }); allocations > 0 && !raceDetector {
			t.Errorf("%d threads: %v allocations", threads, allocations)
		}
	}
}

func TestJacobianOfBadRows(t *testing.T) {
	model := modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{1e300, 1}}, []float64{0}, "relu"))
	evaluator, _ := plica.Compile[float64](model, 1)
	got := make([]float64, 4)
	if err := evaluator.Jacobian(got, []float64{1, 2}); err == nil || !strings.Contains(err.Error(), "jacobian has 4") {
		t.Errorf("a wrong length: %v", err)
	}
	if err := evaluator.Jacobian(got, []float64{1, 2, 3, math.NaN()}); err == nil || !strings.Contains(err.Error(), `row 1: input "x1" is missing`) {
		t.Errorf("no fill: %v", err)
	}
	if err := evaluator.Jacobian(got, []float64{1e300, 0, 1, 0}); err != nil || !math.IsNaN(got[1]) || got[3] != 1 {
		t.Errorf("an overflow: %v, %v", got, err)
	}
}
