package lp

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"
)

// Separation says whether a hyperplane parts two classes of points. Either answer is exact.
type Separation struct {
	Separable bool
	// If Separable, Bias + Weights·x is above 0 on the positive class and below 0 on the other.
	// These are the nearest float64s to the exact plane, which they equal unless the classes all
	// but touch.
	Weights []float64
	Bias    float64
	// Otherwise Common is the nearest float64s to a point in both classes' convex hulls, and it is
	// a mixture of the positive ones among Rows, and also of the others.
	Common []float64
	Rows   []int
}

// Separate decides whether the points that are marked positive are linearly separable from the rest.
func Separate(ctx context.Context, points [][]float64, positive []bool) (Separation, error) {
	if len(points) == 0 || len(points) != len(positive) {
		return Separation{}, errors.New("separation needs at least one point, and a class for each")
	}
	sides := make([]Constraint, len(points))
	for k, x := range points {
		if len(x) != len(points[0]) || slices.ContainsFunc(x, func(v float64) bool { return v-v != 0 }) {
			return Separation{}, errors.New("separation needs finite points of one length")
		}
		// The plane's coordinates are its bias and then its weights: ±(bias + weights·x) − 1 ≥ 0.
		form := Rationals(append([]float64{-1, 1}, x...))
		if !positive[k] {
			for _, v := range form[1:] {
				v.Neg(v)
			}
		}
		sides[k].Form = form
	}
	guess, chosen := guessPlane(points, positive)
	plane := Rationals(guess)
	program := Program{Dimension: len(guess)}
	for {
		wrong := misplaced(sides, plane)
		if len(wrong) == 0 {
			nearest := Nearest(plane)
			return Separation{Separable: true, Bias: nearest[0], Weights: nearest[1:]}, nil
		}
		if len(program.Constraints) > 0 || len(chosen) == 0 {
			chosen = append(chosen, wrong[:min(len(wrong), len(guess))]...)
		}
		for _, k := range chosen[len(program.Constraints):] {
			program.Constraints = append(program.Constraints, sides[k])
		}
		var weights []*big.Rat
		var err error
		if plane, weights, err = program.feasible(ctx); err != nil {
			return Separation{}, err
		}
		if plane == nil {
			return commonPoint(sides, positive, chosen, weights)
		}
	}
}

// Rationals returns the exact values of finite floats.
func Rationals(values []float64) []*big.Rat {
	exact := make([]*big.Rat, len(values))
	for i, v := range values {
		exact[i] = new(big.Rat).SetFloat64(v)
	}
	return exact
}

// Nearest returns the nearest float64 to each value.
func Nearest(values []*big.Rat) []float64 {
	nearest := make([]float64, len(values))
	for i, v := range values {
		nearest[i], _ = v.Float64()
	}
	return nearest
}

// misplaced lists the points that are not strictly on their side of a plane.
func misplaced(sides []Constraint, plane []*big.Rat) (wrong []int) {
	normal, _ := Whole(plane)
	var sum, term big.Int
	for k, side := range sides {
		point, _ := Whole(side.Form[1:])
		sum.SetInt64(0)
		for i := range point {
			sum.Add(&sum, term.Mul(&point[i], &normal[i]))
		}
		if sum.Sign() <= 0 {
			wrong = append(wrong, k)
		}
	}
	return wrong
}

// guessPlane maximises the margin in floats. It returns a plane, and the points that hold it.
func guessPlane(points [][]float64, positive []bool) (plane []float64, support []int) {
	d := len(points[0])
	centre, radius := make([]float64, d), make([]float64, d)
	for i := range d {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, x := range points {
			lo, hi = min(lo, x[i]), max(hi, x[i])
		}
		centre[i], radius[i] = lo/2+hi/2, max(hi/2-lo/2, Underflow)
	}
	// The coordinates are the margin, the bias and the weights.
	lo, hi := slices.Repeat([]float64{-1}, d+2), slices.Repeat([]float64{1}, d+2)
	lo[1], hi[1] = -float64(d+1), float64(d+1)
	var solver Solver
	solver.Reset(lo, hi)
	form := make([]float64, d+3)
	for k, x := range points {
		sign := -1.0
		if positive[k] {
			sign = 1
		}
		form[1], form[2] = -1, sign
		for i, v := range x {
			form[i+3] = sign * (v - centre[i]) / radius[i]
		}
		solver.Cut(form)
	}
	for i := range form {
		form[i] = 1e-9 * math.Sin(float64(i)) // Unequal costs keep the dual method from stalling.
	}
	form[1] = 1
	solver.Maximize(form, math.Inf(-1))
	plane = slices.Clone(solver.Point()[1:])
	for i := range d {
		if plane[i+1] /= radius[i]; radius[i] == Underflow {
			plane[i+1] = 0
		}
		plane[0] -= plane[i+1] * centre[i]
	}
	if slices.ContainsFunc(plane, func(v float64) bool { return v-v != 0 }) {
		clear(plane)
	}
	for _, dual := range solver.Duals() {
		support = append(support, dual.Cut)
	}
	return plane, support
}

// commonPoint turns the weights that refute every plane into a point, and checks it.
func commonPoint(sides []Constraint, positive []bool, chosen []int, weights []*big.Rat) (Separation, error) {
	d := len(sides[0].Form) - 2
	sums := map[bool][]*big.Rat{true: ZeroForm(d), false: ZeroForm(d)}
	var result Separation
	for n, k := range chosen {
		if weights[n].Sign() > 0 {
			result.Rows = append(result.Rows, k)
			for i, sum := range sums[positive[k]] {
				sum.Add(sum, new(big.Rat).Mul(weights[n], sides[k].Form[i+1]))
			}
		}
	}
	total := new(big.Rat).Set(sums[true][0])
	for i, sum := range sums[true] {
		if total.Sign() <= 0 || new(big.Rat).Neg(sum).Cmp(sums[false][i]) != 0 {
			return Separation{}, errors.New("internal error: the two classes' mixtures differ")
		}
		sum.Quo(sum, total)
	}
	slices.Sort(result.Rows)
	result.Common = Nearest(sums[true][1:])
	return result, nil
}
