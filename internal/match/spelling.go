package match

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Tidy drops a text's outer spaces and makes each inner run of them one space.
// Control characters, such as the NULs of a fixed-width export, count as spaces.
func Tidy(text string) string {
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return strings.Join(strings.FieldsFunc(norm.NFC.String(text), IsBlank), " ")
		}
	}
	return text
}

// IsBlank reports whether [Tidy] takes a character for a space.
func IsBlank(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\uFEFF' || r == '\u200B'
}

// Fold is [Tidy] without letter case or full-width forms. Going through upper case joins σ and ς.
func Fold(text string) string {
	lower := func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
	return strings.Map(lower, width.Fold.String(Tidy(text)))
}

var wordJoints = strings.NewReplacer(" ", "", "_", "", "-", "")

// NameKey is the same for "Power W", "power_w", "power-w" and R's "power.w", but not for pm1.0 and pm10.
func NameKey(name string) string {
	var key strings.Builder
	for i, part := range strings.Split(wordJoints.Replace(Fold(name)), ".") {
		if i > 0 && part != "" && isDigit(part[0]) {
			key.WriteByte('.')
		}
		key.WriteString(part)
	}
	return key.String()
}

// exported is the name that skl2onnx gives to a column's input.
func exported(name string) string {
	if name != "" && isDigit(name[0]) {
		name = "_" + name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '+' {
			return r
		}
		return '_'
	}, name)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// LevelKey is [Fold], and the same for "oil." and "oil", and for 3.0 and 3, as pandas writes integers
// once they have a gap. It is not the same for 01 and 1, or the versions 3.1 and 3.10.
func LevelKey(text string) string {
	key := Fold(text)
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

// numberKey is the same for all spellings of a decimal that is short enough for float64 to tell apart,
// and for a float32 and its widened value, such as 0.1 and 0.10000000149011612.
func numberKey(text string) string {
	const mostDigits = 15
	key := Fold(text)
	v, err := strconv.ParseFloat(strings.Replace(key, ",", ".", 1), 64)
	switch {
	case err != nil || strings.Trim(key, "0123456789.,+-e") != "":
		return key
	case len(key) <= mostDigits:
		return strconv.FormatFloat(v+0, 'g', -1, 64) // Adding 0 turns −0 into 0.
	case v != math.Trunc(v) && float64(float32(v)) == v:
		return strconv.FormatFloat(v, 'g', -1, 32)
	}
	return key
}

var missingMarks = strings.Fields(`na n/a nan null (null) ? <na> #n/a #na #nv #n/d #n/b #н/д \n nat`)

// notMissing is sodium, names, and network address translation.
var notMissing = []string{"Na", "Nan", "Nat", "nat", "NAT"}

// MarksMissing reports whether a cell is empty, or is a usual mark for a missing value even among words.
func MarksMissing(text string) bool {
	key := Fold(text)
	return key == "" || slices.Contains(missingMarks, key) && !slices.Contains(notMissing, Tidy(text))
}
