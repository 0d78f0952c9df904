package prove

import (
	"context"
	"slices"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
)

// DifferenceAs is Difference for the simplified model as it was read back from a file, whose format
// may have rounded its weights again. It takes at most a few seconds, and is sound if it is stopped.
func (r *SimplifyResult) DifferenceAs(ctx context.Context, saved *plica.Model) (float64, error) {
	const (
		patience = 3 * time.Second
		slack    = 10 // The bound may be this many times the rounding that is seen.
	)
	if saved.Hash() == r.Simplified.Hash() {
		return r.Difference, nil
	}
	aligned, err := plica.Align(r.Simplified, saved)
	if err != nil {
		return 0, err
	}
	// A fill that was rounded makes a missing number a case of its own.
	box := slices.Clone(r.Box)
	for i, side := range aligned.First.Box() {
		if box[i].Missing == plica.NeverMissing {
			box[i].Missing = side.Missing
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	rounding, err := Diff(ctx, r.Simplified, saved, box, &Options{GapShare: slack})
	if err != nil {
		return 0, err
	}
	return interval.AddUp(r.Difference, rounding.Difference.Proved), nil
}

// DifferenceInC is Difference for the simplified model's exported C, which computes in float32.
func (r *SimplifyResult) DifferenceInC(ctx context.Context) (float64, error) {
	rounding, err := Rounding(ctx, r.Simplified, r.Box, nil)
	if err != nil {
		return 0, err
	}
	return interval.AddUp(r.Difference, slices.Max(rounding.Outputs)), nil
}
