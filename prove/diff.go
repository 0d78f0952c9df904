package prove

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// DiffResult is what [Diff] and [DiffWithin] find.
type DiffResult struct {
	Report
	Other string // the second model's hash
	// Difference bounds the largest absolute difference of any output, and Output is the one of the
	// first model's outputs that attains it.
	Difference Bound
	Output     int
	// Limit and Verdict are those of DiffWithin. After Diff, Limit is infinite and the Verdict Unknown.
	Limit   float64
	Verdict Verdict
}

// Diff bounds the largest difference between two models' outputs on a box of the first one.
//
// Inputs and outputs are paired by name if both models name them alike, and otherwise in order.
// Levels are paired by name; one that only the second model knows is not part of the box.
func Diff(ctx context.Context, model, other *plica.Model, box plica.Box, options *Options) (*DiffResult, error) {
	return diff(ctx, model, other, box, target{opposite: -1}, options)
}

// DiffWithin proves or refutes that the difference never exceeds a limit, which takes less work
// than [Diff] unless the limit is close.
func DiffWithin(ctx context.Context, model, other *plica.Model, box plica.Box, limit float64, options *Options) (*DiffResult, error) {
	if !(limit >= 0) || math.IsInf(limit, 1) {
		return nil, fmt.Errorf("the limit must be finite and at least 0, not %v", limit)
	}
	return diff(ctx, model, other, box, target{decides: true, threshold: limit, opposite: -1}, options)
}

func diff(ctx context.Context, model, other *plica.Model, box plica.Box, t target, options *Options) (*DiffResult, error) {
	p, err := newPlan(diffCommand, model, box, options)
	if err != nil {
		return nil, err
	}
	if other == nil {
		return nil, errors.New("there is no second model")
	}
	setup, s := p.start.Setup, p.newSpace()
	setup.Other, setup.Limit = other.Hash(), math.Inf(1)
	if p.question["other"] = setup.Other; t.decides {
		setup.Limit, p.question["within"] = t.threshold, t.threshold
	}
	b := bound.NewBuilder(len(s.lo))
	inputs, err := pairInputs(b, s, model, other)
	if err != nil {
		return nil, err
	}
	setup.Report.CoversMissing = setup.Report.CoversMissing && fillAlike(model, other)
	partners, err := pairOutputs(model.Schema(), other.Schema())
	if err != nil {
		return nil, err
	}
	first, second := wire(b, model, s.coordinates()), wire(b, other, inputs)
	for k, partner := range partners {
		ours, theirs := first.output(k), second.output(partner)
		both := b.Graph(ours, theirs)
		drift, g := both.Drift(s.Domain, 0, 1), b.Graph(b.Sum(0, times(1, ours), times(-1, theirs)))
		if size := math.Abs(both.Tracer().Values(s.middle())[0]); size <= math.MaxFloat64 {
			t.size = max(t.size, size)
		}
		for _, sign := range []float64{-1, 1} {
			goal := &p.addValues(g, s, goal{outputs: []int{0}, strict: []bool{true}, sign: sign}).goals[0]
			goal.ceiling = min(goal.ceiling, drift.Scale(sign).Hi)
		}
	}
	p.targets = []target{t}
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	return f.diffResult(), nil
}

// pairInputs returns the nodes that the second model reads.
func pairInputs(b *bound.Builder, s *space, model, other *plica.Model) (nodes []int, err error) {
	theirs := other.Schema().Inputs
	byName := model.Named() && other.Named()
	if !byName && len(theirs) != len(s.inputs) {
		return nil, fmt.Errorf("the first model has %d inputs and the second %d", len(s.inputs), len(theirs))
	}
	for i, in := range theirs {
		if byName {
			if i = slices.IndexFunc(s.inputs, func(own plica.Input) bool { return own.Name == in.Name }); i < 0 {
				return nil, fmt.Errorf("the second model reads %q, and the first does not", in.Name)
			}
		}
		own := s.inputs[i]
		if (own.Levels == nil) != (in.Levels == nil) {
			return nil, fmt.Errorf("%q is a number in one model and a category in the other", own.Name)
		}
		if in.Levels == nil {
			nodes = append(nodes, s.first[i])
		}
		for _, level := range in.Levels {
			if k := slices.Index(own.Levels, level); k >= 0 {
				nodes = append(nodes, s.first[i]+k)
			} else {
				nodes = append(nodes, b.Sum(0))
			}
		}
	}
	return nodes, nil
}

// fillAlike reports whether a missing number means the same row to two models whose inputs pair.
func fillAlike(model, other *plica.Model) bool {
	ours := model.Schema().Inputs
	for i, in := range other.Schema().Inputs {
		if model.Named() && other.Named() {
			i = slices.IndexFunc(ours, func(own plica.Input) bool { return own.Name == in.Name })
		}
		if in.HasFill && ours[i].HasFill && in.Fill != ours[i].Fill {
			return false
		}
	}
	return true
}

// pairOutputs returns the second model's output for each of the first one's.
func pairOutputs(ours, theirs plica.Schema) ([]int, error) {
	if len(ours.Outputs) != len(theirs.Outputs) {
		return nil, fmt.Errorf("the first model has %d outputs and the second %d", len(ours.Outputs), len(theirs.Outputs))
	}
	partners := make([]int, len(ours.Outputs))
	for k, out := range ours.Outputs {
		partners[k] = slices.IndexFunc(theirs.Outputs, func(other plica.Output) bool { return other.Name == out.Name })
	}
	if slices.Contains(partners, -1) {
		for k := range partners {
			partners[k] = k
		}
	}
	return partners, nil
}

func (f findings) diffResult() *DiffResult {
	r := &DiffResult{Report: f.Report, Other: f.Other, Difference: f.bound(0), Output: f.targets[0].Best.Problem / 2, Limit: f.Limit}
	r.Difference.Attained = max(r.Difference.Attained, 0)
	r.Difference.Proved = max(r.Difference.Proved, 0)
	if !math.IsInf(f.Limit, 1) {
		r.Verdict = f.verdict()
	}
	return r
}
