package plica

import (
	"fmt"
	"math"
)

// Box is a closed set of a model's rows: a [Side] for each [Input], in the user's units.
//
// The zero Side pins a number to 0; it does not leave it free. To change only some sides, start
// from [Model.Box].
type Box []Side

// Side is the values that one input takes in a [Box].
type Side struct {
	// Min and Max are a number's ends. They may be infinite, and they pin the input if equal.
	// A category leaves them 0.
	Min, Max float64
	// WidenMin and WidenMax say that the end meant, such as 0.1 or π, is no float64 and lies just
	// outside Min or Max. A proof then covers the next float64 too, but its witnesses stay inside.
	WidenMin, WidenMax bool
	// Levels lists a category's levels by index, with [MissingLevel] for a missing or unknown one.
	// If there are none, the category takes every level and MissingLevel.
	Levels []int
	// Missing says whether a number that is [Input.Flagged] may be missing. Any other missing
	// number is the same as its fill.
	Missing Absence
}

// Absence says whether a [Side] holds a missing number.
type Absence uint8

// A side that is AlwaysMissing has the fill as both of its ends.
const (
	NeverMissing Absence = iota
	MaybeMissing
	AlwaysMissing
)

// Pin returns the side that holds one value of a row and nothing else.
func (in Input) Pin(v float64) Side {
	switch {
	case in.Levels != nil && v >= 0 && v < float64(len(in.Levels)) && v == math.Trunc(v):
		return Side{Levels: []int{int(v)}}
	case in.Levels != nil:
		return Side{Levels: []int{MissingLevel}}
	case math.IsNaN(v) && in.HasFill && in.Flagged:
		return Side{Min: in.Fill, Max: in.Fill, Missing: AlwaysMissing}
	case math.IsNaN(v) && in.HasFill:
		v = in.Fill
	}
	return Side{Min: v, Max: v}
}

// LeavesOutMissing reports whether the input may be a missing number, and the side lacks that.
func (in Input) LeavesOutMissing(side Side) bool {
	if in.Flagged {
		return in.HasFill && side.Missing == NeverMissing
	}
	return in.HasFill && (in.Fill < side.Min || in.Fill > side.Max)
}

// MissingLevel stands in [Side.Levels] for a missing or unknown level.
const MissingLevel = -1

// Outer returns the ends that a proof has to cover.
func (s Side) Outer() (lo, hi float64) {
	lo, hi = s.Min, s.Max
	if s.WidenMin {
		lo = math.Nextafter(lo, math.Inf(-1))
	}
	if s.WidenMax {
		hi = math.Nextafter(hi, math.Inf(1))
	}
	return lo, hi
}

// Box returns the model's domain box. A number with no recorded range runs from −∞ to ∞, and a
// category has the levels that it accepts.
func (m *Model) Box() Box {
	box := make(Box, len(m.schema.Inputs))
	for i, in := range m.schema.Inputs {
		switch {
		case in.HasRange && in.HasFill && in.Flagged:
			box[i] = Side{Min: in.Min, Max: in.Max, Missing: MaybeMissing}
		case in.HasRange:
			box[i] = Side{Min: in.Min, Max: in.Max}
		case in.Levels == nil:
			box[i] = Side{Min: math.Inf(-1), Max: math.Inf(1)}
		default:
			box[i] = Side{Levels: in.Accepted()}
		}
	}
	return box
}

// Check returns an error if the box is empty or does not suit the model's inputs.
func (b Box) Check(m *Model) error {
	if len(b) != len(m.schema.Inputs) {
		return fmt.Errorf("the box has %d sides, but the model has %d inputs", len(b), len(m.schema.Inputs))
	}
	for i, in := range m.schema.Inputs {
		side := b[i]
		if err := side.checkAbsence(in); err != nil {
			return err
		}
		switch {
		case in.Levels != nil && (side.Min != 0 || side.Max != 0 || side.WidenMin || side.WidenMax):
			return fmt.Errorf("the box gives Min or Max for %q, which is a category; list its levels in Levels", in.Name)
		case in.Levels != nil:
			if err := side.checkLevels(in); err != nil {
				return err
			}
		case len(side.Levels) > 0:
			return fmt.Errorf("the box gives levels for %q, which is a number", in.Name)
		case math.IsNaN(side.Min) || math.IsNaN(side.Max) || side.Min > side.Max || math.IsInf(side.Min, 1) || math.IsInf(side.Max, -1):
			return fmt.Errorf("the box is empty: %q runs from %v to %v", in.Name, side.Min, side.Max)
		}
	}
	return nil
}

func (s Side) checkLevels(in Input) error {
	listed := make(map[int]bool, len(s.Levels))
	for _, level := range s.Levels {
		if level < MissingLevel || level >= len(in.Levels) || listed[level] {
			return fmt.Errorf("the box gives %q the level %d twice or out of range; it has %d levels",
				in.Name, level, len(in.Levels))
		}
		listed[level] = true
	}
	return s.checkAccepted(in)
}

func (s Side) checkAbsence(in Input) error {
	lo, hi := s.Outer()
	switch {
	case s.Missing == NeverMissing:
	case s.Missing > AlwaysMissing:
		return fmt.Errorf("the box gives %q the unknown absence %d", in.Name, s.Missing)
	case !in.Flagged || !in.HasFill:
		return fmt.Errorf("the box lets %q be missing, but it is no flagged number with a fill", in.Name)
	case s.Missing == AlwaysMissing && (lo != in.Fill || hi != in.Fill):
		return fmt.Errorf("the box says that %q is always missing, so both of its ends must be its fill, %v", in.Name, in.Fill)
	case !allFinite(2*(hi-in.Fill), 2*(lo-in.Fill)):
		return fmt.Errorf("the box lets %q be missing, so its ends must be finite", in.Name)
	}
	return nil
}
