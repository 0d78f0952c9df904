package table

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/plica-nn/plica/internal/match"
)

// gap says whether a cell marks a missing value.
type gap uint8

const (
	notGap     gap = iota
	numberGap      // only among numbers: "none" or "-" may well be a category
	wordGap        // among numbers, and perhaps among text: NA is also North America
	anyGap         // in any column
	formulaGap     // a spreadsheet's error
)

var (
	numberGaps = strings.Fields("none nil missing - -- --- – — . .. n.a. n.a n.d. -nan +nan na nan nat")
	wordGaps   = strings.Fields("na n/a null")
)

// usualGap is what a cell is without the user's own marks.
func usualGap(text string) gap {
	key := fold(text)
	switch isMark := match.MarksMissing(text); {
	case isMark && slices.Contains(wordGaps, key):
		return wordGap
	case isMark:
		return anyGap
	case slices.Contains(numberGaps, key):
		return numberGap
	case (key[0] == '#' || strings.HasPrefix(key, "err:")) && formulaError().MatchString(tidy(text)):
		return formulaGap
	}
	return notGap
}

// formulaError is #DIV/0! or #NAME? in any of Excel's languages, or LibreOffice's Err:502.
var formulaError = sync.OnceValue(func() *regexp.Regexp { // Compiling it would slow each start by milliseconds.
	return regexp.MustCompile(`^(#[¡¿]?\p{Lu}[\p{Lu}/0]{2,12} ?[!?]|Err:5\d\d)$`)
})

// Uncalculated stands for a workbook's formula that was saved without its value.
// Such a cell is an error in a column that is read.
const Uncalculated = "#UNCALCULATED!"

var errUncalculated = errors.New("the cell is a formula that was saved without its value; " +
	"open the workbook in a spreadsheet and save it again")

// gaps holds the user's own marks for a missing value.
type gaps struct {
	given   []string
	marks   map[string]bool
	numbers []float64 // so that -999 also covers -999.0
}

func newGaps(marks []string) *gaps {
	g := &gaps{marks: map[string]bool{}}
	for _, mark := range marks {
		mark = tidy(mark)
		if mark == "" || g.marks[fold(mark)] {
			continue
		}
		g.given = append(g.given, mark)
		g.marks[fold(mark)] = true
		r := readNumber(mark)
		if r.isNumber() && !r.ambiguous() && !math.IsInf(r.with(0).value, 0) {
			g.numbers = append(g.numbers, r.with(0).value)
		}
	}
	return g
}

// isOwn is true of one of the user's marks, however its number is written.
func (g *gaps) isOwn(text string) bool {
	if len(g.marks) == 0 {
		return false
	}
	number := readNumber(text).with(0)
	return g.marks[fold(text)] || number.ok && slices.Contains(g.numbers, number.value)
}

func (g *gaps) kind(text string) gap {
	if len(g.marks) > 0 && g.marks[fold(text)] {
		return anyGap
	}
	return usualGap(text)
}

// kind is what a cell looks like by itself.
type kind uint8

const (
	blankCell kind = iota
	gapCell
	numberCell
	textCell
)

// classify takes a mark such as -999 for the number that it looks like, so that marks move no header.
func (g *gaps) classify(text string) kind {
	switch {
	case tidy(text) == "":
		return blankCell
	case readNumber(text).isNumber():
		return numberCell
	case g.kind(text) != notGap:
		return gapCell
	}
	return textCell
}
