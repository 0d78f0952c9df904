package region

import (
	"math"
	"math/big"
	"math/bits"
)

// form is an affine function in exact arithmetic: 2^exp·(coef[0] + coef[1]·t₀ + coef[2]·t₁ + …).
// It is never changed once it is made.
type form struct {
	coef []big.Int
	exp  int
}

// term is a form with a weight.
type term struct {
	weight float64
	of     *form
}

// dyadic returns v, which is not zero, as an odd number times a power of two.
func dyadic(v float64) (odd int64, exp int) {
	fraction, exp := math.Frexp(v)
	whole := int64(fraction * (1 << 53))
	trailing := bits.TrailingZeros64(uint64(whole))
	return whole >> trailing, exp - 53 + trailing
}

// combine returns the sum of a constant and some terms, as a form of the given length.
func combine(length int, constant float64, terms ...term) *form {
	sum := &form{coef: make([]big.Int, length)}
	for _, t := range terms {
		if t.weight != 0 {
			_, exp := dyadic(t.weight)
			sum.exp = min(sum.exp, exp+t.of.exp)
		}
	}
	if constant != 0 {
		odd, exp := dyadic(constant)
		sum.exp = min(sum.exp, exp)
		sum.coef[0].Lsh(big.NewInt(odd), uint(exp-sum.exp))
	}
	var weight, product big.Int
	for _, t := range terms {
		if t.weight == 0 {
			continue
		}
		odd, exp := dyadic(t.weight)
		weight.Lsh(weight.SetInt64(odd), uint(exp+t.of.exp-sum.exp))
		for c := range t.of.coef {
			if a := &t.of.coef[c]; a.Sign() != 0 {
				sum.coef[c].Add(&sum.coef[c], product.Mul(&weight, a))
			}
		}
	}
	return sum
}

// variable returns the form t_axis.
func variable(length, axis int) *form {
	f := &form{coef: make([]big.Int, length)}
	f.coef[axis+1].SetInt64(1)
	return f
}

// round sets row to the nearest floats. It returns their 1-norm, and a bound on the 1-norm of
// their error, which is 0 only for the zero form.
func (f *form) round(row []float64) (size, err float64) {
	for c := range f.coef {
		row[c] = 0
		if f.coef[c].Sign() != 0 {
			row[c] = scaled(&f.coef[c], f.exp)
			size, err = size+math.Abs(row[c]), tiny
		}
	}
	if size >= huge {
		return size, math.Inf(1)
	}
	return size, err + rowRounding*size
}

// shrunk returns f times a power of two, with its largest coefficient between ½ and 1.
func (f *form) shrunk() *form {
	longest := 0
	for c := range f.coef {
		longest = max(longest, f.coef[c].BitLen())
	}
	return &form{f.coef, -longest}
}

// scaled returns the float nearest to n·2^exp.
func scaled(n *big.Int, exp int) float64 {
	var x big.Float
	v, _ := x.SetMantExp(x.SetInt(n), exp).Float64()
	return v
}

// rationals returns the coefficients of f.
func (f *form) rationals() []*big.Rat {
	values := make([]*big.Rat, len(f.coef))
	denominator := new(big.Int).Lsh(big.NewInt(1), uint(-f.exp))
	for c := range values {
		values[c] = new(big.Rat).SetInt(&f.coef[c])
		if f.exp != 0 && f.coef[c].Sign() != 0 {
			values[c].SetFrac(&f.coef[c], denominator)
		}
	}
	return values
}

// signAt returns the sign of f at a point in homogeneous coordinates.
func (f *form) signAt(point []big.Int) int {
	var sum, product big.Int
	for c := range point {
		sum.Add(&sum, product.Mul(&f.coef[c], &point[c]))
	}
	return sum.Sign()
}

func nearest(x *big.Rat) float64 {
	v, _ := x.Float64()
	return v
}
