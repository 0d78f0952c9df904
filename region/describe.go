package region

import (
	"math"
	"slices"
)

// Region is a convex cell on which a model is affine. Its numbers are in the user's units, with a
// coordinate or a slope for each [Axis] of its domain.
type Region struct {
	// Pattern has a digit for each unit that has a joint, first layer first: the index of its linear
	// piece from the left. For ReLU that is 0 or 1.
	Pattern string
	// Map gives each of the model's outputs, before any link.
	Map []Affine
	// Walls are the facets that are not sides of the box. The region is the part of the box in
	// which all of them are at least 0.
	Walls []Wall
	// Inside is an interior point, or the nearest to one if the region is thinner than float64.
	Inside []float64

	// Vertices and Size are given for one to three axes. An interval has its two ends from left to
	// right, which may be infinite. Otherwise only finite vertices are listed, and those of a polygon
	// run anticlockwise. Size is the length, area or volume, which may be infinite.
	Vertices [][]float64
	Size     float64
}

// Affine is the function Offset + Σ Slopes[k]·x[k].
type Affine struct {
	Slopes []float64
	Offset float64
}

// At returns the value at a point.
func (f Affine) At(point []float64) float64 {
	sum := f.Offset
	for k, slope := range f.Slopes {
		sum += float64(slope * point[k])
	}
	return sum
}

// Wall is where a unit passes a joint of its activation: its pre-activation less the joint, with
// the sign that is positive inside the region. Where several units switch together, it names one
// from the first layer that has any.
type Wall struct {
	Affine
	Layer, Unit int   // indices from 0, so the unit that "plica show" calls h1_0 has both 0
	Corners     []int // the region's Vertices that lie on it
}

// describe returns the current cell, which is a region.
func (w *walker) describe(precise bool) Region {
	r := Region{Pattern: w.pattern()}
	var facets []int
	var corners [][]int
	if s, ok := w.shape.(*skeleton); ok {
		o := s.outline()
		precise = precise || o.isDelicate()
		o.measure(&r, precise)
		facets, corners = o.networkFacets()
	} else {
		facets = w.shape.(*witnesses).program.facets()
	}
	if r.Inside == nil && !w.failed {
		r.Inside = w.centre(facets)
	}
	r.Walls = make([]Wall, len(facets))
	for i, index := range facets {
		r.Walls[i] = w.userWall(w.walls[index].test, w.walls[index].sign, precise)
		if corners != nil {
			r.Walls[i].Corners = corners[i]
		}
	}
	r.Map = w.userMap(precise)
	return r
}

func (n *network) userWall(t *test, sign float64, precise bool) Wall {
	wall := Wall{Affine: n.userAffine(t.row, sign), Layer: int(t.stage) - 1, Unit: int(n.stages[t.stage].gates[t.gate].unit)}
	if precise || !wall.isFinite() {
		wall.Affine = nearestAffine(n.exactUserForm(combine(len(n.scratch), 0, term{sign, n.exactTest(t)})))
	}
	return wall
}

func (n *network) userMap(precise bool) []Affine {
	last := len(n.stages) - 1
	outputs := make([]Affine, len(n.stages[last].pieces))
	for i := range outputs {
		outputs[i] = n.userAffine(n.frames[last].row(n.scratch, i), 1)
		if precise || !outputs[i].isFinite() {
			outputs[i] = nearestAffine(n.exactUserForm(n.exactRow(last, i)))
		}
	}
	return outputs
}

func (f Affine) isFinite() bool {
	unbounded := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	return !unbounded(f.Offset) && !slices.ContainsFunc(f.Slopes, unbounded)
}
