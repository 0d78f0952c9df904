package tablefile

import (
	"math"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A narrow float is written as the short decimal that its user knows it by, so that it finds the
// level 0.1 or the mark -999.9. As a number, it is then rounded back to the value that was stored.

// rounding returns the nearest number of a narrow type.
type rounding = func(float64) float64

// roundingOf returns nil for any type but a narrow float.
func roundingOf(t parquet.Type) rounding {
	if t.Kind() == parquet.Float {
		return nearestSingle
	}
	if logical := t.LogicalType(); logical != nil {
		if _, ok := logical.Value.(*format.Float16Type); ok {
			return nearestHalf
		}
	}
	return nil
}

func nearestSingle(v float64) float64 { return float64(float32(v)) }

func nearestHalf(v float64) float64 {
	const precision, leastExponent = 11, -24
	_, exponent := math.Frexp(v)
	step := math.Ldexp(1, max(exponent-precision, leastExponent))
	return math.RoundToEven(v/step) * step
}

// shortest returns the decimal of the fewest digits that rounds to v. A whole number stays as it is.
func shortest(v float64, nearest rounding) float64 {
	const mostDigits = 9
	for digits := 1; digits <= mostDigits && v != math.Trunc(v); digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
		if nearest(short) == v {
			return short
		}
	}
	return v
}

// shortSingle is a faster shortest for float32.
func shortSingle(single float32) float64 {
	v := float64(single)
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
	if v == math.Trunc(v) || float32(short) != single { // Going through float64 rounds twice.
		return v
	}
	return short
}

func widenHalf(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	v := math.Ldexp(fraction+0x400, exponent-25)
	switch {
	case exponent == 0:
		v = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		v = math.Inf(1)
	case exponent == 0x1f:
		return math.NaN()
	}
	return math.Copysign(v, float64(int16(bits)))
}
