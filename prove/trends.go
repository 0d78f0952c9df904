package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/plica-nn/plica"
)

// Trend is the claim that an output never falls as a numeric input rises and the others stay,
// or if Decreasing is set that it never rises. Input and Output are places in the model's schema.
type Trend struct {
	Input, Output int
	Decreasing    bool
}

// Requirement returns the trend by the names of a schema, in which its places must exist.
func (t Trend) Requirement(schema plica.Schema) plica.Requirement {
	kind := plica.Increasing
	if t.Decreasing {
		kind = plica.Decreasing
	}
	return plica.Requirement{Kind: kind, Output: schema.Outputs[t.Output].Name, Inputs: []string{schema.Inputs[t.Input].Name}}
}

// RecordedTrends returns the trends among a model's [plica.Model.Requirements], proved or not.
func RecordedTrends(model *plica.Model) []Trend {
	schema := model.Schema()
	var trends []Trend
	for _, r := range model.Requirements() {
		if !r.Kind.IsTrend() {
			continue
		}
		trends = append(trends, Trend{
			Input:      slices.IndexFunc(schema.Inputs, func(in plica.Input) bool { return in.Name == r.Inputs[0] }),
			Output:     slices.Index(schema.OutputNames(), r.Output),
			Decreasing: r.Kind == plica.Decreasing,
		})
	}
	return trends
}

func (t Trend) check(schema plica.Schema, box plica.Box) error {
	switch {
	case t.Input < 0 || t.Input >= len(schema.Inputs):
		return fmt.Errorf("there is no input %d: the model has %d", t.Input, len(schema.Inputs))
	case t.Output < 0 || t.Output >= len(schema.Outputs):
		return fmt.Errorf("there is no output %d: the model has %d", t.Output, len(schema.Outputs))
	case schema.Inputs[t.Input].Levels != nil:
		return fmt.Errorf("%q is a category, so it cannot rise", schema.Inputs[t.Input].Name)
	case box[t.Input].Min == box[t.Input].Max:
		return fmt.Errorf("the box pins %q, so it cannot rise and any trend would hold; give it a range, LO:HI",
			schema.Inputs[t.Input].Name)
	}
	return nil
}

// TrendsResult is what [Trends] finds. Its Report sums up those of the trends.
type TrendsResult struct {
	Report
	// Verdict is Refuted if any trend is, and Proved if all are.
	Verdict Verdict
	Trends  []*MonotoneResult
}

// Trends is [Monotone] for each of several trends. If ctx has a deadline, each search gets an equal
// share of the time that is left. Shards and checkpoints are for one trend at a time.
func Trends(ctx context.Context, model *plica.Model, box plica.Box, trends []Trend, options *Options) (*TrendsResult, error) {
	var certificate string
	if options != nil { // It holds the proof by the weights, which is no search's.
		searching := *options
		certificate, searching.Certificate = options.Certificate, ""
		options = &searching
	}
	p, err := newPlan(monotoneCommand, model, box, options)
	switch {
	case err != nil:
		return nil, err
	case len(trends) == 0:
		return nil, errors.New("there is no trend to prove")
	case len(trends) > 1 && (p.Shards > 0 || p.Checkpoint != ""):
		return nil, fmt.Errorf("a shard or a checkpoint holds the search of one trend, not of %d", len(trends))
	}
	all := &TrendsResult{Report: p.start.Setup.Report, Verdict: Proved}
	var wanted []plica.Requirement
	for _, trend := range trends {
		if err := trend.check(all.Schema, all.Box); err != nil {
			return nil, err
		}
		wanted = append(wanted, trend.Requirement(all.Schema))
	}
	everywhere := model.Meets(wanted...)
	if certificate != "" {
		if slices.Contains(everywhere, false) {
			return nil, uncertifiable("a trend has a certificate only if the signs of the weights show it, as after a fit with that trend")
		}
		if err := CertifyRequirements(certificate, model, wanted...); err != nil {
			return nil, err
		}
		all.Certified = true
	}
	searches := len(slices.DeleteFunc(slices.Clone(everywhere), func(proved bool) bool { return proved }))
	for i, trend := range trends {
		share, cancel := shareOfTime(ctx, searches)
		r, err := monotone(share, model, box, trend, everywhere[i], options)
		cancel()
		if err != nil {
			return nil, err
		}
		if !everywhere[i] {
			searches--
		}
		all.add(r)
	}
	return all, nil
}

func shareOfTime(ctx context.Context, searches int) (context.Context, context.CancelFunc) {
	deadline, has := ctx.Deadline()
	if !has || searches <= 1 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(searches))
}

func (all *TrendsResult) add(r *MonotoneResult) {
	all.Trends = append(all.Trends, r)
	all.Cells += r.Cells
	all.Part = r.Part
	if all.Verdict != Refuted && r.Verdict != Proved {
		all.Verdict = r.Verdict
	}
	all.Complete = all.Verdict != Unknown
	all.Interrupted = !all.Complete && (all.Interrupted || r.Interrupted)
}
