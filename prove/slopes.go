package prove

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// slopes measures a goal as sign times the slope of its output by its input, or if its input is
// wholeJacobian as a norm of all the slopes by free inputs. A goal that decides asks for two points
// between which sign·output rises.
type slopes struct{ norm Norm }

const wholeJacobian = -1

func (p *plan) addSlopes(g *bound.Graph, s *space, norm Norm, goals ...goal) {
	m := slopes{norm}
	problem := &problem{Problem: bound.NewProblem(g, s.Domain, true), space: s, measure: m, goals: goals}
	jacobian := g.Slopes(s.Domain)
	for i := range goals {
		goals[i].ceiling = m.score(problem, &goals[i], jacobian).Hi
	}
	p.problems = append(p.problems, problem)
}

// score holds a goal, given the Jacobian by rows.
func (m slopes) score(p *problem, g *goal, jacobian []interval.Interval) interval.Interval {
	d := len(p.space.lo)
	if g.input != wholeJacobian {
		return jacobian[g.outputs[0]*d+g.input].Scale(g.sign)
	}
	jacobian = p.space.withoutWalls(jacobian)
	free := make([][]interval.Interval, 0, len(jacobian)/d)
	for row := range slices.Chunk(jacobian, d) {
		if len(p.space.free) < d {
			kept := make([]interval.Interval, len(p.space.free))
			for j, i := range p.space.free {
				kept[j] = row[i]
			}
			row = kept
		}
		free = append(free, row)
	}
	return m.norm.enclose(free)
}

// withoutWalls returns the rows of a Jacobian that a claim is about.
func (s *space) withoutWalls(jacobian []interval.Interval) []interval.Interval {
	return jacobian[:len(jacobian)-len(s.walls)*len(s.lo)]
}

// estimateAt returns a goal's estimate at a point, which is −∞ outside a wall.
func (m slopes) estimateAt(w *worker, g *goal, x []float64, jacobian []interval.Interval) float64 {
	if s := w.problem.space; s.walls != nil && !s.seemsWithin(w.tracer.Values(x)) {
		return math.Inf(-1)
	}
	return m.score(w.problem, g, jacobian).Lo
}

// plainJacobian is in plain floats, although its type says otherwise.
func plainJacobian(w *worker, x []float64) (jacobian []interval.Interval) {
	for k := range w.tracer.Values(x) {
		for _, slope := range w.tracer.Gradient(times(1, k)) {
			if slope-slope != 0 {
				slope = 0
			}
			jacobian = append(jacobian, interval.Point(slope))
		}
	}
	return jacobian
}

func (m slopes) estimate(w *worker, x, values []float64) {
	jacobian := plainJacobian(w, x)
	for k := range values {
		values[k] = m.estimateAt(w, &w.problem.goals[k], x, jacobian)
	}
}

// climb takes random steps, since a piecewise constant slope has no gradient to follow.
func (m slopes) climb(w *worker, g *goal, x []float64, steps int) float64 {
	s, random := w.problem.space, rand.New(&w.source)
	best, next := m.estimateAt(w, g, x, plainJacobian(w, x)), slices.Clone(x)
	for step := 0; step < steps && w.ctx.Err() == nil; step++ {
		stride := math.Ldexp(1, -2-random.IntN(6))
		for _, i := range s.free {
			next[i] = x[i] + stride*s.width(i)*random.NormFloat64()
		}
		if value := m.estimateAt(w, g, next, plainJacobian(w, s.snap(next))); value >= best {
			best = value
			copy(x, next)
		}
	}
	return best
}

func (m slopes) offer(w *worker, g *goal, x []float64) {
	if w.enclosed == nil || w.enclosedFor != w.problem || !slices.Equal(w.enclosedAt, x) {
		w.enclosed, w.enclosedFor, w.enclosedAt = w.tracer.EncloseJacobian(x), w.problem, append(w.enclosedAt[:0], x...)
	}
	value := m.score(w.problem, g, w.enclosed)
	switch {
	case w.targets[g.target].decides:
		if value.Hi > 0 {
			offerRiseNear(w, g, x)
		}
	case value.Lo > w.best[g.target].Load() && w.isClear(x):
		w.recordAt(g, w.problem.space.lift(x), value.Lo, false)
	}
}

func (m slopes) tighten(w *worker, claims []claim) {
	const tryOneIn = 16
	b, p := &w.bounder, w.problem
	centre := b.Centre()
	if centre == nil {
		for i := range claims {
			claims[i].Bound = math.Inf(-1)
		}
		return
	}
	w.hint = append(w.hint[:0], centre...)
	jacobian, promising := b.Jacobian(), !p.Graph().Linear || w.source.Uint64()%tryOneIn == 0
	var signed []interval.Interval
	for i := range claims {
		c, g := &claims[i], w.goalOf(claims[i])
		value := m.score(p, g, jacobian)
		// A slope that only rounding keeps from closing is likely 0, which exact signs can show.
		if level := w.level(g); value.Hi > level && math.Abs(level) < 0x1p-500 && (value.Hi < 0x1p-30*largest(jacobian) || value.Width() < 0x1p-30) {
			if signed == nil {
				signed = b.SignedJacobian()
			}
			value.Hi = min(value.Hi, m.score(p, g, signed).Hi)
		}
		c.Bound, promising = min(c.Bound, value.Hi), promising || value.Lo > w.aim(g).wanted
		if !p.Graph().Linear && !w.closes(g, c.Bound) {
			c.Bound = min(c.Bound, m.byLines(w, g, jacobian))
		}
	}
	if !promising || !slices.ContainsFunc(claims, func(c claim) bool { return c.Bound > w.aim(w.goalOf(c)).wanted }) {
		return
	}
	x := w.snapped(b.Inside())
	plain := plainJacobian(w, x)
	for _, c := range claims {
		if g := w.goalOf(c); !w.refuted && m.score(p, g, plain).Lo > w.aim(g).wanted {
			m.offer(w, g, x)
		}
	}
}

func largest(entries []interval.Interval) (size float64) {
	for _, entry := range entries {
		size = max(size, entry.Mag())
	}
	return size
}

func (m slopes) onRegion(w *worker, g *goal, region bound.Region, trusted bool) (float64, error) {
	s := w.problem.space
	var jacobian []interval.Interval
	for _, form := range region.Outputs {
		for _, slope := range form[1:] {
			jacobian = append(jacobian, interval.FromRat(slope))
		}
	}
	value := m.score(w.problem, g, jacobian)
	if w.closes(g, value.Hi) {
		return value.Hi, nil
	}
	point, err := region.Inside, error(nil)
	if !s.holds(point) {
		if point, err = s.within(region.Program).Inside(w.ctx); point == nil {
			return value.Hi, err
		}
	}
	switch m.offer(w, g, s.snap(lp.Nearest(point))); {
	case w.refuted || w.closes(g, value.Hi) || !trusted:
	case w.targets[g.target].decides:
		offerRiseAround(w, g, point)
	default:
		w.recordAt(g, point, value.Lo, false)
	}
	return value.Hi, nil
}

// offerRiseNear looks along the goal's input, around x, for the two points between which
// sign·output rises most.
func offerRiseNear(w *worker, g *goal, x []float64) {
	s, i := w.problem.space, g.input
	at := slices.Clone(x)
	value := func(t float64) float64 {
		at[i] = t
		outputs := w.tracer.Values(at)
		if !s.seemsWithin(outputs) {
			return math.NaN()
		}
		return g.sign * outputs[g.outputs[0]]
	}
	stops := []float64{x[i]}
	for step := s.width(i); step > 0 && len(stops) < 120; step /= 2 {
		stops = append(stops, max(x[i]-step, s.lo[i], -math.MaxFloat64), min(x[i]+step, s.hi[i], math.MaxFloat64))
	}
	slices.Sort(stops)
	var from, to, lowestAt, rise float64
	lowest := math.Inf(1)
	for _, t := range slices.Compact(stops) {
		if v := value(t); v < lowest {
			lowest, lowestAt = v, t
		} else if v-lowest > rise {
			from, to, rise = lowestAt, t, v-lowest
		}
	}
	if rise > 0 {
		offerRise(w, g, s.lift(x), rational(from), rational(to))
	}
}

// offerRiseAround is offerRiseNear for a point inside a region that may be thinner than float64.
func offerRiseAround(w *worker, g *goal, point []*big.Rat) {
	s, i := w.problem.space, g.input
	step, shrink := rational(s.width(i)), rational(0x1p-16)
	for tries := 0; tries < 256 && !w.refuted && w.ctx.Err() == nil; tries++ {
		from, to := new(big.Rat).Sub(point[i], step), new(big.Rat).Add(point[i], step)
		if lo := rational(s.lo[i]); lo != nil && from.Cmp(lo) < 0 {
			from = lo
		}
		if hi := rational(s.hi[i]); hi != nil && to.Cmp(hi) > 0 {
			to = hi
		}
		offerRise(w, g, point, from, to)
		step.Mul(step, shrink)
	}
}

// offerRise refutes if sign·output is certainly greater with the goal's input at to than at from.
func offerRise(w *worker, g *goal, point []*big.Rat, from, to *big.Rat) {
	var ends [2]witness
	var outputs [2]bound.Value
	for k, t := range []*big.Rat{from, to} {
		point := slices.Clone(point)
		point[g.input] = t
		if !w.admits(point) {
			return
		}
		ends[k], outputs[k] = w.problem.space.witness(point), w.problem.Graph().Replay(point)[g.outputs[0]]
		if g.sign < 0 {
			outputs[k] = outputs[k].Neg()
		}
	}
	if outputs[1].Exceeds(outputs[0]) {
		w.record(g, witness{
			Value: outputs[1].Sub(outputs[0].Interval).Lo, Row: ends[0].Row, Second: ends[1].Row,
			Refutes: true, Rounded: ends[0].Rounded || ends[1].Rounded,
		})
	}
}
