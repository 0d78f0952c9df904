package prove_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

func ExampleRobust() {
	// The answer is "high" where x is above 0.
	model, _ := plica.ReadJSON(strings.NewReader(`{"classes": ["low", "high"], "link": "softmax",
		"layers": [{"A": [[-1], [1]], "b": [0, 0]}]}`))
	rows := [][]float64{{-2}, {0.5}}
	r, _ := prove.Robust(context.Background(), model, rows, &prove.RobustOptions{Radius: "0.5"})
	fmt.Println(r.Proved, "proved,", r.Refuted, "refuted")
	failed := r.Rows[1]
	fmt.Println("class", failed.Class, "becomes", failed.Becomes, "at", failed.Counterexample.Row)
	// Output:
	// 1 proved, 1 refuted
	// class 1 becomes 0 at [0]
}

// The second class wins where x + y, and 5 more for the level b or a missing y, is above 0.
const sumModel = `{"inputs": [{"name": "x", "range": [-10, 10]}, {"name": "y", "fill": 0, "flagged": true},
	{"name": "kind", "levels": ["a", "b"]}], "layers": [{"A": [[0, 0, 0, 0, 0], [1, 1, 5, 0, 5]], "b": [0, 0]}]}`

func TestRobust(t *testing.T) {
	model := parse(sumModel)
	open := plica.Side{Min: math.Inf(-1), Max: math.Inf(1)}
	rows := [][]float64{{-1, 0, 0}, {1, 0, 0}, {-1, 0, 1}, {-1, math.NaN(), 0}, {-1, 0, math.NaN()}}
	for _, c := range []struct {
		options prove.RobustOptions
		want    string // the first letter of each row's verdict
	}{
		{prove.RobustOptions{Radius: "0.4999"}, "ppppp"},
		{prove.RobustOptions{Radius: "0.5"}, "prppp"}, // The first class wins a tie.
		{prove.RobustOptions{Radius: "3"}, "rrrpr"},   // A missing number does not move.
		{prove.RobustOptions{Radii: map[string]string{"x": "5%"}}, "prppp"},
		{prove.RobustOptions{Radius: "20%", Radii: map[string]string{"y": "0"}}, "rrrrr"},
		{prove.RobustOptions{Radii: map[string]string{"x": "9"}, Box: plica.Box{{Min: -2, Max: 0}, open, {}}}, "prppp"},
	} {
		last := 0
		c.options.Threads, c.options.Progress = 3, func(done, _ int) { last = done }
		r := must(prove.Robust(t.Context(), model, rows, &c.options))
		got := ""
		for _, row := range r.Rows {
			got += row.Verdict.String()[:1]
			if w := row.Counterexample; w != nil && must(prove.ClassOf(model, w.Row)) != row.Becomes {
				t.Errorf("%+v: the class at %v is not %d", c.options, w.Row, row.Becomes)
			}
		}
		if got != c.want || r.Refuted != strings.Count(got, "r") || r.Proved+r.Refuted != len(rows) || last != len(rows) {
			t.Errorf("%+v: got %s and %+v after %d rows, want %s", c.options, got, r, last, c.want)
		}
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	r := must(prove.Robust(stopped, model, rows, &prove.RobustOptions{Radius: "1"}))
	if r.Unknown != len(rows) || r.Rows[1].Class != 1 {
		t.Errorf("with no time: %+v", r)
	}
}

func TestRobustRefuses(t *testing.T) {
	for want, options := range map[string]*prove.RobustOptions{
		"say how far":               nil,
		"a number of at least 0":    {Radius: "-1"},
		"too small for float64":     {Radius: "1e-999"},
		`no range for "y"`:          {Radius: "1%"},
		`"kind" is a category`:      {Radii: map[string]string{"kind": "1"}},
		`a radius for "z"`:          {Radii: map[string]string{"z": "1"}},
		"the box has 1 sides":       {Radius: "1", Box: plica.Box{{}}},
		`row 2: input "x" is infin`: {Radius: "1"},
	} {
		_, err := prove.Robust(t.Context(), parse(sumModel), [][]float64{{0, 0, 0}, {math.Inf(1), 0, 0}}, options)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
