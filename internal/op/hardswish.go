package op

import (
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

var hardswishRules = family{
	name:         "hardswish",
	formula:      "z·min(max(z + 3, 0), 6)/6",
	value:        hardswish,
	slope:        hardswishSlope,
	enclose:      encloseHardswish,
	kinks:        []float64{-3, 3},
	bends:        bendsAt(-3, 3),
	series:       hardswishSeries,
	float32Error: accuracy{ofValue: 4}.bound,
	traits:       straightens,
}

func hardswish(_ Func, z float64) float64 {
	switch {
	case z <= -3:
		return 0
	case z >= 3:
		return z
	}
	return z * (z + 3) / 6
}

func hardswishSlope(_ Func, z float64) float64 {
	switch {
	case z <= -3:
		return 0
	case z > 3:
		return 1
	}
	return z/3 + 0.5
}

// hardswishParabola is the part between the kinks.
var hardswishParabola = newShape(func(z interval.Interval) interval.Interval {
	return z.Mul(z.Shift(3)).Div(interval.Point(6))
}, unbounded, -1.5)

func encloseHardswish(_ Func, order int, z interval.Interval) interval.Interval {
	middle := below(above(z, -3), 3)
	switch order {
	case 0:
		middle = hardswishParabola.over(middle)
	case 1:
		middle = middle.Div(interval.Point(3)).Shift(0.5)
	default:
		middle = interval.Point(3).Inv()
	}
	bend := interval.Point(-0.5)
	fromLeft := join(order, above(z, -3), 3, bend, middle, line(1, order, above(z, 3)))
	return join(order, z, -3, bend, interval.Interval{}, fromLeft)
}

func hardswishSeries(f Func, z interval.Interval, _ int) taylor.Series {
	return quadraticSeries(encloseHardswish(f, 0, z), encloseHardswish(f, 1, z), encloseHardswish(f, 2, z))
}
