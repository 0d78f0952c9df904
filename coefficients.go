package plica

import (
	"fmt"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/op"
)

// FeatureNames names the network's inputs: a number by its column, a level as [column=level], and the
// flag of a missing number as [column missing].
func (m *Model) FeatureNames() []string {
	g := graph.Of(m)
	names := make([]string, len(g.Features))
	for j, feature := range g.Features {
		column := g.Columns[feature.Column]
		switch feature.Kind {
		case graph.Number:
			names[j] = column.Name
		case graph.IsLevel:
			names[j] = fmt.Sprintf("[%s=%s]", column.Name, column.Levels[feature.Level])
		case graph.IsMissing:
			names[j] = fmt.Sprintf("[%s missing]", column.Name)
		}
	}
	return names
}

// Coefficients returns a linear regression in the user's units: output k is intercepts[k] plus the sum of
// slopes[k][j] times feature j of [Model.FeatureNames]. Folding the scaling into them rounds.
// They are nil unless the model is one affine layer without a link.
func (m *Model) Coefficients() (slopes [][]float64, intercepts []float64) {
	g := graph.Of(m)
	if len(g.Network) > 1 || g.Link != graph.NoLink || !g.Network[0].All(op.Identity) {
		return nil, nil
	}
	weights, rescaling := g.Network[0], g.Rescaling(op.Func{})
	for k, bias := range weights.B() {
		factor := rescaling.A().At(k, k)
		row, intercept := make([]float64, len(g.Features)), rescaling.B()[k]+factor*bias
		for j, feature := range g.Features {
			row[j] = factor * weights.A().At(k, j)
			if feature.Kind == graph.Number {
				column := g.Columns[feature.Column]
				row[j] *= column.Gain
				intercept -= row[j] * column.Centre
			}
		}
		slopes, intercepts = append(slopes, row), append(intercepts, intercept)
	}
	return slopes, intercepts
}
