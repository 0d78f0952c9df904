package example

import (
	"math"
	"math/rand/v2"

	"github.com/plica-nn/plica/table"
)

// Synthesize fills a table row by row. If there are classes, the last column holds their indices.
func Synthesize(rows int, names, classes []string, row func(i int, random *rand.Rand) []float64) *table.Table {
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
	return Synthesize(400, []string{"x", "y", "arm"}, []string{"east", "west"}, func(i int, random *rand.Rand) []float64 {
		arm, along := float64(i%2), 0.08+0.92*math.Sqrt(random.Float64())
		sin, cos := math.Sincos(3*math.Pi*(along-1) + math.Pi*arm)
		return []float64{along*cos + 0.04*random.NormFloat64(), along*sin + 0.04*random.NormFloat64(), arm}
	})
}

func ringsTable() *table.Table {
	return Synthesize(300, []string{"x", "y", "shape"}, []string{"disc", "ring"}, func(i int, random *rand.Rand) []float64 {
		radius := 0.42 * math.Sqrt(random.Float64())
		if i%2 == 1 {
			radius = 0.68 + 0.3*random.Float64()
		}
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		return []float64{radius * cos, radius * sin, float64(i % 2)}
	})
}

func hillsTable() *table.Table {
	return Synthesize(600, []string{"x", "y", "height"}, nil, func(_ int, random *rand.Rand) []float64 {
		x, y := 4*random.Float64()-2, 4*random.Float64()-2
		return []float64{x, y, (2*x+y)*math.Exp(-x*x-y*y) + 0.02*random.NormFloat64()}
	})
}

// curveTable has rows spread over 0 ≤ x ≤ 2.
func curveTable(rows int, noise float64, f func(float64) float64) *table.Table {
	return Synthesize(rows, []string{"x", "y"}, nil, func(i int, random *rand.Rand) []float64 {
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
		return Synthesize(4, []string{"a", "b", "out"}, nil, func(i int, _ *rand.Rand) []float64 {
			return []float64{float64(i / 2), float64(i % 2), outputs[i]}
		})
	}
}
