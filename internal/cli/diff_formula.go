package cli

import (
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/internal/proof/search"
	"github.com/plica-nn/plica/prove"
)

// diffFormula is diff with a formula in place of the second model. A nil limit asks for no verdict.
func (a *app) diffFormula(cmd *cobra.Command, f *proofFlags, path, text string, limit *float64) error {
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
		Shard: f.search.shard.Index, Shards: f.search.shard.Count,
		Checkpoint: f.search.checkpoint, CheckpointEvery: time.Duration(f.search.every),
		Progress: func(c approx.Certificate) {
			bar.update(c.Attained/max(c.Proved, math.SmallestNonzeroFloat64), "from %.3g to %.3g; Ctrl-C reports the bounds so far", c.Attained, c.Proved)
		},
	})
	bar.clear()
	if err != nil {
		return withRenaming(err)
	}
	return a.reportCertificate(c)
}

func (a *app) reportMergedFormula(whole *search.Record) error {
	c, err := approx.Merge(whole.Bytes())
	if err != nil {
		return err
	}
	return a.reportCertificate(c)
}

// reportCertificate prints a certificate as a difference, or in a shard its record.
func (a *app) reportCertificate(c *approx.Certificate) error {
	a.noteAll(c.Notes)
	for _, warning := range c.Warnings {
		a.warn("%s", warning)
	}
	r := &prove.DiffResult{
		Report: prove.Report{
			Model: c.Model, Schema: c.Schema, Box: c.Box,
			CoversMissing: !slices.ContainsFunc(c.Schema.Inputs, func(in plica.Input) bool { return in.HasFill }),
			Complete:      c.Complete, Interrupted: c.Interrupted, Cells: c.Cells, Part: c.Part,
		},
		Other: c.Formula, Difference: prove.Bound{Proved: c.Proved, Attained: c.Attained, At: c.At}, Output: c.Output, Limit: math.Inf(1),
	}
	if c.Within != nil {
		r.Limit = *c.Within
		if c.Proved <= r.Limit {
			r.Verdict = prove.Proved
		} else if c.Attained > r.Limit {
			r.Verdict = prove.Refuted
		}
	}
	return a.reportProof(r, nil)
}
