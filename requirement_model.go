package plica

// This file holds a model's record of its requirements, and their proof.

import (
	"fmt"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/structure"
)

const maxRequirements = 10_000

// Requirements returns what the model records that it must meet. Anyone may have edited that record or
// the weights, so it proves nothing. [Model.Meets] does.
func (m *Model) Requirements() []Requirement { return cloneRequirements(m.requirements) }

// WithRequirements returns the same model with another record of requirements. It checks their names,
// and not that they hold.
func (m *Model) WithRequirements(requirements ...Requirement) (*Model, error) {
	if len(requirements) > maxRequirements {
		return nil, fmt.Errorf("a model has at most %d requirements, not %d", maxRequirements, len(requirements))
	}
	for i, r := range requirements {
		if _, _, err := r.places(&m.schema); err != nil {
			return nil, fmt.Errorf("requirement %d: %w", i+1, err)
		}
	}
	recorded := m.copied()
	recorded.requirements = cloneRequirements(requirements)
	return recorded, nil
}

// Meets reports, for each requirement, whether the signs and sizes of the weights prove it of the model
// as a function of real numbers. That takes a few passes over the weights, and no search.
//
// False is no refutation: package prove searches a box for an answer either way.
func (m *Model) Meets(requirements ...Requirement) []bool {
	if len(requirements) == 0 {
		return nil
	}
	analysis := structure.Of(graph.Of(m))
	proved := make([]bool, len(requirements))
	for i, r := range requirements {
		output, inputs, err := r.places(&m.schema)
		proved[i] = err == nil && r.follows(analysis, output, inputs)
	}
	return proved
}

func (r Requirement) follows(analysis *structure.Analysis, output int, inputs []int) bool {
	switch r.Kind {
	case Increasing:
		return analysis.Slope(output, inputs[0]).Lo >= 0
	case Decreasing:
		return analysis.Slope(output, inputs[0]).Hi <= 0
	case MaxSlope:
		return analysis.Slope(output, inputs[0]).Mag() <= r.Max
	case OutputRange:
		return interval.Interval{Lo: r.Min, Hi: r.Max}.Encloses(analysis.Range(output))
	}
	convex, concave := analysis.Curvature(output, inputs)
	return r.Kind == Convex && convex || r.Kind == Concave && concave
}

// SurvivesRounding reports whether the exported C and Go meet a requirement bit for bit, on every row
// where they do not overflow. Rounding keeps order, so that is so for a trend along whose paths every sign
// agrees and every unit is piecewise linear, and for a range that the last unit clips.
func (m *Model) SurvivesRounding(r Requirement) bool {
	output, inputs, err := r.places(&m.schema)
	switch g := graph.Of(m); {
	case err != nil:
	case r.Kind == Increasing:
		return structure.TrendSurvives(g, output, inputs[0], structure.Rising)
	case r.Kind == Decreasing:
		return structure.TrendSurvives(g, output, inputs[0], structure.Falling)
	case r.Kind == OutputRange:
		return structure.RangeSurvives(g, output, interval.Interval{Lo: r.Min, Hi: r.Max})
	}
	return false
}

// Inherit returns a model that was made from others, with those of their requirements that it is proved
// to meet, and lists the rest. They go by name, but a sole output stands for a sole output.
func Inherit(made *Model, sources ...*Model) (heir *Model, dropped []Requirement) {
	var stated, wanted, kept []Requirement
	for _, source := range sources {
		for _, r := range source.requirements {
			stated = append(stated, r)
			if len(source.schema.Outputs) == 1 && len(made.schema.Outputs) == 1 {
				r.Output = made.schema.Outputs[0].Name
			}
			wanted = append(wanted, r)
		}
	}
	for i, proved := range made.Meets(wanted...) {
		if proved && !slices.ContainsFunc(kept, wanted[i].Equal) {
			kept = append(kept, wanted[i])
		}
		if !proved && !slices.ContainsFunc(dropped, stated[i].Equal) {
			dropped = append(dropped, stated[i])
		}
	}
	heir = made.copied()
	heir.requirements, heir.notes = kept, made.notes
	return heir, cloneRequirements(dropped)
}

// withSchema returns the same function under other names or on another box, so its requirements stay.
func (m *Model) withSchema(schema Schema) (*Model, error) {
	result, err := NewModel(m.net, schema)
	if err != nil {
		return nil, err
	}
	result.requirements = m.Requirements()
	for i := range result.requirements {
		r := &result.requirements[i]
		output, inputs, _ := r.places(&m.schema) // They were found when it was recorded.
		r.Output = result.schema.Outputs[output].Name
		for k, input := range inputs {
			r.Inputs[k] = result.schema.Inputs[input].Name
		}
	}
	return result, nil
}
