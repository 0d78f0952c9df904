package plica

import (
	"fmt"
	"slices"
)

// sharedInputs is one set of inputs from which several models all read.
type sharedInputs struct {
	inputs []*sharedInput
	byName map[string]*sharedInput
	readBy [][]*sharedInput // for each model, the source of each of its inputs
	width  int              // of the encoded inputs
}

type sharedInput struct {
	Input
	readers []*Input       // what each model that reads it says of it
	levels  map[string]int // the index of each of Levels
	column  int            // where its encoding begins
	// rescaled says that the readers scale it differently, so that layers have to do that.
	rescaled bool
}

// shareInputs matches inputs by name. A model without names takes them all, in order.
func shareInputs(models []*Model) (*sharedInputs, error) {
	s := &sharedInputs{byName: make(map[string]*sharedInput), readBy: make([][]*sharedInput, len(models))}
	lead := max(0, slices.IndexFunc(models, (*Model).Named))
	for i, m := range models {
		if i == lead || m.Named() {
			for _, in := range m.schema.Inputs {
				s.readBy[i] = append(s.readBy[i], s.named(in))
			}
		}
	}
	for i, m := range models {
		if s.readBy[i] == nil {
			s.readBy[i] = s.inputs
		}
		if n := len(m.schema.Inputs); n != len(s.readBy[i]) {
			others := describeOperand(lead, models[lead]) + " has"
			if len(s.inputs) != len(models[lead].schema.Inputs) {
				others = "the operands with named inputs have"
			}
			return nil, fmt.Errorf("%s %s, but %s has %d, so they cannot share them", others, countOf(len(s.inputs), "input"), describeOperand(i, m), n)
		}
		for k, in := range m.schema.Inputs {
			source := s.readBy[i][k]
			if (in.Levels == nil) != (source.levels == nil) {
				return nil, fmt.Errorf("operand %d and another differ on whether the input %q is a number or a category", i+1, source.Name)
			}
			source.readers = append(source.readers, &m.schema.Inputs[k])
		}
	}
	for _, source := range s.inputs {
		source.mergeLevels()
		source.mergeFillAndRange()
		source.mergeScaling()
		source.column = s.width
		s.width += source.Width()
	}
	return s, nil
}

// named returns the shared input that has the name of in, and adds it if it is new.
func (s *sharedInputs) named(in Input) *sharedInput {
	if s.byName[in.Name] == nil {
		source := &sharedInput{Input: Input{Name: in.Name}}
		if in.Levels != nil {
			source.levels = make(map[string]int)
		}
		s.byName[in.Name], s.inputs = source, append(s.inputs, source)
	}
	return s.byName[in.Name]
}

// mergeLevels takes every level. A reader sees all zeros for one that it does not know, as before.
func (s *sharedInput) mergeLevels() {
	for _, in := range s.readers {
		for _, level := range in.Levels {
			if _, known := s.levels[level]; !known {
				s.levels[level], s.Levels = len(s.Levels), append(s.Levels, level)
			}
		}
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
func (s *sharedInputs) branches(models []*Model) []branch {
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
			switch source := s.readBy[i][k]; {
			case in.Levels != nil:
				for _, level := range in.Levels {
					wire(source.column+source.levels[level], 0, 1)
				}
			case source.rescaled:
				wire(source.column, source.Offset-in.Offset, in.Scale)
			default:
				wire(source.column, 0, 1)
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
