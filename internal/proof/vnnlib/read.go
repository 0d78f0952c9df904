package vnnlib

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read reads a property. An error names the line and the cause.
func Read(r io.Reader) (*Property, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("a property has at most %d MB", MaxBytes>>20)
	}
	p := reader{Property: Property{Cases: always()}, declared: map[string]Variable{}, tensors: map[string]*Tensor{}}
	for s := (scanner{string(text), 1}); s.more(); {
		e, err := s.expression(0)
		if err == nil {
			err = p.command(e)
		}
		if err != nil {
			return nil, err
		}
	}
	if !p.asserted {
		return nil, errors.New("there is no (assert …), so this is not a VNN-LIB property")
	}
	if p.Networks != nil {
		p.joinInputs()
	}
	return &p.Property, nil
}

type reader struct {
	Property
	declared map[string]Variable // in version 1
	tensors  map[string]*Tensor  // in version 2
	asserted bool
	atoms    int
}

func (r *reader) command(e expression) error {
	switch name, args := e.head(); name {
	case "declare-const", "declare-fun":
		if name == "declare-fun" && len(args) == 3 && args[1].word == "" && len(args[1].items) == 0 {
			args = []expression{args[0], args[2]}
		}
		if len(args) != 2 || args[1].word != "Real" {
			return e.errorf("expected a declaration such as (declare-const X_0 Real)")
		}
		if r.Networks != nil {
			return e.errorf("%s is of VNN-LIB 1, and cannot be mixed with version 2's declare-network", name)
		}
		return r.declare(args[0])
	case "assert":
		if len(args) != 1 {
			return e.errorf("assert takes one condition, not %d", len(args))
		}
		cases, err := r.condition(args[0], false)
		if err == nil {
			r.Cases, err = both(e, r.Cases, cases)
		}
		r.asserted = true
		return err
	case "set-logic", "set-info", "set-option", "check-sat", "get-model", "get-value", "exit":
		return nil
	case "vnnlib-version":
		return checkVersion(e, args)
	case "declare-network":
		return r.declareNetwork(e, args)
	}
	return e.errorf("expected (declare-network …), (declare-const …) or (assert …), not %v", e)
}

var variableName = regexp.MustCompile(`^([XY])_(0|[1-9][0-9]*)$`)

func (r *reader) declare(name expression) error {
	parts := variableName.FindStringSubmatch(name.word)
	if parts == nil {
		return name.errorf("%v is neither an input (X_0, X_1, …) nor an output (Y_0, Y_1, …)", name)
	}
	index, err := strconv.Atoi(parts[2])
	if err != nil || index >= maxIndex {
		return name.errorf("the index of %v is above %d", name, maxIndex-1)
	}
	if _, found := r.declared[name.word]; found {
		return name.errorf("%s is declared twice", name.word)
	}
	r.declared[name.word] = Variable{parts[1] == "Y", index}
	if parts[1] == "Y" {
		r.Outputs = max(r.Outputs, index+1)
	} else {
		r.Inputs = max(r.Inputs, index+1)
	}
	return nil
}

func always() [][]*Atom { return [][]*Atom{nil} }

// condition returns the cases of an expression, or of its negation.
func (r *reader) condition(e expression, negated bool) ([][]*Atom, error) {
	name, args := e.head()
	var parts [][][]*Atom
	all := !negated
	switch {
	case e.word == "true":
	case e.word == "false":
		all = negated
	case name == "not" && len(args) == 1:
		return r.condition(args[0], !negated)
	case name == "and" || name == "or" || name == "=>" && len(args) >= 2:
		all = (name == "and") != negated
		for i, arg := range args {
			part, err := r.condition(arg, negated != (name == "=>" && i < len(args)-1))
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
	case slices.Contains([]string{"<=", ">=", "<", ">", "=", "==", "!="}, name):
		all = (name != "!=") != negated
		var err error
		if parts, err = r.comparisons(e, !all); err != nil {
			return nil, err
		}
	case name == "not" || name == "=>":
		return nil, e.errorf("%s cannot take %d conditions", name, len(args))
	default:
		return nil, e.errorf("%v is not a condition that plica reads: use and, or, not, =>, <=, >=, <, >, == or !=", e)
	}
	return join(e, parts, all)
}

// comparisons returns the inequalities of which a chain such as (<= a b c) is the conjunction.
func (r *reader) comparisons(e expression, negated bool) (parts [][][]*Atom, err error) {
	name, args := e.head()
	if len(args) < 2 || name == "!=" && len(args) > 2 {
		return nil, e.errorf("%s compares two terms, not %d", name, len(args))
	}
	sides := make([]linear, len(args))
	for i, arg := range args {
		if sides[i], err = r.term(arg); err != nil {
			return nil, err
		}
	}
	strict := name == "<" || name == ">"
	atLeast := func(greater, lesser linear) {
		if negated {
			greater, lesser = lesser, greater
		}
		parts = append(parts, r.atom(sum(greater, lesser.times(minusOne)), strict != negated))
	}
	for i, right := range sides[1:] {
		if name[0] != '<' {
			atLeast(sides[i], right)
		}
		if name[0] != '>' {
			atLeast(right, sides[i])
		}
	}
	return parts, nil
}

func (r *reader) atom(l linear, strict bool) [][]*Atom {
	switch sign := l.constant.Sign(); {
	case len(l.terms) > 0:
		r.atoms++
		return [][]*Atom{{{l.constant, l.terms, strict, r.atoms}}}
	case sign > 0 || sign == 0 && !strict:
		return always()
	}
	return nil
}

// join returns the conjunction of the parts if all is set, and otherwise their disjunction.
func join(e expression, parts [][][]*Atom, all bool) (cases [][]*Atom, err error) {
	if !all {
		cases = slices.Concat(parts...)
		return cases, checkSize(e, len(cases), size(cases))
	}
	cases = always()
	for _, part := range parts {
		if cases, err = both(e, cases, part); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// both returns the conjunction of two conditions, and may reuse the first one's storage.
func both(e expression, first, second [][]*Atom) ([][]*Atom, error) {
	if err := checkSize(e, len(first)*len(second), size(first)*len(second)+size(second)*len(first)); err != nil {
		return nil, err
	}
	if len(second) == 1 {
		for i := range first {
			first[i] = append(first[i], second[0]...)
		}
		return first, nil
	}
	var cases [][]*Atom
	for _, a := range first {
		for _, b := range second {
			cases = append(cases, slices.Concat(a, b))
		}
	}
	return cases, nil
}

func size(cases [][]*Atom) (atoms int) {
	for _, c := range cases {
		atoms += len(c)
	}
	return atoms
}

func checkSize(e expression, cases, atoms int) error {
	if cases > maxCases || atoms > maxCaseAtoms {
		return e.errorf("multiplied out, the property has more than %d cases or %d comparisons", maxCases, maxCaseAtoms)
	}
	return nil
}
