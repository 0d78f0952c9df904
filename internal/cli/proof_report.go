package cli

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/prove"
)

// namedValues is a JSON object that keeps its order.
type namedValues []namedValue

type namedValue struct {
	name  string
	value any
}

func (values namedValues) MarshalJSON() ([]byte, error) {
	var fields [][]byte
	for _, v := range values {
		name, _ := json.Marshal(v.name) // A string cannot fail.
		value, err := json.Marshal(v.value)
		if err != nil {
			return nil, err
		}
		fields = append(fields, slices.Concat(name, []byte(":"), value))
	}
	return slices.Concat([]byte("{"), bytes.Join(fields, []byte(",")), []byte("}")), nil
}

const mostShownInputs = 16

// String gives numbers in full, since a witness may depend on its last digit.
func (values namedValues) String() string {
	cells := make([]string, len(values))
	for i, v := range values {
		text := notation.Missing
		switch value := v.value.(type) {
		case number:
			text = numeral.Plain(float64(value), -1)
		case string:
			text = displayName(value)
		}
		cells[i] = displayName(v.name) + "=" + text
	}
	return strings.Join(wording.WithoutMiddle(cells, mostShownInputs, "… (--json has them all)"), ", ")
}

// namedRow gives a level by its name, and a missing one as null.
func namedRow(inputs []plica.Input, row []float64) (values namedValues) {
	for i, v := range row {
		var value any = number(v)
		if math.IsNaN(v) {
			value = nil
		} else if inputs[i].Levels != nil {
			value = inputs[i].Levels[int(v)]
		}
		values = append(values, namedValue{inputs[i].Name, value})
	}
	return values
}

type witnessResult struct {
	At      namedValues `json:"at"`
	Outputs namedValues `json:"outputs"`
	Rounded bool        `json:"rounded"`
}

func newWitnessResult(schema plica.Schema, w *prove.Witness) *witnessResult {
	if w == nil {
		return nil
	}
	r := &witnessResult{At: namedRow(schema.Inputs, w.Row), Rounded: w.Rounded}
	for k, value := range w.Outputs {
		r.Outputs = append(r.Outputs, namedValue{schema.Outputs[k].Name, number(value)})
	}
	return r
}

func (a *app) warnIfRounded(w *prove.Witness) {
	if w != nil && w.Rounded {
		a.warn("%s", wording.RoundedWitness)
	}
}

func (a *app) warnIfAnyRounded(bounds ...prove.Bound) {
	if slices.ContainsFunc(bounds, func(b prove.Bound) bool { return b.Rounded }) {
		a.warn("a value is attained at a point that is no float64; the nearest row is shown")
	}
}

type boundResult struct {
	Proved   number      `json:"proved"`
	Attained number      `json:"attained"`
	At       namedValues `json:"at"`
	Rounded  bool        `json:"rounded,omitempty"`
}

func newBoundResult(report prove.Report, b prove.Bound) boundResult {
	return boundResult{number(b.Proved), number(b.Attained), namedRow(report.Schema.Inputs, b.At), b.Rounded}
}

// cells returns the columns under boundHeader, for a greatest value or a least one.
func (b boundResult) cells(greatest bool) []string {
	proved := "≥ " + numeral.Outward(float64(b.Proved), -1)
	if greatest {
		proved = "≤ " + numeral.Outward(float64(b.Proved), 1)
	}
	return []string{numeral.Plain(float64(b.Attained), numeral.ShownDigits), proved, b.At.String()}
}

var boundHeader = []string{"attained", "proved", "at"}

// proofScope is what every proof's JSON says about itself.
type proofScope struct {
	Model          string      `json:"model"`
	Box            namedValues `json:"box,omitempty"`
	BoxMissing     namedValues `json:"box_missing,omitempty"` // "maybe" or "always", for flagged numbers
	Where          []string    `json:"where,omitempty"`
	CoversMissing  bool        `json:"covers_missing"`
	CoversRounding bool        `json:"covers_rounding"`
	Complete       bool        `json:"complete"`
	Cells          int64       `json:"cells"`
	Certified      bool        `json:"certified,omitempty"`
}

func newProofScope(r prove.Report) proofScope {
	scope := proofScope{Model: r.Model, Where: wording.Conditions(r), CoversMissing: r.CoversMissing, Complete: r.Complete, Cells: r.Cells}
	scope.Certified = r.Certified
	absences := map[plica.Absence]string{plica.MaybeMissing: "maybe", plica.AlwaysMissing: "always"}
	for i, side := range r.Box {
		in := r.Schema.Inputs[i]
		scope.Box = append(scope.Box, namedValue{in.Name, sideValue(in, side)})
		if side.Missing != plica.NeverMissing {
			scope.BoxMissing = append(scope.BoxMissing, namedValue{in.Name, absences[side.Missing]})
		}
	}
	return scope
}

// sideValue is a number's two ends, or a category's levels with null for a missing one.
func sideValue(in plica.Input, side plica.Side) any {
	if in.Levels == nil {
		lo, hi := notation.Ends(side)
		return []number{number(lo), number(hi)}
	}
	var levels []any
	for _, level := range levelsOf(in, side) {
		if level == plica.MissingLevel {
			levels = append(levels, nil)
		} else {
			levels = append(levels, in.Levels[level])
		}
	}
	return levels
}

func levelsOf(in plica.Input, side plica.Side) (levels []int) {
	if len(side.Levels) > 0 {
		return side.Levels
	}
	for level := range in.Levels {
		levels = append(levels, level)
	}
	return append(levels, plica.MissingLevel)
}

func sideText(in plica.Input, side plica.Side) string {
	if in.Levels == nil {
		return notation.FormatNumbers(side)
	}
	var names []string
	for _, level := range levelsOf(in, side) {
		names = append(names, notation.LevelName(in, level))
	}
	return "{" + displayNames(names) + "}"
}

// printScope says in words what a result covers.
func (a *app) printScope(r prove.Report) {
	var sides []string
	for i, side := range r.Box {
		in := r.Schema.Inputs[i]
		sides = append(sides, displayName(in.Name)+"="+sideText(in, side))
	}
	a.printf("\nBox: %s\n", strings.Join(wording.WithoutMiddle(sides, mostShownInputs, "…"), ", "))
	for _, condition := range wording.Conditions(r) {
		a.printf("Where: %s\n", displayName(condition))
	}
	for _, sentence := range wording.Uncovered(r) {
		a.printf("%s\n", sentence)
	}
}

// proofStatus warns of a partial result, and returns the exit status.
func (a *app) proofStatus(r prove.Report, verdict prove.Verdict) error {
	return a.searchStatus(r, verdict, "a smaller box")
}

// boundStatus is proofStatus for a search that ends at a gap.
func (a *app) boundStatus(r prove.Report) error {
	return a.searchStatus(r, prove.Unknown, "a smaller --box, a wider --gap")
}

func (a *app) searchStatus(r prove.Report, verdict prove.Verdict, remedies string) error {
	a.tellOfCertificate(r)
	switch {
	case verdict == prove.Refuted:
		return errRefuted
	case r.Complete:
		return nil
	}
	a.warn("partial result: %s", wording.Unfinished(r))
	if r.Interrupted {
		a.note("To finish sooner, try %s or a smaller model (fit --hidden).", remedies)
	}
	return errUndecided
}

func (a *app) tellOfCertificate(r prove.Report) {
	if r.Certified {
		a.wrote(a.certificate)
	}
	switch {
	case r.CertificateNote == "":
	case r.Certified:
		a.warn("the certificate is written, but %s", r.CertificateNote)
	default:
		a.warn("no certificate is written: %s", r.CertificateNote)
	}
}
