package op

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Func is an activation with its parameters. It is comparable, and the zero Func is the identity.
type Func struct {
	kind Kind
	p, q float64
}

// Kinds lists every family.
func Kinds() []Kind {
	kinds := make([]Kind, KindCount)
	for i := range kinds {
		kinds[i] = Kind(i)
	}
	return kinds
}

func (k Kind) String() string { return families[k].name }

// Formula returns the family's definition, in which a and b are its parameters.
func (k Kind) Formula() string { return families[k].formula }

// Parameters returns how many parameters the family has.
func (k Kind) Parameters() int { return len(families[k].defaults) }

// FileVersion returns the oldest version of the model file that has the family.
func (k Kind) FileVersion() int { return max(1, families[k].since) }

// Func returns the member of the family that has the default parameters.
func (k Kind) Func() Func { return k.with(nil) }

func (k Kind) with(params []float64) Func {
	var all [2]float64
	copy(all[:], families[k].defaults)
	copy(all[:], params)
	return Func{k, all[0], all[1]}
}

// New returns a member of a family. Parameters left out take their defaults.
// Only the ends of a clip may be infinite.
func New(kind Kind, params ...float64) (Func, error) {
	if most := kind.Parameters(); len(params) > most {
		counts := [...]string{"no parameter", "one parameter", "two parameters"}
		return Func{}, fmt.Errorf("activation %s takes %s", kind, counts[most])
	}
	f := kind.with(params)
	check := f.rules().check
	for _, v := range params {
		if math.IsNaN(v) || math.IsInf(v, 0) && check == nil {
			return Func{}, fmt.Errorf("activation %s: the parameter %v is not finite", kind, v)
		}
	}
	if check == nil {
		return f, nil
	}
	if err := check(f); err != nil {
		return Func{}, fmt.Errorf("activation %s: %w", kind, err)
	}
	return f, nil
}

// Parse reads a spelling such as "relu", "leaky_relu:0.1" or "clip:0:6".
func Parse(spelling string) (Func, error) {
	parts := strings.Split(strings.ToLower(strings.TrimSpace(spelling)), ":")
	var names [KindCount]string
	for kind := range names {
		names[kind] = Kind(kind).String()
	}
	kind := slices.Index(names[:], parts[0])
	if kind < 0 {
		return Func{}, fmt.Errorf("unknown activation %q; choose from %s", spelling, strings.Join(names[:], ", "))
	}
	params := make([]float64, len(parts)-1)
	for i, text := range parts[1:] {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return Func{}, fmt.Errorf("activation %s: the parameter %q is not a number", parts[0], text)
		}
		params[i] = v
	}
	return New(Kind(kind), params...)
}

// String returns the spelling that Parse reads back, bit for bit.
func (f Func) String() string {
	parts := []string{f.kind.String()}
	for _, v := range []float64{f.p, f.q}[:f.kind.Parameters()] {
		parts = append(parts, strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")))
	}
	return strings.Join(parts, ":")
}

// Kind returns the family of f.
func (f Func) Kind() Kind { return f.kind }

// Params returns the parameters of f. Those that its family lacks are zero.
func (f Func) Params() (p, q float64) { return f.p, f.q }

// WithParam returns f with another first parameter.
func (f Func) WithParam(p float64) Func { return Func{f.kind, p, f.q} }

// Value returns f(z). It is NaN where z is.
func (f Func) Value(z float64) float64 { return f.rules().value(f, z) }

// Slope returns f'(z). At a kink it is the slope on the left.
func (f Func) Slope(z float64) float64 { return f.rules().slope(f, z) }

// SlopesFromValues sets the slopes at the places where f has the given values, if it has a quick way
// to do that. It reports whether it has.
func (f Func) SlopesFromValues(slopes, values []float64) bool {
	rule := f.rules().slopesFromValues
	if rule != nil {
		rule(slopes, values)
	}
	return rule != nil
}

// Learnable reports whether training adjusts the first parameter of f.
func (f Func) Learnable() bool { return f.rules().paramSlope != nil }

// ParamSlope returns the derivative of f(z) by the parameter of a Learnable f.
func (f Func) ParamSlope(z float64) float64 { return f.rules().paramSlope(f, z) }
