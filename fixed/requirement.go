package fixed

import (
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/quant"
)

// Keeps reports whether a requirement is proved to hold exactly of the integers, on every row that has an
// answer. A trend or a range can be. A slope or a curvature never is, since integers move in steps.
func (p *Program) Keeps(r plica.Requirement) bool {
	output := placeOf(p.Outputs, r.Output)
	if r.Check() != nil || output < 0 {
		return false
	}
	if out := p.Outputs[output]; r.Kind == plica.OutputRange {
		return r.Min <= out.Decode(out.Min) && out.Decode(out.Max) <= r.Max
	}
	if !r.Kind.IsTrend() {
		return false
	}
	input := placeOf(p.Inputs, r.Inputs[0])
	return input >= 0 && (p.trends[output][input] == 0 || kinds[p.trends[output][input]] == r.Kind)
}

var kinds = map[quant.Trend]plica.RequirementKind{quant.Rising: plica.Increasing, quant.Falling: plica.Decreasing}

func placeOf(scales []Scale, name string) int {
	return slices.IndexFunc(scales, func(s Scale) bool { return s.Name == name })
}

func (p *Program) listTrends() {
	recorded := slices.DeleteFunc(p.Model().Requirements(), func(r plica.Requirement) bool {
		return !r.Kind.IsTrend() || !p.Keeps(r)
	})
	p.Trends = slices.Clone(recorded)
	for output, trends := range p.trends {
		for input, trend := range trends {
			kind, isMonotone := kinds[trend]
			r := plica.Requirement{Kind: kind, Output: p.Outputs[output].Name, Inputs: []string{p.Inputs[input].Name}}
			if isMonotone && !slices.ContainsFunc(recorded, r.Equal) {
				p.Trends = append(p.Trends, r)
			}
		}
	}
}
