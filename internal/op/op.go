package op

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Kind is a family of activations, without its parameters.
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
)

// Func is an activation with its parameters. It is comparable, and the zero Func is the identity.
type Func struct {
	kind Kind
	p, q float64
}

// Kinds lists every family.
func Kinds() []Kind {
	kinds := make([]Kind, len(families))
	for i := range kinds {
		kinds[i] = Kind(i)
	}
	return kinds
}

func (k Kind) String() string { return families[k].name }

// Func returns the member of the family that has the default parameters.
func (k Kind) Func() Func {
	var params [2]float64
	copy(params[:], families[k].defaults)
	return Func{k, params[0], params[1]}
}

// New returns a member of a family. Parameters left out take their defaults.
// Only the ends of a clip may be infinite.
func New(kind Kind, params ...float64) (Func, error) {
	f := kind.Func()
	if most := len(families[kind].defaults); len(params) > most {
		return Func{}, fmt.Errorf("activation %s takes %s", kind, [...]string{"no parameter", "one parameter", "two parameters"}[most])
	}
	for i, v := range params {
		if math.IsNaN(v) || math.IsInf(v, 0) && kind != Clip {
			return Func{}, fmt.Errorf("activation %s: the parameter %v is not finite", kind, v)
		}
		*[...]*float64{&f.p, &f.q}[i] = v
	}
	if kind == Clip && f.p >= f.q {
		return Func{}, fmt.Errorf("activation clip: the lower end %v is not below the upper end %v", f.p, f.q)
	}
	return f, nil
}

// Parse reads a spelling such as "relu", "leaky_relu:0.1" or "clip:0:6".
func Parse(spelling string) (Func, error) {
	parts := strings.Split(strings.ToLower(strings.TrimSpace(spelling)), ":")
	names := make([]string, len(families))
	for kind, family := range families {
		if names[kind] = family.name; family.name != parts[0] {
			continue
		}
		params := make([]float64, len(parts)-1)
		for i, text := range parts[1:] {
			v, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return Func{}, fmt.Errorf("activation %s: the parameter %q is not a number", family.name, text)
			}
			params[i] = v
		}
		return New(Kind(kind), params...)
	}
	return Func{}, fmt.Errorf("unknown activation %q; choose from %s", spelling, strings.Join(names, ", "))
}

// String returns the spelling that Parse reads back, bit for bit.
func (f Func) String() string {
	parts := []string{f.kind.String()}
	for _, v := range []float64{f.p, f.q}[:len(families[f.kind].defaults)] {
		parts = append(parts, strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")))
	}
	return strings.Join(parts, ":")
}

// Kind returns the family of f.
func (f Func) Kind() Kind { return f.kind }

// Params returns the parameters of f. Those that its family lacks are zero.
func (f Func) Params() (p, q float64) { return f.p, f.q }

// Value returns f(z). It is NaN where z is.
func (f Func) Value(z float64) float64 { return families[f.kind].value(z, f) }

// Slope returns f'(z). At a kink it is the slope on the left.
func (f Func) Slope(z float64) float64 { return families[f.kind].slope(z, f) }

// Learnable reports whether training adjusts the first parameter of f.
func (f Func) Learnable() bool { return f.kind == PReLU || f.kind == Swish }

// WithParam returns f with another first parameter.
func (f Func) WithParam(p float64) Func { return Func{f.kind, p, f.q} }

// ParamSlope returns the derivative of f(z) by the parameter of a Learnable f.
func (f Func) ParamSlope(z float64) float64 {
	if f.kind == PReLU {
		return min(z, 0)
	}
	return z * (z * logisticSlope(f.p*z)) // z·z could overflow where the slope is 0.
}

// Piece is the function Slope·z + Intercept on the interval from From to To.
type Piece struct{ From, To, Slope, Intercept float64 }

// Pieces returns the linear pieces of f from left to right, or nil if f is not piecewise linear.
// Neighbours agree at their joint, except for Heaviside, which takes the right piece's value.
func (f Func) Pieces() []Piece {
	inf := math.Inf(1)
	switch f.kind {
	case Identity:
		return []Piece{{-inf, inf, 1, 0}}
	case ReLU, LeakyReLU, PReLU:
		return []Piece{{-inf, 0, f.p, 0}, {0, inf, 1, 0}}
	case Heaviside:
		return []Piece{{-inf, 0, 0, 0}, {0, inf, 0, 1}}
	case Clip:
		var pieces []Piece
		for _, piece := range []Piece{{-inf, f.p, 0, f.p}, {f.p, f.q, 1, 0}, {f.q, inf, 0, f.q}} {
			if piece.From < piece.To {
				pieces = append(pieces, piece)
			}
		}
		return pieces
	default:
		return nil
	}
}
