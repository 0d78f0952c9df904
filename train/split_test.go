package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plica-nn/plica/table"
)

// written reads a synthetic table whose rows come from a function.
func written(t *testing.T, header string, rows int, row func(i int, random *rand.Rand) []any) *table.Table {
	t.Helper()
	random, lines := rand.New(rand.NewPCG(5, 6)), []string{header}
	for i := range rows {
		var cells []string
		for _, cell := range row(i, random) {
			cells = append(cells, fmt.Sprint(cell))
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return csv(t, strings.Join(lines, "\n")+"\n")
}

// drifting returns the rows of a log: two inputs that wander, and a target that also follows a hidden one.
func drifting() func(random *rand.Rand) []any {
	var a, b, hidden float64
	return func(random *rand.Rand) []any {
		a = 0.99*a + 0.1*random.NormFloat64()
		b = 0.99*b + 0.1*random.NormFloat64()
		hidden = 0.99*hidden + 0.1*random.NormFloat64()
		return []any{a, b, a - b + hidden}
	}
}

func day(i int) string { return time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

func TestWhichRowsAreHeldOut(t *testing.T) {
	type row = func(i int, r *rand.Rand) []any
	logWith := func(first func(i int) any) row {
		next := drifting()
		return func(i int, r *rand.Rand) []any { return append([]any{first(i)}, next(r)...) }
	}
	freshWith := func(first func(i int) any) row {
		return func(i int, r *rand.Rand) []any { return []any{first(i), r.Float64(), r.Float64(), r.Float64()} }
	}
	block := func(i int) any { return fmt.Sprint("k", i/50) }
	for _, c := range []struct {
		name, header, want string
		row                row
	}{
		{"a log", "c,a,b,y", "later ", logWith(func(int) any { return 0.5 })},
		{"a log with dates", "when,a,b,y", "later when", logWith(func(i int) any { return day(i / 4) })},
		{"a log with a clock", "time,a,b,y", "later time", logWith(func(i int) any { return float64(i) / 4 })},
		{"a log of named runs", "file,a,b,y", "groups file", logWith(block)},
		{"a log of numbered runs", "lap,a,b,y", "groups lap", logWith(func(i int) any { return 1 + i/50 })},
		{"a log at several settings", "rpm,a,b,y", "later ", logWith(func(i int) any { return 100 * (i / 50) })},
		{"patients in any order", "patient,a,b,y", "groups patient", freshWith(func(i int) any { return i % 30 })},
		{"a count of patients", "patients,a,b,y", "shuffled ", freshWith(func(i int) any { return i % 30 })},
		{"treatment groups", "group,a,b,y", "shuffled ", freshWith(func(i int) any { return fmt.Sprint("g", i/200) })},
		{"dates that say nothing", "when,a,b,y", "shuffled ", freshWith(func(i int) any { return day(i) })},
		{"sorted by a category", "colour,a,b,y", "shuffled ", freshWith(block)},
		{"repeated measurements", "mouse,a,b,y", "groups mouse", func(i int, r *rand.Rand) []any {
			own := float64(i / 20)
			return []any{fmt.Sprint("m", own), math.Sin(own) + r.Float64()/9, math.Cos(3*own) + r.Float64()/9, r.Float64()}
		}},
		{"a sweep", "time,b,y", "shuffled ", func(i int, r *rand.Rand) []any {
			return []any{float64(i) / 100, r.Float64(), math.Sin(float64(i) / 100)}
		}},
		{"a grid", "a,b,y", "shuffled ", func(i int, _ *rand.Rand) []any {
			a, b := math.Sin(float64(i/20)), float64(i%20)/7
			return []any{a, b, a * b}
		}},
		{"sorted by the target", "a,b,y", "shuffled ", func(i int, r *rand.Rand) []any {
			a := r.NormFloat64()
			return []any{a, float64(i)/100 - a, float64(i) / 100}
		}},
	} {
		r := fit(t, written(t, c.header, 600, c.row), Options{Linear: true})
		if got := fmt.Sprint(r.Split, " ", r.SplitBy); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		for _, in := range r.Model.Schema().Inputs {
			if in.Name == r.SplitBy {
				t.Errorf("%s: %q is an input", c.name, in.Name)
			}
		}
		if (r.Shuffled != nil) == (r.Split == ShuffledRows) {
			t.Errorf("%s: the shuffled score is %v", c.name, r.Shuffled)
		}
	}
}

func TestStatedSplitsKeepTheirRowsApart(t *testing.T) {
	data := written(t, "who,when,x,y", 300, func(_ int, r *rand.Rand) []any {
		return []any{fmt.Sprint("w", r.IntN(17)), day(r.IntN(40)), r.Float64(), r.Float64()}
	})
	foldsOf := func(o Options) []fold {
		o.Targets = []string{"y"}
		p, err := newPlan(t.Context(), data, &o)
		if err != nil {
			t.Fatal(err)
		}
		folds, err := p.folds()
		if err != nil || folds[len(folds)-1].kind != ShuffledRows {
			t.Fatal(folds, err)
		}
		return folds[:len(folds)-1]
	}
	cells := func(column int, rows []int32) (cells []string) {
		for _, row := range rows {
			cells = append(cells, data.Columns[column].Levels[int(data.Columns[column].Values[row])])
		}
		return cells
	}
	for _, f := range foldsOf(Options{Group: "who", Time: "when"}) {
		if slices.ContainsFunc(cells(0, f.held), func(who string) bool { return slices.Contains(cells(0, f.learn), who) }) {
			t.Error("a group is on both sides")
		}
	}
	f := foldsOf(Options{Time: "when"})[0]
	if last, first := slices.Max(cells(1, f.learn)), slices.Min(cells(1, f.held)); last >= first {
		t.Errorf("it learns until %s, and holds out from %s", last, first)
	}
	if _, err := Fit(t.Context(), data, Options{Targets: []string{"y"}, Time: "who"}); !strings.Contains(fmt.Sprint(err), "Options.Time needs") {
		t.Errorf("text as times: %v", err)
	}
}

func TestScoreIsForNewPeople(t *testing.T) {
	people := func(first int) *table.Table {
		return written(t, "subject,a,b,x,y", 800, func(i int, r *rand.Rand) []any {
			own, x := rand.New(rand.NewPCG(uint64(first+i/10), 0)), r.NormFloat64()
			return []any{first + i/10, own.NormFloat64(), own.NormFloat64(), x, 2*x + own.NormFloat64()}
		})
	}
	r := fit(t, people(0), Options{Ensemble: 1})
	fresh := score(t, r.Model, people(1000)).Outputs[0].RMSE
	atMost(t, "the error on new people, whose own part is 1", fresh, 1.25)
	atMost(t, "its distance from the held-out error", math.Abs(r.HeldOut.Outputs[0].RMSE-fresh), 0.25)
	flattered := fit(t, people(0), Options{Ensemble: 1, Shuffle: true}).HeldOut.Outputs[0].RMSE
	atMost(t, "the error on shuffled rows", flattered, fresh/2)
}

func TestALogOfClassesHoldsOutSomeOfEach(t *testing.T) {
	next := drifting()
	data := written(t, "a,b,y", 900, func(i int, r *rand.Rand) []any {
		row := next(r)
		return []any{row[0].(float64) + float64(i/150*40), row[1], fmt.Sprint("class", i/150)}
	})
	if r := fit(t, data, Options{Linear: true}); r.Split != LaterRows || slices.ContainsFunc(r.HeldOut.PerClass, func(c ClassScore) bool { return !(c.Recall > 0) }) {
		t.Errorf("%s rows, with the confusion %v", r.Split, r.HeldOut.Confusion)
	}
}
