package plica

import (
	"fmt"
	"math"

	"github.com/plica-nn/plica/internal/op"
)

// With more folds than these, float64 could not show the teeth, or the error.
const (
	maxSawtoothFolds = 52
	maxSquareFolds   = 25
)

// addTent adds factor·g(t) to the latest unit, where g is the tent 2·relu(t) − 4·relu(t − ½) and
// those two hinges are the first units of the layer before.
func (lb *layerBuilder) addTent(factor float64) *layerBuilder {
	return lb.weight(0, 2*factor).weight(1, -4*factor)
}

// tentLayers returns the hidden layers that fold [0, 1] onto itself, two hinges in each.
func tentLayers(folds int) []*layerBuilder {
	builders := []*layerBuilder{{inputs: 1}}
	builders[0].unit(ReLU, 0).weight(0, 1).unit(ReLU, -0.5).weight(0, 1)
	for range folds - 1 {
		lb := &layerBuilder{inputs: 2}
		builders = append(builders, lb.unit(ReLU, 0).addTent(1).unit(ReLU, -0.5).addTent(1))
	}
	return builders
}

// NewSawtooth returns the tent map of [0, 1] applied m times, for m from 1 to 52. It has 2^m linear
// pieces there, from 2m ReLU units: L = m + 1 and M = 5m.
func NewSawtooth(m int) (*Network, error) {
	if m < 1 || m > maxSawtoothFolds {
		return nil, fmt.Errorf("a sawtooth has from 1 to %d folds, not %d", maxSawtoothFolds, m)
	}
	output := &layerBuilder{inputs: 2}
	return buildNetwork(append(tentLayers(m), output.unit(Identity, 0).addTent(1))...)
}

// NewSquare returns Yarotsky's network for x² on [0, 1], for m from 1 to 25. It interpolates at the
// multiples of 2^−m, so it is never below x² and its largest error is 4^−(m+1).
// It has 3m ReLU units: L = m + 1 and M = 8m − 1.
func NewSquare(m int) (*Network, error) {
	if m < 1 || m > maxSquareFolds {
		return nil, fmt.Errorf("the square has from 1 to %d folds, not %d", maxSquareFolds, m)
	}
	// Beside the hinges, a third unit carries x − Σ sawtooth_s(x)/4^s, which is never negative.
	builders := append(tentLayers(m), &layerBuilder{})
	builders[0].unit(ReLU, 0).weight(0, 1)
	for s := 1; s <= m; s++ {
		carry := ReLU
		if s == m {
			carry = Identity
		}
		builders[s].inputs = 3
		builders[s].unit(carry, 0).addTent(-math.Ldexp(1, -2*s)).weight(2, 1)
	}
	return buildNetwork(builders...)
}

// NewProduct returns Yarotsky's ReLU network that is within tol of x·y wherever |x| ≤ boundX and
// |y| ≤ boundY, and is 0 where x or y is.
//
// With the bounds rounded up to powers of two X and Y, so that no weight rounds, it takes the
// least m ≥ 1 for which the error X·Y·4^−(m+1) is at most tol. It has 6m + 4 units: L = m + 2 and
// M = 16m + 12. A tol that needs m > 25 is below the precision of float64, and is refused.
func NewProduct(boundX, boundY, tol float64) (*Network, error) {
	const largestBound = 0x1p400 // Up to here, and down to its inverse, every weight is a normal number.
	if !(boundX >= 0 && boundX <= largestBound && boundY >= 0 && boundY <= largestBound) {
		return nil, fmt.Errorf("the bounds of a product's factors must be from 0 to %.3g, not %v and %v", largestBound, boundX, boundY)
	}
	if !(tol > 0) {
		return nil, fmt.Errorf("the tolerance must be above 0, not %v: ReLU units cannot multiply exactly", tol)
	}
	x, y := powerOfTwoAbove(max(boundX, 1/largestBound)), powerOfTwoAbove(max(boundY, 1/largestBound))
	m := 1
	for ; math.Ldexp(x*y, -2*(m+1)) > tol; m++ {
		if m == maxSquareFolds {
			return nil, fmt.Errorf("the tolerance %v is below what float64 resolves for factors up to %v and %v; the least is %v",
				tol, boundX, boundY, math.Ldexp(x*y, -2*(m+1)))
		}
	}
	square, err := NewSquare(m)
	if err != nil {
		return nil, err
	}
	squares, err := Stack(square, square)
	if err != nil {
		return nil, err
	}
	// With u = x/X and v = y/Y, uv = |(u + v)/2|² − |(u − v)/2|². Both squares err upward, so the
	// difference errs no more than one of them.
	hinges, sizes := &layerBuilder{inputs: 2}, &layerBuilder{inputs: 4}
	for i, sign := range []float64{1, -1} {
		hinges.unit(ReLU, 0).weight(0, 0.5/x).weight(1, sign*0.5/y)
		hinges.unit(ReLU, 0).weight(0, -0.5/x).weight(1, -sign*0.5/y)
		sizes.unit(Identity, 0).weight(2*i, 1).weight(2*i+1, 1)
	}
	absolute, err := buildNetwork(hinges, sizes)
	if err != nil {
		return nil, err
	}
	difference, err := NewAffine([][]float64{{x * y, -x * y}}, []float64{0})
	if err != nil {
		return nil, err
	}
	product, _, err := Concatenate(absolute, squares, difference) // It only multiplies by powers of two.
	return product, err
}

// powerOfTwoAbove returns the least power of two that is at least v.
func powerOfTwoAbove(v float64) float64 {
	fraction, exponent := math.Frexp(v)
	if fraction == 0.5 {
		return v
	}
	return math.Ldexp(1, exponent)
}

func newExactProduct() (*Network, error) {
	square := Activation(op.Square.Func())
	squares, difference := &layerBuilder{inputs: 2}, &layerBuilder{inputs: 2}
	squares.unit(square, 0).weight(0, 1).weight(1, 1)
	squares.unit(square, 0).weight(0, 1).weight(1, -1)
	difference.unit(Identity, 0).weight(0, 0.25).weight(1, -0.25)
	return buildNetwork(squares, difference)
}
