package explore

import (
	"cmp"
	"context"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/region"
)

const (
	lineSamples = 800
	mostCurves  = 8
	mostPanels  = 32 // units in the panels
	// The panels trace the network in plain Go, so they are left out past so many multiplications.
	panelBudget = 20_000_000
)

// lineView is a model along one axis. An exact one has two Xs for each region, from left to right.
type lineView struct {
	Xs     floats      `json:"xs"`
	Curves []curveView `json:"curves"`
	Joints floats      `json:"joints"`
	Units  *unitsView  `json:"units"`
	// A formula and the model's error have their own, finer places.
	FormulaXs floats `json:"formulaXs"`
	Formula   floats `json:"formula"`
	Error     floats `json:"error"`
}

type curveView struct {
	Output int    `json:"output"`
	Ys     floats `json:"ys"`
}

// unitsView is how the last hidden layer builds the chosen output, at the line's Xs.
type unitsView struct {
	Pre      []floats `json:"pre"`
	Post     []floats `json:"post"`
	Weighted []floats `json:"weighted"`
}

// curveOutputs lists every output if they are few, and otherwise the chosen one.
func (c *scene) curveOutputs() []int {
	if outputs := c.Network().Outputs(); outputs <= mostCurves && c.formula == nil {
		return rowsExcept(outputs, nil)
	}
	return []int{c.slice.Output}
}

func (c *scene) exactLine(ctx context.Context, v *view) error {
	var regions []region.Region
	if err := c.frame.eachRegion(ctx, func(r *region.Region) { regions = append(regions, *r) }); err != nil {
		return err
	}
	slices.SortFunc(regions, func(a, b region.Region) int {
		return cmp.Or(slices.Compare(a.Vertices[0], b.Vertices[0]), slices.Compare(a.Vertices[1], b.Vertices[1]))
	})
	pieces, err := c.frame.exact.Pieces(ctx, nil)
	if err != nil {
		return err
	}
	v.Line, v.Regions = &lineView{}, &regionsView{}
	for _, piece := range pieces[1:] {
		v.Line.Joints = append(v.Line.Joints, piece.From)
	}
	var inside []float64 // A unit may jump at a region's end, so it is traced just within.
	for i := range regions {
		from, to := regions[i].Vertices[0][0], regions[i].Vertices[1][0]
		margin := (to - from) / 1e6
		v.Line.Xs, inside = append(v.Line.Xs, from, to), append(inside, from+margin, to-margin)
		v.Regions.add(&regions[i], c.slice.Output)
	}
	for _, output := range c.curveOutputs() {
		curve := curveView{Output: output}
		for _, r := range regions {
			curve.Ys = append(curve.Ys, r.Map[output].At(r.Vertices[0]), r.Map[output].At(r.Vertices[1]))
		}
		v.Line.Curves = append(v.Line.Curves, curve)
	}
	v.Line.Units, err = c.traceUnits(inside)
	return err
}

func (c *scene) lineGrid(steps int) (xs floats) {
	for i := range steps + 1 {
		xs = append(xs, c.frame.along(0, i, steps))
	}
	return xs
}

func (c *scene) sampledLine(ctx context.Context, v *view) error {
	v.Line = &lineView{Xs: c.lineGrid(lineSamples)}
	values, err := c.evaluate(ctx, v.Line.Xs)
	if err != nil {
		return err
	}
	for _, output := range c.curveOutputs() {
		v.Line.Curves = append(v.Line.Curves, curveView{output, column(values, c.Network().Outputs(), output)})
	}
	v.Line.Units, err = c.traceUnits(v.Line.Xs)
	return err
}

func (c *scene) traceUnits(xs []float64) (*unitsView, error) {
	net := c.Network()
	if net.Depth() < 2 || len(xs)*net.Weights() > panelBudget {
		return nil, nil
	}
	hidden, last, output := net.Depth()-2, net.Layers()[net.Depth()-1], c.slice.Output
	count, scale := min(last.Inputs(), mostPanels), graph.Of(c.Model).OutputGain(output)
	u := &unitsView{make([]floats, count), make([]floats, count), make([]floats, count)}
	for _, x := range xs {
		pre, post, err := c.trace(c.frame.Row([]float64{x}))
		if err != nil {
			return nil, err
		}
		for unit := range count {
			u.Pre[unit], u.Post[unit] = append(u.Pre[unit], pre[hidden][unit]), append(u.Post[unit], post[hidden][unit])
			u.Weighted[unit] = append(u.Weighted[unit], post[hidden][unit]*last.Weight(output, unit)*scale)
		}
	}
	return u, nil
}

func (c *scene) trace(row []float64) (pre, post [][]float64, err error) {
	x, err := c.Encode(row)
	if err != nil {
		return nil, nil, err
	}
	return c.Network().Trace(x)
}
