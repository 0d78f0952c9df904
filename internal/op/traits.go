package op

// trait is a set of properties that a whole family has. Each may be left out of a family that has
// it: that only forgoes a shortcut. The exception is jumps.
type trait uint8

const (
	jumps trait = 1 << iota
	neverFalls
	alwaysRises
	homogeneous
	scalesFreely
	straightens
	polynomial
	exponential
)

func (f Func) has(t trait) bool { return f.rules().traits&t != 0 }

// Jumps reports whether f is discontinuous.
func (f Func) Jumps() bool { return f.has(jumps) }

// Rises reports whether proofs treat f as a function that never falls, or as one that has no flat
// part either. Checkpoints depend on the answer, so it stays as it is for a kind that was released.
func (f Func) Rises(strictly bool) bool { return f.has(alwaysRises) || !strictly && f.has(neverFalls) }

// Homogeneous reports whether f(c·z) = c·f(z) for every c > 0.
func (f Func) Homogeneous() bool { return f.has(homogeneous) }

// ScalesFreely reports whether f is there to limit an output's sign, so that a positive factor on it
// does no harm, though an offset would.
func (f Func) ScalesFreely() bool { return f.has(scalesFreely) }

// Straightens reports whether f is continuous, and tends to a straight line at either end.
func (f Func) Straightens() bool { return f.has(straightens) }

// Exponential reports whether a shift of the argument only scales f.
func (f Func) Exponential() bool { return f.has(exponential) }

// Affine reports whether f is a straight line, as some families are for one choice of parameters.
func (f Func) Affine() bool {
	rule := f.rules().affine
	return rule != nil && rule(f)
}

// Universal reports whether one hidden layer of f comes as close as one likes to any continuous
// function on a compact set. That holds unless f is a polynomial.
func (f Func) Universal() bool { return !f.Affine() && !f.has(polynomial) }

// Step says how an activation rises from Low to High, around Centre and over about Width.
type Step struct{ Centre, Width, Low, High float64 }

// Step returns how f rises from one level to another, if it does.
func (f Func) Step() (step Step, isStep bool) {
	rule := f.rules().step
	if rule == nil {
		return Step{}, false
	}
	step = rule(f)
	return step, step.Width < unbounded
}

// Sigmoidal reports whether f is continuous, and tends to 0 on the left and to 1 on the right.
func (f Func) Sigmoidal() bool {
	step, isStep := f.Step()
	return isStep && !f.Jumps() && step.Low == 0 && step.High == 1
}

// LiveStart returns an argument near 0 at which f has a slope, for an output unit's first bias.
func (f Func) LiveStart() float64 {
	rule := f.rules().liveStart
	if rule == nil {
		return 0
	}
	return rule(f)
}
