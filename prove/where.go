package prove

// This file puts conditions into a search. Each is a node that must not be negative, and those nodes are
// the last outputs of every graph on the space. Bounds may use them, and witnesses have to meet them.

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// wall is a node that has to be at least 0. An equation makes two.
type wall struct {
	node     int
	relation Relation
	// The node is a multiple, of this sign, of a condition that has this constant and these weights.
	condition *Condition
	form      []*big.Rat
	sign      float64
}

// require adds conditions on the row that a wiring reads. Its inputs have the given coordinates.
func (s *space) require(w wiring, coordinates []int, conditions []Condition) error {
	for _, c := range conditions {
		form, nodes := []*big.Rat{c.Constant}, []int(nil)
		equation := lp.ZeroForm(len(s.lo))
		equation[0] = c.Constant
		for _, t := range c.Inputs {
			form, nodes = append(form, t.Weight), append(nodes, coordinates[t.Place])
			equation[1+coordinates[t.Place]] = t.Weight
		}
		for _, t := range c.Outputs {
			form, nodes = append(form, t.Weight), append(nodes, w.output(t.Place))
		}
		node, ok := w.Rational(form, nodes)
		if !ok {
			return fmt.Errorf("the numbers of %q differ too much in size for float64", c.Text)
		}
		s.addWall(wall{node, c.Relation, &c, form, 1})
		if c.Relation != Zero {
			continue
		}
		s.addWall(wall{w.Sum(0, times(-1, node)), Zero, &c, form, -1})
		if c.onInputs() {
			s.equations = append(s.equations, equation)
		} else if !w.Graph(node).Linear {
			return fmt.Errorf("no row can be confirmed to meet %q exactly, since the model is smooth; give a band, as in LO<=NAME<=HI", c.Text)
		}
	}
	return nil
}

func (s *space) addWall(w wall) {
	if !slices.ContainsFunc(s.walls, func(known wall) bool { return known.node == w.node && known.relation == w.relation }) {
		s.walls = append(s.walls, w)
		s.Conditions = len(s.walls)
	}
}

// graph returns the function that has the given outputs, and after them the space's walls.
func (s *space) graph(b *bound.Builder, outputs ...int) *bound.Graph {
	outputs = slices.Clip(outputs)
	for _, w := range s.walls {
		outputs = append(outputs, w.node)
	}
	return b.Graph(outputs...)
}

// wallsOf returns the entries of the walls, from those of all of a graph's outputs.
func wallsOf[T any](s *space, outputs []T) []T { return outputs[len(outputs)-len(s.walls):] }

// errUndecidedRows ends a question whose conditions can be neither met nor ruled out.
var errUndecidedRows = errors.New("it cannot be decided whether any row of the box meets the conditions, which are at the model's very limit; loosen them a little")

// checkRows refuses conditions that no row meets.
func (p *plan) checkRows(ctx context.Context, model *plica.Model) error {
	found, err := p.someRow(ctx, model, p.where)
	if err == nil && !found {
		return ErrNoRow
	}
	return err
}

// someRow reports whether any row of the box meets some conditions.
func (p *plan) someRow(ctx context.Context, model *plica.Model, conditions []Condition) (bool, error) {
	if len(conditions) == 0 {
		return true, nil
	}
	s := p.newSpace()
	w := s.wire(model)
	if err := s.require(w, s.first, conditions); err != nil {
		return false, err
	}
	return p.somePoint(ctx, w.Builder, s)
}

// somePoint reports whether any point of a space is within its walls. The inequalities become the goal,
// so that the search heads for where they all have room.
func (p *plan) somePoint(ctx context.Context, b *bound.Builder, s *space) (bool, error) {
	var nodes []int
	g, walls := goal{sign: 1}, s.walls
	s.walls, s.Conditions = nil, 0
	for _, w := range walls {
		if w.relation == Zero {
			s.addWall(w)
			continue
		}
		g.outputs, g.strict = append(g.outputs, len(nodes)), append(g.strict, w.relation == AboveZero)
		nodes = append(nodes, w.node)
	}
	if nodes == nil {
		nodes, g.outputs, g.strict = []int{b.Sum(1)}, []int{0}, []bool{false}
	}
	side := p.side()
	side.targets = []target{{decides: true, opposite: -1}}
	side.addValues(s.graph(b, nodes...), s, g)
	f, err := side.run(ctx)
	switch {
	case err != nil:
		return false, err
	case f.Report.Interrupted:
		return false, fmt.Errorf("no row that meets the conditions was found in time: %w", ctx.Err())
	case f.verdict() == Unknown:
		return false, errUndecidedRows
	}
	return f.verdict() == Refuted, nil
}

// hasRoom reports whether some row meets the conditions with room to move in every direction.
func (p *plan) hasRoom(ctx context.Context, model *plica.Model, conditions []Condition) (bool, error) {
	conditions = slices.Clone(conditions)
	for i, c := range conditions {
		if c.Relation == Zero {
			return false, nil
		}
		conditions[i].Relation = AboveZero
	}
	return p.someRow(ctx, model, conditions)
}

func selected(conditions []Condition, keep func(Condition) bool) []Condition {
	return slices.DeleteFunc(slices.Clone(conditions), func(c Condition) bool { return !keep(c) })
}

// admits reports whether a point certainly meets the problem's conditions.
func (w *worker) admits(point []*big.Rat) bool {
	s := w.problem.space
	if s.ball != nil {
		return s.ball.holds(point)
	}
	if s.walls == nil {
		return true
	}
	x := lp.Nearest(point)
	if isFloat(point, x) && w.isClear(x) {
		return true
	}
	for i, v := range point { // Solving an equation may have left the box.
		lo, hi := rational(s.lo[i]), rational(s.hi[i])
		if lo != nil && v.Cmp(lo) < 0 || hi != nil && v.Cmp(hi) > 0 {
			return false
		}
	}
	for k, value := range wallsOf(s, w.problem.Graph().Replay(point)) {
		if !value.Reaches(0, s.walls[k].relation == AboveZero) {
			return false
		}
	}
	return true
}

// isClear reports whether a point is certainly inside every wall, and not on one.
func (w *worker) isClear(x []float64) bool {
	s := w.problem.space
	if s.walls == nil {
		return true
	}
	for _, value := range wallsOf(s, w.tracer.Enclose(x)) {
		if !(value.Lo > 0) {
			return false
		}
	}
	return true
}

// seemsWithin reports whether no wall is negative among a graph's outputs in plain floats.
func (s *space) seemsWithin(outputs []float64) bool {
	return !slices.ContainsFunc(wallsOf(s, outputs), func(value float64) bool { return value < 0 })
}

// cutRegion returns the part of a region that is within the walls. Its Inside is nil if there is none.
// For slopes, only a part with an interior counts.
func (w *worker) cutRegion(region bound.Region) (_ bound.Region, err error) {
	s := w.problem.space
	if s.walls == nil {
		return region, nil
	}
	_, ofSlopes := w.problem.measure.(slopes)
	for k, form := range wallsOf(s, region.Outputs) {
		varies := slices.ContainsFunc(s.free, func(i int) bool { return form[1+i].Sign() != 0 })
		strict := s.walls[k].relation == AboveZero || ofSlopes && varies
		region.Constraints = append(region.Constraints, lp.Constraint{Form: form, Strict: strict})
	}
	region.Inside, err = region.Program.Inside(w.ctx)
	return region, err
}
