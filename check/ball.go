package check

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// ball stands for a real number within rad·2^exp of mid·2^exp. Each operation returns a ball that holds
// its true result, and rad stays 0 for as long as nothing is rounded. A ball with no radius is a point.
//
// Always |mid| + rad < 2^width, so that no sum of two overflows.
type ball struct{ mid, rad, exp int64 }

const width = 62

var one = fromFloat(1)

// fromFloat is exact, for a finite x.
func fromFloat(x float64) ball {
	fraction, exp := math.Frexp(x)
	return ball{mid: int64(fraction * (1 << width)), exp: int64(exp) - width}
}

func fromRat(x *big.Rat) ball {
	exp := x.Num().BitLen() - x.Denom().BitLen() - (width - 2)
	above, below := new(big.Int).Lsh(x.Num(), uint(max(-exp, 0))), new(big.Int).Lsh(x.Denom(), uint(max(exp, 0)))
	mid, rest := above.QuoRem(above, below, new(big.Int))
	return ball{mid.Int64(), unlessZero(int64(rest.Sign())), int64(exp)}.full()
}

func unlessZero(x int64) int64 { return int64(uint64(x|-x) >> 63) }

func (x ball) size() int64 { return max(x.mid, -x.mid) + x.rad }

func (x ball) isZero() bool { return x.mid|x.rad == 0 }

func (x ball) neg() ball { return ball{-x.mid, x.rad, x.exp} }

// full returns the same ball with all the bits in use. That keeps products precise, and points comparable.
func (x ball) full() ball {
	n := uint(bits.LeadingZeros64(uint64(x.size())) - (64 - width))
	return ball{x.mid << n, x.rad << n, x.exp - int64(n)}
}

func (x ball) upper() ball { return ball{x.mid + x.rad, 0, x.exp}.full() }

func (x ball) lower() ball { return ball{x.mid - x.rad, 0, x.exp}.full() }

// coarser raises the exponent by n ≥ 0. The radius rounds up, and grows by 1 if the middle loses a bit.
func (x ball) coarser(n int64) ball {
	shift := uint(min(n, 63))
	mid := x.mid >> shift
	return ball{mid, -(-x.rad >> shift) + unlessZero(x.mid-mid<<shift), x.exp + n}
}

func (x ball) plus(y ball) ball {
	switch {
	case y.isZero():
		return x
	case x.isZero():
		return y
	case x.exp < y.exp:
		x, y = y, x
	}
	y = y.coarser(x.exp - y.exp)
	x = ball{x.mid + y.mid, x.rad + y.rad, x.exp}
	if x.size() >= 1<<width {
		return x.coarser(2)
	}
	return x
}

// times keeps the upper word of the product. Neither factor exceeds a quarter of that word's unit, so
// each unit of a radius adds at most a quarter to the result's.
func (x ball) times(y ball) ball {
	if x.isZero() || y.isZero() {
		return ball{}
	}
	hi, lo := bits.Mul64(uint64(x.mid), uint64(y.mid))
	mid := int64(hi) - x.mid>>63&y.mid - y.mid>>63&x.mid // The unsigned product, corrected for the signs.
	return ball{mid, (x.rad+y.rad)>>2 + unlessZero((x.rad+y.rad)&3) + unlessZero(int64(lo)), x.exp + y.exp + 64}
}

// compare orders two points that are full.
func compare(x, y ball) int {
	switch {
	case x.exp == y.exp || x.mid == 0 || y.mid == 0 || x.mid^y.mid < 0:
		return cmp.Compare(x.mid, y.mid)
	case x.mid > 0:
		return cmp.Compare(x.exp, y.exp)
	}
	return cmp.Compare(y.exp, x.exp)
}

// span is the numbers from lo to hi, without hi if it is open. Both are full points.
type span struct {
	lo, hi ball
	open   bool
}

func around(x ball) span { return span{lo: x.lower(), hi: x.upper()} }

// nothing is an empty span.
var nothing = span{lo: one}

func (z span) isEmpty() bool {
	order := compare(z.lo, z.hi)
	return order > 0 || order == 0 && z.open
}

// from returns the part of z that is at least a point.
func (z span) from(lo ball) span {
	if compare(lo, z.lo) > 0 {
		z.lo = lo
	}
	return z
}

// upTo returns the part of z that is at most a point, or below it.
func (z span) upTo(hi ball, open bool) span {
	if order := compare(hi, z.hi); order < 0 || order == 0 && open {
		z.hi, z.open = hi, open
	}
	return z
}

func (z span) meet(w span) span { return z.from(w.lo).upTo(w.hi, w.open) }

// hull holds both spans.
func (z span) hull(w span) span {
	if z.isEmpty() {
		return w
	}
	if w.isEmpty() {
		return z
	}
	return span{lo: higher(z.lo.neg(), w.lo.neg()).neg(), hi: higher(z.hi, w.hi)}
}

func higher(x, y ball) ball {
	if compare(x, y) < 0 {
		return y
	}
	return x
}

// greatest holds a number that slope·z + intercept does not exceed on the span.
func (z span) greatest(slope, intercept ball) ball {
	switch {
	case slope.mid >= slope.rad:
		return intercept.plus(slope.times(z.hi))
	case slope.mid <= -slope.rad:
		return intercept.plus(slope.times(z.lo))
	}
	return intercept.plus(higher(slope.times(z.lo).upper(), slope.times(z.hi).upper()))
}

// image holds slope·z + intercept on the span.
func (z span) image(slope, intercept ball) span {
	return span{lo: z.greatest(slope.neg(), intercept.neg()).upper().neg(), hi: z.greatest(slope, intercept).upper()}
}

// piece returns the part of z from kink k−1 up to kink k, where there are such kinks.
func (z span) piece(kinks []span, k int) span {
	if k > 0 {
		z = z.from(kinks[k-1].lo)
	}
	if k < len(kinks) {
		z = z.upTo(kinks[k].hi, true)
	}
	return z
}

// rat returns the middle of a ball.
func (x ball) rat() *big.Rat {
	mid := new(big.Float).SetInt64(x.mid)
	exact, _ := mid.SetMantExp(mid, int(x.exp)).Rat(nil)
	return exact
}
