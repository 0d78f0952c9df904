package ridge

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plica-nn/plica/internal/num/leastsq"
	"github.com/plica-nn/plica/internal/op"
)

// Unit adds Out·ρ(In·x + Bias) to the outputs.
type Unit struct {
	In   []float64
	Bias float64
	Out  []float64
}

// Sum is units and a bias for each output. Its slices are never written to.
type Sum struct {
	Units  []Unit
	Biases []float64
}

// Fitter grows a Sum. It is judged on a pool of samples, and trained on a part of them: the first
// ones, and those at which it has been worst.
type Fitter struct {
	act             op.Func
	inputs, outputs int
	thrift          float64
	rng             *rand.Rand

	pool     samples
	spacings []float64
	trained  []bool
	scale    float64 // the outputs' size, by which they are divided in training

	current, best Sum
	bestError     float64
	history       []stage
}

// stage is the least error reached with so many units.
type stage struct {
	units int
	err   float64
}

// NewFitter returns a fitter with no samples and no units. An output weight as large as the outputs
// themselves counts as much as the share thrift of the error that is aimed at.
func NewFitter(act op.Func, inputs, outputs int, thrift float64, rng *rand.Rand) *Fitter {
	return &Fitter{act: act, inputs: inputs, outputs: outputs, thrift: thrift, rng: rng, bestError: math.Inf(1)}
}

// Add adds a sample, around which the function has no detail finer than spacing, if that is known
// and not 0. The first samples should be spread evenly.
func (f *Fitter) Add(x, y []float64, spacing float64) {
	f.pool.add(x, y)
	f.spacings = append(f.spacings, spacing)
	f.trained = append(f.trained, f.scale != 0)
	f.bestError = math.Inf(1)
}

// Units returns the number of units in training.
func (f *Fitter) Units() int { return len(f.current.Units) }

// Best returns the sum with the least largest error so far.
func (f *Fitter) Best() Sum {
	f.start()
	return f.best
}

// start makes the sum of no units, once the first samples are in.
func (f *Fitter) start() {
	if f.scale != 0 {
		return
	}
	for o := range f.outputs {
		lo, hi := math.Inf(1), math.Inf(-1)
		for k := o; k < len(f.pool.y); k += f.outputs {
			lo, hi = min(lo, f.pool.y[k]), max(hi, f.pool.y[k])
		}
		f.current.Biases = append(f.current.Biases, lo/2+hi/2)
		f.scale = max(f.scale, hi/2-lo/2)
	}
	f.scale = cmp.Or(f.scale, 1)
	f.judge()
}

// Stalled reports whether doubling the units has stopped paying.
func (f *Fitter) Stalled() bool {
	const patience = 24 // Until a few units work together, the largest error may not move.
	for _, earlier := range slices.Backward(f.history) {
		if earlier.units >= patience && 2*earlier.units <= f.Units() {
			return f.bestError > 0.7*earlier.err
		}
	}
	return false
}

// Train adjusts all weights, and returns the least largest error so far. It stops early at goal.
func (f *Fitter) Train(ctx context.Context, goal float64) float64 {
	f.start()
	worst, rms := f.judge()
	if f.Units() > 0 && worst > goal {
		f.descend(ctx, goal, rms, 80, false)
		worst, rms = f.judge()
		// The largest error is several times the mean, and can be brought down to about 1.5 times it.
		for round := 0; round < 3 && worst > goal && rms < 0.6*goal; round++ {
			f.descend(ctx, goal, rms, 40, true)
			worst, rms = f.judge()
		}
	}
	f.history = append(f.history, stage{f.Units(), f.bestError})
	return f.bestError
}

// Level trades mean error for largest error, as far as it goes.
func (f *Fitter) Level(ctx context.Context) {
	f.start()
	for round := 0; round < 4 && f.Units() > 0; round++ {
		_, rms := f.judge()
		f.descend(ctx, 0, rms, 100, round > 0)
	}
	f.judge()
}

// judge returns the largest and the root-mean-square error on the pool, keeps the sum if it is the
// best, and takes the worst samples into training.
func (f *Fitter) judge() (worst, rms float64) {
	residuals := newProblem(f, f.pool).residuals(nil)
	errors := make([]float64, len(f.trained))
	for k, r := range residuals {
		errors[k/f.outputs] = max(errors[k/f.outputs], math.Abs(r)*f.scale)
	}
	worst = floats.Max(errors)
	if worst < f.bestError || f.best.Biases == nil {
		f.best, f.bestError = f.current, worst
	}
	parameters := (f.Units() + 4) * (f.inputs + 2)
	for k := range min(len(f.trained), 64+5*parameters) {
		f.trained[k] = true
	}
	worstTrained, missed := 0.0, []int{}
	for k, e := range errors {
		if f.trained[k] {
			worstTrained = max(worstTrained, e)
		}
	}
	for k, e := range errors {
		if !f.trained[k] && e > 0.8*worstTrained {
			missed = append(missed, k)
		}
	}
	slices.SortFunc(missed, func(a, b int) int { return cmp.Compare(errors[b], errors[a]) })
	for _, k := range missed[:min(len(missed), 4+parameters/4)] {
		f.trained[k] = true
	}
	return worst, floats.Norm(errors, 2) / math.Sqrt(float64(len(errors)))
}

// training returns the samples in training, and their places in the pool.
func (f *Fitter) training() (s samples, places []int) {
	for k, trained := range f.trained {
		if trained {
			s.add(f.pool.x[k*(f.inputs+1):][:f.inputs], f.pool.y[k*f.outputs:][:f.outputs])
			places = append(places, k)
		}
	}
	return s, places
}

// penaltyFor returns the cost of an output weight's square, against those of the residuals.
func (f *Fitter) penaltyFor(training samples, goal float64) float64 {
	share := f.thrift * goal / f.scale
	return float64(len(training.y)) * share * share
}

// descend takes Levenberg–Marquardt steps. With level, it weighs each residual by its size so far,
// which is Lawson's way to turn least squares into least largest error.
func (f *Fitter) descend(ctx context.Context, goal, rms float64, steps int, level bool) {
	const window = 10
	training, _ := f.training()
	if goal == 0 {
		goal = rms / 4
	}
	if !level {
		f.solveOutputs(training, f.penaltyFor(training, goal))
	}
	p := newProblem(f, training)
	p.penalty = f.penaltyFor(training, goal)
	parameters := slices.Clone(p.parameters)
	var costs []float64
	leastsq.Minimize(ctx, p, parameters, func(cost float64) bool {
		costs = append(costs, cost)
		n := len(costs)
		if !level {
			return n < steps && (n < 2*window || cost < 0.9*costs[n-1-window])
		}
		residuals := p.residuals(parameters)
		if n%2 == 0 {
			p.reweigh(residuals)
		}
		return n < steps && floats.Norm(residuals, math.Inf(1))*f.scale > 0.9*goal
	})
	f.current = p.sum(parameters)
}
