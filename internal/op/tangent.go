package op

import (
	"math"
	"slices"
)

// Tangent returns how fast f(z) changes while z changes at the rate dz. At one of the kinks, which
// are those of [Func.Kinks], it takes the slope of the side that z moves to. A jump counts for nothing.
func (f Func) Tangent(z, dz float64, kinks []float64) float64 {
	if dz > 0 && slices.Contains(kinks, z) {
		z = math.Nextafter(z, unbounded)
	}
	return f.Slope(z) * dz
}

// SnapToEnd returns the end of a ramp, which is a clip with two ends, if z is as near to it as float32
// rounding of the unit's weights and bias can explain. Otherwise it returns z.
//
// Ramps that are meant to meet at a knot overlap or part by that much. In the sliver the slope is that of
// both or of neither, and rows lie just there, since knots are values of the data.
func (f Func) SnapToEnd(z, bias float64) float64 {
	const rounding, mostOfWidth = 0x1p-20, 0x1p-10
	width := f.q - f.p
	if f.kind != Clip || width == unbounded {
		return z
	}
	for _, end := range [...]float64{f.p, f.q} {
		if math.Abs(z-end) <= min(rounding*(math.Abs(end)+math.Abs(bias)), mostOfWidth*width) {
			return end
		}
	}
	return z
}
