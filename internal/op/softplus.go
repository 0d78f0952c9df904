package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// Softplus is the integral of the sigmoid.
var softplusRules = family{
	name:         "softplus",
	formula:      "log(1 + exp z)",
	value:        func(_ Func, z float64) float64 { return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) },
	slope:        plain(logistic),
	enclose:      encloseSoftplus,
	bends:        softplusBends,
	series:       softplusSeries,
	float32Error: accuracy{ofValue: 12}.bound,
	traits:       alwaysRises | scalesFreely | straightens,
	liveStart:    always(1.0),
}

var softplusShape = newShape(func(z interval.Interval) interval.Interval {
	return above(z, 0).Add(interval.Log1p(interval.Exp(z.Abs().Neg())))
}, unbounded)

func encloseSoftplus(_ Func, order int, z interval.Interval) interval.Interval {
	if order == 0 {
		return softplusShape.over(z)
	}
	return encloseLogistic(order-1, z)
}

func softplusBends(_ Func, order int, _ interval.Interval) ([]interval.Interval, bool) {
	if order == 1 {
		return nil, true
	}
	return logisticShapes[1].turns, true
}

func softplusSeries(_ Func, z interval.Interval, n int) taylor.Series {
	value := softplusShape.over(z)
	if n == 1 {
		return taylor.Series{value}
	}
	return logisticSeries(z, n-1).Integral(value, n)
}
