package explore

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// example is a built-in model, synthetic table or both. Those without a blurb serve only the lessons.
type example struct {
	exampleInfo
	model func() (*plica.Model, error)
	table func() *table.Table
}

type exampleInfo struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Blurb string `json:"blurb"`
}

var examples = []example{
	{exampleInfo{"spirals", "Two spirals", "Classes on a plane"}, nil, spiralsTable},
	{exampleInfo{"rings", "A disc in a ring", "Classes that no line parts"}, nil, ringsTable},
	{exampleInfo{"wave", "A noisy wave", "Few rows, so that it overfits"}, nil, waveTable},
	{exampleInfo{"hills", "Hill and hollow", "A surface to regress"}, nil, hillsTable},
	{exampleInfo{"ten", "Ten parameters", "One input, three units"}, tenParameters, tenTable},
	{exampleInfo{"random", "A random deep network", "2-16-16-1, untrained"}, randomModel, nil},
	{exampleInfo{"line", "A line", ""}, lineModel, lineTable},
	{exampleInfo{"or", "One neuron, and OR", ""}, neuronModel, gateTable(0, 1, 1, 1)},
	{exampleInfo{"xor-neuron", "One neuron, and XOR", ""}, neuronModel, gateTable(0, 1, 1, 0)},
	{exampleInfo{"xor", "XOR from three neurons", ""}, xorModel, gateTable(0, 1, 1, 0)},
	{exampleInfo{"two-outputs", "Two outputs", ""}, twoOutputs, nil},
	{exampleInfo{"seven", "Two inputs, three units", ""}, sevenPolygons, nil},
	{exampleInfo{"lines-5", "Five lines", ""}, crossingLines(5), nil},
	{exampleInfo{"lines-9", "Nine lines", ""}, crossingLines(9), nil},
	{exampleInfo{"parallel", "Five parallel lines", ""}, parallelLines, nil},
	{exampleInfo{"fold", "The fold", ""}, chained(foldNetwork), nil},
	{exampleInfo{"motif", "The motif", ""}, chained(motifNetwork), nil},
	{exampleInfo{"fold-motif", "The fold, then the motif", ""}, chained(foldNetwork, motifNetwork), nil},
	{exampleInfo{"fold-fold-motif", "Two folds, then the motif", ""}, chained(foldNetwork, foldNetwork, motifNetwork), nil},
}

func listedExamples() (listed []exampleInfo) {
	for _, e := range examples {
		if e.Blurb != "" {
			listed = append(listed, e.exampleInfo)
		}
	}
	return listed
}

type exampleRequest struct {
	ID string `json:"id"`
}

func (s *Server) openExample(_ context.Context, request exampleRequest) (result opened, _ error) {
	i := slices.IndexFunc(examples, func(e example) bool { return e.ID == request.ID })
	if i < 0 {
		return result, fmt.Errorf("there is no example %q", request.ID)
	}
	e := examples[i]
	if e.model != nil {
		model, err := e.model()
		if err != nil {
			return result, err
		}
		result.Model = s.keepModel(&heldModel{Model: model, title: e.Title})
	}
	if e.table != nil {
		t := e.table()
		for _, c := range t.Columns {
			for i, v := range c.Values {
				c.Values[i] = math.Round(1000*v) / 1000 // as if measured
			}
		}
		result.Table = s.openSynthetic(t, e.ID+".csv")
	}
	return result, nil
}

func (s *Server) openSynthetic(t *table.Table, file string) *tableInfo {
	d := newDataset(t, file, nil)
	d.synthetic = true
	return s.openTable(d, "")
}

// synthesize fills a table row by row. If there are classes, the last column holds their indices.
func synthesize(rows int, names, classes []string, row func(i int, random *rand.Rand) []float64) *table.Table {
	t, random := &table.Table{}, rand.New(rand.NewPCG(1, 2))
	for _, name := range names {
		t.Columns = append(t.Columns, table.Column{Name: name})
	}
	t.Columns[len(names)-1].Levels = classes
	for i := range rows {
		for k, v := range row(i, random) {
			t.Columns[k].Values = append(t.Columns[k].Values, v)
		}
	}
	return t
}

func spiralsTable() *table.Table {
	return synthesize(400, []string{"x", "y", "arm"}, []string{"east", "west"}, func(i int, random *rand.Rand) []float64 {
		arm, along := float64(i%2), 0.08+0.92*math.Sqrt(random.Float64())
		sin, cos := math.Sincos(3*math.Pi*(along-1) + math.Pi*arm)
		return []float64{along*cos + 0.04*random.NormFloat64(), along*sin + 0.04*random.NormFloat64(), arm}
	})
}

func ringsTable() *table.Table {
	return synthesize(300, []string{"x", "y", "shape"}, []string{"disc", "ring"}, func(i int, random *rand.Rand) []float64 {
		radius := 0.42 * math.Sqrt(random.Float64())
		if i%2 == 1 {
			radius = 0.68 + 0.3*random.Float64()
		}
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		return []float64{radius * cos, radius * sin, float64(i % 2)}
	})
}

func hillsTable() *table.Table {
	return synthesize(600, []string{"x", "y", "height"}, nil, func(_ int, random *rand.Rand) []float64 {
		x, y := 4*random.Float64()-2, 4*random.Float64()-2
		return []float64{x, y, (2*x+y)*math.Exp(-x*x-y*y) + 0.02*random.NormFloat64()}
	})
}

// curveTable has rows spread over 0 ≤ x ≤ 2.
func curveTable(rows int, noise float64, f func(float64) float64) *table.Table {
	return synthesize(rows, []string{"x", "y"}, nil, func(i int, random *rand.Rand) []float64 {
		x := 2 * (float64(i) + random.Float64()) / float64(rows)
		return []float64{x, f(x) + noise*random.NormFloat64()}
	})
}

func waveTable() *table.Table {
	return curveTable(40, 0.3, func(x float64) float64 { return math.Sin(4 * x) })
}

func lineTable() *table.Table {
	return curveTable(14, 0.1, func(x float64) float64 { return 0.4 + 0.7*x })
}

func tenTable() *table.Table {
	return curveTable(24, 0.04, func(x float64) float64 { return 0.5 * math.Sin(3.6*x) })
}

func gateTable(outputs ...float64) func() *table.Table {
	return func() *table.Table {
		return synthesize(4, []string{"a", "b", "out"}, nil, func(i int, _ *rand.Rand) []float64 {
			return []float64{float64(i / 2), float64(i % 2), outputs[i]}
		})
	}
}
