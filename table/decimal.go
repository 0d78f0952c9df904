package table

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

const (
	mostDigits     = 19 // 10¹⁹ < 2⁶⁴
	mostExactTens  = 22 // 10²² is a float64
	mostExactFives = 27 // 5²⁷ < 2⁶⁴
)

var tens, fives = func() (tens [mostExactTens + 1]float64, fives [mostExactFives + 1]uint64) {
	for i := range tens {
		tens[i] = math.Pow10(i)
	}
	fives[0] = 1
	for i := 1; i < len(fives); i++ {
		fives[i] = 5 * fives[i-1]
	}
	return tens, fives
}()

// parseDecimal returns the float64 nearest to a plain number such as -1.5e3, which is infinite if
// the number is too large. With a mark of 0 it takes no fraction.
func parseDecimal(text []byte, mark byte) (v float64, ok bool) {
	at, negative := skipSign(text)
	var mantissa uint64
	first := at
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		mantissa = 10*mantissa + uint64(text[at]-'0')
	}
	digits, exponent := at-first, 0
	if at < len(text) && text[at] == mark && mark != 0 {
		point := at
		for at++; at < len(text) && text[at]-'0' <= 9; at++ {
			mantissa = 10*mantissa + uint64(text[at]-'0')
		}
		exponent = point + 1 - at
		digits -= exponent
	}
	if digits == 0 {
		return 0, false
	}
	if at < len(text) {
		power, ok := parseExponent(text[at:])
		if !ok {
			return 0, false
		}
		exponent += power
	}
	for i := first; digits > mostDigits && (text[i] == '0' || text[i] == mark); i++ {
		if text[i] == '0' {
			digits--
		}
	}
	switch small := mantissa <= 1<<53; {
	case digits > mostDigits || len(text) > hugeExponent/2:
		return parseLong(text), true
	case small && -mostExactTens <= exponent && exponent <= 0:
		v = float64(int64(mantissa)) / tens[-exponent] // Both are exact, so there is one rounding.
	case small && 0 < exponent && exponent <= mostExactTens:
		v = float64(int64(mantissa)) * tens[exponent]
	case -mostExactFives <= exponent && exponent <= 0:
		v = divideByTens(mantissa, -exponent)
	default:
		return parseLong(text), true
	}
	return math.Float64frombits(math.Float64bits(v) | negative<<63), true
}

func skipSign(text []byte) (length int, negative uint64) {
	switch {
	case len(text) > 0 && text[0] == '-':
		return 1, 1
	case len(text) > 0 && text[0] == '+':
		return 1, 0
	}
	return 0, 0
}

// hugeExponent stands for any larger one.
const hugeExponent = 10_000

func parseExponent(text []byte) (power int, ok bool) {
	at, negative := skipSign(text[1:])
	if text[0]|0x20 != 'e' || 1+at == len(text) {
		return 0, false
	}
	for _, c := range text[1+at:] {
		if c-'0' > 9 {
			return 0, false
		}
		power = min(10*power+int(c-'0'), hugeExponent)
	}
	if negative == 1 {
		power = -power
	}
	return power, true
}

// divideByTens rounds m/10ᵏ = m/5ᵏ·2⁻ᵏ once. The quotient has at least 63 bits, so its last
// bit can stand for the remainder without moving it across a rounding boundary.
func divideByTens(m uint64, k int) float64 {
	d := fives[k]
	shiftM, shiftD := bits.LeadingZeros64(m), bits.LeadingZeros64(d)
	m, d = m<<shiftM, d<<shiftD
	quotient, remainder := bits.Div64(m>>1, m<<63, d)
	if remainder != 0 {
		quotient |= 1
	}
	const bias = 1023
	return float64(quotient) * math.Float64frombits(uint64(bias+shiftD-shiftM-63-k)<<52)
}

// parseLong takes a number that is known to be well formed.
func parseLong(text []byte) float64 {
	v, _ := strconv.ParseFloat(strings.Replace(string(text), ",", ".", 1), 64) // Too large gives ±Inf.
	return v
}
