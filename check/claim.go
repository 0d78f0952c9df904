package check

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
)

// Claim is what a certificate says that it proves. Inputs and outputs go by their places, from 0.
type Claim struct {
	// Kind is "property", "class", "range", "difference" or "requirements".
	Kind string `json:"kind"`
	// Model, Other and Property are the SHA-256 of the files that the proof was made for. They help to
	// find those, and no check rests on them.
	Model    string `json:"model"`
	Other    string `json:"other,omitempty"`
	Property string `json:"property,omitempty"`

	// Box has a side for each input, and Where has terms of VNN-LIB that are at least 0. A property has
	// its own bounds, and requirements are about every row.
	Box   []Side   `json:"box,omitempty"`
	Where []string `json:"where,omitempty"`

	Class  int     `json:"class,omitempty"` // wins on the whole box
	Ranges []Range `json:"ranges,omitempty"`
	// Limit bounds the difference. Reads has the side that each input of the other model reads, and
	// Partners its output for each of the first model's.
	Limit    float64 `json:"limit,omitempty"`
	Reads    []int   `json:"reads,omitempty"`
	Partners []int   `json:"partners,omitempty"`

	Requirements []Requirement `json:"requirements,omitempty"`
}

// Side is the numbers from Min to Max, or a category's Levels. Missing adds a missing number, or a level
// that is missing or unknown. A number that is always missing has Min above Max.
type Side struct {
	Min     float64  `json:"min"`
	Max     float64  `json:"max"`
	Levels  []string `json:"levels,omitempty"`
	Missing bool     `json:"missing,omitempty"`
}

// Range says that an output stays from Min to Max. If the output is the sigmoid of a score, or of one
// score less another, then Scores has the ends of that.
type Range struct {
	Output int        `json:"output"`
	Min    float64    `json:"min"`
	Max    float64    `json:"max"`
	Scores [2]float64 `json:"scores,omitzero"`
}

// question is a claim about given files, put as cases that must not happen.
type question struct {
	*network
	model      *model
	outputs    []int  // the nodes of Y_0, Y_1, …, before the link; the other model's follow
	sides      []span // nil where each case has its own
	allowed    []int  // the levels that are in the box
	conditions []int
	cases      cases
	words      []string
}

func (q *question) say(format string, args ...any) {
	q.words = append(q.words, fmt.Sprintf(format, args...))
}

var errMisfit = fmt.Errorf("%w: its claim does not fit the model's inputs and outputs", ErrNotProved)

func newQuestion(claim *Claim, m, other *model, property []byte) (q *question, err error) {
	q = &question{network: newNetwork(), model: m}
	box := claim.Box
	if claim.Kind == "property" || claim.Kind == "requirements" {
		box = everyRow(m, claim.Kind == "requirements")
	}
	if len(box) != len(m.Inputs) {
		return nil, errMisfit
	}
	var places []int
	for i, side := range box {
		q.addSide(m.Inputs[i], side)
		places = append(places, i)
	}
	if q.outputs, err = q.addModel(m, box, places); err != nil {
		return nil, fmt.Errorf("the model: %w", err)
	}
	switch claim.Kind {
	case "property":
		return q, q.askProperty(property)
	case "requirements":
		return q, q.checkRequirements(claim.Requirements)
	case "class":
		err = q.askClass(claim.Class)
	case "range":
		err = q.askRanges(claim.Ranges)
	case "difference":
		err = q.askDifference(claim, other)
	default:
		err = fmt.Errorf("%w: there is no claim of the kind %.40q", ErrDamaged, claim.Kind)
	}
	if err != nil {
		return nil, err
	}
	return q, q.restrict(claim, other)
}

// everyRow returns the box of all numbers of float64 and all levels, and if asked of missing values.
func everyRow(m *model, missing bool) (box []Side) {
	for _, c := range m.Inputs {
		box = append(box, Side{-math.MaxFloat64, math.MaxFloat64, c.Levels, missing && (c.Fill != nil || c.Levels != nil)})
	}
	return box
}

func (q *question) addSide(c column, side Side) {
	numbers := span{lo: fromFloat(side.Min), hi: fromFloat(side.Max)}
	if c.Levels == nil {
		q.addNumber()
	} else if q.addCategory(side.Levels); side.Missing {
		numbers = span{}
	} else {
		numbers = nothing
	}
	if c.Levels != nil || side.Missing {
		q.allowed = append(q.allowed, q.inputs[len(q.sides)].levels...)
	}
	q.sides = append(q.sides, numbers)
}

// restrict adds a claim's conditions, and puts them and its box in words.
func (q *question) restrict(claim *Claim, other *model) error {
	q.say("for every row with")
	for i, side := range claim.Box {
		c, choices := q.model.Inputs[i], []string(nil)
		if c.Levels == nil && side.Min <= side.Max {
			choices = append(choices, fmt.Sprintf("from %v to %v", side.Min, side.Max))
		}
		for _, level := range side.Levels {
			knows := func(c column) bool { return slices.Contains(c.Levels, level) }
			if c.Levels == nil || !knows(c) && (other == nil || !slices.ContainsFunc(other.Inputs, knows)) {
				return errMisfit
			}
			choices = append(choices, fmt.Sprintf("%q", level))
		}
		if side.Missing {
			choices = append(choices, "missing")
		}
		if choices == nil {
			return fmt.Errorf("%w: its box is empty", ErrDamaged)
		}
		q.say("  %q %s", c.Name, strings.Join(choices, " or "))
	}
	for _, text := range claim.Where {
		terms, err := parse(text)
		if err != nil || len(terms) != 1 {
			return fmt.Errorf("%w: a condition is no term", ErrDamaged)
		}
		f, err := terms[0].form()
		if err != nil {
			return fmt.Errorf("%w: in a condition, %w", ErrDamaged, err)
		}
		words, ok := q.describe(f, claim.Box)
		if !ok {
			return errMisfit
		}
		q.say("  %s >= 0", words)
		q.conditions = append(q.conditions, q.add(node{f: identity, row: q.row(f.times(minusOne))}))
	}
	q.names = append(q.names, q.conditions...)
	return nil
}

// describe puts a form in the model's names, and reports whether it has a meaning there. Its inputs must
// be numbers that are given. A link keeps the outputs' order, so under one they may only be compared.
func (q *question) describe(f form, box []Side) (words string, ok bool) {
	var parts []string
	variables, columns := f.sorted(), map[byte][]column{'X': q.model.Inputs, 'Y': q.model.Outputs}
	for _, v := range variables {
		switch {
		case v.letter == 0:
			parts = append(parts, f[v].RatString())
			continue
		case v.place >= len(columns[v.letter]):
			return "", false
		case v.letter == 'X' && (q.model.Inputs[v.place].Levels != nil || box != nil && box[v.place].Missing):
			return "", false
		case v.letter == 'Y' && q.model.Link != "none":
			if len(f) != 2 || variables[0].letter != 'Y' || plus(f[variables[0]], f[variables[1]]).Sign() != 0 {
				return "", false
			}
		}
		parts = append(parts, fmt.Sprintf("%s*%q", f[v].RatString(), columns[v.letter][v.place].Name))
	}
	return strings.ReplaceAll(strings.Join(parts, " + "), " + -", " - "), true
}

func (q *question) row(f form) (row []term) {
	for _, v := range f.sorted() {
		node := constant
		switch v.letter {
		case 'X':
			node = q.inputs[v.place].number
		case 'Y':
			node = q.outputs[v.place]
		}
		row = append(row, term{node, fromRat(f[v])})
	}
	return merged(row)
}

func (q *question) askProperty(property []byte) (err error) {
	if property == nil {
		return errors.New("the certificate is about a property, and none is given")
	}
	if q.cases, err = readProperty(string(property)); err != nil {
		return fmt.Errorf("the property: %w", err)
	}
	seen := map[*atom]bool{}
	for _, a := range slices.Concat(q.cases...) {
		if !seen[a] {
			if _, seen[a] = q.describe(a.form, nil); !seen[a] {
				return fmt.Errorf("%w: the property does not fit the model's inputs and outputs", ErrNotProved)
			}
		}
	}
	q.sides = nil
	q.say("no input meets all the conditions of the property (unsat)")
	return nil
}

// lead returns one output less another, either of which may be −1 for none.
func lead(output, rival int) form {
	f := form{}
	f.add(form{{'Y', output}: big.NewRat(1, 1)})
	f.add(form{{'Y', rival}: minusOne})
	delete(f, variable{'Y', -1})
	return f
}

// forbid adds the case that a form is above a limit, or if not strictly at least that.
func (q *question) forbid(f form, limit float64, strictly bool) {
	room := f.times(minusOne)
	room.add(form{{}: new(big.Rat).SetFloat64(limit)})
	q.cases = append(q.cases, []*atom{{room, strictly}})
}

// askClass gives a tie to the first class. One sigmoid answers 1 above a half, and otherwise 0.
func (q *question) askClass(class int) error {
	outputs := q.model.Outputs
	switch {
	case len(outputs) == 1 && q.model.Link == "sigmoid" && (class == 0 || class == 1):
		q.forbid(lead(-class, class-1), 0, class == 0)
		q.say("%q is %s 0.5", outputs[0].Name, []string{"at most", "above"}[class])
		return nil
	case len(outputs) == 1 || class < 0 || class >= len(outputs):
		return errMisfit
	}
	for rival := range outputs {
		if rival != class {
			q.forbid(lead(rival, class), 0, rival > class)
		}
	}
	q.say("%q is the greatest output, or the first such", outputs[class].Name)
	return nil
}

func (q *question) askRanges(ranges []Range) error {
	link, count := q.model.Link, len(q.outputs)
	for _, r := range ranges {
		ends, rival := [2]float64{r.Min, r.Max}, -1
		if link == "softmax" && count == 2 {
			rival = 1 - r.Output
		}
		if r.Output < 0 || r.Output >= count || link != "none" && link != "sigmoid" && rival < 0 {
			return errMisfit
		}
		if link != "none" {
			ends = r.Scores
			least, most := new(big.Rat).SetFloat64(r.Min), new(big.Rat).SetFloat64(r.Max)
			if !sigmoidReaches(ends[0], least) || !sigmoidReaches(-ends[1], minus(big.NewRat(1, 1), most)) {
				return fmt.Errorf("%w: a probability does not follow from its score", ErrNotProved)
			}
		}
		q.forbid(lead(rival, r.Output), -ends[0], true)
		q.forbid(lead(r.Output, rival), ends[1], true)
		q.say("%q is from %v to %v", q.model.Outputs[r.Output].Name, r.Min, r.Max)
	}
	return nil
}

// sigmoidReaches reports whether 1/(1 + e⁻ᵗ) ≥ p is shown. That is eᵗ·(1 − p) ≥ p, and eᵗ ≥ (1 + t/N)ᴺ
// for N > |t|, which repeated squaring gives when it rounds down.
func sigmoidReaches(t float64, p *big.Rat) bool {
	const squarings, precision, huge = 128, 320, 1e4
	if p.Sign() <= 0 || t < -huge {
		return p.Sign() <= 0
	}
	power := new(big.Float).SetMantExp(big.NewFloat(min(t, huge)), -squarings).SetPrec(precision).SetMode(big.ToNegativeInf)
	power.Add(power, big.NewFloat(1))
	for range squarings {
		power.Mul(power, power)
	}
	exact, _ := power.Rat(nil)
	return times(exact, minus(big.NewRat(1, 1), p)).Cmp(p) >= 0
}

func (q *question) askDifference(claim *Claim, other *model) error {
	if other == nil {
		return errors.New("the certificate is about two models, and only one is given")
	}
	fits := func(places []int, count, limit int) bool {
		return len(places) == count && slices.Min(places) >= 0 && slices.Max(places) < limit
	}
	count := len(q.outputs)
	if q.model.Link != "none" || other.Link != "none" ||
		!fits(claim.Reads, len(other.Inputs), len(q.inputs)) || !fits(claim.Partners, count, len(other.Outputs)) {
		return errMisfit
	}
	outputs, err := q.addModel(other, claim.Box, claim.Reads)
	if err != nil {
		return fmt.Errorf("the other model: %w", err)
	}
	q.outputs = append(q.outputs, outputs...)
	for k, partner := range claim.Partners {
		q.forbid(lead(count+partner, k), claim.Limit, true)
		q.forbid(lead(k, count+partner), claim.Limit, true)
		q.say("%q is within %v of the other model's %q", q.model.Outputs[k].Name, claim.Limit, other.Outputs[partner].Name)
	}
	for k, side := range claim.Reads {
		if theirs, ours := other.Inputs[k].Name, q.model.Inputs[side].Name; theirs != ours {
			q.say("when the other model reads %q as its %q", ours, theirs)
		}
	}
	return nil
}

// part returns the cell in which some of the cases are open. In a property, the atoms that bound one input
// make a box for each case, and the cell holds all of those.
func (q *question) part(places []int) (*cell, error) {
	n, sides := *q.network, slices.Clone(q.sides)
	if n.nodes = slices.Clip(n.nodes); sides == nil {
		sides = slices.Repeat([]span{nothing}, len(n.inputs))
	}
	var open []hypothesis
	for _, place := range places {
		h, own := hypothesis{place: place}, slices.Repeat([]span{unbounded}, len(n.inputs))
		for _, a := range q.cases[place] {
			variables := a.sorted()
			if v := variables[len(variables)-1]; q.sides != nil || v.letter != 'X' || a.variables() > 1 {
				h.nodes, h.strict = append(h.nodes, n.add(node{f: identity, row: q.row(a.form)})), append(h.strict, a.strict)
			} else if end := fromRat(over(a.constant(), a.form[v])).neg(); a.form[v].Sign() > 0 {
				own[v.place] = own[v.place].upTo(end.upper(), a.strict)
			} else {
				own[v.place] = own[v.place].from(end.lower())
			}
		}
		isBounded := func(z span) bool { return z.lo != unbounded.lo && z.hi != unbounded.hi }
		if slices.ContainsFunc(own, func(z span) bool { return isBounded(z) && z.isEmpty() }) {
			continue
		}
		for i := 0; q.sides == nil && i < len(own); i++ {
			if !isBounded(own[i]) {
				return nil, fmt.Errorf("%w: the property does not bound X_%d", ErrNotProved, i)
			}
			sides[i] = sides[i].hull(own[i])
		}
		open = append(open, h)
	}
	c := newCell(&n, sides, q.allowed, q.conditions)
	c.assume(open)
	return c, nil
}

// unbounded marks the ends that no atom has set.
var unbounded = span{lo: fromFloat(-math.MaxFloat64), hi: fromFloat(math.MaxFloat64)}
