package cli

import (
	"fmt"

	"github.com/plica-nn/plica"
)

// linearFormula is one output of a linear regression, in the table's units.
type linearFormula struct {
	Output    string       `json:"output"`
	Intercept number       `json:"intercept"`
	Terms     []linearTerm `json:"terms"`
}

type linearTerm struct {
	Name        string `json:"name"`
	Coefficient number `json:"coefficient"`
}

// featureNames names the network's inputs: a number by its column, and a level as [column=level].
func featureNames(schema plica.Schema) (names []string) {
	for _, in := range schema.Inputs {
		for _, level := range in.Levels {
			names = append(names, fmt.Sprintf("[%s=%s]", in.Name, level))
		}
		if in.Levels == nil {
			names = append(names, in.Name)
		}
	}
	return names
}

// linearFormulas folds the scaling into the weights. It returns nil for a model that is not affine.
func linearFormulas(model *plica.Model) (formulas []linearFormula) {
	schema, layers := model.Schema(), model.Network().Layers()
	if len(layers) > 1 || schema.Link != plica.LinkNone || layers[0].Activation(0) != plica.Identity {
		return nil
	}
	names := featureNames(schema)
	for unit, out := range schema.Outputs {
		f := linearFormula{Output: out.Name, Intercept: number(out.Offset + out.Scale*layers[0].Bias(unit))}
		for _, in := range schema.Inputs {
			for range in.Width() {
				j := len(f.Terms)
				coefficient := out.Scale * layers[0].Weight(unit, j)
				if in.Levels == nil {
					coefficient *= in.Scale
					f.Intercept -= number(coefficient * in.Offset)
				}
				f.Terms = append(f.Terms, linearTerm{names[j], number(coefficient)})
			}
		}
		formulas = append(formulas, f)
	}
	return formulas
}

func (a *app) printFormula(f linearFormula) {
	const mostShown = 40
	rows := [][]string{{f.Output, "coefficient"}, {"(intercept)", fmt.Sprintf("%.6g", f.Intercept)}}
	for _, term := range f.Terms[:min(len(f.Terms), mostShown)] {
		rows = append(rows, []string{term.Name, fmt.Sprintf("%.6g", term.Coefficient)})
	}
	if len(f.Terms) > mostShown {
		rows = append(rows, []string{fmt.Sprintf("%d more", len(f.Terms)-mostShown), "--json lists them"})
	}
	a.printf("\n")
	a.printTable(rows)
}
