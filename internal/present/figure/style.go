package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The colours that carry no data.
var (
	Paper = color.NRGBA{255, 255, 255, 255}
	Ink   = color.NRGBA{34, 34, 34, 255}    // text and axes
	Muted = color.NRGBA{130, 130, 130, 255} // reference lines and asides
	Faint = color.NRGBA{232, 232, 232, 255} // grid lines and backgrounds
)

// Sizes of text and lines, in points.
const (
	TitleSize vg.Length = 10
	LabelSize vg.Length = 9
	SmallSize vg.Length = 8
	ThinLine  vg.Length = 0.5
	DataLine  vg.Length = 1.3
)

// categorical is Okabe and Ito's palette, which all common kinds of colour vision tell apart.
var categorical = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {240, 228, 66, 255}, {0, 0, 0, 255},
}

// sequential darkens steadily from yellow to blue, so that it also reads in grey.
var sequential = []color.NRGBA{
	{253, 250, 225, 255}, {190, 226, 178, 255}, {92, 184, 186, 255}, {38, 118, 176, 255}, {22, 40, 104, 255},
}

// Color returns the colour of series i, counted from 0. There are eight, and then they repeat.
func Color(i int) color.NRGBA { return categorical[i%len(categorical)] }

// Sequential returns the colour of an amount t, from light at 0 to dark at 1.
func Sequential(t float64) color.NRGBA {
	if !(t > 0) {
		return sequential[0]
	}
	place := min(t, 1) * float64(len(sequential)-1)
	i := min(int(place), len(sequential)-2)
	return Mix(sequential[i], sequential[i+1], place-float64(i))
}

// Mix returns the colour that lies the share t of the way from a to b.
func Mix(a, b color.NRGBA, t float64) color.NRGBA {
	between := func(x, y uint8) uint8 { return uint8(math.Round(float64(x) + t*(float64(y)-float64(x)))) }
	return color.NRGBA{between(a.R, b.R), between(a.G, b.G), between(a.B, b.B), between(a.A, b.A)}
}

// Translucent returns c with an opacity from 0 to 1.
func Translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(math.Round(255 * opacity))
	return c
}

// TextStyle returns the shared typeface at a size, centred on its point.
func TextStyle(size vg.Length) text.Style {
	return text.Style{
		Color:   Ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign:  draw.XCenter,
		YAlign:  draw.YCenter,
		Handler: text.Plain{Fonts: font.DefaultCache},
	}
}

// NewPlot returns an empty panel in the shared style. Pass users' names through [Label].
func NewPlot(title, xLabel, yLabel string) *plot.Plot {
	restyle := func(style *text.Style, size vg.Length) { style.Font, style.Color = TextStyle(size).Font, Ink }
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.Title.Padding = 6
	restyle(&p.Title.TextStyle, TitleSize)
	restyle(&p.Legend.TextStyle, SmallSize)
	p.Legend.Top, p.Legend.ThumbnailWidth, p.Legend.Padding = true, 16, 2
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		restyle(&axis.Label.TextStyle, LabelSize)
		restyle(&axis.Tick.Label, SmallSize)
		axis.Color, axis.Tick.Color = Ink, Ink
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 3, 4, 3
		axis.Tick.Marker = roundTicks{}
	}
	return p
}

// GridLines returns faint lines at a panel's labelled ticks. Add it before the data.
func GridLines() plot.Plotter {
	faint := draw.LineStyle{Color: Faint, Width: ThinLine}
	return &plotter.Grid{Vertical: faint, Horizontal: faint}
}

// Points pairs xs with ys, and leaves out each pair that is not finite.
func Points(xs, ys []float64) plotter.XYs {
	points := make(plotter.XYs, 0, len(xs))
	for i, x := range xs {
		if y := ys[i]; x-x == 0 && y-y == 0 {
			points = append(points, plotter.XY{X: x, Y: y})
		}
	}
	return points
}

// Line returns the curve of series i, whose dashes tell it from its neighbours in grey too.
func Line(i int, points plotter.XYs) *plotter.Line {
	dashes := [][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {5, 1.5, 1.5, 1.5}}
	return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: Color(i), Width: DataLine, Dashes: dashes[i%len(dashes)]}}
}

// Dots returns the marks of series i. The more there are, the smaller and fainter they are.
func Dots(i int, points plotter.XYs) *plotter.Scatter {
	crowding := min(1, max(0, math.Log10(float64(len(points)))-1.5)/2)
	return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{
		Color: Translucent(Color(i), 1-0.65*crowding), Radius: vg.Length(2.2 - 1.2*crowding), Shape: dot{},
	}}
}

type dot struct{}

func (dot) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	c.Fill(Circle(at, style.Radius))
}

// Circle returns a circle made of curves, because vgpdf paints an arc twice.
func Circle(centre vg.Point, radius vg.Length) vg.Path {
	const handle = 4 * (math.Sqrt2 - 1) / 3
	var path vg.Path
	from := vg.Point{X: radius}
	path.Move(centre.Add(from))
	for range 4 {
		to := vg.Point{X: -from.Y, Y: from.X}
		path.CubeTo(centre.Add(from).Add(to.Scale(handle)), centre.Add(to).Add(from.Scale(handle)), centre.Add(to))
		from = to
	}
	path.Close()
	return path
}
