package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/plica-nn/plica/internal/option"
)

// column gathers one column's cells: as numbers, or as spellings until it is clear what they are.
type column struct {
	reader       *reader
	position     int
	name, header string // in the table that is read, and in the file
	role         role
	isInput      bool     // of Options.Model
	known        []string // its levels or classes in that model
	gaps         *gaps

	values  store // numbers, or indices into spellings
	numbers numberReader
	running running

	bySpelling bool
	spellings  []spelling
	index      map[string]int
}

type spelling struct {
	text       string
	rows, line int // how often it stands, and where first
}

func (r *reader) addColumn(position int, name string, asked role) *column {
	c := &column{reader: r, position: position, name: name, header: r.layout.names[position], role: asked, bySpelling: asked == asCategories}
	c.numbers = numberReader{mark: byte(r.options.Decimal), said: map[string]bool{}, column: c}
	r.columns = append(r.columns, c)
	return c
}

// prepareColumns gives each input its own marks. A target takes those of all, and knows the classes.
func (r *reader) prepareColumns() {
	own := map[string][]string{}
	for _, in := range r.inputs {
		own[in.Name] = in.Missing
	}
	for _, c := range r.columns {
		c.gaps = r.gaps
		switch {
		case c.isInput:
			c.gaps = newGaps(slices.Concat(r.options.Missing, own[c.name]))
		case r.options.Model != nil && c.role == asCategories:
			c.known = r.options.Model.Schema().Classes
		}
	}
	if r.options.Like != nil && r.options.Model == nil {
		r.imitate(r.options.Like.Schema())
	}
}

func (c *column) add(cell []byte, line int) error {
	if !c.bySpelling {
		v, err := c.numbers.read(cell, line)
		if err != nil {
			return c.cellError(string(cell), line, err)
		}
		c.values.add(v)
		return nil
	}
	at, ok := c.index[string(cell)]
	if !ok {
		text := string(cell)
		if !utf8.ValidString(text) {
			return c.cellError(text, line, nil)
		}
		if text == Uncalculated && !c.gaps.isOwn(text) {
			return c.cellError(text, line, errUncalculated)
		}
		if c.index == nil {
			c.index = map[string]int{}
		}
		at = len(c.spellings)
		c.index[text], c.spellings = at, append(c.spellings, spelling{text: text, line: line})
	}
	c.spellings[at].rows++
	c.values.add(float64(at))
	return nil
}

func (c *column) cellError(text string, line int, err error) error {
	place := fmt.Sprintf("%s, column %q", c.reader.origin.at(line), c.header)
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s: %w", place, notUTF8(text))
	}
	if errors.Is(err, errUncalculated) {
		return fmt.Errorf("%s: %w", place, err)
	}
	text, fix := tidy(text), ""
	if errors.Is(err, errNotNumber) {
		fix = fmt.Sprintf("; correct it, or read it as missing with Options.Missing=%s", quote(text))
		if unit := unitOf(text); unit != "" {
			fix = fmt.Sprintf("; take the unit %s out of the cells", quote(unit))
		}
		if c.role == anyType {
			fix += fmt.Sprintf(" (or give Options.Categorical=%q or Options.Ignore=%[1]q)", c.header)
		}
	}
	return option.Errorf("%s: %s %w%s", place, quote(text), err, fix)
}

var withUnit = sync.OnceValue(func() *regexp.Regexp { // Compiling it would slow each start by milliseconds.
	return regexp.MustCompile(`^[-+]?\d[\d.,]* ?([\pL°℃℉][\pL°/²³]{0,7})$`)
})

// unitOf returns the kg of "12.5 kg", or "".
func unitOf(text string) string {
	if text == "" || text[0] > '9' {
		return ""
	}
	if match := withUnit().FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// take returns the cells since the last call.
func (c *column) take() (Column, error) {
	out := Column{Name: c.name, Values: c.values.take(), Missing: c.gaps.given}
	if !c.bySpelling {
		c.restoreBits(out.Values)
		return out, nil
	}
	spellings := c.spellings
	c.spellings, c.index = nil, nil
	isText, err := c.holdsText(spellings)
	var meanings []float64
	if err == nil && isText {
		meanings = c.readLevels(&out, spellings)
	} else if err == nil {
		meanings, err = c.readNumbers(spellings)
		c.restoreBits(meanings)
	}
	if err != nil {
		return out, err
	}
	for row, at := range out.Values {
		out.Values[row] = meanings[int(at)]
	}
	return out, nil
}

// restoreBits turns 0.1 back into the float32 that it was written for. As a level or a mark it stays 0.1.
func (c *column) restoreBits(values []float64) {
	if c.reader.exact == nil {
		return
	}
	if exact := c.reader.exact(c.position); exact != nil {
		for i, v := range values {
			values[i] = exact(v)
		}
	}
}

// holdsText tells categories from numbers. Numbers with a few texts among them are an error.
func (c *column) holdsText(spellings []spelling) (bool, error) {
	if c.role == asCategories {
		return true, nil
	}
	var numbers, texts struct{ rows, distinct, first int }
	measures, fractions, unit := 0, false, ""
	hasMarks := false
	for i, s := range spellings {
		tally := &numbers
		if c.gaps.isOwn(s.text) {
			continue
		}
		switch c.gaps.classify(s.text) {
		case blankCell:
			continue
		case gapCell:
			hasMarks = true
			continue
		case textCell:
			tally = &texts
			if texts.distinct == 0 {
				unit = unitOf(tidy(s.text))
			}
			if unit != "" && unitOf(tidy(s.text)) == unit {
				measures, fractions = measures+1, fractions || strings.ContainsAny(s.text, ".,")
			}
		}
		if tally.distinct == 0 {
			tally.first = i
		}
		tally.rows, tally.distinct = tally.rows+s.rows, tally.distinct+1
	}
	if texts.distinct == 0 {
		return hasMarks && numbers.rows == 0 && c.role == anyType && c.reader.options.ExactLevels, nil
	}
	const few = 10
	first := spellings[texts.first]
	stray := few*texts.rows <= numbers.rows || texts.distinct <= few && (texts.distinct < numbers.distinct || texts.rows < numbers.rows)
	if stray || measures == texts.distinct && (fractions || measures > few) {
		return false, c.cellError(first.text, first.line, errNotNumber)
	}
	if numbers.rows > texts.rows || numbers.distinct > few && few*numbers.rows > texts.rows {
		c.reader.warn("column %q has %s and %s, such as %s in %s, so it is read as categories", c.header,
			count(numbers.rows, "number"), count(texts.rows, "text"), quote(tidy(first.text)), c.reader.origin.line(first.line))
	}
	return true, nil
}

func (c *column) readNumbers(spellings []spelling) ([]float64, error) {
	for _, s := range spellings {
		c.numbers.learn(s.text, readNumber(s.text))
	}
	values := make([]float64, len(spellings))
	for i, s := range spellings {
		var err error
		if values[i], err = c.numbers.read([]byte(s.text), s.line); err != nil {
			return nil, c.cellError(s.text, s.line, err)
		}
	}
	return values, nil
}
