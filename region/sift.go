package region

import (
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

func (s *skeleton) sift(k, from int) int {
	w, cell := s.w, s.cell
	f, gates := &w.frames[k], w.stages[k].gates
	values, radius := s.evaluate(f)
	units, batch, spread := len(f.size), 0, s.spread(radius)
	for i := from; i < len(gates); i++ {
		if spread < smallCell {
			if i = passFarGates(f, gates, i, values, spread); i == len(gates) {
				break
			}
		}
		g := &gates[i]
		margin, balance := (f.size[g.unit]+math.Abs(g.at))*(radius+4*roundoff)+slack*f.err[g.unit], 0
		for at := int(g.unit); at < len(values); at += units {
			v := values[at] - g.at
			balance += oneIf(v > margin) - oneIf(v < -margin)
		}
		if g.at != 0 && !w.bounded {
			balance = 0 // The joint would have to be scaled by each point's first coordinate.
		}
		if balance*balance == len(cell)*len(cell) {
			f.side[i] = uint8(oneIf(balance > 0))
			continue
		}
		t, seen, mask := w.gather(k, i), signs(0), signsOf(1, batch)|signsOf(-1, batch)
		for v := range cell {
			sign := s.signsAt(cell[v].point, &t) << batch
			cell[v].signs, seen = cell[v].signs&^mask|sign, seen|sign
		}
		if batch += oneIf(w.decide(&t, seen.positive() != 0, seen.negative() != 0)); batch == batchSize {
			return i + 1
		}
	}
	return len(gates)
}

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
		if s.corners = append(s.corners, p.at[:]...); p.radius > radius {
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
	return slack*widest + radius + 4*roundoff
}
