package check

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// form is a linear form in a model's inputs X_0, X_1, … and outputs Y_0, Y_1, …. No weight is 0, and the
// variable without a letter is the constant 1.
type form map[variable]*big.Rat

type variable struct {
	letter byte
	place  int
}

// atom says that a form is at most 0, or below 0 if it is strict.
type atom struct {
	form
	strict bool
}

// cases holds where all the atoms of any one of its cases do.
type cases [][]*atom

const (
	mostNesting = 200
	mostCases   = 100_000
	mostAtoms   = 20_000_000
	mostBits    = 1 << 14
)

// expression is a word, or else a list.
type expression struct {
	word  string
	items []expression
}

// parse reads a text as the items of one list.
func parse(text string) ([]expression, error) {
	stack := make([][]expression, 1)
	for text = strings.TrimPrefix(text, byteOrderMark); text != ""; {
		top, length := len(stack)-1, 1
		switch first := text[0]; {
		case first == '(' && top < mostNesting:
			stack = append(stack, nil)
		case first == ')' && top > 0:
			stack[top-1] = append(stack[top-1], expression{items: stack[top]})
			stack = stack[:top]
		case first == '(' || first == ')':
			return nil, errors.New("the parentheses do not match, or nest too deep")
		case first == ';':
			length = lengthUpTo(text, "\r\n")
		case first == '|' || first == '"':
			length = min(2+lengthUpTo(text[1:], text[:1]), len(text))
			stack[top] = append(stack[top], expression{word: strings.Trim(text[:length], "|")})
		case !strings.Contains(spaces, text[:1]):
			length = lengthUpTo(text, spaces+"();")
			stack[top] = append(stack[top], expression{word: text[:length]})
		}
		text = text[length:]
	}
	if len(stack) > 1 {
		return nil, errors.New("a parenthesis is never closed")
	}
	return stack[0], nil
}

const spaces = " \t\r\n\f\v"

func lengthUpTo(text, stops string) int {
	if length := strings.IndexAny(text, stops); length >= 0 {
		return length
	}
	return len(text)
}

func (e expression) head() (string, []expression) {
	if len(e.items) == 0 {
		return e.word, nil
	}
	return e.items[0].word, e.items[1:]
}

// readProperty returns the cases of VNN-LIB 1. They come in the order of the text, as do their atoms.
func readProperty(text string) (cases, error) {
	commands, err := parse(text)
	if err != nil {
		return nil, err
	}
	all := expression{items: []expression{{word: "and"}}}
	for _, command := range commands {
		switch name, args := command.head(); name {
		case "assert":
			all.items = append(all.items, args...)
		case "declare-const", "declare-fun", "set-logic", "set-info", "set-option", "check-sat", "get-model", "get-value", "exit":
		default:
			return nil, fmt.Errorf("%.40q is no command of VNN-LIB 1", name)
		}
	}
	return all.cases(false)
}

// cases multiplies out a condition, or its negation.
func (e expression) cases(negated bool) (cases, error) {
	name, args := e.head()
	var parts []cases
	switch {
	case e.word == "true" || e.word == "false":
		return join(nil, (name == "true") != negated)
	case name == "not" && len(args) == 1:
		return args[0].cases(!negated)
	case name == "and" || name == "or" || name == "=>" && len(args) >= 2:
		for i, arg := range args {
			part, err := arg.cases(negated != (name == "=>" && i < len(args)-1))
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		return join(parts, (name == "and") != negated)
	case name == "!=" && len(args) == 2:
		name, negated = "=", !negated
	case len(args) < 2 || !slices.Contains([]string{"<=", ">=", "<", ">", "=", "=="}, name):
		return nil, fmt.Errorf("%.40q is no condition", name)
	}
	for i := range args[1:] {
		excess, err := expression{items: []expression{{word: "-"}, args[i], args[i+1]}}.form()
		if err != nil {
			return nil, err
		}
		if name[0] != '<' {
			parts = append(parts, atMostZero(excess.times(minusOne), name == ">", negated))
		}
		if name[0] != '>' {
			parts = append(parts, atMostZero(excess, name == "<", negated))
		}
	}
	return join(parts, !negated)
}

var minusOne = big.NewRat(-1, 1)

func atMostZero(f form, strict, negated bool) cases {
	if negated {
		f, strict = f.times(minusOne), !strict
	}
	switch sign := f.constant().Sign(); {
	case f.variables() > 0:
		return cases{{{f, strict}}}
	case sign < 0 || sign == 0 && !strict:
		return cases{nil}
	}
	return nil
}

// join returns the conjunction of the parts if all is set, and otherwise their disjunction.
func join(parts []cases, all bool) (cases, error) {
	if !all {
		return slices.Concat(parts...), nil
	}
	product := cases{nil}
	for _, part := range parts {
		var next cases
		atoms := 0
		for _, a := range product {
			if len(part) > 1 {
				a = slices.Clip(a) // Its extensions must not share storage.
			}
			for _, b := range part {
				next, atoms = append(next, append(a, b...)), atoms+len(a)+len(b)
				if len(next) > mostCases || atoms > mostAtoms {
					return nil, errors.New("multiplied out, it has too many cases")
				}
			}
		}
		product = next
	}
	return product, nil
}

var (
	variableName = regexp.MustCompile(`^[XY]_(0|[1-9][0-9]{0,6})$`)
	numeral      = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?$`)
)

func (e expression) form() (form, error) {
	name, args := e.head()
	switch {
	case variableName.MatchString(e.word):
		place, err := strconv.Atoi(name[2:])
		return form{{name[0], place}: big.NewRat(1, 1)}, err
	case len(e.word) <= mostBits/4 && numeral.MatchString(e.word):
		value, _ := new(big.Rat).SetString(name) // Every numeral is one.
		return form{{}: big.NewRat(1, 1)}.times(value), nil
	case len(args) == 1 && name == "-":
		args = []expression{{word: "0"}, args[0]}
	case len(args) == 0 || !slices.Contains([]string{"+", "-", "*", "/"}, name):
		return nil, fmt.Errorf("%.40q is no number, variable or operation", name)
	}
	result, err := args[0].form()
	if err != nil {
		return nil, err
	}
	for _, arg := range args[1:] {
		next, err := arg.form()
		switch {
		case err != nil:
			return nil, err
		case name == "+":
			result.add(next)
		case name == "-":
			result.add(next.times(minusOne))
		case name == "*" && result.variables() == 0:
			result = next.times(result.constant())
		case next.variables() > 0 || name == "/" && len(next) == 0:
			return nil, errors.New("a term is not linear, or divides by 0")
		case name == "*":
			result = result.times(next.constant())
		default:
			result = result.times(new(big.Rat).Inv(next.constant()))
		}
		for v := range next {
			if weight := result[v]; weight != nil && max(weight.Num().BitLen(), weight.Denom().BitLen()) > mostBits {
				return nil, errors.New("a number is too long")
			}
		}
	}
	return result, nil
}

func (f form) constant() *big.Rat {
	if value := f[variable{}]; value != nil {
		return value
	}
	return new(big.Rat)
}

func (f form) variables() int { return len(f) - f.constant().Sign()*f.constant().Sign() }

// sorted lists the variables, with the constant first and the outputs last.
func (f form) sorted() []variable {
	return slices.SortedFunc(maps.Keys(f), func(u, v variable) int { return (int(u.letter)-int(v.letter))<<24 + u.place - v.place })
}

func (f form) times(factor *big.Rat) form {
	product := form{}
	for v, weight := range f {
		if factor.Sign() != 0 {
			product[v] = times(weight, factor)
		}
	}
	return product
}

func (f form) add(g form) {
	for v, weight := range g {
		if f[v] != nil {
			weight = plus(f[v], weight)
		}
		if f[v] = weight; weight.Sign() == 0 {
			delete(f, v)
		}
	}
}
