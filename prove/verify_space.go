package prove

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/proof/vnnlib"
)

// newPropertySpace returns the box around the inputs that meet some atoms, or nil if none does.
// With onlySides it is the box of the atoms that bound one input, which is what a checker takes.
func newPropertySpace(ctx context.Context, inputs []plica.Input, atoms []*vnnlib.Atom, onlySides bool) (*space, error) {
	sides := make([][2]*end, len(inputs)) // the lower end and the upper one
	for _, a := range atoms {
		if isSide(a) {
			t := a.Terms[0]
			at := new(big.Rat).Quo(a.Constant, t.Weight)
			narrow(sides, end{t.Index, t.Weight.Sign(), at.Neg(at), a.Strict})
		}
	}
	// Beyond this, exact programs take too long, and the search alone deals with the other atoms.
	const mostInputs = 24
	if !onlySides && len(inputs) <= mostInputs && slices.ContainsFunc(atoms, func(a *vnnlib.Atom) bool { return !isSide(a) }) {
		if empty, err := narrowToPolyhedron(ctx, sides, atoms); empty || err != nil {
			return nil, err
		}
	}
	s := &space{inputs: inputs, twin: -1, exactEnds: true, between: map[int]*big.Rat{}}
	for i, side := range sides {
		if lower, upper := side[0], side[1]; lower != nil && upper != nil {
			if order := lower.at.Cmp(upper.at); order > 0 || order == 0 && (lower.strict || upper.strict) {
				return nil, nil
			}
		}
		lo, outerLo := s.addEnd(side[0], -1)
		hi, outerHi := s.addEnd(side[1], 1)
		if math.IsInf(lo, 1) || math.IsInf(hi, -1) {
			return nil, fmt.Errorf("the input X_%d lies beyond the range of float64", i)
		}
		if lo > hi {
			middle := new(big.Rat).Add(side[0].at, side[1].at)
			s.between[i] = middle.Quo(middle, big.NewRat(2, 1))
			lo, _ = middle.Float64()
			hi = lo
		}
		if s.first = append(s.first, i); lo < hi {
			s.free = append(s.free, i)
		}
		s.add(lo, hi, outerLo, outerHi)
	}
	return s, nil
}

func narrow(sides [][2]*end, e end) {
	known := &sides[e.coordinate][(1-e.sign)/2]
	if *known == nil {
		*known = &e
	} else if order := e.sign * e.at.Cmp((*known).at); order > 0 || order == 0 && e.strict {
		*known = &e
	}
}

// addEnd returns the floats next to an end, inside and outside. With no end they are infinite.
func (s *space) addEnd(e *end, outward int) (inner, outer float64) {
	if e == nil {
		return math.Inf(outward), math.Inf(outward)
	}
	around := interval.FromRat(e.at)
	if inner, outer = around.Lo, around.Hi; outward < 0 {
		inner, outer = outer, inner
	}
	if e.strict && inner == outer {
		inner = math.Nextafter(inner, math.Inf(-outward))
	}
	if inner != outer {
		s.ends = append(s.ends, *e)
	}
	return inner, outer
}

// narrowToPolyhedron fits the sides to the points that meet all the atoms.
func narrowToPolyhedron(ctx context.Context, sides [][2]*end, atoms []*vnnlib.Atom) (empty bool, err error) {
	polyhedron := lp.Program{Dimension: len(sides)}
	for _, a := range atoms {
		form := lp.ZeroForm(len(sides))
		form[0] = a.Constant
		for _, t := range a.Terms {
			form[1+t.Index] = t.Weight
		}
		polyhedron.Constraints = append(polyhedron.Constraints, lp.Constraint{Form: form, Strict: a.Strict})
	}
	if point, err := polyhedron.Inside(ctx); point == nil {
		return true, err
	}
	for i := range sides {
		for _, sign := range []int{1, -1} {
			outward := lp.ZeroForm(len(sides))
			outward[1+i].SetInt64(int64(-sign))
			farthest, err := polyhedron.Maximize(ctx, outward)
			if err != nil {
				return false, err
			}
			if !farthest.Unbounded {
				narrow(sides, end{i, sign, farthest.Point[i], false})
			}
		}
	}
	return false, nil
}
