package plica

// This file pairs the names of operands, and names the columns of a result.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/plica-nn/plica/internal/match"
)

// Notes says what the operation that made the model had to assume: that names pair by place, or under
// another spelling. They are no part of the model's file.
func (m *Model) Notes() []string { return slices.Clone(m.notes) }

// withNotes gives a new operand its notes. A network has no names, and so none.
func withNotes[T Operand](operand T, notes []string) T {
	if m, ok := any(operand).(*Model); ok && m != nil {
		m.notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	}
	return operand
}

// InputNames returns the name of each input.
func (s Schema) InputNames() []string {
	names := make([]string, len(s.Inputs))
	for i, in := range s.Inputs {
		names[i] = in.Name
	}
	return names
}

// OutputNames returns the name of each output.
func (s Schema) OutputNames() []string {
	names := make([]string, len(s.Outputs))
	for i, out := range s.Outputs {
		names[i] = out.Name
	}
	return names
}

func defaultOutputName(i int) string { return "y" + strconv.Itoa(i) }

func (m *Model) namesOutputs() bool { return !match.Numbered("y", m.schema.OutputNames()) }

// operandName names operand i, counted from 0.
func operandName(i int) string { return "operand " + strconv.Itoa(i+1) }

func (m *Model) inputSide(owner string) match.Side {
	return match.Side{Owner: owner, Noun: "input", Names: m.schema.InputNames(), Unnamed: !m.Named()}
}

func (m *Model) outputSide(owner string) match.Side {
	return match.Side{Owner: owner, Noun: "output", Names: m.schema.OutputNames(), Unnamed: !m.namesOutputs()}
}

// resultSides returns what two models' outputs pair by: their classes if both have some, and
// otherwise their names.
func resultSides(a *Model, ownerA string, b *Model, ownerB string) (match.Side, match.Side) {
	if a.schema.Classes == nil || b.schema.Classes == nil {
		return a.outputSide(ownerA), b.outputSide(ownerB)
	}
	return match.Side{Owner: ownerA, Noun: "class", Names: a.schema.Classes, AreLevels: true},
		match.Side{Owner: ownerB, Noun: "class", Names: b.schema.Classes, AreLevels: true}
}

// targetNote tells of two classifiers that were made for different columns, or returns "".
func targetNote(a, b *Model) string {
	const unnamed = "class"
	targets := []string{a.schema.Target, b.schema.Target}
	if slices.Contains(targets, "") || slices.Contains(targets, unnamed) ||
		match.Names(targets[:1]).Place(targets[1]) != match.None {
		return ""
	}
	return fmt.Sprintf("the classes of %q pair with those of %q", targets[0], targets[1])
}

// pairOperands is [match.Pair] for equally long sides of an operation. One thing on either side pairs
// whatever it is called, as in volts times amperes, since there is no other way to take them.
func pairOperands(wanted, offered match.Side) (match.Pairs, error) {
	pairs, err := match.Pair(wanted, offered)
	if err != nil && len(wanted.Names) == 1 {
		return match.InOrder(wanted, offered)
	}
	return pairs, err
}

// columnNamer names the columns that several operands put side by side.
type columnNamer struct {
	fallback func(i int) string // the name of an unnamed column
	names    []string           // "" where a column is unnamed
	owners   []int
}

// add takes the next column. Its name counts only if its operand names such columns.
func (c *columnNamer) add(name string, counts bool, owner int) {
	if !counts {
		name = ""
	}
	c.names, c.owners = append(c.names, name), append(c.owners, owner)
}

// distinct numbers the unnamed columns anew, and adds its operand's number to a name that repeats.
func (c *columnNamer) distinct() []string {
	uses := make(map[string]int)
	for _, name := range c.names {
		uses[name]++
	}
	names := slices.Clone(c.names)
	for i, name := range c.names {
		switch {
		case name == "":
			name = c.fallback(i)
		case uses[name] > 1:
			name += "_" + strconv.Itoa(c.owners[i]+1)
		default:
			continue
		}
		for uses[name] > 0 {
			name += "_"
		}
		names[i], uses[name] = name, 1
	}
	return names
}
