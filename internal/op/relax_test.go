package op

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
)

// randomRange is narrow or wide, and often ends on a kink.
func randomRange(rng *rand.Rand) interval.Interval {
	a, b := randomEnd(rng), randomEnd(rng)
	if rng.IntN(2) == 0 {
		b = a + math.Ldexp(rng.NormFloat64(), 8-rng.IntN(40))
	}
	return interval.Point(a).Hull(interval.Point(b))
}

func pointOf(z interval.Interval, share float64) float64 { return min(z.Lo+(z.Hi-z.Lo)*share, z.Hi) }

func (l Line) enclose(z float64) interval.Interval {
	return interval.Point(z).Scale(l.Slope).Shift(l.Intercept)
}

// checkLines fails if the curve certainly passes a line at one of the points.
func checkLines(t *testing.T, r *Relaxation, above, below Line, points []float64) {
	t.Helper()
	if math.IsNaN(above.Intercept) || math.IsNaN(below.Intercept) || !isFinite(above.Slope) || !isFinite(below.Slope) {
		t.Fatalf("%v, order %d on %v: the lines are %v and %v", r.f, r.order, r.z, above, below)
	}
	for _, at := range points {
		y := r.f.enclose(r.order, interval.Point(at))
		if above.enclose(at).Hi < y.Lo || below.enclose(at).Lo > y.Hi {
			t.Fatalf("%v, order %d on %v: %v and %v miss %v at %v", r.f, r.order, r.z, above, below, y, at)
		}
	}
}

// pointsOf has the places where a line is most likely to fail.
func pointsOf(r *Relaxation, rng *rand.Rand, slopes ...float64) []float64 {
	points := []float64{r.z.Lo, r.z.Hi}
	for range 6 {
		points = append(points, pointOf(r.z, rng.Float64()))
	}
	for _, kink := range r.f.Kinks() {
		points = append(points, kink, interval.NextDown(kink), interval.NextUp(kink))
	}
	for _, slope := range slopes {
		top, _ := r.farthest(upperSide, slope, math.NaN())
		bottom, _ := r.farthest(lowerSide, slope, math.NaN())
		points = append(points, top.z, bottom.z)
	}
	for i, at := range points {
		points[i] = min(max(at, r.z.Lo), r.z.Hi)
	}
	return points
}

func TestLinesAreValid(t *testing.T) {
	trials := 300
	if testing.Short() {
		trials = 30
	}
	for _, f := range enclosedFuncs(t) {
		rng := rand.New(rand.NewPCG(7, 8))
		for trial := range trials {
			r := f.relax(trial%2, randomRange(rng))
			at := pointOf(r.z, []float64{0, 1, rng.Float64()}[rng.IntN(3)])
			above, below := r.Above(at), r.Below(at)
			slope := rng.NormFloat64()
			points := append(pointsOf(&r, rng, slope, above.Slope, below.Slope), at)
			checkLines(t, &r, above, below, points)

			offsets := r.Offsets(slope)
			checkLines(t, &r, Line{slope, offsets.Hi}, Line{slope, offsets.Lo}, points)

			// A bad guess at the touching point only loosens a line.
			above = Line{slope, r.intercept(upperSide, slope, at)}
			below = Line{slope, r.intercept(lowerSide, slope, at)}
			checkLines(t, &r, above, below, points)

			if r.order == 0 {
				above, below, _ = f.Lines(r.z)
				checkLines(t, &r, above, below, points)
			}
		}
	}
}

func TestLinesOnExtremeRanges(t *testing.T) {
	ends := []float64{-math.MaxFloat64, -1e150, -1e6, -750, -1e-300, 0, 5e-324, 720, 1e9, 1e300, math.MaxFloat64}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, f := range enclosedFuncs(t) {
		for i, lo := range ends {
			for _, hi := range ends[i:] {
				r := f.relax(rng.IntN(2), interval.Interval{Lo: lo, Hi: hi})
				at := r.z.Mid()
				points := []float64{lo, at, hi, min(max(-2, lo), hi), min(max(2, lo), hi)}
				checkLines(t, &r, r.Above(at), r.Below(at), points)
			}
		}
	}
}

// envelopeOnGrid is the plain reference: the furthest that any chord between points of a grid reaches.
func envelopeOnGrid(side float64, grid []point, at float64) float64 {
	best := -unbounded
	for _, a := range grid {
		for _, b := range grid {
			if a.z <= at && at < b.z {
				best = max(best, side*(a.y+a.slopeTo(b)*(at-a.z)))
			}
		}
	}
	return side * best
}

func TestLinesTouchTheEnvelope(t *testing.T) {
	const steps = 200
	for _, f := range enclosedFuncs(t) {
		rng := rand.New(rand.NewPCG(9, 10))
		for trial := range 12 {
			r := f.relax(trial%2, interval.Around(2*rng.NormFloat64(), 0.1+4*rng.Float64()))
			var grid []point
			add := func(z float64) {
				if r.z.Contains(z) {
					grid = append(grid, point{z, r.valueAt(z)})
				}
			}
			for i := range steps + 1 {
				add(pointOf(r.z, float64(i)/steps))
			}
			for _, kink := range f.Kinks() {
				add(kink - 1e-9)
				add(kink + 1e-9)
			}
			at := grid[rng.IntN(steps)].z
			top, bottom := envelopeOnGrid(upperSide, grid, at), envelopeOnGrid(lowerSide, grid, at)
			tolerance := 1e-3*f.enclose(r.order, r.z).Width() + 1e-12
			tolerance = min(tolerance, 1e-3*(1+math.Abs(top)))
			above, below := r.Above(at).enclose(at).Mid(), r.Below(at).enclose(at).Mid()
			if !(above-top <= tolerance && bottom-below <= tolerance) {
				t.Errorf("%v, order %d on %v at %v: from %v to %v, want %v to %v",
					f, r.order, r.z, at, below, above, bottom, top)
			}
			slope := r.Above(at).Slope
			if got, want := r.Offsets(slope).Hi, r.Above(at).Intercept; !(got-want <= tolerance) {
				t.Errorf("%v, order %d on %v: the offset for the slope %v is %v, want %v", f, r.order, r.z, slope, got, want)
			}
		}
	}
}

func TestKnownLines(t *testing.T) {
	z := interval.Interval{Lo: -1, Hi: 3}
	square, clip := Square.Func().Relax(z), Clip.Func().WithParam(0).Relax(z)
	squareSlope := Square.Func().RelaxSlope(z)
	for i, c := range []struct{ got, want Line }{
		{square.Above(0), Line{2, 3}},
		{square.Below(2), Line{4, -4}},
		{squareSlope.Above(1), Line{2, 0}},
		{squareSlope.Below(1), Line{2, 0}},
		{clip.Above(0), Line{0.5, 0.5}},
		{clip.Above(2), Line{0, 1}},
		{clip.Below(-0.5), Line{0, 0}},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func BenchmarkLines(b *testing.B) {
	for _, kind := range []Kind{ReLU, Clip, Tanh, GELU, SiLU} {
		b.Run(kind.String(), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 2))
			for b.Loop() {
				kind.Func().Lines(interval.Around(rng.NormFloat64(), 2*rng.Float64()))
			}
		})
	}
}
