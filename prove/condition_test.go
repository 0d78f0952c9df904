package prove_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

var oddNames = plica.Schema{
	Inputs: []plica.Input{
		{Name: "a"}, {Name: "temp (C)"}, {Name: "2theta"}, {Name: "a-b"}, {Name: "7"}, {Name: "both"},
		{Name: "fluid", Levels: []string{"oil"}},
	},
	Outputs: []plica.Output{{Name: "NO"}, {Name: "p_<=50K"}, {Name: "both"}},
}

var conditionTexts = map[string]string{
	"NO<=0.001":                   "1/1000 [] [{0 -1/1}] 0",
	"no ≤ 1e-3":                   "1/1000 [] [{0 -1/1}] 0",
	"temp (C) > 2*(a − 1)/3":      "2/3 [{0 -2/3} {1 1/1}] [] 1",
	"0 < a - -NO*2 == 2theta":     "0/1 [{0 1/1}] [{0 2/1}] 1; 0/1 [{0 1/1} {2 -1/1}] [{0 2/1}] 2",
	`"a-b" + "7" >= 7`:            "-7/1 [{3 1/1} {4 1/1}] [] 0",
	"p_<=50K<=.5":                 "1/2 [] [{1 -1/1}] 0",
	"a + NO - NO >= 010":          "-10/1 [{0 1/1}] [] 0",
	"a-b <= 1":                    "double quotes",
	"7 <= 1":                      "depends on no input",
	"both <= 1":                   `"both"`,
	"fluid = oil":                 "is a category",
	"speed <= 1":                  `"speed"`,
	"a * NO <= 1":                 "not linear",
	"a / (1 - 1) <= 1":            "divides by 0",
	"a <= 0,5":                    `before ",5"`,
	"a != 1":                      `before "!= 1"`,
	"a":                           "at its end",
	"a <=":                        "expected a name or a number",
	"(a <= 1":                     `expected ")"`,
	`"a <= 1`:                     "never closed",
	strings.Repeat("-", 99) + "a": "more than 64 deep",
	"a <= 1e999 * 1e999":          "more than 4096 bits",
}

func TestParseConditions(t *testing.T) {
	for text, want := range conditionTexts {
		conditions, err := prove.ParseConditions(oddNames, text)
		var parts []string
		for _, c := range conditions {
			parts = append(parts, fmt.Sprint(c.Constant, c.Inputs, c.Outputs, c.Relation))
		}
		if got := strings.Join(parts, "; "); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func FuzzParseConditions(f *testing.F) {
	for text := range conditionTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		conditions, err := prove.ParseConditions(oddNames, text)
		if (err == nil) == (conditions == nil) {
			t.Fatalf("got %v and %v", conditions, err)
		}
		for _, c := range conditions {
			terms := slices.Concat(c.Inputs, c.Outputs)
			for _, term := range terms {
				if term.Weight.Sign() == 0 || term.Place < 0 {
					t.Fatalf("a term of %+v is empty", c)
				}
			}
		}
	})
}

func TestAConditionOnOneInputNarrowsTheBox(t *testing.T) {
	model := parse(`{"layers": [{"A": [[1]], "b": [0]}]}`)
	all := cube(1, math.Inf(-1), math.Inf(1))
	for where, want := range map[string][2]float64{
		"0 <= x0 <= 0.1": {0, math.Nextafter(0.1, 0)}, // The float nearest a tenth is above it.
		"3*x0 = 0.3":     {0.1, 0.1},
	} {
		r := must(prove.Range(t.Context(), model, all, &prove.Options{Where: []string{where}}))
		if got := [2]float64{r.Outputs[0].Min.At[0], r.Outputs[0].Max.At[0]}; got != want || !r.Complete {
			t.Errorf("%s: got %v, want %v", where, got, want)
		}
	}
	for _, where := range []string{"1 <= x0 <= 0", "0 <= x0 < 0", "x0 >= 1e999", "1 < y0 < x0"} {
		if _, err := prove.Range(t.Context(), model, all, &prove.Options{Where: []string{where}}); !errors.Is(err, prove.ErrNoRow) {
			t.Errorf("%s: got %v", where, err)
		}
	}
	if _, err := prove.Simplify(t.Context(), model, cube(1, 0, 1), &prove.Options{Where: []string{"x0 >= 0"}}); err == nil {
		t.Error("Simplify passes over a condition")
	}
}

func TestAMissingNumberMeetsNoCondition(t *testing.T) {
	model := parse(`{"version": 2, "inputs": [{"name": "a", "range": [0, 1], "fill": 0.5, "flagged": true}],
		"layers": [{"A": [[1, 100]], "b": [0]}]}`)
	for where, want := range map[string]float64{"a >= 0": 1, "a + y0 >= 0": 1, "y0 >= 0": 100.5} {
		r := must(prove.Range(t.Context(), model, nil, &prove.Options{Where: []string{where}}))
		if checkBound(t, where, r.Outputs[0].Max, rat(want), 1e-3); r.CoversMissing != (want > 1) {
			t.Errorf("%s: covers missing numbers: %v", where, r.CoversMissing)
		}
	}
}
