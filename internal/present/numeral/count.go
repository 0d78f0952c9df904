package numeral

import (
	"fmt"
	"strconv"
)

// Count writes the decimal digits of a count in groups of three. It rounds a very long one up, so
// that a bound stays one.
func Count(digits string) string {
	const mostDigits = 21
	if len(digits) > mostDigits {
		lead, _ := strconv.Atoi(digits[:3]) // They are digits.
		text := strconv.Itoa(lead + 1)
		return fmt.Sprintf("%s.%se%d", text[:1], text[1:3], len(digits)+len(text)-4)
	}
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
