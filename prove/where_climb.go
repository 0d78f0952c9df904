package prove

// This file looks for witnesses within conditions. Nothing here has to be right, since each one is confirmed.

import (
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica/internal/num/lp"
)

// clearance is the share of its size by which a step aims inside a wall, so that rounding cannot matter.
const clearance = 0x1p-34

// linearisation is a goal and the walls near a point, as forms in the step from there.
type linearisation struct {
	value float64
	goal  []float64
	walls [][]float64
	// shortfall is the least step, as a share of the box, that could reach every wall that is missed.
	shortfall float64
}

func (w *worker) linearise(g *goal, at []float64) linearisation {
	s, outputs := w.problem.space, w.tracer.Values(at)
	formOf := func(sign float64, output int) []float64 {
		return append([]float64{sign * outputs[output]}, w.tracer.Gradient(times(sign, output))...)
	}
	value, least := g.least(outputs)
	l := linearisation{value: value, goal: formOf(g.sign, least)}
	for k, output := range w.problem.Where() {
		form := formOf(1, output)
		size, reach := 0.0, 0.0
		for _, i := range s.free {
			size += math.Abs(form[1+i]) * (math.Abs(at[i]) + s.width(i))
			reach += math.Abs(form[1+i]) * s.width(i)
		}
		aim, least := clearance*size, clearance*size/2
		if s.walls[k].relation == Zero {
			aim, least = 0, -least
		}
		if !(form[0] >= least) {
			l.shortfall = max(l.shortfall, (aim-form[0])/reach)
		}
		form[0] -= aim
		l.walls = append(l.walls, form)
	}
	return l
}

// step returns the move of at most a share of the box that gains most within the walls, or nil if
// there is none.
func (l linearisation) step(solver *lp.Solver, s *space, at []float64, share float64) []float64 {
	lo, hi := make([]float64, len(at)), make([]float64, len(at))
	for _, i := range s.free {
		lo[i], hi[i] = max(s.lo[i]-at[i], -share*s.width(i)), min(s.hi[i]-at[i], share*s.width(i))
	}
	for _, form := range slices.Concat(l.walls, [][]float64{l.goal, lo, hi}) {
		if slices.ContainsFunc(form, func(a float64) bool { return !(math.Abs(a) < lp.MaxSize) }) {
			return nil
		}
	}
	solver.Reset(lo, hi)
	for _, form := range l.walls {
		solver.Cut(form)
	}
	if math.IsInf(solver.Maximize(l.goal, math.Inf(-1)), -1) {
		return nil
	}
	return solver.Point()
}

// climbWithin is sequential linear programming: from a point that misses a wall it takes the shortest
// step back, and from one that does not a step uphill. It returns −∞ if it never got within the walls.
func (w *worker) climbWithin(g *goal, x []float64, steps int) float64 {
	s, at := w.problem.space, slices.Clone(x)
	best, stride := math.Inf(-1), 1.0/16
	var solver lp.Solver
	for step := 0; ; step++ {
		l := w.linearise(g, at)
		share := 2 * l.shortfall
		if l.shortfall == 0 {
			if l.value > best && !math.IsInf(l.value, 1) {
				best, stride = l.value, min(1.5*stride, 1)
				copy(x, at)
			} else {
				stride /= 4
			}
			share = stride
		}
		if step == steps || w.ctx.Err() != nil || math.IsNaN(share) {
			return best
		}
		move := l.step(&solver, s, at, min(share, 1))
		for ; move == nil && share < 1; share *= 4 {
			move = l.step(&solver, s, at, min(4*share, 1))
		}
		if move == nil {
			return best
		}
		for _, i := range s.free {
			at[i] = min(max(at[i]+move[i], s.lo[i]), s.hi[i])
		}
	}
}

// solve moves an exact point onto the space's equations, each by the coordinate that has most room.
// The others are first rounded a little, so that with simple weights the result is a float64 too.
func (s *space) solve(x []float64, point []*big.Rat) {
	const keptBits = 44
	room := make([]float64, len(x))
	for _, i := range s.free {
		_, exponent := math.Frexp(max(math.Abs(x[i]), s.width(i)))
		rounded := math.Ldexp(math.Round(math.Ldexp(x[i], keptBits-exponent)), exponent-keptBits)
		room[i] = min(x[i]-s.lo[i], s.hi[i]-x[i], s.width(i)) + 0x1p-60*s.width(i)
		isNamed := slices.ContainsFunc(s.equations, func(form []*big.Rat) bool { return form[1+i].Sign() != 0 })
		if isNamed && s.lo[i] < min(rounded, x[i]) && max(rounded, x[i]) < s.hi[i] {
			point[i] = rational(rounded)
		}
	}
	forms, pivots := slices.Clone(s.equations), make([]int, len(s.equations))
	for k := range forms {
		pivots[k] = pivotOf(forms[k], room)
		for other := k + 1; pivots[k] >= 0 && other < len(forms); other++ {
			forms[other] = eliminate(forms[other], forms[k], pivots[k])
		}
	}
	for k, i := range slices.Backward(pivots) {
		if i >= 0 {
			excess := lp.Apply(forms[k], point)
			point[i] = excess.Sub(point[i], excess.Quo(excess, forms[k][1+i]))
		}
	}
}

// pivotOf returns the coordinate that can change a form most, or −1.
func pivotOf(form []*big.Rat, room []float64) int {
	pivot, most := -1, 0.0
	for i, weight := range lp.Nearest(form[1:]) {
		if change := math.Abs(weight) * room[i]; change > most {
			pivot, most = i, change
		}
	}
	return pivot
}

// eliminate returns a form less the multiple of another that clears one coordinate.
func eliminate(form, by []*big.Rat, coordinate int) []*big.Rat {
	factor := new(big.Rat).Quo(form[1+coordinate], by[1+coordinate])
	result := make([]*big.Rat, len(form))
	for j := range form {
		result[j] = new(big.Rat).Mul(factor, by[j])
		result[j].Sub(form[j], result[j])
	}
	return result
}
