package region

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
)

// Piece is a longest interval on which every output of a model is affine. Where two pieces meet,
// the model has a joint: a slope changes, or an output jumps.
type Piece struct {
	From, To float64  // either may be infinite
	Map      []Affine // for each output, before any link
	// Regions is the number of regions in it. That is more than 1 where a unit switches to no effect.
	Regions int
}

// Pieces returns the linear pieces of a domain that has one axis, from left to right. Which pieces
// there are is exact, and their numbers are rounded as a [Region]'s are. There may be up to 2²¹ regions.
func (d *Domain) Pieces(ctx context.Context, options *Options) ([]Piece, error) {
	if len(d.axes) != 1 {
		return nil, fmt.Errorf("pieces and joints need one free input, not %d", len(d.axes))
	}
	intervals, err := d.intervals(ctx, options, nil)
	if err != nil {
		return nil, err
	}
	precise := options != nil && options.Precise || int64(len(intervals))*int64(d.model.Network().Weights()) <= cheapExactWeights
	doubtful := map[string]bool{}
	for i, in := range intervals {
		if precise || in.delicate {
			doubtful[in.place] = true
		}
		if i > 0 && (intervals[i-1].delicate || !in.surelyDiffers(&intervals[i-1])) {
			doubtful[in.place], doubtful[intervals[i-1].place] = true, true
		}
	}
	if len(doubtful) > 0 {
		if intervals, err = d.intervals(ctx, options, doubtful); err != nil {
			return nil, err
		}
	}
	var pieces []Piece
	equal := func(a, b *big.Rat) bool { return a.Cmp(b) == 0 }
	for i, in := range intervals {
		if i > 0 && in.exact != nil && slices.EqualFunc(in.exact, intervals[i-1].exact, equal) {
			pieces[len(pieces)-1].Regions++
			continue
		}
		if i > 0 {
			pieces[len(pieces)-1].To = in.from
		}
		pieces = append(pieces, Piece{From: in.from, To: d.axes[0].Max, Map: in.maps, Regions: 1})
	}
	return pieces, nil
}

// cheapExactWeights is how many weights exact arithmetic gets through in a moment. Below that, it is
// worth having numbers that print as the user typed them.
const cheapExactWeights = 1 << 20

// interval is a region on a line.
type interval struct {
	place    string // an 'l' or 'r' for the side of each cut, which sorts intervals exactly
	from     float64
	maps     []Affine
	delicate bool
	rows     []float64  // for each output: its row in the chart, and that row's error
	exact    []*big.Rat // for each output: its offset and slope, if they were asked for
}

// intervals lists the regions from left to right, and works out those at the given places exactly.
func (d *Domain) intervals(ctx context.Context, options *Options, exactly map[string]bool) ([]interval, error) {
	intervals, err := collect(ctx, d, options, func(w *walker) interval { return w.interval(exactly) })
	slices.SortFunc(intervals, func(a, b interval) int { return strings.Compare(a.place, b.place) })
	return intervals, err
}

func (w *walker) interval(exactly map[string]bool) interval {
	o := w.shape.(*skeleton).outline()
	place := make([]byte, 0, len(w.walls))
	for index := 2; index < len(w.walls); index++ {
		place = append(place, "lr"[oneIf(o.isLeftEnd(index))])
	}
	in := interval{place: string(place), delicate: o.isDelicate()}
	var r Region
	precise, last := exactly[in.place], len(w.stages)-1
	o.measure(&r, precise)
	in.from, in.maps = r.Vertices[0][0], w.userMap(precise)
	for i, err := range w.frames[last].err {
		in.rows = append(append(in.rows, w.frames[last].row(w.scratch, i)...), err)
		if precise {
			in.exact = append(in.exact, w.exactUserForm(w.exactRow(last, i))...)
		}
	}
	return in
}

// surelyDiffers reports whether floats prove that two intervals have different maps.
func (in *interval) surelyDiffers(other *interval) bool {
	for a, b := in.rows, other.rows; len(a) > 0; a, b = a[3:], b[3:] {
		if math.Abs(a[0]-b[0])+math.Abs(a[1]-b[1]) > slack*(a[2]+b[2]) {
			return true
		}
	}
	return false
}
