package interval

import "math"

// Unit is the unit roundoff: rounding to the nearest normal float64 errs by at most this share.
const Unit = 0x1p-53

// Below this size, the residual of a product, quotient or root may underflow and lose its sign.
const residualFloor = 0x1p-960

// NextUp returns the least float64 above x, or +Inf.
func NextUp(x float64) float64 {
	switch {
	case x == 0:
		return math.SmallestNonzeroFloat64
	case x <= math.MaxFloat64:
		return stepUp(x, 1)
	}
	return x
}

// NextDown returns the greatest float64 below x, or −Inf.
func NextDown(x float64) float64 { return -NextUp(-x) }

// stepUp moves a non-zero x to the next float64 if excess is positive. The sign of a rounding error
// cannot be predicted, so this is written to compile to a conditional move.
func stepUp(x, excess float64) float64 {
	bits := int64(math.Float64bits(x))
	next := bits + (bits>>63 | 1)
	if excess > 0 {
		bits = next
	}
	return math.Float64frombits(uint64(bits))
}

// AddUp returns a + b, rounded up. ∞ − ∞ is +Inf.
func AddUp(a, b float64) float64 {
	sum := a + b
	fromB := sum - a
	excess := (a - (sum - fromB)) + (b - fromB) // Knuth's two-sum: exact unless it overflows.
	if math.IsNaN(excess) {
		return overflowUp(sum)
	}
	return stepUp(sum, excess)
}

func overflowUp(x float64) float64 {
	if math.IsNaN(x) {
		return math.Inf(1)
	}
	return NextUp(x)
}

// AddDown returns a + b, rounded down. ∞ − ∞ is −Inf.
func AddDown(a, b float64) float64 { return 0 - AddUp(-a, -b) }

// MulUp returns a·b, rounded up. 0·∞ is 0, since an infinite end stands for finite numbers.
func MulUp(a, b float64) float64 {
	product := float64(a * b)
	if size := math.Abs(product); size >= residualFloor && size <= math.MaxFloat64 {
		return stepUp(product, math.FMA(a, b, -product))
	}
	if a == 0 || b == 0 {
		return 0
	}
	return extremeUp(product)
}

// extremeUp bounds a non-zero result that is too small or too large for its residual to be known.
func extremeUp(x float64) float64 {
	if x == 0 && math.Signbit(x) {
		return 0
	}
	return overflowUp(x)
}

// MulDown returns a·b, rounded down. 0·∞ is 0.
func MulDown(a, b float64) float64 { return 0 - MulUp(-a, b) }

// DivUp returns a/b, rounded up. 0/b and a/∞ are 0.
func DivUp(a, b float64) float64 {
	quotient := a / b
	if size := math.Abs(quotient); size >= residualFloor && size <= math.MaxFloat64 && math.Abs(a) >= residualFloor {
		return stepUp(quotient, math.FMA(-quotient, b, a)*math.Copysign(1, b))
	}
	if a == 0 || math.IsInf(b, 0) && !math.IsInf(a, 0) {
		return 0
	}
	return extremeUp(quotient)
}

// DivDown returns a/b, rounded down. 0/b and a/∞ are 0.
func DivDown(a, b float64) float64 { return 0 - DivUp(-a, b) }

// SqrtUp returns the root of a ≥ 0, rounded up.
func SqrtUp(a float64) float64 {
	root := math.Sqrt(a)
	if 0 < a && a < residualFloor {
		return NextUp(root)
	}
	return stepUp(root, math.FMA(-root, root, a))
}

// SqrtDown returns the root of a ≥ 0, rounded down.
func SqrtDown(a float64) float64 {
	root := math.Sqrt(a)
	if 0 < a && a < residualFloor {
		return NextDown(root)
	}
	return -stepUp(-root, math.FMA(root, root, -a))
}
