package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/internal/present/numeral"
)

type approxResult struct {
	File   string        `json:"file"`
	Model  string        `json:"model"`
	Method approx.Method `json:"method"`
	Units  int           `json:"units"`
	networkCounts
	Bound          number        `json:"bound"`
	Attained       number        `json:"attained"`
	At             namedValues   `json:"at"`
	CoversRounding bool          `json:"covers_rounding"`
	Rounding       number        `json:"rounding,omitempty"`
	Complete       bool          `json:"complete"`
	Comparison     []methodCurve `json:"comparison,omitempty"`
}

func newApproxResult(path string, r *approx.Result, options approx.Options) approxResult {
	return approxResult{
		File: path, Model: r.Model.Hash(), Method: r.Method, Units: r.Units, networkCounts: countNetwork(r.Model.Network()),
		Bound: number(r.Bound), Attained: number(r.Attained), At: namedRow(r.Model.Schema().Inputs, r.At),
		CoversRounding: options.Float32, Rounding: number(r.Rounding), Complete: r.Complete,
	}
}

func (a *app) reportApprox(f *approxFlags, target approxTarget, r approxResult) error {
	return a.report(r, func() {
		where, covers := "everywhere on the box", "not covered; --precision 32 covers the exported C"
		if f.path != "" {
			where = "at every row"
		}
		if r.CoversRounding {
			covers = fmt.Sprintf("covered as in the exported C; it takes %s of the bound", numeral.Plain(float64(r.Rounding), 2))
		}
		a.printf("%s: %s\n", r.File, r.networkCounts)
		a.printTable([][]string{
			{"units", fmt.Sprintf("%d, by the method %s", r.Units, r.Method)},
			{"proved error", "≤ " + numeral.Outward(float64(r.Bound), 1) + " " + where},
			{"attained", numeral.Plain(float64(r.Attained), numeral.ShownDigits) + " at " + r.At.String()},
			{"float32 rounding", covers},
		})
		if target.formula != nil {
			var variables []plica.Input
			for _, name := range target.formula.Variables() {
				variables = append(variables, plica.Input{Name: name})
			}
			a.printScope(boxScope(r.Model, variables, target.box))
		}
		if r.Comparison != nil {
			a.printf("\nThe proved error of each method:\n")
			a.printTable(comparisonRows(r.Comparison))
		}
	})
}

// comparisonRows has a row for each width and a column for each method.
func comparisonRows(curves []methodCurve) [][]string {
	rows := [][]string{{"width"}}
	for column, curve := range curves {
		rows[0] = append(rows[0], curve.name())
		for _, point := range curve.Points {
			row := 1
			for width := firstComparedWidth; width < point.Width; width *= 2 {
				row++
			}
			for len(rows) <= row {
				rows = append(rows, make([]string, 1+len(curves)))
				rows[len(rows)-1][0] = strconv.Itoa(firstComparedWidth << (len(rows) - 2))
			}
			rows[row][1+column] = strings.TrimPrefix(atMost(float64(point.Bound)), "at most ")
		}
	}
	return rows
}

// approxStatus prints the warnings, and returns the exit status.
func (a *app) approxStatus(f *approxFlags, r *approx.Result, buildStopped, runStopped bool) error {
	for _, warning := range r.Warnings {
		a.warn("%s", warning)
	}
	reached := fmt.Sprintf("%s is proved only within %s", f.output, numeral.Outward(r.Bound, 1))
	switch {
	case !r.Complete && buildStopped:
		a.warn("partial result: the run was stopped, and %s", reached)
	case !r.Complete:
		a.warn("partial result: the method %s got no further, and %s; try another --activation, --method or --seed", r.Method, reached)
	case runStopped && f.compare != "":
		a.warn("partial result: the run was stopped before all widths were compared")
	default:
		return nil
	}
	return errUndecided
}
