package vnnlib

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"unicode"
)

// linear is constant + Σ terms. Its numbers are never changed in place.
type linear struct {
	constant *big.Rat
	terms    []Term
}

var zero, one, minusOne = new(big.Rat), big.NewRat(1, 1), big.NewRat(-1, 1)

func (l linear) times(factor *big.Rat) linear {
	product := linear{constant: new(big.Rat).Mul(l.constant, factor)}
	for _, t := range l.terms {
		if factor.Sign() != 0 {
			product.terms = append(product.terms, Term{t.Variable, new(big.Rat).Mul(t.Weight, factor)})
		}
	}
	return product
}

func sum(parts ...linear) linear {
	total := linear{constant: new(big.Rat)}
	var terms []Term
	for _, part := range parts {
		total.constant.Add(total.constant, part.constant)
		terms = append(terms, part.terms...)
	}
	slices.SortFunc(terms, func(a, b Term) int { return a.rank() - b.rank() })
	for _, t := range terms {
		if last := len(total.terms) - 1; last >= 0 && total.terms[last].Variable == t.Variable {
			total.terms[last].Weight = new(big.Rat).Add(total.terms[last].Weight, t.Weight)
		} else {
			total.terms = append(total.terms, t)
		}
	}
	total.terms = slices.DeleteFunc(total.terms, func(t Term) bool { return t.Weight.Sign() == 0 })
	return total
}

func (v Variable) rank() int {
	if v.Output {
		return maxIndex + v.Index
	}
	return v.Index
}

func (l linear) check(e expression) error {
	long := func(r *big.Rat) bool { return max(r.Num().BitLen(), r.Denom().BitLen()) > maxBits }
	if long(l.constant) || slices.ContainsFunc(l.terms, func(t Term) bool { return long(t.Weight) }) {
		return e.errorf("a number here needs more than %d bits", maxBits)
	}
	return nil
}

var numeral = regexp.MustCompile(`^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?$`)

func (r *reader) word(e expression) (linear, error) {
	if v, found := r.declared[e.word]; found {
		return linear{zero, []Term{{v, one}}}, nil
	}
	if r.Networks != nil && unicode.IsLetter(rune(e.word[0])) {
		v, err := r.element(e)
		return linear{zero, []Term{{v, one}}}, err
	}
	if variableName.MatchString(e.word) {
		return linear{}, e.errorf("%v is not declared", e)
	}
	if len(e.word) > maxBits/4 || !numeral.MatchString(e.word) {
		return linear{}, e.errorf("%v is neither a declared variable nor a decimal number such as -0.25 or 1e-3", e)
	}
	if _, err := strconv.ParseFloat(e.word, 64); err != nil {
		return linear{}, e.errorf("%v is too large for float64", e)
	}
	value, _ := new(big.Rat).SetString(e.word)
	return linear{constant: value}, nil
}

func (r *reader) term(e expression) (result linear, err error) {
	if e.word != "" {
		return r.word(e)
	}
	name, args := e.head()
	if !slices.Contains([]string{"+", "-", "*", "/"}, name) {
		return result, e.errorf("%v is not a term that plica reads: use numbers, variables, +, -, * and /", e)
	}
	if len(args) == 0 || name == "/" && len(args) == 1 {
		return result, e.errorf("%s has too few terms", name)
	}
	parts := make([]linear, len(args))
	for i, arg := range args {
		if parts[i], err = r.term(arg); err != nil {
			return result, err
		}
		if name == "-" && (i > 0 || len(args) == 1) {
			parts[i] = parts[i].times(minusOne)
		}
	}
	if name == "+" || name == "-" {
		result = sum(parts...)
		return result, result.check(e)
	}
	result = parts[0]
	for _, part := range parts[1:] {
		switch {
		case name == "*" && len(result.terms) == 0:
			result = part.times(result.constant)
		case len(part.terms) > 0:
			return result, e.errorf("this is not linear: it multiplies or divides by a variable")
		case name == "*":
			result = result.times(part.constant)
		case part.constant.Sign() == 0:
			return result, e.errorf("this divides by 0")
		default:
			result = result.times(new(big.Rat).Inv(part.constant))
		}
		if err := result.check(e); err != nil {
			return result, err
		}
	}
	return result, nil
}
