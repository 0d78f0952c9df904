package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// mergeLevels returns the sorted levels, and each spelling's index among them or NaN.
func (c *column) mergeLevels(spellings []spelling) (levels []string, meanings []float64) {
	meanings = slices.Repeat([]float64{math.NaN()}, len(spellings))
	keys, order := c.levelKeys(spellings)
	levels = make([]string, 0, len(order))
	var merged []string
	for len(order) > 0 {
		size := 1
		for size < len(order) && keys[order[size]] == keys[order[0]] {
			size++
		}
		name, others := commonest(spellings, order[:size])
		for _, at := range order[:size] {
			meanings[at] = float64(len(levels))
		}
		for _, other := range others {
			merged = append(merged, quote(other)+" as "+quote(name))
		}
		levels, order = append(levels, name), order[size:]
	}
	const mostShown = 3
	if len(merged) > 0 && !c.isInput {
		if more := len(merged) - mostShown; more > 0 {
			merged = append(merged[:mostShown], fmt.Sprintf("and %d more", more))
		}
		c.reader.note("column %q: read %s", c.header, strings.Join(merged, ", "))
	}
	return levels, meanings
}

// levelKeys returns each spelling's key, and the spellings that are not missing in the order of their levels.
func (c *column) levelKeys(spellings []spelling) (keys []string, order []int) {
	keys, order = make([]string, len(spellings)), make([]int, 0, len(spellings))
	known := make(map[string]bool, len(c.known))
	for _, level := range c.known {
		known[level] = true
	}
	values, gaps := make([]float64, len(spellings)), c.reader.gaps
	for at, s := range spellings {
		text := tidy(s.text)
		if known[text] {
			keys[at] = "=" + text // A model may tell "a" from "A", or have a level "NA".
		} else if keys[at] = levelKey(text); gaps.kind(text) >= anyGap {
			continue
		}
		if values != nil {
			number := readNumber(text).with(0)
			if values[at] = number.value; !number.ok {
				values = nil
			} else if slices.Contains(gaps.numbers, number.value) {
				continue
			}
		}
		order = append(order, at)
	}
	slices.SortFunc(order, func(a, b int) int {
		if values != nil && values[a] != values[b] {
			return cmp.Compare(values[a], values[b])
		}
		return cmp.Or(strings.Compare(keys[a], keys[b]), cmp.Compare(a, b))
	})
	return keys, order
}

// commonest returns the name of a level, and its spellings that differ by more than outer spaces.
// A tie goes by the text, so that the order of the rows does not matter.
func commonest(spellings []spelling, group []int) (name string, others []string) {
	if len(group) == 1 {
		return tidy(spellings[group[0]].text), nil
	}
	rows := map[string]int{}
	for _, at := range group {
		text := tidy(spellings[at].text)
		if rows[text] == 0 {
			others = append(others, text)
		}
		rows[text] += spellings[at].rows
	}
	slices.SortFunc(others, func(a, b string) int {
		return cmp.Or(cmp.Compare(rows[b], rows[a]), cmp.Compare(len(a), len(b)), strings.Compare(b, a))
	})
	return others[0], others[1:]
}
