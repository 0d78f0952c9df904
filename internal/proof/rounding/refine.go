package rounding

import (
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica"
)

// Refine's budget counts weights visited, so that its answer is the same on every machine.
const (
	refineWork = 1 << 22
	mostParts  = 1024
)

// part is a piece of the box.
type part struct {
	box    plica.Box
	bounds []float64
	cuts   int
}

// Refine is [Analysis.Bound] on a box that it cuts up where the bound is worst, for a fraction of a
// second. If the context ends first, the bound is sound and less tight.
func (a *Analysis) Refine(ctx context.Context, box plica.Box) []float64 {
	whole := a.Bound(box)
	parts := []part{{box: box, bounds: whole}}
	badness := func(p part) (worst float64) {
		for i, bound := range p.bounds {
			if math.IsInf(bound, 1) {
				return bound
			}
			if bound > 0 {
				worst = max(worst, bound/whole[i])
			}
		}
		return worst
	}
	passWork := int64(a.weights)
	if a.tracesBack() {
		passWork += passWork * int64(a.outputs()) / 4
	}
	for int64(len(parts)) < min(mostParts, refineWork/(2*passWork)) && ctx.Err() == nil {
		worst := 0
		for k := range parts {
			if badness(parts[k]) > badness(parts[worst]) {
				worst = k
			}
		}
		halves := a.cut(parts[worst])
		if halves == nil {
			break
		}
		parts = append(slices.Delete(parts, worst, worst+1), halves...)
	}
	bounds := make([]float64, len(whole))
	for _, p := range parts {
		for i, bound := range p.bounds {
			bounds[i] = max(bounds[i], bound)
		}
	}
	return bounds
}

// cut halves the next side in turn that can be halved, or returns nil.
func (a *Analysis) cut(p part) []part {
	for range p.box {
		i := p.cuts % len(p.box)
		p.cuts++
		var halves []part
		for _, side := range halve(p.box[i], a.inputs[i]) {
			half := part{box: slices.Clone(p.box), cuts: p.cuts}
			half.box[i] = side
			half.bounds = a.Bound(half.box)
			for k, bound := range p.bounds {
				half.bounds[k] = min(half.bounds[k], bound)
			}
			halves = append(halves, half)
		}
		if halves != nil {
			return halves
		}
	}
	return nil
}

func halve(side plica.Side, in plica.Input) []plica.Side {
	levels := len(in.Levels)
	if levels == 0 {
		middle := side.Min/2 + side.Max/2
		if !(side.Min < middle && middle < side.Max) {
			return nil
		}
		if side.Missing == plica.MaybeMissing {
			side.Missing = plica.NeverMissing
			return []plica.Side{side, in.Pin(math.NaN())}
		}
		return []plica.Side{{Min: side.Min, Max: middle, WidenMin: side.WidenMin}, {Min: middle, Max: side.Max, WidenMax: side.WidenMax}}
	}
	if len(side.Levels) == 0 {
		side.Levels = nil
		for level := plica.MissingLevel; level < levels; level++ {
			side.Levels = append(side.Levels, level)
		}
	}
	if half := len(side.Levels) / 2; half > 0 {
		return []plica.Side{{Levels: side.Levels[:half]}, {Levels: side.Levels[half:]}}
	}
	return nil
}
