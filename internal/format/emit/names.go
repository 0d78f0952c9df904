package emit

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	identifier  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	word        = regexp.MustCompile(`[A-Za-z0-9]+`)
	plainHeader = regexp.MustCompile(`^[^"'\\?*/\p{C}]+$`)

	// A function of the user's with one of these names would not compile, or would displace the C library's.
	reservedInC = regexp.MustCompile(`^(auto|bool|break|case|char|class|const|continue|default|delete|do|double|else|enum|extern|false|` +
		`float|for|goto|if|inline|int|long|main|new|operator|private|public|register|restrict|return|short|signed|sizeof|static|struct|` +
		`switch|template|this|true|typedef|union|unsigned|void|volatile|while|asm|linux|unix|\w+_t|` +
		`abort|abs|clock|div|exit|free|index|malloc|open|printf|puts|rand|random|read|remove|select|signal|system|time|write|` +
		`c?(a?(sin|cos|tan)h?|atan2|cbrt|ceil|erfc?|exp(2|10|m1)?|fabs|floor|fma[x]?|fmin|fmod|[lt]?gamma|hypot|[jy][01n]|` +
		`log(2|10|1p|b)?|nan|pow|remainder|rint|round|sincos|sqrt|trunc)[fl]?)$`)
)

// words returns the runs of ASCII letters and digits in a user's text, with accents taken off and CO₂ as CO2.
func words(text string) []string {
	return word.FindAllString(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(strings.ReplaceAll(text, "ß", "ss"))), -1)
}

// NameFor returns a function's name, good in C and in Go, that is as near to a file's stem as can be.
func NameFor(stem string) string {
	name := strings.Join(words(stem), "_")
	switch {
	case name == "":
		return "net"
	case !identifier.MatchString(name):
		return "net_" + name
	case reservedInC.MatchString(name):
		return name + "_net"
	}
	return name
}

// PackageFor is NameFor for a Go package.
func PackageFor(stem string) string {
	name := strings.ToLower(strings.Join(words(stem), ""))
	if !token.IsIdentifier(name) || name == "main" || name == "init" {
		return "net" + name
	}
	return name
}

func checkName(name string) error {
	if !identifier.MatchString(name) {
		return fmt.Errorf("the name %q must be an ASCII letter followed by letters, digits and underscores", name)
	}
	return nil
}

func upperSnake(parts []string) string { return strings.ToUpper(strings.Join(parts, "_")) }

func camel(parts []string) string {
	var name string
	for _, part := range parts {
		name += strings.ToUpper(part[:1]) + part[1:]
	}
	return name
}

// nameConstants names the constant of each input, level, output and class. Texts that come to the
// same name, or to none, are told apart by their place. The suffixes in own are the source's own.
func (p *program) nameConstants(join func([]string) string, own ...string) {
	taken := map[string]bool{}
	for _, suffix := range own {
		taken[join(words(p.Name+" "+suffix))] = true
	}
	name := func(prefix []string, text string, place int) string {
		parts := slices.Concat(words(p.Name), prefix, words(text))
		if words(text) == nil {
			parts = append(parts, strconv.Itoa(place))
		}
		for taken[join(parts)] {
			parts = append(parts, strconv.Itoa(place))
		}
		taken[join(parts)] = true
		return join(parts)
	}
	p.LevelNames = make([][]string, len(p.Inputs))
	for i, in := range p.Inputs {
		p.InputNames = append(p.InputNames, name([]string{"in"}, in.Name, i))
	}
	for i, out := range p.Outputs {
		p.OutputNames = append(p.OutputNames, name([]string{"out"}, out.Name, i))
	}
	for i, class := range p.Classes {
		p.ClassNames = append(p.ClassNames, name([]string{"class"}, class, i))
	}
	for i, in := range p.Inputs {
		for k, level := range in.Levels {
			p.LevelNames[i] = append(p.LevelNames[i], name(words(in.Name), level, k))
		}
	}
}

// remark quotes a user's text for a comment, which it can then neither end nor continue on another line.
func remark(text string) string {
	return strings.NewReplacer("*", `\x2a`, "??", `?\x3f`).Replace(strconv.Quote(text))
}

// cString returns a C literal of the same bytes. Octal escapes have a fixed length, and no "?" can start a trigraph.
func cString(text string) string {
	literal := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || strings.IndexByte(`"\?`, c) >= 0 {
			literal = fmt.Appendf(literal, `\%03o`, c)
		} else {
			literal = append(literal, c)
		}
	}
	return string(append(literal, '"'))
}
