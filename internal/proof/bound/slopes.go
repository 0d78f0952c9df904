package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
)

// Jacobian returns intervals that hold each output's slope by each input, by rows, almost
// everywhere on a cell of a problem of slopes. The next split aims at them.
func (b *Bounder) Jacobian() []interval.Interval {
	c, s := &b.cell, b.cell.system
	if s == nil {
		return b.SignedJacobian()
	}
	d, outputs := len(c.lo), s.outputs()
	slopes := make([]interval.Interval, len(s.nodes))
	for u, v := range s.nodes {
		slopes[u] = c.slopeRange(int(v), c.ranges[u])
	}
	jacobian := make([]interval.Interval, 0, outputs.count*d)
	centre, radius := resize(&b.forms, outputs.width), resize(&b.factors, outputs.width)
	for k := range outputs.count {
		copy(centre, outputs.row(k))
		clear(radius)
		slack := s.slack[outputs.first+k]
		for at := len(s.levels) - 2; at >= 0; at-- {
			l := &s.levels[at]
			for i := range l.count {
				u := l.first + i
				adjoint := interval.Entire()
				if m, r := centre[l.width+i], radius[l.width+i]; math.Abs(m)+r < lp.MaxSize {
					adjoint = interval.Around(m, r)
				}
				b.weight[u] += adjoint.Mag()
				factor := adjoint.Mul(slopes[u])
				if factor.IsZero() {
					continue
				}
				m, r := factor.MidRad()
				slack += (math.Abs(m) + r) * s.slack[u]
				for j, entry := range l.row(i) {
					centre[j] += m * entry
					radius[j] += r * math.Abs(entry)
				}
			}
		}
		for i := range d {
			entry := interval.Entire()
			if r := (radius[1+i] + (slack+lp.Underflow)/c.reach[1+i]) * (1 + s.gamma); r+math.Abs(centre[1+i]) < math.MaxFloat64 {
				entry = interval.Around(centre[1+i], r)
			}
			jacobian = append(jacobian, entry)
		}
	}
	return jacobian
}

func (c *Cell) slopeRange(v int, z interval.Interval) interval.Interval {
	if phase := c.phase[v]; phase != open {
		return interval.Point(c.g.nodes[v].pieces[phase].Slope)
	}
	return c.g.nodes[v].slopeRange(z)
}

// SignedJacobian is a looser and slower Jacobian that has no slack, so it can show that a slope is
// exactly 0, or never negative.
func (b *Bounder) SignedJacobian() []interval.Interval {
	c := &b.cell
	arguments, _ := b.g.intervals(c.lo, c.hi)
	if c.system != nil {
		for u, v := range c.system.nodes {
			arguments[v] = c.ranges[u]
		}
	}
	for v := b.g.inputs; v < len(arguments); v++ {
		arguments[v] = c.slopeRange(v, arguments[v])
	}
	return b.g.jacobian(arguments)
}
