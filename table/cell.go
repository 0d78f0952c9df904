package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// written is a number as a person or a spreadsheet writes it, read with one decimal mark.
type written struct {
	ok      bool
	value   float64
	unit    rune // '%', a currency sign, or 0
	grouped bool // it has thousands separators
}

// readings is what a cell means with either decimal mark.
type readings struct{ point, comma written }

func readNumber(text string) readings {
	if !mayBeNumber(text) {
		return readings{}
	}
	text = strings.Map(plainRune, fold(text))
	text, unit := cutUnit(bracketsAsMinus(text))
	text = bracketsAsMinus(text) // The accounting format has its currency sign outside: $(2.50).
	if text == "-" && unicode.Is(unicode.Sc, unit) {
		text = "0" // It writes zero as $-.
	}
	if size, ok := strings.CutSuffix(text, "-"); ok {
		text = "-" + size
	}
	if size := strings.TrimLeft(text, "+-"); size == "inf" || size == "infinity" || size == "∞" {
		infinite := written{ok: true, value: math.Inf(1)}
		return readings{infinite, infinite}
	}
	return readings{readWith(text, '.', unit), readWith(text, ',', unit)}
}

func bracketsAsMinus(text string) string {
	if inner, ok := strings.CutPrefix(text, "("); ok && strings.HasSuffix(inner, ")") {
		return "-" + strings.TrimSuffix(inner, ")")
	}
	return text
}

// mayBeNumber turns most words away by their first letter.
func mayBeNumber(text string) bool {
	return text != "" && (text[0]|0x20 < 'a' || text[0]|0x20 > 'z' || text[0]|0x20 == 'i')
}

func (r readings) isNumber() bool { return r.point.ok || r.comma.ok }

// ambiguous is true of 1.234 and 1,234.
func (r readings) ambiguous() bool { return r.point.ok && r.comma.ok && r.point.value != r.comma.value }

// proves returns the only decimal mark that makes a number of the cell, or 0.
func (r readings) proves() byte {
	switch {
	case r.point.ok == r.comma.ok:
		return 0
	case r.point.ok:
		return '.'
	}
	return ','
}

// with prefers the point if mark is 0.
func (r readings) with(mark byte) written {
	if mark == ',' || mark == 0 && !r.point.ok {
		return r.comma
	}
	return r.point
}

func plainRune(r rune) rune {
	switch r {
	case '−', '–', '‐':
		return '-'
	case '’':
		return '\''
	}
	return r
}

// cutUnit takes off a closing percent sign, or a currency sign at either end.
func cutUnit(text string) (rest string, unit rune) {
	if last, size := utf8.DecodeLastRuneInString(text); last == '%' || unicode.Is(unicode.Sc, last) {
		return strings.TrimSpace(text[:len(text)-size]), last
	}
	unsigned := strings.TrimLeft(text, "+-")
	if first, size := utf8.DecodeRuneInString(unsigned); unicode.Is(unicode.Sc, first) {
		return text[:len(text)-len(unsigned)] + strings.TrimSpace(unsigned[size:]), first
	}
	return text, 0
}

func readWith(text string, mark byte, unit rune) (w written) {
	from, _ := skipSign([]byte(text))
	to := strings.IndexByte(text, mark)
	if to < 0 {
		to = len(text)
	}
	if at := strings.IndexAny(text[from:to], ".,' "); at >= 0 {
		joint := text[from+at:][:1]
		groups := strings.Split(text[from:to], joint)
		if !areThousands(groups, joint) {
			return w
		}
		text, w.grouped = text[:from]+strings.Join(groups, "")+text[to:], true
	}
	if unit == '%' && !strings.Contains(text, "e") {
		w.value, w.ok = parseDecimal([]byte(text+"e-2"), mark) // Dividing would round twice.
		w.ok = w.ok && text != ""
	} else if w.value, w.ok = parseDecimal([]byte(text), mark); unit == '%' {
		w.value /= 100
	}
	w.unit = unit
	return w
}

// areThousands accepts 1,234,567 and India's 12,34,567.
func areThousands(groups []string, joint string) bool {
	first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
	all := func(size int) bool {
		return !slices.ContainsFunc(middle, func(g string) bool { return len(g) != size })
	}
	return len(first) >= 1 && len(first) <= 3 && first[0] != '0' && len(last) == 3 &&
		strings.Trim(strings.Join(groups, ""), "0123456789") == "" &&
		(all(3) || joint == "," && len(first) <= 2 && all(2))
}
