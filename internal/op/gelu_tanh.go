package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// GELUCubic means the nearest float64, as a weight does.
const GELUCubic float64 = 0.044715

var geluTanhRules = family{
	name:         "gelu_tanh",
	formula:      "z·(1 + tanh(√(2/π)·(z + 0.044715·z³)))/2",
	value:        func(_ Func, z float64) float64 { return z * logistic(geluGate(z)) },
	slope:        geluTanhSlope,
	enclose:      geluTanhShapes.enclose,
	bends:        geluTanhShapes.bends,
	series:       narrowed(geluTanhShapes.enclose, geluTanhSeries),
	float32Error: accuracy{ofValue: 8, ofArgument: 2}.bound,
	traits:       straightens,
}

var geluTanhShapes = symmetricShapes(geluTanhGateJet, -0.7524614220710163, 1.4185040087908283, 2.013480724624258)

// geluGate is 2u in gelu_tanh(z) = z·(1 + tanh u)/2 = z·logistic(2u), which does not cancel for z < 0.
func geluGate(z float64) float64 { return 2 * GELUScale * z * (1 + GELUCubic*z*z) }

func geluTanhSlope(_ Func, z float64) float64 {
	gate := geluGate(z)
	if math.IsInf(gate, 0) {
		return logistic(gate)
	}
	return logistic(gate) + z*logisticSlope(gate)*2*GELUScale*(1+3*GELUCubic*z*z)
}

func geluTanhGateJet(z interval.Interval) jet {
	z = withinTails(z)
	scale, cubic := geluScale.Scale(2), z.Square().Scale(GELUCubic)
	gateSlope := scale.Mul(cubic.Scale(3).Shift(1))
	gateBend := scale.Mul(z.Scale(GELUCubic).Scale(6))
	s := logisticJet(scale.Mul(z).Mul(cubic.Shift(1)))
	return jet{s[0], s[1].Mul(gateSlope), s[2].Mul(gateSlope.Square()).Add(s[1].Mul(gateBend))}.orTail(z)
}

func geluTanhSeries(_ Func, z interval.Interval, n int) taylor.Series {
	const terms = 4 // of a cubic
	cube := taylor.Series{z.PowInt(3), z.Square().Scale(3), z.Scale(3), interval.Point(1)}
	inner := cube.Scale(interval.Point(GELUCubic), terms)
	inner[0], inner[1] = inner[0].Add(z), inner[1].Shift(1)
	inner = inner.Scale(interval.Near(2*GELUScale), terms)
	return gatedSeries(z, logisticSeries(inner[0], n).Compose(inner, n), n)
}
