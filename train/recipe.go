package train

import (
	"cmp"
	"math"
	"slices"
)

// setting is how long and how gently a network learns.
type setting struct {
	rung
	steps  int // 0 until the rows are known, if no trial chooses the length
	warmUp int // steps, or 0 for a share of them
	stopAt int // an epoch that early stopping found, or 0
}

// rung is one line of the recipe.
type rung struct {
	length, pace          float64 // as shares of the usual steps and rate
	decay, noise, dropout float64
	rampHeight            float64 // beside a deviation of 1 for the numbers themselves
}

// ladder runs from the rung for clean tables to that for small, noisy ones.
var ladder = []rung{
	{length: 1, pace: 1, decay: 0.1, noise: 0.02, rampHeight: 0.25},
	{length: 1, pace: 0.4, decay: 0.4, noise: 0.08, dropout: 0.1, rampHeight: 0.25},
	{length: 0.5, pace: 0.4, decay: 2, noise: 0.1, dropout: 0.15, rampHeight: 0.25},
	{length: 0.12, pace: 1, decay: 10, noise: 0.1, rampHeight: 0.02},
}

// exactRung is tried too where the first rung leaves less than nearlyExact of the variance.
var exactRung = rung{length: 1, pace: 1, decay: 0.01, rampHeight: 0.25}

const nearlyExact = 0.01

// The default model is the mean of so many networks, with two layers of this width.
const usualMembers, usualWidth = 4, 64

// smoothing is the share of each target that the recipe spreads over all classes.
const smoothing = 0.005

// usesRecipe is whether the user left the architecture open.
func (o *Options) usesRecipe() bool {
	return len(o.Hidden) == 0 && !o.Linear && o.From == nil && o.Task != Autoencode && o.Optimizer.takesBatches()
}

// chooses is whether the user left it to a trial how long and how gently to learn.
func (o *Options) chooses() bool {
	return o.Optimizer == AdamW && o.Epochs == 0 && o.Patience == 0 && o.Decay == nil && o.Noise == nil &&
		o.From == nil && !o.Linear && !o.Unscaled && o.Task != Autoencode
}

func (o *Options) members() int {
	if o.usesRecipe() {
		return cmp.Or(o.Ensemble, usualMembers)
	}
	return cmp.Or(o.Ensemble, 1)
}

func (p *plan) setting(r rung) setting {
	const warmUp, rowsForFullNoise = 50, 1500
	if r == ladder[0] { // More rows show finer detail.
		r.noise *= min(1, math.Sqrt(rowsForFullNoise/float64(len(p.rows))))
	}
	if !p.usesRecipe() { // A narrow network has no unit to spare.
		r.dropout = 0
	}
	return setting{rung: r, steps: int(r.length * p.usualSteps()), warmUp: warmUp}
}

func (p *plan) usualSteps() float64 { return max(4000, 80*math.Sqrt(float64(len(p.rows)))) }

// statedSetting is for a fit without a trial to choose one.
func (p *plan) statedSetting() setting {
	s := setting{rung: rung{pace: 1, rampHeight: ladder[0].rampHeight}}
	switch {
	case p.chooses():
		return p.setting(ladder[0])
	case p.Optimizer == AdamW && p.From == nil && !p.Linear:
		s.decay = ladder[0].decay
	case p.Linear && p.Loss == CrossEntropy && p.Optimizer == LBFGS:
		s.decay = 1 / float64(len(p.rows)) // Without it, separable classes would have no best weights.
	}
	s.decay, s.noise = *cmp.Or(p.Decay, &s.decay), *cmp.Or(p.Noise, &s.noise)
	return s
}

func (o *Options) batchSize() int { return cmp.Or(o.Batch, 64) }

// batches is how many an epoch has. They are of one size, give or take a row.
func (o *Options) batches(rows int) int {
	if !o.Optimizer.takesBatches() {
		return 1
	}
	return (rows + o.batchSize() - 1) / o.batchSize()
}

// epochs is for a fit without a trial to choose its length.
func (p *plan) epochs(rows int) int {
	switch {
	case p.Epochs > 0:
		return p.Epochs
	case p.Optimizer.takesBatches():
		return max(1, int(math.Round(p.usualSteps()/float64(p.batches(rows)))))
	case p.Optimizer == Hebb || p.Optimizer == LeastSquares:
		return 1
	case p.Optimizer == LevenbergMarquardt:
		return 200
	case p.Optimizer == GradientDescent:
		return 2000
	}
	return 1000
}

// pacedRate keeps a rate that the user gave.
func (p *plan) pacedRate(s setting) float64 { return cmp.Or(min(p.Rate, p.rate()), s.pace*p.rate()) }

// rate is 0 for the optimisers that have none.
func (p *plan) rate() float64 {
	switch {
	case p.Optimizer == LBFGS || p.Optimizer == LevenbergMarquardt || p.Optimizer == LeastSquares:
		return 0
	case p.Rate > 0:
		return p.Rate
	case p.Optimizer == Hebb || p.Optimizer == Perceptron:
		return 1
	case p.Optimizer == Adaline:
		return 0.1 / float64(p.width()+1)
	case p.Optimizer == GradientDescent: // Standardised inputs make a linear model stable below 1/inputs.
		return min(0.1, 0.9/float64(p.width()+1))
	case p.From != nil:
		return 2e-4
	}
	widest := slices.Max(append(p.hidden(), 64, len(p.schema.Inputs)/4))
	return 0.01 * 64 / float64(widest)
}

// knotCounts is how many pieces between quantiles, and how many jumps, each of so many numbers gets.
func knotCounts(numbers int) (quantiles, jumps int) {
	const mostEach, mostInAll, fewestEach = 16, 512, 4
	each := min(mostEach, mostInAll/numbers)
	if each < fewestEach {
		return 0, 0
	}
	return each, each
}
