package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/region"
)

// RegionCurve draws a model along one axis, with its joints. By default it shows the first eight outputs.
func RegionCurve(view RegionView, pieces []region.Piece) *Figure {
	p := view.curvePanel(pieces)
	return New(5.2*vg.Inch, 3.6*vg.Inch, p.Draw)
}

func (v RegionView) curvePanel(pieces []region.Piece) *plot.Plot {
	const mostOutputs = 8
	first, last := v.Output, v.Output+1
	if v.Output < 0 {
		first, last = 0, min(len(pieces[0].Map), mostOutputs)
	}
	p := NewPlot(v.title(counted(len(pieces), "linear piece")), Label(v.Domain.Axes()[0].Name), v.outputLabel(first))
	p.Add(stripes(pieces))
	if data := v.curveData(); len(data) > 0 {
		dots := Dots(0, data)
		dots.Color = Translucent(Muted, 0.6)
		p.Add(dots)
	}
	for out := first; out < last; out++ {
		var curve, joints plotter.XYs
		for i, piece := range pieces {
			for end, x := range [2]float64{piece.From, piece.To} {
				point := plotter.XY{X: x, Y: piece.Map[out].At([]float64{x})}
				if curve = append(curve, point); i+end > 0 && i+end < len(pieces) {
					joints = append(joints, point)
				}
			}
		}
		line, marks := Line(out-first, curve), Dots(out-first, joints)
		if p.Add(line); len(joints) > 0 && len(joints) <= mostDots {
			p.Add(marks)
		}
		if last > first+1 {
			p.Legend.Add(v.outputLabel(out), line)
			p.Y.Label.Text = ""
		}
	}
	if last > first+1 { // This leaves room for the legend.
		p.Y.Max += (p.Y.Max - p.Y.Min) * 0.07 * float64(last-first)
	}
	for _, mark := range v.Marks {
		if x := mark[0]; pieces[0].From <= x && x <= pieces[len(pieces)-1].To {
			p.Add(referenceLine(plotter.XY{X: x, Y: p.Y.Min}, plotter.XY{X: x, Y: p.Y.Max}))
		}
	}
	return p
}

func referenceLine(from, to plotter.XY) *plotter.Line {
	return &plotter.Line{XYs: plotter.XYs{from, to}, LineStyle: draw.LineStyle{Color: Muted, Width: ThinLine, Dashes: []vg.Length{3, 2}}}
}

func (v RegionView) curveData() (points plotter.XYs) {
	axis := v.Domain.Axes()[0]
	for i, target := range v.Targets {
		if x := v.Data[i][0]; axis.Min <= x && x <= axis.Max && !math.IsNaN(target) {
			points = append(points, plotter.XY{X: x, Y: target})
		}
	}
	shown := min(len(points), mostDots)
	for i := range shown {
		points[i] = points[i*len(points)/shown]
	}
	return points[:shown]
}

// stripes shades every other piece, if they are few enough to tell apart.
type stripes []region.Piece

func (s stripes) Plot(c draw.Canvas, p *plot.Plot) {
	const most = 200
	x, _ := p.Transforms(&c)
	c.SetColor(Mix(Faint, Paper, 0.4))
	for i := 1; i < len(s) && len(s) <= most; i += 2 {
		c.Fill(vg.Rectangle{Min: vg.Point{X: x(s[i].From), Y: c.Min.Y}, Max: vg.Point{X: x(s[i].To), Y: c.Max.Y}}.Path())
	}
}

// UnitPanels shows how the last hidden layer builds one output along one axis: its units'
// pre-activations, their activations, those times their weights, and the sum. Up to four units
// have a column each. More share the panels, which show the first 64.
func UnitPanels(view RegionView, pieces []region.Piece, regions []region.Region) (*Figure, error) {
	const mostApart, mostUnits = 4, 64
	net := view.Model.Network()
	if net.Depth() < 2 {
		return nil, errors.New("the model has no hidden layer, so there are no units to draw")
	}
	view.Output = max(0, view.Output)
	width := net.Layers()[net.Depth()-1].Inputs()
	curves, err := view.unitCurves(regions, min(width, mostUnits))
	if err != nil {
		return nil, err
	}
	perPanel, columns := 1, width
	if width > mostApart {
		perPanel, columns = min(width, mostUnits), 2
	}
	var panels []*plot.Plot
	axis := view.Domain.Axes()[0]
	for step, name := range [...]string{"pre-activation", "activation", "weighted"} {
		lo, hi := 0.0, 0.0
		for _, curve := range curves[step] {
			_, _, bottom, top := plotter.XYRange(curve)
			lo, hi = min(lo, bottom), max(hi, top)
		}
		for first := 0; first < len(curves[step]); first += perPanel {
			title := graph.UnitName(net.Depth()-1, first)
			if perPanel > 1 {
				title = fmt.Sprintf("%s to %s, of %d units", title, graph.UnitName(net.Depth()-1, perPanel-1), width)
			}
			p := NewPlot(title, Label(axis.Name), name)
			p.Add(stripes(pieces), referenceLine(plotter.XY{X: axis.Min}, plotter.XY{X: axis.Max}))
			for unit := first; unit < first+perPanel; unit++ {
				line := Line(unit+1, curves[step][unit])
				if line.Dashes = nil; perPanel > 8 {
					line.Width = ThinLine
				}
				p.Add(line)
			}
			p.Y.Min, p.Y.Max = lo, hi
			panels = append(panels, p)
		}
	}
	f := Grid(columns, append(panels, view.curvePanel(pieces))...)
	if perPanel == 1 {
		f.Width, f.Height = 0.7*f.Width, 0.7*f.Height
	}
	return f, nil
}

// unitCurves traces two points inside each region, and extends the line through them to its ends,
// where a unit may jump.
func (v RegionView) unitCurves(regions []region.Region, units int) (curves [3][]plotter.XYs, err error) {
	net := v.Model.Network()
	hidden, last, scale := net.Depth()-2, net.Layers()[net.Depth()-1], graph.Of(v.Model).OutputGain(v.Output)
	for step := range curves {
		curves[step] = make([]plotter.XYs, units)
	}
	for _, r := range slices.SortedFunc(slices.Values(regions), func(a, b region.Region) int { return slices.Compare(a.Inside, b.Inside) }) {
		from, to := r.Vertices[0][0], r.Vertices[1][0]
		var pre, post [2][][]float64
		for i, share := range [2]float64{1.0 / 3, 2.0 / 3} {
			x, err := v.Model.Encode(v.Domain.Row([]float64{from + share*(to-from)}))
			if err == nil {
				pre[i], post[i], err = net.Trace(x)
			}
			if err != nil {
				return curves, err
			}
		}
		for unit := range units {
			for step, values := range [3][2][][]float64{pre, post, post} {
				a, b := values[0][hidden][unit], values[1][hidden][unit]
				if weight := last.Weight(v.Output, unit) * scale; step == 2 {
					a, b = weight*a, weight*b
				}
				curves[step][unit] = append(curves[step][unit], plotter.XY{X: from, Y: 2*a - b}, plotter.XY{X: to, Y: 2*b - a})
			}
		}
	}
	return curves, nil
}
