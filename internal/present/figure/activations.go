package figure

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/plica-nn/plica/internal/op"
)

// Activations draws a small panel for each activation, all on the same axes.
func Activations(funcs []op.Func) *Figure {
	const reach, columns = 4.0, 7
	panels := make([]*plot.Plot, len(funcs))
	for i, f := range funcs {
		p := NewPlot(f.String(), "", "")
		p.Add(GridLines(), Line(0, activationCurve(f, reach, 200)))
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -reach, reach, -reach/2, reach
		panels[i] = p
	}
	sheet := Grid(columns, panels...)
	sheet.Width, sheet.Height = 0.33*sheet.Width, 0.5*sheet.Height
	return sheet
}

// activationCurve samples f from −reach to reach. Both sides of 0 are there, so that a step is upright.
func activationCurve(f op.Func, reach float64, steps int) plotter.XYs {
	var xs, ys []float64
	for i := -steps / 2; i <= steps/2; i++ {
		z := reach * float64(i) / float64(steps/2)
		if i == 0 {
			xs, ys = append(xs, 0), append(ys, f.Value(-1e-9))
		}
		xs, ys = append(xs, z), append(ys, f.Value(z))
	}
	return Points(xs, ys)
}
