package approx

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/distance"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
)

// compile builds a ReLU network along the formula's own structure. Its bound is put together from those
// of the parts, so no search of the whole box is needed, however many variables there are.
func (j *job) compile(ctx context.Context, tol float64) (draft, error) {
	return j.newCompiler(ctx).compile(tol, MaxUnits)
}

// compileOfWidth bisects on the tolerance. Where even a rough compilation is too large, it fits.
func (j *job) compileOfWidth(ctx context.Context) (draft, error) {
	c, tooFine := j.newCompiler(ctx), 0.0
	best, err := c.compile(max(j.span, 1/largest)/16, j.Units)
	if errors.Is(err, errTooManyUnits) && j.Units <= MaxFitUnits && j.Method == "" {
		return j.fitOfWidth(ctx)
	} else if errors.Is(err, errTooManyUnits) {
		return draft{}, errors.New("--units is too few to compile this formula; give more, or use --method fit")
	}
	for enough := best.bound.Proved; err == nil && tooFine < 0.98*enough && ctx.Err() == nil; {
		tol := math.Sqrt(max(tooFine, enough/100)) * math.Sqrt(enough)
		if d, err := c.compile(tol, j.Units); err == nil {
			best, enough = d, d.bound.Proved
		} else {
			tooFine = tol
		}
	}
	return best, err
}

// compiler plans each part of a formula once, and builds it for any tolerance.
type compiler struct {
	*job
	*circuit
	ctx   context.Context
	most  int // ReLU units
	plans map[*formula.Expr]*plan
	built map[*plan]signal
	cores map[*formula.Expr]*formula.Expr
}

// plan is a way to build a part of the formula.
type plan struct {
	// effort says what share of a tolerance it should get: more, the more units it saves by that.
	effort float64
	build  func(tol float64) (signal, error)
}

// The efforts. A spline's units grow as 1/√tol, and a square's only as log(1/tol).
const (
	splineEffort = 1
	squareEffort = 0.15
	exactEffort  = 1e-6
)

func (j *job) newCompiler(ctx context.Context) *compiler {
	return &compiler{job: j, ctx: ctx, plans: map[*formula.Expr]*plan{}, cores: map[*formula.Expr]*formula.Expr{}}
}

func (c *compiler) compile(tol float64, most int) (draft, error) {
	const roundingShare = 1e-3
	c.circuit, c.built, c.most = newCircuit(c.box), map[*plan]signal{}, most
	outputs, proved := make([]signal, len(c.outputs)), 0.0
	for o, e := range c.outputs {
		p, err := c.plan(e)
		if err != nil {
			return draft{}, err
		}
		if outputs[o], err = c.build(p, (1-roundingShare)*tol); err != nil {
			return draft{}, err
		}
		proved = max(proved, outputs[o].err)
	}
	if !(proved <= tol) {
		return draft{}, errTooFine
	}
	net, err := c.network(outputs)
	if err != nil {
		return draft{}, err
	}
	bound, err := c.worstSample(net)
	bound.Proved = proved
	return draft{net, bound, Compile}, err
}

// worstSample shows how much of the bound is reached.
func (j *job) worstSample(net *plica.Network) (distance.Bound, error) {
	evaluate, worst, worstError := j.program.Evaluator(), j.place(scatter(0, len(j.box))), 0.0
	for k := range min(4096, 1+(1<<24)/net.Weights()) {
		x := j.place(scatter(k, len(j.box)))
		y, err := net.Eval(x)
		if err != nil {
			return distance.Bound{}, err
		}
		for o, truth := range evaluate(x) {
			if e := math.Abs(y[o] - truth); e > worstError {
				worst, worstError = x, e
			}
		}
	}
	return distance.Attained(distance.Problem{Model: net.Model(), Formula: j.program, Box: j.box}, worst)
}

// build builds a part, unless that has been done well enough.
func (c *compiler) build(p *plan, tol float64) (signal, error) {
	if s, done := c.built[p]; done && s.err <= tol {
		return s, nil
	}
	s, err := p.build(tol)
	switch {
	case err != nil:
		return s, err
	case c.relus > c.most:
		return s, errTooManyUnits
	}
	c.built[p] = s
	c.Progress(Progress{Units: c.relus, Error: s.err})
	return s, c.ctx.Err()
}

// budget deals out a tolerance by effort. What one part leaves goes to the others.
type budget struct{ tol, effort float64 }

// spend builds a part whose error will be multiplied by gain.
func (c *compiler) spend(b *budget, p *plan, gain float64) (signal, error) {
	s, err := c.build(p, b.tol*min(1, p.effort/b.effort)/max(gain, 1/largest))
	b.tol, b.effort = b.tol-gain*s.err, max(b.effort-p.effort, exactEffort)
	return s, err
}

func (c *compiler) plan(e *formula.Expr) (p *plan, err error) {
	if c.plans[e] == nil {
		c.plans[e], err = c.newPlan(e)
	}
	return c.plans[e], err
}

func (c *compiler) newPlan(e *formula.Expr) (*plan, error) {
	if e.Op == formula.Variable {
		return &plan{exactEffort, func(float64) (signal, error) { return node{0, slices.Index(c.inputs, e)}.signal(), nil }}, nil
	}
	l, core := linearize(e), c.core(e)
	isAtom := len(l.atoms) == 1 && l.atoms[0] == e
	if !isAtom && (core == e || l.nonlinear() <= 1) {
		return c.planSum(l)
	}
	// A function of one quantity is one spline, unless it is a bare square or absolute value.
	isBare := isAtom && e.Op == formula.Call && (e.Func == formula.Square || e.Func == formula.Abs) &&
		(e.A == core || linearize(e.A).nonlinear() == 0)
	if core != e && !isBare {
		if p, err := c.planSpline(e, core); err == nil || c.ctx.Err() != nil || e.A == core && e.Op == formula.Call {
			return p, err
		}
	}
	switch {
	case !isAtom:
		return c.planSum(l)
	case e.Op == formula.Mul:
		return c.planProduct(e.A, e.B)
	case e.Op == formula.Min || e.Op == formula.Max:
		return c.planExtreme(e)
	case e.Op != formula.Call:
		return c.plan(e.Expand())
	case e.Func == formula.Square:
		return c.planProduct(e.A, e.A)
	case e.Func == formula.Abs:
		return c.planAbs(e.A)
	}
	return c.planSpline(e, e.A)
}

// core returns the innermost part of which e is a function alone. It may be e itself.
func (c *compiler) core(e *formula.Expr) *formula.Expr {
	if c.cores[e] == nil {
		var cores []*formula.Expr
		for _, operand := range e.Operands() {
			if operand.Op != formula.Number {
				cores = append(cores, c.core(operand))
			}
		}
		if c.cores[e] = e; len(cores) > 0 && cores[0] == cores[len(cores)-1] {
			c.cores[e] = cores[0]
		}
	}
	return c.cores[e]
}

// values encloses a part of the formula on the box, to within a share of its span.
func (c *compiler) values(e *formula.Expr, share float64) (interval.Interval, error) {
	values, err := distance.Range(c.ctx, distance.Problem{Formula: formula.Compile([]*formula.Expr{e}, c.inputs), Box: c.box}, share)
	if err == nil && !(values.Mag() <= largest) {
		err = errors.New(e.String() + " is too large to compile; use --method fit")
	}
	return values, err
}

// linear is constant + Σ factors[i]·atoms[i], where no atom is a sum or a multiple.
type linear struct {
	constant interval.Interval
	factors  []interval.Interval
	atoms    []*formula.Expr
}

func linearize(e *formula.Expr) (l linear) {
	l.add(interval.Point(1), e)
	return l
}

func (l *linear) add(factor interval.Interval, e *formula.Expr) {
	switch {
	case e.Op == formula.Number:
		l.constant = l.constant.Add(factor.Mul(e.Value))
	case e.Op == formula.Add:
		l.add(factor, e.A)
		l.add(factor, e.B)
	case e.Op == formula.Sub:
		l.add(factor, e.A)
		l.add(factor.Neg(), e.B)
	case e.Op == formula.Mul && e.A.Op == formula.Number:
		l.add(factor.Mul(e.A.Value), e.B)
	case e.Op == formula.Mul && e.B.Op == formula.Number:
		l.add(factor.Mul(e.B.Value), e.A)
	case e.Op == formula.Div && e.B.Op == formula.Number:
		l.add(factor.Div(e.B.Value), e.A)
	case slices.Contains(l.atoms, e):
		i := slices.Index(l.atoms, e)
		l.factors[i] = l.factors[i].Add(factor)
	default:
		l.atoms, l.factors = append(l.atoms, e), append(l.factors, factor)
	}
}

func (l linear) nonlinear() (atoms int) {
	for _, atom := range l.atoms {
		if atom.Op != formula.Variable {
			atoms++
		}
	}
	return atoms
}
