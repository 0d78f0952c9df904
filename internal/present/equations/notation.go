package equations

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// notation spells the parts of an equation.
type notation interface {
	opening() string
	closing() string
	equation(left, right, remark string) string
	ending(last bool) string

	symbol(letter string, indices ...int) string
	name(column string) string // a user's name, which must stay text and differ from every symbol
	words(text string) string
	number(numeral string) string

	join(signedTerms []string) string
	times(a, b string) string
	call(function, arguments string) string
	indicator(name, level string) string
	mixed(layer int, argument string) string // a layer whose units differ in their activations
	shape(matrix string, rows, columns int) string
}

func joinIndices(indices []int, separator string) string {
	texts := make([]string, len(indices))
	for i, index := range indices {
		texts[i] = strconv.Itoa(index)
	}
	return strings.Join(texts, separator)
}

type plain struct{}

var (
	identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	ownSymbol  = regexp.MustCompile(`^([uzs]\d+|h\d+_\d+|S)$`)
)

func (plain) opening() string    { return "" }
func (plain) closing() string    { return "" }
func (plain) ending(bool) string { return "" }

func (plain) equation(left, right, remark string) string {
	if remark != "" {
		right += "  # " + remark
	}
	return left + " = " + right
}

func (plain) symbol(letter string, indices ...int) string { return letter + joinIndices(indices, "_") }

func (plain) name(column string) string {
	if identifier.MatchString(column) && !ownSymbol.MatchString(column) {
		return column
	}
	return strconv.Quote(column)
}

func (plain) words(text string) string                { return text }
func (plain) number(numeral string) string            { return numeral }
func (plain) join(terms []string) string              { return strings.Join(terms, " ") }
func (plain) times(a, b string) string                { return a + "*" + b }
func (plain) call(function, arguments string) string  { return function + "(" + arguments + ")" }
func (plain) indicator(name, level string) string     { return fmt.Sprintf("[%s is %q]", name, level) }
func (plain) mixed(layer int, argument string) string { return fmt.Sprintf("f%d(%s)", layer, argument) }

func (plain) shape(matrix string, rows, columns int) string {
	return fmt.Sprintf("%s is %d × %d", matrix, rows, columns)
}

// latex needs only amsmath.
type latex struct{}

var (
	defaultName = regexp.MustCompile(`^[xy](0|[1-9]\d*)$`)
	escapes     = strings.NewReplacer(`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `_`, `\_`, `%`, `\%`,
		`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`)
)

func (latex) opening() string { return `\begin{align*}` }
func (latex) closing() string { return `\end{align*}` }

func (latex) ending(last bool) string {
	if last {
		return ""
	}
	return ` \\`
}

func (latex) equation(left, right, remark string) string {
	if remark != "" {
		right += " && " + remark
	}
	return left + " &= " + right
}

func (latex) symbol(letter string, indices ...int) string {
	if len(indices) == 0 {
		return letter
	}
	return letter + "_{" + joinIndices(indices, ",") + "}"
}

func (l latex) name(column string) string {
	if defaultName.MatchString(column) {
		return column[:1] + "_{" + column[1:] + "}"
	}
	return l.words(column)
}

func (latex) words(text string) string {
	return `\text{` + escapes.Replace(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)) + "}"
}

func (latex) number(numeral string) string {
	if sign, found := strings.CutSuffix(numeral, "Inf"); found {
		return sign + `\infty`
	}
	digits, exponent, found := strings.Cut(numeral, "e")
	if !found {
		return numeral
	}
	power, _ := strconv.Atoi(exponent) // This drops its plus sign and leading zero.
	return fmt.Sprintf(`%s \times 10^{%d}`, digits, power)
}

// join breaks a long sum, since LaTeX would let it run off the page.
func (latex) join(terms []string) string {
	const longest = 90
	var lines []string
	for len(terms) > 0 {
		n, length := 1, len(terms[0])
		for ; n < len(terms) && length+len(terms[n]) <= longest; n++ {
			length += len(terms[n])
		}
		lines, terms = append(lines, strings.Join(terms[:n], " ")), terms[n:]
	}
	return strings.Join(lines, " \\\\\n&\\qquad ")
}

func (latex) times(a, b string) string { return a + `\,` + b }

func (latex) call(function, arguments string) string {
	if slices.Contains([]string{"tanh", "sin", "cos", "exp", "log"}, function) {
		return `\` + function + "(" + arguments + ")"
	}
	return `\operatorname{` + escapes.Replace(function) + "}(" + arguments + ")"
}

func (l latex) indicator(name, level string) string { return "[" + name + " = " + l.words(level) + "]" }

func (latex) mixed(layer int, argument string) string {
	return fmt.Sprintf(`\rho_{%d}(%s)`, layer, argument)
}

func (latex) shape(matrix string, rows, columns int) string {
	return fmt.Sprintf(`%s \in \mathbf{R}^{%d \times %d}`, matrix, rows, columns)
}
