package region

import (
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

func (s *skeleton) sift(k int, left gatesLeft) gatesLeft {
	if left.near != nil {
		return s.siftNear(k, left.near)
	}
	w := s.w
	f, gates := &w.frames[k], w.stages[k].gates
	values, radius := s.evaluate(f)
	spread := s.spread(radius)
	w.sifted += len(gates)
	batch := 0
	var near []int32
	for i := left.from; i < len(gates); i++ {
		if spread < smallCell {
			i = passFarGates(f, gates, i, values, spread)
			if i == len(gates) {
				break
			}
		}
		g := &gates[i]
		margin := (f.size[g.unit]+math.Abs(g.at))*(radius+pointRounding) + slack*f.err[g.unit]
		balance := 0 // the vertices that are surely above the gate, less those surely below
		for at := int(g.unit); at < len(values); at += len(f.size) {
			v := values[at] - g.at
			balance += oneIf(v > margin) - oneIf(v < -margin)
		}
		if g.at != 0 && !w.bounded {
			balance = 0 // The joint would have to be scaled by each point's first coordinate.
		}
		switch {
		case balance*balance == len(s.cell)*len(s.cell):
			f.side[i] = uint8(oneIf(balance > 0))
		case batch == batchSize:
			near = append(near, int32(i))
		case s.admit(k, i, batch):
			batch++
			if batch == batchSize && len(gates)-i <= manyGates {
				return gatesLeft{from: i + 1}
			}
		}
	}
	return leftAmong(near, gates)
}

// Where more than manyGates are left after a batch, each cell hands on a list of those that may cross it.
// Otherwise every region would look at them all, which on a line is the square of the units.
const manyGates = 256

// siftNear is sift for a list of gates. Each cell that a batch makes looks at all that is left of the
// list, so a long list gets a small batch.
func (s *skeleton) siftNear(k int, listed []int32) gatesLeft {
	w := s.w
	w.sifted += len(listed)
	const smallBatch = 3
	batch, most := 0, batchSize
	if len(listed) > 2*batchSize {
		most = smallBatch
	}
	var near []int32
	for _, i := range listed {
		if batch < most {
			batch += oneIf(s.admit(k, int(i), batch))
			continue
		}
		t, seen := w.gather(k, int(i)), signs(0)
		for v := range s.cell {
			seen |= s.signsAt(s.cell[v].point, &t)
		}
		if seen.positive() != 0 && seen.negative() != 0 {
			near = append(near, i)
			w.floats.top -= w.stride
		} else {
			w.decide(&t, seen.positive() != 0, seen.negative() != 0)
		}
	}
	return leftAmong(near, w.stages[k].gates)
}

func leftAmong(near []int32, gates []gate) gatesLeft {
	if len(near) == 0 {
		return gatesLeft{from: len(gates)}
	}
	return gatesLeft{from: int(near[0]), near: near}
}

// admit gives a gate its side, or else makes it the batch's test of the given number and reports that.
func (s *skeleton) admit(k, gate, number int) (crosses bool) {
	t, seen := s.w.gather(k, gate), signs(0)
	mask := signsOf(1, number) | signsOf(-1, number)
	for i := range s.cell {
		v := &s.cell[i]
		sign := s.signsAt(v.point, &t) << number
		v.signs = v.signs&^mask | sign
		seen |= sign
	}
	return s.w.decide(&t, seen.positive() != 0, seen.negative() != 0)
}

// pointRounding is what evaluating a row at a point adds to the point's radius, as a share of the row's size.
const pointRounding = 4 * roundoff

// Most gates are so far from a cell whose spread is below smallCell that one vertex settles them.
const smallCell = 0.125

// passFarGates gives a side to each gate from the given one on, until it comes to one that is near.
func passFarGates(f *frame, gates []gate, from int, values []float64, spread float64) (near int) {
	sizes, sides := f.size, f.side[:len(gates)]
	errs, values := f.err[:len(sizes)], values[:len(sizes)]
	for near = from; near < len(gates); near++ {
		g := gates[near]
		v, size := values[g.unit]-g.at, sizes[g.unit]
		if g.at != 0 {
			size += math.Abs(g.at)
		}
		if !(math.Abs(v) > size*spread+slack*errs[g.unit]) {
			break
		}
		sides[near] = uint8(oneIf(v > 0))
	}
	return near
}

// evaluate returns every row of a frame at every vertex, and the largest radius of their points.
func (s *skeleton) evaluate(f *frame) (values []float64, radius float64) {
	const width = mostVertexAxes + 1
	units := len(f.size)
	s.corners = s.corners[:0]
	for v := range s.cell {
		p := &s.points[s.cell[v].point]
		s.corners = append(s.corners, p.at[:]...)
		if p.radius > radius {
			radius = p.radius
		}
	}
	if len(s.values) < len(s.cell)*units {
		s.values = kernel.Make[float64](2 * len(s.cell) * units)
	}
	product := kernel.Product[float64]{
		M: len(s.cell), N: units, K: s.axes + 1,
		A: s.corners, ARow: width, AStep: 1, B: f.rows, BRow: units, C: s.values, CRow: units,
	}
	product.Run()
	return s.values[:len(s.cell)*units], radius
}

// spread bounds how far any coordinate of a true vertex is from the first point's, with room for
// rounding. It gives up at smallCell.
func (s *skeleton) spread(radius float64) float64 {
	if !s.w.bounded {
		return smallCell
	}
	first, widest := s.corners[:mostVertexAxes+1], 0.0
	for rest := s.corners[len(first):]; len(rest) > 0 && widest < smallCell; rest = rest[len(first):] {
		for c, v := range rest[:s.axes+1] {
			widest = max(widest, math.Abs(v-first[c]))
		}
	}
	return slack*widest + radius + pointRounding
}
