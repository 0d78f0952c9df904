package region

import (
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica/internal/num/lp"
)

// program asks linear programs about the cell that some of a walker's walls leave of the box.
//
// The float solver sees each wall moved a little inwards, so that its optimum can be checked to lie
// in the cell. Its multipliers, checked too, show that there is no such point. What neither check
// settles goes to exact arithmetic.
//
// An unbounded cell is taken as a cone, whose homogeneous coordinates the solver can keep in a box.
type program struct {
	w      *walker
	solver lp.Solver
	walls  []int // of the solver's cuts
	tight  []int // the walls that have multipliers
	cone   cone
	form   []float64
	point  []float64
	exacts int // counts the slow path
}

// inset is how far a wall is moved, beyond its error. It is well above the solver's tolerance.
const inset = 0x1p-30

// moved bounds how far the solver's wall is from the true one: by the inset and twice the wall's error,
// as [program.add] moves it, by that error once more, and by the rounding of a constant of about 1.
func (w *wall) moved() float64 {
	const moveRounding = 4 * roundoff
	return inset + 3*w.err + moveRounding
}

func newProgram(w *walker) *program {
	p := &program{w: w, form: make([]float64, len(w.scratch)+oneIf(!w.bounded)), point: make([]float64, len(w.scratch))}
	p.solver.Reset(w.solverBox())
	for _, index := range w.cutSides() {
		p.add(index)
	}
	return p
}

func (w *walker) solverBox() (lo, hi []float64) {
	lo = slices.Repeat([]float64{-1}, len(w.axes))
	hi = slices.Repeat([]float64{1}, len(w.axes))
	if w.bounded {
		return lo, hi
	}
	return slices.Insert(lo, 0, inset), append(hi, 1)
}

// finiteSides returns the walls that are sides of the box, but for those at infinity.
func (w *walker) finiteSides() (sides []int) {
	for index := range 2 * len(w.axes) {
		if !w.walls[index].far {
			sides = append(sides, index)
		}
	}
	return sides
}

// cutSides returns the sides that the solver's own box does not stand for.
func (w *walker) cutSides() []int {
	if w.bounded {
		return nil
	}
	return w.finiteSides()
}

// load sets p.form to a row times sign, as the solver reads it.
func (p *program) load(row []float64, sign float64) []float64 {
	p.form[0] = 0
	slopes := p.form[len(p.form)-len(p.point):]
	for c := range slopes {
		slopes[c] = sign * row[c]
	}
	return p.form
}

func (p *program) add(index int) {
	wall := &p.w.walls[index]
	form := p.load(wall.row, wall.sign)
	form[0] -= inset + 2*wall.err
	p.solver.Cut(form)
	p.walls = append(p.walls, index)
}

func (p *program) truncate(walls int) {
	p.solver.Truncate(walls)
	p.walls = p.walls[:walls]
}

// reaches reports whether a test takes the given sign somewhere in the cell, which is not empty.
// It may also return a view of such a point.
func (p *program) reaches(t *test, sign float64) (found bool, at []float64) {
	if t.err == 0 {
		return false, nil
	}
	p.w.failed = p.w.ctx.Err() != nil
	if p.w.failed {
		return false, nil
	}
	if !(t.err < huge && t.size < huge) {
		return p.reachesExactly(t, sign, nil), nil
	}
	enough := math.Inf(-1)
	if p.w.bounded {
		const clearly = 0x1p-16 // far above what moving the walls back takes away, unless the multipliers are huge
		enough = -clearly * t.size
	}
	bound := p.solver.Maximize(p.load(t.row, sign), enough)
	if p.w.bounded && !math.IsInf(bound, 0) {
		// The bound is on the test plus multiples of the moved walls. This moves them back.
		allowance := t.err
		for _, dual := range p.solver.Duals() {
			allowance += dual.Weight * p.w.walls[p.walls[dual.Cut]].moved()
		}
		if bound+slack*allowance < 0 {
			return false, nil
		}
	}
	p.w.homogeneous(p.point, p.solver.Point())
	if float64(p.w.sureSign(t, p.point)) == sign && p.w.surelyInside(p.walls, p.point) {
		return true, p.point
	}
	p.tight = p.tight[:0]
	for _, dual := range p.solver.Duals() {
		p.tight = append(p.tight, p.walls[dual.Cut])
	}
	return !p.coneExcludes(t, sign) && p.reachesExactly(t, sign, p.tight), nil
}

// homogeneous reads a solver's point into dst, and holds it within the solver's box.
func (w *walker) homogeneous(dst, x []float64) {
	dst[0] = 1
	copy(dst[oneIf(w.bounded):], x)
	for c, v := range dst {
		if v > 1 {
			dst[c] = 1
		} else if v < -1 {
			dst[c] = -1
		}
	}
	dst[0] = max(dst[0], inset)
}

// value returns a row's value at a point with no coordinate beyond ±1, and a bound on its error.
func value(row, at []float64, size, err float64) (v, margin float64) {
	row = row[:len(at)]
	for c, x := range at {
		v += row[c] * x
	}
	return v, slack * (err + float64(len(at)+1)*roundoff*size)
}

// sureSign returns the sign of a test at a point, or 0 if floats cannot tell.
func (w *walker) sureSign(t *test, at []float64) int {
	v, margin := value(t.row, at, t.size, t.err)
	return oneIf(v > margin) - oneIf(v < -margin)
}

func (w *walker) surelyInside(walls []int, at []float64) bool {
	for _, index := range walls {
		wall := &w.walls[index]
		if v, margin := value(wall.row, at, 1, wall.err); !(wall.sign*v > margin) {
			return false
		}
	}
	return true
}

// reachesExactly starts from the walls that are likely to matter, and adds those that prove to.
func (p *program) reachesExactly(t *test, sign float64, likely []int) bool {
	p.exacts++
	w := p.w
	exact := lp.Program{Dimension: len(w.axes), Constraints: []lp.Constraint{positive(whole(w.exactTest(t)), sign)}}
	others := p.walls
	if w.bounded {
		others = append(w.finiteSides(), others...)
	}
	for {
		for _, index := range likely {
			exact.Constraints = append(exact.Constraints, positive(whole(w.exactWall(index)), w.walls[index].sign))
		}
		point, err := exact.Inside(w.ctx)
		w.failed = err != nil
		if point == nil {
			return false
		}
		at, _ := lp.Whole(append([]*big.Rat{big.NewRat(1, 1)}, point...))
		likely = likely[:0]
		for _, index := range others {
			if float64(w.exactWall(index).signAt(at)) != w.walls[index].sign {
				likely = append(likely, index)
			}
		}
		if len(likely) == 0 {
			return true
		}
	}
}

// whole returns a positive multiple of f that has integer coefficients.
func whole(f *form) *form { return &form{coef: f.coef} }

// positive returns the constraint that f times sign is above zero.
func positive(f *form, sign float64) lp.Constraint {
	values := f.rationals()
	if sign < 0 {
		for _, v := range values {
			v.Neg(v)
		}
	}
	return lp.Constraint{Form: values, Strict: true}
}

// facets returns the network's walls that bound the cell: those without which it would be larger.
func (p *program) facets() []int {
	w, others := p.w, newProgram(p.w)
	fixed := len(others.walls)
	facets := slices.Clone(p.walls[fixed:])
	for i := len(facets) - 2; i >= 0 && !w.failed; i-- { // The newest wall has just cut the cell.
		others.truncate(fixed)
		for j, index := range facets {
			if j != i {
				others.add(index)
			}
		}
		wall := &w.walls[facets[i]]
		if found, _ := others.reaches(wall.test, -wall.sign); !found {
			facets = slices.Delete(facets, i, i+1)
		}
	}
	return facets
}

// centre returns a point well inside the cell that has the given facets, in the user's units.
func (w *walker) centre(facets []int) []float64 {
	// The last variable is the least margin of any wall, which is made as large as it can be.
	lo, hi := w.solverBox()
	var solver lp.Solver
	solver.Reset(append(lo, 0), append(hi, 1))
	walls := append(w.cutSides(), facets...)
	form := make([]float64, len(lo)+2)
	at := make([]float64, len(w.scratch))
	margin := len(form) - 1
	form[margin] = -1
	if !w.bounded {
		form[1] = 1
		solver.Cut(form)
	}
	for _, index := range walls {
		for c := range at {
			form[margin-len(at)+c] = w.walls[index].sign * w.walls[index].row[c]
		}
		solver.Cut(form)
	}
	clear(form)
	form[margin] = 1
	solver.Maximize(form, math.Inf(-1))
	w.homogeneous(at, solver.Point()[:len(lo)])
	room := solver.Point()[len(lo)]
	for k := range at[1:] {
		at[k+1] *= 1 - room/2 // This leaves the faces of the box, and keeps half of the margin.
	}
	if room > inset && w.surelyInside(walls, at) {
		for k := range at[1:] {
			at[k+1] /= at[0]
		}
		return w.userPoint(at[1:])
	}
	exact := lp.Program{Dimension: len(w.axes)}
	for _, index := range append(w.finiteSides(), facets...) {
		exact.Constraints = append(exact.Constraints, positive(w.exactWall(index).shrunk(), w.walls[index].sign))
	}
	point, err := exact.Inside(w.ctx)
	w.failed = err != nil
	return lp.Nearest(w.exactUserPoint(point))
}
