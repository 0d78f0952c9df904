package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/region"
)

// checkViews refuses a figure or a boundary that the slice cannot give, before any search.
func (r *regionsRun) checkViews() error {
	axes := r.slice.domain.Axes()
	_, err := r.drawnOutput()
	hint := "pin fewer"
	if len(axes) > 2 {
		hint = fmt.Sprintf("choose them, as in --vary %s,%s", axes[0].Name, axes[1].Name)
	}
	switch {
	case r.boundary != "" && len(axes) != 2:
		return fmt.Errorf("--boundary needs two free inputs, not %d", len(axes))
	case r.boundary != "" && slices.ContainsFunc(axes, isUnbounded):
		return errors.New("--boundary needs a bounded box")
	case r.output == "" || r.bounds:
	case len(axes) == 0 || len(axes) > 2:
		return fmt.Errorf("a figure shows one or two free inputs, not %d: %s", len(axes), hint)
	case r.panels && len(axes) != 1:
		return fmt.Errorf("--panels needs one free input: choose it, as in --vary %s", axes[0].Name)
	case r.color != "" && len(axes) != 2:
		return errors.New("--color is for a plane, and only one input is free")
	}
	return err
}

func isUnbounded(axis region.Axis) bool { return math.IsInf(axis.Min, 0) || math.IsInf(axis.Max, 0) }

func (r *regionsRun) draw(ctx context.Context, result *regionsResult, decision *region.Decision) (err error) {
	var picture *figure.Figure
	switch {
	case r.bounds:
		widths := hiddenWidths(r.slice.model.Network())
		picture, err = figure.RegionBounds(len(result.Axes), slices.Max(widths), len(widths), result.Regions)
	case result.Regions > figure.MostRegions:
		err = figure.ErrTooManyRegions
	default:
		picture, err = r.drawRegions(ctx, result.pieces, decision)
	}
	if err != nil {
		return err
	}
	return r.saveFigure(r.output, picture)
}

// hiddenWidths has at least one entry.
func hiddenWidths(net *plica.Network) []int { return net.Architecture()[1:max(2, net.Depth())] }

func (r *regionsRun) drawRegions(ctx context.Context, pieces []region.Piece, decision *region.Decision) (*figure.Figure, error) {
	if slices.ContainsFunc(r.slice.domain.Axes(), isUnbounded) {
		if err := r.frameRegions(ctx); err != nil {
			return nil, err
		}
		pieces = nil
	}
	return figure.Regions(ctx, r.regionView(), figure.RegionPlan{
		Panels: r.panels, Coloring: figure.Coloring(r.color), Boundary: r.showsClasses(),
		Search: &r.options, Pieces: pieces, Decision: decision,
	})
}

// frameRegions narrows an unbounded slice to a window that shows some of every region.
func (r *regionsRun) frameRegions(ctx context.Context) error {
	regions, err := figure.AllRegions(ctx, r.slice.domain, &r.options)
	if err != nil {
		return err
	}
	var points [][]float64
	for _, cell := range regions {
		finite := slices.DeleteFunc(cell.Vertices, func(v []float64) bool { return math.IsInf(v[0], 0) })
		if points = append(points, finite...); len(finite) == 0 {
			points = append(points, cell.Inside)
		}
	}
	var window []string
	for k, axis := range r.slice.domain.Axes() {
		lo, hi := points[0][k], points[0][k]
		for _, point := range points {
			lo, hi = min(lo, point[k]), max(hi, point[k])
		}
		margin := cmp.Or((hi-lo)/2, max(1, math.Abs(lo)/2))
		if math.IsInf(axis.Min, 0) {
			axis.Min = lo - margin
		}
		if math.IsInf(axis.Max, 0) {
			axis.Max = hi + margin
		}
		r.slice.narrow(k, axis.Min, axis.Max)
		window = append(window, fmt.Sprintf("%s=%s:%s", displayName(axis.Name), formatDigits(axis.Min, 4), formatDigits(axis.Max, 4)))
	}
	r.note("The figure spans %s, to show some of every region. A narrower --box shows the small ones.", strings.Join(window, ", "))
	return r.slice.compile()
}

func (r *regionsRun) regionView() figure.RegionView {
	s := &r.slice
	view := figure.RegionView{Model: s.model, Domain: s.domain, Note: figure.PinNote(s.pins()), Targets: s.targets}
	view.Output, _ = r.drawnOutput() // checkViews has seen to the error.
	for _, row := range s.rows {
		view.Data = append(view.Data, s.domain.Project(row))
	}
	if s.through != nil {
		view.Marks = [][]float64{{0, 0}, {1, 0}, {0, 1}}[:len(s.through)]
	} else if row, err := notation.ParseRow(s.model.Schema().Inputs, r.at); err == nil && r.at != nil {
		view.Marks = [][]float64{s.domain.Project(row)}
	}
	return view
}
