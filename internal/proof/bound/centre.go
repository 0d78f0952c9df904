package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Centre returns a view of a point near the middle of the cell, or nil if the cell proves empty.
// Where that is cheap, it first shrinks the cell's box to fit.
func (b *Bounder) Centre() []float64 {
	c := &b.cell
	centre := resize(&b.centre, len(c.lo))
	if b.hasCentre {
		return centre
	}
	for i, lo := range c.lo {
		centre[i] = interval.Interval{Lo: lo, Hi: c.hi[i]}.Mid()
	}
	if c.system != nil && b.few && len(b.cuts) > 0 {
		form, points := resize(&b.form, 1+len(centre)), 0.0
		for i := range centre {
			for _, sign := range [2]float64{1, -1} {
				if c.choice[i] >= 0 || c.lo[i] == c.hi[i] {
					continue
				}
				clear(form)
				form[1+i] = sign
				if end := b.maximize(form, math.Inf(-1)); sign > 0 {
					c.hi[i] = min(c.hi[i], b.noted(i, 1, c.hi[i], end))
				} else {
					c.lo[i] = max(c.lo[i], -b.noted(i, -1, -c.lo[i], end))
				}
				if c.lo[i] > c.hi[i] || c.slopes && c.lo[i] == c.hi[i] {
					return nil
				}
				points++
				for j, x := range b.lp.Point() {
					centre[j] += (x - centre[j]) / points
				}
			}
		}
	}
	b.hasCentre = true
	return centre
}

// Inside returns a view of a point that is far from the cell's walls. It is only a hint.
func (b *Bounder) Inside() []float64 {
	c, o, d := &b.cell, &b.objective, len(b.cell.lo)
	if c.system == nil || len(b.cuts) == 0 {
		return b.Centre()
	}
	// One more coordinate is the distance from the nearest wall, as a share of the box.
	o.lo, o.hi = append(append(o.lo[:0], c.lo...), 0), append(append(o.hi[:0], c.hi...), 1)
	o.joint.Reset(o.lo, o.hi)
	form := resize(&o.form, d+2)
	addWall := func() {
		form[1+d] = 0
		for i, a := range form[1 : 1+d] {
			if c.choice[i] < 0 {
				form[1+d] -= math.Abs(a) * (c.hi[i] - c.lo[i])
			}
		}
		o.joint.Cut(form)
	}
	for k := range b.cuts {
		copy(form, b.lp.Form(k))
		addWall()
	}
	for i := 0; b.few && i < d; i++ {
		clear(form)
		form[0], form[1+i] = -c.lo[i], 1
		addWall()
		form[0], form[1+i] = c.hi[i], -1
		addWall()
	}
	clear(form)
	form[1+d] = 1
	o.joint.Maximize(form, math.Inf(-1))
	return o.joint.Point()[:d]
}
