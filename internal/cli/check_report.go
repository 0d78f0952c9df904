package cli

import (
	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/check"
)

// checkResult has the fields of the command that made a certificate, as far as that proves them.
type checkResult struct {
	Holds   bool       `json:"holds"`
	Kind    string     `json:"kind"`
	Claims  [][]string `json:"claims"`
	Verdict string     `json:"verdict"`
	Model   string     `json:"model"`

	Answer   string         `json:"answer,omitempty"`
	Property string         `json:"property,omitempty"`
	Outputs  []checkedRange `json:"outputs,omitempty"`
	Proved   *number        `json:"proved,omitempty"` // a difference
	Other    string         `json:"other,omitempty"`
	Box      namedValues    `json:"box,omitempty"`
}

type checkedRange struct {
	Name string       `json:"name"`
	Min  checkedBound `json:"min"`
	Max  checkedBound `json:"max"`
}

type checkedBound struct {
	Proved number `json:"proved"`
}

// newCheckResult is for claims that have been checked, so that their places fit the model.
func newCheckResult(s *subject, claims []check.Claim, statements [][]string) checkResult {
	claim, schema := claims[0], s.models[0].Schema()
	r := checkResult{Holds: true, Kind: claim.Kind, Claims: statements, Verdict: "proved", Model: s.models[0].Hash()}
	switch claim.Kind {
	case "property":
		r.Answer, r.Property = "unsat", s.rows[1][1]
	case "range":
		r.Box = checkedBox(schema.Inputs, claim.Box)
		for _, extent := range claim.Ranges {
			name := schema.Outputs[extent.Output].Name
			r.Outputs = append(r.Outputs, checkedRange{name, checkedBound{number(extent.Min)}, checkedBound{number(extent.Max)}})
		}
	case "difference":
		r.Box = checkedBox(schema.Inputs, claim.Box)
		r.Proved, r.Other = new(number(claim.Limit)), s.models[1].Hash()
	}
	return r
}

// checkedBox spells sides as [sideValue] does. A number that is always missing is null.
func checkedBox(inputs []plica.Input, box []check.Side) (sides namedValues) {
	for i, side := range box {
		var values []any
		for _, level := range side.Levels {
			values = append(values, level)
		}
		switch {
		case inputs[i].Levels != nil && side.Missing:
			values = append(values, nil)
		case inputs[i].Levels == nil && side.Min <= side.Max:
			values = []any{number(side.Min), number(side.Max)}
		}
		sides = append(sides, namedValue{inputs[i].Name, values})
	}
	return sides
}
