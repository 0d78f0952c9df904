package learn

import (
	"context"
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// Method is how a Stepper follows the gradient.
type Method struct {
	Adam     bool    // or else momentum alone
	Momentum float64 // Adam's first β
	Decay    float64 // Each step takes rate·Decay of every weight away.
	Noise    float64 // the standard deviation of what is added to the numbers
}

// Stepper trains an engine's network one batch at a time.
type Stepper struct {
	*Engine[float32]
	method        Method
	first, second []float32
	grad          []float32
	rule          kernel.Step
	stepWeights   func(at int, gradient []float32)
	power1        float64 // β to the power of the steps so far
	power2        float64
	steps         int
}

const beta2 = 0.99

// NewStepper returns a stepper that has taken no step.
func NewStepper(e *Engine[float32], method Method) *Stepper {
	s := &Stepper{Engine: e, method: method, power1: 1, power2: 1, first: kernel.Make[float32](len(e.Params))}
	if method.Adam {
		s.second = kernel.Make[float32](len(e.Params))
	}
	s.stepWeights = func(at int, gradient []float32) { s.apply(s.rule, at, gradient) }
	return s
}

// Step learns from one batch, and returns its mean loss before the step. The seed chooses the noise.
// If ctx ends within a large batch, nothing changes and the loss is NaN.
func (s *Stepper) Step(ctx context.Context, batch []int32, rate float64, seed uint64) float64 {
	const leastScale = 1e-3
	s.rule = kernel.Step{Rate: float32(rate), Keep: float32(1 - rate*s.method.Decay), Beta1: float32(s.method.Momentum), Beta2: beta2, Epsilon: 1e-7}
	if s.method.Adam {
		s.power1, s.power2 = shrink(s.power1, s.method.Momentum), shrink(s.power2, beta2)
		terms1, terms2 := (1-s.power1)/(1-s.method.Momentum), (1-s.power2)/(1-beta2)
		s.rule.Rate = float32(rate * math.Sqrt(terms2) / terms1)
	}
	s.pass = pass[float32]{learn: true, noise: float32(s.method.Noise), seed: seed, step: s.stepWeights}
	if len(batch) > s.passTiles()*tileRows {
		if s.grad == nil {
			s.grad = kernel.Make[float32](s.biases)
		}
		s.pass.grad = s.grad
	}
	loss := s.run(ctx, batch)
	if !s.pass.last {
		return loss
	}
	rule := s.rule
	rule.Keep = 1
	s.apply(rule, s.biases, s.small[:s.tables-s.biases])
	s.apply(rule, s.shapes, s.small[s.shapes-s.biases:s.scales-s.biases])
	s.stepEmbeddings(rule, rate)
	if s.learnsScales() {
		rule.Rate *= 2
		s.apply(rule, s.scales, s.small[s.scales-s.biases:])
		kernel.Ramp(s.Params[s.scales:], s.Params[s.scales:], 1, 0, leastScale, math.MaxFloat32)
	}
	s.constrain()
	return loss
}

// shrink multiplies, and stops short of the denormal numbers.
func shrink(power, beta float64) float64 { return max(power*beta, 1e-100) }

func (s *Stepper) apply(rule kernel.Step, at int, gradient []float32) {
	if w := s.Params[at:][:len(gradient)]; s.method.Adam {
		rule.Adam(w, gradient, s.first[at:], s.second[at:])
	} else {
		rule.Momentum(w, gradient, s.first[at:])
	}
}
