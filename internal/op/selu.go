package op

import (
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// SELU's constants mean the nearest float64, as a weight does.
const (
	SELUScale float64 = 1.0507009873554804934193349852946
	SELUAlpha float64 = 1.6732632423543772848170429916717
)

var seluRules = family{
	name:         "selu",
	formula:      "1.0507…·elu(z) with a = 1.6732…",
	value:        func(_ Func, z float64) float64 { return SELUScale * elu(unscaledSELU, z) },
	slope:        func(_ Func, z float64) float64 { return SELUScale * eluSlope(unscaledSELU, z) },
	enclose:      encloseSELU,
	kinks:        []float64{0},
	bends:        bendsAt(0),
	series:       narrowed(encloseSELU, seluSeries),
	float32Error: accuracy{ofValue: 7}.bound,
	traits:       straightens,
}

var unscaledSELU = Func{kind: ELU, p: SELUAlpha}

func encloseSELU(_ Func, order int, z interval.Interval) interval.Interval {
	return encloseELU(unscaledSELU, order, z).Scale(SELUScale)
}

func seluSeries(_ Func, z interval.Interval, n int) taylor.Series {
	if z.Lo > 0 {
		return taylor.Series{1: interval.Point(SELUScale)}
	}
	return taylor.Exp.Expand(z, n).Scale(interval.Point(SELUAlpha).Scale(SELUScale), n)
}
