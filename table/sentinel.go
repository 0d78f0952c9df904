package table

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// warnOfSentinels points out numbers such as -999 that loggers write for a missing value. They stay
// numbers, since only the user knows. It takes several columns, or a number that is all nines.
func (r *reader) warnOfSentinels(columns []Column) {
	names := map[float64][]string{}
	for _, c := range columns {
		if c.Levels != nil {
			continue
		}
		if depth, ok := loneExtreme(c.Values, -1); ok {
			names[-depth] = append(names[-depth], quote(c.Name))
		}
		if height, ok := loneExtreme(c.Values, 1); ok && isNines(height) {
			names[height] = append(names[height], quote(c.Name))
		}
	}
	for _, v := range slices.Sorted(maps.Keys(names)) {
		side := "below"
		if v > 0 {
			side = "above"
		}
		if len(names[v]) > 1 || isNines(math.Abs(v)) {
			r.warn("%s stands far %s the other numbers of %s; if it marks a missing value, give Options.Missing=%[1]s",
				formatNumber(v), side, firstFew(names[v]))
		}
	}
}

// loneExtreme returns the greatest of sign·values, and whether it is positive and far from the rest.
func loneExtreme(values []float64, sign float64) (float64, bool) {
	first, second, least := math.Inf(-1), math.Inf(-1), math.Inf(1)
	for _, v := range values {
		v *= sign
		if v > first {
			first, second = v, first
		} else if v > second && v < first {
			second = v
		}
		if v < least {
			least = v
		}
	}
	if first <= 0 || math.IsInf(second, -1) {
		return 0, false
	}
	// Below numbers that are never negative, a large mark stands out however long their tail is.
	const large = 99
	isFar := first-second > (second-least)/2 || sign < 0 && second <= 0 && first >= large
	// A few settings, such as -40, 25 and 85, are as far apart as that.
	return first, isFar && (first >= large || hasManyValues(values))
}

func hasManyValues(values []float64) bool {
	const many = 6
	var seen []float64
	for _, v := range values {
		if isPresent(v) && !slices.Contains(seen, v) {
			seen = append(seen, v)
		}
		if len(seen) == many {
			return true
		}
	}
	return false
}

// isNines is true of 999, 9999 and 999.9.
func isNines(v float64) bool {
	return v >= 999 && strings.Trim(formatNumber(v), "9.") == ""
}
