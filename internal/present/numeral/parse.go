package numeral

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
)

// Constant is a real number, such as 0.1 or 2*pi.
type Constant struct {
	Nearest float64
	Within  interval.Interval

	text  string
	exact *big.Rat // of a decimal
}

// ParseConstant reads a decimal, or a formula that has no variables.
func ParseConstant(text string) (Constant, error) {
	text = strings.TrimSpace(text)
	if nearest, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(nearest) {
		return decimal(text, nearest), nil
	}
	e, err := formula.Constant(text)
	switch {
	case err != nil && strings.ContainsAny(text, "*/^("):
		return Constant{}, fmt.Errorf("%q is not a number: %w", text, err)
	case err != nil:
		return Constant{}, fmt.Errorf("%q is not a number, or a formula such as 2*pi", text)
	case e.Value.Width() > 1e-12*max(1, e.Value.Mag()):
		return Constant{}, fmt.Errorf("%q cancels too much: it is only known to lie in %v", text, e.Value)
	}
	return Constant{Nearest: e.Nearest, Within: e.Value, text: text}, nil
}

func decimal(text string, nearest float64) Constant {
	c := Constant{Nearest: nearest, Within: interval.Point(nearest), text: text}
	if meant, ok := new(big.Rat).SetString(text); ok {
		c.Within, c.exact = interval.FromRat(meant), meant
	} else if !math.IsInf(nearest, 0) { // The exponent is too long for a fraction.
		c.Within = interval.Interval{Lo: interval.NextDown(nearest), Hi: interval.NextUp(nearest)}
	}
	return c
}

// Compare orders two constants, if that can be told.
func (c Constant) Compare(other Constant) (order int, known bool) {
	switch {
	case c.text == other.text:
		return 0, true
	case c.exact != nil && other.exact != nil:
		return c.exact.Cmp(other.exact), true
	case c.Within.Hi < other.Within.Lo:
		return -1, true
	case c.Within.Lo > other.Within.Hi:
		return 1, true
	}
	return 0, c.Within.IsPoint() && c.Within == other.Within
}
