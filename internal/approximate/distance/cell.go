package distance

import (
	"math"

	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// cell is a part of the box, with a bound on the objective there and the way to split it.
type cell struct {
	sides []interval.Interval
	rest  *remnant
	bound float64
	depth int
	axis  int // −1 if it is too small to split
	at    float64
}

// lead is where the objective may be greatest in a cell.
type lead struct {
	point        []float64
	hoped, least float64 // estimates of its value there, without and with the model's error
}

// examiner is one thread's means to bound the objective: the greatest of sign·(model − formula),
// over the outputs and the signs.
type examiner struct {
	*search
	work                  *taylor.Work
	layers                scratch
	inputs, slots, errors []taylor.Model
	peak                  []float64
}

// enclose returns the candidates for the objective on a cell: for each output, one for each sign.
func (e *examiner) enclose(sides []interval.Interval, rest *remnant) ([]taylor.Model, formula.TroubleKind) {
	w := e.work
	e.inputs, e.errors = e.frame.inputs(w, e.inputs[:0], sides), e.errors[:0]
	truths, slots, trouble := e.Formula.Models(w, e.inputs, e.slots)
	e.slots = slots
	var outputs []taylor.Model
	if e.net != nil {
		outputs = e.net.outputs(w, &e.layers, e.inputs, rest)
	}
	for o, truth := range truths {
		if e.Outputs != nil {
			o = e.Outputs[o]
		}
		difference := w.Affine(truth, -1, 0)
		if e.net != nil {
			difference = w.Sub(outputs[o], truth)
		}
		for _, sign := range e.signs {
			e.errors = append(e.errors, w.Affine(difference, sign, 0))
		}
	}
	return e.errors, trouble.Kind
}

// examine lowers a cell's bound, settles how to split it, and finds its lead.
func (e *examiner) examine(c *cell, l *lead) {
	if c.rest != nil {
		c.rest = e.net.line.narrow(c.rest, c.sides[0])
	}
	candidates, trouble := e.enclose(c.sides, c.rest)
	if trouble == formula.Undefined { // It is a sliver by which the box was rounded outward.
		c.bound, l.hoped, l.least = math.Inf(-1), math.Inf(-1), math.Inf(-1)
		return
	}
	worst := candidates[0]
	for _, m := range candidates[1:] {
		if m.Range.Hi > worst.Range.Hi {
			worst = m
		}
	}
	c.bound = min(c.bound, worst.Range.Hi)

	l.hoped = e.work.Peak(worst, e.peak)
	l.least, l.point = l.hoped-worst.Err, l.point[:0]
	for _, side := range c.sides {
		l.point = append(l.point, side.Mid())
	}
	for v, i := range e.frame.free {
		centre, radius := c.sides[i].MidRad()
		x := min(max(centre+radius*e.peak[v], c.sides[i].Lo), c.sides[i].Hi)
		l.point[i] = min(max(x, e.Box[i].Min), e.Box[i].Max)
	}

	e.work.BlameCoupling(worst)
	if c.axis = e.axis(c); c.rest != nil {
		c.at = e.net.line.cut(c.rest, c.sides[0])
	} else if c.axis >= 0 {
		c.at = c.sides[c.axis].Mid()
	}
}

// axis returns the side that is most to blame. Blame is only a guess, so the widest gets a turn too.
func (e *examiner) axis(c *cell) int {
	canSplit := func(i int) bool { side := c.sides[i]; return side.Lo < side.Mid() && side.Mid() < side.Hi }
	axis, most := e.frame.widest(c.sides, canSplit), 0.0
	if c.depth%4 == 3 {
		return axis
	}
	for v, i := range e.frame.free {
		if blame := e.work.Blame[v]; blame > most && blame <= math.MaxFloat64 && canSplit(i) {
			axis, most = i, blame
		}
	}
	return axis
}

// witness raises the bound's attained value if a point of the box proves a greater one.
func (e *examiner) witness(b *Bound, point []float64, rest *remnant) {
	sides := make([]interval.Interval, len(point))
	for i, x := range point {
		sides[i] = interval.Point(x)
	}
	candidates, trouble := e.enclose(sides, rest)
	if trouble != formula.Sound {
		return
	}
	for k, m := range candidates {
		least := m.Range.Lo
		if len(e.signs) == 2 {
			least = m.Range.Mig()
		}
		if least > b.Attained || b.At == nil {
			b.Attained, b.At, b.Output = least, append([]float64{}, point...), k/len(e.signs)
		}
		if m.Range.IsBounded() {
			b.Noise = max(b.Noise, 16*m.Err)
		}
	}
}
