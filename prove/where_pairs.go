package prove

// A trend and a Lipschitz constant are about pairs of rows, of which both meet the conditions. Slopes
// settle that only if a change between two such rows also happens on a path that meets them throughout.
//
// Conditions on the inputs give a convex set, so the straight path does, and if the set has an interior
// a path beside it avoids any kinks. So does a condition on the very output that changes, unless it also
// names an input that moves: on the way the output takes every value between those at the ends, and
// those meet it. Any other condition may fail between two rows that meet it.

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// followsOutput reports whether a condition names one output and none of the inputs that move.
func (c Condition) followsOutput(output int, moves func(input int) bool) bool {
	return len(c.Outputs) == 1 && c.Outputs[0].Place == output && !slices.ContainsFunc(c.Inputs, func(t Term) bool { return moves(t.Place) })
}

// pair is a model at two rows that differ in one input.
type pair struct {
	*space
	first, second wiring
}

// wirePair starts a graph with a pair of rows that both meet the plan's conditions.
func (p *plan) wirePair(model *plica.Model, input int) (pair, error) {
	report := p.start.Setup.Report
	s := newTwinSpace(report.Schema.Inputs, report.Box, input)
	b := bound.NewBuilder(len(s.lo))
	features, coordinates := s.features(b), slices.Clone(s.first)
	first := wire(b, model, features)
	features[s.first[input]], coordinates[input] = len(s.lo)-1, len(s.lo)-1
	second := wire(b, model, features)
	if err := s.require(first, s.first, p.where); err != nil {
		return pair{}, err
	}
	return pair{s, first, second}, s.require(second, coordinates, p.where)
}

// step returns the node of the input's rise.
func (p pair) step() int {
	return p.first.Sum(0, times(1, len(p.lo)-1), times(-1, p.space.first[p.twin]))
}

// checkPairs refuses conditions under which an input cannot rise.
func (p *plan) checkPairs(ctx context.Context, model *plica.Model, input int) error {
	if p.where == nil {
		return nil
	}
	pair, err := p.wirePair(model, input)
	if err != nil {
		return err
	}
	pair.addWall(wall{node: pair.step(), relation: AboveZero})
	if found, err := p.somePoint(ctx, pair.first.Builder, pair.space); found || err != nil {
		return err
	}
	return fmt.Errorf("no two rows that meet the conditions differ only in %q, so it cannot rise and any trend would hold",
		p.start.Setup.Report.Schema.Inputs[input].Name)
}

// addTrendWithin is addTrend for any conditions. Those that slopes cannot settle are first left out,
// since a trend that holds without them needs no search of pairs, which costs far more.
func (p *plan) addTrendWithin(ctx context.Context, model *plica.Model, trend Trend) error {
	hasRoom, err := p.hasRoom(ctx, model, selected(p.where, Condition.onInputs))
	if err != nil {
		return err
	}
	side := p.side()
	side.targets = p.targets
	side.where = selected(p.where, func(c Condition) bool {
		return hasRoom && c.onInputs() || c.followsOutput(trend.Output, func(i int) bool { return i == trend.Input })
	})
	if len(side.where) == len(p.where) {
		return p.addTrend(model, trend)
	}
	if err := side.addTrend(model, trend); err != nil {
		return err
	}
	if _, bySlopes := side.problems[0].measure.(slopes); bySlopes {
		f, err := side.run(ctx)
		if err != nil {
			return err
		}
		if f.verdict() == Proved {
			p.start.Cells = f.Report.Cells
			p.skipCheckpoint()
			return nil
		}
	}
	return p.addSteeperPair(model, trend.Input, trend.Output, trend.against(), 0)
}

// checkRoom refuses conditions that leave no slope to measure.
func (p *plan) checkRoom(ctx context.Context, model *plica.Model) error {
	if hasRoom, err := p.hasRoom(ctx, model, p.where); hasRoom || err != nil {
		return err
	}
	if err := p.checkRows(ctx, model); err != nil {
		return err
	}
	return errors.New("the conditions leave a row no room to move in every direction, as an equation does; give a band, or pin an input")
}

// addAcross adds a target for the greatest rate on all the paths between rows that meet the
// conditions, if such a path can leave them.
func (p *plan) addAcross(model *plica.Model, norm Norm) error {
	setup := p.start.Setup
	moves := func(input int) bool { lo, hi := setup.Report.Box[input].Outer(); return lo < hi }
	alone := len(setup.Report.Schema.Outputs) == 1
	kept := selected(p.where, func(c Condition) bool { return c.onInputs() || alone && c.followsOutput(0, moves) })
	if len(kept) == len(p.where) {
		return nil
	}
	s := p.newSpace()
	w := s.wire(model)
	if err := s.require(w, s.first, kept); err != nil {
		return err
	}
	setup.Across = &across{len(p.targets), p.Gap, p.GapShare}
	p.targets = append(p.targets, target{opposite: -1})
	p.Gap, p.GapShare = p.Gap/2, p.GapShare/2 // The constant's two ends each have a gap.
	p.addSlopes(s.graph(w.Builder, w.outputs()...), s, norm, goal{target: setup.Across.Target, input: wholeJacobian})
	return nil
}

// across is the target that addAcross adds, and the gap that was asked for.
type across struct {
	Target        int
	Gap, GapShare float64
}

// widened returns the conditions on the inputs, each moved outward a little. A jump in a corner of
// their set then lies between two rows that differ in one input.
func widened(conditions []Condition, s *space) []Condition {
	const share = 0x1p-20
	conditions = selected(conditions, Condition.onInputs)
	for i, c := range conditions {
		constant := new(big.Rat).Set(c.Constant)
		for _, t := range c.Inputs {
			room := rational(share * s.width(s.first[t.Place]))
			constant.Add(constant, room.Abs(room.Mul(room, t.Weight)))
		}
		conditions[i].Constant = constant
	}
	return conditions
}
