package cli

// This file presents a model's requirements, for show, export and the commands that make one model from others.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/modelfile"
)

// requirementResult is a recorded requirement, and whether the weights have just been shown to meet it.
type requirementResult struct {
	Requirement plica.Requirement `json:"requirement"`
	Text        string            `json:"text"`
	Proved      bool              `json:"proved"`
	// Exact and Slack are for an export's own arithmetic, which may miss the requirement by Slack in the box.
	Exact bool    `json:"exact,omitempty"`
	Slack *number `json:"slack,omitempty"`
}

func proveRecorded(model *plica.Model) (results []requirementResult) {
	recorded := model.Requirements()
	for i, proved := range model.Meets(recorded...) {
		results = append(results, requirementResult{Requirement: recorded[i], Text: wording.Requirement(recorded[i]), Proved: proved})
	}
	return results
}

const notProved = "NOT proved: the weights do not show it"

func (a *app) printRequirements(results []requirementResult) {
	if len(results) > 0 {
		a.printf("\n")
		a.printTable(requirementRows(results))
	}
}

func requirementRows(results []requirementResult) [][]string {
	rows := [][]string{{"requirement", "on every row"}}
	for _, r := range results {
		status := notProved
		if r.Proved {
			status = "proved"
		}
		rows = append(rows, []string{r.Text, status})
	}
	return rows
}

// proveSaved is proveRecorded for the weights as a file holds them, which may have been rounded.
func proveSaved(path string, model *plica.Model) ([]requirementResult, error) {
	if model.Requirements() == nil || !hasExtension(path, ".onnx", ".safetensors") {
		return proveRecorded(model), nil
	}
	saved, err := modelfile.Load(path, nil)
	if err != nil {
		return nil, err
	}
	return proveRecorded(saved), nil
}

// exportedRequirements says what is left of each requirement in a file that has been written.
// The bounds are those on the rounding of C, if there are any.
func exportedRequirements(path string, model *plica.Model, integers *fixed.Program, bounds []roundingBound) ([]requirementResult, error) {
	results, err := proveSaved(path, model)
	if err != nil || !hasExtension(path, ".c", ".go") {
		return results, err
	}
	for i := range results {
		r := &results[i]
		r.Exact = r.Proved && model.SurvivesRounding(r.Requirement)
		if integers != nil {
			r.Exact = r.Proved && integers.Keeps(r.Requirement)
		}
		at := slices.IndexFunc(bounds, func(b roundingBound) bool { return b.Name == r.Requirement.Output })
		if !r.Proved || r.Exact || at < 0 {
			continue
		}
		r.Slack = new(bounds[at].Bound)
		if r.Requirement.Kind != plica.OutputRange { // The others compare values, and each may be off.
			r.Slack = new(number(interval.MulUp(2, float64(bounds[at].Bound))))
		}
	}
	return results, nil
}

func (a *app) printExportedRequirements(path string, results []requirementResult) {
	rows := [][]string{{"requirement", "in " + filepath.Base(path)}}
	for _, r := range results {
		status := "proved of its weights; rounding in a program that runs them is not covered"
		switch {
		case !r.Proved:
			status = notProved
		case r.Exact:
			status = "holds exactly, rounding included"
		case r.Slack != nil && strings.HasPrefix(atMost(float64(*r.Slack)), "at most"):
			status = fmt.Sprintf("rounding may miss it by %s in the box", atMost(float64(*r.Slack)))
		}
		rows = append(rows, []string{r.Text, status})
	}
	if len(results) > 0 {
		a.printf("\n")
		a.printTable(rows)
	}
}

func (a *app) warnOfDropped(dropped []plica.Requirement) {
	for _, r := range dropped {
		a.warn("the result is not proved to keep the requirement that %s, and so does not record it", wording.Requirement(r))
	}
}
