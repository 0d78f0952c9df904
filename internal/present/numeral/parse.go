package numeral

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
)

// Constant is a real number, such as 0.1 or 2*pi.
type Constant struct {
	Nearest float64
	Within  interval.Interval
}

// ParseConstant reads a decimal, or a formula that has no variables.
func ParseConstant(text string) (Constant, error) {
	text = strings.TrimSpace(text)
	if nearest, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(nearest) {
		if meant, ok := new(big.Rat).SetString(text); ok {
			return Constant{nearest, interval.FromRat(meant)}, nil
		}
		return Constant{nearest, interval.Point(nearest)}, nil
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
	return Constant{e.Nearest, e.Value}, nil
}

// lowerEnd returns a side's Min and WidenMin, which together reach down to the constant.
func (c Constant) lowerEnd() (end float64, widen bool) {
	return min(c.Nearest, interval.NextUp(c.Within.Lo)), c.Within.Lo < c.Nearest
}

// upperEnd returns a side's Max and WidenMax.
func (c Constant) upperEnd() (end float64, widen bool) {
	return max(c.Nearest, interval.NextDown(c.Within.Hi)), c.Within.Hi > c.Nearest
}

// ParseSide reads LO:HI, or one value, which pins an input to the nearest float64.
func ParseSide(text string) (plica.Side, error) {
	from, to, isRange := strings.Cut(text, ":")
	if !isRange {
		to = from
	}
	lo, errLo := ParseConstant(from)
	hi, errHi := ParseConstant(to)
	switch {
	case errLo != nil:
		return plica.Side{}, errLo
	case errHi != nil:
		return plica.Side{}, errHi
	case lo.Nearest > hi.Nearest:
		return plica.Side{}, errors.New("the box is empty, because its lower end is above its upper end")
	case lo.Nearest == hi.Nearest:
		return plica.Side{Min: lo.Nearest, Max: hi.Nearest}, nil
	}
	var side plica.Side
	side.Min, side.WidenMin = lo.lowerEnd()
	side.Max, side.WidenMax = hi.upperEnd()
	return side, nil
}
