package cli

import (
	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

// boxScope lets a command that is no proof state its model and box as the proofs do. Only the inputs'
// names and levels are kept, so nothing is said of missing numbers.
func boxScope(hash string, inputs []plica.Input, box plica.Box) prove.Report {
	r := prove.Report{Model: hash, CoversMissing: true}
	for i, side := range box {
		r.Schema.Inputs = append(r.Schema.Inputs, plica.Input{Name: inputs[i].Name, Levels: inputs[i].Levels})
		if side.Missing == plica.MaybeMissing {
			side.Missing = plica.NeverMissing
		}
		r.Box = append(r.Box, side)
	}
	return r
}
