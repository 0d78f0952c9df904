package figure

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

// Section is one output of a network beside the truth, along one input. X ascends.
type Section struct {
	Input, Output     string
	X, Truth, Network []float64
	Measured          bool // the truth is rows of a table
	Through           bool // other inputs are held where the error is largest
}

// Approximation draws the first six sections, each above its error and the band that is proved to hold it.
func Approximation(bound float64, sections ...Section) *Figure {
	const mostSections = 6
	var curves, errors []*plot.Plot
	for _, s := range sections[:min(len(sections), mostSections)] {
		curves, errors = append(curves, s.curvePanel()), append(errors, s.errorPanel(bound))
	}
	sheet := Grid(len(curves), append(curves, errors...)...)
	if len(curves) == 1 {
		sheet.Width *= 1.5
	}
	return sheet
}

func (s Section) curvePanel() *plot.Plot {
	p := NewPlot("", Label(s.Input), Label(s.Output))
	if s.Through {
		p.Title.Text = "through the point of the largest error"
	}
	network := Line(1, Points(s.X, s.Network))
	if truth := Points(s.X, s.Truth); s.Measured {
		network.Dashes = nil
		p.Add(GridLines(), Dots(0, truth), network)
		p.Legend.Add("rows", Dots(0, truth))
	} else {
		p.Add(GridLines(), Line(0, truth), network)
		p.Legend.Add("function", Line(0, truth))
	}
	p.Legend.Add("network", network)
	p.Y.Max += 0.22 * (p.Y.Max - p.Y.Min) // Room for the legend.
	return p
}

func (s Section) errorPanel(bound float64) *plot.Plot {
	p := NewPlot("", Label(s.Input), "error")
	errors := make([]float64, len(s.X))
	for i := range errors {
		errors[i] = s.Network[i] - s.Truth[i]
	}
	if lo, hi := s.X[0], s.X[len(s.X)-1]; bound > 0 && !math.IsInf(bound, 1) {
		band := &plotter.Polygon{
			XYs:   []plotter.XYs{{{X: lo, Y: -bound}, {X: hi, Y: -bound}, {X: hi, Y: bound}, {X: lo, Y: bound}}},
			Color: Mix(Paper, Color(2), 0.15),
		}
		p.Add(band)
		p.Legend.Add(fmt.Sprintf("proved band, about ±%.3g", bound), band)
		p.Y.Min, p.Y.Max = -1.1*bound, 1.4*bound
	}
	if s.Measured {
		p.Add(Dots(0, Points(s.X, errors)))
		return p
	}
	line := Line(0, Points(s.X, errors))
	line.Width = 1.5 * ThinLine
	p.Add(line)
	return p
}

// ErrorByWidth draws each method's error against its units, on logarithmic axes. It leaves out zeros.
func ErrorByWidth(series ...Series) *Figure {
	p := NewPlot("The proved largest error of each method", "hidden units", "error")
	p.Add(GridLines())
	drawn := false
	for i, s := range series {
		var points plotter.XYs
		for _, point := range Points(s.X, s.Y) {
			if point.X > 0 && point.Y > 0 {
				points = append(points, point)
			}
		}
		if points != nil {
			p.Add(Line(i, points), Dots(i, points))
			p.Legend.Add(s.Name, Line(i, points))
			drawn = true
		}
	}
	if drawn {
		LogAxis(&p.X)
		LogAxis(&p.Y)
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = p.X.Min/1.2, p.X.Max*1.2, p.Y.Min/2, p.Y.Max*2
		p.Y.Min /= math.Pow(p.Y.Max/p.Y.Min, 0.2) // Room for the legend.
	}
	p.Legend.Top, p.Legend.Left = false, true
	return Single(p)
}
