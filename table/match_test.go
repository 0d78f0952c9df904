package table_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

func parseModel(t *testing.T, text string) *plica.Model {
	t.Helper()
	model, err := plica.ReadJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

const (
	pumpModel = `{"inputs": [{"name": "rpm", "range": [600, 3600]}, {"name": "temp C", "fill": 20}, {"name": "fluid", "levels": ["oil", "water", "NA", "3"]}],
		"layers": [{"A": [[1, 1, 1, 1, 1, 1]], "b": [0]}]}`
	unnamedModel = `{"layers": [{"A": [[1, 1]], "b": [0]}]}`
)

// streamRows returns the model's rows for a text, and all that reading and matching said.
func streamRows(text io.Reader, options table.Options) (rows []float64, said []string, err error) {
	matcher := table.NewMatcher(options.Model)
	for part, err := range table.Stream(text, &options) {
		if err == nil {
			rows, err = matcher.AppendRows(rows, part, 0, part.Len())
		}
		if err != nil {
			return nil, nil, err
		}
		said = slices.Concat(said, part.Notes, part.Warnings)
	}
	return rows, append(said, matcher.Warnings()...), nil
}

func TestMatching(t *testing.T) {
	const names = "rpm,temp C,fluid\n"
	const inOrder = "; rename them, or take them in order with Options.NoHeader and Options.TitleRows=1"
	for _, c := range []struct {
		name, model, text string
		options           table.Options
		want, said        string
	}{
		{name: "by name", model: pumpModel, text: "note,FLUID,Temp_C,rpm\n\xff,Water ,5,700\n", want: "[700 5 1]"},
		{name: "R's names", model: pumpModel, text: `"","rpm","temp.C","fluid"` + "\n1,700,5,oil\n", want: "[700 5 0]"},
		{name: "a point in a number", model: `{"inputs": [{"name": "pm1.0"}], "layers": [{"A": [[1]], "b": [0]}]}`, text: "PM10\n1\n", want: `there is no column "pm1.0", which the model takes; the columns are "PM10"`},
		{name: "levels that look like other things", model: pumpModel, text: names + "700,5,NA\n700,,3.0\n700,5,n/a\n", want: "[700 5 2 700 NaN 3 700 5 NaN]"},
		{name: "unseen", model: pumpModel, text: names + "700,5,oil\n700,5,gas\n", want: "[700 5 0 700 5 NaN]", said: `1 of 2 rows had a category that the model has not seen, taken as missing: "fluid" has "gas" (first in line 3)`},
		{name: "outside", model: pumpModel, text: names + "3600,5,oil\n3601,5,oil\n", want: "[3600 5 0 3601 5 0]", said: `1 of 2 rows lay outside the training box, where the model extrapolates: "rpm" is 3601, not 600 to 3600 (line 3)`},
		{name: "an empty column", model: pumpModel, text: names + "700,,oil\n800,,\n", want: "[700 NaN 0 800 NaN NaN]", said: `no row has a value for "temp C", which the model takes`},
		{name: "no fill", model: pumpModel, text: names + ",5,oil\n", want: `line 2, column "rpm": the value is missing, and the model has no fill for it`},
		{name: "absent", model: pumpModel, text: "rpm,fluid\n1,oil\n", want: `there is no column "temp C", which the model takes; the columns are "rpm", "fluid"`},
		{name: "text for a number", model: pumpModel, text: names + "fast,5,oil\n", want: `line 2, column "rpm": "fast" is not a number; correct it, or read it as missing with Options.Missing="fast"`},
		{name: "two candidates", model: pumpModel, text: "RPM,Rpm,temp C,fluid\n1,2,3,oil\n", want: `"rpm" may mean column 1 ("RPM") or column 2 ("Rpm"); rename one of them`},
		{name: "no header, by flag", model: pumpModel, text: "700,5,oil\n", options: table.Options{NoHeader: true}, want: "[700 5 0]"},
		{name: "in order", model: unnamedModel, text: "a,b\n1,2\n", want: "[1 2]", said: `the model's inputs have no names, so it takes the columns in order: "a", "b"`},
		{name: "default names", model: unnamedModel, text: "y,x1,x0\n9,2,1\n", want: "[1 2]"},
		{name: "a default name out of its place", model: unnamedModel, text: "x1,x2\n1,2\n", want: `there is no column "x0", which the model takes; the columns are "x1", "x2"` + inOrder},
		{name: "a default name and a target", model: unnamedModel, text: "x0,y\n1,2\n", want: `there is no column "x1", which the model takes; the columns are "x0", "y"` + inOrder},
		{name: "a header passed over", model: unnamedModel, text: "x1,x2\n1,2\n", options: table.Options{NoHeader: true, TitleRows: new(1)}, want: "[1 2]"},
		{name: "in order, less a kept column", model: unnamedModel, text: "id,x,z\nA,1,2\n", options: table.Options{Keep: []string{"id"}}, want: "[1 2]", said: `the model's inputs have no names, so it takes the columns in order: "x", "z"`},
		{name: "in order, less remarks", model: unnamedModel, text: "a,b,\n1,2,\n3,4,see\n5,6,\n", want: "[1 2 3 4 5 6]", said: `the model's inputs have no names, so it takes the columns in order: "a", "b"`},
		{name: "too many", model: unnamedModel, text: "a,b,c\n1,2,3\n", want: `the model takes 2 columns in order, but the table has 3: "a", "b", "c"; leave the others out with --ignore`},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.options.Model = parseModel(t, c.model)
			rows, said, err := streamRows(strings.NewReader(c.text), c.options)
			got := fmt.Sprint(rows)
			if err != nil {
				got = err.Error()
			}
			if got != c.want || strings.Join(said, "\n") != c.said {
				t.Errorf("got  %s, saying %q\nwant %s, saying %q", got, said, c.want, c.said)
			}
		})
	}
}

func TestMatchingALiteral(t *testing.T) {
	columns := []table.Column{{Name: "fluid", Values: []float64{3, 4}}, {Name: "temp C", Values: []float64{1, 2}}, {Name: "rpm", Values: []float64{700, math.Inf(1)}}}
	matcher, literal := table.NewMatcher(parseModel(t, pumpModel)), &table.Table{Columns: columns}
	if rows, err := matcher.AppendRows(nil, literal, 0, 1); fmt.Sprint(rows, err) != "[700 1 3] <nil>" {
		t.Errorf("the first row is %v, %v", rows, err)
	}
	const want = `row 2, column "rpm": the value is infinite`
	if _, err := matcher.AppendRows(nil, literal, 1, 2); fmt.Sprint(err) != want || fmt.Sprint(literal.Check()) != want {
		t.Errorf("matching gives %v, and checking %v", err, literal.Check())
	}
	if _, err := matcher.AppendRows(nil, literal, 1, 3); err == nil {
		t.Error("rows past the end were accepted")
	}
}

// A table saved in any mix of styles, long enough for several buffers, gives back what was written,
// whether it is read whole with its size known, whole without, or as a stream.
func TestSavedTablesComeBack(t *testing.T) {
	model := parseModel(t, pumpModel)
	for seed := range uint64(6) {
		if testing.Short() && seed > 0 {
			break
		}
		random := rand.New(rand.NewPCG(seed, 11))
		style := []struct{ separator, mark, end string }{{",", ".", "\n"}, {";", ",", "\r\n"}, {"\t", ".", "\r"}}[seed%3]
		var text strings.Builder
		var want []float64
		text.WriteString([]string{"", "\uFEFFPump log" + style.end}[seed%2] + strings.Join([]string{"rpm", "temp C", "fluid"}, style.separator))
		for range 30_000 {
			rpm, temp, fluid := float64(600+random.IntN(3000)), float64(random.IntN(2e6)-1e6)/[]float64{1, 10, 1e4, 7}[random.IntN(4)], random.IntN(2)
			cells := []string{fmt.Sprint(rpm), strings.Replace(fmt.Sprint(temp), ".", style.mark, 1), []string{"oil", "water"}[fluid]}
			switch at := random.IntN(40); {
			case at < len(cells):
				cells[at] = `"` + cells[at] + `"`
			case at < 2*len(cells):
				cells[at-len(cells)] += " "
			case at == 2*len(cells):
				cells[1], temp = "NA", math.NaN()
			}
			text.WriteString(style.end + strings.Join(cells, style.separator))
			want = append(want, rpm, temp, float64(fluid))
		}
		check := func(how string, got []float64, err error) {
			if err != nil || slices.Compare(got, want) != 0 {
				t.Errorf("seed %d, %s: the rows differ (error %v)", seed, how, err)
			}
		}
		streamed, _, err := streamRows(strings.NewReader(text.String()), table.Options{Model: model})
		check("streamed", streamed, err)
		for how, src := range map[string]io.Reader{"sized": strings.NewReader(text.String()), "unsized": io.MultiReader(strings.NewReader(text.String()))} {
			whole, err := table.Read(src, nil)
			if err != nil {
				t.Fatal(err)
			}
			rows, err := table.NewMatcher(model).AppendRows(nil, whole, 0, whole.Len())
			check(how, rows, err)
		}
	}
}

// newLevels is an endless table in which no category comes twice.
type newLevels struct {
	rows    int
	pending []byte
}

func (e *newLevels) Read(p []byte) (int, error) {
	for len(e.pending) < len(p) {
		e.pending, e.rows = fmt.Appendf(e.pending, "700,1.5,fluid%d\n", e.rows), e.rows+1
	}
	n := copy(p, e.pending)
	e.pending = e.pending[n:]
	return n, nil
}

func TestStreamHoldsOnToNothing(t *testing.T) {
	model := parseModel(t, pumpModel)
	matcher := table.NewMatcher(model)
	var live []uint64
	for part, err := range table.Stream(&newLevels{pending: []byte("rpm,temp C,fluid\n")}, &table.Options{Model: model, Keep: []string{"fluid"}}) {
		if err == nil {
			_, err = matcher.AppendRows(nil, part, 0, part.Len())
		}
		if err != nil {
			t.Fatal(err)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		if live = append(live, stats.HeapAlloc); len(live) == 8 {
			break
		}
	}
	if early, late := live[1], live[len(live)-1]; late > early+early/10 {
		t.Errorf("the live heap grows: %v", live)
	}
}
