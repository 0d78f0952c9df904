package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A name is only ever a reason to look at the values: ID is also an inner diameter.
var (
	idName = regexp.MustCompile(`^(?i:id|idx|index|row([ _.-]?(id|names|number))?|no\.?|nr\.?|#|[ug]uid)$|` +
		`(?i:[ _.-](uu)?id)$|\p{Ll}(Id|ID)$|^(?i:id[ _.-])`)
	// indexName is what pandas calls its index once it has read or saved one without a name.
	indexName = regexp.MustCompile(`^(Unnamed: 0|__index_level_0__)$`)
	// Such a name may also be a quantity's, as a Reynolds number is.
	serialName = regexp.MustCompile(`(?i)[ _.-](no|nr)\.?$|nummer$|^(serial|sample|record|obs)([ _.-]?(no|number))?$`)
	clockText  = regexp.MustCompile(`^\d\d?:\d\d$`)
	dateDigits = regexp.MustCompile(`\d\D+\d|\d{4}`)
	dateName   = regexp.MustCompile(`(?i)(^|[^\pL])(date|datum|datetime|timestamp)($|[^\pL])`)
	dateText   = func() *regexp.Regexp {
		const (
			month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mrz|mai|okt|dez)[a-z]*\.?`
			clock = `\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|[a-z]{3,4}|[-+]\d\d(:?\d\d)?)?`
			day   = `\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d|[1-3]?\d\.1?\d\.\d\d|` +
				`(19|20)\d\d([-/][01]\d|[- ]?q[1-4]|-?w[0-5]\d|\. \d\d?\. \d\d?\.?)|q[1-4][- ](19|20)\d\d|` +
				`\d\d?\.? (de )?\pL{3,10}\.? (de )?(19|20)\d\d|\d\d?\.?[- ]` + month + `|` +
				`(\d\d?\.?[- ])?` + month + `[- ]\d\d(\d\d)?|` + month + ` \d\d?,? \d{4}|\d{4}年\d\d?月\d\d?日`
		)
		return regexp.MustCompile(`^(([a-z]{3,9}, )?(` + day + `)((t|,? )` + clock + `)?|` + clock + `)$`)
	}()
)

// fewestRows is how many values it takes to show a pattern.
const fewestRows = 10

// judgeColumn sets a whole column's hint, or its doubt. The index of pandas is the first column, and has no name.
func judgeColumn(c *Column, isIndex bool, columns int) {
	switch {
	case !slices.ContainsFunc(c.Values, isPresent):
	case c.Levels != nil:
		c.Hint = hintOfText(c, isIndex)
	case every(c.Values, isPackedDate) || dateName.MatchString(c.Name) && every(c.Values, isTimestamp):
		c.Hint = HintDate
	case every(c.Values, isWhole):
		judgeWholeNumbers(c, isIndex, columns)
	}
}

func judgeWholeNumbers(c *Column, isIndex bool, columns int) {
	const settle = " (Options.Numeric=%q or Options.Ignore=%[1]q says which)"
	isNamed := idName.MatchString(c.Name)
	switch {
	case isIndex || indexName.MatchString(c.Name):
		c.Hint = HintID
	case isNamed && areSerials(c.Values, true):
		c.Hint = HintID
	case serialName.MatchString(c.Name) && len(c.Values) >= fewestRows && areSerials(c.Values, false):
		c.Hint = HintID
	case isNamed:
		c.Doubt = fmt.Sprintf("it may be a quantity or an id, and is used as a quantity"+settle, c.Name)
	case columns > 2 && len(c.Values) >= fewestRows && countsRows(c.Values):
		c.Doubt = fmt.Sprintf("it may be a sweep or count the rows, and is used as a sweep"+settle, c.Name)
	}
}

// areSerials is true of whole numbers that were handed out and not measured: they leave few gaps,
// or are all long, or are many and never repeat.
func areSerials(values []float64, mayRepeat bool) bool {
	const long, many, fewSizes = 10_000, 100, 12
	distinct := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	present := len(distinct)
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)
	n := len(distinct)
	isDense := distinct[n-1]-distinct[0] < 2*float64(n)
	if 100*n < 99*present {
		return mayRepeat && (distinct[0] >= long || isDense && n > fewSizes)
	}
	return distinct[0] >= long || isDense || n >= many
}

func hintOfText(c *Column, isIndex bool) Hint {
	present := 0
	for _, v := range c.Values {
		if isPresent(v) {
			present++
		}
	}
	isNamed := isIndex || indexName.MatchString(c.Name) || idName.MatchString(c.Name)
	repeats := 2*len(c.Levels) <= present
	// A few times of day that recur are shifts, or ratios such as 1:10.
	const mostShifts = 24
	areShifts := repeats && len(c.Levels) <= mostShifts &&
		!slices.ContainsFunc(c.Levels, func(level string) bool { return !clockText.MatchString(level) })
	switch {
	case !areShifts && areDates(c.Levels, dateName.MatchString(c.Name)):
		return HintDate
	case isNamed && !repeats, present >= fewestRows && 10*len(c.Levels) >= 9*present:
		return HintID
	}
	return HintNone
}

func isPresent(v float64) bool { return !math.IsNaN(v) }

func isWhole(v float64) bool { return v == math.Trunc(v) }

// every passes over missing values.
func every(values []float64, holds func(float64) bool) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return isPresent(v) && !holds(v) })
}

// isTimestamp is true of a day from 1955 to 2064 as spreadsheets count it, of a day such as 240301,
// and of a count of seconds or less since 1970.
func isTimestamp(v float64) bool {
	const firstDay, lastDay, firstSecond = 20_000, 60_000, 1e8
	return v >= firstDay && v <= lastDay || v >= firstSecond || v < 1e6 && isPackedDate(2000e4+v) && v > 1e4
}

func countsRows(values []float64) bool {
	for row, v := range values {
		if v != values[0]+float64(row) {
			return false
		}
	}
	return values[0] == 0 || values[0] == 1
}

// isPackedDate is true of 20240301.
func isPackedDate(v float64) bool {
	month, day := int(v)/100%100, int(v)%100
	return v > 1900e4 && v < 2100e4 && v == math.Trunc(v) && month >= 1 && month <= 12 && day >= 1 && day <= 31
}

// areDates is true if nine in ten of an even spread of the levels are dates or times. Under a name
// such as "date", any text with two numbers or a year passes for one.
func areDates(levels []string, namedDate bool) bool {
	const mostTried = 100
	tried, dates := 0, 0
	for i := 0; i < len(levels); i += 1 + len(levels)/mostTried {
		tried++
		if namedDate && dateDigits.MatchString(levels[i]) || dateText.MatchString(strings.ToLower(levels[i])) {
			dates++
		}
	}
	return 10*dates >= 9*tried
}
