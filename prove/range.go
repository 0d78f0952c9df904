package prove

import (
	"context"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// RangeResult is what [Range] finds.
type RangeResult struct {
	Report
	// Outputs has an entry for each of the places in Of: those that [Options.Of] names, or else all.
	Outputs []Extent
	Of      []int
	// Rounding, if [Options.Rounding] or [Options.Fixed] is set, bounds how far the exported C can be from each output.
	// The Proved ends include it, on top of the gap. It is infinite if float32 may overflow.
	Rounding []float64
	// Fixed is [Options.Fixed].
	Fixed int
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
	if err := p.chooseOutputs(); err != nil {
		return nil, err
	}
	if err := p.checkRows(ctx, model); err != nil {
		return nil, err
	}
	p.question["rounding"] = p.Rounding
	if p.Fixed != 0 {
		p.question["fixed"], p.start.Setup.Fixed = p.Fixed, p.Fixed
	}
	if p.Rounding || p.Fixed != 0 {
		analysis, err := analyseRounding(model, box, p.Fixed)
		if err != nil {
			return nil, err
		}
		p.start.Setup.Rounding = analysis.Refine(ctx, p.start.Setup.Report.Box)
	}
	s := p.newSpace()
	w := p.certifier.wireRange(s, model)
	if err := s.require(w, s.first, p.where); err != nil {
		return nil, err
	}
	outputs := w.outputs()
	for _, output := range p.start.Setup.chosen() {
		first := p.addExtent()
		graphs := map[int]*bound.Graph{} // The two ends nearly always share theirs.
		for k, direction := range []float64{-1, 1} {
			outer, sign, inner := w.Peel(w.Sum(0, times(direction, outputs[output])), false)
			if p.certifier != nil {
				outer, sign, inner = w.peelLink(output, direction)
			}
			if graphs[inner] == nil {
				graphs[inner] = s.graph(w.Builder, inner)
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

func (p *plan) chooseOutputs() error {
	setup := p.start.Setup
	for _, name := range p.Of {
		k, err := setup.Report.Schema.FindOutput(name)
		if err != nil {
			return option.Errorf("Options.Of: %w", err)
		}
		if !slices.Contains(setup.Of, k) {
			setup.Of = append(setup.Of, k)
		}
		p.question["of"] = setup.Of
	}
	return nil
}

// chosen returns the places of the outputs whose ranges are asked for.
func (s *setup) chosen() (places []int) {
	if s.Of != nil {
		return s.Of
	}
	for k := range s.Report.Schema.Outputs {
		places = append(places, k)
	}
	return places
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
	r := &RangeResult{Report: f.Report, Of: f.chosen(), Fixed: f.Fixed}
	if f.Rounding != nil {
		r.Rounding = gather(f.Rounding, r.Of)
	}
	for first := 0; first < len(f.targets); first += 2 {
		r.Outputs = append(r.Outputs, f.extent(first))
	}
	for k, rounding := range r.Rounding {
		out := &r.Outputs[k]
		out.Min.Proved, out.Max.Proved = interval.AddDown(out.Min.Proved, -rounding), interval.AddUp(out.Max.Proved, rounding)
	}
	return r
}
