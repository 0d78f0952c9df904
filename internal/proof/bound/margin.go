package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// objective is what the last call to Upper or Margin found.
type objective struct {
	cuts         []float64 // forms that are ≥ 0 at every point that is still of interest
	coefficients []float64 // by unit, in the best form
	point        []float64

	blamed     int // how many bounds the next split aims at
	blamedCuts []float64

	sum                  []Term
	form, values, lo, hi []float64
	joint                lp.Solver
}

// Upper bounds sign·output on the cell. It tries no harder once the bound is below level.
func (b *Bounder) Upper(output int, sign, level float64) float64 {
	o := &b.objective
	o.cuts = o.cuts[:0]
	plain := b.upper(append(o.sum[:0], Term{output, sign}), level, b.tuningSteps())
	if len(b.conditions) == 0 {
		return plain
	}
	return b.upperWithConditions(Term{output, sign}, level, plain)
}

// Margin is negative only if no point of the cell makes all the given outputs at least 0.
// Otherwise it estimates from above how far they can all exceed 0.
func (b *Bounder) Margin(outputs []int) float64 {
	if len(outputs) == 1 {
		return b.Upper(outputs[0], 1, 0)
	}
	o := &b.objective
	o.cuts = o.cuts[:0]
	margin, least := math.Inf(1), outputs[0]
	for _, output := range outputs {
		o.sum = append(o.sum[:0], Term{output, 1})
		if one := b.upper(o.sum, 0, 0); one < margin {
			margin, least = one, output
		}
		if margin < 0 {
			return margin
		}
	}
	if b.cell.system == nil || margin > lp.MaxSize {
		return margin
	}
	if margin = min(margin, b.mix(outputs, margin)); margin < 0 {
		return margin
	}
	if len(o.sum) == 0 {
		o.sum = append(o.sum, Term{least, 1})
	}
	// A mixture is bounded better than its parts, since their units cancel.
	margin = min(margin, b.upper(o.sum, 0, b.tuningSteps()))
	copy(o.point, o.joint.Point())
	return margin
}

// mix maximises the least of the outputs' forms, as one more coordinate, and sets the objective's
// sum to the mixture of outputs that limits it.
func (b *Bounder) mix(outputs []int, most float64) float64 {
	o, d := &b.objective, len(b.cell.lo)
	o.lo, o.hi = append(append(o.lo[:0], b.cell.lo...), 0), append(append(o.hi[:0], b.cell.hi...), 2*most)
	o.joint.Reset(o.lo, o.hi)
	form := resize(&o.form, d+2)
	for k := range outputs {
		copy(form, o.cuts[k*(1+d):][:1+d])
		form[1+d] = -1
		o.joint.Cut(form)
	}
	form[1+d] = 0
	for k := range b.cuts {
		copy(form, b.lp.Form(k))
		o.joint.Cut(form)
	}
	clear(form)
	form[1+d] = 1
	margin := o.joint.Maximize(form, math.Inf(-1))
	if b.Log != nil && margin < 0 {
		b.noteMixed()
	}
	o.sum = o.sum[:0]
	for _, dual := range o.joint.Duals() {
		if dual.Cut < len(outputs) {
			o.sum = append(o.sum, Term{outputs[dual.Cut], dual.Weight})
		}
	}
	return margin
}

func (b *Bounder) tuningSteps() int {
	if b.few {
		return 4
	}
	return 10
}

// upper bounds a sum of outputs, and notes the cut where it may reach level. Between tries it
// turns the lower line of each open ReLU against the point that attained the last bound.
func (b *Bounder) upper(sum []Term, level float64, steps int) float64 {
	c, o := &b.cell, &b.objective
	s, d := c.system, len(c.lo)
	if s == nil {
		if b.values == nil {
			_, b.values = b.g.intervals(c.lo, c.hi)
		}
		var total interval.Interval
		for _, t := range sum {
			total = total.Add(b.values[b.g.outputs[t.Node]].Scale(t.Weight))
		}
		o.point = append(o.point[:0], b.Centre()...)
		return total.Hi
	}
	outputs, at := s.outputs(), len(o.cuts)
	best, stride := math.Inf(1), 0.5
	for step := 0; ; step++ {
		form := resize(&o.form, outputs.width)
		clear(form)
		slack := 0.0
		for _, t := range sum {
			slack += math.Abs(t.Weight) * s.slack[outputs.first+t.Node]
			for j, entry := range outputs.row(t.Node) {
				form[j] += t.Weight * entry
			}
		}
		form[0] += slack*float64(len(sum)) + lp.Underflow
		b.substitute(len(s.levels)-1, form, 1)
		if bound := b.maximize(form[:1+d], level); bound < best || step == 0 {
			best = bound
			if b.Log != nil {
				b.noteAttempt(at/(1+d), sum, bound)
			}
			o.cuts = append(o.cuts[:at], form[:1+d]...)
			o.cuts[at] = interval.AddUp(form[0], -level)
			o.coefficients, o.point = append(o.coefficients[:0], form[1+d:]...), append(o.point[:0], b.lp.Point()...)
		}
		if best < level || step == steps || !b.turnLines(form[1+d:], stride) {
			return best
		}
		stride *= 0.6
	}
}

// turnLines takes a step against the gradient of the bound by the lower lines' slopes, and reports
// whether any moved.
func (b *Bounder) turnLines(coefficients []float64, stride float64) (moved bool) {
	c, s := &b.cell, b.cell.system
	values := resize(&b.objective.values, len(c.lo))
	copy(values, b.lp.Point())
	for _, l := range s.levels[:len(s.levels)-1] {
		for i := range l.count {
			u := l.first + i
			z, lines := evaluate(l.row(i), values[:l.width-1]), &b.lines[u]
			values = append(values, lines[side(coefficients[u])].at(z))
			if v := s.nodes[u]; coefficients[u] < 0 && c.phase[v] == open && b.g.nodes[v].f.Kind() == op.ReLU {
				slope := min(max(lines[below].slope+math.Copysign(stride, z), 0), 1)
				moved = moved || slope != lines[below].slope
				lines[below] = s.widen(u, line{slope, 0}, -1)
			}
		}
	}
	b.objective.values = values
	return moved
}

// Point returns a view of where the last bound was attained. It is only a hint.
func (b *Bounder) Point() []float64 { return b.objective.point }

// Estimate returns the outputs at a point of the cell, in plain floats. It costs far less than a
// [Tracer] does, but means nothing outside the cell.
func (b *Bounder) Estimate(x []float64) []float64 {
	c, s := &b.cell, b.cell.system
	if s == nil {
		return b.g.Tracer().Values(x)
	}
	values := resize(&b.objective.values, len(x))
	copy(values, x)
	for _, l := range s.levels {
		for i := range l.count {
			z := evaluate(l.row(i), values[:l.width-1])
			if u := l.first + i; u < len(s.nodes) {
				if v := s.nodes[u]; c.phase[v] == open {
					z = b.g.nodes[v].f.Value(z)
				} else {
					z = b.lines[u][above].at(z)
				}
			}
			values = append(values, z)
		}
	}
	b.objective.values = values
	return values[len(values)-len(b.g.outputs):]
}

// Blame makes the next split aim at the last bound too.
func (b *Bounder) Blame() {
	o := &b.objective
	if o.blamed++; b.cell.system == nil {
		return
	}
	o.blamedCuts = append(o.blamedCuts[:0], o.cuts...)
	b.logging.blamed, b.logging.attempts = b.logging.attempts, b.logging.blamed
	for u, c := range o.coefficients {
		b.weight[u] += math.Abs(c)
	}
	b.blameMissed()
}

// Restrict rules out of the cell the points that the only blamed bound shows to be of no interest:
// those below Upper's level, or those where one of Margin's outputs is negative. It reports
// whether it ruled out any.
func (b *Bounder) Restrict() bool {
	if b.objective.blamed != 1 || b.cell.system == nil || !b.few {
		return false
	}
	width := 1 + len(b.cell.lo)
	for k := range len(b.objective.blamedCuts) / width {
		cut := b.objective.blamedCuts[k*width:][:width]
		if !(math.Abs(cut[0]) < lp.MaxSize) {
			continue
		}
		if b.addCut(cut, true, false); b.Log != nil {
			b.logCut(&b.logging.blamed[k])
		}
	}
	return true
}
