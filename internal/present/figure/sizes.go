package figure

import (
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// Sized is a model that was tried for a budget.
type Sized struct {
	Name   string
	Bytes  int
	Error  float64
	Chosen bool
}

// ErrorBySize draws models, given from the smallest, with the least error so far as a staircase.
// A budget of 0 is not drawn.
func ErrorBySize(errorName string, tried []Sized, mostBytes int, mostError float64) *Figure {
	p := NewPlot("", "bytes of flash", errorName)
	p.Add(GridLines())
	var points, stairs plotter.XYs
	least := math.Inf(1)
	for _, s := range tried {
		if point := Points([]float64{float64(s.Bytes)}, []float64{s.Error}); len(point) > 0 {
			least = min(least, s.Error)
			points, stairs = append(points, point[0]), append(stairs, plotter.XY{X: point[0].X, Y: least})
		}
	}
	if len(points) == 0 {
		return Single(p)
	}
	best := Line(0, stairs)
	best.StepStyle = plotter.PostStep
	p.Add(best, Dots(0, points))
	p.Legend.Add("tried", Dots(0, points))
	for _, s := range tried {
		if s.Chosen {
			chosen := Dots(1, Points([]float64{float64(s.Bytes)}, []float64{s.Error}))
			chosen.Radius *= 2
			p.Add(chosen)
			p.Legend.Add("chosen: "+s.Name, chosen)
		}
	}
	p.X.Min, p.X.Max = p.X.Min/1.25, max(p.X.Max, float64(mostBytes))*1.25
	p.Y.Min, p.Y.Max = 0, max(p.Y.Max, mostError)*1.4 // with room for the legend
	var budgets []plotter.XYs
	if x := float64(mostBytes); x > 0 {
		budgets = append(budgets, plotter.XYs{{X: x}, {X: x, Y: p.Y.Max / 1.4}})
	}
	if mostError > 0 {
		budgets = append(budgets, plotter.XYs{{X: p.X.Min, Y: mostError}, {X: p.X.Max, Y: mostError}})
	}
	for i, ends := range budgets {
		line := Line(0, ends)
		line.Color, line.Width, line.Dashes = Ink, ThinLine, []vg.Length{4, 3}
		p.Add(line)
		if i == 0 {
			p.Legend.Add("budget", line)
		}
	}
	LogAxis(&p.X)
	return Single(p)
}
