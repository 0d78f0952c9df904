package region

import "math/bits"

// witnesses holds a cell of many dimensions, which has too many vertices to list, by its walls and
// some points that are proved to lie in it. A sign that no point shows takes a linear program.
type witnesses struct {
	w       *walker
	program *program
	points  []witness // those of the current cell are the last, from first on
	first   int
	floats  stack[float64]
	cuts    []division
}

type witness struct {
	at    []float64 // homogeneous
	signs signs     // of the batch's open tests, where floats are sure of them
}

// division is a cut that is in force, with the heights of the stacks to go back to.
type division struct {
	tests             []test
	by                int
	open              uint32
	first, end        int // the points of the cell that is cut
	floats, cutsBelow int
}

func newWitnesses(w *walker) *witnesses { return &witnesses{w: w, program: newProgram(w)} }

func (s *witnesses) reset() { s.points, s.first, s.floats.top = s.points[:0], 0, 0 }

func (s *witnesses) sift(k int, left gatesLeft) gatesLeft {
	w, start, from := s.w, len(s.w.tests), left.from
	for ; from < len(w.stages[k].gates) && len(w.tests) < start+batchSize && !w.failed; from++ {
		t, seen := w.gather(k, from), signs(0)
		for _, p := range s.points[s.first:] {
			seen |= signsOf(w.sureSign(&t, p.at), 0)
			if seen.positive()&seen.negative() != 0 {
				break
			}
		}
		positive := seen.positive() != 0 || s.reaches(&t, 1)
		w.decide(&t, positive, seen.negative() != 0 || s.reaches(&t, -1))
	}
	tests := w.tests[start:]
	for i := s.first; i < len(s.points); i++ {
		s.mark(&s.points[i], tests, 1<<len(tests)-1)
	}
	return gatesLeft{from: from}
}

// reaches reports whether a test takes the given sign on the cell, and keeps a point that shows it.
func (s *witnesses) reaches(t *test, sign float64) bool {
	found, at := s.program.reaches(t, sign)
	if at != nil {
		s.points = append(s.points, witness{at: append(s.floats.take(len(at))[:0], at...)})
	}
	return found
}

func (s *witnesses) mark(p *witness, tests []test, open uint32) {
	for p.signs = 0; open != 0; open &= open - 1 {
		i := bits.TrailingZeros32(open)
		p.signs |= signsOf(s.w.sureSign(&tests[i], p.at), i)
	}
}

func (s *witnesses) cut(tests []test, by int, open uint32) {
	s.cuts = append(s.cuts, division{tests, by, open, s.first, len(s.points), s.floats.top, len(s.program.walls)})
}

func (s *witnesses) look(side uint8) signs {
	cut := &s.cuts[len(s.cuts)-1]
	s.rewind(cut)
	s.program.add(len(s.w.walls) - 1)
	s.first = cut.end
	seen := signs(0)
	for _, p := range s.points[cut.first:cut.end] {
		if p.signs&signsOf(2*int(side)-1, cut.by) != 0 {
			s.points, seen = append(s.points, p), seen|p.signs
		}
	}
	for open := cut.open; open != 0 && !s.w.failed; open &= open - 1 {
		i := bits.TrailingZeros32(open)
		for _, sign := range [2]int{1, -1} {
			known := len(s.points)
			if seen&signsOf(sign, i) != 0 {
				continue
			}
			if !s.reaches(&cut.tests[i], float64(sign)) {
				seen |= signsOf(-sign, i) // It crossed a larger cell, so it is not zero throughout.
				break
			}
			seen |= signsOf(sign, i)
			if len(s.points) > known {
				s.mark(&s.points[known], cut.tests, cut.open)
				seen |= s.points[known].signs
			}
		}
	}
	return seen
}

func (s *witnesses) keep(uint8) {}

func (s *witnesses) uncut() {
	s.rewind(&s.cuts[len(s.cuts)-1])
	s.cuts = s.cuts[:len(s.cuts)-1]
}

func (s *witnesses) rewind(cut *division) {
	s.points, s.floats.top = s.points[:cut.end], cut.floats
	s.program.truncate(cut.cutsBelow)
}
