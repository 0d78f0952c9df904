package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plica-nn/plica/table"
)

// Each level and the fill give a number of their own, and the class says whether that is above 5.
const gradeModel = `{
	"inputs": [{"name": "unit", "levels": ["mA", "MA", "red", "red ", " ?"]}, {"name": "t", "fill": 0.5, "missing": ["-999"]}],
	"target": "grade", "classes": ["NA", "high"],
	"layers": [{"A": [[0, 0, 0, 0, 0, 0], [1, 2, 4, 8, 16, 1]], "b": [5, 0]}]
}`

func TestPredictorReadsEachLevelAsTheModelSpellsIt(t *testing.T) {
	const text = "t,unit,grade\n0,mA,NA\n0,MA,NA\n0,ma,NA\n0,red,NA\n0,red ,high\n0, ?,high\n-999,MA.,NA\n"
	const want = "NA 1, NA 2, NA 0, NA 4, high 8, high 16, NA 0.5"
	model := parseModel(t, gradeModel)
	for name, options := range map[string]*table.Options{"Model": {Model: model}, "Like": {Like: model}} {
		read, err := table.Read(strings.NewReader(text), options)
		if err != nil {
			t.Fatal(err)
		}
		predictor, err := table.NewPredictor(model, 1)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for answer, err := range predictor.Rows(t.Context(), read) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprint(answer.Class, " ", answer.Outputs[1]))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("with %s: got %q, want %s", name, got, want)
		}
		if missing, unseen, _ := predictor.Counts(); missing != 1 || unseen != 2 {
			t.Errorf("with %s: %d rows had a missing value, and %d an unseen level", name, missing, unseen)
		}
		if options.Like != nil && fmt.Sprint(read.Columns[2].Levels) != "[high NA]" {
			t.Errorf("the classes are %q", read.Columns[2].Levels)
		}
	}
}

func TestMatcherKnowsTheModelsMarksAndTellsOfSpellings(t *testing.T) {
	literal := &table.Table{Columns: []table.Column{
		{Name: "t", Values: []float64{-999}}, {Name: "unit", Values: []float64{0}, Levels: []string{"Oil"}},
	}}
	matcher := table.NewMatcher(parseModel(t, strings.Replace(gradeModel, `"mA"`, `"oil"`, 1)))
	rows, err := matcher.AppendRows(nil, literal, 0, 1)
	if got := fmt.Sprint(rows, err, matcher.Notes()); got != `[0 NaN] <nil> [input "unit": read "Oil" as "oil"]` {
		t.Error(got)
	}
}
