package train

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/num/leastsq"
)

// objective is the loss of all of a member's rows, with its penalty on the weights.
type objective struct {
	*member[float64]
	ctx context.Context
}

func (o objective) penalty() float64 {
	weights := o.engine.Params[:o.engine.Weights()]
	return o.decay / 2 * floats.Dot(weights, weights)
}

func (o objective) Cost(p []float64) float64 {
	copy(o.engine.Params, p)
	return o.engine.Loss(o.ctx, o.learn) + o.penalty()
}

func (o objective) gradient(grad, p []float64) float64 {
	copy(o.engine.Params, p)
	loss, n := o.engine.Gradient(o.ctx, grad, o.learn), o.engine.Weights()
	floats.AddScaled(grad[:n], o.decay, p[:n])
	return loss + o.penalty()
}

func (o objective) Linearize(p []float64, normal *leastsq.Normal) {
	copy(o.engine.Params, p)
	learn.Linearize(o.ctx, o.engine, o.learn, normal.Add)
	for i := range o.engine.Weights() {
		normal.Penalize(i, o.decay/2, p[i])
	}
}

// followGradient runs an optimiser that sees all rows at each step.
func followGradient(ctx context.Context, m *member[float64]) {
	o, p := objective{m, ctx}, slices.Clone(m.engine.Params)
	goOn := true
	reached := func(at []float64, loss float64) bool {
		copy(p, at)
		copy(m.engine.Params, at)
		goOn = m.checkpoint(ctx, m.epoch+1, loss)
		return goOn
	}
	switch m.Optimizer {
	case LevenbergMarquardt:
		leastsq.Minimize(ctx, o, p, func(cost float64) bool { return reached(p, cost) })
	case LBFGS:
		o.lbfgs(slices.Clone(p), reached)
	default:
		grad := make([]float64, len(p))
		for o.gradient(grad, p); goOn; reached(p, o.gradient(grad, p)) {
			floats.AddScaled(p, -m.rate(), grad)
		}
	}
	if copy(m.engine.Params, p); goOn {
		m.stop = Converged
	}
}

// recorder hears of each iteration of gonum's, and ends them by returning an error.
type recorder func(at []float64, loss float64) bool

func (recorder) Init() error { return nil }

func (r recorder) Record(at *optimize.Location, op optimize.Operation, _ *optimize.Stats) error {
	if op == optimize.MajorIteration && !r(at.X, at.F) {
		return errors.New("stopped")
	}
	return nil
}

func (o objective) lbfgs(start []float64, reached recorder) {
	// gonum asks for the value and then the gradient, and one pass gives both.
	var at []float64
	grad, loss := make([]float64, len(start)), 0.0
	visit := func(p []float64) {
		if !slices.Equal(at, p) {
			if at, loss = append(at[:0], p...), o.gradient(grad, p); math.IsNaN(loss) {
				loss = math.Inf(1)
			}
		}
	}
	problem := optimize.Problem{
		Func:   func(p []float64) float64 { visit(p); return loss },
		Grad:   func(g, p []float64) { visit(p); copy(g, grad) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, o.ctx.Err() },
	}
	settings := optimize.Settings{Recorder: reached, Converger: &optimize.FunctionConverge{Relative: 1e-12, Iterations: 20}}
	// An error here is a line search that found nothing lower, as at a ReLU's kink, and so is an end like any other.
	_, _ = optimize.Minimize(problem, start, &settings, &optimize.LBFGS{Store: 20, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4}})
}
