package table

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/plica-nn/plica"
)

// Predictor runs a model over the rows of tables, such as the parts of a [Stream], in float64 and in
// bounded memory. It is not safe for concurrent use.
type Predictor struct {
	// Matcher has counted the rows so far.
	*Matcher
	// Gradient asks for derivatives too. Set it before the header or any row is taken.
	Gradient bool
	// StandIn, if it is set, computes the outputs in place of the model.
	StandIn StandIn

	model     *plica.Model
	schema    plica.Schema
	margins   []plica.Margin
	evaluator *plica.Evaluator[float64]

	in, out, ends, probabilities []float64
	jacobians, gradient          []float64
	overflow                     string // the place of the first row with an output that is not finite
}

// StandIn computes nearly what a model does, on the rows that a [plica.Evaluator] takes.
// A Program of package fixed is one.
type StandIn interface {
	Predict(out, in []float64) error
}

// Prediction is a model's answer for one row of a table.
type Prediction struct {
	Row int
	// Class is a classifier's choice. It is "" if the outputs are not numbers.
	Class string
	// Outputs last until the next row. A classifier's log-probabilities are turned into probabilities.
	// After [Predictor.AddIntervals], each output's low and high end follow the outputs.
	Outputs []float64
	// Raw is the outputs as the model gives them, and lasts as long.
	Raw []float64
	// Gradient, if it was asked for, has the derivative of the first of Outputs by each input that is a
	// number, then those of the second, and so on, as [plica.Model.Jacobian] defines them. It lasts as long.
	Gradient []float64
}

// NewPredictor returns a Predictor that uses at most that many threads, or one for each core if it is 0.
func NewPredictor(model *plica.Model, threads int) (*Predictor, error) {
	evaluator, err := plica.Compile[float64](model, threads)
	if err != nil {
		return nil, err
	}
	return &Predictor{Matcher: NewMatcher(model), model: model, schema: model.Schema(), evaluator: evaluator}, nil
}

// AddIntervals gives each output an interval that holds the truth for the given share of new rows, by
// [plica.Model.Margins] of the predictor's model.
func (p *Predictor) AddIntervals(coverage float64) (err error) {
	p.margins, err = p.model.Margins(coverage)
	return err
}

// Header names the kept columns, then a classifier's class, each output, the ends of its interval,
// and then each derivative, such as d(power)/d(rpm). A name that is taken gets _predicted, so that a
// kept target can stand beside its prediction.
func (p *Predictor) Header(kept []Text) (names []string) {
	taken := map[string]bool{}
	for _, column := range kept {
		names, taken[column.Name] = append(names, column.Name), true
	}
	add := func(name string) {
		for taken[name] {
			name += "_predicted"
		}
		names, taken[name] = append(names, name), true
	}
	if p.schema.Classes != nil {
		add(p.schema.Target)
	}
	var derivatives []string
	for i, out := range p.schema.Outputs {
		if p.schema.Classes != nil && p.schema.Link != plica.LinkNone {
			out.Name = "p_" + p.schema.Classes[i]
		}
		add(out.Name)
		for _, in := range p.schema.Inputs {
			if p.Gradient && in.Levels == nil {
				derivatives = append(derivatives, fmt.Sprintf("d(%s)/d(%s)", out.Name, in.Name))
			}
		}
	}
	for _, out := range p.schema.Outputs[:len(p.margins)] {
		add(out.Name + "_low")
		add(out.Name + "_high")
	}
	for _, name := range derivatives {
		add(name)
	}
	return names
}

// Rows yields the prediction for each row of a table, or an error and then no more.
func (p *Predictor) Rows(ctx context.Context, t *Table) iter.Seq2[Prediction, error] {
	const mostValues = 1 << 17 // A model may make far more numbers than it reads.
	width := len(p.schema.Outputs)
	step := 1 + mostValues/width
	if p.Gradient {
		step = 1 + step/len(p.schema.Inputs)
	}
	return func(yield func(Prediction, error) bool) {
		for from := 0; from < t.Len(); from += step {
			to := min(from+step, t.Len())
			if err := p.evaluate(ctx, t, from, to); err != nil {
				yield(Prediction{}, err)
				return
			}
			for row := from; row < to; row++ {
				answer := p.answer(t, row, p.out[(row-from)*width:][:width])
				if p.Gradient {
					answer.Gradient = p.gradientOf(answer.Outputs[:width], p.jacobians[(row-from)*width*len(p.schema.Inputs):])
				}
				if !yield(answer, nil) {
					return
				}
			}
		}
	}
}

func (p *Predictor) evaluate(ctx context.Context, t *Table, from, to int) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.in, err = p.AppendRows(p.in[:0], t, from, to); err != nil {
		return err
	}
	size := (to - from) * len(p.schema.Outputs)
	p.out = slices.Grow(p.out[:0], size)[:size]
	var evaluator StandIn = p.evaluator
	if p.StandIn != nil {
		evaluator = p.StandIn
	}
	if err := evaluator.Predict(p.out, p.in); err != nil || !p.Gradient {
		return err
	}
	size *= len(p.schema.Inputs)
	p.jacobians = slices.Grow(p.jacobians[:0], size)[:size]
	return p.evaluator.Jacobian(p.jacobians, p.in)
}

// gradientOf takes the derivatives by numbers from a row's Jacobian.
func (p *Predictor) gradientOf(outputs, jacobian []float64) []float64 {
	inputs := p.schema.Inputs
	p.gradient = p.gradient[:0]
	for i, output := range outputs {
		factor := 1.0
		if p.schema.Classes != nil && p.schema.Link == plica.LinkLogSoftmax {
			factor = output // It is the exponential of the model's.
		}
		for j := range inputs {
			if inputs[j].Levels == nil {
				p.gradient = append(p.gradient, factor*jacobian[i*len(inputs)+j])
			}
		}
	}
	return p.gradient
}

func (p *Predictor) answer(t *Table, row int, outputs []float64) Prediction {
	answer := Prediction{Row: row, Outputs: outputs, Raw: outputs}
	if p.schema.Classes != nil {
		if class := plica.Winner(outputs); class >= 0 {
			answer.Class = p.schema.Classes[class]
		}
		if p.schema.Link == plica.LinkLogSoftmax {
			p.probabilities = p.probabilities[:0]
			for _, v := range outputs {
				p.probabilities = append(p.probabilities, math.Exp(v))
			}
			answer.Outputs = p.probabilities
		}
	}
	if p.margins != nil {
		p.ends = append(p.ends[:0], outputs...)
		for i, margin := range p.margins {
			low, high := margin.Around(outputs[i])
			p.ends = append(p.ends, low, high)
		}
		answer.Outputs = p.ends
	}
	overflows := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	if p.overflow == "" && slices.ContainsFunc(answer.Outputs, overflows) {
		p.overflow = t.Place(row)
	}
	return answer
}

// Warnings adds a line for outputs that overflowed to those of the [Matcher].
func (p *Predictor) Warnings() []string {
	warnings := p.Matcher.Warnings()
	if p.overflow != "" {
		warnings = append(warnings, fmt.Sprintf("some outputs overflowed float64, first for %s", p.overflow))
	}
	return warnings
}
