package region

import "math/bits"

// skeleton holds a cell of up to four dimensions by its vertices and edges.
//
// The cell is always a simple polytope, with as many walls at each vertex as there are axes. Where a
// cut passes through a vertex, it is taken to pass just above it, by a distance that dwarfs all such
// earlier ones and is still nothing. Several vertices then share one point. Their points are the
// true cell's corners, and signs are taken at those, so nothing is ever counted that is not there.
type skeleton struct {
	w        *walker
	axes     int
	cell     []vertex
	shared   bool // some of the cell's vertices may share a point
	cuts     []incision
	points   []point
	vertices stack[vertex]
	fresh    []crossing
	box      []vertex

	corners, values []float64 // scratch of sift
	place           []int32   // scratch of keep
	unpaired        []int32   // scratch of link, which leaves it all zero
}

type vertex struct {
	signs signs // of the batch's open tests
	point int32
	// Leaving walls[j] along the other walls leads to the vertex next[j].
	// In the plane, next[0] is the following vertex anticlockwise.
	walls, next [mostVertexAxes]int32
}

// crossing is the new vertex on the edge that leaves wall slot of the vertex above a cut.
type crossing struct {
	vertex
	above, below, slot int32
}

// incision is a cut that is in force, with the heights of the stacks to go back to.
type incision struct {
	cell             []vertex
	by               int
	seen             [2]signs
	shared, linked   bool
	fresh, freshEnd  int
	points, vertices int
}

func newSkeleton(w *walker) *skeleton {
	s := &skeleton{w: w, axes: len(w.axes)}
	for corner := range int32(1) << s.axes {
		var v vertex
		for k := range int32(s.axes) {
			v.walls[k], v.next[k] = 2*k+corner>>k&1, corner^1<<k
		}
		if s.axes == 2 && (corner == 1 || corner == 2) {
			v.turn()
		}
		v.point = s.addPoint(&v.walls)
		s.box = append(s.box, v)
	}
	return s
}

// turn exchanges the two walls of a vertex in the plane.
func (v *vertex) turn() {
	v.walls[0], v.walls[1], v.next[0], v.next[1] = v.walls[1], v.walls[0], v.next[1], v.next[0]
}

func (s *skeleton) reset() { s.cell, s.shared = s.box, false }

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (s *skeleton) cut(tests []test, by int, open uint32) {
	s.cuts = append(s.cuts, incision{
		cell: s.cell, by: by, shared: s.shared,
		fresh: len(s.fresh), points: len(s.points), vertices: s.vertices.top,
	})
	cut, cell, wall := &s.cuts[len(s.cuts)-1], s.cell, int32(len(s.w.walls)-1)
	by &= batchSize - 1
	for v := range cell {
		here := &cell[v]
		side := here.signs >> by & 1
		cut.seen[side] |= here.signs
		if side == 0 {
			continue
		}
		for slot, to := range here.next[:s.axes] {
			if cell[to].signs>>by&1 == 0 {
				s.fresh = append(s.fresh, crossing{vertex{walls: here.walls}, int32(v), to, int32(slot)})
			}
		}
	}
	cut.freshEnd = len(s.fresh)
	fresh, seen := s.fresh[cut.fresh:], signs(0)
	for i := range fresh {
		c := &fresh[i]
		c.walls[c.slot] = wall
		if below := &cell[c.below]; below.signs.negative()>>by&1 == 0 {
			c.point, c.signs, cut.shared = below.point, below.signs, true
		} else if twin := s.twin(fresh[:i], c); twin != nil {
			c.point, c.signs = twin.point, twin.signs
		} else {
			c.point = s.addPoint(&c.walls)
			for rest := open; rest != 0; rest &= rest - 1 {
				t := bits.TrailingZeros32(rest)
				c.signs |= s.signsAt(c.point, &tests[t]) << t
			}
		}
		seen |= c.signs
	}
	cut.seen[0] |= seen
	cut.seen[1] |= seen
}

// twin returns an earlier crossing of an edge between the same two points, if there is one.
func (s *skeleton) twin(earlier []crossing, c *crossing) *crossing {
	if s.shared {
		for i := range earlier {
			e := &earlier[i]
			if s.cell[e.above].point == s.cell[c.above].point && s.cell[e.below].point == s.cell[c.below].point {
				return e
			}
		}
	}
	return nil
}

func (s *skeleton) look(side uint8) signs { return s.cuts[len(s.cuts)-1].seen[side] }

func (s *skeleton) keep(side uint8) {
	cut := &s.cuts[len(s.cuts)-1]
	cell, fresh, by := cut.cell, s.fresh[cut.fresh:cut.freshEnd], cut.by&(batchSize-1)
	if !cut.linked {
		s.link(fresh)
		cut.linked = true
	}
	if len(s.place) < len(cell) {
		s.place = make([]int32, 2*len(cell))
	}
	// Each vertex is written in turn, and one on the other side is overwritten by the next.
	s.vertices.top = cut.vertices
	half := s.vertices.take(len(cell) + len(fresh))
	place := s.place[:len(cell)]
	kept := int32(0)
	for v := range cell {
		half[kept], place[v] = cell[v], kept
		kept += int32(uint8(cell[v].signs>>by)&1 ^ side ^ 1)
	}
	for v := range half[:kept] {
		next := &half[v].next
		next[0], next[1], next[2], next[3] = place[next[0]], place[next[1]], place[next[2]], place[next[3]]
	}
	for i := range fresh {
		c, index := &fresh[i], kept+int32(i)
		end, slot := c.above, c.slot
		if side == 0 {
			end, slot = c.below, 0
			for cell[end].next[slot] != c.above {
				slot++
			}
		}
		half[place[end]].next[slot] = index
		v := &half[index]
		*v = c.vertex
		v.next = [4]int32{c.next[0] + kept, c.next[1] + kept, c.next[2] + kept, c.next[3] + kept}
		v.next[c.slot] = place[end]
		if s.axes == 2 && side == 1 {
			v.turn()
		}
	}
	s.cell, s.shared = half[:int(kept)+len(fresh)], cut.shared
}

// link joins the new vertices of a cut. Each two-dimensional face that the cut crosses holds two of
// them, and is known by the walls that they have in common.
func (s *skeleton) link(fresh []crossing) {
	faces := len(s.w.walls)
	if s.axes == 4 {
		faces *= faces / 2
	}
	if len(s.unpaired) < faces {
		s.unpaired = make([]int32, 2*faces)
	}
	for i := range fresh {
		c := &fresh[i]
		for slot := range int32(s.axes) {
			if slot == c.slot {
				continue
			}
			face := 0
			switch s.axes {
			case 3:
				face = int(c.walls[3-slot-c.slot])
			case 4:
				others := ^uint8(1<<slot | 1<<c.slot)
				a := int(c.walls[bits.TrailingZeros8(others)&3])
				b := int(c.walls[bits.TrailingZeros8(others&(others-1))&3])
				face = max(a, b)*(max(a, b)-1)/2 + min(a, b)
			}
			if mate := s.unpaired[face] - 1; mate < 0 {
				s.unpaired[face] = 1 + 4*int32(i) + slot
			} else {
				c.next[slot], fresh[mate>>2].next[mate&3], s.unpaired[face] = mate>>2, int32(i), 0
			}
		}
	}
}

func (s *skeleton) uncut() {
	cut := &s.cuts[len(s.cuts)-1]
	s.points, s.fresh, s.vertices.top = s.points[:cut.points], s.fresh[:cut.fresh], cut.vertices
	s.cuts = s.cuts[:len(s.cuts)-1]
}
