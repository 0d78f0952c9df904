// Package example has the explorer's built-in models and synthetic tables.
package example

import (
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// Example is a model, a table or both. Those without a blurb serve only the lessons.
type Example struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Blurb string `json:"blurb"`
	model func() (*plica.Model, error)
	table func() *table.Table
}

var all = []Example{
	{"spirals", "Two spirals", "Classes on a plane", nil, spiralsTable},
	{"rings", "A disc in a ring", "Classes that no line parts", nil, ringsTable},
	{"wave", "A noisy wave", "Few rows, so that it overfits", nil, waveTable},
	{"hills", "Hill and hollow", "A surface to regress", nil, hillsTable},
	{"ten", "Ten parameters", "One input, three units", tenParameters, tenTable},
	{"random", "A random deep network", "2-16-16-1, untrained", randomModel, nil},
	{"line", "A line", "", lineModel, lineTable},
	{"or", "One neuron, and OR", "", neuronModel, gateTable(0, 1, 1, 1)},
	{"xor-neuron", "One neuron, and XOR", "", neuronModel, gateTable(0, 1, 1, 0)},
	{"xor", "XOR from three neurons", "", xorModel, gateTable(0, 1, 1, 0)},
	{"two-outputs", "Two outputs", "", twoOutputs, nil},
	{"seven", "Two inputs, three units", "", sevenPolygons, nil},
	{"lines-5", "Five lines", "", crossingLines(5), nil},
	{"lines-9", "Nine lines", "", crossingLines(9), nil},
	{"parallel", "Five parallel lines", "", parallelLines, nil},
	{"fold", "The fold", "", chained(foldNetwork), nil},
	{"motif", "The motif", "", chained(motifNetwork), nil},
	{"fold-motif", "The fold, then the motif", "", chained(foldNetwork, motifNetwork), nil},
	{"fold-fold-motif", "Two folds, then the motif", "", chained(foldNetwork, foldNetwork, motifNetwork), nil},
}

// Listed returns the examples that the page offers.
func Listed() []Example {
	return slices.DeleteFunc(slices.Clone(all), func(e Example) bool { return e.Blurb == "" })
}

// Find returns the example with the id.
func Find(id string) (Example, error) {
	i := slices.IndexFunc(all, func(e Example) bool { return e.ID == id })
	if i < 0 {
		return Example{}, fmt.Errorf("there is no example %q", id)
	}
	return all[i], nil
}

// Model builds the example's model, or returns nil if it has none.
func (e Example) Model() (*plica.Model, error) {
	if e.model == nil {
		return nil, nil
	}
	return e.model()
}

// Table builds the example's table, or returns nil if it has none.
func (e Example) Table() *table.Table {
	if e.table == nil {
		return nil
	}
	t := e.table()
	for _, c := range t.Columns {
		for i, v := range c.Values {
			c.Values[i] = math.Round(1000*v) / 1000 // as if measured
		}
	}
	return t
}
