package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

var eluRules = family{
	name:         "elu",
	formula:      "z if z > 0, else a·(exp z − 1)",
	defaults:     []float64{1},
	value:        elu,
	slope:        eluSlope,
	enclose:      encloseELU,
	kinks:        []float64{0},
	bends:        bendsAt(0),
	series:       narrowed(encloseELU, eluSeries),
	float32Error: accuracy{ofValue: 7}.bound,
	traits:       straightens,
}

func elu(f Func, z float64) float64 {
	if z > 0 {
		return z
	}
	return f.p * math.Expm1(z)
}

func eluSlope(f Func, z float64) float64 {
	if z > 0 {
		return 1
	}
	return f.p * math.Exp(z)
}

func encloseELU(f Func, order int, z interval.Interval) interval.Interval {
	curve := interval.Exp
	if order == 0 {
		curve = interval.Expm1
	}
	left, right := curve(below(z, 0)).Scale(f.p), line(1, order, above(z, 0))
	return join(order, z, 0, interval.Point(1).Shift(-f.p), left, right)
}

func eluSeries(f Func, z interval.Interval, n int) taylor.Series {
	if z.Lo > 0 {
		return taylor.Series{1: interval.Point(1)}
	}
	return taylor.Exp.Expand(z, n).Scale(interval.Point(f.p), n)
}
