package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

var sigmoidRules = family{
	name:    "sigmoid",
	formula: "1/(1 + exp(−z))",
	value:   func(_ Func, z float64) float64 { return logistic(z) },
	slope:   func(_ Func, z float64) float64 { return logisticSlope(z) },
	slopesFromValues: func(slopes, values []float64) {
		for i, y := range values {
			slopes[i] = y * (1 - y)
		}
	},
	enclose:      func(_ Func, order int, z interval.Interval) interval.Interval { return encloseLogistic(order, z) },
	bends:        logisticShapes.bends,
	series:       func(_ Func, z interval.Interval, n int) taylor.Series { return logisticSeries(z, n) },
	float32Error: accuracy{ofValue: 7}.bound,
	traits:       alwaysRises | straightens,
	step:         always(Step{Width: 1, Low: 0, High: 1}),
}

func logistic(z float64) float64 {
	e := math.Exp(-math.Abs(z))
	if z < 0 {
		return e / (1 + e)
	}
	return 1 / (1 + e)
}

func logisticSlope(z float64) float64 {
	e := math.Exp(-math.Abs(z))
	return e / ((1 + e) * (1 + e))
}

// logisticBend is log(2 + √3), where the curvature is least.
const logisticBend = 1.3169578969248168

var logisticShapes = shapes{
	1: newShape(func(z interval.Interval) interval.Interval { return logisticJet(z)[1] }, 0, 0),
	2: newShape(func(z interval.Interval) interval.Interval { return logisticJet(z)[2] }, 0, -logisticBend, logisticBend),
}

func encloseLogistic(order int, z interval.Interval) interval.Interval {
	if order == 0 {
		return interval.Logistic(z)
	}
	return logisticShapes[order].over(z)
}

// logisticJet works from the smaller of σ(z) and 1 − σ(z), so that the tails keep their digits.
func logisticJet(z interval.Interval) jet {
	small := interval.Logistic(z.Abs().Neg())
	large := small.Neg().Shift(1)
	slope := small.Mul(large)
	bend := slope.Mul(large.Sub(small))
	switch {
	case z.Lo >= 0:
		return jet{large, slope, bend.Neg()}
	case z.Hi <= 0:
		return jet{small, slope, bend}
	}
	return jet{small.Hull(large), slope, bend.Hull(bend.Neg())}
}

// logisticSeries uses σ(z) = (1 + tanh(z/2))/2.
func logisticSeries(z interval.Interval, n int) taylor.Series {
	half := interval.Point(0.5)
	s := taylor.Tanh.Expand(z.Scale(0.5), n)
	s.Stretch(half, n)
	s[0] = s[0].Shift(1)
	return s.Scale(half, n)
}
