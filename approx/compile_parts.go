package approx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/distance"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
)

// rangeShare is how much wider than the truth a part's range may be.
const rangeShare = 0.01

func (c *compiler) planSum(l linear) (*plan, error) {
	plans, effort := make([]*plan, len(l.atoms)), exactEffort
	for i, atom := range l.atoms {
		var err error
		if plans[i], err = c.plan(atom); err != nil {
			return nil, err
		}
		effort += plans[i].effort
	}
	return &plan{effort, func(tol float64) (signal, error) {
		b, parts := budget{tol, effort}, make([]part, len(plans))
		for i, p := range plans {
			s, err := c.spend(&b, p, l.factors[i].Mag())
			if err != nil {
				return signal{}, err
			}
			parts[i] = part{l.factors[i], s}
		}
		return c.sum(l.constant, parts...), nil
	}}, nil
}

// operand is a part's plan and its values on the box.
type operand struct {
	*plan
	values interval.Interval
}

func (c *compiler) operand(e *formula.Expr) (o operand, err error) {
	if o.plan, err = c.plan(e); err == nil {
		o.values, err = c.values(e, rangeShare)
	}
	return o, err
}

func (c *compiler) planAbs(e *formula.Expr) (*plan, error) {
	a, err := c.operand(e)
	if err != nil {
		return nil, err
	}
	return &plan{a.effort, func(tol float64) (signal, error) {
		s, err := c.build(a.plan, tol)
		return c.abs(s, interval.AddUp(a.values.Mag(), s.err)), err
	}}, nil
}

// planExtreme uses max(a, b) = a + relu(b − a), which errs no more than the worse of the two.
func (c *compiler) planExtreme(e *formula.Expr) (*plan, error) {
	first, errFirst := c.plan(e.A)
	second, errSecond := c.plan(e.B)
	if err := cmp.Or(errFirst, errSecond); err != nil {
		return nil, err
	}
	sign := 1.0
	if e.Op == formula.Min {
		sign = -1
	}
	return &plan{first.effort + second.effort, func(tol float64) (signal, error) {
		a, errA := c.build(first, tol)
		b, errB := c.build(second, tol)
		if err := cmp.Or(errA, errB); err != nil {
			return signal{}, err
		}
		excess := c.relu(c.sum(interval.Interval{}, times(sign, b.itself()), times(-sign, a.itself())))
		s := c.sum(interval.Interval{}, times(1, a.itself()), times(sign, excess))
		s.err = interval.AddUp(s.err, max(a.err, b.err))
		return s, nil
	}}, nil
}

// factor is one side of a product: own = centre + radius·scaled, where scaled keeps clear of ±1.
type factor struct {
	own, scaled    signal
	centre, radius float64
}

// clearance is the share of ±1 by which a factor keeps clear of it. Rounding may take half of that.
const clearance = 0x1p-10

func (c *compiler) factor(s signal, values interval.Interval) factor {
	f := factor{own: s.itself()}
	if len(s.terms) > 1 { // Its weights would otherwise be repeated five times.
		f.own = c.unit(s, values).signal()
	}
	f.centre, f.radius = values.Add(interval.Around(0, s.err)).MidRad()
	f.radius = max(interval.MulUp(f.radius, 1+clearance), 0x1p-30*values.Mag(), 1/largest)
	inverse := interval.Point(f.radius).Inv()
	f.scaled = c.sum(inverse.Scale(-f.centre), part{inverse, f.own})
	return f
}

// planProduct centres and scales both factors, and uses uv = ((u + v)/2)² − ((u − v)/2)².
func (c *compiler) planProduct(left, right *formula.Expr) (*plan, error) {
	first, errFirst := c.operand(left)
	second, errSecond := c.operand(right)
	if err := cmp.Or(errFirst, errSecond); err != nil {
		return nil, err
	}
	effort, signs := first.effort+second.effort+2*squareEffort, []float64{1, -1}
	if left == right {
		effort, signs = effort/2, signs[:1]
	}
	return &plan{effort, func(tol float64) (signal, error) {
		a, b, err := c.buildFactors(first, second, budget{tol, effort})
		if err != nil {
			return signal{}, err
		}
		// This bounds how far the product of the signals is from that of the functions.
		inherited := interval.Point(first.values.Mag()).Shift(a.err).Scale(b.err).Add(interval.Point(second.values.Mag()).Scale(a.err)).Hi
		u := c.factor(a, first.values)
		v := u
		if left != right {
			v = c.factor(b, second.values)
		}
		area := interval.Point(u.radius).Scale(v.radius)
		parts := []part{times(v.centre, u.own), times(u.centre, v.own)}
		for _, sign := range signs {
			half := c.sum(interval.Interval{}, times(0.5, u.scaled), times(sign/2, v.scaled))
			if !(half.err <= clearance/2) {
				return signal{}, errTooFine
			}
			square, err := c.square(half, (tol-inherited)/area.Hi/float64(len(signs)))
			if err != nil {
				return signal{}, err
			}
			parts = append(parts, part{area.Scale(sign), square})
		}
		s := c.sum(interval.Point(u.centre).Scale(-v.centre), parts...)
		s.err = interval.AddUp(s.err, inherited)
		return s, nil
	}}, nil
}

func (c *compiler) buildFactors(first, second operand, b budget) (u, v signal, err error) {
	// An operand may not err by more than its own size, or the square of that would take over.
	if first.plan == second.plan {
		gain := max(3*first.values.Mag(), 2*interval.SqrtUp(b.tol))
		u, err = c.spend(&b, first.plan, gain)
		return u, u, err
	}
	if u, err = c.spend(&b, first.plan, second.values.Mag()); err != nil {
		return u, v, err
	}
	v, err = c.spend(&b, second.plan, first.values.Mag()+u.err)
	return u, v, err
}

// planSpline treats e as a function of one variable, which is its part core.
func (c *compiler) planSpline(e, core *formula.Expr) (*plan, error) {
	curve := &job{settings: c.settings, outputs: []*formula.Expr{e}, inputs: []*formula.Expr{core}, proofs: c.proofs}
	curve.program, curve.Progress = formula.Compile(curve.outputs, curve.inputs), func(Progress) {}
	var values interval.Interval
	var err error
	// A range that is too wide may reach a pole that the true one does not.
	for _, share := range []float64{rangeShare, 1e-6, 1e-12} {
		if values, err = c.values(core, share); err != nil {
			return nil, err
		}
		if e.Op == formula.Call && e.A == core {
			values = values.Intersect(e.Func.Domain)
		}
		curve.box = plica.Box{{Min: values.Lo, Max: values.Hi}}
		if _, err = distance.CheckDomain(c.ctx, curve.program, []string{core.String()}, curve.box); err == nil {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot compile %v, so use --method fit: %w", e, err)
	}
	inner, err := c.plan(core)
	if err != nil {
		return nil, err
	}
	effort := splineEffort + inner.effort
	return &plan{effort, func(tol float64) (signal, error) {
		if whole, _ := curve.program.Enclose([]interval.Interval{values}); whole[0].Width()/2 <= tol {
			return c.sum(whole[0]), nil
		}
		if !(tol > 0) || values.IsPoint() {
			return signal{}, errTooFine
		}
		d, err := curve.optimal(c.ctx, tol*splineEffort/effort, MaxUnits)
		if err != nil {
			return signal{}, err
		}
		// The spline S is proved near the function g on the true values u, so with û in their place
		// |S(û) − g(u)| ≤ |S(û) − S(u)| + |S(u) − g(u)|, whether or not g is defined at û.
		hinges := readHinges(d.net, values)
		steepest := hinges.steepest()
		argument, err := c.build(inner, (tol-d.bound.Proved)/max(steepest, 1/largest))
		if err != nil {
			return signal{}, err
		}
		s := c.addHinges(hinges, c.unit(argument, values))
		s.err = interval.Point(argument.err).Scale(steepest).Shift(d.bound.Proved).Shift(s.err).Hi
		return s, nil
	}}, nil
}

// hinges is level + tilt·u + Σ weight·relu(facing·u + bias), where facing is ±1.
type hinges struct {
	level, tilt interval.Interval
	bends       []bend
}

type bend struct{ weight, facing, bias float64 }

// readHinges returns a function that equals a spline's network on values. A unit that is always
// active there joins the linear part.
func readHinges(net *plica.Network, values interval.Interval) hinges {
	layers := net.Layers()
	last := layers[len(layers)-1]
	h := hinges{level: interval.Point(last.Bias(0))}
	for k, weight := range last.Row(0) {
		b := bend{weight, layers[0].Weight(k, 0), layers[0].Bias(k)}
		if values.Scale(b.facing).Shift(b.bias).Lo >= 0 {
			h.level, h.tilt = h.level.Add(interval.Point(b.bias).Scale(weight)), h.tilt.Shift(b.facing*weight)
		} else {
			h.bends = append(h.bends, b)
		}
	}
	slices.SortFunc(h.bends, func(a, b bend) int { return cmp.Compare(-a.bias*a.facing, -b.bias*b.facing) })
	return h
}

// steepest bounds the size of the slope on the whole line.
func (h hinges) steepest() float64 {
	slope := h.tilt
	for _, b := range h.bends {
		if b.facing < 0 {
			slope = slope.Shift(-b.weight)
		}
	}
	steepest := slope.Mag()
	for _, b := range h.bends {
		slope = slope.Shift(b.weight)
		steepest = max(steepest, slope.Mag())
	}
	return steepest
}

func (c *circuit) addHinges(h hinges, u node) signal {
	var bent signal
	for _, b := range h.bends {
		bent.terms = append(bent.terms, term{c.add(u.level, b.facing, u.signal().terms, b.bias, plica.ReLU), b.weight})
	}
	return c.sum(h.level, part{h.tilt, u.signal()}, times(1, bent))
}
