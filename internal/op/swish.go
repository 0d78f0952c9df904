package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// Swish's bounds come from swish(z) = silu(βz)/β.
var swishRules = family{
	name:         "swish",
	formula:      "z·sigmoid(a·z); fit learns a",
	defaults:     []float64{1},
	value:        func(f Func, z float64) float64 { return z * logistic(f.p*z) },
	slope:        func(f Func, z float64) float64 { return siluSlope(f.p * z) },
	paramSlope:   swishParamSlope,
	enclose:      encloseSwish,
	bends:        swishBends,
	series:       narrowed(encloseSwish, swishSeries),
	float32Error: swishFloat32Error,
	traits:       straightens,
	affine:       func(f Func) bool { return f.p == 0 },
}

func swishParamSlope(f Func, z float64) float64 {
	return z * (z * logisticSlope(f.p*z)) // z·z could overflow where the slope is 0.
}

func encloseSwish(f Func, order int, z interval.Interval) interval.Interval {
	beta := f.p
	if beta == 0 {
		return line(0.5, order, z)
	}
	y := siluShapes[order].over(z.Scale(beta))
	switch order {
	case 0:
		return y.Div(interval.Point(beta))
	case 1:
		return y
	}
	return y.Scale(beta)
}

// swishBends can ignore the sign of β, since SiLU's bends are symmetric about 0.
func swishBends(f Func, order int, _ interval.Interval) ([]interval.Interval, bool) {
	if f.p == 0 {
		return nil, true
	}
	return shrunk(siluShapes[order].turns, math.Abs(f.p)), true
}

func swishSeries(f Func, z interval.Interval, n int) taylor.Series {
	gate := logisticSeries(z.Scale(f.p), n)
	gate.Stretch(interval.Point(f.p), n)
	return gatedSeries(z, gate, n)
}

func swishFloat32Error(f Func, z, y float64) float64 {
	if f.p != 0 && math.Abs(f.p) < tiny32 { // Such a β keeps few of its digits, or none.
		return unbounded
	}
	return accuracy{ofValue: 8, ofArgument: 0.5}.bound(f, z, y)
}
