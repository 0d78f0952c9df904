package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// Tanh's derivatives come from tanh z = 2·σ(2z) − 1.
var tanhRules = family{
	name:    "tanh",
	formula: "tanh z",
	value:   plain(math.Tanh),
	slope:   func(_ Func, z float64) float64 { return 4 * logisticSlope(2*z) },
	slopesFromValues: func(slopes, values []float64) {
		for i, y := range values {
			slopes[i] = (1 - y) * (1 + y)
		}
	},
	enclose: encloseTanh,
	bends: func(_ Func, order int, _ interval.Interval) ([]interval.Interval, bool) {
		return shrunk(logisticShapes[order].turns, 2), true
	},
	series:       seriesOf(taylor.Tanh),
	float32Error: accuracy{ofValue: 11}.bound,
	traits:       alwaysRises | straightens,
	step:         always(Step{Width: 0.5, Low: -1, High: 1}),
}

func encloseTanh(_ Func, order int, z interval.Interval) interval.Interval {
	if order == 0 {
		return interval.Tanh(z)
	}
	return encloseLogistic(order, z.Scale(2)).Scale(float64(int(2) << order))
}
