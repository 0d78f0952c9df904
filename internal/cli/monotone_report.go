package cli

import (
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/prove"
)

// trendResult is one trend's. Only Verdict is set in a result of several.
type trendResult struct {
	Verdict    string         `json:"verdict"`
	Output     string         `json:"output,omitempty"`
	Input      string         `json:"input,omitempty"`
	Direction  string         `json:"direction,omitempty"`
	Everywhere bool           `json:"everywhere,omitempty"`
	From       *witnessResult `json:"from,omitempty"`
	To         *witnessResult `json:"to,omitempty"`
}

func newTrendResult(r *prove.MonotoneResult) trendResult {
	wanted := r.Trend.Requirement(r.Schema)
	return trendResult{
		Verdict: r.Verdict.String(), Output: wanted.Output, Input: wanted.Inputs[0], Direction: string(wanted.Kind),
		Everywhere: r.Everywhere, From: newWitnessResult(r.Schema, r.From), To: newWitnessResult(r.Schema, r.To),
	}
}

// reportMonotone is for merged shards, which know no more of their model than its schema.
func (a *app) reportMonotone(r *prove.MonotoneResult) error {
	return a.reportTrends(&prove.TrendsResult{Report: r.Report, Verdict: r.Verdict, Trends: []*prove.MonotoneResult{r}}, nil)
}

func (a *app) reportTrends(all *prove.TrendsResult, model *plica.Model) error {
	result := struct {
		trendResult
		Trends []trendResult `json:"trends"`
		Repair []string      `json:"repair,omitempty"` // plica's arguments
		proofScope
	}{trendResult: trendResult{Verdict: all.Verdict.String()}, Repair: repairOf(all, model), proofScope: newProofScope(all.Report)}
	for _, r := range all.Trends {
		result.Trends = append(result.Trends, newTrendResult(r))
	}
	if len(all.Trends) == 1 {
		result.trendResult = result.Trends[0]
	}
	result.Everywhere = !slices.ContainsFunc(result.Trends, func(t trendResult) bool { return !t.Everywhere })
	result.CoversMissing = result.CoversMissing || result.Everywhere
	if err := a.report(result, func() {
		for i, t := range result.Trends {
			a.printTrend(t, all.Trends[i])
		}
		if result.Everywhere {
			a.printf("\nThe signs of the weights show this for every row: in the box, beyond it, and with missing values.\n")
		} else {
			a.printScope(all.Report)
		}
		if result.Repair != nil {
			a.printf("\nTo build this in, fit again:\n  %s\n", displayName(wording.CommandLine(result.Repair)))
		}
	}); err != nil {
		return err
	}
	for _, r := range all.Trends {
		a.warnIfRounded(r.From)
	}
	return a.proofStatus(all.Report, all.Verdict)
}

func (a *app) printTrend(t trendResult, r *prove.MonotoneResult) {
	a.printf("%s: %s\n", r.Verdict, wording.Trend(r))
	if r.Verdict != prove.Refuted {
		return
	}
	row := func(label string, w *witnessResult) []string {
		value := w.Outputs[min(r.Trend.Output, len(w.Outputs)):min(r.Trend.Output+1, len(w.Outputs))]
		// The input that moves comes first, so that a long row still shows it.
		moved := slices.IndexFunc(w.At, func(v namedValue) bool { return v.name == t.Input })
		at := slices.Concat(w.At[moved:moved+1], w.At[:moved], w.At[moved+1:])
		return []string{"  " + label, value.String(), "at " + at.String()}
	}
	a.printTable([][]string{row("from", t.From), row("to", t.To)})
}

// repairOf returns the fit that builds in the trends of the first output that has an unproved one, beside
// what the model, if there is one, records of that output.
func repairOf(all *prove.TrendsResult, model *plica.Model) []string {
	failed := slices.IndexFunc(all.Trends, func(r *prove.MonotoneResult) bool { return r.Verdict != prove.Proved })
	if failed < 0 {
		return nil
	}
	output := all.Trends[failed].Trend.Output
	var wanted []plica.Requirement
	add := func(r plica.Requirement) {
		clashes := func(other plica.Requirement) bool {
			return r.Kind.IsTrend() && other.Kind.IsTrend() && r.Inputs[0] == other.Inputs[0]
		}
		if r.Output == all.Schema.Outputs[output].Name && !slices.ContainsFunc(wanted, clashes) {
			wanted = append(wanted, r)
		}
	}
	for _, r := range all.Trends {
		add(r.Trend.Requirement(all.Schema))
	}
	if model == nil {
		return wording.Refit(all.Schema, nil, wanted)
	}
	for _, r := range model.Requirements() {
		add(r)
	}
	return wording.Refit(all.Schema, model.Provenance(), wanted)
}
