package train

// This file says what requirements cost, by a second fit without them.

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// Contradiction is a requirement that the data speak against.
type Contradiction struct {
	Requirement plica.Requirement
	// Share is, for a range, that of the rows which lie outside it. Otherwise it is the share of the
	// movement of a model without requirements that breaks this one.
	Share float64
}

// Headline returns one figure for a score: a classifier's log loss, or the RMSE, which of several targets is the greatest.
func (s *Score) Headline() float64 {
	if s.Classes != nil {
		return s.LogLoss
	}
	worst := 0.0
	for _, out := range s.Outputs {
		worst = max(worst, out.RMSE)
	}
	return worst
}

// aside returns options for a fit that only scores the same held-out rows, and says so in its progress.
func (o Options) aside(what string) Options {
	o.onlyScores, o.Curve, o.Importance = true, false, false
	if report := o.Progress; report != nil {
		o.Progress = func(p Progress) {
			p.Aside = what
			report(p)
		}
	}
	return o
}

// addCost takes the options as they were given, since the plan's have been bent to the requirements.
func (p *plan) addCost(ctx context.Context, r *Result, given Options) {
	for _, wanted := range p.stated {
		if wanted.Kind != plica.OutputRange || p.schema.Link != plica.LinkNone {
			continue
		}
		if n := p.rowsOutside(slices.Index(p.outputNames(), wanted.Output), wanted.Min, wanted.Max); n > 0 {
			r.contradict(wanted, float64(n)/float64(len(p.rows)), fmt.Sprintf("%d of %d rows lie outside that", n, len(p.rows)))
		}
	}
	if len(p.stated) == 0 || p.NoCompare || p.onlyScores || r.HeldOut == nil || ctx.Err() != nil {
		return
	}
	given.includeRequired()
	given.Requirements, given.Of = nil, nil
	if given.From != nil {
		given.From, _ = p.From.WithRequirements() // An empty record is always right.
	}
	free, err := fitOne(ctx, p.table, given.aside("without the requirements"))
	if err == nil && free.HeldOut != nil {
		r.Unconstrained = free.HeldOut
		err = p.findContradictions(r, free.Model)
	}
	if err != nil && ctx.Err() == nil { // The model is whole without the comparison.
		r.Warnings = append(r.Warnings, fmt.Sprintf("the cost of the requirements is unknown: %v", err))
	}
}

func (r *Result) contradict(wanted plica.Requirement, share float64, how string) {
	r.Contradictions = append(r.Contradictions, Contradiction{wanted, share})
	r.Warnings = append(r.Warnings, fmt.Sprintf("the data contradict the requirement that %v: %s", wanted, how))
}

// findContradictions names a requirement if its output has become worse, and the free model breaks it
// often, and by amounts that stand out from its errors. Any free model breaks a true trend a little.
func (p *plan) findContradictions(r *Result, free *plica.Model) error {
	const mostRows, leastCost, leastShare, leastSize = 400, 1.02, 0.1, 0.2
	var x []float64
	err := eachBlock(table.NewMatcher(free), p.table, someOf(p.rows, mostRows), func(_ []int32, block []float64) error {
		x = append(x, block...)
		return nil
	})
	for i := 0; i < len(p.stated) && err == nil; i++ {
		wanted := p.stated[i]
		output := slices.Index(p.outputNames(), wanted.Output)
		cost, noise := r.HeldOut.LogLoss/r.Unconstrained.LogLoss, math.Sqrt(r.Unconstrained.Brier)/2
		if p.Task != Classify {
			noise = r.Unconstrained.Outputs[output].RMSE
			cost = r.HeldOut.Outputs[output].RMSE / noise
		}
		if wanted.Kind == plica.OutputRange || !(cost > leastCost) {
			continue
		}
		var share, size float64
		share, size, err = p.breach(free, wanted, output, x)
		if share > leastShare && size > leastSize*noise {
			r.contradict(wanted, share, fmt.Sprintf("in a fit without it, %.0f%% of the movement goes against that", 100*share))
		}
	}
	return err
}

// breach moves the requirement's inputs from each row's values to another's. It returns the share of the
// output's movement that breaks the requirement, and the root mean square of that part.
func (p *plan) breach(model *plica.Model, wanted plica.Requirement, output int, x []float64) (share, size float64, err error) {
	width, outputs := len(p.schema.Inputs), p.outputs()
	rows, random := len(x)/width, rand.New(rand.NewPCG(p.Seed, 1))
	var moved, steps []float64 // for each pair of rows, its start, its middle and its end
	for row := range slices.Chunk(x, width) {
		other := x[random.IntN(rows)*width:]
		middle, end, step := slices.Clone(row), slices.Clone(row), 0.0
		for _, name := range wanted.Inputs {
			j := p.inputPlace(name)
			middle[j], end[j] = row[j]/2+other[j]/2, other[j]
			step += other[j] - row[j]
		}
		if !math.IsNaN(step) {
			moved, steps = append(moved, slices.Concat(row, middle, end)...), append(steps, step)
		}
	}
	evaluator, err := plica.Compile[float64](model, p.Threads)
	if err != nil {
		return 0, 0, err
	}
	y := make([]float64, 3*len(steps)*outputs)
	if err := evaluator.Predict(y, moved); err != nil {
		return 0, 0, err
	}
	all, against, squares := 0.0, 0.0, 0.0
	for i, step := range steps {
		at := 3*i*outputs + output
		movement, excess := excessOf(wanted, step, y[at], y[at+outputs], y[at+2*outputs])
		all += math.Abs(movement)
		against += max(excess, 0)
		squares += max(excess, 0) * max(excess, 0)
	}
	return against / all, math.Sqrt(squares / float64(len(steps))), nil
}

// excessOf returns the movement that a requirement is about, and by how much it is broken, if that is above 0.
func excessOf(wanted plica.Requirement, step, start, middle, end float64) (movement, excess float64) {
	rise, bulge := (end-start)*math.Copysign(1, step), middle-(start+end)/2
	switch wanted.Kind {
	case plica.Increasing:
		return rise, -rise
	case plica.Decreasing:
		return rise, rise
	case plica.Convex:
		return bulge, bulge
	case plica.Concave:
		return bulge, -bulge
	}
	return rise, math.Abs(rise) - wanted.Max*math.Abs(step)
}
