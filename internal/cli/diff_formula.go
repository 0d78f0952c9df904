package cli

import (
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/prove"
)

// diffFormula is diff with a formula in place of the second model. A nil limit asks for no verdict.
func (a *app) diffFormula(cmd *cobra.Command, f *proofFlags, path, text string, limit *float64) error {
	if f.search.sharded() || f.search.checkpoint != "" {
		return errors.New("--shard and --checkpoint are for two models, not for --formula")
	}
	model, box, err := f.loadWithBox(path)
	if err != nil {
		return err
	}
	formula, err := approx.Parse(text)
	if err != nil {
		return err
	}
	ctx, cancel, err := f.limits.start(cmd)
	if err != nil {
		return err
	}
	defer cancel()
	bar := a.progress()
	c, err := approx.Certify(ctx, model, formula, box, &approx.CertifyOptions{
		Gap: f.gap.absolute, GapShare: f.gap.share, Within: limit, Threads: f.limits.threads,
		Progress: func(c approx.Certificate) {
			bar.update(c.Attained/max(c.Proved, math.SmallestNonzeroFloat64), "from %.3g to %.3g; Ctrl-C reports the bounds so far", c.Attained, c.Proved)
		},
	})
	bar.clear()
	if err != nil {
		return withRenaming(err)
	}
	a.noteAll(c.Notes)
	for _, warning := range c.Warnings {
		a.warn("%s", warning)
	}
	r := &prove.DiffResult{
		Report: prove.Report{
			Model: model.Hash(), Schema: model.Schema(), Box: c.Box,
			CoversMissing: !slices.ContainsFunc(model.Schema().Inputs, func(in plica.Input) bool { return in.HasFill }),
			Complete:      c.Complete, Interrupted: ctx.Err() != nil, Cells: c.Cells,
		},
		Other: text, Difference: prove.Bound{Proved: c.Proved, Attained: c.Attained, At: c.At}, Output: c.Output, Limit: math.Inf(1),
	}
	if limit != nil {
		if r.Limit = *limit; c.Proved <= *limit {
			r.Verdict = prove.Proved
		} else if c.Attained > *limit {
			r.Verdict = prove.Refuted
		}
	}
	return a.reportDiff(r)
}
