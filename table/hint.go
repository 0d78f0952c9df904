package table

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	idNames  = []string{"id", "idx", "index", "row", "rowid", "rownames", "rownumber", "no", "nr", "#", "uuid", "guid", "unnamed:0", "indexlevel0"}
	idSuffix = regexp.MustCompile(`(?i:[ _.-](uu)?id)$|\p{Ll}(Id|ID)$|^(?i:id[ _.-])`)
	// Such a name may also be a quantity's, as a Reynolds number is.
	serialName = regexp.MustCompile(`(?i)[ _.-](no|nr)\.?$|nummer$|^serial([ _.-]?(no|number))?$`)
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

// hint judges a whole column. The index of pandas is the first column, and has no name.
func hint(c *Column, isIndex bool, columns int) Hint {
	namedID := isIndex || slices.Contains(idNames, foldName(c.Name)) || idSuffix.MatchString(c.Name)
	const fewestRows = 10
	switch {
	case !slices.ContainsFunc(c.Values, isPresent):
	case c.Levels == nil:
		if dateName.MatchString(c.Name) || !slices.ContainsFunc(c.Values, func(v float64) bool { return isPresent(v) && !isPackedDate(v) }) {
			return HintDate
		}
		isFraction := func(v float64) bool { return isPresent(v) && v != math.Trunc(v) }
		namedID = namedID || serialName.MatchString(c.Name) && len(c.Values) >= fewestRows && startsDistinct(c.Values)
		// In a table of two columns, 1, 2, 3, … is the only input there is.
		if namedID && !slices.ContainsFunc(c.Values, isFraction) || columns > 2 && len(c.Values) >= fewestRows && countsRows(c.Values) {
			return HintID
		}
	case areDates(c.Levels, dateName.MatchString(c.Name)):
		return HintDate
	default:
		present := 0
		for _, v := range c.Values {
			if isPresent(v) {
				present++
			}
		}
		if namedID && 2*len(c.Levels) > present || present >= fewestRows && 10*len(c.Levels) >= 9*present {
			return HintID
		}
	}
	return HintNone
}

func isPresent(v float64) bool { return !math.IsNaN(v) }

func startsDistinct(values []float64) bool {
	first := slices.Sorted(slices.Values(values[:min(len(values), 1000)]))
	return len(slices.Compact(first)) == len(first)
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
// such as "date", any text with a digit passes for one.
func areDates(levels []string, namedDate bool) bool {
	const mostTried = 100
	tried, dates := 0, 0
	for i := 0; i < len(levels); i += 1 + len(levels)/mostTried {
		if tried++; namedDate && strings.ContainsAny(levels[i], "0123456789") || dateText.MatchString(strings.ToLower(levels[i])) {
			dates++
		}
	}
	return 10*dates >= 9*tried
}

// endsInSums is true if the last row adds up the others in two columns, and so in most that it fills.
func endsInSums(t *Table) bool {
	const fewestRows = 5
	if t.Len() < fewestRows {
		return false
	}
	sums, filled := 0, 0
	for _, c := range t.Columns {
		last := c.Values[len(c.Values)-1]
		if c.Levels != nil || math.IsNaN(last) || last == 0 {
			continue
		}
		sum, terms := 0.0, 0
		for _, v := range c.Values[:len(c.Values)-1] {
			if !math.IsNaN(v) && v != 0 {
				sum, terms = sum+v, terms+1
			}
		}
		const rounding = 1e-4
		if filled++; terms >= fewestRows-1 && math.Abs(sum-last) <= rounding*math.Abs(last) {
			sums++
		} else if 2*(filled-sums) >= len(t.Columns) {
			return false
		}
	}
	return sums >= 2 && 2*sums > filled
}
