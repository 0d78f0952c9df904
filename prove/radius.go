package prove

// This file turns radii into the box around a row.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/option"
)

// neighbourhood is how far each input may move from a row.
type neighbourhood struct {
	inputs []plica.Input
	radii  []*big.Rat
	norm   Norm
	limits plica.Box // nil if there are none
}

func newNeighbourhood(model *plica.Model, o *RobustOptions) (*neighbourhood, error) {
	if model == nil {
		return nil, errors.New("there is no model")
	}
	if o == nil || o.Radius == "" && len(o.Radii) == 0 {
		return nil, option.Errorf("say how far the inputs may move, with RobustOptions.Radius")
	}
	if o.Box != nil {
		if err := o.Box.Check(model); err != nil {
			return nil, err
		}
	}
	n := &neighbourhood{inputs: model.Schema().Inputs, limits: o.Box}
	var err error
	if n.norm, err = ParseNorm(cmp.Or(o.Norm, "inf")); err != nil {
		return nil, option.Errorf("RobustOptions.Norm %w", err)
	}
	unused := maps.Clone(o.Radii)
	for _, in := range n.inputs {
		text, named := o.Radii[in.Name]
		spelling := in.Name + "=" + text
		delete(unused, in.Name)
		if !named && (in.Levels != nil || o.Radius == "") {
			n.radii = append(n.radii, new(big.Rat))
			continue
		}
		if !named {
			text, spelling = o.Radius, o.Radius
		}
		radius, err := parseRadius(in, text)
		if err != nil {
			return nil, option.Errorf("RobustOptions.Radius=%s: %w", spelling, err)
		}
		n.radii = append(n.radii, radius)
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("there is a radius for %q, but the model has no such input", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return n, nil
}

// parseRadius reads a decimal exactly, so that a proof covers all of it and a witness stays within.
func parseRadius(in plica.Input, text string) (*big.Rat, error) {
	figure, isShare := strings.CutSuffix(strings.TrimSpace(text), "%")
	nearest, err := strconv.ParseFloat(figure, 64)
	radius := new(big.Rat)
	if err == nil && nearest != 0 {
		radius, _ = radius.SetString(figure)
	}
	digits, _, _ := strings.Cut(strings.ToLower(figure), "e")
	switch {
	case err != nil || radius == nil || nearest < 0:
		return nil, errors.New("expected a number of at least 0, or a share such as 1%")
	case nearest == 0 && strings.ContainsAny(digits, "123456789"):
		return nil, errors.New("it is above 0, but too small for float64")
	case in.Levels != nil:
		return nil, fmt.Errorf("%q is a category, and stays as it is in each row", in.Name)
	case isShare && !in.HasRange:
		return nil, fmt.Errorf("the model records no range for %q, so give a number in place of a share", in.Name)
	case isShare:
		span := new(big.Rat).SetFloat64(in.Max)
		span.Sub(span, new(big.Rat).SetFloat64(in.Min))
		radius.Mul(radius, span).Quo(radius, big.NewRat(100, 1))
	}
	return radius, nil
}

// around returns the rows within the radii of a row that do not leave the limits, or leave them no
// further than the row does. A level stays as it is, and so does a missing number.
func (n *neighbourhood) around(row []float64) plica.Box {
	box := make(plica.Box, len(row))
	for i, v := range row {
		limit := plica.Side{Min: math.Inf(-1), Max: math.Inf(1)}
		if n.limits != nil {
			limit = n.limits[i]
		}
		if in := n.inputs[i]; in.Levels != nil || math.IsNaN(v) {
			box[i] = in.Pin(v)
		} else {
			box[i] = sideAround(v, n.radii[i], limit)
		}
	}
	return box
}

// ballAround returns what the norm leaves of the box around a row, or nil if that is all of it.
func (n *neighbourhood) ballAround(row []float64) *ball {
	b, moving := &ball{row, make([]*big.Rat, len(row)), n.norm}, 0
	for i, radius := range n.radii {
		if radius.Sign() > 0 && !math.IsNaN(row[i]) {
			b.radii[i] = radius
			moving++
		}
	}
	if n.norm == NormInf || moving < 2 {
		return nil
	}
	return b
}

func sideAround(v float64, radius *big.Rat, limit plica.Side) plica.Side {
	centre := new(big.Rat).SetFloat64(v)
	lo := interval.FromRat(new(big.Rat).Sub(centre, radius))
	hi := interval.FromRat(new(big.Rat).Add(centre, radius))
	side := plica.Side{Min: lo.Hi, Max: hi.Lo, WidenMin: !lo.IsPoint(), WidenMax: !hi.IsPoint()}
	if side.Min <= limit.Min {
		side.Min, side.WidenMin = min(limit.Min, v), limit.WidenMin && (side.WidenMin || side.Min < limit.Min)
	}
	if side.Max >= limit.Max {
		side.Max, side.WidenMax = max(limit.Max, v), limit.WidenMax && (side.WidenMax || side.Max > limit.Max)
	}
	return side
}
