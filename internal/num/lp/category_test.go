package lp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestACategoryCostsAboutItsLevels(t *testing.T) {
	const levels = 2000
	random := rand.New(rand.NewPCG(1, 2))
	form := make([]float64, 1+levels)
	for i := range levels {
		form[1+i] = random.NormFloat64()
	}
	atMostOne := slices.Repeat([]float64{-1}, 1+levels)
	atMostOne[0] = 1
	var s Solver
	s.Reset(make([]float64, levels), slices.Repeat([]float64{1}, levels))
	s.Cut(atMostOne)
	got, want := s.Maximize(form, math.Inf(-1)), slices.Max(form)
	if got < want || got > want+1e-6 || s.Looks > 20*levels {
		t.Errorf("got %v after %d looks at a column, want %v", got, s.Looks, want)
	}
}
