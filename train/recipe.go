package train

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/op"
)

// setting is how long and how gently a network learns.
type setting struct {
	length       float64 // as a share of the recipe's steps
	decay, noise float64
	ramps        bool
	stopAt       int // an epoch that early stopping found, or 0
}

// ladder runs from the setting for clean tables to that for small, noisy ones. Its short rungs add
// a third to the cost of trying the first.
var ladder = []setting{
	{length: 1, decay: 0.1, noise: 0.02, ramps: true},
	{length: 1.0 / 4, decay: 1, noise: 0.05},
	{length: 1.0 / 8, decay: 3, noise: 0.1},
	{length: 1.0 / 16, decay: 10, noise: 0.1},
}

// allowance is the factor by which the first rung may lose a trial and still be chosen, since an
// ensemble helps it most. Few rows get little, as they are the ones that it overfits.
func allowance(rows int) float64 { return 1 + 0.25*min(1, float64(rows)/1000) }

// exactRung is tried too where the first rung leaves less than nearlyExact of the variance.
var exactRung = setting{length: 1, decay: 0.01, ramps: true}

const nearlyExact = 0.01

// usesRecipe is whether the user left the architecture open.
func (o *Options) usesRecipe() bool {
	return len(o.Hidden) == 0 && !o.Linear && o.From == nil && o.Task != Autoencode && o.Optimizer.takesBatches()
}

func (o *Options) members() int {
	if o.usesRecipe() {
		return cmp.Or(o.Ensemble, 4)
	}
	return cmp.Or(o.Ensemble, 1)
}

// settings lists those to choose from.
func (p *plan) settings() []setting {
	o := p.Options
	if o.Optimizer == AdamW && o.Epochs == 0 && o.Patience == 0 && o.Decay == nil && o.Noise == nil && o.From == nil &&
		!o.Linear && !o.Unscaled && o.Task != Autoencode {
		rungs := slices.Clone(ladder)
		rungs[0].noise *= min(1, math.Sqrt(1500/float64(len(p.rows)))) // More rows show finer detail.
		return rungs
	}
	s := setting{length: 1, ramps: true}
	if o.Optimizer == AdamW && o.From == nil && !o.Linear {
		s.decay = ladder[0].decay
	}
	if o.Linear && o.Loss == CrossEntropy && o.Optimizer == LBFGS {
		s.decay = 1 / float64(len(p.rows)) // Without it, separable classes would have no best weights.
	}
	s.decay, s.noise = *cmp.Or(o.Decay, &s.decay), *cmp.Or(o.Noise, &s.noise)
	return []setting{s}
}

// batches is how many an epoch has. They are of one size, give or take a row.
func (o *Options) batches(rows int) int {
	if !o.Optimizer.takesBatches() {
		return 1
	}
	size := cmp.Or(o.Batch, 64)
	return (rows + size - 1) / size
}

func (o *Options) epochs(s setting, rows int) int {
	switch {
	case o.Epochs > 0:
		return o.Epochs
	case o.Optimizer.takesBatches():
		steps := s.length * max(4000, 80*math.Sqrt(float64(rows)))
		return max(1, int(math.Round(steps/float64(o.batches(rows)))))
	case o.Optimizer == Hebb || o.Optimizer == LeastSquares:
		return 1
	case o.Optimizer == LevenbergMarquardt:
		return 200
	case o.Optimizer == GradientDescent:
		return 2000
	}
	return 1000
}

// rate is 0 for the optimisers that have none.
func (p *plan) rate() float64 {
	widest := slices.Max(append(p.hidden(), 64))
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
	return 0.01 * 64 / float64(max(widest, p.width()/4))
}

// schedule is the share of the rate at which to take a step: a short warm-up, and then down to zero.
func schedule(step, steps int) float64 {
	warm := 0.02 * float64(steps)
	return min(1, float64(step+1)/warm, float64(steps-step)/(float64(steps)-warm))
}

func (p *plan) hidden() []int {
	switch {
	case len(p.Hidden) > 0 || p.Linear || p.From != nil:
		return slices.Clone(p.Hidden)
	case p.Task == Autoencode:
		return []int{64, 2, 64}
	case !p.Optimizer.takesBatches():
		return []int{16, 16}
	}
	return []int{64, 64}
}

// funcs returns the activation of each layer.
func (p *plan) funcs() ([]op.Func, error) {
	hidden := p.hidden()
	given := p.Activations
	if len(given) == 0 {
		given = []plica.Activation{plica.ReLU}
	}
	if len(given) != 1 && len(given) != len(hidden) {
		return nil, fmt.Errorf("--activation has %d entries for %d hidden layers; give one for all, or one for each", len(given), len(hidden))
	}
	funcs := make([]op.Func, len(hidden))
	for k := range funcs {
		funcs[k] = op.Func(given[k%len(given)])
	}
	if p.Task == Autoencode && len(p.Activations) == 0 && len(hidden) > 0 {
		funcs[slices.Index(hidden, slices.Min(hidden))] = op.Func{} // A ReLU in the code could die.
	}
	last := op.Func(p.OutputActivation)
	if last.Kind() != op.Clip {
		return append(funcs, last), nil
	}
	scale := p.schema.Outputs[0].Scale
	for i := range p.schema.Outputs {
		p.schema.Outputs[i].Scale = scale // so that one clip serves them all
	}
	lo, hi := last.Params()
	last, err := op.New(op.Clip, lo/scale, hi/scale)
	return append(funcs, last), err
}

func (p *plan) outputs() int { return max(len(p.schema.Outputs), len(p.schema.Classes)) }

func (p *plan) loss() learn.Loss {
	kinds := map[Loss]learn.LossKind{Squared: learn.Squared, Absolute: learn.Absolute, Huber: learn.Huber, CrossEntropy: learn.Logistic}
	if p.Task == Classify {
		return learn.Loss{Kind: learn.Softmax}
	}
	return learn.Loss{Kind: kinds[p.Loss], Delta: p.HuberDelta}
}

// quantileRamps gives each number with more than two values a ramp between each two neighbouring
// quantiles, centred on the rows. With them a network finds a column's fine detail much sooner.
func (p *plan) quantileRamps() []learn.Ramp {
	const (
		mostEach, mostInAll, fewestEach = 16, 512, 4
		height                          = 0.3
		leastGap                        = 0x1p-12 // A steeper ramp would cancel badly in float32, once saved as two hinges.
	)
	each := min(mostEach, mostInAll/max(1, len(p.constant)))
	if !p.usesRecipe() || p.Unscaled || each < fewestEach {
		return nil
	}
	var ramps []learn.Ramp
	sample := p.sample()
	for number, in := range slices.DeleteFunc(slices.Clone(p.schema.Inputs), func(in plica.Input) bool { return in.Levels != nil }) {
		c, _ := p.table.Column(in.Name)
		values := presentNumbers(c, sample)
		slices.Sort(values)
		for i, v := range values {
			values[i] = float64(float32((v - in.Offset) * in.Scale))
		}
		var knots []float64
		for k := 0; k <= each && len(values) > 0; k++ {
			if v := values[k*(len(values)-1)/each]; k == 0 || v >= knots[len(knots)-1]+leastGap {
				knots = append(knots, v)
			}
		}
		for k := 1; k < len(knots) && len(knots) > 2; k++ {
			from, to, mean := knots[k-1], knots[k], 0.0
			for _, v := range values {
				mean += min(max(v-from, 0), to-from)
			}
			mean /= (to - from) * float64(len(values))
			ramps = append(ramps, learn.Ramp{Number: number, From: from, To: to, Low: -height * mean, High: height * (1 - mean)})
		}
	}
	return ramps
}

// randomLayers returns a network to start from, which reads the given number of features.
func (p *plan) randomLayers(random *rand.Rand, features int, hidden []int, funcs []op.Func) ([]layer.Layer, error) {
	const firstBiases = 0.35 // so that the first kinks lie all over the data
	var layers []layer.Layer
	inputs := features
	for k, units := range append(slices.Clone(hidden), p.outputs()) {
		a, b, bound := make([]float64, units*inputs), make([]float64, units), 1/math.Sqrt(float64(inputs))
		if len(hidden) == 0 {
			bound = 0
		}
		for i := range a {
			a[i] = bound * (2*random.Float64() - 1)
		}
		for i := range b {
			switch {
			case k == len(hidden):
				b[i] = funcs[k].LiveStart()
			case k == 0:
				b[i] = firstBiases * (2*random.Float64() - 1)
			}
			for j := 0; k == 0 && j < len(p.constant); j++ {
				if p.constant[j] {
					a[i*inputs+j] = 0
				}
			}
		}
		l, err := layer.FromDense(inputs, a, b, funcs[k])
		if err != nil {
			return nil, err
		}
		layers, inputs = append(layers, l), units
	}
	return layers, nil
}

// checkSize refuses a network that is too large, before any of it is allocated.
func (p *plan) checkSize(features int) error {
	const mostForLM, mostForClosedForm = 4000, 8000
	parameters, inputs := 0, features
	for _, units := range append(p.hidden(), p.outputs()) {
		parameters, inputs = parameters+units*(inputs+1), units
	}
	if p.From != nil {
		parameters = p.From.Network().Parameters()
	}
	switch {
	case parameters*p.members() > mostParameters:
		return fmt.Errorf("the model would have %d parameters, more than the limit of %d", parameters*p.members(), mostParameters)
	case p.Optimizer == LevenbergMarquardt && parameters > mostForLM:
		return fmt.Errorf("--optimizer lm takes at most %d parameters, and the network has %d; try lbfgs or a smaller --hidden", mostForLM, parameters)
	case p.Optimizer == LeastSquares && features > mostForClosedForm:
		return fmt.Errorf("the closed form takes at most %d inputs, and the columns make %d; try --optimizer lbfgs", mostForClosedForm, features)
	}
	return nil
}
