package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

func parseModel(t *testing.T, text string) *plica.Model {
	t.Helper()
	model, err := plica.ReadJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestClassScoresMatchTheirDefinitions(t *testing.T) {
	model := parseModel(t, `{"inputs": [{"name": "x"}], "target": "y", "classes": ["a", "b"], "link": "softmax",
		"layers": [{"A": [[0], [1]], "b": [0, -0.5]}]}`)
	var xs []float64
	var isB []bool
	data := written(t, "x,y", 400, func(_ int, r *rand.Rand) []any {
		x := float64(r.IntN(9) - 4) // with many ties
		xs, isB = append(xs, x), append(isB, x+2*r.NormFloat64() > 1)
		return []any{x, map[bool]string{false: "a", true: "b"}[isB[len(isB)-1]]}
	})
	var wins, pairs, brier, chances, hits, called, actual float64
	for i, x := range xs {
		chance, truth := 1/(1+math.Exp(0.5-x)), float64(count(isB[i]))
		brier += (chance - truth) * (chance - truth) / 400
		chances += chance
		actual += truth
		called += float64(count(x > 0.5))
		hits += truth * float64(count(x > 0.5))
		for j, other := range xs {
			if isB[i] && !isB[j] {
				pairs++
				wins += float64(count(x > other)+count(x >= other)) / 2
			}
		}
	}
	s := score(t, model, data)
	var binned Bin
	for _, bin := range s.Calibration {
		binned.Predicted += bin.Predicted * float64(bin.Rows)
		binned.Observed += bin.Observed * float64(bin.Rows)
	}
	for name, pair := range map[string][2]float64{
		"AUC": {s.AUC, wins / pairs}, "Brier": {s.Brier, brier},
		"precision": {s.PerClass[1].Precision, hits / called}, "recall": {s.PerClass[1].Recall, hits / actual},
		"the bins' chances": {binned.Predicted, chances}, "their events": {binned.Observed, actual},
	} {
		atMost(t, fmt.Sprint("the error in ", name, pair), math.Abs(pair[0]-pair[1]), 1e-10)
	}
	if len(s.Calibration) < 5 || len(s.Calibration) > 9 {
		t.Errorf("nine probabilities make %d bins", len(s.Calibration))
	}
}

func TestRelativeErrorsNeedAPositiveTarget(t *testing.T) {
	model := parseModel(t, `{"inputs": [{"name": "x"}], "outputs": [{"name": "y"}], "layers": [{"A": [[1]], "b": [0]}]}`)
	if o := score(t, model, csv(t, "x,y\n3,2\n4,4\n1,4\n")).Outputs[0]; o.MedianRelative != 0.5 || o.MaxRelative != 0.75 {
		t.Errorf("got %+v", o)
	}
	if o := score(t, model, csv(t, "x,y\n3,2\n4,0\n")).Outputs[0]; !math.IsNaN(o.MedianRelative) {
		t.Errorf("got %+v", o)
	}
}

// Shuffling a term of a sum raises the squared error by twice that term's variance.
func TestImportanceOfAPlane(t *testing.T) {
	data := synthetic(1, 4000, 3, 0, plane)
	r := fit(t, data, Options{Linear: true, Importance: true})
	all, err := Importances(t.Context(), r.Model, data)
	if err != nil {
		t.Fatal(err)
	}
	for i, share := range []float64{0.8, 0.2, 0} {
		atMost(t, "the error of the increase", math.Abs(all[i].Increase-2*share), 0.08)
		atMost(t, "that of the held-out share", math.Abs(r.Importance[i].Share-share), 0.03)
	}
}
