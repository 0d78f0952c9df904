package figure

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/region"
)

// MostRegions is the most that one figure draws.
const MostRegions = 500_000

// ErrTooManyRegions is the error for more than [MostRegions].
var ErrTooManyRegions = fmt.Errorf("there are more than %s regions, too many to draw: take a smaller box",
	numeral.Count(strconv.Itoa(MostRegions)))

// RegionPlan chooses among the figures of a slice. Its zero value gives the usual one.
type RegionPlan struct {
	Panels   bool // on a line, also draw each unit
	Coloring Coloring
	Boundary bool // on a plane, draw where the greatest output changes
	Search   *region.Options

	// These are searched for unless they are given.
	Pieces   []region.Piece
	Decision *region.Decision
}

// Classifies reports whether a model's outputs stand for classes.
func Classifies(model *plica.Model) bool {
	return model.Schema().Classes != nil || model.Logits() != model
}

// Regions searches a line or a plane, and draws it.
func Regions(ctx context.Context, view RegionView, plan RegionPlan) (*Figure, error) {
	if len(view.Domain.Axes()) == 1 {
		return plan.line(ctx, view)
	}
	regions, err := AllRegions(ctx, view.Domain, plan.Search)
	if err != nil {
		return nil, err
	}
	coloring := ByOutput
	if plan.Boundary && view.Output < 0 {
		coloring = ByClass
	}
	if plan.Boundary && plan.Decision == nil {
		if plan.Decision, err = view.Domain.Decision(ctx, plan.Search); err != nil {
			return nil, err
		}
	}
	return RegionMap(view, regions, plan.Decision, cmp.Or(plan.Coloring, coloring)), nil
}

func (p RegionPlan) line(ctx context.Context, view RegionView) (_ *Figure, err error) {
	if p.Pieces == nil {
		if p.Pieces, err = view.Domain.Pieces(ctx, p.Search); err != nil {
			return nil, err
		}
	}
	if len(p.Pieces) > MostRegions {
		return nil, ErrTooManyRegions
	}
	if !p.Panels {
		return RegionCurve(view, p.Pieces), nil
	}
	regions, err := AllRegions(ctx, view.Domain, p.Search)
	if err != nil {
		return nil, err
	}
	return UnitPanels(view, p.Pieces, regions)
}

// AllRegions collects a domain's regions to draw them.
func AllRegions(ctx context.Context, domain *region.Domain, options *region.Options) (regions []region.Region, _ error) {
	for cell, err := range domain.Regions(ctx, options) {
		if err != nil {
			return nil, err
		}
		if len(regions) == MostRegions {
			return nil, ErrTooManyRegions
		}
		cell.Pattern = "" // No figure shows it, and it may be most of a region's bytes.
		regions = append(regions, cell)
	}
	return regions, nil
}

// PinNote shortens the pins of a slice to a [RegionView]'s Note.
func PinNote(pins []string) string {
	const mostPins = 4
	var labels []string
	for _, pin := range pins {
		labels = append(labels, Label(pin))
	}
	if len(labels) > mostPins {
		return fmt.Sprintf("%s and %d more pinned", strings.Join(labels[:mostPins-1], ", "), len(labels)-mostPins+1)
	}
	return strings.Join(labels, ", ")
}
