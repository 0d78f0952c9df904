package plica_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

const gaugeFile = `{
  "inputs": [{"name": "V"}, {"name": "T"}, {"name": "cell", "levels": ["a"]}],
  "outputs": [{"name": "soc"}],
  "requirements": [
    {"kind": "increasing", "output": "soc", "inputs": ["V"]},
    {"kind": "range", "output": "soc", "min": 0},
    {"kind": "slope", "output": "soc", "inputs": ["T"], "max": 3},
    {"kind": "convex", "output": "soc", "inputs": ["V", "T"]}
  ],
  "layers": [{"A": [[2, -1, 1]], "b": [0], "activation": "relu"}, {"A": [[3]], "b": [0]}]
}`

func readGauge(t *testing.T, replacements ...string) *plica.Model {
	t.Helper()
	model, err := plica.ReadJSON(strings.NewReader(strings.NewReplacer(replacements...).Replace(gaugeFile)))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestRequirementsRoundTrip(t *testing.T) {
	model := readGauge(t)
	var file bytes.Buffer
	if err := model.WriteJSON(&file); err != nil || !strings.Contains(file.String(), `"version": 2`) {
		t.Fatalf("%v in %s", err, file.String())
	}
	read, err := plica.ReadJSON(&file)
	if err != nil || !slices.EqualFunc(read.Requirements(), model.Requirements(), plica.Requirement.Equal) {
		t.Fatalf("read %v, %v", read, err)
	}
	if r := read.Requirements()[1]; r.Min != 0 || !math.IsInf(r.Max, 1) || r.String() != "soc is at least 0" {
		t.Errorf("the range is %#v", r)
	}
}

func TestARecordProvesNothing(t *testing.T) {
	for edit, want := range map[string][]bool{
		"[[3]]":                  {true, true, true, true},
		"[[3.0000000000000004]]": {true, true, false, true},
		"[[-1e-300]]":            {false, false, true, false},
	} {
		model := readGauge(t, "[[3]]", edit)
		if got := model.Meets(model.Requirements()...); !slices.Equal(got, want) {
			t.Errorf("with the weight %s it meets %v, want %v", edit, got, want)
		}
	}
}

func TestBadRequirementsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`"increasing"`, `"rising"`, `no kind of requirement "rising"`},
		{`["V"]`, `["W"]`, `requirement 1: the model has no input "W"`},
		{`["V"]`, `["cell"]`, `"cell" is a category`},
		{`["V"]`, `["V", "T"]`, "takes one input"},
		{`["V"]`, `[]`, "needs an input"},
		{`"min": 0`, `"least": 0`, `line 6`},
		{`"min": 0`, `"min": 2, "max": 1`, "must rise"},
		{`"max": 3`, `"max": -3`, "above 0"},
		{`{"kind": "range", "output": "soc", "min": 0}`, `null`, "no kind"},
	} {
		_, err := plica.ReadJSON(strings.NewReader(strings.Replace(gaugeFile, c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: %v, want %s", c[1], err, c[2])
		}
	}
}

func TestRequirementsFollowTheirColumns(t *testing.T) {
	renamed, err := plica.Rename(readGauge(t), []string{"T", "V", "cell"}, []string{"charge"})
	if err != nil {
		t.Fatal(err)
	}
	if got := renamed.Requirements()[0].String(); got != "charge never falls as T rises" {
		t.Errorf("after swapping names, %s", got)
	}
}

func TestInheritKeepsWhatStillHolds(t *testing.T) {
	model := readGauge(t)
	for _, c := range []struct {
		factors []float64
		kept    int
	}{{[]float64{0.5, 0.5}, 4}, {[]float64{1, 1}, 3}, {[]float64{-0.5, 0}, 1}} {
		made, err := plica.Combine(c.factors, model, model)
		if err != nil || made.Requirements() != nil {
			t.Fatalf("%v, %v", made, err)
		}
		heir, dropped := plica.Inherit(made, model, model)
		if len(heir.Requirements()) != c.kept || len(dropped) != 4-c.kept {
			t.Errorf("with the factors %v it keeps %v and drops %v", c.factors, heir.Requirements(), dropped)
		}
	}
}
