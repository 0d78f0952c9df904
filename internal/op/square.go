package op

import (
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

var squareRules = family{
	name:         "square",
	formula:      "z²",
	value:        func(_ Func, z float64) float64 { return z * z },
	slope:        func(_ Func, z float64) float64 { return 2 * z },
	enclose:      encloseSquare,
	bends:        bendsAt(),
	series:       seriesOf(taylor.WholePower(2)),
	float32Error: accuracy{ofValue: 2}.bound,
	traits:       scalesFreely | polynomial,
	liveStart:    always(1.0),
}

func encloseSquare(_ Func, order int, z interval.Interval) interval.Interval {
	if order == 0 {
		return z.Square()
	}
	return line(2, order-1, z)
}
