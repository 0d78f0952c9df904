package learn

import (
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// Sign limits one weight.
type Sign uint8

// The signs. Each allows zero.
const (
	AnySign Sign = iota
	Positive
	Negative
	Zero
)

// Ends returns the least and the greatest weight that the sign allows.
func (s Sign) Ends() (lo, hi float64) {
	if s == AnySign || s == Negative {
		lo = math.Inf(-1)
	}
	if s == AnySign || s == Positive {
		hi = math.Inf(1)
	}
	return lo, hi
}

// signRun is neighbours in Params that share a sign.
type signRun[T kernel.Float] struct {
	from, to int
	lo, hi   T
}

func (e *Engine[T]) loadConstraints(net Net) {
	e.caps = net.Caps
	for _, c := range e.caps {
		for i := 0; i < len(c.Features) && e.learnsScales(); i++ { // A scale would only grow against the cap.
			at := e.scales + e.columnOf[c.Features[i]]
			e.signs = append(e.signs, signRun[T]{at, at + 1, 1, 1})
		}
	}
	for k, signs := range net.Signs {
		s := &e.layers[k]
		for i, sign := range signs {
			if sign == AnySign {
				continue
			}
			at := s.weights + i/s.inputs*s.row + i%s.inputs
			if last := len(e.signs) - 1; last >= 0 && i > 0 && signs[i-1] == sign && e.signs[last].to == at {
				e.signs[last].to++
				continue
			}
			lo, hi := sign.Ends()
			e.signs = append(e.signs, signRun[T]{at, at + 1, T(lo), T(hi)})
		}
	}
	e.Constrain()
}

// Constrain moves the weights back within their signs and caps.
func (e *Engine[T]) Constrain() {
	e.keepSigns()
	for i := range e.caps {
		e.applyCap(&e.caps[i])
	}
}

// constrain follows each step. A cap costs about as much as the step, and is passed slowly.
func (s *Stepper) constrain() {
	const capEvery = 4
	s.steps++
	if s.steps%capEvery == 0 {
		s.Constrain()
	} else {
		s.keepSigns()
	}
}

func (e *Engine[T]) keepSigns() {
	const fewestForKernel = 8
	for _, run := range e.signs {
		weights := e.Params[run.from:run.to]
		if len(weights) >= fewestForKernel {
			kernel.Ramp(weights, weights, 1, 0, run.lo, run.hi)
			continue
		}
		for i, w := range weights {
			weights[i] = min(max(w, run.lo), run.hi)
		}
	}
}
