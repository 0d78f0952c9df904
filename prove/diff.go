package prove

import (
	"context"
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
	// Notes are those of [plica.Align]. [Merge] leaves them out.
	Notes []string
}

// Diff bounds the largest difference between two models' outputs on a box of the first one.
//
// The models correspond as [plica.Align] says, and each reads a level as it would in a table. A category's
// side covers, and may list, the levels that only the second model knows: they follow the first one's, as
// in the result's Schema. A nil box also covers each number that both models can fill in, as missing.
// The outputs in [Options.Where] are those of the first model.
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
	aligned, err := plica.Align(model, other)
	if err != nil {
		return nil, err
	}
	if box, err = comparedBox(aligned, box); err != nil {
		return nil, err
	}
	p, err := newPlan(diffCommand, aligned.First, box, options)
	if err != nil {
		return nil, err
	}
	setup, s := p.start.Setup, p.newSpace()
	setup.Report.Model, setup.Other, setup.Limit = model.Hash(), other.Hash(), math.Inf(1)
	setup.Report.CoversMissing = setup.Report.CoversMissing && missAlike(aligned)
	p.question["model"], p.question["other"] = setup.Report.Model, setup.Other
	if t.decides {
		setup.Limit, p.question["within"] = t.threshold, t.threshold
	}
	b := bound.NewBuilder(len(s.lo))
	first := wire(b, aligned.First, s.features(b))
	second := wire(b, aligned.Second, secondFeatures(b, s, aligned))
	if err := p.certifier.claimDifference([]wiring{first, second}, []*plica.Model{model, other}, aligned); err != nil {
		return nil, err
	}
	if err := p.checkRows(ctx, aligned.First); err != nil {
		return nil, err
	}
	if err := s.require(first, s.first, p.where); err != nil {
		return nil, err
	}
	for k, partner := range aligned.Outputs {
		ours, theirs := first.output(k), second.output(partner)
		both := b.Graph(ours, theirs)
		drift, g := both.Drift(s.Domain, 0, 1), s.graph(b, b.Sum(0, times(1, ours), times(-1, theirs)))
		if size := math.Abs(both.Tracer().Values(s.middle())[0]); size <= math.MaxFloat64 {
			t.size = max(t.size, size)
		}
		for _, sign := range []float64{-1, 1} {
			goal := &p.addValues(g, s, goal{outputs: []int{0}, strict: []bool{true}, sign: sign}).goals[0]
			if p.certifier == nil { // The checker has no such rule.
				goal.ceiling = min(goal.ceiling, drift.Scale(sign).Hi)
			}
		}
	}
	p.targets = []target{t}
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	result := f.diffResult()
	result.Notes = aligned.Notes
	return result, nil
}

// comparedBox returns the box, or the first model's, less the missing numbers that the second refuses.
func comparedBox(aligned *plica.Alignment, box plica.Box) (plica.Box, error) {
	if box == nil {
		box = aligned.First.Box()
	}
	if err := box.Check(aligned.First); err != nil {
		return nil, err
	}
	box = slices.Clone(box)
	second := aligned.Second.Box()
	for k, in := range aligned.Second.Schema().Inputs {
		side := &box[aligned.Inputs[k]]
		switch {
		case in.Levels != nil:
			second[k].Levels = side.Levels
		case in.HasFill:
		case side.Missing == plica.AlwaysMissing:
			return nil, fmt.Errorf("the box has %q missing, and the second model has no fill for it", in.Name)
		default:
			side.Missing = plica.NeverMissing
		}
	}
	if err := second.Check(aligned.Second); err != nil {
		return nil, fmt.Errorf("the second model: %w", err)
	}
	return box, nil
}

// secondFeatures returns the nodes that the second model reads, with its own fills.
func secondFeatures(b *bound.Builder, s *space, aligned *plica.Alignment) (nodes []int) {
	for k, in := range aligned.Second.Schema().Inputs {
		i, first := aligned.Inputs[k], len(nodes)
		for feature := range in.Width() {
			nodes = append(nodes, s.first[i]+feature)
		}
		if in.Flagged {
			nodes[first] = s.filled(b, i, in.Fill)
		}
	}
	return nodes
}

// missAlike reports whether two models take the same cells as missing numbers, and the second
// accepts those that the first does.
func missAlike(aligned *plica.Alignment) bool {
	ours := aligned.First.Schema().Inputs
	marks := func(in plica.Input) []string { return slices.Sorted(slices.Values(in.Missing)) }
	for k, in := range aligned.Second.Schema().Inputs {
		own := ours[aligned.Inputs[k]]
		if own.HasFill && !in.HasFill || in.Levels == nil && !slices.Equal(marks(in), marks(own)) {
			return false
		}
	}
	return true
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
