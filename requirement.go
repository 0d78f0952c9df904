package plica

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Requirement is something that must hold of one output on every row: in the box and beyond it, at any
// levels, and whichever other values are missing.
type Requirement struct {
	Kind   RequirementKind
	Output string
	// Inputs names numbers: one for a trend or a slope, any for a curvature, and none for a range.
	Inputs []string
	// Min and Max are the ends of a range, of which one may be infinite. A slope has only Max.
	Min, Max float64
}

// RequirementKind says what a [Requirement] asks.
type RequirementKind string

// The kinds. The first two are trends, and the last two curvatures.
const (
	Increasing  RequirementKind = "increasing" // The output never falls as the input rises.
	Decreasing  RequirementKind = "decreasing" // It never rises.
	OutputRange RequirementKind = "range"      // It stays from Min to Max.
	MaxSlope    RequirementKind = "slope"      // It changes by at most Max for each unit of the input.
	Convex      RequirementKind = "convex"     // It is convex in the inputs together.
	Concave     RequirementKind = "concave"
)

// IsTrend reports whether the kind is [Increasing] or [Decreasing].
func (k RequirementKind) IsTrend() bool { return k == Increasing || k == Decreasing }

// String says the requirement in words, such as "soc never falls as V rises".
func (r Requirement) String() string {
	inputs := strings.Join(r.Inputs, ", ")
	switch {
	case r.Kind == Increasing:
		return fmt.Sprintf("%s never falls as %s rises", r.Output, inputs)
	case r.Kind == Decreasing:
		return fmt.Sprintf("%s never rises as %s rises", r.Output, inputs)
	case r.Kind == MaxSlope:
		return fmt.Sprintf("%s changes by at most %v for each unit of %s", r.Output, r.Max, inputs)
	case r.Kind != OutputRange:
		return fmt.Sprintf("%s is %s in %s", r.Output, r.Kind, inputs)
	case math.IsInf(r.Max, 1):
		return fmt.Sprintf("%s is at least %v", r.Output, r.Min)
	case math.IsInf(r.Min, -1):
		return fmt.Sprintf("%s is at most %v", r.Output, r.Max)
	}
	return fmt.Sprintf("%s stays from %v to %v", r.Output, r.Min, r.Max)
}

// Equal reports whether two requirements are the same.
func (r Requirement) Equal(other Requirement) bool {
	return r.Kind == other.Kind && r.Output == other.Output && r.Min == other.Min && r.Max == other.Max &&
		slices.Equal(r.Inputs, other.Inputs)
}

// Check returns an error if the requirement makes no sense, whatever the model.
func (r Requirement) Check() error {
	kinds := []RequirementKind{Increasing, Decreasing, OutputRange, MaxSlope, Convex, Concave}
	switch {
	case !slices.Contains(kinds, r.Kind):
		return fmt.Errorf("there is no kind of requirement %q; choose from %v", r.Kind, kinds)
	case r.Kind == OutputRange && len(r.Inputs) > 0:
		return errors.New("a range has no inputs")
	case r.Kind == OutputRange && !(r.Min < r.Max):
		return fmt.Errorf("a range must rise, and not run from %v to %v", r.Min, r.Max)
	case r.Kind == OutputRange && math.IsInf(r.Min, 0) && math.IsInf(r.Max, 0):
		return errors.New("a range needs a finite end")
	case r.Kind == OutputRange:
		return nil
	case len(r.Inputs) == 0:
		return fmt.Errorf("the kind %q needs an input", r.Kind)
	case len(r.Inputs) > 1 && r.Kind != Convex && r.Kind != Concave:
		return fmt.Errorf("the kind %q takes one input, not %d", r.Kind, len(r.Inputs))
	case r.Kind == MaxSlope && !(r.Max > 0 && r.Max <= math.MaxFloat64):
		return fmt.Errorf("a greatest slope must be finite and above 0, not %v", r.Max)
	case r.Min != 0 || r.Max != 0 && r.Kind != MaxSlope:
		return fmt.Errorf("the kind %q takes no such limit", r.Kind)
	}
	return checkNames("input", r.Inputs)
}

// places finds a requirement's output and inputs in a schema, by their exact names.
func (r Requirement) places(s *Schema) (output int, inputs []int, err error) {
	if err := r.Check(); err != nil {
		return 0, nil, err
	}
	output = slices.IndexFunc(s.Outputs, func(out Output) bool { return out.Name == r.Output })
	if output < 0 {
		return 0, nil, fmt.Errorf("the model has no output %q", r.Output)
	}
	for _, name := range r.Inputs {
		i := slices.IndexFunc(s.Inputs, func(in Input) bool { return in.Name == name })
		if i < 0 {
			return 0, nil, fmt.Errorf("the model has no input %q", name)
		}
		if s.Inputs[i].Levels != nil {
			return 0, nil, fmt.Errorf("%q is a category, so it cannot rise", name)
		}
		inputs = append(inputs, i)
	}
	return output, inputs, nil
}

// requirementText leaves out a limit that is infinite, or that the kind lacks.
type requirementText struct {
	Kind   RequirementKind `json:"kind"`
	Output string          `json:"output"`
	Inputs []string        `json:"inputs,omitempty"`
	Min    *float64        `json:"min,omitempty"`
	Max    *float64        `json:"max,omitempty"`
}

// MarshalJSON writes a requirement as the model file does.
func (r Requirement) MarshalJSON() ([]byte, error) {
	text := requirementText{Kind: r.Kind, Output: r.Output, Inputs: r.Inputs}
	if r.Kind == OutputRange && !math.IsInf(r.Min, -1) {
		text.Min = &r.Min
	}
	if (r.Kind == OutputRange || r.Kind == MaxSlope) && !math.IsInf(r.Max, 1) {
		text.Max = &r.Max
	}
	return json.Marshal(text)
}

// UnmarshalJSON refuses an unknown key, since a misspelt limit would be no limit.
func (r *Requirement) UnmarshalJSON(data []byte) error {
	var text requirementText
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&text); err != nil {
		return err
	}
	*r = Requirement{Kind: text.Kind, Output: text.Output, Inputs: text.Inputs}
	if r.Kind == OutputRange {
		r.Min, r.Max = math.Inf(-1), math.Inf(1)
	}
	r.Min, r.Max = *cmp.Or(text.Min, &r.Min), *cmp.Or(text.Max, &r.Max)
	return r.Check()
}

func cloneRequirements(requirements []Requirement) (clones []Requirement) {
	for _, r := range requirements {
		r.Inputs = slices.Clone(r.Inputs)
		clones = append(clones, r)
	}
	return clones
}
