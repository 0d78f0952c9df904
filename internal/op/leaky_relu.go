package op

import "github.com/plica-nn/plica/internal/num/interval"

var leakyReLURules = family{
	name:         "leaky_relu",
	formula:      "z if z > 0, else a·z",
	defaults:     []float64{0.01},
	value:        leaky,
	slope:        leakySlope,
	enclose:      encloseLeaky,
	pieces:       leakyPieces,
	float32Error: accuracy{ofValue: 3}.bound,
	traits:       homogeneous | scalesFreely | straightens,
	affine:       func(f Func) bool { return f.p == 1 },
	liveStart:    always(1.0),
}

func leaky(f Func, z float64) float64 {
	if z < 0 {
		return f.p * z
	}
	return z
}

func leakySlope(f Func, z float64) float64 {
	if z > 0 {
		return 1
	}
	return f.p
}

func leakyPieces(f Func) pieceList { return pieceList{{-unbounded, 0, f.p, 0}, {0, unbounded, 1, 0}} }

func encloseLeaky(f Func, order int, z interval.Interval) interval.Interval {
	left, right := line(f.p, order, below(z, 0)), line(1, order, above(z, 0))
	return join(order, z, 0, interval.Point(1).Shift(-f.p), left, right)
}
