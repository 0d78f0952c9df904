package op

import (
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

var siluRules = family{
	name:         "silu",
	formula:      "z·sigmoid(z)",
	value:        func(_ Func, z float64) float64 { return z * logistic(z) },
	slope:        plain(siluSlope),
	enclose:      siluShapes.enclose,
	bends:        siluShapes.bends,
	series:       narrowed(siluShapes.enclose, siluSeries),
	float32Error: accuracy{ofValue: 8}.bound,
	traits:       straightens,
}

var siluShapes = symmetricShapes(logisticJet, -1.2784645427610737, 2.3993572805154675, 3.435840993535111)

func siluSlope(z float64) float64 { return logistic(z) + z*logisticSlope(z) }

func siluSeries(_ Func, z interval.Interval, n int) taylor.Series {
	return gatedSeries(z, logisticSeries(z, n), n)
}
