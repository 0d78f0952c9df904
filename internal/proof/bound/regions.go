package bound

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica/internal/num/lp"
)

// Region is a polyhedron of inputs that is not empty, in exact numbers.
type Region struct {
	lp.Program
	Inside  []*big.Rat   // a point that meets every constraint
	Outputs [][]*big.Rat // the affine form of each output
	// Trusted says that the forms hold on all of the region, as they always do with [Whole].
	Trusted bool
}

// Detail says how far [Cell.Regions] divides a cell.
type Detail int

// Whatever the detail, the regions cover the cell, and their forms hold on the cell's points.
const (
	// Outline divides only by units that reach the outputs on the cell, so a region may hold
	// points outside the cell at which its forms are wrong.
	Outline Detail = iota
	// Whole divides by every unit. A region's forms hold on all of it.
	Whole
	undivided
)

// Regions calls visit with each linear region of a cell of a piecewise linear graph, until it
// returns false. In a problem of slopes, only regions with an interior count.
//
// It uses no floats beyond the cell's box and phases, so on a cell that has no system it is the
// plain reference for the rest of the package.
func (c *Cell) Regions(ctx context.Context, detail Detail, visit func(Region) bool) error {
	w := &walk{Cell: c, ctx: ctx, visit: visit, forms: make([]dyadicForm, len(c.phase)), divides: make([]bool, len(c.phase))}
	w.program.Dimension, w.sieve.Dimension = len(c.lo), len(c.lo)
	for i, lo := range c.lo {
		if err := ctx.Err(); err != nil {
			return err // Each of these forms is as long as the inputs are many.
		}
		w.forms[i] = w.constant(0)
		if lo == c.hi[i] {
			w.forms[i][0].SetFloat64(lo)
		} else {
			w.forms[i][1+i].SetInt64(1)
		}
		for sign, end := range [2]float64{-lo, c.hi[i]} {
			if !math.IsInf(end, 0) {
				form := lp.ZeroForm(len(c.lo))
				form[0].SetFloat64(end)
				form[1+i].SetInt64(int64(1 - 2*sign))
				w.constrain(lp.Constraint{Form: form})
			}
		}
	}
	w.splits = map[int][]Split{}
	for s := c.path; s != nil; s = s.Before {
		w.splits[s.Node] = append(w.splits[s.Node], s.Split)
	}
	w.end = len(c.phase)
	for _, v := range c.g.outputs {
		w.divides[v] = detail != undivided
	}
	for v, n := range slices.Backward(c.g.nodes) {
		w.divides[v] = w.divides[v] || detail == Whole
		if w.divides[v] && (c.phase[v] == open || n.pieces[c.phase[v]].Slope != 0) {
			for _, source := range n.sources {
				w.divides[source] = true
			}
		}
	}
	w.trusted = !slices.Contains(w.divides[len(c.lo):], false)
	if detail == undivided {
		w.end = 1 + slices.Max(slices.Collect(maps.Keys(w.splits)))
	}
	if err := w.from(len(c.lo)); !errors.Is(err, errEnough) {
		return err
	}
	return nil
}

// IsEmpty reports whether exact arithmetic shows that a part of a cell has no point, or in a
// problem of slopes no interior.
func (c *Cell) IsEmpty(ctx context.Context) (bool, error) {
	empty := true
	err := c.Regions(ctx, undivided, func(Region) bool { empty = false; return false })
	return empty && err == nil, err
}

var errEnough = errors.New("the visitor has seen enough")

// dyadicForm is an exact affine form in the inputs. It is nil where the walk does not know it.
type dyadicForm []big.Float

type walk struct {
	*Cell
	ctx     context.Context
	visit   func(Region) bool
	forms   []dyadicForm
	divides []bool
	splits  map[int][]Split
	end     int
	program lp.Program
	trusted bool

	// sieve is the program in whole numbers, without the constraints that others were seen to imply.
	// It only rules pieces out, and each region is checked against the program itself.
	sieve lp.Program
	// known is a point that likely meets the sieve, times its denominator, which comes first.
	known []big.Int
}

func (w *walk) constrain(c lp.Constraint) {
	w.program.Constraints = append(w.program.Constraints, c)
	whole, _ := lp.Whole(c.Form)
	c.Form = make([]*big.Rat, len(whole))
	for j := range whole {
		c.Form[j] = new(big.Rat).SetInt(&whole[j])
	}
	w.sieve.Constraints = append(w.sieve.Constraints, c)
}

// sift returns a point of the sieve in the form of known, or nil if there is none.
func (w *walk) sift(known []big.Int) ([]big.Int, error) {
	var sum, term big.Int
	misses := func(c lp.Constraint) bool {
		sum.SetInt64(0)
		for j := range known {
			sum.Add(&sum, term.Mul(c.Form[j].Num(), &known[j]))
		}
		return sum.Sign() < 0 || sum.Sign() == 0 && c.Strict
	}
	if known != nil && !slices.ContainsFunc(w.sieve.Constraints, misses) {
		return known, nil
	}
	inside, err := w.sieve.Inside(w.ctx)
	if inside == nil {
		return nil, err
	}
	known, _ = lp.Whole(append([]*big.Rat{big.NewRat(1, 1)}, inside...))
	return known, nil
}

func (w *walk) constant(value float64) dyadicForm {
	form := make(dyadicForm, 1+len(w.lo))
	for j := range form {
		form[j].SetPrec(big.MaxPrec)
	}
	form[0].SetFloat64(value)
	return form
}

func (f dyadicForm) add(weight float64, other dyadicForm) dyadicForm {
	factor, term := big.NewFloat(weight), dyadic()
	for j := range other {
		if other[j].Sign() != 0 {
			f[j].Add(&f[j], term.Mul(factor, &other[j]))
		}
	}
	return f
}

func (f dyadicForm) rational() []*big.Rat {
	form := make([]*big.Rat, len(f))
	for j := range f {
		form[j], _ = f[j].Rat(nil)
	}
	return form
}

// from continues the walk at node v.
func (w *walk) from(v int) error {
	for ; v < w.end; v++ {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		n, z := &w.g.nodes[v], w.argument(v)
		for _, s := range w.splits[v] {
			// One side of a wall is strict, so that a unit that is 0 throughout divides nothing.
			if z != nil && !w.require(z, s.At, s.Above, s.Above != n.jumps()) {
				return nil
			}
		}
		switch phase := int(w.phase[v]); {
		case phase != open:
			if z != nil && !w.enterPiece(n, phase, z, false) {
				return nil
			}
			w.forms[v] = w.value(n, phase, z)
		case len(n.pieces) == 1:
			w.forms[v] = w.value(n, 0, z)
		case z == nil || n.pieces == nil || !w.divides[v]:
			w.forms[v] = nil
		default:
			return w.divide(v, z)
		}
	}
	inside, err := w.program.Inside(w.ctx)
	if inside == nil {
		return err
	}
	region := Region{Program: w.program, Inside: inside, Trusted: w.trusted}
	region.Constraints = slices.Clone(region.Constraints)
	for _, output := range w.g.outputs {
		region.Outputs = append(region.Outputs, w.forms[output].rational())
	}
	if !w.visit(region) {
		return errEnough
	}
	return nil
}

func (w *walk) divide(v int, z dyadicForm) error {
	n, before, sieveBefore := &w.g.nodes[v], len(w.program.Constraints), len(w.sieve.Constraints)
	enter := func(phase int) bool {
		w.program.Constraints, w.sieve.Constraints = w.program.Constraints[:before], w.sieve.Constraints[:sieveBefore]
		return w.enterPiece(n, phase, z, true)
	}
	var phases []int
	var points [][]big.Int
	for phase := range n.pieces {
		if !enter(phase) {
			continue
		}
		point, err := w.known, error(nil)
		if len(w.program.Constraints) > before {
			if point, err = w.sift(point); err != nil {
				return err
			} else if point == nil {
				continue
			}
		}
		phases, points = append(phases, phase), append(points, point)
	}
	for i, phase := range phases {
		if enter(phase); len(phases) == 1 {
			w.sieve.Constraints = w.sieve.Constraints[:sieveBefore]
		}
		w.forms[v], w.known = w.value(n, phase, z), points[i]
		if err := w.from(v + 1); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) argument(v int) dyadicForm {
	n := &w.g.nodes[v]
	if slices.ContainsFunc(n.sources, func(source int32) bool { return w.forms[source] == nil }) {
		return nil
	}
	z := w.constant(n.bias)
	for i, source := range n.sources {
		z.add(n.weights[i], w.forms[source])
	}
	return z
}

func (w *walk) value(n *node, phase int, z dyadicForm) dyadicForm {
	switch piece := n.pieces[phase]; {
	case piece.Slope == 0:
		return w.constant(piece.Intercept)
	case z == nil || piece.Slope == 1 && piece.Intercept == 0:
		return z
	default:
		return w.constant(piece.Intercept).add(piece.Slope, z)
	}
}

// enterPiece keeps the points where z is on a piece. If alone is set, a joint of a continuous
// activation belongs to the piece on its left only.
func (w *walk) enterPiece(n *node, phase int, z dyadicForm, alone bool) bool {
	piece := n.pieces[phase]
	return (phase == 0 || w.require(z, piece.From, true, alone && !n.jumps())) &&
		(phase == len(n.pieces)-1 || w.require(z, piece.To, false, n.jumps()))
}

// require keeps the points where z is above or below a value, and reports whether the box has any.
func (w *walk) require(z dyadicForm, at float64, above, strict bool) bool {
	sign := -1.0
	if above {
		sign = 1
	}
	form := w.constant(-sign*at).add(sign, z)
	least, most, term := dyadic().Set(&form[0]), dyadic().Set(&form[0]), dyadic()
	varies := false
	for i, lo := range w.lo {
		a, hi := &form[1+i], w.hi[i]
		if a.Sign() == 0 {
			continue
		}
		if varies = varies || w.choice[i] < 0; a.Sign() < 0 {
			lo, hi = hi, lo
		}
		least.Add(least, term.Mul(a, big.NewFloat(lo)))
		most.Add(most, term.Mul(a, big.NewFloat(hi)))
	}
	strict = strict || w.slopes && varies
	holds := func(v *big.Float) bool { return v.Sign() > 0 || v.Sign() == 0 && !strict }
	if !holds(least) && holds(most) {
		w.constrain(lp.Constraint{Form: form.rational(), Strict: strict})
	}
	return holds(most)
}
