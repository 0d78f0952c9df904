package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
)

// level is the spellings that are read as one category.
type level struct {
	name      string
	spellings []int
	value     float64 // of the name, if it is a number
	order     string
}

// readLevels sets a column's sorted levels, and returns each spelling's index among them or NaN.
func (c *column) readLevels(out *Column, spellings []spelling) []float64 {
	texts := c.levelTexts(out, spellings)
	keys := texts
	// A model's levels are matched later, each spelling by itself.
	if o := c.reader.options; o.Model == nil && c.known == nil && !o.ExactLevels {
		keys = c.joinSpellings(texts)
	}
	var levels []level
	index := make(map[string]int, len(keys))
	for at, key := range keys {
		if key == "" {
			continue
		}
		if _, ok := index[key]; !ok {
			index[key] = len(levels)
			levels = append(levels, level{})
		}
		l := &levels[index[key]]
		l.spellings = append(l.spellings, at)
	}
	for i := range levels {
		levels[i].name = commonest(spellings, texts, levels[i].spellings)
	}
	sortLevels(levels)

	out.Levels = make([]string, len(levels))
	meanings := slices.Repeat([]float64{math.NaN()}, len(spellings))
	merged := map[string]bool{}
	for i, l := range levels {
		out.Levels[i] = l.name
		for _, at := range l.spellings {
			meanings[at] = float64(i)
			if texts[at] != l.name {
				merged[quote(texts[at])+" as "+quote(l.name)] = true
			}
		}
	}
	if len(merged) > 0 {
		c.reader.note("column %q: read %s (Options.ExactLevels keeps them apart)",
			c.header, firstFew(slices.Sorted(maps.Keys(merged))))
	}
	return meanings
}

// levelTexts returns each spelling tidied, or "" if it is missing. A model's level stays as it is written.
func (c *column) levelTexts(out *Column, spellings []spelling) []string {
	known, tidied := make(map[string]bool, len(c.known)), map[string][]string{}
	for _, level := range c.known {
		known[level] = true
		tidied[tidy(level)] = append(tidied[tidy(level)], level)
	}
	texts := make([]string, len(spellings))
	var words []int
	for at, s := range spellings {
		text := tidy(s.text)
		switch kind := c.gaps.kind(text); {
		case known[s.text]:
			texts[at] = s.text
		case len(tidied[text]) == 1 && text != "":
			texts[at] = tidied[text][0]
		case len(tidied[text]) > 1:
			texts[at] = text
		case c.gaps.isOwn(text):
		case kind <= numberGap || c.reader.options.ExactLevels:
			texts[at] = text
		case kind == wordGap && c.reader.options.Model == nil && c.known == nil:
			words = append(words, at)
		}
		if texts[at] == "" && known[plica.EmptyLevel] {
			texts[at] = plica.EmptyLevel
		}
	}
	if words != nil {
		c.judgeWords(out, spellings, texts, words)
	}
	return texts
}

// judgeWords settles whether NA, N/A and null are levels. An input loses nothing if they are read
// as missing, unless that joins them with its empty cells. A target would lose a class.
func (c *column) judgeWords(out *Column, spellings []spelling, texts []string, words []int) {
	r := c.reader
	allCodes := !slices.ContainsFunc(texts, func(text string) bool { return text != "" && !isCode(text) })
	hasEmpty := slices.ContainsFunc(spellings, func(s spelling) bool { return tidy(s.text) == "" })
	for _, at := range words {
		word := tidy(spellings[at].text)
		fitsIn := allCodes && isCode(word)
		if r.amongNumbers[fold(word)] && !fitsIn {
			continue
		}
		if fitsIn || hasEmpty && len(words) == 1 {
			texts[at] = word
		}
		out.Doubt = fmt.Sprintf("%s may be a level or a missing value; "+
			"Options.ExactLevels makes it a level, and Options.Missing=%[1]s makes it missing", quote(word))
	}
}

// isCode is true of EU and APAC.
func isCode(text string) bool {
	return len(text) >= 2 && len(text) <= 5 && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// commonest returns the name of a level. A tie goes by the text, so that the order of the rows does not matter.
func commonest(spellings []spelling, texts []string, group []int) string {
	if len(group) == 1 {
		return texts[group[0]]
	}
	rows := map[string]int{}
	for _, at := range group {
		rows[texts[at]] += spellings[at].rows
	}
	return slices.MinFunc(slices.Collect(maps.Keys(rows)), func(a, b string) int {
		return cmp.Or(cmp.Compare(rows[b], rows[a]), cmp.Compare(len(a), len(b)), strings.Compare(b, a))
	})
}

// sortLevels goes by value if all are numbers, and otherwise by the alphabet.
func sortLevels(levels []level) {
	byValue := true
	for i := range levels {
		l := &levels[i]
		l.order = fold(bareSpelling(l.name))
		if byValue {
			number := readNumber(l.name).with(0)
			l.value, byValue = number.value, number.ok
		}
	}
	slices.SortFunc(levels, func(a, b level) int {
		if byValue && a.value != b.value {
			return cmp.Compare(a.value, b.value)
		}
		return cmp.Or(strings.Compare(a.order, b.order), strings.Compare(a.name, b.name))
	})
}

// firstFew joins the start of a list that may be long.
func firstFew(items []string) string {
	const mostShown = 3
	if more := len(items) - mostShown; more > 0 {
		return fmt.Sprintf("%s, and %d more", strings.Join(items[:mostShown], ", "), more)
	}
	return strings.Join(items, ", ")
}
