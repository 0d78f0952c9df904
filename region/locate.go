package region

import (
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
)

// Place is the region of one row. Its axes are the model's numbers, and its categories keep their levels.
type Place struct {
	// Axes has, for each number, the range over which it can move alone without meeting a wall.
	Axes []Axis
	// Point is the row's value on each axis, with missing numbers filled.
	Point []float64
	// Pattern and Map are as in a [Region], and Link as in [Domain.Link].
	Pattern string
	Map     []Affine
	Link    string
	// Nearest is the nearest wall, or nil if there is none. Distance is the Euclidean distance to it,
	// in the user's units: 0 exactly if the row lies on a wall, and ∞ if there is none.
	Nearest  *Wall
	Distance float64
}

// Locate returns the region of a row, without a search. The model's box plays no part. For a row
// on a wall, it is the region that a slight rise in the first number leads into; if that stays on
// the wall, a far slighter rise in the second decides, and so on.
func Locate(model *plica.Model, row []float64) (*Place, error) {
	d := &Domain{model: model, graph: graph.Of(model)}
	var err error
	if d.base, err = d.fill(row); err != nil {
		return nil, err
	}
	place := &Place{Distance: math.Inf(1)}
	for i, in := range d.graph.Columns {
		if in.Levels == nil && !math.IsNaN(d.base[i]) {
			d.axes = append(d.axes, Axis{in.Name, i, math.Inf(-1), math.Inf(1)})
			d.scales = append(d.scales, centredScale(d.base[i], min(1/math.Abs(in.Gain), maxEnd)))
			place.Point = append(place.Point, d.base[i])
		}
	}
	if _, err := d.compile(); err != nil {
		return nil, err
	}
	place.Axes, place.Link = d.Axes(), d.link
	n, scratch := newNetwork(d), make([]float64, len(d.axes)+1)
	for k := 1; k < len(d.stages); k++ {
		n.load(k)
		for i := range d.stages[k].gates {
			t := n.test(scratch, k, i)
			n.frames[k].side[i] = n.sideAtOrigin(&t)
			place.meet(&n, &t, float64(2*int(n.frames[k].side[i])-1))
		}
	}
	precise := int64(model.Network().Weights())*int64(len(scratch)) <= cheapExactWeights
	place.Pattern = n.pattern()
	place.Map = n.userMap(precise)
	return place, nil
}

// sideAtOrigin returns a gate's side just off the chart's origin. Where its value or its slopes
// could be mere rounding error, it also replaces the test's row by the exact one.
func (n *network) sideAtOrigin(t *test) uint8 {
	steepness := 0.0
	for _, slope := range t.row[1:] {
		steepness += math.Abs(slope)
	}
	if noise := t.err / loosest; math.Abs(t.row[0]) > noise && (steepness > noise || steepness == 0) {
		return uint8(oneIf(t.row[0] > 0))
	}
	exact := n.exactTest(t)
	t.size, t.err = exact.round(t.row)
	for c := range exact.coef {
		if sign := exact.coef[c].Sign(); sign != 0 {
			return uint8(oneIf(sign > 0))
		}
	}
	return n.stages[t.stage].gates[t.gate].tie
}

// meet narrows a place by a gate, whose test has the given sign there.
func (p *Place) meet(n *network, t *test, sign float64) {
	height, steepness := math.Abs(t.row[0]), 0.0
	for k, s := range n.scales {
		slope := sign * t.row[k+1] / s.half
		steepness = math.Hypot(steepness, slope)
		if axis := &p.Axes[k]; slope > 0 {
			axis.Min = max(axis.Min, p.Point[k]-height/slope)
		} else if slope < 0 {
			axis.Max = min(axis.Max, p.Point[k]-height/slope)
		}
	}
	if distance := height / steepness; distance < p.Distance {
		wall := n.userWall(t, sign, false)
		p.Nearest, p.Distance = &wall, distance
	}
}
