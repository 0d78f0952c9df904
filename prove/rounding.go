package prove

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/rounding"
	"github.com/plica-nn/plica/internal/proof/search"
	"github.com/plica-nn/plica/internal/quant"
)

// RoundingResult is what [Rounding] finds.
type RoundingResult struct {
	Report
	// Outputs bounds, for each output, how far the exported C can be from the model at any real row
	// of the box. A bound is infinite if the box is, or if float32 may overflow.
	Outputs []float64
}

// Rounding bounds the float32 rounding of the C that package modelfile writes. That C takes missing
// numbers, so the box is widened to hold them: [Report.Box] is the one that is covered.
//
// It takes a fraction of a second, on one thread. If the context ends first, the bounds are sound and
// less tight. Of the options, it reads those for a checkpoint and for shards. Each shard works as long
// as a whole run, so [Merge] gives bounds that are at least as tight.
func Rounding(ctx context.Context, model *plica.Model, box plica.Box, options *Options) (*RoundingResult, error) {
	p, err := newPlan(rounding.Command, model, box, options)
	if err != nil {
		return nil, err
	}
	analysis, err := rounding.New(model)
	if err != nil {
		return nil, err
	}
	report := p.start.Setup.Report
	report.Box, report.CoversMissing = withMissing(report.Schema.Inputs, report.Box), true
	var setup bytes.Buffer
	if err := gob.NewEncoder(&setup).Encode(report); err != nil {
		return nil, err
	}
	refined, err := analysis.Search(ctx, report.Box, rounding.Options{
		Options: search.Options{
			Shard:      search.Shard{Index: p.Shard, Count: p.Shards},
			Checkpoint: p.Checkpoint,
			Every:      p.CheckpointEvery,
		},
		Question: map[string]any{"model": report.Model, "box": spellBox(report.Box)},
		Setup:    setup.Bytes(),
	})
	if err != nil {
		return nil, err
	}
	return roundingResult(report, refined), nil
}

func mergeRounding(whole *search.Record) (Result, error) {
	refined, err := rounding.Merge(whole)
	if err != nil {
		return nil, err
	}
	var report Report
	if err := gob.NewDecoder(bytes.NewReader(refined.Setup)).Decode(&report); err != nil {
		return nil, fmt.Errorf("the parts were written by another version of plica: %w", err)
	}
	return roundingResult(report, refined), nil
}

func roundingResult(report Report, refined rounding.Refined) *RoundingResult {
	report.Complete, report.Interrupted = refined.Complete, !refined.Complete
	report.Cells, report.Part = refined.Parts, refined.Part
	return &RoundingResult{Report: report, Outputs: refined.Bounds}
}

// analyseRounding is about float32 if bits is 0, and otherwise about the integers that are made for a box.
func analyseRounding(model *plica.Model, box plica.Box, bits int) (*rounding.Analysis, error) {
	if bits == 0 {
		return rounding.New(model)
	}
	if box == nil {
		box = model.Box()
	}
	boxed, err := plica.WithBox(model, box)
	if err != nil {
		return nil, err
	}
	program, err := quant.Design(boxed, bits)
	if err != nil {
		return nil, err
	}
	return program.Analysis(), nil
}

// withMissing widens a box to hold every missing number that has a fill.
func withMissing(inputs []plica.Input, box plica.Box) plica.Box {
	box = slices.Clone(box)
	for i, in := range inputs {
		switch side := &box[i]; {
		case !in.LeavesOutMissing(*side):
		case in.Flagged:
			side.Missing = plica.MaybeMissing
		case in.Fill < side.Min:
			side.Min, side.WidenMin = in.Fill, false
		default:
			side.Max, side.WidenMax = in.Fill, false
		}
	}
	return box
}
