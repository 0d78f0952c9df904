package prove

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// space is a box as a graph sees it: a coordinate for each number, level and flag of a missing number.
// The domain is what a proof covers, and witnesses stay between lo and hi.
type space struct {
	bound.Domain
	inputs []plica.Input
	first  []int // the first coordinate of each input
	lo, hi []float64
	free   []int // the coordinates of the numbers that are not pinned

	// ends are the real ends where they differ from the domain's. If exactEnds is not set they are
	// only known to lie inside the real ones.
	ends      []end
	exactEnds bool
	// between has a value for each coordinate whose side holds no float64.
	between map[int]*big.Rat
	// twin, if it is not −1, is an input for which one more coordinate holds a second value.
	twin int

	walls     []wall
	equations [][]*big.Rat // the walls in the coordinates alone that have to be 0
	ball      *ball
}

// end says that sign·(coordinate − at) is at least 0, or above 0 if strict.
type end struct {
	coordinate, sign int
	at               *big.Rat
	strict           bool
}

func newSpace(inputs []plica.Input, box plica.Box) *space {
	s := &space{inputs: inputs, twin: -1}
	for i, in := range inputs {
		s.first = append(s.first, len(s.lo))
		if side := box[i]; in.Levels == nil {
			s.addNumber(side)
			if in.Flagged {
				s.addFlag(side.Missing)
			}
		} else {
			s.addCategory(len(in.Levels), side.Levels)
		}
	}
	return s
}

func (s *space) add(lo, hi, outerLo, outerHi float64) {
	s.lo, s.hi, s.Lo, s.Hi = append(s.lo, lo), append(s.hi, hi), append(s.Lo, outerLo), append(s.Hi, outerHi)
}

func (s *space) addNumber(side plica.Side) {
	i := len(s.lo)
	lo, hi := side.Outer()
	if s.add(side.Min, side.Max, lo, hi); lo < hi {
		s.free = append(s.free, i)
	}
	if lo < side.Min {
		s.ends = append(s.ends, end{coordinate: i, sign: 1, at: rational(side.Min)})
	}
	if hi > side.Max {
		s.ends = append(s.ends, end{coordinate: i, sign: -1, at: rational(side.Max)})
	}
}

func (s *space) addCategory(count int, levels []int) {
	allows := func(level int) bool { return len(levels) == 0 || slices.Contains(levels, level) }
	s.Choices = append(s.Choices, bound.Choice{From: len(s.lo), To: len(s.lo) + count, Optional: allows(plica.MissingLevel)})
	for level := range count {
		if allows(level) {
			s.add(0, 1, 0, 1)
		} else {
			s.add(0, 0, 0, 0)
		}
	}
}

// newTwinSpace is the space of pairs of rows that differ in one number.
func newTwinSpace(inputs []plica.Input, box plica.Box, input int) *space {
	s := newSpace(inputs, given(box, input))
	s.twin = input
	s.addNumber(box[input])
	return s
}

func rational(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// coordinates returns the graph's input nodes. A model reads [space.features].
func (s *space) coordinates() []int {
	last := len(s.inputs) - 1
	nodes := make([]int, s.first[last]+s.inputs[last].Width())
	for i := range nodes {
		nodes[i] = i
	}
	return nodes
}

// width is the length of a side, or a stand-in for it if that is not finite.
func (s *space) width(i int) float64 {
	if width := s.hi[i] - s.lo[i]; width <= math.MaxFloat64 {
		return width
	}
	return 2 + math.Abs(min(max(0, s.lo[i]), s.hi[i]))
}

func (s *space) middle() []float64 {
	x := make([]float64, len(s.lo))
	for i, lo := range s.lo {
		x[i] = interval.Interval{Lo: lo, Hi: s.hi[i]}.Mid()
	}
	return s.snap(x)
}

// sample sets x to a random point. Extremes favour faces and corners, and so does this.
func (s *space) sample(random *rand.Rand, x []float64) {
	onFace := random.Float64()
	for i, lo := range s.lo {
		t := random.Float64()
		switch {
		case s.hi[i]-lo > math.MaxFloat64:
			x[i] = min(max(0, lo), s.hi[i]) + s.width(i)*math.Tan(math.Pi*(t-0.5))
		case random.Float64() < onFace:
			x[i] = [2]float64{lo, s.hi[i]}[int(2*t)]
		default:
			x[i] = lo + t*(s.hi[i]-lo)
		}
	}
	for _, c := range s.Choices {
		for i := c.From; i < c.To; i++ {
			x[i] = 0.5 + random.Float64()
		}
		if random.IntN(c.To-c.From+1) == 0 {
			clear(x[c.From:c.To])
		}
	}
	s.snap(x)
}

// snap moves x to a near point at which a witness may lie, and returns it.
func (s *space) snap(x []float64) []float64 {
	for _, c := range s.Choices {
		best, total := -1, 0.0
		for i := c.From; i < c.To; i++ {
			if s.hi[i] == 1 {
				if total += x[i]; best < 0 || x[i] > x[best] {
					best = i
				}
			}
		}
		chosen := best >= 0 && (!c.Optional || x[best] > 1-total)
		if clear(x[c.From:c.To]); chosen {
			x[best] = 1
		}
	}
	for i, v := range x {
		if v-v != 0 {
			v = 0
		}
		x[i] = min(max(v, s.lo[i]), s.hi[i]) + 0 // The sum turns −0 into 0.
	}
	if s.ball != nil {
		s.pullIntoBall(x)
	}
	return x
}

// lift returns a snapped point in exact numbers, moved onto the equations if there are any.
func (s *space) lift(x []float64) []*big.Rat {
	point := lp.Rationals(x)
	for i, value := range s.between {
		point[i] = value
	}
	if s.equations != nil {
		s.solve(x, point)
	}
	return point
}

// holds reports whether a point of the domain keeps to the ends.
func (s *space) holds(point []*big.Rat) bool {
	return !slices.ContainsFunc(s.ends, func(e end) bool {
		side := e.sign * point[e.coordinate].Cmp(e.at)
		return side < 0 || side == 0 && e.strict
	})
}

// within returns the part of a polyhedron that keeps to the ends.
func (s *space) within(p lp.Program) lp.Program {
	p.Constraints = slices.Clip(p.Constraints)
	for _, e := range s.ends {
		form := lp.ZeroForm(p.Dimension)
		form[1+e.coordinate].SetInt64(int64(e.sign))
		form[0].Neg(form[0].Mul(e.at, form[1+e.coordinate]))
		p.Constraints = append(p.Constraints, lp.Constraint{Form: form, Strict: e.strict})
	}
	return p
}

// isFloat reports whether a point is the floats that are nearest to it.
func isFloat(point []*big.Rat, nearest []float64) bool {
	return slices.EqualFunc(nearest, point, func(v float64, r *big.Rat) bool { return v-v == 0 && rational(v).Cmp(r) == 0 })
}

// witness returns the row that is nearest a point, and in a space of pairs the second row too.
func (s *space) witness(point []*big.Rat) witness {
	x := lp.Nearest(point)
	w := witness{Row: make([]float64, len(s.inputs)), Rounded: !isFloat(point, x)}
	for i, in := range s.inputs {
		w.Row[i] = x[s.first[i]]
		if in.Flagged && x[s.first[i]+1] == 1 {
			w.Row[i] = math.NaN()
		}
		if in.Levels != nil {
			if w.Row[i] = float64(slices.Index(x[s.first[i]:][:len(in.Levels)], 1)); w.Row[i] < 0 {
				w.Row[i] = math.NaN()
			}
		}
	}
	if s.twin >= 0 {
		w.Second = slices.Clone(w.Row)
		w.Second[s.twin] = x[len(x)-1]
	}
	return w
}
