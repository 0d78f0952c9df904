package prove

import (
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// values measures a goal as outer(the least of sign·output, over its outputs). Only a goal that
// decides has several outputs, and then its sign is 1 and its threshold 0.
type values struct{}

func (g *goal) least(outputs []float64) (value float64, output int) {
	value, output = g.sign*outputs[g.outputs[0]], g.outputs[0]
	for _, k := range g.outputs[1:] {
		if outputs[k] < value {
			value, output = outputs[k], k
		}
	}
	return value, output
}

func (values) estimate(w *worker, x, values []float64) {
	outputs := w.tracer.Values(x)
	for k := range values {
		values[k], _ = w.problem.goals[k].least(outputs)
		if !w.problem.space.seemsWithin(outputs) {
			values[k] = math.Inf(-1)
		}
	}
}

// climb gives each coordinate a stride that grows while its slope keeps its sign.
func (values) climb(w *worker, g *goal, x []float64, steps int) float64 {
	s := w.problem.space
	if s.ball != nil {
		return w.climbInBall(g, x, steps)
	}
	if s.walls != nil {
		return w.climbWithin(g, x, steps)
	}
	at, strides := slices.Clone(x), make([]float64, len(x))
	best := math.Inf(-1)
	for step := 0; ; step++ {
		value, output := g.least(w.tracer.Values(at))
		if value > best && !math.IsInf(value, 1) {
			best = value
			copy(x, at)
		}
		if step == steps || w.ctx.Err() != nil {
			return best
		}
		gradient, moved := w.tracer.Gradient(times(g.sign, output)), false
		for _, i := range s.free {
			switch slope := gradient[i]; {
			case !(slope > 0 || slope < 0):
				continue
			case strides[i] == 0:
				strides[i] = math.Copysign(s.width(i)/16, slope)
			case slope > 0 == (strides[i] > 0):
				strides[i] = math.Copysign(min(1.3*math.Abs(strides[i]), s.width(i)), slope)
			default:
				strides[i] *= -0.5
			}
			next := min(max(at[i]+strides[i], s.lo[i], -math.MaxFloat64), s.hi[i], math.MaxFloat64)
			at[i], moved = next, moved || next != at[i]
		}
		if !moved {
			return best
		}
	}
}

func (v values) offer(w *worker, g *goal, x []float64) {
	// An exact value reads better than the end of an enclosure, if it is cheap.
	const cheapWeights = 100_000
	graph, s, t := w.problem.Graph(), w.problem.space, w.targets[g.target]
	enclosures := w.tracer.Enclose(x)
	least := enclosures[g.outputs[0]].Scale(g.sign)
	for _, k := range g.outputs[1:] {
		least = least.Min(enclosures[k])
	}
	switch value := g.outer.Enclose(least); {
	case t.decides && value.Hi >= t.threshold:
		if w.describe != nil && v.offerFloat32(w, g, x) {
			return
		}
		v.replay(w, g, s.lift(x))
	case value.Hi <= w.best[g.target].Load():
	case s.equations != nil, !t.decides && graph.Linear && graph.Weights <= cheapWeights:
		v.replay(w, g, s.lift(x))
	default:
		w.recordAt(g, s.lift(x), value.Lo, false)
	}
}

// offerFloat32 offers a point near x that is clear of the threshold and is made of float32s, so that
// a float32 evaluator is likely to agree. It reports whether that refuted.
func (v values) offerFloat32(w *worker, g *goal, x []float64) bool {
	s := w.problem.space
	x = slices.Clone(x)
	v.climb(w, g, x, 24)
	for i, value := range x {
		narrow := float32(value)
		if float64(narrow) < s.lo[i] {
			narrow = math.Nextafter32(narrow, math.MaxFloat32)
		} else if float64(narrow) > s.hi[i] {
			narrow = math.Nextafter32(narrow, -math.MaxFloat32)
		}
		x[i] = float64(narrow)
	}
	v.replay(w, g, s.lift(s.snap(x)))
	return w.refuted
}

// replay offers a point of the space in exact arithmetic.
func (values) replay(w *worker, g *goal, point []*big.Rat) {
	outputs, t := w.problem.Graph().Replay(point), w.targets[g.target]
	least, refutes := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(1)}, t.decides
	for i, k := range g.outputs {
		value := outputs[k]
		if g.sign < 0 {
			value = value.Neg()
		}
		least, refutes = least.Min(value.Interval), refutes && value.Reaches(t.threshold, g.strict[i])
	}
	w.recordAt(g, point, g.outer.Enclose(least).Lo, refutes)
}

func (v values) tighten(w *worker, claims []claim) {
	b, worst := &w.bounder, math.Inf(-1)
	for i := range claims {
		if i > 0 && w.ctx.Err() != nil {
			return
		}
		c, g := &claims[i], w.goalOf(claims[i])
		aim := w.aim(g)
		inner := w.upper(g, aim)
		w.scribe.noteBound(int(c.Goal), inner)
		if c.Bound = min(c.Bound, g.outer.Upper(inner)); inner > aim.wanted {
			v.try(w, g, aim.wanted)
		}
		if w.refuted {
			return
		}
		if i == 0 { // A cell can reopen if another thread changes the span, and then needs a hint.
			w.hint = append(w.hint[:0], b.Point()...)
		}
		if !w.closes(g, c.Bound) {
			b.Blame()
			w.floor = aim.floor
			if excess := c.Bound - aim.level; !(excess <= worst) {
				worst, w.hint = excess, append(w.hint[:0], b.Point()...)
			}
		}
	}
}

// upper bounds a goal on the entered cell, before its outer function.
func (w *worker) upper(g *goal, aim aim) float64 {
	if len(g.outputs) == 1 {
		return w.bounder.Upper(g.outputs[0], g.sign, aim.innerFloor)
	}
	return w.bounder.Margin(g.outputs)
}

// try looks for a witness where the last bound was attained. Now and then it climbs from there.
func (v values) try(w *worker, g *goal, wanted float64) {
	const climbOneIn, steps, stepsBack = 64, 12, 3
	x := w.snapped(w.bounder.Point())
	value, _ := g.least(w.bounder.Estimate(x))
	if value > wanted {
		value, _ = g.least(w.tracer.Values(x))
	}
	if value > wanted && w.problem.space.walls != nil { // The point is likely just outside one.
		value = v.climb(w, g, x, stepsBack)
	}
	if (value > wanted || w.source.Uint64()%climbOneIn == 0) && v.climb(w, g, x, steps) > wanted {
		v.offer(w, g, x)
	}
}

func (v values) onRegion(w *worker, g *goal, region bound.Region, trusted bool) (float64, error) {
	s, t := w.problem.space, w.targets[g.target]
	// reaching is the part of a polyhedron where the goal reaches a value, before its outer function.
	reaching := func(p lp.Program, value float64) lp.Program {
		p.Constraints = slices.Clip(p.Constraints)
		for i, k := range g.outputs {
			form := scaled(g.sign, region.Outputs[k])
			form[0].Sub(form[0], rational(value))
			p.Constraints = append(p.Constraints, lp.Constraint{Form: form, Strict: t.decides && g.strict[i]})
		}
		return p
	}
	offerInside := func(p lp.Program) (bool, error) {
		point, err := p.Inside(w.ctx)
		if point != nil {
			v.offerExact(w, g, point)
		}
		return point != nil, err
	}
	if t.decides {
		if w.describe != nil {
			if err := v.offerClear(w, g, reaching(s.within(region.Program), t.threshold)); w.refuted || err != nil {
				return math.Inf(1), err
			}
		}
		reached, err := offerInside(reaching(s.within(region.Program), t.threshold))
		if !reached && err == nil && !s.exactEnds && len(s.ends) > 0 {
			var point []*big.Rat
			point, err = reaching(region.Program, t.threshold).Inside(w.ctx)
			reached = point != nil
		}
		switch {
		case reached:
			return math.Inf(1), err
		case slices.Contains(g.strict, false):
			return interval.NextDown(t.threshold), err // It stands for any value below.
		}
		return t.threshold, err
	}
	optimum, err := region.Maximize(w.ctx, scaled(g.sign, region.Outputs[g.outputs[0]]))
	if err != nil {
		return 0, err
	}
	greatest := g.outer.Upper(math.Inf(1))
	if !optimum.Unbounded {
		greatest = g.outer.Upper(interval.FromRat(optimum.Value).Hi)
	} else if math.IsInf(greatest, 1) {
		if trusted {
			w.best[g.target].Raise(greatest)
		}
		return greatest, nil
	}
	if !optimum.Unbounded && greatest > w.best[g.target].Load() && s.holds(optimum.Point) {
		v.offerExact(w, g, optimum.Point)
	}
	// The supremum may lie on a wall that is not part of the region, or infinitely far away.
	gap, _ := w.gap(g.target)
	top := min(greatest, math.MaxFloat64) // An optimum past float64 is rounded up to infinity.
	near := g.outer.Invert(interval.NextDown(top - max(gap/4, 0x1p-50*math.Abs(top))))
	if !w.closes(g, greatest) && !math.IsInf(near, 0) {
		_, err = offerInside(reaching(s.within(region.Program), near))
	}
	return greatest, err
}

// offerClear offers a point of a polyhedron that meets the goal's conditions, which are its last
// constraints, with room to spare. A vertex meets them exactly, and in floats perhaps not at all.
func (v values) offerClear(w *worker, g *goal, p lp.Program) error {
	const roomShare = 0x1p-10 // of a condition's constant
	p.Constraints = slices.Clone(p.Constraints)
	for i := range p.Constraints {
		c := &p.Constraints[i]
		if c.Strict = i >= len(p.Constraints)-len(g.outputs); c.Strict {
			constant, _ := c.Form[0].Float64()
			scale := rational(1 / min(max(roomShare*math.Abs(constant), 1), 0x1p1000))
			c.Form = slices.Clone(c.Form)
			for j, a := range c.Form {
				c.Form[j] = new(big.Rat).Mul(a, scale)
			}
		}
	}
	point, err := p.Inside(w.ctx)
	if point != nil {
		v.offer(w, g, w.problem.space.snap(lp.Nearest(point)))
	}
	return err
}

// offerExact offers the float64 nearest a point, and then the point itself if that does better.
func (v values) offerExact(w *worker, g *goal, point []*big.Rat) {
	const stepsBack = 6
	s := w.problem.space
	x := s.snap(lp.Nearest(point))
	v.replay(w, g, s.lift(x))
	if !w.refuted && s.walls != nil { // Rounding may have taken it across one.
		v.climb(w, g, x, stepsBack)
		v.replay(w, g, s.lift(x))
	}
	if w.refuted {
		return
	}
	value := w.problem.Graph().Replay(point)[g.outputs[0]].Scale(g.sign)
	if w.targets[g.target].decides || !w.closes(g, g.outer.Enclose(value).Hi) {
		v.replay(w, g, point)
	}
}

func scaled(sign float64, form []*big.Rat) []*big.Rat {
	result := make([]*big.Rat, len(form))
	for i, c := range form {
		if result[i] = new(big.Rat).Set(c); sign < 0 {
			result[i].Neg(c)
		}
	}
	return result
}
