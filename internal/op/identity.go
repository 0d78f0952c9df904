package op

import "github.com/plica-nn/plica/internal/num/interval"

var identityRules = family{
	name:         "identity",
	formula:      "z",
	value:        func(_ Func, z float64) float64 { return z },
	slope:        func(Func, float64) float64 { return 1 },
	enclose:      func(_ Func, order int, z interval.Interval) interval.Interval { return line(1, order, z) },
	pieces:       always(pieceList{{-unbounded, unbounded, 1, 0}}),
	float32Error: exact,
	traits:       alwaysRises | homogeneous | straightens | polynomial,
	affine:       always(true),
}
