package tablefile

import (
	"regexp"
	"strings"
)

// A workbook stores numbers in no language, but those pasted as text keep their decimal mark.

// numberText matches a number with either mark, and the signs, brackets and units around it.
var (
	numberText = regexp.MustCompile(`^[\s\p{Zs}(+−\-\p{Sc}]*(\d[\d.,'\p{Zs}]*?)` +
		`(?:[eE][-+]?\d+)?[\s\p{Zs})%\-\p{Sc}]*$`)
	withPoint = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([,'\p{Zs}]\d{3})+)(\.\d+)?$`)
	withComma = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([.'\p{Zs}]\d{3})+)(,\d+)?$`)
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
	eitherMark = point | comma
)

// marksOf returns the marks that make a number of a text.
func marksOf(text string) (fitting marks) {
	match := numberText.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	if withPoint.MatchString(match[1]) {
		fitting |= point
	}
	if withComma.MatchString(match[1]) {
		fitting |= comma
	}
	return fitting
}

// textColumn is what the first cells of text in a column show.
type textColumn struct {
	numbers, words int
	proved         marks
}

func (c *textColumn) see(text string) {
	fitting := marksOf(text)
	if fitting == 0 {
		c.words++
		return
	}
	c.numbers++
	// 10.100.200 may as well be a code.
	if fitting == point || fitting == comma && strings.Contains(text, ",") {
		c.proved |= fitting
	}
}

// holdsLabels is true of a column such as "1,2", "all", "none". A word or two may be its header.
func (c textColumn) holdsLabels() bool { return c.words > max(c.numbers, 2) }

// settleMarks gives each column its own mark, or else those of the sheet, unless one is given.
func (s *sheet) settleMarks(given rune) {
	s.texts = make([]textColumn, len(s.formats))
	for row, cells := range s.sample {
		for column, cell := range cells[:min(len(cells), len(s.texts))] {
			if cell != "" && s.outline.texts.has(row, column) {
				s.texts[column].see(cell)
			} else if cell != "" {
				s.texts[column].numbers++
			}
		}
	}
	for _, c := range s.texts {
		if !c.holdsLabels() {
			s.proved |= c.proved
		}
	}
	if given == 0 {
		return
	}
	s.proved = map[rune]marks{'.': point, ',': comma}[given]
	for column := range s.texts {
		s.texts[column].proved = 0
	}
}

// withPointMark rewrites a cell of text that is a number with a decimal comma. It fails on an ambiguous one.
func (s *sheet) withPointMark(column int, text string) (_ string, ok bool) {
	var c textColumn
	if column < len(s.texts) {
		c = s.texts[column]
	}
	if c.holdsLabels() || !strings.ContainsAny(text, ".,") {
		return text, true
	}
	proved := c.proved
	if proved == 0 {
		proved = s.proved
	}
	switch fitting := marksOf(text); {
	case fitting&comma != 0 && proved == comma:
		return strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1), true
	case fitting != eitherMark || proved == point:
		return text, true
	}
	return text, proved == 0 && !strings.Contains(text, ",") // As in CSV, 1.234 by itself has a decimal point.
}
