package train

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
)

// newNet returns the network that a member starts from.
func (p *plan) newNet(s setting, random *rand.Rand) (net learn.Net, err error) {
	if p.From != nil {
		net.KeepZeros = true
		net.Layers, err = p.inheritedLayers()
		if err == nil {
			err = p.wire(&net)
		}
		return net, err
	}
	net = learn.Net{LearnScales: p.usesRecipe() && p.Optimizer == AdamW, Dropout: s.dropout}
	for _, r := range p.ramps {
		r.Low *= s.rampHeight
		r.High *= s.rampHeight
		net.Ramps = append(net.Ramps, r)
	}
	net.Embeddings = make([][]float64, len(p.categories))
	net.Gains = make([][]float64, len(p.categories))
	for i, c := range p.categories {
		if c.embedded { // Every level starts alike, so one without rows stays neutral.
			net.Embeddings[i] = make([]float64, (c.levels+1)*learn.EmbeddingWidth)
		} else if p.Optimizer == AdamW && !p.Linear {
			net.Gains[i] = c.gains()
		}
	}
	net.Layers, err = p.randomLayers(random)
	if err == nil {
		err = p.wire(&net)
	}
	return net, err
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
	width := cmp.Or(p.recipeWidth, usualWidth)
	return []int{width, width}
}

func (p *plan) outputs() int { return max(len(p.schema.Outputs), len(p.schema.Classes)) }

// chooseActivations sets the activation of each layer.
func (p *plan) chooseActivations() error {
	hidden := p.hidden()
	given := p.Activations
	if len(given) == 0 {
		given = []plica.Activation{plica.ReLU}
	}
	if len(given) != 1 && len(given) != len(hidden) {
		return option.Errorf("Options.Activations has %d entries for %d hidden layers; give one for all, or one for each",
			len(given), len(hidden))
	}
	funcs := make([]op.Func, len(hidden))
	for k := range funcs {
		funcs[k] = op.Func(given[k%len(given)])
	}
	if p.Task == Autoencode && len(p.Activations) == 0 && len(hidden) > 0 {
		funcs[slices.Index(hidden, slices.Min(hidden))] = op.Func{} // A ReLU in the code could die.
	}
	last, err := p.lastActivation()
	p.layerFuncs = slices.Concat(funcs, []op.Func{last})
	return err
}

// lastActivation takes a clip's ends to the units in which the network works.
func (p *plan) lastActivation() (op.Func, error) {
	last := op.Func(p.OutputActivation)
	if last.Kind() != op.Clip {
		return last, nil
	}
	scale := p.schema.Outputs[0].Scale
	for i := range p.schema.Outputs {
		p.schema.Outputs[i].Scale = scale // so that one clip serves them all
	}
	lo, hi := last.Params()
	return op.New(op.Clip, lo/scale, hi/scale)
}

func (p *plan) loss() learn.Loss {
	if p.Task == Classify {
		return learn.Loss{Kind: learn.Softmax, Smoothing: p.smoothing}
	}
	kinds := map[Loss]learn.LossKind{
		Squared: learn.Squared, Absolute: learn.Absolute, Huber: learn.Huber, CrossEntropy: learn.Logistic,
	}
	loss := learn.Loss{Kind: kinds[p.Loss], Delta: p.HuberDelta}
	if p.Optimizer == LevenbergMarquardt { // It needs a sum of squares, and so gets those of the logarithms.
		return loss
	}
	loss.Limits = p.lossLimits()
	for _, scale := range p.logs {
		loss.Logs = append(loss.Logs, scale.Log)
	}
	return loss
}

func (p *plan) randomLayers(random *rand.Rand) ([]layer.Layer, error) {
	const firstBiases = 0.35 // so that the first kinks lie all over the data
	var layers []layer.Layer
	hidden, inputs := p.hidden(), p.featureCount()
	isConvex := len(hidden) == 0 && !p.embeds()
	for k, units := range append(p.hidden(), p.outputs()) {
		a, b := make([]float64, units*inputs), make([]float64, units)
		bound := 1 / math.Sqrt(float64(inputs))
		for i := 0; i < len(a) && !isConvex; i++ {
			a[i] = bound * (2*random.Float64() - 1)
		}
		for i := range b {
			switch {
			case k == len(hidden):
				b[i] = p.layerFuncs[k].LiveStart()
			case k == 0:
				b[i] = firstBiases * (2*random.Float64() - 1)
			}
		}
		if k == 0 {
			p.silenceIdle(a)
		}
		l, err := layer.FromDense(inputs, a, b, p.layerFuncs[k])
		if err != nil {
			return nil, err
		}
		layers, inputs = append(layers, l), units
	}
	return layers, nil
}

// silenceIdle clears the first weights of constant numbers and rare levels, since too few rows
// would ever correct a random start.
func (p *plan) silenceIdle(weights []float64) {
	const fewestRows = 5
	var idle []int
	for j, n := range p.numbers {
		if n.constant {
			idle = append(idle, j)
		}
	}
	first := p.allNumbers()
	for _, c := range p.categories {
		for level, share := range c.shares {
			if !c.embedded && share < min(0.01, fewestRows/float64(len(p.rows))) {
				idle = append(idle, first+level)
			}
		}
		first += c.width()
	}
	for unit := range slices.Chunk(weights, p.featureCount()) {
		for _, j := range idle {
			unit[j] = 0
		}
	}
}

// parameters counts those of one member.
func (p *plan) parameters() int {
	if p.From != nil {
		return p.From.Network().Parameters()
	}
	parameters, inputs := 0, p.featureCount()
	for _, units := range append(p.hidden(), p.outputs()) {
		parameters += units * (inputs + 1)
		inputs = units
	}
	for _, c := range p.categories {
		if c.embedded {
			parameters += c.levels * learn.EmbeddingWidth
		}
	}
	return parameters
}

// checkSize refuses a network that is too large, before any of it is allocated.
func (p *plan) checkSize() error {
	const mostForLM = 4000
	switch parameters := p.parameters(); {
	case parameters*p.members() > mostParameters:
		return option.Errorf("the model would have %d parameters, more than the limit of %d",
			parameters*p.members(), mostParameters)
	case p.Optimizer == LevenbergMarquardt && parameters > mostForLM:
		return option.Errorf("Options.Optimizer=lm takes at most %d parameters, and the network has %d; "+
			"try lbfgs or a smaller Options.Hidden", mostForLM, parameters)
	}
	return nil
}
