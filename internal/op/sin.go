package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

var sinRules = family{
	name:         "sin",
	formula:      "sin z",
	value:        plain(math.Sin),
	slope:        plain(math.Cos),
	enclose:      encloseSine,
	bends:        sineBends,
	series:       seriesOf(taylor.Sin),
	float32Error: sineFloat32Error,
}

func encloseSine(_ Func, order int, z interval.Interval) interval.Interval {
	curve := interval.Sin
	if order%2 == 1 {
		curve = interval.Cos
	}
	if order >= 2 {
		return curve(z).Neg()
	}
	return curve(z)
}

// sineBends lists multiples of π for an odd order, and the places halfway between them for an even one.
func sineBends(_ Func, order int, z interval.Interval) ([]interval.Interval, bool) {
	const farthest = 0x1p30 // half turns, within which the places stay narrow
	phase := 0.5 * float64(1-order%2)
	halfTurns := z.Div(interval.Pi()).Shift(-phase)
	if halfTurns.Width() >= mostBends || halfTurns.Mag() > farthest {
		return nil, false
	}
	var places []interval.Interval
	for k := math.Ceil(halfTurns.Lo); k <= halfTurns.Hi; k++ {
		places = append(places, interval.Pi().Scale(k+phase))
	}
	return places, true
}

func sineFloat32Error(f Func, z, y float64) float64 {
	const maxAngle = 32768 // beyond which the C returns NaN
	if z > maxAngle {
		return unbounded
	}
	return accuracy{ofArgument: 1.0 / 512, fixed: 8}.bound(f, z, y)
}
