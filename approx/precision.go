package approx

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/rounding"
)

// errTooFine is for a tolerance that proves too small only during a construction.
var errTooFine = errors.New("the tolerance is below what float64 allows for this function on this box")

var errTooManyUnits = fmt.Errorf("the tolerance needs more than %d units, which is the limit", MaxUnits)

// survey measures how much the function varies, and refuses a tolerance that is lost in its rounding.
func (j *job) survey() error {
	const probes = 256
	seen, blurs := make([]interval.Interval, len(j.outputs)), []float64{0}
	size, sides := 0.0, make([]interval.Interval, len(j.box))
	for k := range probes {
		for i, x := range j.place(scatter(k, len(j.box))) {
			sides[i] = interval.Near(x)
		}
		values, _ := j.program.Enclose(sides)
		for o, value := range values {
			if !value.IsBounded() {
				continue
			}
			if seen[o].IsZero() {
				seen[o] = value
			}
			seen[o], size = seen[o].Hull(value), max(size, value.Mag())
			j.span, blurs = max(j.span, seen[o].Width()), append(blurs, value.Width())
		}
	}
	// An infinite slope at an end blurs a few probes, and leaves no other part of the box harder.
	slices.Sort(blurs)
	least, precision := 16*max(blurs[len(blurs)*3/4], 2*interval.Unit*size), "float64"
	if j.Float32 {
		least, precision = max(least, 0x1p-23*size), "float32"
	}
	switch {
	case size > largest:
		return fmt.Errorf("the formula reaches %.3g on the box, and the limit is %v", size, largest)
	case j.Units == 0 && j.Tolerance < least:
		return fmt.Errorf("the tolerance %v is below what %s allows for this function on this box: it must be well above %.2g", j.Tolerance, precision, least)
	}
	return nil
}

// coverRounding calls build with the tolerance. Under Float32 it adds the rounding of the exported C to
// the bound, and tightens the tolerance until there is room for that.
func (s settings) coverRounding(ctx context.Context, box plica.Box, build func(tol float64) (*Result, error)) (*Result, error) {
	const attempts = 6
	tol := s.Tolerance
	for attempt := 1; ; attempt++ {
		r, err := build(tol)
		if err != nil {
			return nil, err
		}
		built := r.Bound <= tol
		if s.Float32 {
			if r.Rounding, err = roundingBound(ctx, r.Model, box); err != nil {
				return nil, err
			}
			r.Bound = interval.AddUp(r.Bound, r.Rounding)
		}
		r.Complete = r.Bound <= s.Tolerance || s.Units > 0 && ctx.Err() == nil && !math.IsInf(r.Bound, 1)
		if r.Complete || !built || ctx.Err() != nil {
			return r, nil
		}
		if r.Rounding > 0.9*s.Tolerance || attempt == attempts {
			return nil, fmt.Errorf("the tolerance %v is below what float32 allows: the rounding of %d units alone may reach %.2g", s.Tolerance, r.Units, r.Rounding)
		}
		tol = min(0.99*tol, s.Tolerance-1.05*r.Rounding)
	}
}

func roundingBound(ctx context.Context, model *plica.Model, box plica.Box) (float64, error) {
	analysis, err := rounding.New(model)
	if err != nil {
		return 0, fmt.Errorf("the network does not fit in float32: %w", err)
	}
	return slices.Max(analysis.Refine(ctx, box)), nil
}
