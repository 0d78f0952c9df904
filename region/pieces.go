package region

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// Piece is a longest interval on which every output of a model is affine. Where two pieces meet,
// the model has a joint: a slope changes, or an output jumps.
type Piece struct {
	From, To float64  // either may be infinite
	Map      []Affine // for each output, before any link
	// Regions is the number of regions in it. That is more than 1 where a unit switches to no effect.
	Regions int
}

// Pieces returns the linear pieces of a domain that has one axis, from left to right. They are
// found in exact arithmetic, and then rounded. There may be up to 2²¹ regions.
func (d *Domain) Pieces(ctx context.Context, options *Options) ([]Piece, error) {
	if len(d.axes) != 1 {
		return nil, fmt.Errorf("pieces and joints need one free input, not %d", len(d.axes))
	}
	intervals, err := collect(ctx, d, options, (*walker).interval)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(intervals, func(a, b interval) int {
		if a.from == nil || b.from == nil {
			return oneIf(b.from == nil) - oneIf(a.from == nil)
		}
		return a.from.Cmp(b.from)
	})
	var pieces []Piece
	for i, in := range intervals {
		if i > 0 && slices.EqualFunc(in.maps, intervals[i-1].maps, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 }) {
			pieces[len(pieces)-1].Regions++
			continue
		}
		piece := Piece{From: math.Inf(-1), To: d.axes[0].Max, Regions: 1}
		if in.from != nil {
			piece.From = nearest(in.from)
		}
		for values := range slices.Chunk(in.maps, 2) {
			piece.Map = append(piece.Map, nearestAffine(values))
		}
		if i > 0 {
			pieces[len(pieces)-1].To = piece.From
		}
		pieces = append(pieces, piece)
	}
	return pieces, nil
}

// interval is a region on a line, exactly.
type interval struct {
	from *big.Rat   // nil for −∞
	maps []*big.Rat // the offset and slope of each output
}

func (w *walker) interval() interval {
	var in interval
	s := w.shape.(*skeleton)
	if left := &s.points[s.cell[s.walk()[0]].point]; !s.isFar(left) {
		in.from = w.exactUserPoint(s.exactPoint(left).chart())[0]
	}
	last := len(w.stages) - 1
	for i := range w.stages[last].pieces {
		in.maps = append(in.maps, w.exactUserForm(w.exactRow(last, i))...)
	}
	return in
}
