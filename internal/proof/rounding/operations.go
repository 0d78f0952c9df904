package rounding

import (
	"math"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

const (
	u       = 0x1p-24  // float32's unit roundoff
	tiny    = 0x1p-126 // its least normal number, below which a processor may flush to zero
	largest = 1e38     // below float32's largest number, and below where the C's exp gives up
)

func mayOverflow(v value) bool { return !(v.span.Mag() <= largest) }

// halfGap bounds the error of rounding a number whose size is at most magnitude.
func halfGap(magnitude float64) float64 {
	const exponentBits = 0x7ff << 52
	return max(math.Float64frombits(math.Float64bits(magnitude)&exponentBits)*u, tiny)
}

func widened(span interval.Interval, by float64) interval.Interval {
	return span.Add(interval.Interval{Lo: -by, Hi: by})
}

// converted describes a real number of the span that is rounded to float32.
func converted(span interval.Interval) value {
	switch size := span.Mag(); {
	case size == 0:
		return value{span: span}
	case size > math.MaxFloat32:
		return value{interval.Entire(), math.Inf(1)}
	case span.IsPoint() && size >= tiny:
		stored := float64(float32(span.Lo))
		return value{span.Hull(interval.Point(stored)), math.Abs(span.Lo - stored)} // The difference is exact.
	default:
		return value{widened(span, halfGap(size)), halfGap(size)}
	}
}

// addProduct describes sum += weight·x, leaving out the error that x brings with it.
// A fused operation rounds once where this allows for twice.
func addProduct(sum value, weight float64, x interval.Interval) value {
	w := converted(interval.Point(weight))
	product := x.Mul(w.span)
	productErr := halfGap(product.Mag())
	if product.Mag() > largest {
		return value{span: interval.Entire()}
	}
	if fraction, _ := math.Frexp(weight); math.Abs(fraction) == 0.5 || x == interval.Point(1) {
		productErr = tiny
	}
	product = widened(product, productErr)
	span, sumErr := sum.span.Add(product), 0.0
	if !sum.span.IsZero() {
		// The old sum is a float32, so the new one is no further from the truth than the old one is.
		sumErr = max(min(halfGap(span.Mag()), product.Mag()), tiny)
	}
	err := interval.AddUp(interval.AddUp(interval.MulUp(w.err, x.Mag()), productErr), sumErr)
	return value{widened(span, sumErr), interval.AddUp(sum.err, err)}
}

// activate describes f(z). Its error is slope times that of z, and at most own more.
func activate(f op.Func, z value) (y value, slope interval.Interval, own float64) {
	span := f.Enclose(z.span)
	if f.Jumps() {
		if z.err > 0 {
			own = span.Width()
		}
		return value{span, own}, interval.Interval{}, own
	}
	slope, own = f.EncloseSlope(z.span), f.Float32Error(z.span.Mag(), span.Mag())
	carried := min(interval.MulUp(slope.Mag(), z.err), span.Width())
	return value{widened(span, own), interval.AddUp(carried, own)}, slope, own
}

// throughLink returns the bounds after a softmax or log-softmax, which are derived in emit/c_functions.tmpl.
func throughLink(link graph.Link, scores []value) []float64 {
	bounds, all, worst := make([]float64, len(scores)), scores[0].span, 0.0
	for i, score := range scores {
		bounds[i], all, worst = score.err, all.Hull(score.span), max(worst, score.err)
	}
	n := float64(len(scores))
	for i, score := range scores {
		switch link {
		case graph.Softmax: // The gradient of p has the 1-norm 2p(1 − p), which is at most ½.
			bounds[i] = interval.AddUp(min(1, interval.MulUp(worst, 0.5)), (10+2*n)*u)
		case graph.LogSoftmax:
			drop, logN := interval.AddUp(all.Hi, -score.span.Lo), interval.Log(interval.Point(n)).Hi
			own := interval.AddUp(interval.AddUp(10+2*n, interval.MulUp(5, logN)), interval.MulUp(3, drop))
			bounds[i] = interval.AddUp(interval.AddUp(score.err, worst), interval.MulUp(own, u))
		}
	}
	return bounds
}
