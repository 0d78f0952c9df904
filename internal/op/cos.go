package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// The cosine is the sine's derivative.
var cosRules = family{
	name:    "cos",
	formula: "cos z",
	value:   plain(math.Cos),
	slope:   func(_ Func, z float64) float64 { return -math.Sin(z) },
	enclose: func(f Func, order int, z interval.Interval) interval.Interval { return encloseSine(f, order+1, z) },
	bends: func(f Func, order int, z interval.Interval) ([]interval.Interval, bool) {
		return sineBends(f, order+1, z)
	},
	series:       seriesOf(taylor.Cos),
	float32Error: sineFloat32Error,
}
