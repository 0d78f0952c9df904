package prove

import (
	"context"
	"fmt"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// Trend is the claim that an output never falls as a numeric input rises and the others stay,
// or if Decreasing is set that it never rises. Input and Output are places in the model's schema.
type Trend struct {
	Input, Output int
	Decreasing    bool
}

// MonotoneResult is what [Monotone] finds.
type MonotoneResult struct {
	Report
	Trend   Trend
	Verdict Verdict
	// From and To refute the trend. They differ only in its input, which is greater in To.
	From, To *Witness
}

// Monotone proves or refutes a trend on a box. It is an error if the box pins the trend's input.
func Monotone(ctx context.Context, model *plica.Model, box plica.Box, trend Trend, options *Options) (*MonotoneResult, error) {
	p, err := newPlan(monotoneCommand, model, box, options)
	if err != nil {
		return nil, err
	}
	schema := model.Schema()
	switch {
	case trend.Input < 0 || trend.Input >= len(schema.Inputs):
		return nil, fmt.Errorf("there is no input %d: the model has %d", trend.Input, len(schema.Inputs))
	case trend.Output < 0 || trend.Output >= len(schema.Outputs):
		return nil, fmt.Errorf("there is no output %d: the model has %d", trend.Output, len(schema.Outputs))
	case schema.Inputs[trend.Input].Levels != nil:
		return nil, fmt.Errorf("%q is a category, so it cannot rise", schema.Inputs[trend.Input].Name)
	}
	if side := p.start.Setup.Report.Box[trend.Input]; side.Min == side.Max {
		return nil, fmt.Errorf("the box pins %q, so it cannot rise and any trend would hold; give it a range, LO:HI",
			schema.Inputs[trend.Input].Name)
	}
	p.start.Setup.Trend, p.question["trend"] = trend, trend
	p.targets = []target{{decides: true, opposite: -1}}
	p.describe = func(w *witness) { w.Outputs, w.SecondOutputs = predict(model, w.Row), predict(model, w.Second) }
	against := -1.0
	if trend.Decreasing {
		against = 1
	}
	s := newSpace(schema.Inputs, given(p.start.Setup.Report.Box, trend.Input))
	w := s.wire(model)
	_, sign, inner := w.Peel(w.output(trend.Output), true)
	g, i := w.Graph(inner), s.first[trend.Input]
	if g.MayJump(s.Domain) {
		p.addSteeperPair(model, trend.Input, trend.Output, against, 0)
	} else {
		p.addSlopes(g, s, Norm2, goal{outputs: []int{0}, strict: []bool{true}, sign: against * sign, input: i})
	}
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	return f.monotoneResult(), nil
}

// addSteeperPair adds the goal of two rows that differ in one input, between which sign·output rises
// faster than slope. Unlike a search of slopes, that sees jumps.
func (p *plan) addSteeperPair(model *plica.Model, input, output int, sign, slope float64) {
	report := p.start.Setup.Report
	s := newTwinSpace(report.Schema.Inputs, report.Box, input)
	b := bound.NewBuilder(len(s.lo))
	features := s.features(b)
	from, to := s.first[input], len(s.lo)-1
	before := wire(b, model, features).output(output)
	features[from] = to
	after := wire(b, model, features).output(output)
	if slope == 0 {
		_, way, inner := b.Peel(before, true)
		_, _, innerAfter := b.Peel(after, true)
		if before != after {
			before, after, sign = inner, innerAfter, sign*way
		}
	}
	step := b.Sum(0, times(1, to), times(-1, from))
	excess := b.Sum(0, times(sign, after), times(-sign, before), times(-slope, step))
	p.addValues(b.Graph(excess, step), s, goal{outputs: []int{0, 1}, strict: []bool{true, true}, sign: 1})
}

// predict returns the outputs at a witness, or nothing if it lies beyond the range of float64.
func predict(model *plica.Model, row []float64) []float64 {
	outputs, _ := model.Predict(row)
	return outputs
}

func (f findings) monotoneResult() *MonotoneResult {
	r := &MonotoneResult{Report: f.Report, Trend: f.Trend, Verdict: f.verdict()}
	if w := f.targets[0].Best; w.Refutes {
		r.From, r.To = &Witness{w.Row, w.Outputs, w.Rounded}, &Witness{w.Second, w.SecondOutputs, w.Rounded}
	}
	return r
}
