package table

import (
	"fmt"
	"math"

	"github.com/plica-nn/plica"
)

// Knots returns the rows of two of the table's columns of numbers as points for [plica.NewSpline].
// A row that lacks a number is an error, and so are two rows that give one x different values.
func (t *Table) Knots(x, y *Column) ([]plica.Knot, error) {
	knots, rowAt := make([]plica.Knot, t.Len()), make(map[float64]int)
	for row := range knots {
		knot := plica.Knot{X: x.Values[row], Y: y.Values[row]}
		if math.IsNaN(knot.X) || math.IsNaN(knot.Y) {
			return nil, fmt.Errorf("%s: a point needs both %q and %q", t.Place(row), x.Name, y.Name)
		}
		other, found := rowAt[knot.X]
		if found && knots[other] != knot {
			return nil, fmt.Errorf("%s: at %s = %v, %s is %v, but %s has %v; no function passes through both, so fit one",
				t.Place(row), x.Name, knot.X, y.Name, knot.Y, t.Place(other), knots[other].Y)
		}
		knots[row], rowAt[knot.X] = knot, row
	}
	return knots, nil
}
