package prove

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/option"
)

// Condition compares Constant + Σ Inputs + Σ Outputs with 0, in exact numbers.
type Condition struct {
	Text            string // as it was written; a chain such as 0<=x<=1 gives several conditions
	Constant        *big.Rat
	Inputs, Outputs []Term // in the order of their places
	Relation        Relation
}

// Term is a multiple, never by 0, of the input or output at a place in the schema.
type Term struct {
	Place  int
	Weight *big.Rat
}

// Relation is how a [Condition]'s sum compares with 0.
type Relation int

// The relations.
const (
	AtLeastZero Relation = iota
	AboveZero
	Zero
)

func (r Relation) holds(sign int) bool {
	return sign == 0 && r != AboveZero || sign > 0 && r != Zero
}

// ErrNoRow is the error of conditions that nothing in the box meets, of which any claim would hold.
var ErrNoRow = errors.New("no row of the box meets the conditions")

// Names reports whether the condition depends on the input at a place.
func (c Condition) Names(input int) bool {
	return slices.ContainsFunc(c.Inputs, func(t Term) bool { return t.Place == input })
}

func (c Condition) onInputs() bool { return len(c.Outputs) == 0 }

// spell names a condition in a checkpoint's question, however it was written.
func (c Condition) spell() string { return fmt.Sprint(c.Constant, c.Inputs, c.Outputs, c.Relation) }

// readConditions narrows the plan's box by the conditions on one input, and keeps the others.
func (p *plan) readConditions() error {
	if len(p.Where) == 0 {
		return nil
	}
	if !slices.Contains([]string{rangeCommand, monotoneCommand, diffCommand, lipschitzCommand}, p.command) {
		return option.Errorf("Options.Where is for range, monotone, diff and lipschitz, not for %s", p.command)
	}
	if len(p.Where) > mostConditions {
		return fmt.Errorf("there may be %d conditions, not %d", mostConditions, len(p.Where))
	}
	report := &p.start.Setup.Report
	for _, text := range p.Where {
		conditions, err := ParseConditions(report.Schema, text)
		if err != nil {
			return option.Errorf("Options.Where=%.200q: %w", text, err)
		}
		report.Where = append(report.Where, conditions...)
	}
	var spellings []string
	for i := range report.Where {
		c := &report.Where[i]
		if !c.narrow(report) {
			return fmt.Errorf("%w: %q cannot hold", ErrNoRow, c.Text)
		}
		spellings = append(spellings, c.spell())
	}
	for _, c := range report.Where {
		sign, known := c.signOn(report.Box)
		switch {
		case known && !c.Relation.holds(sign):
			return fmt.Errorf("%w: %q cannot hold", ErrNoRow, c.Text)
		case !known && (!c.isSide() || c.Relation == AboveZero):
			p.where = append(p.where, c)
		}
	}
	p.question["where"], p.question["box"] = spellings, spellBox(report.Box)
	return nil
}

func (c Condition) isSide() bool { return c.onInputs() && len(c.Inputs) == 1 }

// narrow takes from a report's box what one condition rules out, and reports whether a float is left.
// A missing number meets no condition that names it.
func (c *Condition) narrow(report *Report) bool {
	for _, t := range c.Inputs {
		side := &report.Box[t.Place]
		if side.Missing == plica.AlwaysMissing {
			return false
		}
		side.Missing = plica.NeverMissing
		report.CoversMissing = report.CoversMissing && !report.Schema.Inputs[t.Place].HasFill
	}
	if !c.isSide() {
		return true
	}
	t := c.Inputs[0]
	side, at := &report.Box[t.Place], new(big.Rat).Quo(c.Constant, t.Weight)
	around := interval.FromRat(at.Neg(at))
	switch {
	case c.Relation == Zero: // As in a box, this pins the input to what a table's cell of that number holds.
		value, _ := at.Float64()
		if value < side.Min || value > side.Max || math.IsInf(value, 0) {
			return false
		}
		*side = plica.Side{Min: value, Max: value}
		c.Constant = new(big.Rat).Mul(rational(-value), t.Weight)
	case t.Weight.Sign() > 0 && around.Lo >= side.Min:
		side.Min, side.WidenMin = around.Hi, !around.IsPoint()
	case t.Weight.Sign() < 0 && around.Hi <= side.Max:
		side.Max, side.WidenMax = around.Lo, !around.IsPoint()
	}
	return side.Min <= side.Max && !math.IsInf(side.Min, 1) && !math.IsInf(side.Max, -1)
}

// signOn returns the sign of the condition's sum, if the box pins all that it names.
func (c Condition) signOn(box plica.Box) (sign int, known bool) {
	sum := new(big.Rat).Set(c.Constant)
	for _, t := range c.Inputs {
		lo, hi := box[t.Place].Outer()
		if lo < hi {
			return 0, false
		}
		sum.Add(sum, new(big.Rat).Mul(t.Weight, rational(lo)))
	}
	return sum.Sign(), c.onInputs()
}
