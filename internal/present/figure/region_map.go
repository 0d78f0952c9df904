package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/region"
)

// RegionView is what the figures of a model's regions have in common.
type RegionView struct {
	Model  *plica.Model
	Domain *region.Domain // bounded
	Note   string         // goes under the title, to say which slice this is
	Output int            // the one that is drawn, or −1 for the default

	// Data has a point for each row, and Targets may have its value or the index of its class.
	Data    [][]float64
	Targets []float64
	// Marks are points to single out, such as those that a plane goes through.
	Marks [][]float64
}

// Coloring is what the fill of a [RegionMap] shows.
type Coloring string

// The colourings.
const (
	ByOutput Coloring = "output"
	BySlope  Coloring = "slope"
	ByClass  Coloring = "class"
	NoColor  Coloring = "none"
)

// ClassNames returns what a [region.Decision]'s classes are called.
func ClassNames(model *plica.Model) []string {
	schema := model.Schema()
	if len(schema.Outputs) == 1 {
		return []string{"0", "1"}
	}
	if schema.Classes == nil {
		for _, out := range schema.Outputs {
			schema.Classes = append(schema.Classes, out.Name)
		}
	}
	return schema.Classes
}

func (v RegionView) outputLabel(i int) string {
	schema := v.Model.Schema()
	switch {
	case schema.Classes != nil:
		return "score of " + Label(schema.Classes[i])
	case v.Domain.Link() != "":
		return Label(schema.Outputs[i].Name) + " before " + v.Domain.Link()
	}
	return Label(schema.Outputs[i].Name)
}

func (v RegionView) title(count string) string {
	if v.Note == "" {
		return count
	}
	return count + "\n" + v.Note
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// RegionMap draws the polygons of a domain that has two axes, and their walls in a colour for each
// layer. The decision gives the boundary, and may be nil unless the colouring is by class.
func RegionMap(view RegionView, regions []region.Region, decision *region.Decision, coloring Coloring) *Figure {
	const width, height, keyWidth = 6.6 * vg.Inch, 5.2 * vg.Inch, 1.35 * vg.Inch
	axes := view.Domain.Axes()
	m := &regionMap{RegionView: view, regions: regions, decision: decision, coloring: coloring}
	m.Output = max(0, m.Output)
	m.findLevels()
	p := NewPlot(view.title(counted(len(regions), "region")), Label(axes[0].Name), Label(axes[1].Name))
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = axes[0].Min, axes[0].Max, axes[1].Min, axes[1].Max
	p.X.Padding, p.Y.Padding = 0, 0
	p.Add(m)
	return New(width, height, func(page draw.Canvas) {
		panel := draw.Crop(page, 0, -keyWidth, 0, 0)
		p.Draw(panel)
		key := p.DataCanvas(panel)
		key.Min.X, key.Max.X = key.Max.X+12, page.Max.X
		m.paintKey(key)
	})
}

type regionMap struct {
	RegionView
	regions  []region.Region
	decision *region.Decision
	coloring Coloring
	lo, hi   float64 // of the amount that the fill shows
	layers   []int   // that have walls, once they are painted
	dots     int
}

// fillLevels is the number of colours between lo and hi.
const fillLevels = 32

func (m *regionMap) slope(r *region.Region) float64 {
	return math.Hypot(r.Map[m.Output].Slopes[0], r.Map[m.Output].Slopes[1])
}

func (m *regionMap) findLevels() {
	m.lo, m.hi = math.Inf(1), math.Inf(-1)
	for i := range m.regions {
		for _, vertex := range m.regions[i].Vertices {
			amount := m.regions[i].Map[m.Output].At(vertex)
			if m.coloring == BySlope {
				amount = m.slope(&m.regions[i])
			}
			m.lo, m.hi = min(m.lo, amount), max(m.hi, amount)
		}
	}
	if least := max(1e-9*max(-m.lo, m.hi), 1e-200); m.hi-m.lo < least { // The rest would be rounding error.
		m.lo, m.hi = m.lo-max(1, least), m.hi+max(1, least)
	}
}

// level returns an amount's place among the colours, from 0 to fillLevels.
func (m *regionMap) level(amount float64) float64 {
	return fillLevels * (amount - m.lo) / (m.hi - m.lo)
}

func wholeLevel(level float64) int {
	if !(level > 0) {
		return 0
	}
	return int(min(level, fillLevels-1))
}

// levelColor stops short of the darkest colour, on which no wall would show.
func levelColor(level int) color.NRGBA { return Sequential(0.82 * float64(level) / (fillLevels - 1)) }

func classFill(class int) color.NRGBA { return Mix(Color(class), Paper, 0.68) }

// wallColor is that of the i-th layer that has walls. None is among the fills.
func wallColor(i int) color.NRGBA {
	colors := []color.NRGBA{Ink, Color(1), {142, 68, 173, 255}, {150, 105, 20, 255}, {216, 27, 96, 255}, Muted}
	return colors[i%len(colors)]
}

// pen maps points of the domain to the page.
type pen struct{ x, y func(float64) vg.Length }

func (p pen) at(point []float64) vg.Point { return vg.Point{X: p.x(point[0]), Y: p.y(point[1])} }

func (p pen) trace(path *vg.Path, points ...[]float64) {
	for i, point := range points {
		if i == 0 {
			path.Move(p.at(point))
		} else {
			path.Line(p.at(point))
		}
	}
	if len(points) > 2 {
		path.Close()
	}
}

func (m *regionMap) Plot(c draw.Canvas, p *plot.Plot) {
	var pen pen
	pen.x, pen.y = p.Transforms(&c)
	m.paintFills(c, pen)
	m.paintWalls(c, pen)
	if m.decision != nil && len(m.decision.Boundary) > 0 {
		var path vg.Path
		for _, s := range m.decision.Boundary {
			pen.trace(&path, s.From, s.To)
		}
		c.SetLineStyle(boundaryStyle)
		c.Stroke(path)
	}
	m.paintData(c, pen)
	paintMarks(c, pen, m.Marks)
	c.SetLineStyle(draw.LineStyle{Color: Ink, Width: ThinLine})
	c.Stroke(c.Path())
}

var boundaryStyle = draw.LineStyle{Color: color.Black, Width: 1.6}

// paintFills gives all polygons of one colour one path, so that no seams show between them.
func (m *regionMap) paintFills(c draw.Canvas, pen pen) {
	paths, colorOf := make([]vg.Path, fillLevels), levelColor
	switch m.coloring {
	case ByClass:
		paths, colorOf = make([]vg.Path, len(ClassNames(m.Model))), classFill
		for _, area := range m.decision.Areas {
			pen.trace(&paths[area.Class], area.Vertices...)
		}
	case BySlope:
		for i := range m.regions {
			pen.trace(&paths[wholeLevel(m.level(m.slope(&m.regions[i])))], m.regions[i].Vertices...)
		}
	case ByOutput:
		for i := range m.regions {
			m.traceBands(paths, pen, &m.regions[i])
		}
	}
	for i, path := range paths {
		if len(path) > 0 {
			c.SetColor(colorOf(i))
			c.Fill(path)
		}
	}
}

// traceBands cuts a polygon along the output's contours. Each band reaches under the next.
func (m *regionMap) traceBands(paths []vg.Path, pen pen, r *region.Region) {
	const overlap = 0.25
	level := func(point []float64) float64 { return m.level(r.Map[m.Output].At(point)) }
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, vertex := range r.Vertices {
		lowest, highest = min(lowest, level(vertex)), max(highest, level(vertex))
	}
	for band := wholeLevel(lowest - overlap); band <= wholeLevel(highest); band++ {
		part := clipPolygon(r.Vertices, func(point []float64) float64 { return level(point) - float64(band) })
		part = clipPolygon(part, func(point []float64) float64 { return float64(band) + 1 + overlap - level(point) })
		if len(part) > 2 {
			pen.trace(&paths[band], part...)
		}
	}
}

// clipPolygon returns the part of a convex polygon in which an affine function is at least 0.
func clipPolygon(polygon [][]float64, f func([]float64) float64) (part [][]float64) {
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		fa, fb := f(a), f(b)
		if fa >= 0 {
			part = append(part, a)
		}
		if fa > 0 && fb < 0 || fa < 0 && fb > 0 {
			share := fa / (fa - fb)
			part = append(part, []float64{a[0] + share*(b[0]-a[0]), a[1] + share*(b[1]-a[1])})
		}
	}
	return part
}

// paintWalls thins the lines as they multiply, so that they cover about the same share of the fill.
func (m *regionMap) paintWalls(c draw.Canvas, pen pen) {
	paths := make([]vg.Path, m.Model.Network().Depth())
	for i := range m.regions {
		r := &m.regions[i]
		for _, wall := range r.Walls {
			// The region on the other side has the same wall, with the other sign.
			if slices.Compare(wall.Slopes, []float64{0, 0}) > 0 {
				pen.trace(&paths[wall.Layer], r.Vertices[wall.Corners[0]], r.Vertices[wall.Corners[1]])
			}
		}
	}
	m.layers = m.layers[:0]
	for layer, path := range paths {
		if len(path) > 0 {
			m.layers = append(m.layers, layer)
		}
	}
	ink := 16 / math.Sqrt(float64(len(m.regions)))
	if m.coloring == NoColor {
		ink *= 2
	}
	width := min(max(ink, 0.2), 0.9)
	for i, layer := range slices.Backward(m.layers) {
		c.SetLineStyle(draw.LineStyle{Color: Translucent(wallColor(i), min(1, ink/width)), Width: vg.Length(width)})
		c.Stroke(paths[layer])
	}
}

// mostDots limits the rows of data in a figure. They are evenly spaced.
const mostDots = 2000

func (m *regionMap) paintData(c draw.Canvas, pen pen) {
	var inside []int
	for i, point := range m.Data {
		if c.Contains(pen.at(point)) {
			inside = append(inside, i)
		}
	}
	m.dots = min(len(inside), mostDots)
	radius := vg.Length(min(2.2, max(1, 40/math.Sqrt(float64(m.dots)))))
	for n := range m.dots {
		i, fill := inside[n*len(inside)/m.dots], Paper
		switch {
		case m.Targets == nil || math.IsNaN(m.Targets[i]):
		case m.decision != nil:
			fill = Color(int(m.Targets[i]))
		case m.coloring == ByOutput:
			fill = levelColor(wholeLevel(m.level(m.Targets[i])))
		}
		paintDot(c, pen.at(m.Data[i]), radius, fill)
	}
}

func paintDot(c draw.Canvas, at vg.Point, radius vg.Length, fill color.Color) {
	c.SetColor(Ink)
	c.Fill(Circle(at, 1.25*radius))
	c.SetColor(fill)
	c.Fill(Circle(at, radius))
}

func paintMarks(c draw.Canvas, pen pen, marks [][]float64) {
	for i, mark := range marks {
		if at := pen.at(mark); c.Contains(at) {
			paintDot(c, at, 4.5, Paper)
			if len(marks) == 1 {
				paintDot(c, at, 1.3, Ink)
			} else {
				c.FillText(TextStyle(SmallSize-1), at, fmt.Sprint(i+1))
			}
		}
	}
}
