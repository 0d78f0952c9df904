package prove_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
	"github.com/plica-nn/plica/table"
)

var (
	levelSpellings = []string{"oil", "Oil", "OIL", "oil ", "water", "Water", "gas", "NA", "Na", " ?", "3", "3.0"}
	nameSpellings  = [][]string{{"x0"}, {"x1"}, {"fluid", "Fluid"}, {"pipe kind", "pipe_kind"}}
	flowSpellings  = [][]string{{"power", "Power"}, {"flow rate", "flow_rate"}}
)

// respelledModel returns an affine model of whole weights, whose extremes lie at the corners of its box.
func respelledModel(random *rand.Rand, fills ...float64) *plica.Model {
	pick := func(spellings []string) string { return spellings[random.IntN(len(spellings))] }
	var schema plica.Schema
	width := 0
	for _, i := range random.Perm(len(nameSpellings)) {
		in := plica.Input{Name: pick(nameSpellings[i])}
		if i < 2 {
			in.Max, in.HasRange, in.Flagged = 1, true, random.IntN(3) == 0
			in.Fill, in.HasFill = fills[random.IntN(len(fills))], true
		} else {
			for _, k := range random.Perm(len(levelSpellings))[:1+random.IntN(4)] {
				in.Levels = append(in.Levels, levelSpellings[k])
			}
		}
		schema.Inputs = append(schema.Inputs, in)
		width += in.Width()
	}
	var weights [][]float64
	for _, k := range random.Perm(len(flowSpellings)) {
		schema.Outputs = append(schema.Outputs, plica.Output{Name: pick(flowSpellings[k])})
		row := make([]float64, width)
		for j := range row {
			row[j] = float64(random.IntN(2001) - 1000)
		}
		weights = append(weights, row)
	}
	net := must(plica.NewAffine(weights, []float64{0, 0}))
	return must(plica.NewModel(net, schema))
}

// cornerTable has each corner with every level of any model and missing values, in shuffled columns.
func cornerTable(random *rand.Rand, models ...*plica.Model) string {
	cells := [][]string{{"0", "1", ""}, {"0", "1", "NA"}, {""}, {""}}
	for _, model := range models {
		for _, in := range model.Schema().Inputs {
			i := slices.IndexFunc(nameSpellings, func(names []string) bool { return slices.Contains(names, in.Name) })
			cells[i] = append(cells[i], in.Levels...)
		}
	}
	var header []string
	rows := [][]string{nil}
	for _, i := range random.Perm(len(cells)) {
		header = append(header, nameSpellings[i][0])
		var longer [][]string
		for _, row := range rows {
			for _, cell := range cells[i] {
				longer = append(longer, append(slices.Clone(row), cell))
			}
		}
		rows = longer
	}
	text := strings.Join(header, ",") + "\n"
	for _, row := range rows {
		text += strings.Join(row, ",") + "\n"
	}
	return text
}

// predictTable returns the power and the flow rate of each row, one after another.
func predictTable(model *plica.Model, text string) (values []float64) {
	read := must(table.Read(strings.NewReader(text), &table.Options{Model: model}))
	rows := must(table.NewMatcher(model).AppendRows(nil, read, 0, read.Len()))
	for row := range slices.Chunk(rows, len(nameSpellings)) {
		y := must(model.Predict(row))
		if !slices.Contains(flowSpellings[0], model.Schema().Outputs[0].Name) {
			slices.Reverse(y)
		}
		values = append(values, y...)
	}
	return values
}

func TestDiffAndComposeAgreeWithPredict(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			a, b := respelledModel(random, 0, 0.5), respelledModel(random, 0, 0.5)
			text := cornerTable(random, a, b)
			largest, ofB := 0.0, predictTable(b, text)
			for i, y := range predictTable(a, text) {
				largest = max(largest, math.Abs(y-ofB[i]))
			}
			r := must(prove.Diff(t.Context(), a, b, nil, &prove.Options{Gap: 0.25, Threads: 1}))
			if d := r.Difference; d.Attained != largest || d.Proved < largest || d.Proved > largest+0.25 {
				t.Errorf("diff gives %+v, and the table %v", d, largest)
			}

			a, b, c := respelledModel(random, 0.5), respelledModel(random, 0.5), respelledModel(random, 0.5)
			text = cornerTable(random, a, b, c)
			sum := must(plica.Combine([]float64{1, -2, 4}, a, b, c))
			ofA, ofB, ofC := predictTable(a, text), predictTable(b, text), predictTable(c, text)
			for i, got := range predictTable(sum, text) {
				if want := ofA[i] - 2*ofB[i] + 4*ofC[i]; got != want {
					t.Fatalf("the sum is %v and not %v for %s", got, want, strings.Split(text, "\n")[1+i/2])
				}
			}
		})
	}
}
