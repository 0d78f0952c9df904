package op

import (
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// Kind is a family of activations, without its parameters. Checkpoints hold these numbers, so a new
// kind goes last.
type Kind uint8

// The families, in the order in which they are listed to users.
const (
	Identity Kind = iota
	ReLU
	LeakyReLU
	PReLU
	Clip
	Heaviside
	Sigmoid
	Tanh
	Softplus
	GELU
	GELUTanh
	SiLU
	Swish
	ELU
	SELU
	Hardswish
	Sin
	Cos
	Exp
	Square
	Mish

	// KindCount is the length of a table that has an entry for each kind.
	KindCount = iota
)

var families = [KindCount]family{
	Identity:  identityRules,
	ReLU:      reluRules,
	LeakyReLU: leakyReLURules,
	PReLU:     preluRules,
	Clip:      clipRules,
	Heaviside: heavisideRules,
	Sigmoid:   sigmoidRules,
	Tanh:      tanhRules,
	Softplus:  softplusRules,
	GELU:      geluRules,
	GELUTanh:  geluTanhRules,
	SiLU:      siluRules,
	Swish:     swishRules,
	ELU:       eluRules,
	SELU:      seluRules,
	Hardswish: hardswishRules,
	Sin:       sinRules,
	Cos:       cosRules,
	Exp:       expRules,
	Square:    squareRules,
	Mish:      mishRules,
}

// family is all the rules of one kind. Each is explained at the method of [Func] that applies it.
type family struct {
	name     string
	formula  string             // for people, with the parameters a and b
	defaults []float64          // PyTorch's
	since    int                // the first version of the model file that has it, if not 1
	check    func(f Func) error // of the parameters; without it they must be finite

	value, slope     func(f Func, z float64) float64
	paramSlope       func(f Func, z float64) float64 // if training adjusts the first parameter
	slopesFromValues func(slopes, values []float64)  // if that is quicker than slope

	// enclose holds the derivative of order 0, 1 or 2 on z.
	enclose func(f Func, order int, z interval.Interval) interval.Interval

	// A piecewise linear family has pieces, from which the rules below follow.
	pieces func(f Func) pieceList
	kinks  []float64
	// bends returns narrow intervals, from left to right, that hold each place in z where the derivative
	// of order 1 or 2 turns or jumps. It may list places outside z, and may give up on a wide z.
	bends func(f Func, order int, z interval.Interval) (places []interval.Interval, known bool)
	// series returns the first n Taylor coefficients on a z that holds no kink.
	series func(f Func, z interval.Interval, n int) taylor.Series

	lines        func(z interval.Interval) (above, below Line, gap float64) // if they have a closed form
	float32Error func(f Func, z, y float64) float64

	traits    trait
	affine    func(f Func) bool    // if it can be a straight line
	step      func(f Func) Step    // if it can rise from one level to another
	liveStart func(f Func) float64 // if 0 is a bad argument for an output to start at
}

func (f Func) rules() *family { return &families[f.kind] }

// plain makes a rule of a function that takes no parameter.
func plain(g func(z float64) float64) func(Func, float64) float64 {
	return func(_ Func, z float64) float64 { return g(z) }
}

// always makes a rule that does not depend on the parameters.
func always[T any](answer T) func(Func) T { return func(Func) T { return answer } }
