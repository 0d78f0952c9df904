package region

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/num/lp"
)

// Decision is where each class wins on a plane. The class is the largest output, and the first of
// them in a tie. A model with one output has class 1 where that is above 0, before any link.
type Decision struct {
	Areas    []Area
	Boundary []Segment
}

// Area is a convex polygon in which one class wins. It is a region, or a part of one.
type Area struct {
	Class    int
	Vertices [][]float64 // anticlockwise
}

// Segment is a straight stretch of the decision boundary.
type Segment struct {
	From, To    []float64
	Left, Right int // the classes on its two sides, looking from From to To
}

// Decision returns the classes on a bounded domain that has two axes. The boundary is found in exact
// arithmetic, also where it runs along a wall, and then rounded. There may be up to 2²¹ regions.
func (d *Domain) Decision(ctx context.Context, options *Options) (*Decision, error) {
	if len(d.axes) != 2 {
		return nil, fmt.Errorf("a decision boundary needs two free inputs, not %d", len(d.axes))
	}
	if !d.bounded {
		return nil, errors.New("a decision boundary needs a bounded box")
	}
	verdicts, err := collect(ctx, d, options, (*walker).verdict)
	if err != nil {
		return nil, err
	}
	var decision Decision
	var borders []border
	for _, v := range verdicts {
		decision.Areas = append(decision.Areas, v.areas...)
		borders = append(borders, v.borders...)
	}
	decision.Boundary = boundary(borders)
	return &decision, nil
}

// verdict is the classes of one region.
type verdict struct {
	areas   []Area
	borders []border
}

// border is an edge of an area that may have another class beyond it.
type border struct {
	line     string     // the same for all borders on one line
	from, to []*big.Rat // in rising order
	class    int
	isLeft   bool // the area is on its left
}

func (w *walker) verdict() (v verdict) {
	o := w.shape.(*skeleton).outline()
	classes := w.contenders(o)
	if len(classes) == 1 {
		var r Region
		o.measure(&r, o.isDelicate())
		v.areas = []Area{{classes[0], r.Vertices}}
		if w.jumps {
			v.addBorders(classes[0], o.exactCorners(), func(_, _ []*big.Rat) bool { return true })
		}
		return v
	}
	scores := make([][]*big.Rat, len(classes))
	for i, class := range classes {
		scores[i] = w.exactScore(class)
	}
	corners := o.exactCorners()
	for i, own := range scores {
		polygon, leads := corners, make([][]*big.Rat, 0, len(scores))
		for j, other := range scores {
			if j != i && polygon != nil {
				lead := []*big.Rat{difference(own[0], other[0]), difference(own[1], other[1]), difference(own[2], other[2])}
				polygon, leads = clip(polygon, lead, i < j), append(leads, lead)
			}
		}
		if polygon == nil {
			continue
		}
		area := Area{Class: classes[i]}
		for _, corner := range polygon {
			area.Vertices = append(area.Vertices, lp.Nearest(corner))
		}
		v.areas = append(v.areas, area)
		// Without a jump, the class can change only where there is a tie.
		v.addBorders(area.Class, polygon, func(a, b []*big.Rat) bool {
			ties := func(lead []*big.Rat) bool { return lp.Apply(lead, a).Sign() == 0 && lp.Apply(lead, b).Sign() == 0 }
			return w.jumps || slices.ContainsFunc(leads, ties)
		})
	}
	return v
}

// firstScored is the class of output 0. A lone output competes with a class whose score is 0.
func (w *walker) firstScored() int { return oneIf(len(w.graph.Outputs) == 1) }

func (w *walker) exactScore(class int) []*big.Rat {
	if class < w.firstScored() {
		return lp.ZeroForm(2)
	}
	return w.exactUserForm(w.exactRow(len(w.stages)-1, class-w.firstScored()))
}

// contenders lists the classes in order, but for those that floats prove to trail one class at every corner.
func (w *walker) contenders(o *outline) (classes []int) {
	f, first, leader := &w.frames[len(w.frames)-1], w.firstScored(), 0
	lo := make([]float64, len(f.size)+first)
	hi := make([]float64, len(f.size)+first)
	mayWin := make([]bool, len(f.size)+first)
	for n, p := range o.corners {
		for i := range f.size {
			v, margin := value(f.row(w.scratch, i), p.at[:len(w.scratch)], f.size[i], f.err[i])
			margin += slack * f.size[i] * p.radius
			lo[i+first], hi[i+first] = v-margin, v+margin
		}
		if n == 0 {
			leader = max(0, slices.Index(lo, slices.Max(lo)))
		}
		for class := range hi {
			mayWin[class] = mayWin[class] || !(lo[leader] > hi[class])
		}
	}
	for class := range mayWin {
		if mayWin[class] {
			classes = append(classes, class)
		}
	}
	return classes
}

// clip returns the part of a convex polygon in which f is at least 0, or nil if that has no area.
func clip(polygon [][]*big.Rat, f []*big.Rat, winsTie bool) (part [][]*big.Rat) {
	values, seen := make([]*big.Rat, len(polygon)), signs(0)
	for i, corner := range polygon {
		values[i] = lp.Apply(f, corner)
		seen |= signsOf(values[i].Sign(), 0)
	}
	if seen.positive() == 0 && (seen != 0 || !winsTie) {
		return nil
	}
	for i, a := range polygon {
		j := (i + 1) % len(polygon)
		if values[i].Sign() >= 0 {
			part = append(part, a)
		}
		if values[i].Sign()*values[j].Sign() < 0 {
			share := new(big.Rat).Quo(values[i], difference(values[i], values[j]))
			along := func(k int) *big.Rat { return difference(a[k], product(share, difference(a[k], polygon[j][k]))) }
			part = append(part, []*big.Rat{along(0), along(1)})
		}
	}
	return part
}

func (v *verdict) addBorders(class int, polygon [][]*big.Rat, matters func(a, b []*big.Rat) bool) {
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		if !matters(a, b) {
			continue
		}
		edge := border{line: "x=" + a[0].String(), from: a, to: b, class: class, isLeft: comparePoints(a, b) < 0}
		if run := difference(b[0], a[0]); run.Sign() != 0 {
			slope := run.Quo(difference(b[1], a[1]), run)
			edge.line = slope.String() + "x+" + difference(a[1], product(slope, a[0])).String()
		}
		if !edge.isLeft {
			edge.from, edge.to = b, a
		}
		v.borders = append(v.borders, edge)
	}
}

func comparePoints(a, b []*big.Rat) int { return slices.CompareFunc(a, b, (*big.Rat).Cmp) }

// boundary returns the stretches along which the borders of two classes face each other.
func boundary(borders []border) (segments []Segment) {
	slices.SortFunc(borders, func(a, b border) int {
		if order := strings.Compare(a.line, b.line); order != 0 {
			return order
		}
		return comparePoints(a.from, b.from)
	})
	// The borders on one side of a line do not overlap, so each meets only the latest on the other.
	var latest [2]*border
	for i := range borders {
		b := &borders[i]
		latest[oneIf(b.isLeft)] = b
		facing := latest[oneIf(!b.isLeft)]
		if facing == nil || facing.line != b.line || facing.class == b.class || comparePoints(b.from, facing.to) >= 0 {
			continue
		}
		to := slices.MinFunc([][]*big.Rat{b.to, facing.to}, comparePoints)
		segments = append(segments, Segment{lp.Nearest(b.from), lp.Nearest(to), latest[1].class, latest[0].class})
	}
	return segments
}
