package cli

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// constant is a real number from the command line: the nearest float64, and on which side of that
// the number may lie.
type constant struct {
	nearest      float64
	below, above bool
}

func parseConstant(text string) (constant, error) {
	text = strings.TrimSpace(text)
	nearest, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(nearest) {
		return constant{}, fmt.Errorf("%q is not a number", text)
	}
	meant, ok := new(big.Rat).SetString(text)
	if !ok {
		return constant{nearest: nearest}, nil
	}
	side := meant.Cmp(new(big.Rat).SetFloat64(nearest))
	return constant{nearest, side < 0, side > 0}, nil
}
