package op

import "math"

// formulas define each family for people, with its parameters a and b.
var formulas = [len(families)]string{
	Identity:  "z",
	ReLU:      "max(z, 0)",
	LeakyReLU: "z if z > 0, else a·z",
	PReLU:     "z if z > 0, else a·z; fit learns a",
	Clip:      "min(max(z, a), b)",
	Heaviside: "1 if z ≥ 0, else 0",
	Sigmoid:   "1/(1 + exp(−z))",
	Tanh:      "tanh z",
	Softplus:  "log(1 + exp z)",
	GELU:      "z·(1 + erf(z/√2))/2",
	GELUTanh:  "z·(1 + tanh(√(2/π)·(z + 0.044715·z³)))/2",
	SiLU:      "z·sigmoid(z)",
	Swish:     "z·sigmoid(a·z); fit learns a",
	ELU:       "z if z > 0, else a·(exp z − 1)",
	SELU:      "1.0507…·elu(z) with a = 1.6732…",
	Hardswish: "z·min(max(z + 3, 0), 6)/6",
	Sin:       "sin z",
	Cos:       "cos z",
	Exp:       "exp z",
	Square:    "z²",
}

// Formula returns the family's definition, in which a and b are its parameters.
func (k Kind) Formula() string { return formulas[k] }

// Parameters returns how many parameters the family has.
func (k Kind) Parameters() int { return len(families[k].defaults) }

// Sigmoidal reports whether f is continuous, and tends to 0 on the left and to 1 on the right.
func (f Func) Sigmoidal() bool { return f.kind == Sigmoid || f == Func{Clip, 0, 1} }

// Universal reports whether one hidden layer of f comes as close as one likes to any continuous
// function on a compact set. That holds unless f is a polynomial.
func (f Func) Universal() bool { return !f.Affine() && f.kind != Square }

// Affine reports whether f is a straight line, as some families are for one choice of parameters.
func (f Func) Affine() bool {
	switch f.kind {
	case LeakyReLU, PReLU:
		return f.p == 1
	case Swish:
		return f.p == 0
	case Clip:
		return math.IsInf(f.p, -1) && math.IsInf(f.q, 1)
	default:
		return f.kind == Identity
	}
}
