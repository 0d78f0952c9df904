package lp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// Whole coefficients make ties, parallel cuts and flat sets common.
func randomForm(rng *rand.Rand, d int, whole bool) []float64 {
	form := make([]float64, d+1)
	for i := range form {
		if form[i] = rng.NormFloat64(); whole {
			form[i] = math.Round(form[i])
		}
	}
	return form
}

func TestSolverAgreesWithExactProgram(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var solver Solver
	empty := 0
	for trial := range trials(2000) {
		d, whole := 1+rng.IntN(6), trial%2 == 0
		lo, hi := make([]float64, d), make([]float64, d)
		program := Program{Dimension: d}
		for i := range d {
			lo[i] = float64(rng.IntN(3) - 2)
			hi[i] = lo[i] + float64(rng.IntN(4))
			above, below := make([]float64, d+1), make([]float64, d+1)
			above[0], above[i+1], below[0], below[i+1] = -lo[i], 1, hi[i], -1
			program.Constraints = append(program.Constraints, Constraint{Form: Rationals(above)}, Constraint{Form: Rationals(below)})
		}
		solver.Reset(lo, hi)
		for range rng.IntN(8) {
			cut := randomForm(rng, d, whole)
			cut[0]++
			solver.Cut(cut)
			program.Constraints = append(program.Constraints, Constraint{Form: Rationals(cut)})
		}
		form := randomForm(rng, d, whole)
		got := solver.Maximize(form, math.Inf(-1))
		want, err := program.Maximize(t.Context(), Rationals(form))
		if err != nil {
			t.Fatal(err)
		}
		if want == nil {
			if empty++; !math.IsInf(got, -1) {
				t.Fatalf("trial %d: the set is empty, but the bound is %v", trial, got)
			}
			continue
		}
		nearest, _ := want.Value.Float64()
		if math.IsInf(got, 0) || new(big.Rat).SetFloat64(got).Cmp(want.Value) < 0 || got > nearest+1e-9 {
			t.Fatalf("trial %d: the bound is %v, and the maximum %v", trial, got, nearest)
		}
		for _, c := range program.Constraints {
			if Apply(c.Form, want.Point).Sign() < 0 {
				t.Fatalf("trial %d: the exact optimum breaks a constraint", trial)
			}
		}
	}
	if empty == 0 {
		t.Error("no set was empty")
	}
}

func TestStrictAndUnboundedPrograms(t *testing.T) {
	wall := Program{2, []Constraint{{Form: Rationals([]float64{-1, 3, 0})}, {Form: Rationals([]float64{1, -3, 0})}}}
	if point, _ := wall.Inside(t.Context()); point == nil || point[0].Cmp(big.NewRat(1, 3)) != 0 {
		t.Errorf("the wall 3x = 1 gave %v", point)
	}
	if best, _ := wall.Maximize(t.Context(), Rationals([]float64{0, 0, -1})); !best.Unbounded {
		t.Errorf("a free coordinate is bounded by %v", best.Value)
	}
	wall.Constraints[0].Strict = true
	if point, _ := wall.Inside(t.Context()); point != nil {
		t.Errorf("3x > 1 and 3x ≤ 1 gave %v", point)
	}
}

func TestSeparateSmallCases(t *testing.T) {
	square := [][]float64{{0, 0}, {0, 1}, {1, 0}, {1, 1}}
	for name, c := range map[string]struct {
		points   [][]float64
		positive []bool
		common   []float64
	}{
		"and":       {square, []bool{false, false, false, true}, nil},
		"one class": {square, []bool{true, true, true, true}, nil},
		"xor":       {square, []bool{false, true, true, false}, []float64{0.5, 0.5}},
		"touching":  {[][]float64{{0, 0}, {2, 2}, {1, 1}}, []bool{true, true, false}, []float64{1, 1}},
		"one ulp":   {[][]float64{{0, 0}, {2, 2}, {1, 1 + 0x1p-52}}, []bool{true, true, false}, nil},
	} {
		got, err := Separate(t.Context(), c.points, c.positive)
		if err != nil || got.Separable != (c.common == nil) || !slices.Equal(got.Common, c.common) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestSeparateManyRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	const d = 20
	plane := randomForm(rng, d, false)
	side := func(bias float64, weights, x []float64) bool {
		for i, v := range x {
			bias += weights[i] * v
		}
		return bias > 0
	}
	var points [][]float64
	var positive []bool
	for range trials(2000) {
		x := randomForm(rng, d-1, false)
		points, positive = append(points, x), append(positive, side(plane[0], plane[1:], x))
	}
	got, err := Separate(t.Context(), points, positive)
	if err != nil || !got.Separable {
		t.Fatalf("got %+v, %v", got, err)
	}
	for k, x := range points {
		if side(got.Bias, got.Weights, x) != positive[k] {
			t.Fatalf("row %d is on the wrong side", k)
		}
	}
	for k := range len(points) / 4 {
		positive[k] = !positive[k]
	}
	if got, err = Separate(t.Context(), points, positive); err != nil || got.Separable || len(got.Rows) > d+2 {
		t.Fatalf("with noisy labels, got %+v, %v", got, err)
	}
}
