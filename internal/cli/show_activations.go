package cli

import (
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/present/figure"
)

type activationSummary struct {
	Name            string `json:"name"`
	Formula         string `json:"formula"`
	Sigmoidal       bool   `json:"sigmoidal"`
	Universal       bool   `json:"universal"`
	PiecewiseLinear bool   `json:"piecewise_linear"`
}

// showActivations lists each family with its default parameters, and draws them if path is given.
func (a *app) showActivations(path string) error {
	var funcs []op.Func
	for _, kind := range op.Kinds() {
		if funcs = append(funcs, kind.Func()); kind == op.Clip {
			funcs = append(funcs, kind.Func().WithParam(0)) // Only this clip is sigmoidal.
		}
	}
	if path != "" {
		if err := a.saveFigure(path, figure.Activations(funcs)); err != nil {
			return err
		}
	}
	var result struct {
		Activations []activationSummary `json:"activations"`
	}
	yesNo := map[bool]string{true: "yes", false: "no"}
	rows := [][]string{{"activation", "sigmoidal", "universal", "piecewise linear", "value at z"}}
	for _, f := range funcs {
		s := activationSummary{f.String(), f.Kind().Formula(), f.Sigmoidal(), f.Universal(), f.Pieces() != nil}
		result.Activations = append(result.Activations, s)
		rows = append(rows, []string{s.Name, yesNo[s.Sigmoidal], yesNo[s.Universal], yesNo[s.PiecewiseLinear], s.Formula})
	}
	return a.report(result, func() {
		a.printTable(rows)
		a.printf(`
The parameters a and b follow the colons, and may be changed or left out.
Sigmoidal: continuous, with the limits 0 on the left and 1 on the right.
Universal: one hidden layer comes as close as one likes to any continuous function on a box.
`)
	})
}
