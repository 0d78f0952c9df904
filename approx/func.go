package approx

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/distance"
	"github.com/plica-nn/plica/internal/approximate/spline"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// Func returns a spline for a Go function from lo to hi. The bound holds for every function that has
// f's values where f was called, and that changes by at most lipschitz times any change in x. It is an
// error if those values contradict that.
//
// It calls f at evenly spaced points, from one goroutine and at most about four million times. Their
// spacing takes up a hundredth of the tolerance if so many allow it, and never more than half. The
// activation must be continuous and piecewise linear.
func Func(ctx context.Context, f func(x float64) float64, lipschitz, lo, hi float64, options Options) (*Result, error) {
	s, err := newDataSettings(options)
	if err != nil {
		return nil, err
	}
	box := plica.Box{{Min: lo, Max: hi}}
	if err := checkSide("x", box[0]); err != nil {
		return nil, err
	}
	if !(lipschitz >= 0 && lipschitz <= largest) || lo == hi {
		return nil, fmt.Errorf("a function needs a Lipschitz constant from 0 to %v and two distinct ends, not %v, %v and %v", largest, lipschitz, lo, hi)
	}
	const spacingShare = 0.01
	swing, tol := lipschitz*(hi-lo)/2, s.Tolerance
	if s.Units > 0 {
		tol = swing / float64(4*s.Units) / float64(s.Units)
	}
	gaps := 1.0
	if swing > 0 {
		gaps = min(math.Ceil(swing/(spacingShare*tol)), maxSamples)
	}
	if s.Units == 0 && swing/gaps > tol/2 {
		return nil, fmt.Errorf("with a Lipschitz constant of %v, %d calls cannot prove a tolerance below %.2g", lipschitz, maxSamples, 2*swing/gaps)
	}
	samples, between, err := sampleFunc(ctx, f, lipschitz, lo, hi, gaps)
	if err != nil {
		return nil, err
	}
	return s.coverRounding(ctx, box, func(tol float64) (*Result, error) {
		room := interval.AddDown(tol, -between)
		if s.Units == 0 && room <= 0 {
			return nil, errTooFine
		}
		d, err := s.throughData(ctx, spline.Data{Samples: samples, Joined: true}, room)
		if err != nil {
			return nil, err
		}
		d.bound.Proved = interval.AddUp(d.bound.Proved, between)
		return d.result([]string{"x"}, []string{"y"}, box)
	})
}

// sampleFunc also returns how far the function can be from the lines between its samples.
func sampleFunc(ctx context.Context, f func(float64) float64, lipschitz, lo, hi, gaps float64) (samples []spline.Sample, between float64, err error) {
	for k := 0.0; k <= gaps; k++ {
		x := hi
		if k < gaps {
			x = min(hi, lo+(hi-lo)*(k/gaps))
		}
		if int(k)%1024 == 0 && ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		if len(samples) > 0 && x <= samples[len(samples)-1].X {
			continue
		}
		y := f(x)
		if !(math.Abs(y) <= largest) {
			return nil, 0, fmt.Errorf("the function is %v at %v, and the limit is %v", y, x, largest)
		}
		if len(samples) > 0 {
			last := samples[len(samples)-1]
			allowed := interval.MulUp(lipschitz, interval.AddUp(x, -last.X))
			// The function's own rounding is forgiven here, and charged to the bound.
			rise := interval.Point(y).Shift(-last.Min).Mag()
			if rise > allowed*(1+1e-6)+0x1p-48*(math.Abs(y)+lipschitz*math.Abs(x)) {
				return nil, 0, fmt.Errorf("the Lipschitz constant is too small: between %v and %v the function has a slope of %.6g", last.X, x, rise/(x-last.X))
			}
			between = max(between, allowed/2, rise/2)
		}
		samples = append(samples, spline.Sample{X: x, Min: y, Max: y})
	}
	return samples, interval.NextUp(between), nil
}

// distanceAtKinks bounds a piecewise-linear network's distance from the lines between samples, at the
// only other places where that can peak.
func distanceAtKinks(samples []spline.Sample, net *plica.Network) (worst float64) {
	if net.Depth() == 1 {
		return 0
	}
	hidden, whole := net.Layers()[0], interval.Interval{Lo: samples[0].X, Hi: samples[len(samples)-1].X}
	var xs []float64
	steepest, doubt := 0.0, 0.0
	for k, out := range net.Layers()[1].Row(0) {
		weight := hidden.Weight(k, 0)
		for _, z := range op.Func(hidden.Activation(k)).Kinks() {
			if kink := interval.Point(z).Shift(-hidden.Bias(k)).Div(interval.Point(weight)).Intersect(whole); kink.Lo <= kink.Hi {
				xs, doubt = append(xs, kink.Lo), max(doubt, kink.Width())
			}
		}
		slopes := op.Func(hidden.Activation(k)).EncloseSlope(interval.Entire())
		steepest = interval.AddUp(steepest, slopes.Scale(weight).Scale(out).Mag())
	}
	if len(xs) == 0 {
		return 0
	}
	chord := func(i int) interval.Interval {
		a, b := samples[i-1], samples[i]
		return interval.Point(b.Min).Shift(-a.Min).Div(interval.Point(b.X).Shift(-a.X))
	}
	slices.Sort(xs)
	distance.Values(net.Model(), xs, func(k int, y interval.Interval) {
		i := max(1, sort.Search(len(samples), func(i int) bool { return samples[i].X >= xs[k] }))
		truth := chord(i).Mul(interval.Point(xs[k]).Shift(-samples[i].X)).Shift(samples[i].Min)
		worst = max(worst, y.Sub(truth).Mag())
	})
	if doubt > 0 { // A kink that is no float64 lies this close to where it was looked for.
		steepestChord := 0.0
		for i := 1; i < len(samples); i++ {
			steepestChord = max(steepestChord, chord(i).Mag())
		}
		worst = interval.Point(steepest).Shift(steepestChord).Scale(doubt).Shift(worst).Hi
	}
	return worst
}
