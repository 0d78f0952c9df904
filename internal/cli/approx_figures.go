package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/internal/present/figure"
)

// methodCurve is one method's proved error at several widths.
type methodCurve struct {
	Method     approx.Method `json:"method"`
	Activation string        `json:"activation"`
	Points     []widthBound  `json:"points"`
}

type widthBound struct {
	Width int    `json:"width"` // the units allowed
	Units int    `json:"units"`
	Bound number `json:"bound"`
}

func (c methodCurve) name() string { return fmt.Sprintf("%s (%s)", c.Method, c.Activation) }

const firstComparedWidth = 2

// compareMethods doubles the width for each method that applies, until it is past the units in use.
func (a *app) compareMethods(ctx context.Context, target approxTarget, chosen approx.Options, units int) (curves []methodCurve) {
	const leastReach, mostReach, mostFitted = 64, 4096, 32
	smooth, bar := plica.Tanh, a.progress()
	defer bar.clear()
	if chosen.Activation != nil && *chosen.Activation != plica.ReLU {
		smooth = *chosen.Activation
	}
	reach := min(max(leastReach, 2*units-1), mostReach)
	methods := []struct {
		method     approx.Method
		activation plica.Activation
		reach      int
	}{
		{approx.Steps, plica.Sigmoid, reach}, {approx.Knots, plica.ReLU, reach}, {approx.Optimal, plica.ReLU, reach},
		{approx.Compile, plica.ReLU, max(reach, 1024)}, {approx.Fit, smooth, mostFitted},
	}
	for i, m := range methods {
		if m.method == approx.Compile && len(curves) > 0 {
			continue // In one variable it would repeat the optimal spline.
		}
		curve := methodCurve{Method: m.method, Activation: m.activation.String()}
		for width := firstComparedWidth; width <= m.reach && ctx.Err() == nil; width *= 2 {
			bar.update(float64(i)/float64(len(methods)), "comparing: %s with %d units", curve.name(), width)
			options := approx.Options{Units: width, Method: m.method, Activation: &m.activation, Float32: chosen.Float32, Seed: chosen.Seed, Threads: chosen.Threads}
			// An error here says only that the method does not apply, or not at this width.
			if r, err := target.build(ctx, options); err == nil && r.Complete {
				curve.Points = append(curve.Points, widthBound{width, r.Units, number(r.Bound)})
			}
		}
		if curve.Points != nil {
			curves = append(curves, curve)
		}
	}
	return curves
}

func (a *app) drawApprox(f *approxFlags, target approxTarget, r *approx.Result, curves []methodCurve) error {
	if f.compare != "" {
		series := make([]figure.Series, len(curves))
		for i, curve := range curves {
			series[i].Name = curve.name()
			for _, point := range curve.Points {
				series[i].X, series[i].Y = append(series[i].X, float64(point.Units)), append(series[i].Y, float64(point.Bound))
			}
		}
		if err := a.saveFigure(f.compare, figure.ErrorByWidth(series...)); err != nil {
			return err
		}
	}
	if f.plot == "" {
		return nil
	}
	sections, err := target.sections(r)
	if err != nil {
		return err
	}
	return a.saveFigure(f.plot, figure.Approximation(r.Bound, sections...))
}

// sections follows each output along each variable, through the point of the largest error.
func (t approxTarget) sections(r *approx.Result) (sections []figure.Section, err error) {
	schema := r.Model.Schema()
	network, err := plica.Compile[float64](r.Model, 1)
	if err != nil {
		return nil, err
	}
	// along returns the outputs of the network, and of the formula if there is one, at each x.
	along := func(input int, xs []float64) (predicted, truth []float64, err error) {
		var rows []float64
		for _, x := range xs {
			rows = append(rows, r.At...)
			row := rows[len(rows)-len(r.At):]
			if row[input] = x; t.formula != nil {
				y, _ := t.formula.Eval(row...) // The row has a value for each variable.
				truth = append(truth, y...)
			}
		}
		predicted = make([]float64, len(xs)*len(schema.Outputs))
		return predicted, truth, network.Predict(predicted, rows)
	}
	for i, in := range schema.Inputs {
		if in.Min == in.Max && len(schema.Inputs) > 1 {
			continue
		}
		xs, measured := plotPlaces(r, i), []float64(nil)
		if t.table != nil {
			xs, measured = t.plotRows()
		}
		predicted, truth, err := along(i, xs)
		if err != nil {
			return nil, err
		}
		for o, out := range schema.Outputs {
			s := figure.Section{Input: in.Name, Output: out.Name, X: xs, Truth: measured, Measured: t.table != nil, Through: len(schema.Inputs) > 1}
			for k := o; k < len(predicted); k += len(schema.Outputs) {
				if s.Network = append(s.Network, predicted[k]); truth != nil {
					s.Truth = append(s.Truth, truth[k])
				}
			}
			sections = append(sections, s)
		}
	}
	return sections, nil
}

// plotPlaces returns an even grid, and in one variable each unit's centre, so that a spike shows.
func plotPlaces(r *approx.Result, input int) []float64 {
	const steps, mostUnits = 1500, 500
	inputs, first := r.Model.Schema().Inputs, r.Model.Network().Layers()[0]
	lo, hi, xs := inputs[input].Min, inputs[input].Max, []float64{r.At[input]}
	for k := range steps + 1 {
		xs = append(xs, min(hi, lo+(hi-lo)*float64(k)/steps))
	}
	if len(inputs) == 1 && r.Units <= mostUnits {
		for unit := range first.Outputs() {
			if centre := -first.Bias(unit) / first.Weight(unit, 0); lo < centre && centre < hi {
				xs = append(xs, centre)
			}
		}
	}
	slices.Sort(xs)
	return xs
}

// plotRows returns the table's whole rows in order of x, thinned evenly if they are very many.
func (t approxTarget) plotRows() (xs, ys []float64) {
	const mostRows = 5000
	var rows []int
	for row, x := range t.x.Values {
		if !math.IsNaN(x + t.y.Values[row]) {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(t.x.Values[a], t.x.Values[b]) })
	shown := min(len(rows), mostRows)
	for k := range shown {
		row := rows[k*(len(rows)-1)/(shown-1)]
		xs, ys = append(xs, t.x.Values[row]), append(ys, t.y.Values[row])
	}
	return xs, ys
}
