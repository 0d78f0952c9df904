package prove

import (
	"cmp"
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
	// Local is set if a path between two rows that meet the conditions may leave them. It is the greatest
	// rate at such rows. Constant is then at least that, and at most the greatest rate on any such path.
	Local *Bound
	// Slopes has, if [Options.Slopes] is set, an entry for each output and each input that can vary.
	Slopes []Slope
}

// Slope is the least and the greatest rate at which an output changes with one input.
type Slope struct {
	Output, Input int
	Extent
}

// Lipschitz bounds the least L with ‖f(x) − f(y)‖ ≤ L·‖x − y‖ for all rows x and y of a box that
// have the same categories. A jump makes it infinite. Under [Options.Where] both rows meet the conditions,
// and the slopes are those at such rows.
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
	if err := p.checkRoom(ctx, model); err != nil {
		return nil, err
	}
	w := s.wire(model)
	if err := s.require(w, s.first, p.where); err != nil {
		return nil, err
	}
	g := s.graph(w.Builder, w.outputs()...)
	p.targets = []target{{opposite: -1}}
	var each []goal // for each output and free input, minus the slope and the slope
	for output := range w.scores {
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
	if err := p.addAcross(model, norm); err != nil {
		return nil, err
	}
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
			var err error
			if jump, verdict, err = p.findJump(ctx, model, g, slope); err != nil {
				return err
			}
		}
		targets := []int{0, g.target}
		if across := p.start.Setup.Across; across != nil {
			targets = append(targets, across.Target)
		}
		for _, t := range targets {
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

// findJump is findJumps for one goal. With conditions, it takes rows that meet them to show a jump, and
// a little more than their set to rule one out.
func (p *plan) findJump(ctx context.Context, model *plica.Model, g goal, slope float64) (witness, Verdict, error) {
	s := p.problems[0].space
	seek := func(where []Condition) (witness, Verdict, error) {
		side := p.side()
		side.targets, side.where = []target{{decides: true, opposite: -1}}, where
		if err := side.addSteeperPair(model, slices.Index(s.first, g.input), g.outputs[0], g.sign, slope); err != nil {
			return witness{}, Unknown, err
		}
		f, err := side.run(ctx)
		if err != nil {
			return witness{}, Unknown, err
		}
		p.start.Cells += f.Report.Cells
		return f.targets[0].Best, f.verdict(), nil
	}
	wider := widened(p.where, s)
	jump, verdict, err := seek(wider)
	if err != nil || verdict != Refuted || len(p.where) == 0 {
		return jump, verdict, err
	}
	if len(wider) == len(p.where) { // Otherwise the rows beside the jump may fail a condition on outputs.
		if jump, verdict, err = seek(p.where); verdict == Refuted {
			return jump, verdict, nil
		}
	}
	return witness{}, Unknown, err
}

func (f findings) lipschitzResult() *LipschitzResult {
	r := &LipschitzResult{Report: f.Report, Norm: f.Norm, Constant: f.bound(0), Slopes: slices.Clone(f.Slopes)}
	if across := f.Across; across != nil {
		r.Local, r.Constant.Proved = new(r.Constant), max(r.Constant.Proved, f.bound(across.Target).Proved)
		gap := max(cmp.Or(across.Gap, across.GapShare*r.Constant.Attained), 0x1p-30*r.Constant.Attained)
		r.Complete = r.Complete && r.Constant.Proved <= r.Constant.Attained+gap
	}
	for k := range r.Slopes {
		r.Slopes[k].Extent = f.extent(1 + 2*k)
	}
	return r
}
