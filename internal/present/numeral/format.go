package numeral

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// ShownDigits is the number of significant digits in a bound.
const ShownDigits = 7

// Plain keeps exponents for numbers that are very large or very small.
func Plain(v float64, digits int) string {
	if math.IsInf(v, 0) {
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(v), "+"))
	}
	text := strconv.FormatFloat(v, 'g', digits, 64)
	if size := math.Abs(v); size >= 1 && size < 1e15 {
		shown, _ := strconv.ParseFloat(text, 64)
		return strconv.FormatFloat(shown, 'f', -1, 64)
	}
	return text
}

// Outward rounds up if direction is 1, and down if it is −1, so that a bound stays one.
func Outward(v float64, direction int) string {
	text := Plain(v, ShownDigits)
	for step := math.Abs(v) * math.Pow10(-ShownDigits); ; step *= 1.5 {
		if shown, ok := new(big.Rat).SetString(text); !ok || shown.Cmp(new(big.Rat).SetFloat64(v))*direction >= 0 {
			return text
		}
		step = max(step, 2*math.SmallestNonzeroFloat64)
		text = Plain(v+float64(direction)*step, ShownDigits)
	}
}
