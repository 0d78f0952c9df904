package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// joinSpellings returns a key for each text, which is the same for those that spell one level.
func (c *column) joinSpellings(texts []string) []string {
	keys := make([]string, len(texts))
	casings := make(map[string][]string, len(texts))
	for at, text := range texts {
		keys[at] = bareSpelling(text)
		folded := fold(keys[at])
		casings[folded] = append(casings[folded], keys[at])
	}
	uses, seen := map[string]caseUse{}, map[caseUse]bool{}
	for folded, forms := range casings {
		slices.Sort(forms)
		forms = slices.Compact(forms)
		if len(forms) > 1 {
			casings[folded], uses[folded] = forms, judgeCase(forms)
			seen[uses[folded]] = true
		}
	}
	if len(uses) == 0 {
		return keys
	}
	// "No" and "no" are one level in a column that also has "Yes" and "yes".
	joins := map[caseUse]bool{careless: true, unclear: seen[careless] && !seen[meaningful]}
	for at, key := range keys {
		folded := fold(key)
		if joins[uses[folded]] {
			keys[at] = folded
		}
	}
	var apart []string
	for folded, use := range uses {
		if !joins[use] {
			apart = append(apart, list(casings[folded]))
		}
	}
	if apart != nil {
		slices.Sort(apart)
		c.reader.warn("column %q: kept %s apart, since letter case may carry their meaning; "+
			"spell them alike if it does not, or give Options.ExactLevels if it does", c.header, firstFew(apart))
	}
	return keys
}

// bareSpelling drops what never tells levels apart: full width, the full stop of "oil.", and the
// zero of 3.0, as pandas writes integers once they have a gap. 01 and 1 differ, as do 3.1 and 3.10.
func bareSpelling(text string) string {
	text = width.Fold.String(text)
	word := strings.TrimSuffix(text, ".")
	last, _ := utf8.DecodeLastRuneInString(word)
	if unicode.IsLetter(last) {
		return word
	}
	whole, zeros, _ := strings.Cut(text, ".")
	if zeros == "" || strings.Trim(zeros, "0") != "" {
		return text
	}
	if _, err := strconv.Atoi(whole); err != nil {
		return text
	}
	return whole
}

// caseUse is what letter case does among texts that differ in nothing else.
type caseUse uint8

const (
	careless   caseUse = iota + 1 // oil, Oil and OIL
	unclear                       // No and no, or Co and CO
	meaningful                    // mA and MA, or AA, Aa and aa
)

func judgeCase(forms []string) caseUse {
	const shortestWord, longestSymbol = 3, 4
	letters := []rune(fold(forms[0]))
	hasDigit := slices.ContainsFunc(letters, unicode.IsDigit)
	letters = slices.DeleteFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) })
	length := len(letters)
	// Doubled letters are alleles and ratings, as in AABB and Aaa.
	isDoubled := 2*len(slices.Compact(letters)) <= length
	irregular := 0
	for _, form := range forms {
		if hasInnerCapital(form) {
			irregular++
		}
	}
	switch {
	case isDoubled || length == 1 || irregular > 1 || irregular == 1 && length <= longestSymbol:
		return meaningful
	case length < shortestWord || hasDigit && length <= longestSymbol:
		return unclear
	}
	return careless
}

// hasInnerCapital is true if a word is neither in one case nor merely capitalised, as mA and MPa are.
func hasInnerCapital(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		_, first := utf8.DecodeRuneInString(word)
		if strings.ContainsFunc(word, unicode.IsLower) && strings.ContainsFunc(word[first:], unicode.IsUpper) {
			return true
		}
	}
	return false
}
