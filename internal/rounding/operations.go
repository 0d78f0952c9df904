package rounding

import (
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/activation"
	"github.com/plica-nn/plica/internal/exact"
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

func widened(span exact.Interval, by float64) exact.Interval {
	return span.Add(exact.Interval{Lo: -by, Hi: by})
}

// converted describes a real number of the span that is rounded to float32.
func converted(span exact.Interval) value {
	switch size := span.Mag(); {
	case size == 0:
		return value{span: span}
	case size > math.MaxFloat32:
		return value{exact.Entire(), math.Inf(1)}
	case span.IsPoint() && size >= tiny:
		stored := float64(float32(span.Lo))
		return value{span.Hull(exact.Point(stored)), math.Abs(span.Lo - stored)} // The difference is exact.
	default:
		return value{widened(span, halfGap(size)), halfGap(size)}
	}
}

// addProduct describes sum += weight·x, leaving out the error that x brings with it.
// A fused operation rounds once where this allows for twice.
func addProduct(sum value, weight float64, x exact.Interval) value {
	w := converted(exact.Point(weight))
	product := x.Mul(w.span)
	productErr := halfGap(product.Mag())
	if product.Mag() > largest {
		return value{span: exact.Entire()}
	}
	if fraction, _ := math.Frexp(weight); math.Abs(fraction) == 0.5 || x == exact.Point(1) {
		productErr = tiny
	}
	product = widened(product, productErr)
	span, sumErr := sum.span.Add(product), 0.0
	if !sum.span.IsZero() {
		// The old sum is a float32, so the new one is no further from the truth than the old one is.
		sumErr = max(min(halfGap(span.Mag()), product.Mag()), tiny)
	}
	err := exact.AddUp(exact.AddUp(exact.MulUp(w.err, x.Mag()), productErr), sumErr)
	return value{widened(span, sumErr), exact.AddUp(sum.err, err)}
}

// accuracy says that the C's f(z) errs by at most u·(ofValue·|f(z)| + ofArgument·|z| + fixed),
// and by what underflow adds.
type accuracy struct{ ofValue, ofArgument, fixed float64 }

// accuracies are derived beside each function in emit/c_functions.tmpl, and rounded up to cover
// terms in u². An activation that is not listed is computed exactly.
var accuracies = map[activation.Kind]accuracy{
	activation.LeakyReLU: {ofValue: 3},
	activation.PReLU:     {ofValue: 3},
	activation.Clip:      {ofValue: 2},
	activation.Sigmoid:   {ofValue: 7},
	activation.Tanh:      {ofValue: 11},
	activation.Softplus:  {ofValue: 12},
	activation.GELU:      {ofValue: 2, fixed: 24},
	activation.GELUTanh:  {ofValue: 8, ofArgument: 2},
	activation.SiLU:      {ofValue: 8},
	activation.Swish:     {ofValue: 8, ofArgument: 0.5},
	activation.ELU:       {ofValue: 7},
	activation.SELU:      {ofValue: 7},
	activation.Hardswish: {ofValue: 4},
	activation.Sin:       {ofArgument: 1.0 / 512, fixed: 8},
	activation.Cos:       {ofArgument: 1.0 / 512, fixed: 8},
	activation.Exp:       {ofValue: 5},
	activation.Square:    {ofValue: 2},
}

// maxAngle is the size beyond which the C's sine and cosine return NaN.
const maxAngle = 32768

// activationError bounds |the C's f(z) − f(z)| for a float32 z, given the sizes of z and f(z).
func activationError(f activation.Func, z, y float64) float64 {
	a, rounds := accuracies[f.Kind()]
	p, q := f.Params()
	switch kind := f.Kind(); {
	case !rounds:
		return 0
	case (kind == activation.Sin || kind == activation.Cos) && z > maxAngle, kind == activation.Swish && p != 0 && math.Abs(p) < tiny:
		return math.Inf(1)
	case kind == activation.Clip:
		if float64(float32(p)) == p && float64(float32(q)) == q {
			a.ofValue = 0
		}
		p = 0
	}
	underflow := exact.MulUp(4*tiny, exact.AddUp(exact.AddUp(1, z), math.Abs(p)))
	inUnits := exact.AddUp(exact.AddUp(exact.MulUp(a.ofValue, y), exact.MulUp(a.ofArgument, z)), a.fixed)
	return exact.AddUp(exact.MulUp(u, inUnits), underflow)
}

// activate describes f(z). Its error is slope times that of z, and at most own more.
func activate(f activation.Func, z value) (y value, slope exact.Interval, own float64) {
	span := f.Enclose(z.span)
	if f.Kind() == activation.Heaviside {
		if z.err > 0 {
			own = span.Width()
		}
		return value{span, own}, exact.Interval{}, own
	}
	slope, own = f.EncloseSlope(z.span), activationError(f, z.span.Mag(), span.Mag())
	carried := min(exact.MulUp(slope.Mag(), z.err), span.Width())
	return value{widened(span, own), exact.AddUp(carried, own)}, slope, own
}

// throughLink returns the bounds after a softmax or log-softmax, which are derived in emit/c_functions.tmpl.
func throughLink(link plica.Link, scores []value) []float64 {
	bounds, all, worst := make([]float64, len(scores)), scores[0].span, 0.0
	for i, score := range scores {
		bounds[i], all, worst = score.err, all.Hull(score.span), max(worst, score.err)
	}
	n := float64(len(scores))
	for i, score := range scores {
		switch link {
		case plica.LinkSoftmax: // The gradient of p has the 1-norm 2p(1 − p), which is at most ½.
			bounds[i] = exact.AddUp(min(1, exact.MulUp(worst, 0.5)), (10+2*n)*u)
		case plica.LinkLogSoftmax:
			drop, logN := exact.AddUp(all.Hi, -score.span.Lo), exact.Log(exact.Point(n)).Hi
			own := exact.AddUp(exact.AddUp(10+2*n, exact.MulUp(5, logN)), exact.MulUp(3, drop))
			bounds[i] = exact.AddUp(exact.AddUp(score.err, worst), exact.MulUp(own, u))
		}
	}
	return bounds
}
