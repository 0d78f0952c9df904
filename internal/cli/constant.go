package cli

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/plica-nn/plica/internal/exact"
	"github.com/plica-nn/plica/internal/formula"
)

// constant is a real number from the command line, such as 0.1 or 2*pi.
type constant struct {
	nearest float64
	within  exact.Interval
}

func parseConstant(text string) (constant, error) {
	text = strings.TrimSpace(text)
	if nearest, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(nearest) {
		if meant, ok := new(big.Rat).SetString(text); ok {
			return constant{nearest, exact.FromRat(meant)}, nil
		}
		return constant{nearest, exact.Point(nearest)}, nil
	}
	e, err := formula.Constant(text)
	switch {
	case err != nil && strings.ContainsAny(text, "*/^("):
		return constant{}, fmt.Errorf("%q is not a number: %w", text, err)
	case err != nil:
		return constant{}, fmt.Errorf("%q is not a number, or a formula such as 2*pi", text)
	case e.Value.Width() > 1e-12*max(1, e.Value.Mag()):
		return constant{}, fmt.Errorf("%q cancels too much: it is only known to lie in %v", text, e.Value)
	}
	return constant{e.Nearest, e.Value}, nil
}

// lowerEnd returns a side's Min and WidenMin, which together reach down to the constant.
func (c constant) lowerEnd() (end float64, widen bool) {
	return min(c.nearest, exact.NextUp(c.within.Lo)), c.within.Lo < c.nearest
}

// upperEnd returns a side's Max and WidenMax.
func (c constant) upperEnd() (end float64, widen bool) {
	return max(c.nearest, exact.NextDown(c.within.Hi)), c.within.Hi > c.nearest
}
