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

// linearFormulas returns nil for a model that is not affine.
func linearFormulas(model *plica.Model) (formulas []linearFormula) {
	slopes, intercepts := model.Coefficients()
	features, outputs := model.FeatureNames(), model.Schema().OutputNames()
	for k, row := range slopes {
		f := linearFormula{Output: outputs[k], Intercept: number(intercepts[k])}
		for j, slope := range row {
			f.Terms = append(f.Terms, linearTerm{features[j], number(slope)})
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
