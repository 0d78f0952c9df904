package op

import "github.com/plica-nn/plica/internal/num/interval"

var heavisideRules = family{
	name:         "heaviside",
	formula:      "1 if z ≥ 0, else 0",
	value:        plain(heaviside),
	slope:        func(Func, float64) float64 { return 0 },
	enclose:      encloseHeaviside,
	pieces:       always(pieceList{{-unbounded, 0, 0, 0}, {0, unbounded, 0, 1}}),
	float32Error: exact,
	traits:       jumps,
	step:         always(Step{Low: 0, High: 1}),
}

func heaviside(z float64) float64 {
	switch {
	case z >= 0:
		return 1
	case z < 0:
		return 0
	}
	return z
}

func encloseHeaviside(_ Func, order int, z interval.Interval) interval.Interval {
	switch {
	case order == 0:
		return interval.Interval{Lo: heaviside(z.Lo), Hi: heaviside(z.Hi)}
	case z.Hi < 0 || z.Lo >= 0:
		return interval.Interval{}
	case order == 1:
		return interval.Interval{Hi: unbounded}
	}
	return interval.Entire()
}
