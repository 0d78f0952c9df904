package rounding

import (
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
)

// Analysis bounds the rounding of one model in one format. It is safe for concurrent use.
type Analysis struct {
	inputs  []plica.Input
	steps   []layer.Layer // what the C computes, with each scaling as a diagonal layer
	link    graph.Link
	format  Format
	front   front
	weights int
}

// Of prepares the analysis of steps that read the features of the inputs, and end in the link.
func Of(inputs []plica.Input, steps []layer.Layer, link graph.Link, format Format) *Analysis {
	a := &Analysis{inputs: inputs, steps: steps, link: link, format: format}
	for _, step := range steps {
		a.weights += step.NonZeros() + len(step.B())
	}
	a.findFront()
	return a
}

// Bound returns, for each output, a bound on |C's output − the model's| over a box that suits the model.
// It is +Inf if the box is unbounded or the format might overflow. It takes one pass, and is tighter on a smaller box.
func (a *Analysis) Bound(box plica.Box) []float64 { return a.newPass().bound(box) }

// Spans returns, for each step and unit, an interval that holds its real sum and its computed one
// throughout a box. It is nil if the format might overflow.
func (a *Analysis) Spans(box plica.Box) [][]interval.Interval {
	p := a.newPass()
	if !p.forward(box) {
		return nil
	}
	spans := make([][]interval.Interval, len(a.steps))
	for k, traces := range p.traces {
		for _, trace := range traces {
			spans[k] = append(spans[k], trace.sum)
		}
	}
	return spans
}

func (a *Analysis) outputs() int { return len(a.steps[len(a.steps)-1].B()) }

// pass is one look at one box.
type pass struct {
	*Analysis
	ranges [][]interval.Interval // by step and unit: its real sum on a box that holds this one, or nil
	cases  [][]inputCase         // by input
	traces [][]unitTrace         // by step; in the front, only each unit's sum over all cases
	values []Value               // of the last step that was taken
	work   int64                 // the weights visited, in the forward direction

	prefixes []partialSum // room for addRun
}

func (a *Analysis) newPass() *pass { return &pass{Analysis: a, work: int64(a.weights)} }

// unitTrace splits a unit's error as slope·(Σ weight·(input's error) + ofSum) + ofActivation.
type unitTrace struct {
	sum, slope          interval.Interval
	ofSum, ofActivation float64
	cases               int // in the front: how many the sum holds
}

func (p *pass) bound(box plica.Box) []float64 {
	if !p.forward(box) {
		return slices.Repeat([]float64{math.Inf(1)}, p.outputs())
	}
	if p.tracesBack() {
		for i := range p.values {
			p.values[i].Err = min(p.values[i].Err, p.backward(i))
		}
	}
	return p.format.Link(p.link, p.values)
}

// tracesBack reports whether a pass back from each output is affordable.
func (a *Analysis) tracesBack() bool { return int64(a.outputs())*int64(a.weights) <= 1<<26 }

// cost is the work of a pass in both directions. A weight costs a quarter as much on the way back.
func (p *pass) cost() int64 {
	if p.tracesBack() {
		return p.work + p.work*int64(p.outputs())/4
	}
	return p.work
}

// forward takes every step, and reports whether the format cannot overflow.
func (p *pass) forward(box plica.Box) bool {
	p.traces = make([][]unitTrace, len(p.steps))
	if !p.throughFront(box) {
		return false
	}
	runs := p.runs()
	for k := p.front.depth; k < len(p.steps); k++ {
		if !p.throughStep(k, runs) {
			return false
		}
		runs = nil
	}
	return true
}

// throughStep takes a step after the front. If runs has one for a column, its terms are added case by case.
func (p *pass) throughStep(k int, runs []*run) bool {
	step := p.steps[k]
	x, y := p.values, make([]Value, len(step.B()))
	p.traces[k] = make([]unitTrace, len(y))
	for i, bias := range step.B() {
		unit := Unit{k, i}
		z := partialSum{Sum: p.format.Start(unit, bias)}
		next := 0
		for j, weight := range step.A().Row(i) {
			switch {
			case j < next:
			case runs != nil && runs[j] != nil:
				z = p.addRun(unit, z, runs[j])
				next = runs[j].to
			default:
				z = p.add(unit, z, j, weight, x[j])
			}
		}
		y[i], p.traces[k][i] = p.activate(unit, p.narrowed(unit, z))
		if z.overflows || p.format.Overflows(y[i]) {
			return false
		}
	}
	p.values = y
	return true
}

type partialSum struct {
	Sum
	inherited float64 // the error that the terms' inputs brought
	overflows bool
}

func (a *Analysis) add(unit Unit, z partialSum, column int, weight float64, x Value) partialSum {
	if z.overflows || x.Span.IsZero() {
		return z
	}
	z.Sum = a.format.Add(unit, z.Sum, column, weight, x.Span)
	z.inherited = interval.AddUp(z.inherited, interval.MulUp(math.Abs(weight), x.Err))
	z.overflows = a.format.Overflows(z.Value)
	return z
}

// activate describes a unit's value, given its whole sum.
func (a *Analysis) activate(unit Unit, sum partialSum) (Value, unitTrace) {
	f := a.steps[unit.Step].Func(unit.Place)
	whole := sum.settled()
	z := Value{whole.Span, interval.AddUp(whole.Err, sum.inherited)}
	span := f.Enclose(z.Span)
	own := a.format.Activate(unit, f, z, span)
	trace := unitTrace{sum: z.Span, ofSum: whole.Err, ofActivation: own}
	if f.Jumps() {
		if z.Err > 0 {
			trace.ofActivation = interval.AddUp(own, span.Width())
		}
		return Value{widened(span, own), trace.ofActivation}, trace
	}
	trace.slope = f.EncloseSlope(z.Span)
	carried := min(interval.MulUp(trace.slope.Mag(), z.Err), span.Width())
	return Value{widened(span, own), interval.AddUp(carried, own)}, trace
}

// backward weighs each rounding by an enclosure of its effect on one output. The effects pass through
// the signed weights, so unlike the forward bound it lets the paths from a rounding to the output cancel.
func (p *pass) backward(output int) float64 {
	total := 0.0
	effects := make([]interval.Interval, p.outputs())
	effects[output] = interval.Point(1)
	for k := len(p.steps) - 1; k >= p.front.depth; k-- {
		weights := p.steps[k].A()
		before := make([]interval.Interval, weights.Cols())
		for i, effect := range effects {
			ofSum, err := p.traces[k][i].weigh(effect)
			total = interval.AddUp(total, err)
			if ofSum.IsZero() {
				continue
			}
			for j, weight := range weights.Row(i) {
				before[j] = before[j].Add(ofSum.Scale(weight))
			}
		}
		effects = before
	}
	return interval.AddUp(total, p.backThroughFront(effects))
}

// weigh takes the effect of a unit's value on an output. It returns the effect of the unit's sum,
// and what the unit's own roundings add to the output's error.
func (t unitTrace) weigh(effect interval.Interval) (ofSum interval.Interval, err float64) {
	ofSum = effect.Mul(t.slope)
	err = interval.AddUp(interval.MulUp(effect.Mag(), t.ofActivation), interval.MulUp(ofSum.Mag(), t.ofSum))
	return ofSum, err
}
