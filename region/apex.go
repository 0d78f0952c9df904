package region

import (
	"cmp"
	"slices"

	"github.com/plica-nn/plica/internal/op"
)

// Two common kinds of cell are cones: those of layers without biases, whose walls all pass through
// the apex where the network's inputs are zero, and unbounded ones in homogeneous coordinates.
// Every test is exactly zero at a cone's tip, which no error bound can show. This file spares such
// cells the exact arithmetic.

// conicStages returns the last stage up to which every row is zero at the apex. It is 0 if there is
// no such stage, or if the domain may miss the apex.
func (d *Domain) conicStages() int {
	moving := 0
	for _, err := range d.inputs.err {
		moving += oneIf(err != 0) // Only the zero row has no error.
	}
	if moving != len(d.axes) {
		return 0
	}
	shifts := func(pieces []op.Piece) bool {
		return slices.ContainsFunc(pieces, func(p op.Piece) bool { return p.Intercept != 0 })
	}
	nonZero := func(b float64) bool { return b != 0 }
	for k := 1; k <= d.gated; k++ {
		if slices.ContainsFunc(d.stages[k-1].pieces, shifts) || slices.ContainsFunc(d.stages[k].layer.B(), nonZero) {
			return k - 1
		}
	}
	return d.gated
}

// isConic reports whether a test is known to be zero at the apex.
func (d *Domain) isConic(t *test) bool {
	return int(t.stage) <= d.conic && d.stages[t.stage].gates[t.gate].at == 0
}

// isConicWall is isConic for a wall, which may be a side of the box.
func (w *walker) isConicWall(index int) bool {
	if t := w.walls[index].test; t != nil {
		return w.isConic(t)
	}
	axis := w.axes[index/2]
	return w.conic > 0 && axis.Input >= 0 && w.graph.Columns[axis.Input].Centre == [2]float64{axis.Min, axis.Max}[index%2]
}

// isApex reports whether the walls that fix a point all pass through the apex.
func (s *skeleton) isApex(p *point) bool {
	for _, index := range p.walls[:s.axes] {
		if !s.w.isConicWall(int(index)) {
			return false
		}
	}
	return true
}

// coneExcludes reports whether floats prove that a test does not take the given sign in the cell. The
// solver has just ended at p.point, against the walls in p.tight.
//
// It looks for walls that span a space which is known to hold the test: that of all forms, or that
// of the outputs of an earlier stage, which is smaller where few of its units are on.
func (p *program) coneExcludes(t *test, sign float64) bool {
	for _, conic := range [2]bool{true, false} {
		if conic && !p.w.isConic(t) || !conic && p.w.bounded {
			continue
		}
		for k := range int(t.stage) {
			if p.spanOutputs(k, conic) && p.cone.excludes(t.row, sign, t.size, t.err) {
				return true
			}
		}
	}
	return false
}

// spanOutputs fills p.cone with walls that are combinations of the outputs of stage k, and of a
// constant unless they must be conic. It reports whether there are as many as that space's dimension
// can be. Stage 0 stands for all forms.
func (p *program) spanOutputs(k int, conic bool) bool {
	w, c := p.w, &p.cone
	isSloped := func(unit int32) bool { return w.stages[k].pieces[unit][w.frames[k].piece[unit]].Slope != 0 }
	dimension := len(w.axes)
	if k > 0 {
		dimension = 0
		for unit := range int32(len(w.stages[k].pieces)) {
			dimension += oneIf(isSloped(unit))
		}
		if dimension >= len(w.axes) {
			return false
		}
	}
	dimension += oneIf(!conic)
	c.reset(len(p.point))
	for _, index := range p.tight {
		wall := &w.walls[index]
		t := wall.test
		inSpace := k == 0 || t != nil && (int(t.stage) > k || int(t.stage) == k && isSloped(w.stages[k].gates[t.gate].unit))
		if inSpace && (!conic || w.isConicWall(index)) {
			c.add(wall.row, wall.sign, wall.err)
		}
	}
	// The solver's own box has no multipliers to show which of its sides matter.
	switch missing := dimension - c.size(); {
	case missing == 1 && !conic:
		c.add([]float64{1}, 1, 0)
	case missing > 0 && w.bounded && k == 0:
		sides := slices.DeleteFunc(w.finiteSides(), func(index int) bool { return !w.isConicWall(index) })
		height := func(index int) float64 { return float64(1-index%2*2) * p.point[index/2+1] }
		slices.SortFunc(sides, func(a, b int) int { return cmp.Compare(height(a), height(b)) })
		for _, index := range sides[:min(missing, len(sides))] {
			c.add(w.walls[index].row, 1, 0)
		}
	}
	return dimension > 0 && c.size() == dimension
}
