package approx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
)

// Method is a way to construct a network.
type Method string

// The methods. All but Compile give one hidden layer.
const (
	// Optimal gives the fewest linear pieces possible, a unit for each. It is for one variable and a
	// piecewise-linear activation. Smooth units can imitate its hinges or steps, if they are made steep.
	Optimal Method = "optimal"
	// Fit adds units and adjusts all weights by the Levenberg–Marquardt method.
	Fit Method = "fit"
	// Compile follows the formula's own structure, in a deep network of ReLU and identity units.
	Compile Method = "compile"
	// Knots is the textbook's proof for ReLU: a hinge at each of some evenly spaced knots.
	Knots Method = "knots"
	// Steps is the textbook's proof for sigmoids: a steep step at each of some evenly spaced places.
	Steps Method = "steps"
)

// The limits of a construction.
const (
	MaxUnits     = 100_000
	MaxFitUnits  = 400 // for the method Fit
	MaxVariables = 32
)

// Options says what to build. Exactly one of Tolerance and Units is needed.
type Options struct {
	// Tolerance is the largest absolute error allowed, in any output.
	Tolerance float64
	// Units asks for the least error that so many hidden units reach.
	Units int
	// Activation is that of the hidden units. The default is ReLU, or the sigmoid for [Steps].
	Activation *plica.Activation
	// Method is by default [Optimal] where that applies, then [Compile] for ReLU, and otherwise [Fit].
	Method Method
	// Float32 makes the bound cover the rounding of the exported C as well.
	Float32 bool
	// Seed chooses the units that [Fit] tries.
	Seed uint64
	// Threads is the most to use, and 0 means all.
	Threads int
	// Progress is called now and then, one call at a time.
	Progress func(Progress)
}

// Progress is where a construction stands.
type Progress struct {
	Units   int
	Error   float64 // the largest seen so far, or the bound so far if Proving
	Proving bool
}

// Result is a model and what is proved of it.
type Result struct {
	// Model records the names of the inputs and outputs, and the box.
	Model  *plica.Model
	Method Method
	// Units counts the hidden units that are not the identity.
	Units int
	// Bound is the proved largest error. It includes Rounding, which is 0 without [Options.Float32].
	Bound, Rounding float64
	// Attained is an error that the model is proved to reach, at the inputs At.
	Attained float64
	At       []float64
	// Complete is false if the context ended or the method stalled before the tolerance was met.
	// Bound holds all the same.
	Complete bool
	Warnings []string
}

// settings is checked Options, with the defaults filled in.
type settings struct {
	Options
	act op.Func
}

func newSettings(options Options) (settings, error) {
	s := settings{options, op.ReLU.Func()}
	s.Threads = cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
	if s.Progress == nil {
		s.Progress = func(Progress) {}
	}
	if s.Activation != nil {
		s.act = op.Func(*s.Activation)
	} else if s.Method == Steps {
		s.act = op.Sigmoid.Func()
	}
	switch {
	case s.Tolerance != 0 && s.Units != 0:
		return s, errors.New("give --tol or --units, not both")
	case s.Units == 0 && !(s.Tolerance > 0 && s.Tolerance <= math.MaxFloat64):
		return s, fmt.Errorf("--tol must be a number above 0, not %v", s.Tolerance)
	case s.Units < 0 || s.Units > MaxUnits:
		return s, fmt.Errorf("--units must be from 1 to %d, not %d", MaxUnits, s.Units)
	case s.Threads < 0:
		return s, fmt.Errorf("--threads must not be negative, but it is %d", s.Threads)
	case s.act.Affine():
		return s, fmt.Errorf("%v is not a universal activation: any network of it is an affine function", s.act)
	case !s.act.Universal():
		return s, fmt.Errorf("%v is not a universal activation: one hidden layer of it is a polynomial of degree 2", s.act)
	case !slices.Contains([]Method{"", Optimal, Fit, Compile, Knots, Steps}, s.Method):
		return s, fmt.Errorf("unknown method %q; choose from optimal, fit, compile, knots, steps", s.Method)
	}
	return s, nil
}

// method settles the method for a function of so many variables.
func (s settings) method(variables int) (Method, error) {
	piecewise, isReLU := s.act.Pieces() != nil, s.act.Kind() == op.ReLU
	method := s.Method
	switch {
	case method != "":
	case variables <= 1 && piecewise:
		method = Optimal
	case isReLU:
		method = Compile
	default:
		method = Fit
	}
	_, isStep := s.act.Step()
	switch {
	case variables > 1 && method != Fit && method != Compile:
		return "", fmt.Errorf("--method %s is for one variable, and %d vary here", method, variables)
	case method == Compile && !isReLU:
		return "", fmt.Errorf("--method compile is for relu, not %v", s.act)
	case method == Fit && s.act.Jumps():
		return "", errors.New("heaviside has no slope to fit by, so it can only approximate a function of one variable, in steps")
	case method == Fit && s.Units > MaxFitUnits:
		return "", fmt.Errorf("a fit has at most %d units, not %d", MaxFitUnits, s.Units)
	case method == Optimal && !isStep && !isHinge(s.act):
		return "", fmt.Errorf("--method optimal needs an activation that can make a hinge or a step, which %v cannot", s.act)
	case method == Knots && (!piecewise || !isHinge(s.act)):
		return "", fmt.Errorf("--method knots is for relu, leaky_relu, prelu and clip, not %v", s.act)
	case method == Steps && !isStep:
		return "", fmt.Errorf("--method steps is for sigmoid, tanh, clip and heaviside, not %v", s.act)
	}
	return method, nil
}
