package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plica-nn/plica"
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
// [plica.MissingLevel]. An exact match comes first. Failing that, letter case and spaces are ignored,
// and then the spelling of a number, so that 3.0 finds 3.
func (c *Column) Recode(levels []string) []int {
	recoded := slices.Repeat([]int{plica.MissingLevel}, len(c.Levels))
	for _, key := range []func(string) string{func(text string) string { return text }, fold, levelKey, numberKey} {
		if !slices.Contains(recoded, plica.MissingLevel) {
			break
		}
		index := make(map[string]int, len(levels))
		for i, level := range slices.Backward(levels) {
			index[key(level)] = i
		}
		for own, level := range c.Levels {
			if recoded[own] != plica.MissingLevel {
				continue
			}
			if i, ok := index[key(level)]; ok {
				recoded[own] = i
			}
		}
	}
	return recoded
}

// levelKey is the same for all spellings of a level. That includes "oil." and "oil", and 3.0 and 3,
// as pandas writes integers once they have a gap, but not 01 and 1, or the versions 3.1 and 3.10.
func levelKey(text string) string {
	key := fold(text)
	if word, ok := strings.CutSuffix(key, "."); ok {
		if last, _ := utf8.DecodeLastRuneInString(word); unicode.IsLetter(last) {
			return word
		}
	}
	whole, zeros, _ := strings.Cut(key, ".")
	if zeros != "" && strings.Trim(zeros, "0") == "" {
		if _, err := strconv.Atoi(whole); err == nil {
			return whole
		}
	}
	return key
}

// numberKey is the same for all spellings of a number that is short enough for float64 to tell apart.
func numberKey(text string) string {
	const mostDigits = 15
	key := fold(text)
	if v, err := strconv.ParseFloat(strings.Replace(key, ",", ".", 1), 64); err == nil && len(key) <= mostDigits {
		return formatNumber(v + 0)
	}
	return key
}
