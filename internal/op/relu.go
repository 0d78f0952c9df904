package op

import "github.com/plica-nn/plica/internal/num/interval"

// ReLU shares the rules of the leaky ReLU, with a parameter of 0.
var reluRules = family{
	name:         "relu",
	formula:      "max(z, 0)",
	value:        func(_ Func, z float64) float64 { return max(z, 0) },
	slope:        leakySlope,
	enclose:      encloseLeaky,
	pieces:       leakyPieces,
	lines:        reluLines,
	float32Error: exact,
	traits:       neverFalls | homogeneous | scalesFreely | straightens,
	liveStart:    always(1.0),
}

// reluLines is the triangle relaxation, with the lower side that leaves the lesser area.
func reluLines(z interval.Interval) (above, below Line, gap float64) {
	const (
		// Each product below met at most two roundings, and applying this factor is a third.
		roundUp   = 1 + 4*interval.Unit
		underflow = 0x1p-600 // outweighs a product that underflows, and leaves room to be multiplied
	)
	switch {
	case z.Hi <= 0:
		return Line{}, Line{}, 0
	case z.Lo >= 0:
		return Line{Slope: 1}, Line{Slope: 1}, 0
	}
	// The chord's intercept is at least −slope·Lo and (1 − slope)·Hi, whatever the slope's rounding.
	slope := z.Hi / (z.Hi - z.Lo)
	gap = max(-slope*z.Lo, (1-slope)*z.Hi)*roundUp + underflow
	if z.Hi > -z.Lo {
		below.Slope = 1
	}
	return Line{slope, gap}, below, gap
}
