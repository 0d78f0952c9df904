package figure

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Series is a named curve. X and Y have the same length.
type Series struct {
	Name string
	X, Y []float64
}

// LossCurve draws losses, such as "training" and "held out", against steps or epochs.
// The loss axis is logarithmic if the losses are positive and span a factor of ten.
func LossCurve(xLabel, yLabel string, series ...Series) *Figure {
	p := NewPlot("", xLabel, yLabel)
	WholeAxis(&p.X)
	p.Add(GridLines())
	for i, s := range series {
		switch points := Points(s.X, s.Y); len(points) {
		case 0:
		case 1:
			p.Add(Dots(i, points))
			p.Legend.Add(Label(s.Name), Dots(i, points))
		default:
			p.Add(Line(i, points))
			p.Legend.Add(Label(s.Name), Line(i, points))
		}
	}
	if p.Y.Min > 0 && p.Y.Max >= 10*p.Y.Min {
		LogAxis(&p.Y)
	}
	return Single(p)
}

// Outcome is what a regression predicted for one target, beside the truth, row by row.
type Outcome struct {
	Name             string
	Truth, Predicted []float64
}

// Predictions draws predictions against the truth, with a panel for each of the first 12 targets.
// A panel shows at most 5,000 rows, evenly spaced, and says so.
func Predictions(outcomes ...Outcome) *Figure {
	const mostPanels, mostRows = 12, 5000
	var panels []*plot.Plot
	for _, outcome := range outcomes[:min(len(outcomes), mostPanels)] {
		title, points := Label(outcome.Name), Points(outcome.Truth, outcome.Predicted)
		if rows := len(points); rows > mostRows {
			for i := range mostRows {
				points[i] = points[i*rows/mostRows]
			}
			title, points = fmt.Sprintf("%s (%d of %d rows)", title, mostRows, rows), points[:mostRows]
		}
		p := NewPlot(title, "true", "predicted")
		p.Add(GridLines())
		if len(points) > 0 {
			left, right, bottom, top := plotter.XYRange(points)
			lo, hi := min(left, bottom), max(right, top)
			perfect := Line(1, plotter.XYs{{X: lo, Y: lo}, {X: hi, Y: hi}})
			perfect.Color, perfect.Width = Ink, ThinLine
			p.Add(Dots(0, points), perfect)
		}
		panels = append(panels, p)
	}
	return Grid(int(math.Ceil(math.Sqrt(float64(len(panels))))), panels...)
}

// Calibration draws how often an event occurred against the chance that it was given, for bins of rows.
func Calibration(event string, predicted, observed []float64) *Figure {
	p := NewPlot("", "chance of "+Label(event), "observed")
	p.Add(GridLines())
	if points := Points(predicted, observed); len(points) > 0 {
		_, right, _, top := plotter.XYRange(points)
		end := max(right, top)
		perfect := Line(1, plotter.XYs{{}, {X: end, Y: end}})
		perfect.Color, perfect.Width = Ink, ThinLine
		p.Add(perfect, Line(0, points), Dots(0, points))
	}
	return Grid(1, p)
}

// Confusion draws a confusion matrix, in which counts[i][j] rows of class i were given class j.
// A cell's shade is its share of its row.
func Confusion(classes []string, counts [][]int) *Figure {
	const mostLabelled = 30
	n := len(classes)
	p := NewPlot("", "predicted", "true")
	cell := min(48, max(22, 260/vg.Length(n)), 22*mostLabelled/vg.Length(n))
	var across, down plot.ConstantTicks
	var widest vg.Length
	for i := 0; i < n; i += (n + mostLabelled - 1) / mostLabelled {
		label := Label(classes[i])
		across, down = append(across, plot.Tick{Value: float64(i), Label: label}), append(down, plot.Tick{Value: float64(-i), Label: label})
		widest = max(widest, p.Y.Tick.Label.Width(label))
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = across, down
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.5, float64(n)-0.5, 0.5-float64(n), 0.5
	p.X.Width, p.Y.Width, p.X.Tick.Length, p.Y.Tick.Length = 0, 0, 0, 0
	below := SmallSize
	if widest > cell-3 {
		p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
		below = widest
	}
	p.Add(confusionCells{counts, n <= mostLabelled})
	side := cell*vg.Length(n) + 32
	return New(side+widest, side+below, p.Draw)
}

type confusionCells struct {
	counts   [][]int
	labelled bool
}

func (m confusionCells) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	area := func(row, col, size float64) vg.Rectangle {
		return vg.Rectangle{Min: vg.Point{X: x(col - 0.5), Y: y(0.5 - row - size)}, Max: vg.Point{X: x(col - 0.5 + size), Y: y(0.5 - row)}}
	}
	c.SetColor(Sequential(0))
	c.Fill(area(0, 0, float64(len(m.counts))).Path())
	for i, row := range m.counts {
		total := 0
		for _, count := range row {
			total += count
		}
		style := TextStyle(SmallSize)
		style.Font.Size *= min(1, 0.9*(x(1)-x(0))/style.Width(strconv.Itoa(slices.Max(row))))
		for j, count := range row {
			if count == 0 {
				continue
			}
			share := float64(count) / float64(total)
			c.SetColor(Sequential(share))
			c.Fill(area(float64(i), float64(j), 1).Path())
			if style.Color = Ink; share > 0.62 {
				style.Color = Paper
			}
			if m.labelled {
				c.FillText(style, vg.Point{X: x(float64(j)), Y: y(float64(-i))}, strconv.Itoa(count))
			}
		}
	}
}
