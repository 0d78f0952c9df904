package plica

import (
	"fmt"
	"slices"

	"github.com/plica-nn/plica/internal/match"
)

// sharedInputs is one set of inputs from which several models all read.
type sharedInputs struct {
	inputs []*sharedInput
	models []*Model         // each with the levels and flags of the shared inputs
	readBy [][]*sharedInput // for each model, the source of each of its inputs
	width  int              // of the encoded inputs
	notes  []string
}

type sharedInput struct {
	Input
	readers []*Input // what each model that reads it says of it
	column  int      // where its encoding begins
	// rescaled says that the readers scale it differently, so that layers have to do that.
	rescaled bool
}

// shareInputs finds the inputs that the models have between them.
func shareInputs(models []*Model) (*sharedInputs, error) {
	shared, err := sharedNames(models)
	if err != nil {
		return nil, err
	}
	s := &sharedInputs{readBy: make([][]*sharedInput, len(models))}
	for _, name := range shared.Names {
		s.inputs = append(s.inputs, &sharedInput{Input: Input{Name: name}})
	}
	for i, m := range models {
		own := m.inputSide(operandName(i))
		if (shared.Unnamed || match.ByPlace(own, shared)) && len(own.Names) != len(shared.Names) {
			return nil, unequalInputs(models, i, len(shared.Names))
		}
		pairs, err := match.Pair(own, shared)
		if err != nil {
			return nil, err
		}
		s.notes = append(s.notes, pairs.Note)
		for k, place := range pairs.Places {
			source, in := s.inputs[place], &m.schema.Inputs[k]
			if source.readers != nil && (in.Levels == nil) != (source.readers[0].Levels == nil) {
				return nil, fmt.Errorf("operand %d and another differ on whether the input %q is a number or a category",
					i+1, source.Name)
			}
			source.readers = append(source.readers, in)
			s.readBy[i] = append(s.readBy[i], source)
		}
	}
	for _, source := range s.inputs {
		source.mergeEncoding()
		source.mergeFillAndRange()
		source.mergeMarks()
		source.mergeScaling()
		source.column = s.width
		s.width += source.Width()
	}
	return s, s.shareEncodings(models)
}

// sharedNames lists each input of the models once, but for those of a model that pairs by place.
func sharedNames(models []*Model) (match.Side, error) {
	if !slices.ContainsFunc(models, (*Model).Named) {
		return models[0].inputSide("the result"), nil
	}
	var named match.Side
	for _, m := range models {
		if m.Named() {
			named.Names = append(named.Names, m.schema.InputNames()...)
		}
	}
	shared := match.Side{Owner: "the result", Noun: "input"}
	for i, m := range models {
		own := m.inputSide(operandName(i))
		if match.ByPlace(own, named) {
			continue
		}
		pairs, err := match.ByName(own, shared)
		if err != nil {
			return shared, fmt.Errorf("%s: %w", own.Owner, err)
		}
		for k, place := range pairs.Places {
			if place == match.None {
				shared.Names = append(shared.Names, own.Names[k])
			}
		}
	}
	return shared, nil
}

// unequalInputs is the error for model i, which has no names and cannot take the shared inputs in order.
func unequalInputs(models []*Model, i, shared int) error {
	lead := max(0, slices.IndexFunc(models, (*Model).Named))
	others := describeOperand(lead, models[lead]) + " has"
	if shared != len(models[lead].schema.Inputs) {
		others = "the operands with named inputs have"
	}
	return fmt.Errorf("%s %s, but %s has %d, so they cannot share them",
		others, countOf(shared, "input"), describeOperand(i, models[i]), len(models[i].schema.Inputs))
}

// shareEncodings gives each model the levels and flags of the inputs that it reads.
func (s *sharedInputs) shareEncodings(models []*Model) error {
	for i, m := range models {
		var inputs []Input
		for _, source := range s.readBy[i] {
			inputs = append(inputs, source.Input)
		}
		shared, err := m.encodedAs(inputs, operandName(i))
		if err != nil {
			return err
		}
		s.models = append(s.models, shared)
		s.notes = append(s.notes, shared.notes...)
	}
	return nil
}

// mergeEncoding takes every level that a reader tells apart from the others, and a flag if any has one.
// It refuses what any reader does.
func (s *sharedInput) mergeEncoding() {
	var lists [][]string
	for _, in := range s.readers {
		lists = append(lists, in.Levels)
		s.Flagged = s.Flagged || in.Flagged
	}
	s.Levels = match.UniteLevels(lists...)
	for _, in := range s.readers {
		s.Refused = append(s.Refused, in.refusedAmong(s.Levels)...)
		s.Required = s.Required || in.Required
	}
	slices.Sort(s.Refused)
	s.Refused = slices.Compact(s.Refused)
}

// mergeMarks takes every mark for a missing value. One that a reader would take as a number must not be
// filled in for that reader, so the fill goes unless all have the same marks.
func (s *sharedInput) mergeMarks() {
	for _, in := range s.readers {
		for _, mark := range in.Missing {
			if !slices.Contains(s.Missing, mark) {
				s.Missing = append(s.Missing, mark)
			}
		}
	}
	for _, in := range s.readers {
		s.HasFill = s.HasFill && len(in.Missing) == len(s.Missing)
	}
}

// mergeFillAndRange keeps a fill on which all readers agree, and the range that they have in common.
func (s *sharedInput) mergeFillAndRange() {
	s.Fill = s.readers[0].Fill
	s.HasFill = !slices.ContainsFunc(s.readers, func(in *Input) bool { return !in.HasFill || in.Fill != s.Fill })
	for _, in := range s.readers {
		switch {
		case in.HasRange && s.HasRange:
			s.Min, s.Max = max(s.Min, in.Min), min(s.Max, in.Max)
		case in.HasRange:
			s.Min, s.Max, s.HasRange = in.Min, in.Max, true
		}
	}
	s.HasRange = s.HasRange && s.Min <= s.Max
}

// mergeScaling keeps a scaling on which all readers agree. Failing that it keeps the first offset,
// which spares float32 a large one, provided that the way from there to the others is exact.
func (s *sharedInput) mergeScaling() {
	s.Offset, s.Scale = s.readers[0].Offset, s.readers[0].Scale
	var r rounding
	for _, in := range s.readers {
		s.rescaled = s.rescaled || in.Offset != s.Offset || in.Scale != s.Scale
		r.add(s.Offset, -in.Offset)
	}
	if s.rescaled {
		s.Scale = 1
	}
	if r.happened {
		s.Offset = 0
	}
}

// branches returns each model's layers, wired to the shared inputs. If one needs layers to scale
// its inputs then all get them, so that the models' own layers stay level.
func (s *sharedInputs) branches() []branch {
	models := s.models
	branches := make([]branch, len(models))
	shifts, scales := make([][]float64, len(models)), make([][]float64, len(models))
	needShift, needScale := false, false
	for i, m := range models {
		wire := func(column int, shift, scale float64) {
			branches[i].columns = append(branches[i].columns, column)
			shifts[i], scales[i] = append(shifts[i], shift), append(scales[i], scale)
			needShift, needScale = needShift || shift != 0, needScale || scale != 1
		}
		for k, in := range m.schema.Inputs {
			source := s.readBy[i][k]
			for feature := range in.Width() {
				if feature == 0 && source.rescaled {
					wire(source.column, source.Offset-in.Offset, in.Scale)
				} else {
					wire(source.column+feature, 0, 1)
				}
			}
		}
	}
	for i, m := range models {
		branches[i].layers = append(scalingLayers(shifts[i], scales[i], needShift, needScale), m.net.layers...)
	}
	return branches
}

func (s *sharedInputs) schemaInputs() []Input {
	inputs := make([]Input, len(s.inputs))
	for i, source := range s.inputs {
		inputs[i] = source.Input
	}
	return inputs
}
