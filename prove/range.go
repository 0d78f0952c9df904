package prove

import (
	"context"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/rounding"
)

// RangeResult is what [Range] finds.
type RangeResult struct {
	Report
	Outputs []Extent
	// Rounding, if [Options.Rounding] is set, bounds how far the exported C can be from each output.
	// The Proved ends include it, on top of the gap. It is infinite if float32 may overflow.
	Rounding []float64
}

// Range bounds each output's least and greatest value on a box. Here and throughout the package,
// a nil box is the model's own.
//
// A side that is narrower than one float64 is rounded outward, as the result's Box shows.
// An output that is shown to be unbounded has an infinite Proved in a result that is Complete.
func Range(ctx context.Context, model *plica.Model, box plica.Box, options *Options) (*RangeResult, error) {
	p, err := newPlan(rangeCommand, model, roundedOutward(box), options)
	if err != nil {
		return nil, err
	}
	if p.question["rounding"] = p.Rounding; p.Rounding {
		analysis, err := rounding.New(model)
		if err != nil {
			return nil, err
		}
		p.start.Setup.Rounding = analysis.Refine(ctx, p.start.Setup.Report.Box)
	}
	s := p.newSpace()
	w := s.wire(model)
	for _, output := range w.outputs() {
		first := p.addExtent()
		graphs := map[int]*bound.Graph{} // The two ends nearly always share theirs.
		for k, direction := range []float64{-1, 1} {
			outer, sign, inner := w.Peel(w.Sum(0, times(direction, output)), false)
			if graphs[inner] == nil {
				graphs[inner] = w.Graph(inner)
			}
			p.addValues(graphs[inner], s, goal{target: first + k, outputs: []int{0}, sign: sign, outer: outer})
		}
	}
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	return f.rangeResult(), nil
}

// roundedOutward gives each side that holds only one float64 the ends that a proof has to cover.
// Otherwise no row could attain an extreme that lies beside that float.
func roundedOutward(box plica.Box) plica.Box {
	box = slices.Clone(box)
	for i := range box {
		if side := &box[i]; side.Min == side.Max {
			side.Min, side.Max = side.Outer()
			side.WidenMin, side.WidenMax = false, false
		}
	}
	return box
}

func (f findings) rangeResult() *RangeResult {
	r := &RangeResult{Report: f.Report, Rounding: f.Rounding}
	for first := 0; first < len(f.targets); first += 2 {
		r.Outputs = append(r.Outputs, f.extent(first))
	}
	for k, rounding := range r.Rounding {
		out := &r.Outputs[k]
		out.Min.Proved, out.Max.Proved = interval.AddDown(out.Min.Proved, -rounding), interval.AddUp(out.Max.Proved, rounding)
	}
	return r
}
