package rounding

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/floats"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
)

// Analysis bounds the rounding of one model. It is safe for concurrent use.
type Analysis struct {
	inputs  []plica.Input
	steps   []layer.Layer // what the C computes, with each scaling as a diagonal layer
	link    graph.Link
	weights int
}

// New prepares the analysis. It is an error if a number of the model is too large for float32.
func New(model *plica.Model) (*Analysis, error) {
	if err := Check(model); err != nil {
		return nil, err
	}
	a := &Analysis{inputs: model.Schema().Inputs}
	a.steps, a.link = graph.Of(model).Chain()
	for _, step := range a.steps {
		a.weights += step.NonZeros() + len(step.B())
	}
	return a, nil
}

// Check returns an error that names the first number of a model that float32 cannot hold.
func Check(model *plica.Model) error {
	g := graph.Of(model)
	for _, c := range g.Columns {
		if err := fit(c.Fill); err != nil {
			return fmt.Errorf("input %q: %w", c.Name, err)
		}
	}
	for _, step := range g.Steps {
		for i, b := range step.B() {
			_, row := step.A().Stored(i)
			p, q := step.Func(i).Params()
			if err := cmp.Or(fit(row...), fit(b, p, q)); err != nil {
				return fmt.Errorf("%s: %w", g.Describe(step, i), err)
			}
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
			values = appendNumber(values, in, side)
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

func appendNumber(values []value, in plica.Input, side plica.Side) []value {
	var number, flag interval.Interval
	number.Lo, number.Hi = side.Outer()
	if side.Missing != plica.NeverMissing {
		number, flag.Hi = number.Hull(interval.Point(in.Fill)), 1
	}
	if side.Missing == plica.AlwaysMissing {
		flag.Lo = 1
	}
	values = append(values, converted(number))
	if in.Flagged {
		values = append(values, value{span: flag})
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
