package train_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
	"github.com/plica-nn/plica/train"
)

func ExampleFitRows() {
	var inputs, targets [][]float64
	for i := range 60 {
		a, b := math.Sin(float64(i)), math.Cos(float64(3*i))
		inputs, targets = append(inputs, []float64{a, b}), append(targets, []float64{2*a - 5*b})
	}
	fitted, err := train.FitRows(context.Background(), inputs, targets, train.Options{Linear: true})
	if err != nil {
		log.Fatal(err)
	}
	slopes, err := fitted.Model.Jacobian([]float64{0.1, 0.2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", slopes)
	// Output: [[2.00 -5.00]]
}

func TestFitRowsKeepsEachInputInItsPlace(t *testing.T) {
	var inputs, targets [][]float64
	for i := range 60 {
		wave := math.Sin(float64(i))
		inputs = append(inputs, []float64{float64(i), 7, wave}) // like an id, and constant
		targets = append(targets, []float64{3 * wave, wave - float64(i)})
	}
	fitted, err := train.FitRows(t.Context(), inputs, targets, train.Options{Linear: true, Targets: []string{"u", "v"}})
	if err != nil {
		t.Fatal(err)
	}
	got := modeltest.Predict(t, fitted.Model, 10, 7, 0.5)
	if !modeltest.Close(got, []float64{1.5, -9.5}, 1e-3) || fitted.Model.Schema().Outputs[1].Name != "v" {
		t.Errorf("got %v for %v", got, fitted.Model.Schema().Outputs)
	}
	coded, err := train.FitRows(t.Context(), inputs, nil, train.Options{Task: train.Autoencode, Hidden: []int{2}, Epochs: 1})
	if err != nil || len(coded.Model.Schema().Outputs) != 3 {
		t.Errorf("an autoencoder: %v", err)
	}
}

func TestFitRowsGoesOnFromAModel(t *testing.T) {
	start := modeltest.Model(t, plica.Schema{
		Inputs:  []plica.Input{{Name: "fluid", Levels: []string{"water", "oil"}}},
		Link:    plica.LinkSoftmax,
		Classes: []string{"wet", "greasy"},
	}, modeltest.Layer(t, [][]float64{{0, 0.1}, {0.1, 0}}, []float64{0, 0}, "identity"))
	var rows [][]float64
	for i := range 40 {
		rows = append(rows, []float64{float64(i % 2)})
	}
	fitted, err := train.FitRows(t.Context(), rows, rows, train.Options{From: start, Optimizer: train.LBFGS})
	if err != nil {
		t.Fatal(err)
	}
	if got := modeltest.Predict(t, fitted.Model, 1); got[1] < 0.8 {
		t.Errorf("oil gives %v", got)
	}
}

func TestFitRowsNamesBadRows(t *testing.T) {
	type rows = [][]float64
	nan := math.NaN()
	for _, c := range []struct {
		inputs, targets rows
		names           []string
		want            string
	}{
		{nil, nil, nil, "no inputs"},
		{rows{{1}, {2}}, rows{{1}}, nil, "2 rows of inputs, but 1 of targets"},
		{rows{{1}, {2, 3}}, rows{{1}, {2}}, nil, "inputs[1] has 2 values, but inputs[0] has 1"},
		{rows{{nan, 1}, {nan, 2}}, rows{{1}, {2}}, nil, "x0 is missing in every row"},
		{rows{{1}, {math.Inf(1)}}, rows{{1}, {2}}, nil, `column "x0": the value is infinite`},
		{rows{{1}, {2}}, rows{{1}, {2}}, []string{"u", "v"}, "Options.Targets has 2 names"},
	} {
		_, err := train.FitRows(t.Context(), c.inputs, c.targets, train.Options{Targets: c.names})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
