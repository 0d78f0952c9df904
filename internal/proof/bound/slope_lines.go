package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
)

// slopeLines is what [Bounder.UpperSlope] has learnt about the cell.
//
// Give each unit u a fixed slope M in place of its true slope D(z). Let t be the rate at which its
// argument then changes along a direction, and A the true slope of the output by the unit's value.
// Putting the true slopes back, from the last unit to the first, shows that exactly
//
//	the output's slope = its slope under M + Σ A·t·(D(z) − M).
//
// With A = m ± r, the part m·t·(D(z) − M) lies under a line in z, so it becomes a form in the inputs as
// a bound on a value does. The rest is a product of two widths. So the bound's excess falls with the
// square of a cell's size, where that of [Bounder.Jacobian] falls only with its size.
type slopeLines struct {
	units  []unitSlope
	output int // whose adjoints the units hold, or −1

	rates, form, factors []float64 // scratch
}

type unitSlope struct {
	slope   ball // D = M ± ρ
	adjoint ball // A = m ± r

	lines [2]line // around D, with the slack in their offsets
	known bool
}

// ball is the numbers within radius of centre.
type ball struct{ centre, radius float64 }

func ballOf(x interval.Interval) ball {
	centre, radius := x.MidRad()
	return ball{centre, radius}
}

func (x ball) size() float64 { return math.Abs(x.centre) + x.radius }

// usable is false for NaN too. A product of usable numbers cannot overflow, and lp.Underflow covers one
// that underflows.
func usable(x float64) bool { return math.Abs(x) < lp.MaxSize }

func (l *slopeLines) forget() { l.units, l.output = l.units[:0], -1 }

// UpperSlope bounds an output's slope along a direction, almost everywhere on a cell of a problem of
// slopes. It tries no harder once the bound is below level.
func (b *Bounder) UpperSlope(output int, direction []float64, level float64) float64 {
	s, d := b.cell.system, len(b.cell.lo)
	if s == nil || !b.findAdjoints(output) {
		return math.Inf(1)
	}
	form, constant := b.slopeForm(output, direction)
	if !usable(constant) {
		return math.Inf(1)
	}
	b.substitute(len(s.levels)-1, form, 1)
	form[0] = interval.AddUp(form[0], constant)
	for _, entry := range form[:1+d] {
		if !usable(entry) {
			return math.Inf(1)
		}
	}
	return b.maximize(form[:1+d], level)
}

// findAdjoints encloses the slope of an output by each unit's value, and reports whether all are usable.
func (b *Bounder) findAdjoints(output int) bool {
	c, s, l := &b.cell, b.cell.system, &b.slopes
	if l.output == output {
		return true
	}
	if len(l.units) == 0 {
		for u, v := range s.nodes {
			l.units = append(l.units, unitSlope{slope: ballOf(c.slopeRange(int(v), c.ranges[u]))})
		}
	}
	l.output = -1
	outputs, first := s.outputs(), 1+len(c.lo)
	centres, radii := resize(&l.form, len(s.nodes)), resize(&l.factors, len(s.nodes))
	clear(centres)
	clear(radii)
	addRow := func(factor ball, row []float64) {
		// The share gamma pays for the rounding of both sums.
		doubt := factor.radius + s.gamma*factor.size()
		for u, entry := range row[first:] {
			centres[u] += factor.centre * entry
			radii[u] += doubt * math.Abs(entry)
		}
	}
	addRow(ball{centre: 1}, outputs.row(output))
	for k := len(s.levels) - 2; k >= 0; k-- {
		level := &s.levels[k]
		for i := range level.count {
			u := level.first + i
			unit := &l.units[u]
			unit.adjoint = ball{centres[u], radii[u] + lp.Underflow}
			if !usable(unit.adjoint.size()) || !usable(unit.slope.size()) {
				return false
			}
			adjoint := interval.Around(unit.adjoint.centre, unit.adjoint.radius)
			addRow(ballOf(adjoint.Mul(interval.Around(unit.slope.centre, unit.slope.radius))), level.row(i))
		}
	}
	l.output = output
	return true
}

// slopeForm returns a form in the inputs and the units that, with a constant, is at least the slope.
// The constant is not usable if the numbers are too large.
func (b *Bounder) slopeForm(output int, direction []float64) (form []float64, constant float64) {
	c, s, l := &b.cell, b.cell.system, &b.slopes
	outputs := s.outputs()
	// A row's slack covers its error along a direction within the inputs' reach.
	stretch := 0.0
	for i, step := range direction {
		stretch = max(stretch, interval.DivUp(math.Abs(step), c.reach[1+i]))
	}
	rates := append(append(l.rates[:0], 0), direction...) // by column
	rateOf := func(u int, row []float64) (rate ball) {
		size := 0.0
		for j, entry := range row {
			term := entry * rates[j]
			rate.centre += term
			size += math.Abs(term)
		}
		rate.radius = stretch*s.slack[u] + s.gamma*size + lp.Underflow
		return rate
	}

	form = resize(&l.form, outputs.width)
	clear(form)
	var rest, size float64 // the products of widths, and the sizes of the constant's terms
	for _, level := range s.levels[:len(s.levels)-1] {
		factors := resize(&l.factors, level.count)
		for i := range factors {
			u := level.first + i
			unit, rate := &l.units[u], rateOf(u, level.row(i))
			fixed, weight := unit.slope.centre*rate.centre, unit.adjoint.centre*rate.centre
			if !usable(rate.size()) || !usable(weight) {
				return nil, math.Inf(1)
			}
			rates = append(rates, fixed)
			rest += unit.adjoint.size() * (unit.slope.size()*rate.radius + lp.Roundoff*math.Abs(fixed))
			rest += unit.slope.radius * (unit.adjoint.radius*math.Abs(rate.centre) + lp.Roundoff*math.Abs(weight))
			factors[i] = 0
			if weight != 0 && unit.slope.radius != 0 {
				line := b.slopeLine(u, side(weight))
				factors[i] = weight * line.slope
				constant += weight * (line.offset - unit.slope.centre)
				size += math.Abs(weight) * (math.Abs(line.offset) + math.Abs(unit.slope.centre))
			}
		}
		addProduct(form, len(form), factors, 1, level)
	}
	rate := rateOf(outputs.first+output, outputs.row(output))
	l.rates = rates
	doubt := (rest+rate.radius+s.gamma*size)*(1+s.gamma) + lp.Underflow
	return form, interval.AddUp(interval.AddUp(constant, rate.centre), doubt)
}

// slopeLine returns a line on one side of a unit's slope, as a function of its argument.
func (b *Bounder) slopeLine(u int, side uint64) line {
	s, unit := b.cell.system, &b.slopes.units[u]
	if !unit.known {
		z := b.cell.ranges[u]
		r := b.g.nodes[s.nodes[u]].f.RelaxSlope(z)
		unit.lines[above] = s.widen(u, lineOf(r.Above(z.Mid())), 1)
		unit.lines[below] = s.widen(u, lineOf(r.Below(z.Mid())), -1)
		unit.known = true
	}
	return unit.lines[side]
}
