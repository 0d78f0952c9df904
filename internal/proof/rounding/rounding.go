package rounding

import (
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/floats"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// Analysis bounds the rounding of one model. It is safe for concurrent use.
type Analysis struct {
	inputs  []plica.Input
	steps   []layer.Layer // what the C computes, with each scaling as a diagonal layer
	link    plica.Link
	weights int
}

// New prepares the analysis. It is an error if a number of the model is too large for float32.
func New(model *plica.Model) (*Analysis, error) {
	if err := Check(model); err != nil {
		return nil, err
	}
	schema := model.Schema()
	var offsets, scales, outputOffsets, outputScales []float64
	for _, in := range schema.Inputs {
		for range in.Width() {
			offsets, scales = append(offsets, -in.Offset), append(scales, in.Scale)
		}
	}
	for _, out := range schema.Outputs {
		outputOffsets, outputScales = append(outputOffsets, out.Offset), append(outputScales, out.Scale)
	}
	a := &Analysis{inputs: schema.Inputs, link: schema.Link}
	a.addDiagonal(slices.Repeat([]float64{1}, len(offsets)), offsets, op.Identity)
	a.addDiagonal(scales, make([]float64, len(scales)), op.Identity)
	for _, l := range model.Network().Layers() {
		a.steps = append(a.steps, layer.Layer(l))
	}
	if schema.Link == plica.LinkSigmoid {
		a.addDiagonal(outputScales, outputOffsets, op.Sigmoid)
	} else {
		a.addDiagonal(outputScales, outputOffsets, op.Identity)
	}
	for _, step := range a.steps {
		a.weights += step.NonZeros() + len(step.B())
	}
	return a, nil
}

func (a *Analysis) addDiagonal(scales, shifts []float64, kind op.Kind) {
	entries, needed := make([]layer.Entry, len(scales)), kind != op.Identity
	for i, scale := range scales {
		entries[i], needed = layer.Entry{Row: i, Col: i, Value: scale}, needed || scale != 1 || shifts[i] != 0
	}
	if needed {
		step, _ := layer.FromEntries(len(scales), entries, shifts, kind.Func()) // A model's scaling is finite.
		a.steps = append(a.steps, step)
	}
}

// Check returns an error that names the first number of a model that float32 cannot hold.
func Check(model *plica.Model) error {
	schema := model.Schema()
	for _, in := range schema.Inputs {
		if err := fit(in.Offset, in.Scale, in.Fill); err != nil {
			return fmt.Errorf("input %q: %w", in.Name, err)
		}
	}
	for k, public := range model.Network().Layers() {
		l := layer.Layer(public)
		for i, b := range l.B() {
			_, row := l.A().Stored(i)
			p, q := l.Func(i).Params()
			for _, err := range []error{fit(row...), fit(b, p, q)} {
				if err != nil {
					return fmt.Errorf("layer %d, unit %d: %w", k+1, i, err)
				}
			}
		}
	}
	for _, out := range schema.Outputs {
		if err := fit(out.Offset, out.Scale); err != nil {
			return fmt.Errorf("output %q: %w", out.Name, err)
		}
	}
	return nil
}

func fit(values ...float64) error {
	for _, v := range values {
		if _, err := floats.Narrow(v); err != nil {
			return err
		}
	}
	return nil
}

// Bound returns, for each output, a bound on |C's output − the model's| over a box that suits the model.
// It is +Inf if the box is unbounded or float32 might overflow. It takes one pass, and is tighter on a smaller box.
func (a *Analysis) Bound(box plica.Box) []float64 {
	values, trace := a.encode(box), make([][]unitTrace, len(a.steps))
	for k, step := range a.steps {
		if values, trace[k] = forward(step, values); values == nil {
			return slices.Repeat([]float64{math.Inf(1)}, a.outputs())
		}
	}
	if a.tracesBack() {
		inputs := a.encode(box)
		for i := range values {
			values[i].err = min(values[i].err, a.backward(i, trace, inputs))
		}
	}
	return throughLink(a.link, values)
}

func (a *Analysis) outputs() int { return len(a.steps[len(a.steps)-1].B()) }

// tracesBack reports whether a pass back from each output is affordable.
func (a *Analysis) tracesBack() bool { return int64(a.outputs())*int64(a.weights) <= 1<<26 }

// value describes one number of the computation throughout the box.
type value struct {
	span interval.Interval // holds both the real value and the computed one
	err  float64           // bounds their distance
}

func (a *Analysis) encode(box plica.Box) []value {
	var values []value
	for i, in := range a.inputs {
		side := box[i]
		if in.Levels == nil {
			lo, hi := side.Outer()
			values = append(values, converted(interval.Interval{Lo: lo, Hi: hi}))
			continue
		}
		levels := make([]value, len(in.Levels))
		for level := range levels {
			if len(side.Levels) == 0 {
				levels[level].span.Hi = 1
			}
		}
		for _, level := range side.Levels {
			if level != plica.MissingLevel {
				if levels[level].span.Hi = 1; len(side.Levels) == 1 {
					levels[level].span.Lo = 1
				}
			}
		}
		values = append(values, levels...)
	}
	return values
}

// unitTrace splits a unit's error as slope·(Σ weight·(input's error) + sum) + own.
type unitTrace struct {
	slope    interval.Interval
	sum, own float64 // bounds on what the unit's sum and its activation add
}

// forward returns nil if float32 might overflow.
func forward(step layer.Layer, x []value) ([]value, []unitTrace) {
	if slices.ContainsFunc(x, mayOverflow) {
		return nil, nil
	}
	y, trace := make([]value, len(step.B())), make([]unitTrace, len(step.B()))
	for i, bias := range step.B() {
		z, inherited := converted(interval.Point(bias)), 0.0
		for j, weight := range step.A().Row(i) {
			if x[j].span.IsZero() {
				continue
			}
			if z = addProduct(z, weight, x[j].span); mayOverflow(z) {
				return nil, nil
			}
			inherited = interval.AddUp(inherited, interval.MulUp(math.Abs(weight), x[j].err))
		}
		trace[i].sum, z.err = z.err, interval.AddUp(z.err, inherited)
		if y[i], trace[i].slope, trace[i].own = activate(step.Func(i), z); mayOverflow(y[i]) {
			return nil, nil
		}
	}
	return y, trace
}

// backward weighs each rounding by an enclosure of its effect on one output. Unlike the forward
// bound, it lets the paths from a rounding to the output cancel.
func (a *Analysis) backward(output int, trace [][]unitTrace, inputs []value) (total float64) {
	effects := make([]interval.Interval, a.outputs())
	effects[output] = interval.Point(1)
	for k, step := range slices.Backward(a.steps) {
		before := make([]interval.Interval, step.A().Cols())
		for i, effect := range effects {
			unit := trace[k][i]
			total = interval.AddUp(total, interval.MulUp(effect.Mag(), unit.own))
			if effect = effect.Mul(unit.slope); effect.IsZero() {
				continue
			}
			total = interval.AddUp(total, interval.MulUp(effect.Mag(), unit.sum))
			for j, weight := range step.A().Row(i) {
				before[j] = before[j].Add(effect.Scale(weight))
			}
		}
		effects = before
	}
	for j, effect := range effects {
		total = interval.AddUp(total, interval.MulUp(effect.Mag(), inputs[j].err))
	}
	return total
}
