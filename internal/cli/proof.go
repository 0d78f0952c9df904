package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/search"
	"github.com/plica-nn/plica/prove"
)

// proofFlags is what the commands that prove have in common.
type proofFlags struct {
	models modelFlags
	boxes  boxFlags
	limits limitFlags
	search searchFlags
	gap    gapFlag
	logits bool

	certificate string

	tables dataFlags
	where  []string
	data   string
	near   [][]float64 // the rows of --data
}

func (f *proofFlags) register(cmd *cobra.Command) {
	f.models.register(cmd)
	f.boxes.register(cmd)
	f.tables.register(cmd)
	f.boxes.data = &f.tables
	f.limits.register(cmd)
	f.search.register(cmd)
	cmd.Flags().BoolVar(&f.logits, "logits", false, "leave out the final sigmoid or softmax")
}

func (f *proofFlags) registerWithGap(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().Var(&f.gap, "gap", "stop once proved and attained are this close: 1e-6, or 1% of the values' span (default: a millionth of it)")
}

func registerCertificate(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "certificate", "", "also write the proof to `FILE`, for 'plica check'")
}

func (f *proofFlags) registerWhere(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.where, "where", nil,
		"only rows that meet a linear `CONDITION` on inputs and outputs, such as 'y <= 2*x + 1'; may be repeated")
}

func (f *proofFlags) registerData(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.data, "data", "", "prefer a counterexample near the rows of this `TABLE` (default: the table of --box)")
}

// readNear reads the rows near which to look for a counterexample, after the box.
func (f *proofFlags) readNear(model *plica.Model) (err error) {
	f.near = f.boxes.rows
	if f.data != "" {
		_, f.near, err = f.tables.readRows(f.boxes.cmd, f.data, model)
	}
	return err
}

func (f *proofFlags) load(path string) (*plica.Model, error) {
	model, err := f.models.load(path)
	if err == nil && f.logits {
		model = model.Logits()
	}
	return model, err
}

func (f *proofFlags) loadWithBox(path string) (*plica.Model, plica.Box, error) {
	model, err := f.load(path)
	if err != nil {
		return nil, nil, err
	}
	box, err := f.boxFor(model)
	return model, box, err
}

func (f *proofFlags) boxFor(model *plica.Model) (plica.Box, error) {
	box, err := f.boxes.box(model)
	if err != nil {
		return nil, err
	}
	return box, f.readNear(model)
}

// runProof runs a search under the flags' limits, with a progress bar.
func runProof[R prove.Result](a *app, cmd *cobra.Command, f *proofFlags, run func(context.Context, *prove.Options) (R, error)) (R, error) {
	ctx, cancel, err := f.limits.start(cmd)
	if err != nil {
		var none R
		return none, err
	}
	defer cancel()
	options := &prove.Options{
		Gap: f.gap.absolute, GapShare: f.gap.share, Threads: f.limits.threads, Where: f.where, Rows: f.near,
		Certificate: f.certificate,
		Shard:       f.search.shard.Index, Shards: f.search.shard.Count,
		Checkpoint: f.search.checkpoint, CheckpointEvery: time.Duration(f.search.every),
	}
	bar := a.progress()
	defer bar.clear()
	if bar != nil {
		options.Progress = func(p prove.Progress) {
			if p.Gap > 0 {
				bar.update(p.Done, "%d cells, gap %.3g; Ctrl-C reports the bounds so far", p.Cells, p.Gap)
			} else {
				bar.update(p.Done, "%d cells", p.Cells)
			}
		}
	}
	return run(ctx, options)
}

// reportProof prints a result, or in a shard its record, and returns the exit status.
func (a *app) reportProof(result prove.Result, err error) error {
	if err != nil {
		return err
	}
	show := func(report prove.Report, whole func() error) error {
		if report.Part != nil {
			return a.reportShard(report.Part, nil)
		}
		return whole()
	}
	switch r := result.(type) {
	case *prove.RangeResult:
		return show(r.Report, func() error { return a.reportRange(r) })
	case *prove.LipschitzResult:
		return show(r.Report, func() error { return a.reportLipschitz(r) })
	case *prove.MonotoneResult:
		return show(r.Report, func() error { return a.reportMonotone(r) })
	case *prove.DiffResult:
		return show(r.Report, func() error { return a.reportDiff(r) })
	case *prove.VerifyResult:
		return show(r.Report, func() error { return a.reportVerify(r) })
	}
	return fmt.Errorf("cannot print a %T", result)
}

func (a *app) reportMergedProof(whole *search.Record) error {
	return a.reportProof(prove.Merge(whole.Bytes()))
}

// gapFlag is an absolute figure, or a percentage.
type gapFlag struct {
	text            string
	absolute, share float64
}

func (g *gapFlag) Set(text string) error {
	figure, isShare := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(figure), 64)
	if err != nil || !(value >= 0) || math.IsInf(value, 0) {
		return errors.New("expected a figure such as 1e-6, or a share such as 1%")
	}
	if *g = (gapFlag{text: text}); isShare && value/100 > 0 {
		g.share = value / 100
	} else {
		g.absolute = max(value, math.SmallestNonzeroFloat64) // To the library, 0 means the default.
	}
	return nil
}

func (g *gapFlag) String() string { return g.text }

func (*gapFlag) Type() string { return "GAP" }
