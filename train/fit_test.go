package train

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// synthetic has the inputs x0, x1, … from −1 to 1, and the target y.
func synthetic(seed uint64, rows, inputs int, noise float64, f func(x []float64) float64) *table.Table {
	random, t := rand.New(rand.NewPCG(seed, 7)), &table.Table{Columns: make([]table.Column, inputs+1)}
	for range rows {
		x := make([]float64, inputs)
		for j := range x {
			x[j] = 2*random.Float64() - 1
		}
		for j, v := range append(x, f(x)+noise*random.NormFloat64()) {
			t.Columns[j].Name, t.Columns[j].Values = fmt.Sprint("x", j), append(t.Columns[j].Values, v)
		}
	}
	t.Columns[inputs].Name = "y"
	return t
}

func saddle(x []float64) float64 { return 100 + 10*x[0]*x[1] }
func plane(x []float64) float64  { return 3 + 2*x[0] - x[1] }

func csv(t *testing.T, text string) *table.Table {
	t.Helper()
	data, err := table.Read(strings.NewReader(text), &table.Options{Name: "t.csv"})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fit(t *testing.T, data *table.Table, o Options) *Result {
	t.Helper()
	if o.Targets == nil && o.Task != Autoencode {
		o.Targets = []string{"y"}
	}
	r, err := Fit(t.Context(), data, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func score(t *testing.T, m *plica.Model, data *table.Table) *Score {
	t.Helper()
	s, err := Evaluate(t.Context(), m, data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func predict(t *testing.T, m *plica.Model, row ...float64) []float64 {
	t.Helper()
	y, err := m.Predict(row)
	if err != nil {
		t.Fatal(err)
	}
	return y
}

func named(t *testing.T, name string) []plica.Activation {
	a, err := plica.ParseActivation(name)
	if err != nil {
		t.Fatal(err)
	}
	return []plica.Activation{a}
}

func atMost(t *testing.T, what string, got, most float64) {
	t.Helper()
	if !(got <= most) {
		t.Errorf("%s is %v, above %v", what, got, most)
	}
}

func TestRecipeBeatsTheBaselineAndScoresHonestly(t *testing.T) {
	r := fit(t, synthetic(1, 2000, 2, 0.3, saddle), Options{})
	fresh := score(t, r.Model, synthetic(2, 2000, 2, 0.3, saddle)).Outputs[0].RMSE
	atMost(t, "the error on fresh rows", fresh, 0.33)
	atMost(t, "its distance from the held-out error", math.Abs(r.HeldOut.Outputs[0].RMSE-fresh), 0.04)
	atMost(t, "the linear model's R²", r.Baseline.Outputs[0].R2, 0.05)
	if r.Rows != 2000 || r.HeldOut.Rows != 800 || r.Ensemble != 4 {
		t.Errorf("%d networks from %d rows, with %d held out", r.Ensemble, r.Rows, r.HeldOut.Rows)
	}
}

func TestRecipeDoesNotOverfitASmallNoisyTable(t *testing.T) {
	r := fit(t, synthetic(1, 150, 6, 1, plane), Options{})
	atMost(t, "the error, where the noise is 1", score(t, r.Model, synthetic(2, 4000, 6, 1, plane)).Outputs[0].RMSE, 1.08)
}

func TestSeedAloneDecidesTheModel(t *testing.T) {
	data := synthetic(1, 700, 3, 0.1, saddle)
	saved := func(o Options) []byte {
		var file bytes.Buffer
		if err := fit(t, data, o).Model.WriteJSON(&file); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	for _, o := range []Options{{Epochs: 2}, {Hidden: []int{150, 150}, Batch: 300, Epochs: 2}, {Hidden: []int{100, 100}, Optimizer: LBFGS, Epochs: 3}} {
		o.Threads = 1
		want := saved(o)
		if o.Threads = 5; !bytes.Equal(saved(o), want) {
			t.Errorf("%+v: the model depends on the threads", o)
		}
		if o.Seed++; bytes.Equal(saved(o), want) {
			t.Errorf("%+v: the model does not depend on the seed", o)
		}
	}
}

func TestEveryOptimizerLearns(t *testing.T) {
	data, fresh := synthetic(1, 200, 2, 0, saddle), synthetic(2, 200, 2, 0, saddle)
	for optimizer, most := range map[Optimizer]float64{AdamW: 0.2, SGD: 0.3, GradientDescent: 0.5, LBFGS: 0.02, LevenbergMarquardt: 0.001} {
		r := fit(t, data, Options{Optimizer: optimizer, Hidden: []int{8}, Activations: named(t, "tanh"), Holdout: new(0.0)})
		atMost(t, "the error of "+string(optimizer), score(t, r.Model, fresh).Outputs[0].RMSE, most)
		if got := r.Model.Network().Architecture(); !slices.Equal(got, []int{2, 8, 1}) {
			t.Errorf("%s: the architecture is %v", optimizer, got)
		}
	}
}

func TestLinearRegression(t *testing.T) {
	// The line through these is y = 2.2 + 0.6x. The second column depends on the first.
	data := csv(t, "x,twice,y\n1,2,2\n2,4,4\n3,6,5\n4,8,4\n5,10,5\n")
	for _, optimizer := range []Optimizer{"", GradientDescent, LBFGS, LevenbergMarquardt} {
		m := fit(t, data, Options{Linear: true, Optimizer: optimizer}).Model
		atMost(t, "the error of "+string(optimizer), math.Abs(predict(t, m, 10, 20)[0]-8.2), 1e-7)
	}
	l := fit(t, data, Options{Linear: true, Unscaled: true, Ignore: []string{"twice"}}).Model.Network().Layers()[0]
	atMost(t, "the error of the unscaled weights", math.Abs(l.Weight(0, 0)-0.6)+math.Abs(l.Bias(0)-2.2), 1e-12)

	ridge := Options{Linear: true, Decay: new(0.5)}
	want := predict(t, fit(t, data, ridge).Model, 10, 20)[0]
	ridge.Optimizer = LevenbergMarquardt
	atMost(t, "the difference between two ridge fits", math.Abs(predict(t, fit(t, data, ridge).Model, 10, 20)[0]-want), 1e-7)
}

func TestRobustLossesIgnoreOutliers(t *testing.T) {
	data := synthetic(1, 400, 2, 0, plane)
	for i := 0; i < 400; i += 20 {
		data.Columns[2].Values[i] += 30
	}
	for loss, most := range map[Loss]float64{Absolute: 0.05, Huber: 0.2} {
		m := fit(t, data, Options{Linear: true, Optimizer: AdamW, Loss: loss}).Model
		atMost(t, "the error with the loss "+string(loss), math.Abs(predict(t, m, 0, 0)[0]-3), most)
	}
}

func TestWeights(t *testing.T) {
	data := csv(t, "x,w,y\n0,3,0\n0,1,4\n1,1,1\n1,0,50\n")
	r := fit(t, data, Options{Linear: true, Weight: "w"})
	atMost(t, "the error of the weighted mean", math.Abs(predict(t, r.Model, 0)[0]-1)+math.Abs(predict(t, r.Model, 1)[0]-1), 1e-9)

	data = csv(t, "x,y\n0,a\n0,a\n0,a\n0,b\n1,a\n1,a\n1,a\n1,b\n")
	for want, o := range map[float64]Options{0.25: {}, 0.5: {Balance: true}, 0.75: {ClassWeights: map[string]float64{"b": 9}}} {
		o.Linear = true
		atMost(t, "the error of p(b)", math.Abs(predict(t, fit(t, data, o).Model, 0)[1]-want), 1e-5)
	}
}

func TestClassesAndSeveralTargets(t *testing.T) {
	data := synthetic(1, 600, 2, 0, func(x []float64) float64 { return math.Floor(1.4 * math.Hypot(x[0], x[1]) * 1.5) })
	r := fit(t, data, Options{Task: Classify, Epochs: 100, Ensemble: 2})
	if s := r.HeldOut; !slices.Equal(s.Classes, []string{"0", "1", "2"}) || s.Accuracy < 0.93 || r.Baseline.Accuracy > 0.7 {
		t.Errorf("classes %v, accuracy %v beside %v", s.Classes, s.Accuracy, r.Baseline.Accuracy)
	}
	data = synthetic(1, 100, 3, 0, plane)
	r = fit(t, data, Options{Targets: []string{"y", "x1"}, Linear: true})
	if out := r.HeldOut.Outputs; len(out) != 2 || out[1].Name != "x1" || out[1].R2 > 0.2 || out[0].R2 < 0.6 {
		t.Errorf("got %v", r.HeldOut)
	}
}

func TestCategoriesAndMissingCells(t *testing.T) {
	text := "a,kind,b,y\n" + strings.Repeat("1,p,u,11\n2,q,u,22\n3,,v,43\n,p,v,12\n2,p,v,12\n", 2)
	for _, o := range []Options{{Linear: true}, {Epochs: 1500, Noise: new(0.0)}} {
		m, nan := fit(t, csv(t, text), o).Model, math.NaN()
		atMost(t, "the error for a missing level", math.Abs(predict(t, m, 3, nan, 1)[0]-43), 0.05)
		atMost(t, "the error for a missing number", math.Abs(predict(t, m, nan, 0, 1)[0]-12), 0.05)
	}
	// With no missing cells to learn from, an unknown level acts as the mean of the others.
	m := fit(t, csv(t, "kind,y\np,0\np,0\np,0\nq,8\n"), Options{Linear: true}).Model
	atMost(t, "the error for an unknown level", math.Abs(predict(t, m, math.NaN())[0]-2), 1e-9)
}

func TestColumnsThatAreLeftOut(t *testing.T) {
	text := "id,day,same,none,x,y\n"
	for i := range 30 {
		text += fmt.Sprintf("%d,2024-01-%02d,7,,%d,%d\n", 100+i, 1+i, i*i%7, i%3*5)
	}
	r := fit(t, csv(t, text), Options{Hidden: []int{4}, Epochs: 5})
	var roles []Role
	for _, c := range r.Columns {
		roles = append(roles, c.Role)
	}
	if want := []Role{RoleUnused, RoleUnused, RoleNumber, RoleUnused, RoleNumber, RoleTarget}; !slices.Equal(roles, want) || len(r.Warnings) != 3 {
		t.Errorf("roles %v, warnings %q", roles, r.Warnings)
	}
	if a, b := predict(t, r.Model, 7, 1), predict(t, r.Model, 700, 1); a[0] != b[0] {
		t.Errorf("a constant column has an effect: %v and %v", a, b)
	}
	if r = fit(t, csv(t, text), Options{Linear: true, Include: []string{"id", "day"}}); len(r.Model.Schema().Inputs) != 4 {
		t.Errorf("the inputs are %v", r.Model.Schema().Inputs)
	}
}

func TestExtremeScales(t *testing.T) {
	for _, unit := range []float64{1e-200, 1e200} {
		data := synthetic(1, 100, 2, 0, plane)
		for _, c := range data.Columns {
			for i := range c.Values {
				c.Values[i] = (c.Values[i] + 1e6) * unit
			}
		}
		atMost(t, "1 − R²", 1-fit(t, data, Options{Epochs: 100, Ensemble: 1}).HeldOut.Outputs[0].R2, 0.02)
	}
}

func TestLearnedAndOutputActivations(t *testing.T) {
	data := synthetic(1, 200, 1, 0, func(x []float64) float64 { return 40 * math.Abs(x[0]) })
	for _, name := range []string{"prelu", "swish"} {
		start := named(t, name)
		if got := fit(t, data, Options{Hidden: []int{3}, Activations: start, Epochs: 100}).Model.Network().Layers()[0].Activation(0); got == start[0] {
			t.Errorf("%v learned nothing", got)
		}
	}
	// Only a smooth function that stays above zero is within reach of all four.
	data = synthetic(1, 200, 1, 0, func(x []float64) float64 { return 5 + 30*x[0]*x[0] })
	for _, name := range []string{"relu", "softplus", "exp", "clip:0:40"} {
		r := fit(t, data, Options{Hidden: []int{16}, OutputActivation: named(t, name)[0], Epochs: 300, Ensemble: 2})
		atMost(t, name+": 1 − R²", 1-r.HeldOut.Outputs[0].R2, 0.01)
		for x := -50.0; x < 50; x += 0.5 {
			if y := predict(t, r.Model, x)[0]; y < 0 || name[0] == 'c' && y > 40 {
				t.Fatalf("%s gives %v at %v", name, y, x)
			}
		}
	}
	chances := synthetic(1, 200, 1, 0, func(x []float64) float64 { return 1 / (1 + math.Exp(-3*x[0])) })
	atMost(t, "a logistic fit's error", fit(t, chances, Options{Linear: true, Loss: CrossEntropy, Decay: new(0.0)}).HeldOut.Outputs[0].RMSE, 1e-5)
}

func TestEarlyStopping(t *testing.T) {
	data, validation := synthetic(1, 60, 6, 1, plane), synthetic(2, 200, 6, 1, plane)
	r := fit(t, data, Options{Hidden: []int{64, 64}, Validation: validation, Patience: 10, Curve: true})
	best := slices.MinFunc(r.Curve, func(a, b Point) int { return int(math.Copysign(1, a.HeldOut-b.HeldOut)) })
	if r.Stop != Early || r.Epochs != int(best.Epoch) || len(r.Curve) != r.Epochs+10 {
		t.Errorf("%s after %d epochs, with the best at %v of %d", r.Stop, r.Epochs, best.Epoch, len(r.Curve))
	}
	if got, want := score(t, r.Model, validation).Outputs[0].RMSE, math.Sqrt(best.HeldOut)*r.Model.Schema().Outputs[0].Scale; math.Abs(got-want) > 1e-4 {
		t.Errorf("the saved model's error is %v, and the best epoch's %v", got, want)
	}
	if r = fit(t, data, Options{Hidden: []int{64, 64}, Patience: 10}); r.Stop != Early || r.Rows != 60 || r.Epochs > 200 {
		t.Errorf("%s after %d epochs on %d rows", r.Stop, r.Epochs, r.Rows)
	}
	if r = fit(t, data, Options{Hidden: []int{4}, Epochs: 7, NoRefit: true, Holdout: new(0.25)}); r.Rows != 45 || r.HeldOut.Rows != 15 || r.Epochs != 7 {
		t.Errorf("%d epochs on %d rows, with %d held out", r.Epochs, r.Rows, r.HeldOut.Rows)
	}
}

func TestContinuing(t *testing.T) {
	data := synthetic(1, 300, 2, 0, saddle)
	data.Columns = append(data.Columns, table.Column{Name: "kind", Levels: []string{"p", "q"}, Values: slices.Repeat([]float64{0, 1}, 150)})
	first := fit(t, data, Options{Epochs: 3})
	still := fit(t, data, Options{From: first.Model, Epochs: 1, Rate: 1e-12})
	atMost(t, "the change without a step", math.Abs(still.Training.Outputs[0].RMSE-first.Training.Outputs[0].RMSE), 1e-5)
	second := fit(t, data, Options{From: first.Model, Epochs: 40})
	atMost(t, "the error after more epochs", second.Training.Outputs[0].RMSE, first.Training.Outputs[0].RMSE/2)
	for _, k := range []int{0, 2} {
		if a, b := first.Model.Network().Layers()[k], second.Model.Network().Layers()[k]; b.Weights() > a.Weights()+a.Outputs() {
			t.Errorf("layer %d grew from %d weights to %d", k+1, a.Weights(), b.Weights())
		}
	}
}

func TestAutoencoder(t *testing.T) {
	data := synthetic(1, 300, 2, 0, plane) // three columns on a plane
	data.Columns[0].Values[5] = math.NaN()
	r := fit(t, data, Options{Task: Autoencode, Hidden: []int{16, 2, 16}})
	for _, out := range r.HeldOut.Outputs {
		atMost(t, out.Name+": 1 − R²", 1-out.R2, 0.02)
	}
	if got := r.Model.Network().Architecture(); !slices.Equal(got, []int{3, 16, 2, 16, 3}) {
		t.Errorf("the architecture is %v", got)
	}
}

func TestClassicNeurons(t *testing.T) {
	and, xor := csv(t, "a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"), csv(t, "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
	for _, optimizer := range []Optimizer{Hebb, Perceptron, Adaline} {
		if r := fit(t, and, Options{Optimizer: optimizer}); r.Training.Accuracy != 1 {
			t.Errorf("%s gets %v of AND right", optimizer, r.Training.Accuracy)
		}
	}
	// Hebb's rule on bipolar AND gives the weights 2 and 2, and the bias −2.
	l := fit(t, csv(t, "a,b,y\n1,1,1\n1,-1,-1\n-1,1,-1\n-1,-1,-1\n"), Options{Optimizer: Hebb, Unscaled: true}).Model.Network().Layers()[0]
	if l.Weight(0, 0) != 2 || l.Weight(0, 1) != 2 || l.Bias(0) != -2 {
		t.Errorf("Hebb's weights are %v, %v and %v", l.Weight(0, 0), l.Weight(0, 1), l.Bias(0))
	}
	if s := fit(t, and, Options{Optimizer: Perceptron}).Separation; !s.Separated || !s.Separable || s.Bias+s.Weights[0]+s.Weights[1] <= 0 || s.Bias+s.Weights[0] >= 0 {
		t.Errorf("AND: %+v", s)
	}
	if s := fit(t, xor, Options{Optimizer: Perceptron}).Separation; s.Separated || !s.Decided || s.Separable || !slices.Equal(s.Common, []float64{0.5, 0.5}) {
		t.Errorf("XOR: %+v", s)
	}
	if r := fit(t, xor, Options{Task: Classify, Hidden: []int{8}}); r.Training.Accuracy != 1 {
		t.Errorf("one hidden layer gets %v of XOR right", r.Training.Accuracy)
	}
}

func TestDivergence(t *testing.T) {
	for _, o := range []Options{
		{Optimizer: SGD, Rate: 50}, {Optimizer: AdamW, Rate: 1e4, Hidden: []int{8}, Epochs: 20},
		{Optimizer: GradientDescent, Linear: true, Rate: 1.01}, {Optimizer: Adaline, Rate: 5},
	} {
		o.Targets = []string{"y"}
		data := synthetic(1, 100, 2, 0, func(x []float64) float64 { return math.Copysign(1, x[0]) })
		if _, err := Fit(t.Context(), data, o); !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), "Options.Rate") {
			t.Errorf("%s: got %v", o.Optimizer, err)
		}
	}
}

func TestInterruptKeepsTheBestSoFar(t *testing.T) {
	data := synthetic(1, 300, 2, 0, saddle)
	for _, inTrial := range []bool{true, false} {
		for _, optimizer := range []Optimizer{AdamW, LBFGS, LevenbergMarquardt} {
			ctx, cancel := context.WithCancel(t.Context())
			r, err := Fit(ctx, data, Options{Targets: []string{"y"}, Optimizer: optimizer, Hidden: []int{16}, Epochs: 100, Ensemble: 3, Threads: 1, Progress: func(p Progress) {
				if m, err := p.Model(); err != nil || m.Network().Depth() != 2 {
					t.Errorf("no model in progress: %v", err)
				}
				if p.Trial == inTrial && p.Epoch >= 20 {
					cancel()
				}
			}})
			if cancel(); err != nil || r.Stop != Interrupted || r.Training.Outputs[0].R2 < 0.8 {
				t.Fatalf("%s: got %+v, %v", optimizer, r, err)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, data, Options{Targets: []string{"y"}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestErrors(t *testing.T) {
	const text = "x,w,kind,y\n1,1,p,2\n2,-1,q,3\n3,1,p,5\n5,1,q,7\n"
	y, kind := []string{"y"}, []string{"kind"}
	for want, o := range map[string]Options{
		"Options.Targets":                 {},
		`"z"`:                             {Targets: []string{"z"}},
		"named twice":                     {Targets: y, Ignore: y},
		"no column is left":               {Targets: y, Ignore: []string{"x", "w", "kind"}},
		`line 3, column "w"`:              {Targets: y, Weight: "w"},
		`"kind" must be numbers`:          {Targets: kind, Task: Regress},
		"one target":                      {Targets: []string{"kind", "y"}},
		"too few rows":                    {Targets: y, Holdout: new(0.9)},
		"Options.Holdout must be":         {Targets: y, Holdout: new(math.NaN())},
		"a width in Options.Hidden":       {Targets: y, Hidden: []int{0}},
		"more than the limit":             {Targets: y, Hidden: []int{60_000, 60_000}},
		"at most 4000 parameters":         {Targets: y, Hidden: []int{100, 100}, Optimizer: LevenbergMarquardt},
		"not one of adamw":                {Targets: y, Optimizer: "newton"},
		"no slope":                        {Targets: y, Activations: named(t, "heaviside")},
		"3 entries for 2":                 {Targets: y, Activations: make([]plica.Activation, 3)},
		"from 0 to 1":                     {Targets: y, Loss: CrossEntropy},
		"two classes apart":               {Targets: y, Optimizer: Perceptron},
		`"r", which is not one`:           {Targets: kind, ClassWeights: map[string]float64{"r": 1}},
		"takes no batches":                {Targets: y, Optimizer: LBFGS, Batch: 3},
		`line 2, column "kind": the clas`: {Targets: kind, Validation: csv(t, "x,w,kind,y\n1,1,r,2\n")},
	} {
		if _, err := Fit(t.Context(), csv(t, text), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for text, want := range map[string]string{"x,y\n": "too few rows", "x,y\n1,2\n2,\n": "too few rows", "x,y\n1,a\n2,a\n3,a\n4,a\n": "one class"} {
		if _, err := Fit(t.Context(), csv(t, text), Options{Targets: y}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
