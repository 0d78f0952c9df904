package quant

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/rounding"
)

// meaning is how one unit's integers differ from its real numbers.
type meaning struct {
	// The computed argument, before it is held, less the real sum of the same inputs is
	// constant + Σ slope·input.
	constant interval.Interval
	columns  []int32
	slopes   []interval.Interval

	real     interval.Interval // holds the model's argument on the box
	argument code
	activate activation
	err      float64 // of a table, or of a step's upper level
	endErr   float64 // of a table's ends
}

// activation is how a unit's value follows from its argument.
type activation uint8

const (
	relabelled activation = iota // it is the argument, which is never held
	held                         // it is the argument, held to its code
	lookedUp                     // it is a table's value at the held argument
	stepped                      // it is 0 or Top, by the argument's sign
)

// deviate encloses the deviation of origin + step·⌊sum/2^shift⌋, for a sum whose products lose drop bits.
func (m *meaning) deviate(a affine, unit Unit, shift, drop int) {
	sumStep := interval.Point(m.argument.step).Scale(math.Ldexp(1, -shift))
	productStep := sumStep.Scale(math.Ldexp(1, -drop))
	m.constant = interval.Point(float64(unit.Bias)).Sub(lostTo(shift)).Mul(sumStep)
	m.constant = m.constant.Sub(lostTo(drop).Scale(float64(len(unit.Weights))).Mul(productStep))
	m.constant = m.constant.Add(interval.Point(m.argument.origin).Sub(a.base))
	k := 0
	for _, t := range a.terms {
		slope := interval.Point(-t.weight)
		if k < len(unit.Columns) && unit.Columns[k] == t.column {
			slope = slope.Add(productStep.Scale(float64(unit.Weights[k])).Div(interval.Point(t.step)))
			k++
		}
		m.constant = m.constant.Sub(slope.Scale(t.origin))
		m.columns = append(m.columns, t.column)
		m.slopes = append(m.slopes, slope)
	}
}

// Analysis returns the analysis of the program's rounding. It holds only for rows of the model's box.
func (p *Program) Analysis() *rounding.Analysis {
	f := format{Program: p}
	for _, in := range p.Inputs {
		f.inputSteps = append(f.inputSteps, make([]float64, in.firstFeature-len(f.inputSteps))...)
		f.inputSteps = append(f.inputSteps, in.Step)
	}
	return rounding.Of(p.Model.Schema().Inputs, p.steps, p.Link.Kind, f)
}

// format is a program as a [rounding.Format].
type format struct {
	*Program
	inputSteps []float64 // by feature
}

func (f format) Input(feature int, span interval.Interval) rounding.Value {
	err := f.inputSteps[feature] * encodingError
	return rounding.Value{Span: span.Add(interval.Around(0, err)), Err: err}
}

func (f format) Start(unit rounding.Unit, bias float64) rounding.Sum {
	return rounding.Sum{Value: rounding.Value{Span: interval.Point(bias)}, Drift: f.meanings[unit.Step][unit.Place].constant}
}

func (f format) Add(unit rounding.Unit, sum rounding.Sum, column int, weight float64, x interval.Interval) rounding.Sum {
	m := &f.meanings[unit.Step][unit.Place]
	sum.Span = sum.Span.Add(x.Scale(weight))
	if k, varies := slices.BinarySearch(m.columns, int32(column)); varies {
		sum.Drift = sum.Drift.Add(m.slopes[k].Mul(x))
	}
	return sum
}

func (f format) Activate(unit rounding.Unit, g op.Func, z rounding.Value, _ interval.Interval) float64 {
	m := &f.meanings[unit.Step][unit.Place]
	switch m.activate {
	case relabelled:
		return 0
	case stepped:
		return m.err
	}
	computed := z.Span.Intersect(m.real.Add(interval.Around(0, z.Err)))
	if computed.Lo > computed.Hi { // Only a case that is not in the box can be so.
		computed = z.Span
	}
	lo, hi := m.argument.at(0), m.argument.at(m.argument.top)
	if m.argument.step < 0 {
		lo, hi = hi, lo
	}
	if m.activate == held {
		// Two clips differ most where the argument is most extreme.
		difference := func(v float64) float64 {
			return interval.Point(v).Max(lo).Min(hi).Sub(g.Enclose(interval.Point(v))).Mag()
		}
		return max(difference(computed.Lo), difference(computed.Hi))
	}
	beyond := 0.0
	if computed.Lo < lo.Hi {
		beyond = g.Enclose(interval.Interval{Lo: min(computed.Lo, lo.Lo), Hi: lo.Hi}).Width()
	}
	if computed.Hi > hi.Lo {
		beyond = max(beyond, g.Enclose(interval.Interval{Lo: hi.Lo, Hi: max(computed.Hi, hi.Hi)}).Width())
	}
	return max(m.err, interval.AddUp(m.endErr, beyond))
}

// Overflows is about the analysis's own floats. No integer overflows, as checkOverflow has shown.
func (format) Overflows(v rounding.Value) bool { return !v.Span.IsBounded() }

func (f format) Link(link graph.Link, scores []rounding.Value) []float64 {
	worst := 0.0
	for _, score := range scores {
		worst = max(worst, score.Err)
	}
	bounds := make([]float64, len(scores))
	for i, score := range scores {
		switch link {
		case graph.Softmax:
			bounds[i] = min(1, interval.AddUp(interval.MulUp(worst, link.Gain()), f.Program.Link.own))
		case graph.LogSoftmax:
			bounds[i] = interval.AddUp(interval.AddUp(score.Err, worst), f.Program.Link.own)
		default:
			bounds[i] = score.Err
		}
	}
	return bounds
}

// exact is the [rounding.Format] of real numbers, whose spans are the model's own ranges.
type exact struct{ format }

func (exact) Input(_ int, span interval.Interval) rounding.Value { return rounding.Value{Span: span} }

func (exact) Start(_ rounding.Unit, bias float64) rounding.Sum {
	return rounding.Sum{Value: rounding.Value{Span: interval.Point(bias)}}
}

func (exact) Add(_ rounding.Unit, sum rounding.Sum, _ int, weight float64, x interval.Interval) rounding.Sum {
	sum.Span = sum.Span.Add(x.Scale(weight))
	return sum
}

func (exact) Activate(rounding.Unit, op.Func, rounding.Value, interval.Interval) float64 { return 0 }
