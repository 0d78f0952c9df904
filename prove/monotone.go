package prove

import (
	"context"

	"github.com/plica-nn/plica"
)

// MonotoneResult is what [Monotone] finds.
type MonotoneResult struct {
	Report
	Trend   Trend
	Verdict Verdict
	// Everywhere says that the weights alone show the trend, for every row in the box and beyond it.
	Everywhere bool
	// From and To refute the trend. They differ only in its input, which is greater in To.
	From, To *Witness
}

// Monotone proves or refutes a trend on a box. It is an error if the box pins the trend's input.
// Under [Options.Where] the claim is about two rows that both meet the conditions, whether or not those
// between them do.
// It searches only if the weights alone do not show the trend.
func Monotone(ctx context.Context, model *plica.Model, box plica.Box, trend Trend, options *Options) (*MonotoneResult, error) {
	all, err := Trends(ctx, model, box, []Trend{trend}, options)
	if err != nil {
		return nil, err
	}
	return all.Trends[0], nil
}

// monotone is Monotone for a trend that has been checked, and may be known to hold everywhere.
func monotone(ctx context.Context, model *plica.Model, box plica.Box, trend Trend, everywhere bool, options *Options) (*MonotoneResult, error) {
	p, err := newPlan(monotoneCommand, model, box, options)
	if err != nil {
		return nil, err
	}
	p.start.Setup.Trend, p.question["trend"] = trend, trend
	p.targets = []target{{decides: true, opposite: -1}}
	if err := p.checkRows(ctx, model); err != nil {
		return nil, err
	}
	if err := p.checkPairs(ctx, model, trend.Input); err != nil {
		return nil, err
	}
	p.describe = func(w *witness) { w.Outputs, w.SecondOutputs = predict(model, w.Row), predict(model, w.Second) }
	if everywhere {
		p.start.Setup.Everywhere = true
		ctx = context.WithoutCancel(ctx) // There is nothing to wait for.
		p.skipCheckpoint()
	} else if err := p.addTrendWithin(ctx, model, trend); err != nil {
		return nil, err
	}
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	return f.monotoneResult(), nil
}

// skipCheckpoint is for a claim that is already proved. The file may hold a search that is no longer needed.
func (p *plan) skipCheckpoint() {
	if p.Shards == 0 {
		p.Checkpoint = ""
	}
}

// against is the sign of a change that refutes the trend.
func (t Trend) against() float64 {
	if t.Decreasing {
		return 1
	}
	return -1
}

// addTrend adds the goal of going against a trend, under conditions that slopes can settle.
func (p *plan) addTrend(model *plica.Model, trend Trend) error {
	s := newSpace(p.start.Setup.Report.Schema.Inputs, given(p.start.Setup.Report.Box, trend.Input))
	w := s.wire(model)
	_, sign, inner := w.Peel(w.output(trend.Output), true)
	if err := s.require(w, s.first, p.where); err != nil {
		return err
	}
	g, i := s.graph(w.Builder, inner), s.first[trend.Input]
	if g.MayJump(s.Domain) {
		return p.addSteeperPair(model, trend.Input, trend.Output, trend.against(), 0)
	}
	p.addSlopes(g, s, Norm2, goal{outputs: []int{0}, strict: []bool{true}, sign: trend.against() * sign, input: i})
	return nil
}

// addSteeperPair adds the goal of two rows that differ in one input, between which sign·output rises
// faster than slope. Unlike a search of slopes, that sees jumps.
func (p *plan) addSteeperPair(model *plica.Model, input, output int, sign, slope float64) error {
	pair, err := p.wirePair(model, input)
	if err != nil {
		return err
	}
	b, before, after := pair.first.Builder, pair.first.output(output), pair.second.output(output)
	if slope == 0 {
		_, way, inner := b.Peel(before, true)
		_, _, innerAfter := b.Peel(after, true)
		if before != after {
			before, after, sign = inner, innerAfter, sign*way
		}
	}
	step := pair.step()
	excess := b.Sum(0, times(sign, after), times(-sign, before), times(-slope, step))
	p.addValues(pair.graph(b, excess, step), pair.space, goal{outputs: []int{0, 1}, strict: []bool{true, true}, sign: 1})
	return nil
}

// predict returns the outputs at a witness, or nothing if it lies beyond the range of float64.
func predict(model *plica.Model, row []float64) []float64 {
	outputs, _ := model.Predict(row)
	return outputs
}

func (f findings) monotoneResult() *MonotoneResult {
	r := &MonotoneResult{Report: f.Report, Trend: f.Trend, Verdict: f.verdict(), Everywhere: f.Everywhere}
	if w := f.targets[0].Best; w.Refutes {
		r.From, r.To = &Witness{w.Row, w.Outputs, w.Rounded}, &Witness{w.Second, w.SecondOutputs, w.Rounded}
	}
	return r
}
