package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/table"
)

// messy has a skewed number, one that is often missing, and categories of 3 and of 100 levels.
func messy(t *testing.T, rows int) *table.Table {
	return written(t, "skewed,gappy,few,many,y", rows, func(_ int, r *rand.Rand) []any {
		skewed, few, many := math.Exp(2*r.NormFloat64()), r.IntN(3), r.IntN(100)
		gappy, y := any(r.Float64()), math.Log(skewed)/2+float64(few)+math.Sin(float64(many))
		if r.IntN(4) == 0 {
			gappy, y = "", y+3
		}
		return []any{skewed, gappy, fmt.Sprint("f", few), fmt.Sprint("m", many), y}
	})
}

// The trainer and the saved model encode a row in different ways, so each checks the other.
func TestSavedModelComputesWhatWasTrained(t *testing.T) {
	for _, o := range []Options{{Ensemble: 2}, {Hidden: []int{5}}, {Linear: true, Optimizer: AdamW}} {
		o.Targets, o.Epochs = []string{"y"}, 3
		data := messy(t, 400)
		p, err := newPlan(t.Context(), data, &o)
		if err != nil {
			t.Fatal(err)
		}
		f := &fitter[float32]{plan: p}
		if err := f.prepare(t.Context(), p.rows); err != nil {
			t.Fatal(err)
		}
		members, want := f.newMembers(p.statedSetting(), []fold{{learn: p.rows}}, o.members()), make([]float64, len(p.rows))
		for _, m := range members {
			m.threads = 1
			m.trainNetwork(t.Context())
			for i, y := range m.engine.Outputs(t.Context(), p.rows) {
				want[i] += float64(y) / float64(len(members))
			}
		}
		model, err := f.modelOf(members)
		if err != nil {
			t.Fatal(err)
		}
		for i, y := range score(t, model, data).Outputs[0].Predicted {
			atMost(t, "the difference", math.Abs(p.encodeTarget(0, y)-want[i]), 1e-4)
		}
	}
}

func TestRecipeLearnsAMessyTable(t *testing.T) {
	r := fit(t, messy(t, 2000), Options{Ensemble: 1})
	atMost(t, "1 − R²", 1-r.HeldOut.Outputs[0].R2, 0.01)
	gap := predict(t, r.Model, 1, math.NaN(), 0, 0)[0] - predict(t, r.Model, 1, 0.5, 0, 0)[0]
	atMost(t, "the error in what a missing number says", math.Abs(gap-3), 0.3)
	wild := predict(t, r.Model, 1e12, 0.5, 0, 0)[0]
	atMost(t, "the prediction for an absurd outlier", math.Abs(wild), 10)
	first := layersOf(r.Model.Network())[0]
	for unit := range first.B() {
		columns := map[int]bool{}
		for j := range first.A().Row(unit) {
			columns[graph.Of(r.Model).Features[j].Column] = true
		}
		if kind := first.Func(unit).Kind(); len(columns) > 1 || kind != op.Clip && kind != op.Identity {
			t.Fatalf("unit %d is %v of the columns %v", unit, kind, columns)
		}
	}
}

func TestDecadesAreLearnedAsLogarithms(t *testing.T) {
	decades := func(x []float64) float64 { return math.Exp(6*x[0] + x[1]*x[1]) }
	data, fresh := synthetic(1, 400, 2, 0, decades), synthetic(2, 400, 2, 0, decades)
	lm := Options{Hidden: []int{4}, Activations: named(t, "tanh"), Optimizer: LevenbergMarquardt, Epochs: 40}
	for _, o := range []Options{{Ensemble: 1}, {Hidden: []int{16}}, lm} {
		r := fit(t, data, o)
		s := score(t, r.Model, fresh).Outputs[0]
		atMost(t, "the median relative error", s.MedianRelative, 0.02)
		atMost(t, "the largest", s.MaxRelative, 0.25)
		still := fit(t, data, Options{From: r.Model, Epochs: 1, Rate: 1e-12})
		atMost(t, "the change without a step", math.Abs(predict(t, still.Model, 0.3, 0.2)[0]/predict(t, r.Model, 0.3, 0.2)[0]-1), 1e-4)
	}
	linear := fit(t, data, Options{Hidden: []int{16}, Epochs: 5, TargetScale: LinearScale})
	if last := layersOf(linear.Model.Network())[1]; !last.All(op.Identity) {
		t.Errorf("the linear scale ends in %v", last.Funcs())
	}
	_, err := Fit(t.Context(), data, Options{Targets: []string{"x0"}, TargetScale: LogScale})
	if !strings.Contains(fmt.Sprint(err), "above 0") {
		t.Errorf("logarithms of negative numbers: %v", err)
	}
}

func TestProbabilitiesAreCalibrated(t *testing.T) {
	customers := func(seed uint64, rows int) *table.Table {
		random := rand.New(rand.NewPCG(seed, 9))
		return synthetic(seed, rows, 6, 0, func(x []float64) float64 {
			return float64(count(random.Float64() < 0.05+0.5/(1+math.Exp(-6*x[0]))))
		})
	}
	// The safest tenth of one sample has few defaults, so its factor is judged over several.
	const samples = 5
	var factors [10]float64
	for seed := range uint64(samples) {
		for i, bin := range score(t, fit(t, customers(10+seed, 8000), Options{}).Model, customers(2, 30_000)).Calibration {
			atMost(t, fmt.Sprint("the error of the bin ", bin), math.Abs(bin.Predicted-bin.Observed), 0.07)
			factors[i] += math.Log(bin.Predicted/bin.Observed) / samples
		}
	}
	for i, factor := range factors {
		atMost(t, fmt.Sprint("the mean factor of bin ", i), math.Exp(math.Abs(factor)), 1.4)
	}
	r := fit(t, customers(1, 200), Options{Linear: true, ClassWeights: map[string]float64{"1": 4}})
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], `"1" by 4`) || r.Model.Provenance().Settings["class_weights"] == "" {
		t.Errorf("class weights give the warnings %q", r.Warnings)
	}
}

func TestIntervalsCoverTheirShare(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 1))
	for _, f := range []func(x []float64) float64{
		func(x []float64) float64 { return plane(x) + noise.NormFloat64() },
		func(x []float64) float64 { return math.Exp(5*x[0] + 0.2*noise.NormFloat64()) },
	} {
		model := fit(t, synthetic(1, 5000, 2, 0, f), Options{Hidden: []int{8}}).Model
		fresh := score(t, model, synthetic(2, 5000, 2, 0, f)).Outputs[0]
		for _, share := range []float64{0.5, 0.9} {
			margins, err := model.Margins(share)
			if err != nil {
				t.Fatal(err)
			}
			covered := 0.0
			for i, truth := range fresh.Truth {
				low, high := margins[0].Around(fresh.Predicted[i])
				covered += float64(count(low <= truth && truth <= high)) / 5000
			}
			atMost(t, fmt.Sprint("the miss of the share ", share), math.Abs(covered-share), 0.04)
		}
	}
}

func TestSavedModelIsAsGoodAsTheScoredOne(t *testing.T) {
	data := synthetic(1, 300, 1, 0, func(x []float64) float64 { return math.Sin(4 * x[0]) })
	for seed := range uint64(6) {
		r := fit(t, data, Options{Hidden: []int{4}, Seed: seed})
		atMost(t, "the saved model's error", r.Training.Outputs[0].RMSE, 1.25*r.HeldOut.Outputs[0].RMSE)
	}
}

func TestProvenance(t *testing.T) {
	data, o := synthetic(1, 100, 2, 0.1, plane), Options{Hidden: []int{3}, Epochs: 2, Seed: 7}
	r := fit(t, data, o)
	record := r.Model.Provenance()
	if record.Rows != 100 || record.Seed != 7 || record.Settings["epochs"] != "2" || record.Scores[0].Split != "shuffled" {
		t.Errorf("got %+v", record)
	}
	atMost(t, "the recorded error's", math.Abs(record.Scores[0].Measures["rmse"]/r.HeldOut.Outputs[0].RMSE-1), 1e-4)
	if again := fit(t, data, Options{From: r.Model, Epochs: 1}).Model.Provenance(); again.Scores != nil || again.From != r.Model.Hash() {
		t.Errorf("a model that has seen the held-out rows records %+v", again)
	}
	data.Columns[0].Values[99] += 1e-9
	if fit(t, data, o).Model.Provenance().Data == record.Data {
		t.Error("the hash does not depend on the data")
	}
}

func TestThousandsOfLevels(t *testing.T) {
	data := written(t, "zip,x,y", 12_000, func(_ int, r *rand.Rand) []any {
		zip, x := r.IntN(2000), r.NormFloat64()
		return []any{fmt.Sprint("z", zip), x, x + math.Sin(float64(zip))}
	})
	r := fit(t, data, Options{Epochs: 5, Ensemble: 1})
	atMost(t, "the error, which is 0.7 without the levels", r.HeldOut.Outputs[0].RMSE, 0.25)
	atMost(t, "the linear model's", r.Baseline.Outputs[0].RMSE, 0.15)
	atMost(t, "the weights for each level", float64(r.Model.Network().Weights())/2000, 10)
}

func TestWideLeastSquaresMatchesTheClosedForm(t *testing.T) {
	p, err := newPlan(t.Context(), messy(t, 500), &Options{Targets: []string{"y"}, Linear: true})
	if err != nil {
		t.Fatal(err)
	}
	f := &fitter[float64]{plan: p}
	if err := f.prepare(t.Context(), p.rows); err != nil {
		t.Fatal(err)
	}
	for _, decay := range []float64{0, 0.01} {
		closed, closedErr := closedLeastSquares(t.Context(), f.data, p.rows, decay)
		wide, wideErr := wideLeastSquares(t.Context(), f.data, p.rows, decay)
		if closedErr != nil || wideErr != nil {
			t.Fatal(closedErr, wideErr)
		}
		var want, got [1]float64
		for _, row := range p.rows {
			x := f.data.AppendFeatures(nil, int(row))
			closed[0].Preactivate(want[:], x)
			wide[0].Preactivate(got[:], x)
			atMost(t, "the difference", math.Abs(got[0]-want[0]), 1e-8)
		}
	}
}

func TestTrialIsTheSameOnAnyThreadsAndCanBeInterrupted(t *testing.T) {
	data := synthetic(1, 120, 3, 1, plane)
	want, reports := fit(t, data, Options{Threads: 1}).Model.Hash(), 0
	if fit(t, data, Options{Threads: 3, Progress: func(Progress) { reports++ }}).Model.Hash() != want {
		t.Error("the model depends on the threads")
	}
	for _, after := range []int{reports / 4, reports / 2, reports - 20} {
		ctx, cancel := context.WithCancel(t.Context())
		r, err := Fit(ctx, data, Options{Targets: []string{"y"}, Threads: 1, Progress: func(Progress) {
			if after--; after == 0 {
				cancel()
			}
		}})
		cancel()
		if err != nil || r.Stop != Interrupted || r.Training.Outputs[0].R2 < 0.5 {
			t.Fatalf("got %+v, %v", r, err)
		}
	}
}

func TestJumpKnotsFindAStep(t *testing.T) {
	var sorted []observation
	var target []float64
	for row := range 1000 {
		sorted, target = append(sorted, observation{float64(row / 10), row}), append(target, 3*float64(count(row >= 370)))
	}
	if got := jumpKnots(sorted, [][]float64{target}, 8); !slices.Equal(got, []float64{36, 37}) {
		t.Errorf("got %v", got)
	}
}
