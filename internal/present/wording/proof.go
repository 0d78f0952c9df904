package wording

import (
	"fmt"
	"slices"

	"github.com/plica-nn/plica/prove"
)

// RoundedWitness is said of a [prove.Witness] that is Rounded.
const RoundedWitness = "the counterexample was confirmed at a point that is no float64; the nearest one is shown"

// Trend says what was found of a trend, in words that may follow its verdict.
func Trend(r *prove.MonotoneResult) string {
	output := Name(r.Schema.Outputs[r.Trend.Output].Name)
	input := Name(r.Schema.Inputs[r.Trend.Input].Name)
	against := "falls"
	if r.Trend.Decreasing {
		against = "rises"
	}
	switch r.Verdict {
	case prove.Proved:
		return fmt.Sprintf("%s never %s as %s rises", output, against, input)
	case prove.Refuted:
		return fmt.Sprintf("%s %s as %s rises", output, against, input)
	}
	return fmt.Sprintf("no rows were found between which %s %s as %s rises, but there may be some", output, against, input)
}

// Unfinished says why a search is not complete.
func Unfinished(r prove.Report) string {
	cause := "rounding or an infinite side keeps the search from going further"
	if r.Interrupted {
		cause = fmt.Sprintf("the search was stopped after %d cells", r.Cells)
	}
	return cause + "; what it says is proved still holds"
}

// Conditions returns a result's conditions as they were written.
func Conditions(r prove.Report) (texts []string) {
	for _, c := range r.Where {
		texts = append(texts, c.Text)
	}
	return slices.Compact(texts)
}

// Uncovered has a sentence for each kind of missing number that a result does not cover.
func Uncovered(r prove.Report) (sentences []string) {
	var filled, flagged, named []string
	for i, side := range r.Box {
		switch in := r.Schema.Inputs[i]; {
		case in.HasFill && slices.ContainsFunc(r.Where, func(c prove.Condition) bool { return c.Names(i) }):
			named = append(named, in.Name)
		case !in.LeavesOutMissing(side):
		case in.Flagged:
			flagged = append(flagged, in.Name)
		default:
			filled = append(filled, in.Name)
		}
	}
	if named != nil {
		sentences = append(sentences, fmt.Sprintf("A missing %s meets no condition on it, so it is not covered.", Names(named)))
	}
	if filled != nil {
		sentences = append(sentences, fmt.Sprintf("A missing %s is filled with a value outside the box, so it is not covered.", Names(filled)))
	}
	if flagged != nil {
		sentences = append(sentences, fmt.Sprintf("A missing %s is not covered; --box NAME=LO:HI,missing would cover it.", Names(flagged)))
	}
	if sentences == nil && !r.CoversMissing {
		sentences = append(sentences, "The two sides treat missing numbers differently, so those are not covered.")
	}
	return sentences
}
