package prove

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/match"
)

// Limits on conditions, far above what people write.
const (
	mostConditions    = 1000
	mostConditionText = 1 << 16
	mostNesting       = 64
	mostBits          = 4096 // of a numerator or a denominator
)

// ParseConditions reads a comparison of linear terms in a schema's names, such as "NO <= 0.001" or
// "0 < flow - 2*rpm <= 5". A number means exactly the decimal that is written. A name may stand in
// double quotes, and has to if it could be read as a number or as a sum of other names.
func ParseConditions(schema plica.Schema, text string) ([]Condition, error) {
	if len(text) > mostConditionText {
		return nil, fmt.Errorf("a condition has at most %d bytes", mostConditionText)
	}
	r := &conditionReader{schema: schema, rest: text}
	for _, in := range schema.Inputs {
		r.names = append(r.names, in.Name)
	}
	r.names = append(r.names, schema.OutputNames()...)
	r.index = match.Names(r.names)
	left, err := r.sum(0)
	if err != nil {
		return nil, err
	}
	var conditions []Condition
	for sign := r.take(comparisons...); sign != ""; sign = r.take(comparisons...) {
		right, err := r.sum(0)
		if err != nil {
			return nil, err
		}
		c, err := r.compare(left, sign, right)
		if err != nil {
			return nil, err
		}
		c.Text = strings.TrimSpace(text)
		conditions, left = append(conditions, c), right
	}
	if conditions == nil || r.rest != "" {
		return nil, r.expected("<=, >=, <, > or =")
	}
	return conditions, nil
}

var comparisons = []string{"<=", ">=", "==", "≤", "≥", "<", ">", "="}

const operators = "+-−*/()<>=≤≥!"

type conditionReader struct {
	schema plica.Schema
	names  []string // of the inputs, and then of the outputs
	index  *match.Index
	rest   string
}

// linear is a weight for each place among the names, and at constantPlace the constant. None is 0.
type linear map[int]*big.Rat

const constantPlace = -1

// add adds a multiple of another sum.
func (l linear) add(factor *big.Rat, other linear) error {
	for place, weight := range other {
		sum := new(big.Rat).Mul(factor, weight)
		if l[place] != nil {
			sum.Add(sum, l[place])
		}
		if max(sum.Num().BitLen(), sum.Denom().BitLen()) > mostBits {
			return fmt.Errorf("a number in it needs more than %d bits", mostBits)
		}
		if l[place] = sum; sum.Sign() == 0 {
			delete(l, place)
		}
	}
	return nil
}

// number returns the constant, and reports whether that is all.
func (l linear) number() (*big.Rat, bool) {
	if constant, found := l[constantPlace]; found {
		return constant, len(l) == 1
	}
	return new(big.Rat), len(l) == 0
}

func (r *conditionReader) compare(left linear, sign string, right linear) (Condition, error) {
	if slices.Contains([]string{"<=", "≤", "<"}, sign) {
		left, right = right, left
	}
	lead := maps.Clone(left)
	if err := lead.add(big.NewRat(-1, 1), right); err != nil {
		return Condition{}, err
	}
	constant, isConstant := lead.number()
	if isConstant {
		return Condition{}, errors.New("it depends on no input or output; a name that is a number needs double quotes")
	}
	relations := map[string]Relation{"<": AboveZero, ">": AboveZero, "=": Zero, "==": Zero}
	c := Condition{Constant: constant, Relation: relations[sign]}
	for _, place := range slices.Sorted(maps.Keys(lead)) {
		if output := place - len(r.schema.Inputs); output >= 0 {
			c.Outputs = append(c.Outputs, Term{output, lead[place]})
		} else if place != constantPlace {
			c.Inputs = append(c.Inputs, Term{place, lead[place]})
		}
	}
	return c, nil
}

// take passes over spaces, and over the first of the signs that follows them.
func (r *conditionReader) take(signs ...string) string {
	r.rest = strings.TrimSpace(r.rest)
	for _, sign := range signs {
		if rest, found := strings.CutPrefix(r.rest, sign); found {
			r.rest = rest
			return sign
		}
	}
	return ""
}

func (r *conditionReader) expected(what string) error {
	if r.rest == "" {
		return fmt.Errorf("expected %s at its end", what)
	}
	return fmt.Errorf("expected %s before %s", what, match.Quote(r.rest))
}

func (r *conditionReader) sum(depth int) (linear, error) {
	total := linear{}
	for factor := big.NewRat(1, 1); ; {
		term, err := r.product(depth)
		if err != nil {
			return nil, err
		}
		if err := total.add(factor, term); err != nil {
			return nil, err
		}
		switch r.take("+", "-", "−") {
		case "":
			return total, nil
		case "+":
			factor.SetInt64(1)
		default:
			factor.SetInt64(-1)
		}
	}
}

func (r *conditionReader) product(depth int) (linear, error) {
	left, err := r.operand(depth)
	if err != nil {
		return nil, err
	}
	for sign := r.take("*", "/"); sign != ""; sign = r.take("*", "/") {
		right, err := r.operand(depth)
		if err != nil {
			return nil, err
		}
		if _, isNumber := left.number(); isNumber && sign == "*" {
			left, right = right, left
		}
		factor, isNumber := right.number()
		switch {
		case !isNumber:
			return nil, errors.New("it is not linear: it multiplies or divides by an input or an output")
		case sign == "/" && factor.Sign() == 0:
			return nil, errors.New("it divides by 0")
		case sign == "/":
			factor = new(big.Rat).Inv(factor)
		}
		scaled := linear{}
		if err := scaled.add(factor, left); err != nil {
			return nil, err
		}
		left = scaled
	}
	return left, nil
}

var decimal = regexp.MustCompile(`^(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?`)

func (r *conditionReader) operand(depth int) (linear, error) {
	if depth > mostNesting {
		return nil, fmt.Errorf("it nests more than %d deep", mostNesting)
	}
	r.take()
	figure, name := decimal.FindString(r.rest), r.longestName()
	if len(name) > len(figure) {
		return r.bareName(name)
	}
	result := linear{}
	if figure != "" {
		r.rest = r.rest[len(figure):]
		value, _ := new(big.Rat).SetString(figure)
		return result, result.add(value, linear{constantPlace: big.NewRat(1, 1)})
	}
	switch r.take("(", `"`, "+", "-", "−") {
	case "(":
		inner, err := r.sum(depth + 1)
		if err == nil && r.take(")") == "" {
			err = r.expected(`")"`)
		}
		return inner, err
	case `"`:
		quoted, rest, closed := strings.Cut(r.rest, `"`)
		if !closed {
			return nil, errors.New("a double quote is never closed")
		}
		r.rest = rest
		return r.variable(quoted)
	case "+":
		return r.operand(depth + 1)
	case "":
		return r.looseName()
	}
	inner, err := r.operand(depth + 1)
	if err != nil {
		return nil, err
	}
	return result, result.add(big.NewRat(-1, 1), inner)
}

// longestName returns the longest name that the rest starts with, up to an operator or the end.
// So a name may hold operators itself, as "temp (C)" does.
func (r *conditionReader) longestName() (longest string) {
	for _, name := range r.names {
		after, found := strings.CutPrefix(r.rest, name)
		if !found || len(name) <= len(longest) {
			continue
		}
		if after = strings.TrimSpace(after); after == "" || strings.IndexAny(after, operators) == 0 {
			longest = name
		}
	}
	return longest
}

func (r *conditionReader) bareName(name string) (linear, error) {
	if at := strings.IndexAny(name, "+-−*/<>=≤≥"); at > 0 && slices.Contains(r.names, strings.TrimSpace(name[:at])) {
		return nil, fmt.Errorf("%q is a name, and so is its start; put the one that you mean in double quotes", name)
	}
	r.rest = r.rest[len(name):]
	return r.variable(name)
}

// looseName reads up to the next operator, as a name that may be spelled a little differently.
func (r *conditionReader) looseName() (linear, error) {
	end := strings.IndexAny(r.rest, operators)
	if end < 0 {
		end = len(r.rest)
	}
	if end == 0 {
		return nil, r.expected("a name or a number")
	}
	name := strings.TrimSpace(r.rest[:end])
	r.rest = r.rest[end:]
	return r.variable(name)
}

func (r *conditionReader) variable(name string) (linear, error) {
	place, err := r.index.Find("input or output", name)
	if err != nil {
		return nil, err
	}
	found := r.names[place]
	if slices.Contains(r.names[:place], found) || slices.Contains(r.names[place+1:], found) {
		return nil, fmt.Errorf("%q is both an input and an output", found)
	}
	if place < len(r.schema.Inputs) && r.schema.Inputs[place].Levels != nil {
		return nil, fmt.Errorf("%q is a category, so choose its levels with Options.Box=NAME=LEVEL", found)
	}
	return linear{place: big.NewRat(1, 1)}, nil
}
