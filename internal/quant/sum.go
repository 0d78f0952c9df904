package quant

import (
	"math"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
)

// mostShift leaves a sum of 32 bits room for the 16 of its value.
const mostShift = 15

// affine is one unit's argument, in terms of the integers that it reads.
type affine struct {
	base  interval.Interval // its value where all of them are 0
	terms []term            // of those that vary
}

type term struct {
	code
	column int32
	weight float64
}

// effect returns what one step of the input adds.
func (t term) effect() float64 { return float64(t.weight * t.step) }

func affineOf(step layer.Layer, unit int, x []code) affine {
	a := affine{base: interval.Point(step.B()[unit])}
	for j, weight := range step.A().Row(unit) {
		a.base = a.base.Add(interval.Point(x[j].origin).Scale(weight))
		if x[j].top > 0 {
			a.terms = append(a.terms, term{x[j], int32(j), weight})
		}
	}
	return a
}

// span holds the argument for any integers.
func (a affine) span() interval.Interval {
	span := a.base
	for _, t := range a.terms {
		span = span.Add(interval.Interval{Hi: float64(t.top)}.Scale(t.step).Scale(t.weight))
	}
	return span
}

// fit returns the unit whose shifted sum is the argument in the given code, with the most bits that
// its weights and its sum have room for.
func (a affine) fit(argument code, l Layer) (unit Unit, shift int) {
	for shift = a.greatestShift(argument, l); ; shift-- {
		if unit, fits := a.round(argument, shift, l); fits {
			return unit, shift
		}
	}
}

// greatestShift returns the shift at which the largest weight just fits.
func (a affine) greatestShift(argument code, l Layer) int {
	largest := 0.0
	for _, t := range a.terms {
		largest = max(largest, math.Abs(t.effect()))
	}
	room := math.Ldexp(float64(l.mostWeight())*math.Abs(argument.step), -l.Drop())
	return min(mostShift, math.Ilogb(room/largest))
}

func (l Layer) mostWeight() int { return 1<<(l.Bits-1) - 1 }

// round rounds the weights. The bias then makes up for the middle of what they and the shifts lose.
func (a affine) round(argument code, shift int, l Layer) (unit Unit, fits bool) {
	sumStep, scale := math.Ldexp(argument.step, -shift), math.Ldexp(1, l.Drop())
	exact := make([]float64, len(a.terms))
	for k, t := range a.terms {
		exact[k] = float64(t.effect() / sumStep * scale)
	}
	bias := (a.base.Mid()-argument.origin)/sumStep + float64(lostTo(shift).Hi/2)
	least, greatest := 0.0, 0.0
	for k, weight := range roundWeights(a.terms, exact, float64(l.mostWeight())) {
		t := a.terms[k]
		if t.role != level {
			bias += float64((exact[k] - weight) / scale * t.reach() / 2)
		}
		if weight == 0 {
			continue
		}
		bias += float64(lostTo(l.Drop()).Hi / scale / 2)
		product := math.Floor(weight * float64(t.top) / scale)
		least += min(product, 0)
		greatest += max(product, 0)
		unit.Columns = append(unit.Columns, t.column)
		unit.Weights = append(unit.Weights, int16(weight))
	}
	bias = math.Round(bias)
	if !(bias+least >= -math.MaxInt32 && bias+greatest <= math.MaxInt32) {
		return Unit{}, false
	}
	unit.Bias, unit.Shift = int32(bias), storedShift(shift)
	return unit, true
}

// lostTo holds what a shift takes from an integer.
func lostTo(shift int) interval.Interval {
	return interval.Interval{Hi: math.Ldexp(1, max(shift, 0)) - 1}
}

// storedShift limits a shift to one that C allows. Any longer one also takes every positive sum to the top.
func storedShift(shift int) int8 { return int8(max(shift, -31)) }
