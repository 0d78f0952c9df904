package prove

import (
	"context"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/rounding"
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
// It takes a fraction of a second. If the context ends first, the bounds are sound and less tight.
func Rounding(ctx context.Context, model *plica.Model, box plica.Box) (*RoundingResult, error) {
	p, err := newPlan("rounding", model, box, nil)
	if err != nil {
		return nil, err
	}
	analysis, err := rounding.New(model)
	if err != nil {
		return nil, err
	}
	r := &RoundingResult{Report: p.start.Setup.Report}
	r.Box, r.CoversMissing = withMissing(r.Schema.Inputs, r.Box), true
	r.Outputs = analysis.Refine(ctx, r.Box)
	r.Interrupted = ctx.Err() != nil
	r.Complete = !r.Interrupted
	return r, nil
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
