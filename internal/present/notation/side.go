package notation

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/present/numeral"
)

// Missing is how a box and a result spell a missing level or number. The brackets may be left out.
const Missing = "(missing)"

func isMissing(text string) bool {
	text = strings.TrimSpace(text)
	return strings.EqualFold(text, Missing) || strings.EqualFold(text, "missing")
}

// ParseSide reads the values that one input takes.
func ParseSide(in plica.Input, text string) (plica.Side, error) {
	if in.Levels != nil {
		levels, err := parseLevels(in, text)
		return plica.Side{Levels: levels}, err
	}
	ends, last, _ := cutLast(text, ",")
	if !isMissing(text) && !isMissing(last) {
		return parseNumbers(text)
	}
	if !in.HasFill {
		return plica.Side{}, fmt.Errorf("the model has no fill for %q, so it cannot be missing", in.Name)
	}
	if isMissing(text) {
		return in.Pin(math.NaN()), nil
	}
	side, err := parseNumbers(ends)
	switch {
	case err != nil:
	case in.Flagged:
		side.Missing = plica.MaybeMissing
	case in.LeavesOutMissing(side):
		err = fmt.Errorf("a missing %q is filled with %v, so the side has to reach that value", in.Name, in.Fill)
	}
	return side, err
}

func cutLast(text, separator string) (before, after string, found bool) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return text, "", false
	}
	return text[:at], text[at+len(separator):], true
}

// parseNumbers reads LO:HI, or one value.
func parseNumbers(text string) (plica.Side, error) {
	if from, to, isRange := strings.Cut(text, ":"); isRange {
		return ParseEnds(from, to)
	}
	v, err := parseValue(text)
	return plica.Side{Min: v, Max: v}, err
}

// ParseEnds returns the side that covers every real number from one end to the other. Equal ends
// pin the input to the nearest float64, which is what a table's cell of that text holds.
func ParseEnds(from, to string) (plica.Side, error) {
	lo, err := numeral.ParseConstant(from)
	if err != nil {
		return plica.Side{}, err
	}
	hi, err := numeral.ParseConstant(to)
	if err != nil {
		return plica.Side{}, err
	}
	switch order, known := lo.Compare(hi); {
	case known && order > 0 || lo.Nearest > hi.Nearest:
		return plica.Side{}, errors.New("the box is empty, because its lower end is above its upper end")
	case known && order == 0:
		return plica.Side{Min: lo.Nearest, Max: hi.Nearest}, nil
	}
	return plica.Side{
		Min: min(lo.Nearest, interval.NextUp(lo.Within.Lo)), WidenMin: lo.Within.Lo < lo.Nearest,
		Max: max(hi.Nearest, interval.NextDown(hi.Within.Hi)), WidenMax: hi.Within.Hi > hi.Nearest,
	}, nil
}

var (
	exponent = regexp.MustCompile(`([\d.][eE]|[\da-fA-F.][pP])[-−]\d`)
	// A dash that follows an operand, or the plus of ±, is no sign.
	dashed = regexp.MustCompile(`^(.*?[\pL\pN.)²³])\s*\+?[\p{Pd}−]\s*(.+)$`)
)

// parseValue reads a lone number. It refuses a subtraction, which is how people write a range:
// taken at its word, 1500-3000 would pin the input at −1500, where any trend holds.
func parseValue(text string) (float64, error) {
	text = strings.TrimSpace(text)
	masked := exponent.ReplaceAllStringFunc(text, func(part string) string { return strings.Repeat("0", len(part)) })
	if at := dashed.FindStringSubmatchIndex(masked); at != nil {
		from, to := text[at[2]:at[3]], text[at[4]:at[5]]
		return 0, fmt.Errorf("%s would be a subtraction; a range is LO:HI, as in %s:%s", match.Quote(text), from, to)
	}
	c, err := numeral.ParseConstant(text)
	return c.Nearest, err
}

func parseLevels(in plica.Input, text string) ([]int, error) {
	index := match.Levels(in.Levels)
	names := []string{text}
	if !slices.Contains(in.Levels, text) {
		names = strings.Split(text, ",")
	}
	levels, err := findLevels(in, index, names)
	if whole := index.Place(text); err != nil && whole != match.None {
		return []int{whole}, nil // A level that holds a comma, in another spelling.
	}
	return levels, err
}

func findLevels(in plica.Input, index *match.Index, names []string) (levels []int, _ error) {
	listed := map[int]bool{}
	for _, name := range names {
		level, err := index.Find("level", name)
		if isMissing(name) && (err != nil || !strings.EqualFold(in.Levels[level], strings.TrimSpace(name))) {
			level, err = plica.MissingLevel, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%w, or %s", err, Missing)
		}
		if !listed[level] {
			levels, listed[level] = append(levels, level), true
		}
	}
	return levels, nil
}

// LevelName spells one of an input's levels, or [plica.MissingLevel].
func LevelName(in plica.Input, level int) string {
	if level == plica.MissingLevel {
		return Missing
	}
	return in.Levels[level]
}

// Ends returns the ends by which to state a number's side: its own, unless a side that is narrower
// than one float would then look pinned.
func Ends(side plica.Side) (lo, hi float64) {
	if side.Min == side.Max {
		return side.Outer()
	}
	return side.Min, side.Max
}

// FormatNumbers spells a number's side as [ParseSide] reads it.
func FormatNumbers(side plica.Side) string {
	if side.Missing == plica.AlwaysMissing {
		return Missing
	}
	lo, hi := Ends(side)
	text := numeral.Plain(lo, -1)
	if lo != hi {
		text += ":" + numeral.Plain(hi, -1)
	}
	if side.Missing == plica.MaybeMissing {
		text += ",missing"
	}
	return text
}
