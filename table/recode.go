package table

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/match"
)

// Categories returns c if it has levels, and otherwise a column with a level for each of its numbers.
func (c *Column) Categories() *Column {
	if c.Levels != nil {
		return c
	}
	distinct := slices.DeleteFunc(slices.Clone(c.Values), math.IsNaN)
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)
	out := &Column{Name: c.Name, Values: slices.Clone(c.Values), Levels: make([]string, len(distinct)), Hint: c.Hint}
	for i, v := range distinct {
		out.Levels[i] = formatNumber(v + 0) // Adding 0 turns −0 into 0.
	}
	for row, v := range c.Values {
		if level, ok := slices.BinarySearch(distinct, v); ok {
			out.Values[row] = float64(level)
		}
	}
	return out
}

// Recode returns, for each of c's levels, its index in another list of levels or classes, or
// [plica.MissingLevel]. An exact match comes first. Failing that, spaces are ignored, then letter case,
// and then the spelling of a number, so that 3.0 finds 3. A spelling that fits several levels finds none.
func (c *Column) Recode(levels []string) []int {
	return match.Levels(levels).Places(c.Levels)
}

// Among returns each row's index in a list of levels or classes, as [Column.Recode] finds it, or NaN.
func (c *Column) Among(levels []string) []float64 {
	c = c.Categories()
	recoded, indices := c.Recode(levels), slices.Repeat([]float64{math.NaN()}, len(c.Values))
	for row, level := range c.Values {
		if !math.IsNaN(level) && recoded[int(level)] != match.None {
			indices[row] = float64(recoded[int(level)])
		}
	}
	return indices
}
