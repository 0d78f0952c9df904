package prove

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
)

// LipschitzResult is what [Lipschitz] finds.
type LipschitzResult struct {
	Report
	Norm     Norm
	Constant Bound
	// Slopes has, if [Options.Slopes] is set, an entry for each output and each input that can vary.
	Slopes []Slope
}

// Slope is the least and the greatest rate at which an output changes with one input.
type Slope struct {
	Output, Input int
	Extent
}

// Lipschitz bounds the least L with ‖f(x) − f(y)‖ ≤ L·‖x − y‖ for all rows x and y of a box that
// have the same categories. A jump makes it infinite.
func Lipschitz(ctx context.Context, model *plica.Model, box plica.Box, norm Norm, options *Options) (*LipschitzResult, error) {
	p, err := newPlan(lipschitzCommand, model, box, options)
	if err != nil {
		return nil, err
	}
	if norm < Norm2 || norm > NormInf {
		return nil, fmt.Errorf("there is no %v", norm)
	}
	p.start.Setup.Norm, p.question["norm"], p.question["slopes"] = norm, norm.String(), p.Slopes
	s := p.newSpace()
	if len(s.free) == 0 {
		return nil, errors.New("no number is free in the box, so any constant would hold; give one a range, LO:HI")
	}
	w := s.wire(model)
	g := w.Graph(w.outputs()...)
	p.targets = []target{{opposite: -1}}
	var each []goal // for each output and free input, minus the slope and the slope
	for output := range g.Outputs() {
		for _, i := range s.free {
			first := 0
			if p.Slopes {
				first = p.addExtent()
				p.start.Setup.Slopes = append(p.start.Setup.Slopes, Slope{Output: output, Input: slices.Index(s.first, i)})
			}
			each = append(each, goal{target: first, outputs: []int{output}, sign: -1, input: i},
				goal{target: min(first+1, len(p.targets)-1), outputs: []int{output}, sign: 1, input: i})
		}
	}
	goals := []goal{{input: wholeJacobian}}
	if p.Slopes {
		goals = append(goals, each...)
	}
	p.addSlopes(g, s, norm, goals...)
	if g.MayJump(s.Domain) {
		if err := p.findJumps(ctx, model, each); err != nil {
			return nil, err
		}
	}
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	return f.lipschitzResult(), nil
}

// findJumps makes a slope's target infinite unless the output provably never jumps that way.
// It jumps if and only if some two rows differ by more than a bound on the slope allows.
func (p *plan) findJumps(ctx context.Context, model *plica.Model, goals []goal) error {
	p.prepare()
	problem := p.problems[0]
	jacobian := problem.Graph().Slopes(problem.space.Domain)
	for _, g := range goals {
		if math.IsInf(p.best[g.target].Load(), 1) {
			continue
		}
		jump, verdict := witness{}, Unknown
		if slope := (slopes{}).score(problem, &g, jacobian).Hi; !math.IsInf(slope, 0) && ctx.Err() == nil {
			side := p.side()
			side.targets = []target{{decides: true, opposite: -1}}
			side.addSteeperPair(model, slices.Index(problem.space.first, g.input), g.outputs[0], g.sign, slope)
			f, err := side.run(ctx)
			if err != nil {
				return err
			}
			jump, verdict = f.targets[0].Best, f.verdict()
			p.start.Cells += f.Report.Cells
		}
		for _, t := range []int{0, g.target} {
			switch found := &p.start.Targets[t]; {
			case verdict == Refuted:
				p.best[t].Raise(math.Inf(1))
				found.Stuck, found.Best = false, witness{Value: math.Inf(1), Row: jump.Row}
			case verdict == Unknown && !math.IsInf(found.Best.Value, 1):
				found.Stuck, found.Ceiling = true, math.Inf(1)
			}
		}
	}
	if ctx.Err() != nil {
		p.Checkpoint = "" // It would hold a jump that is only undecided for lack of time.
	}
	return nil
}

func (f findings) lipschitzResult() *LipschitzResult {
	r := &LipschitzResult{Report: f.Report, Norm: f.Norm, Constant: f.bound(0), Slopes: slices.Clone(f.Slopes)}
	for k := range r.Slopes {
		r.Slopes[k].Extent = f.extent(1 + 2*k)
	}
	return r
}
