package figure

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// keyColumn writes the entries of a key from the top down.
type keyColumn struct {
	draw.Canvas
	y vg.Length
}

const keyLine, keySymbol vg.Length = 12, 14

// entry writes a line of text, and returns the middle of the room for its symbol.
func (k *keyColumn) entry(indent vg.Length, text string) vg.Point {
	style := TextStyle(SmallSize)
	style.XAlign = draw.XLeft
	style.Font.Size *= min(1, (k.Max.X-k.Min.X-indent)/style.Width(text))
	k.y -= keyLine
	k.FillText(style, vg.Point{X: k.Min.X + indent, Y: k.y + keyLine/2}, text)
	return vg.Point{X: k.Min.X + keySymbol/2, Y: k.y + keyLine/2}
}

func (k *keyColumn) line(style draw.LineStyle, text string) {
	at := k.entry(keySymbol+4, text)
	k.StrokeLine2(style, at.X-keySymbol/2, at.Y, at.X+keySymbol/2, at.Y)
}

// some writes the first few of n entries, and then how many are left.
func (k *keyColumn) some(n int, entry func(i int)) {
	const most = 10
	for i := range min(n, most) {
		entry(i)
	}
	if n > most {
		k.entry(keySymbol+4, fmt.Sprintf("%d more", n-most))
	}
}

func (m *regionMap) paintKey(c draw.Canvas) {
	k := &keyColumn{c, c.Max.Y}
	if m.coloring == ByOutput || m.coloring == BySlope {
		m.paintScale(k)
	}
	if m.decision != nil {
		names := ClassNames(m.Model)
		if m.coloring == ByClass || m.Targets != nil {
			k.some(len(names), func(class int) {
				at, half := k.entry(keySymbol+4, Label(names[class])), vg.Point{X: keySymbol / 2, Y: 4.5}
				if m.coloring == ByClass {
					k.SetColor(classFill(class))
					k.Fill(vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)}.Path())
				}
				if m.Targets != nil {
					paintDot(c, at, 2.2, Color(class))
				}
			})
		}
		k.line(boundaryStyle, "decision boundary")
		k.y -= keyLine / 2
	}
	k.some(len(m.layers), func(i int) {
		k.line(draw.LineStyle{Color: wallColor(i), Width: 0.9}, fmt.Sprintf("walls of layer %d", m.layers[i]+1))
	})
	if m.Data != nil {
		k.y -= keyLine / 2
		text := counted(len(m.Data), "row")
		if m.dots < len(m.Data) {
			text = fmt.Sprintf("%d of %s", m.dots, text)
		}
		paintDot(c, k.entry(keySymbol+4, text), 2.2, Paper)
	}
}

func (m *regionMap) paintScale(k *keyColumn) {
	const height vg.Length = 112
	if m.coloring == BySlope {
		k.entry(0, "slope of "+m.outputLabel(m.Output))
	} else {
		k.entry(0, m.outputLabel(m.Output))
	}
	top := k.y - 5
	bottom, right := top-height, k.Min.X+keySymbol
	for level := range fillLevels {
		k.SetColor(levelColor(level))
		k.Fill(vg.Rectangle{Min: vg.Point{X: k.Min.X, Y: bottom + height*vg.Length(level)/fillLevels}, Max: vg.Point{X: right, Y: top}}.Path())
	}
	style, edge := TextStyle(SmallSize), draw.LineStyle{Color: Ink, Width: ThinLine}
	style.XAlign = draw.XLeft
	for _, tick := range (roundTicks{}).Ticks(m.lo, m.hi) {
		if y := bottom + height*vg.Length(m.level(tick.Value))/fillLevels; !math.IsNaN(float64(y)) {
			k.StrokeLine2(edge, right, y, right+3, y)
			k.FillText(style, vg.Point{X: right + 5, Y: y}, tick.Label)
		}
	}
	k.SetLineStyle(edge)
	k.Stroke(vg.Rectangle{Min: vg.Point{X: k.Min.X, Y: bottom}, Max: vg.Point{X: right, Y: top}}.Path())
	k.y = bottom - keyLine
}
