package region

import (
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica/internal/num/lp"
)

// outline is the true shape of a skeleton's cell, with each of its corners once.
type outline struct {
	*skeleton
	corners []*point // the finite ones first
	finite  int
	corner  []int // of each vertex
	facets  []facet
}

type facet struct {
	wall    int
	corners []int // in rising order
}

func (s *skeleton) outline() *outline {
	o := &outline{skeleton: s, corner: make([]int, len(s.cell))}
	order := s.walk()
	for _, far := range [2]bool{false, true} {
		o.finite = len(o.corners)
		for _, v := range order {
			p := &s.points[s.cell[v].point]
			if s.isFar(p) != far {
				continue
			}
			o.corner[v] = -1
			if s.shared {
				o.corner[v] = slices.Index(o.corners, p)
			}
			if o.corner[v] < 0 {
				o.corner[v], o.corners = len(o.corners), append(o.corners, p)
			}
		}
	}
	o.findFacets()
	return o
}

func (s *skeleton) isFar(p *point) bool {
	return !s.w.bounded && slices.ContainsFunc(p.walls[:s.axes], func(wall int32) bool { return s.w.walls[wall].far })
}

// walk lists the vertices: an interval's from left to right, and a polygon's anticlockwise from
// infinity, if it reaches that far.
func (s *skeleton) walk() []int {
	order := make([]int, len(s.cell))
	for v := range order {
		order[v] = v
	}
	switch s.axes {
	case 1:
		if !s.isLeftEnd(int(s.cell[0].walls[0])) {
			order[0], order[1] = 1, 0
		}
	case 2:
		v := max(0, slices.IndexFunc(s.cell, func(v vertex) bool { return s.isFar(&s.points[v.point]) }))
		for i := range order {
			order[i], v = v, int(s.cell[v].next[0])
		}
	}
	return order
}

func (s *skeleton) isLeftEnd(index int) bool {
	wall := &s.w.walls[index]
	switch {
	case wall.test == nil:
		return index == 0
	case math.Abs(wall.row[1]) > wall.err:
		return wall.sign*wall.row[1] > 0
	}
	return float64(s.w.exactWall(index).coef[1].Sign()) == wall.sign
}

func (o *outline) findFacets() {
	incidences := make([]int64, 0, len(o.cell)*o.axes)
	for v := range o.cell {
		for _, wall := range o.cell[v].walls[:o.axes] {
			incidences = append(incidences, int64(wall)<<32|int64(o.corner[v]))
		}
	}
	slices.Sort(incidences)
	incidences = slices.Compact(incidences)
	corners, from := make([]int, len(incidences)), 0
	for i, incidence := range incidences {
		corners[i] = int(int32(incidence))
		if i+1 == len(incidences) || incidences[i+1]>>32 != incidence>>32 {
			o.facets = append(o.facets, facet{int(incidence >> 32), corners[from : i+1 : i+1]})
			from = i + 1
		}
	}
	if !o.shared {
		return
	}
	// A wall that only touches the cell has its corners among those of a true facet.
	all := slices.Clone(o.facets)
	o.facets = slices.DeleteFunc(o.facets, func(f facet) bool {
		return slices.ContainsFunc(all, func(g facet) bool {
			outside := func(corner int) bool { return !slices.Contains(g.corners, corner) }
			return len(g.corners) > len(f.corners) && !slices.ContainsFunc(f.corners, outside)
		})
	})
}

// mostMeasuredAxes is the highest dimension in which a region has its vertices and size.
const mostMeasuredAxes = 3

// networkFacets returns the walls of the facets that are not the box's, and their places in Region.Vertices.
func (o *outline) networkFacets() (walls []int, corners [][]int) {
	for _, f := range o.facets {
		if f.wall < 2*o.axes {
			continue
		}
		walls = append(walls, f.wall)
		if o.axes == 1 {
			corners = append(corners, []int{oneIf(!o.isLeftEnd(f.wall))})
		} else if o.axes <= mostMeasuredAxes {
			corners = append(corners, slices.DeleteFunc(slices.Clone(f.corners), func(corner int) bool { return corner >= o.finite }))
		}
	}
	return walls, corners
}

// isDelicate reports whether rounding errors could be more than a small part of the cell's width.
func (o *outline) isDelicate() bool {
	const leastWidth = 256 // in units of the error
	var middle vector
	radius := 0.0
	for _, p := range o.corners[:o.finite] {
		radius = max(radius, p.radius/p.at[0])
		for c, v := range p.at {
			middle[c] += v / float64(o.finite)
		}
	}
	if radius > loosest || o.finite < len(o.corners) {
		return radius > loosest
	}
	return slices.ContainsFunc(o.facets, func(f facet) bool {
		wall := &o.w.walls[f.wall]
		v, margin := value(wall.row, middle[:], 1, wall.err)
		return !wall.far && !(wall.sign*v > leastWidth*(margin+radius))
	})
}

// measure sets a region's vertices and size, and its inner point if it is bounded.
func (o *outline) measure(r *Region, precise bool) {
	var vertices [][]float64
	if precise {
		vertices = o.measureExactly(r)
	} else {
		vertices = o.measureInFloats(r)
	}
	if o.axes == 0 || o.axes > mostMeasuredAxes {
		return
	}
	r.Vertices = vertices
	if o.finite == len(o.corners) {
		return
	}
	r.Size = math.Inf(1)
	if o.axes == 1 {
		for end, v := range o.walk() {
			if o.corner[v] >= o.finite {
				r.Vertices = slices.Insert(r.Vertices, end, []float64{math.Inf(2*end - 1)})
			}
		}
	}
}

func (o *outline) measureInFloats(r *Region) [][]float64 {
	vertices := make([][]float64, o.finite)
	middle := make([]float64, o.axes)
	all := make([]float64, o.finite*o.axes)
	for i, p := range o.corners[:o.finite] {
		vertices[i] = all[i*o.axes : (i+1)*o.axes : (i+1)*o.axes]
		for k := range middle {
			vertices[i][k] = p.at[k+1] / p.at[0]
			middle[k] += vertices[i][k] / float64(o.finite)
		}
		for _, wall := range p.walls[:o.axes] {
			if int(wall) < 2*o.axes {
				vertices[i][wall/2] = float64(wall%2*2 - 1)
			}
		}
	}
	if o.finite == len(o.corners) {
		r.Inside = o.w.userPoint(middle)
		o.simplices(func(corners [mostMeasuredAxes]int) {
			var edges [3][3]float64
			for i := range edges {
				edges[i][i] = 1
				for k := 0; k < o.axes && i < o.axes; k++ {
					edges[i][k] = vertices[corners[i]][k] - vertices[0][k]
				}
			}
			det := 0.0
			for k := range 3 {
				det += edges[0][k] * (edges[1][(k+1)%3]*edges[2][(k+2)%3] - edges[1][(k+2)%3]*edges[2][(k+1)%3])
			}
			r.Size += math.Abs(det)
		})
		for k, s := range o.w.scales {
			r.Size *= s.half / float64(k+1)
		}
	}
	for _, v := range vertices {
		o.w.userPoint(v)
	}
	return vertices
}

// exactCorners returns the finite corners in the user's units.
func (o *outline) exactCorners() [][]*big.Rat {
	corners := make([][]*big.Rat, o.finite)
	for i, p := range o.corners[:o.finite] {
		corners[i] = o.w.exactUserPoint(o.exactPoint(p).chart())
	}
	return corners
}

func (o *outline) measureExactly(r *Region) [][]float64 {
	exact, vertices := o.exactCorners(), make([][]float64, o.finite)
	for i := range exact {
		vertices[i] = lp.Nearest(exact[i])
	}
	if o.finite < len(o.corners) {
		return vertices
	}
	r.Inside = make([]float64, o.axes)
	for k := range r.Inside {
		sum := new(big.Rat)
		for _, corner := range exact {
			sum.Add(sum, corner[k])
		}
		r.Inside[k] = nearest(sum.Quo(sum, big.NewRat(int64(len(exact)), 1)))
	}
	size := new(big.Rat)
	o.simplices(func(corners [mostMeasuredAxes]int) {
		edge := func(i, k int) *big.Rat {
			k %= 3
			if i >= o.axes || k >= o.axes {
				return big.NewRat(int64(oneIf(i == k)), 1)
			}
			return difference(exact[corners[i]][k], exact[0][k])
		}
		det := new(big.Rat)
		for k := range 3 {
			cofactor := difference(product(edge(1, k+1), edge(2, k+2)), product(edge(1, k+2), edge(2, k+1)))
			det.Add(det, product(edge(0, k), cofactor))
		}
		size.Add(size, det.Abs(det))
	})
	for k := range o.axes {
		size.Quo(size, big.NewRat(int64(k+1), 1))
	}
	r.Size = nearest(size)
	return vertices
}

func difference(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func product(a, b *big.Rat) *big.Rat    { return new(big.Rat).Mul(a, b) }

// simplices tiles a bounded cell of up to three dimensions. Each tile has corner 0 and those given.
func (o *outline) simplices(tile func(corners [mostMeasuredAxes]int)) {
	switch o.axes {
	case 1:
		tile([3]int{1})
	case 2:
		for i := 2; i < len(o.corners); i++ {
			tile([3]int{i - 1, i})
		}
	case 3:
		for _, f := range o.facets {
			for v := 0; v < len(o.cell) && f.corners[0] != 0; v++ {
				own := slices.Index(o.cell[v].walls[:3], int32(f.wall))
				for slot, to := range o.cell[v].next[:3] {
					if from, to := o.corner[v], o.corner[to]; own >= 0 && slot != own && f.corners[0] < from && from < to {
						tile([3]int{f.corners[0], from, to})
					}
				}
			}
		}
	}
}
