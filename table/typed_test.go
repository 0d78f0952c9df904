package table_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/plica-nn/plica/table"
)

func TestTyped(t *testing.T) {
	part := func() []table.Column {
		return []table.Column{
			{Name: " a", Values: []float64{10, 9, -999}},
			{Name: "kind", Values: []float64{0, 1, 2}, Levels: []string{"oil ", "Total", "NA"}},
		}
	}
	for _, c := range []struct {
		options table.Options
		second  float64 // the first value of the second part
		want    string
	}{
		{table.Options{}, 1, `" a" [1 9 -999] []; "kind" [1 2 0] ["NA" "oil " "Total"]; []`},
		{table.Options{Missing: []string{"-999", "NA"}}, 1, `" a" [1 9 NaN] []; "kind" [0 1 NaN] ["oil " "Total"]; []`},
		{table.Options{Categorical: []string{"a"}, Ignore: []string{"kind"}}, 10, `" a" [2 1 0] ["-999" "9" "10"]; []`},
		{table.Options{NoHeader: true, Keep: []string{"x1"}, Ignore: []string{"x1"}}, 1, `"x0" [1 9 -999] []; [{"x1" ["oil " "Total" "NA"]}]`},
		{table.Options{Name: "f"}, math.Inf(1), `f, row 4, column " a": the value is infinite`},
		{table.Options{Numeric: []string{"kind"}}, 1, `row 1, column "kind": "oil " is text, and the column must be numbers`},
		{table.Options{Decimal: ','}, 1, "it is not a text file"},
	} {
		parts := func(yield func([]table.Column, error) bool) {
			second := part()
			second[0].Values[0] = c.second
			_ = yield(part(), nil) && yield(second, nil)
		}
		got := ""
		for last, err := range table.Typed(parts, &c.options) {
			if got = ""; err != nil {
				got = err.Error()
				continue
			}
			for _, column := range last.Columns {
				got += fmt.Sprintf("%q %v %q; ", column.Name, column.Values, column.Levels)
			}
			got += fmt.Sprintf("%q", last.Kept)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v:\n got %s\nwant %s", c.options, got, c.want)
		}
	}
}
