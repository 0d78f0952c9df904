package quant

import (
	"math"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
)

// probability is the scale of a sigmoid's or a softmax's outputs, which is known as Q15.
var probability = Scale{Step: 1.0 / One, Max: math.MaxInt16}

// scoreScales returns the scales of outputs that have the given spans before the link.
// A softmax compares its scores, so they share a scale.
func scoreScales(link graph.Link, names []string, spans []interval.Interval) []Scale {
	all := spans[0]
	for _, span := range spans {
		all = all.Hull(span)
	}
	if link == graph.LogSoftmax { // An output is the distance of two scores, and up to log n more.
		all.Lo -= logOf(len(spans))
	}
	scales := make([]Scale, len(spans))
	for i, span := range spans {
		switch link {
		case graph.NoLink:
			scales[i] = newScale(names[i], span, 0).within(span)
		case graph.Sigmoid:
			scales[i] = probability
			scales[i].Name = names[i]
		default:
			scales[i] = newScale(names[i], all, 1.0/One).within(span)
		}
	}
	return scales
}

// logOf bounds the logarithm of the total of n terms. A table needs an end above its start, so one counts as two.
func logOf(n int) float64 { return interval.Log(interval.Point(float64(max(n, 2)))).Hi }

// designLink sets the link that follows the scores, and the outputs' scales.
func (p *Program) designLink(kind graph.Link) {
	p.Link.Kind, p.Outputs = kind, p.Scores
	if kind == graph.NoLink {
		return
	}
	others, step := float64(max(len(p.Scores)-1, 1)), p.Scores[0].Step
	tolerance := max(8*tableTolerance(p.Bits)/others, 1.0/One)
	distances := trimmed(decay{}, interval.Interval{Hi: 16}, tolerance)
	exp := tabulate(decay{}, arguments(distances, powerBelow(gapFor(distances, 1, tolerance))), code{step: 1.0 / One, top: One})
	p.Link.Exp = p.lookup(exp, step)

	// The greatest score's term is exactly 1, and each other term is off by at most termError. So the
	// total is at least 1, and both its logarithm and each share of it move by at most their sum.
	// Beyond the table a term is its last entry, and the truth is between 0 and that entry's.
	tail := decay{}.Enclose(exp.argument.at(exp.argument.top)).Hi
	last := exp.value.at(uint32(exp.entries[len(exp.entries)-1])).Hi
	termError := max(exp.err, tail, last)
	p.Link.own = interval.MulUp(others, termError)

	output := probability
	if kind == graph.Softmax {
		p.Link.own = interval.AddUp(p.Link.own, output.Step) // A whole step, since 1 is held to the one below.
	} else {
		totals := interval.Interval{Lo: 1, Hi: 1 + others}
		logs := code{step: step, top: uint32(logOf(len(p.Scores))/step) + 1}
		gap := min(powerBelow(gapFor(totals, 1, tolerance)), 1)
		log := tabulate(logarithm{}, arguments(totals, gap), logs)
		p.Link.Log, p.Link.own = p.lookup(log, 1.0/One), interval.AddUp(p.Link.own, log.err)
		output = Scale{Zero: -math.MaxInt16 * step, Step: step, Min: -math.MaxInt16, Max: math.MaxInt16}
	}
	p.Outputs = nil
	for _, score := range p.Scores {
		output.Name = score.Name
		p.Outputs = append(p.Outputs, output)
	}
}

// lookup returns the unit that looks a sum up in a table. The sum's step is a power of two that is no
// finer than the argument's, so the shift loses nothing.
func (p *Program) lookup(t tabulated, step float64) Unit {
	return Unit{Shift: storedShift(math.Ilogb(t.argument.step) - math.Ilogb(step)), Table: p.store(t.entries)}
}

// decay is exp(−z).
type decay struct{}

func (decay) Enclose(z interval.Interval) interval.Interval { return interval.Exp(z.Neg()) }

func (d decay) EncloseSlope(z interval.Interval) interval.Interval { return d.Enclose(z).Neg() }

func (d decay) EncloseCurvature(z interval.Interval) interval.Interval { return d.Enclose(z) }

type logarithm struct{}

func (logarithm) Enclose(z interval.Interval) interval.Interval { return interval.Log(z) }

func (logarithm) EncloseSlope(z interval.Interval) interval.Interval { return z.Inv() }

func (logarithm) EncloseCurvature(z interval.Interval) interval.Interval {
	return z.Square().Inv().Neg()
}
