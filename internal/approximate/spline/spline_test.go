package spline

import (
	"math"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/plica-nn/plica"
)

func valueAt(knots []plica.Knot, x float64) float64 {
	i := min(len(knots)-1, max(1, sort.Search(len(knots), func(i int) bool { return knots[i].X >= x })))
	return line{knots[i-1], knots[i]}.at(x)
}

func sampled(f func(float64) float64, n int) Data {
	d := Data{Joined: true}
	for k := range n + 1 {
		x := float64(k) / float64(n)
		d.Samples = append(d.Samples, Sample{x, f(x), f(x)})
	}
	return d
}

func distance(d Data, knots []plica.Knot) (worst float64) {
	var chords []plica.Knot
	for _, s := range d.Samples {
		worst, chords = max(worst, s.Max-valueAt(knots, s.X), valueAt(knots, s.X)-s.Min), append(chords, plica.Knot{X: s.X, Y: s.Min})
	}
	for _, knot := range knots {
		if d.Joined {
			worst = max(worst, math.Abs(knot.Y-valueAt(chords, knot.X)))
		}
	}
	return worst
}

// Data made within the tolerance of some spline needs no more pieces than that has.
func TestNeverMorePiecesThanAKnownSpline(t *testing.T) {
	const tol = 0.1
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 4000 {
		pieces, d := 1+rng.IntN(8), Data{Joined: trial%2 == 0}
		known, steepness := []plica.Knot{{}}, math.Pow(10, 2*rng.Float64()-1)
		for i := range pieces {
			known = append(known, plica.Knot{X: known[i].X + 0.01 + rng.Float64(), Y: steepness * rng.NormFloat64()})
		}
		xs := []float64{0, known[pieces].X}
		for _, knot := range known[1:pieces] {
			if d.Joined {
				xs = append(xs, knot.X)
			}
		}
		for range rng.IntN(60) {
			xs = append(xs, known[pieces].X*rng.Float64())
		}
		sort.Float64s(xs)
		for _, x := range xs {
			noisy := func() float64 { return valueAt(known, x) + 0.999*tol*min(max(rng.NormFloat64(), -1), 1) }
			a, b := noisy(), noisy()
			if d.Joined || trial%4 == 1 {
				b = a
			}
			d.Samples = append(d.Samples, Sample{x, min(a, b), max(a, b)})
		}
		knots := d.Fewest(tol, pieces)
		if knots == nil {
			t.Fatalf("trial %d takes %d pieces, where %d will do", trial, len(d.Fewest(tol, 1000))-1, pieces)
		}
		if got := distance(d, knots); !(got <= tol+1e-9) {
			t.Fatalf("trial %d is %v from its data", trial, got)
		}
	}
}

// The closest n pieces to x² on [0, 1] err by 1/(8n²), and the closest n levels to x by 1/(2n).
func TestKnownOptima(t *testing.T) {
	parabola, ramp := sampled(func(x float64) float64 { return x * x }, 5000), sampled(func(x float64) float64 { return x }, 7)
	for _, n := range []int{1, 2, 3, 10, 31} {
		least := 1 / float64(8*n*n)
		if len(parabola.Fewest(1.001*least, n)) != n+1 || parabola.Fewest(0.999*least, n) != nil {
			t.Errorf("%d pieces do not reach just %v", n, least)
		}
		knots, near := Shape(Data.Fewest).Closest(t.Context(), []Data{parabola, parabola}, 2*n+1, 1e-9, 0)
		if got := distance(parabola, knots[1]); math.Abs(near/least-1) > 1e-3 || got > near+1e-12 {
			t.Errorf("the closest %d pieces claim %v and reach %v, want %v", n, near, got, least)
		}
		levels := ramp.Stairs(1.001/float64(2*n), n)
		if len(levels) != n || len(ramp.Stairs(0.999/float64(2*n), n)) != n+1 {
			t.Errorf("%d levels do not reach just 1/%d", n, 2*n)
		}
	}
}

func TestStairsStayNear(t *testing.T) {
	const tol = 0.03
	wave := sampled(func(x float64) float64 { return math.Sin(20 * x * x) }, 300)
	levels := wave.Stairs(tol, 1000)
	for _, s := range wave.Samples {
		i := sort.Search(len(levels), func(i int) bool { return levels[i].X > s.X }) - 1
		if math.Abs(levels[i].Y-s.Min) > tol+1e-12 {
			t.Fatalf("the level at %v is %v, and the data %v", s.X, levels[i].Y, s.Min)
		}
	}
	if wave.Stairs(tol, len(levels)-2) != nil {
		t.Error("the limit on steps is ignored")
	}
}
