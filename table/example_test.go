package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

func ExampleRead() {
	const saved = "rpm;temp;fluid\n1200;20,5;oil\n2400;n/a;Water\n600;31;water\n"
	t, err := table.Read(strings.NewReader(saved), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range t.Columns {
		fmt.Println(c.Name, c.Values, c.Levels)
	}
	fmt.Println(strings.Join(t.Notes, "\n"))
	// Output:
	// rpm [1200 2400 600] []
	// temp [20.5 NaN 31] []
	// fluid [0 1 1] [oil water]
	// the cells are separated by semicolons
	// numbers have a decimal comma
	// column "fluid": read "Water" as "water" (Options.ExactLevels keeps them apart)
}

func ExampleStream() {
	model, err := plica.ReadJSON(strings.NewReader(`{
		"inputs": [{"name": "rpm"}, {"name": "fluid", "levels": ["oil", "water"]}],
		"layers": [{"A": [[0.5, 100, 0]], "b": [0]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	evaluator, err := plica.Compile[float64](model, 0)
	if err != nil {
		log.Fatal(err)
	}
	matcher := table.NewMatcher(model)
	for part, err := range table.Stream(strings.NewReader("fluid,rpm\noil,1200\nwater,600\n"), &table.Options{Model: model}) {
		if err != nil {
			log.Fatal(err)
		}
		rows, err := matcher.AppendRows(nil, part, 0, part.Len())
		if err != nil {
			log.Fatal(err)
		}
		outputs := make([]float64, part.Len())
		if err := evaluator.Predict(outputs, rows); err != nil {
			log.Fatal(err)
		}
		fmt.Println(outputs)
	}
	// Output: [700 300]
}
