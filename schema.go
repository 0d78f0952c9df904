package plica

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/plica-nn/plica/internal/graph"
)

// Schema says what a network's numbers mean. The zero Schema means that they stand for themselves.
type Schema struct {
	// Inputs feed the network in order: a number takes one network input, and a category one for
	// each level. If there are none, each network input is an unscaled number.
	Inputs []Input
	// Outputs has an entry for each network output, or none.
	Outputs []Output
	// Link is applied last, after the outputs are scaled.
	Link Link
	// Classes, if there are any, make the model a classifier with an output for each class.
	// The largest output wins, and the first of them in a tie.
	Classes []string
	// Target names the column that holds a classifier's labels. The default is "class".
	Target string
}

// Input is one column that a model reads: a number, or a category if it has Levels.
//
// In a row of float64, a category is the index of its level, and NaN is a missing value.
// A level enters the network one-hot; a missing or unknown level enters as all zeros.
// A number x enters as (x − Offset)·Scale.
type Input struct {
	Name   string // The default is x0, x1, …
	Levels []string
	// Refused lists the levels for which the model has no answer, and Required says that it has none
	// for a missing or unknown level. A model that was simplified on some levels refuses the others.
	Refused  []string
	Required bool

	Offset, Scale float64 // A Scale of 0 means 1.

	Fill    float64 // Stands in for a missing number, before scaling.
	HasFill bool
	// Flagged gives a number a second network input, which is 1 where it is missing
	// and otherwise 0. So a missing number can mean something else than its fill does.
	Flagged bool

	// Missing lists the marks, such as -999, that stand for a missing value in a table's cells.
	// Package table reads them as NaN. In a row of float64, only NaN is missing.
	Missing []string

	Min, Max float64 // The input's side of the domain box.
	HasRange bool
}

// EmptyLevel is the level that an empty cell stands for, in a category that has it. So a category can
// tell a missing value from an unknown one, as an imported pipeline that imputes does. In a row of
// float64 it is given by its index, like any other level.
const EmptyLevel = "(empty cell)"

// Output is one column that a model writes: y·Scale + Offset, where y is the network's output.
type Output struct {
	Name          string  // The default is y0, y1, …, or p_CLASS in a classifier.
	Offset, Scale float64 // A Scale of 0 means 1.
}

// Width returns the number of network inputs that the column takes.
func (in Input) Width() int { return graph.Column{Levels: in.Levels, Flagged: in.Flagged}.Width() }

func (in Input) column() graph.Column {
	return graph.Column{
		Name: in.Name, Levels: in.Levels, Refuses: in.refuses(), Fill: in.Fill, HasFill: in.HasFill, Flagged: in.Flagged,
	}
}

func defaultInputName(i int) string { return "x" + strconv.Itoa(i) }

func (s Schema) clone() Schema {
	s.Inputs, s.Outputs, s.Classes = slices.Clone(s.Inputs), slices.Clone(s.Outputs), slices.Clone(s.Classes)
	for i := range s.Inputs {
		s.Inputs[i].Levels = slices.Clone(s.Inputs[i].Levels)
		s.Inputs[i].Refused = slices.Clone(s.Inputs[i].Refused)
		s.Inputs[i].Missing = slices.Clone(s.Inputs[i].Missing)
	}
	return s
}

// complete fills in the defaults, and checks s against a network.
func (s *Schema) complete(net *Network) error {
	if err := s.completeInputs(net.Inputs()); err != nil {
		return err
	}
	if err := s.completeClasses(net.Outputs()); err != nil {
		return err
	}
	if int(s.Link) >= len(graph.LinkNames) {
		return fmt.Errorf("unknown link %d", s.Link)
	}
	return s.completeOutputs(net.Outputs())
}

func (s *Schema) completeInputs(want int) error {
	if len(s.Inputs) == 0 {
		s.Inputs = make([]Input, want)
	}
	width, names := 0, make([]string, len(s.Inputs))
	for i := range s.Inputs {
		in := &s.Inputs[i]
		if in.Name == "" {
			in.Name = defaultInputName(i)
		}
		if err := in.complete(); err != nil {
			return fmt.Errorf("input %q: %w", in.Name, err)
		}
		width, names[i] = width+in.Width(), in.Name
	}
	if width != want {
		return fmt.Errorf("the inputs make %d numbers (a category makes one for each level, and a flagged number two), but the first layer takes %d", width, want)
	}
	return checkNames("input", names)
}

func (in *Input) complete() error {
	if in.Scale == 0 {
		in.Scale = 1
	}
	if !in.HasFill {
		in.Fill = 0
	}
	if !in.HasRange {
		in.Min, in.Max = 0, 0
	}
	if len(in.Missing) == 0 {
		in.Missing = nil
	}
	if err := in.completeRefusals(); err != nil {
		return err
	}
	if err := checkNames("missing mark", in.Missing); err != nil {
		return err
	}
	switch {
	case !allFinite(in.Offset, in.Scale, in.Fill, in.Min, in.Max):
		return errors.New("its offset, scale, fill and range must be finite")
	case in.Min > in.Max:
		return fmt.Errorf("its range runs backward, from %v to %v", in.Min, in.Max)
	case len(in.Levels) == 0:
		in.Levels = nil
		return nil
	case in.Offset != 0 || in.Scale != 1 || in.HasFill || in.Flagged || in.HasRange:
		return errors.New("a category has no offset, scale, fill, flag or range")
	}
	return checkNames("level", in.Levels)
}

func (s *Schema) completeClasses(outputs int) error {
	if len(s.Classes) == 0 {
		if s.Classes = nil; s.Target != "" {
			return errors.New("only a model with classes has a target")
		}
		return nil
	}
	if len(s.Classes) != outputs {
		return fmt.Errorf("%d classes for %d outputs: a classifier has an output for each class", len(s.Classes), outputs)
	}
	if s.Target == "" {
		s.Target = "class"
	}
	return errors.Join(checkNames("class", s.Classes), checkNames("target", []string{s.Target}))
}

func (s *Schema) completeOutputs(want int) error {
	if len(s.Outputs) == 0 {
		s.Outputs = make([]Output, want)
	}
	if len(s.Outputs) != want {
		return fmt.Errorf("%d outputs are described, but the last layer has %d", len(s.Outputs), want)
	}
	names := make([]string, want)
	for i := range s.Outputs {
		out := &s.Outputs[i]
		switch {
		case out.Name != "":
		case s.Classes != nil:
			out.Name = "p_" + s.Classes[i]
		default:
			out.Name = "y" + strconv.Itoa(i)
		}
		if out.Scale == 0 {
			out.Scale = 1
		}
		if !allFinite(out.Offset, out.Scale) {
			return fmt.Errorf("output %q: its offset and scale must be finite", out.Name)
		}
		names[i] = out.Name
	}
	return checkNames("output", names)
}

func checkNames(what string, names []string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		switch {
		case name == "":
			return fmt.Errorf("a %s has an empty name", what)
		case !utf8.ValidString(name):
			return fmt.Errorf("the %s %q is not valid UTF-8", what, name)
		case seen[name]:
			return fmt.Errorf("the %s %q stands twice", what, name)
		}
		seen[name] = true
	}
	return nil
}

func allFinite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}
