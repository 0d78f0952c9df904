package figure

import (
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/plica-nn/plica/internal/op"
)

const (
	nameGap    vg.Length = 4
	keyWidth   vg.Length = 170
	weightSize vg.Length = 7
)

func (d *diagram) paint(c draw.Canvas) {
	c.Push()
	defer c.Pop()
	c.Translate(c.Min)
	c.Rectangle = vg.Rectangle{Max: c.Size()}
	for i := 1; i < len(d.columns); i++ {
		d.paintEdges(c, d.edges(i))
	}
	for i, column := range d.columns {
		d.paintColumn(c, column)
		if d.Biases && i+1 < len(d.columns) && column.index != leftOut && d.columns[i+1].index != leftOut {
			paintNode(c, d.biasNode(column), 0.7*nodeRadius, Faint)
			c.FillText(TextStyle(SmallSize), d.biasNode(column), "1")
		}
	}
	d.paintKey(c)
}

func signColor(weight float64) color.NRGBA {
	if weight < 0 {
		return Color(1)
	}
	return Color(0)
}

// edgeStyle shows a weight's sign by colour and dashes, and its share of the largest by width.
func edgeStyle(weight, largest float64) draw.LineStyle {
	share := math.Abs(weight) / largest
	style := draw.LineStyle{Color: Mix(Paper, signColor(weight), 0.55+0.45*share), Width: 0.35 + 1.1*vg.Length(share)}
	if weight < 0 {
		style.Dashes = []vg.Length{3, 1.5}
	}
	return style
}

func (d *diagram) paintEdges(c draw.Canvas, edges []edge) {
	largest := 0.0
	for _, e := range edges {
		largest = max(largest, math.Abs(e.weight))
	}
	for _, e := range edges {
		c.StrokeLines(edgeStyle(e.weight, largest), []vg.Point{e.from, e.to})
	}
	if !d.labelled {
		return
	}
	style := TextStyle(weightSize)
	var taken []vg.Rectangle
	for i, e := range edges {
		text := shortNumber(e.weight, 3)
		area := clearestPlace(edges, i, vg.Point{X: style.Width(text)/2 + 1, Y: weightSize / 2}, taken)
		taken = append(taken, area)
		c.SetColor(Paper)
		c.Fill(area.Path())
		style.Color = Mix(signColor(e.weight), Ink, 0.4)
		c.FillText(style, area.Min.Add(area.Max).Scale(0.5), text)
	}
}

// clearestPlace returns where on edge i a label is farthest from the other edges and labels, so that
// a reader can tell whose it is.
func clearestPlace(edges []edge, i int, half vg.Point, taken []vg.Rectangle) vg.Rectangle {
	along := func(e edge, t vg.Length) vg.Point { return e.from.Add(e.to.Sub(e.from).Scale(t)) }
	var best vg.Point
	bestRoom := vg.Length(math.Inf(-1))
	for step := -13; step <= 13; step++ {
		t := 0.5 + vg.Length(step)/50
		at, room := along(edges[i], t), vg.Length(14)
		for k, other := range edges {
			if k != i {
				run := other.to.Sub(other.from)
				room = min(room, absLength(along(other, t).Y-at.Y)*run.X/vg.Length(math.Hypot(float64(run.X), float64(run.Y))))
			}
		}
		for _, r := range taken {
			if at.X+half.X > r.Min.X && at.X-half.X < r.Max.X && at.Y+half.Y+1 > r.Min.Y && at.Y-half.Y-1 < r.Max.Y {
				room -= 20
			}
		}
		if room -= absLength(t - 0.5); room > bestRoom {
			best, bestRoom = at, room
		}
	}
	return vg.Rectangle{Min: best.Sub(half), Max: best.Add(half)}
}

func absLength(v vg.Length) vg.Length { return max(v, -v) }

func shortNumber(v float64, digits int) string {
	if v == 0 {
		return "0"
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace(strconv.FormatFloat(v, 'g', digits, 64))
}

func (d *diagram) paintColumn(c draw.Canvas, column diagramColumn) {
	for i, line := range column.caption {
		style := TextStyle(SmallSize)
		if i == 0 && column.index != leftOut {
			style.Color = Muted
		}
		c.FillText(style, vg.Point{X: column.x, Y: d.captionTop - lineHeight*(vg.Length(i)+0.5)}, line)
	}
	if column.index == leftOut {
		paintEllipsis(c, vg.Point{X: column.x, Y: d.middle}, vg.Point{X: 7})
	}
	for place, unit := range column.units {
		at := d.node(column, place)
		if unit == leftOut {
			paintEllipsis(c, at, vg.Point{Y: 5})
			continue
		}
		fill, name := Mix(Paper, Color(5), 0.18), TextStyle(LabelSize)
		switch beside := (vg.Point{X: nodeRadius + nameGap}); column.index {
		case 0:
			fill, name.XAlign = Paper, draw.XRight
			c.FillText(name, at.Sub(beside), d.inputs[unit])
		case len(d.layers):
			fill, name.XAlign = Paper, draw.XLeft
			c.FillText(name, at.Add(beside), d.outputs[unit])
		}
		paintNode(c, at, nodeRadius, fill)
		if d.Values != nil {
			text, style := shortNumber(d.Values[column.index][unit], 3), TextStyle(weightSize)
			style.Font.Size *= min(1, 1.75*nodeRadius/style.Width(text))
			c.FillText(style, at, text)
		} else if column.index > 0 {
			paintActivation(c, at, op.Func(d.layers[column.index-1].Activation(unit)))
		}
	}
}

func paintNode(c draw.Canvas, at vg.Point, radius vg.Length, fill color.Color) {
	c.SetColor(fill)
	c.Fill(Circle(at, radius))
	c.SetLineStyle(draw.LineStyle{Color: Ink, Width: 0.7})
	c.Stroke(Circle(at, radius))
}

func paintEllipsis(c draw.Canvas, at, step vg.Point) {
	c.SetColor(Ink)
	for _, dot := range []vg.Point{at.Sub(step), at, at.Add(step)} {
		c.Fill(Circle(dot, 1))
	}
}

// paintActivation sketches a unit's activation inside its node. An identity unit stays empty.
func paintActivation(c draw.Canvas, at vg.Point, f op.Func) {
	const reach = 3
	curve := activationCurve(f, reach, 24)
	_, _, lo, hi := plotter.XYRange(curve)
	if f.Kind() == op.Identity || !(hi-lo > 0) || math.IsInf(hi-lo, 0) {
		return
	}
	points := make([]vg.Point, len(curve))
	for i, p := range curve {
		points[i] = at.Add(vg.Point{X: vg.Length(0.6 * p.X / reach), Y: vg.Length(0.8 * ((p.Y-lo)/(hi-lo) - 0.5))}.Scale(nodeRadius))
	}
	c.StrokeLines(draw.LineStyle{Color: Ink, Width: 0.8}, points)
}

func (d *diagram) paintKey(c draw.Canvas) {
	style := TextStyle(SmallSize)
	style.Color = Muted
	for i, note := range d.notes {
		c.FillText(style, vg.Point{X: c.Center().X, Y: lineHeight * (vg.Length(len(d.notes)-i) - 0.5)}, note)
	}
	style.XAlign = draw.XLeft
	at := vg.Point{X: c.Center().X - keyWidth/2 + 4, Y: lineHeight * (vg.Length(len(d.notes)) + 0.5)}
	for i, text := range []string{"positive weight", "negative weight"} {
		c.StrokeLines(edgeStyle(float64(1-2*i), 1.5), []vg.Point{at, at.Add(vg.Point{X: 16})})
		c.FillText(style, at.Add(vg.Point{X: 20}), text)
		at.X += keyWidth / 2
	}
}
