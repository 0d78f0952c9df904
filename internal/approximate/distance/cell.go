package distance

import (
	"cmp"
	"math"

	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// cell is a part of the box, with a bound on the objective there and the way to split it.
// Its exported fields go into checkpoints.
type cell struct {
	Sides    []interval.Interval
	Bound    float64
	Depth    int
	Examined bool // Until then its bound is its parent's.
	Axis     int  // −1 if it is too small to split
	At       float64

	rest *remnant
}

// isBefore takes the larger of two cells with equal bounds first, so that no branch is starved.
func (c *cell) isBefore(other *cell) bool {
	return c.Bound > other.Bound || c.Bound == other.Bound && c.Depth < other.Depth
}

// appendParts appends new cells that cover the cell and are yet to be examined.
// The cell itself stays as it is, since a checkpoint may be reading it.
func (c *cell) appendParts(parts []*cell) []*cell {
	if !c.Examined {
		again := *c
		return append(parts, &again)
	}
	for _, sides := range halves(c.Sides, c.Axis, c.At) {
		parts = append(parts, &cell{Sides: sides, Bound: c.Bound, Depth: c.Depth + 1, rest: c.rest})
	}
	return parts
}

// lead is where the objective may be greatest in a cell.
type lead struct {
	point        []float64
	hoped, least float64 // estimates of its value there, without and with the model's error
}

// dismiss says that there is no such point.
func (l *lead) dismiss() { l.hoped, l.least = math.Inf(-1), math.Inf(-1) }

// examiner is one thread's means to bound the objective: the greatest of sign·(model − formula),
// over the outputs and the signs.
type examiner struct {
	*maximizer
	work                  *taylor.Work
	layers                scratch
	inputs, slots, errors []taylor.Model
	peak                  []float64
}

// enclose returns the candidates for the objective on a cell: for each output, one for each sign.
func (e *examiner) enclose(sides []interval.Interval, rest *remnant) ([]taylor.Model, formula.TroubleKind) {
	w := e.work
	e.inputs = e.frame.inputs(w, e.inputs[:0], sides)
	e.errors = e.errors[:0]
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
	c.Examined = true
	if e.whole != nil { // A root has no remnant yet, and a checkpoint keeps none.
		c.rest = e.net.line.narrow(cmp.Or(c.rest, e.whole), c.Sides[0])
	}
	candidates, trouble := e.enclose(c.Sides, c.rest)
	if trouble == formula.Undefined { // It is a sliver by which the box was rounded outward.
		c.Bound = math.Inf(-1)
		l.dismiss()
		return
	}
	worst := candidates[0]
	for _, m := range candidates[1:] {
		if m.Range.Hi > worst.Range.Hi {
			worst = m
		}
	}
	c.Bound = min(c.Bound, worst.Range.Hi)

	l.hoped = e.work.Peak(worst, e.peak)
	l.least = l.hoped - worst.Err
	l.point = l.point[:0]
	for _, side := range c.Sides {
		l.point = append(l.point, side.Mid())
	}
	for v, i := range e.frame.free {
		centre, radius := c.Sides[i].MidRad()
		x := min(max(centre+radius*e.peak[v], c.Sides[i].Lo), c.Sides[i].Hi)
		l.point[i] = min(max(x, e.Box[i].Min), e.Box[i].Max)
	}

	e.work.BlameCoupling(worst)
	c.Axis = e.axis(c)
	if c.rest != nil {
		c.At = e.net.line.cut(c.rest, c.Sides[0])
	} else if c.Axis >= 0 {
		c.At = c.Sides[c.Axis].Mid()
	}
}

// axis returns the side that is most to blame. Blame is only a guess, so the widest gets a turn too.
func (e *examiner) axis(c *cell) int {
	canSplit := func(i int) bool { side := c.Sides[i]; return side.Lo < side.Mid() && side.Mid() < side.Hi }
	axis, most := e.frame.widest(c.Sides, canSplit), 0.0
	const widestEvery = 4
	if c.Depth%widestEvery == widestEvery-1 {
		return axis
	}
	for v, i := range e.frame.free {
		if blame := e.work.Blame[v]; blame > most && blame <= math.MaxFloat64 && canSplit(i) {
			axis, most = i, blame
		}
	}
	return axis
}

// noisePerErr says when a gap is lost in rounding. At a point, a Taylor model's Err is rounding alone. The
// witness loses it once and the smallest cell's bound once more, and the rest is room for cells on which
// the rounding is larger. It decides only when a search ends, and never enters a bound.
const noisePerErr = 16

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
			b.Attained = least
			b.At = append([]float64{}, point...)
			b.Output = k / len(e.signs)
		}
		if m.Range.IsBounded() {
			b.Noise = max(b.Noise, noisePerErr*m.Err)
		}
	}
}
