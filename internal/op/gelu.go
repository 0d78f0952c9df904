package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// GELUScale means the real number √(2/π).
const GELUScale = math.Sqrt2 / math.SqrtPi

var geluRules = family{
	name:         "gelu",
	formula:      "z·(1 + erf(z/√2))/2",
	value:        func(_ Func, z float64) float64 { return z * normalCDF(z) },
	slope:        func(_ Func, z float64) float64 { return normalCDF(z) + z*math.Exp(-z*z/2)*GELUScale/2 },
	enclose:      geluShapes.enclose,
	bends:        geluShapes.bends,
	series:       narrowed(geluShapes.enclose, geluSeries),
	float32Error: accuracy{ofValue: 2, fixed: 24}.bound,
	traits:       straightens,
}

var (
	geluScale  = interval.Near(GELUScale)
	geluShapes = symmetricShapes(normalJet, -0.7517915246935645, math.Sqrt2, 2)
)

func normalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

func normalJet(z interval.Interval) jet {
	z = withinTails(z)
	cdf := interval.Erfc(z.Mul(interval.Near(-math.Sqrt2 / 2))).Scale(0.5)
	density := interval.Exp(z.Square().Scale(-0.5)).Mul(geluScale).Scale(0.5)
	return jet{cdf, density, z.Mul(density).Neg()}.orTail(z)
}

func geluSeries(_ Func, z interval.Interval, n int) taylor.Series {
	root := interval.Near(math.Sqrt2 / 2)
	gate := taylor.Erf.Expand(z.Mul(root), n)
	gate.Stretch(root, n)
	gate[0] = gate[0].Shift(1)
	return gatedSeries(z, gate.Scale(interval.Point(0.5), n), n)
}
