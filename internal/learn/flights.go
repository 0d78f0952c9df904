package learn

import (
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// flight is some ramps of one number that follow each other, all as wide and as high as the first.
//
// Summing by parts, their weights times them is the running sums of the weights times the differences
// between neighbours. Of those differences, the hats, only two are not zero in a row.
type flight struct {
	Ramp           // the first
	feature, count int
}

func flightsOf(ramps []Ramp, feature int) []flight {
	var flights []flight
	for i, r := range ramps {
		if i > 0 && r.follows(ramps[i-1]) {
			flights[len(flights)-1].count++
		} else {
			flights = append(flights, flight{r, feature + i, 1})
		}
	}
	return flights
}

func (r Ramp) follows(before Ramp) bool {
	alike := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }
	return r.Number == before.Number && r.From == before.To &&
		alike(r.To-r.From, before.To-before.From) && alike(r.High-r.Low, before.High-before.Low)
}

// writeRamps is the plain way, which hats replace in a first layer that goes by rows.
func (e *Engine[T]) writeRamps(t *tile[T], x []T, feature int) {
	for i, r := range e.ramps {
		scale, slope := e.scale(r.Number), r.Slope()
		kernel.Ramp(t.line(x, feature+i), t.line(x, r.Number), scale*T(slope), scale*T(r.Low-slope*r.From), scale*T(r.Low), scale*T(r.High))
	}
}

// writeHats leaves out each ramp's Low, which is the same in every row.
func (e *Engine[T]) writeHats(t *tile[T], x []T) {
	places := t.line(t.spare, 0)
	for _, f := range e.flights {
		width, height := f.To-f.From, e.scale(f.Number)*T(f.High-f.Low)
		kernel.Ramp(places, t.line(x, f.Number), T(1/width), T(-f.From/width), 0, T(f.count))
		hats := x[f.feature*t.width:][:f.count*t.width]
		clear(hats)
		for r, place := range places[:t.rows] {
			ramp := min(max(int(place), 0), f.count-1)
			risen := height * (place - T(ramp))
			hats[max(ramp-1, 0)*t.width+r] = height - risen
			hats[ramp*t.width+r] = risen
		}
	}
}

// sumFlights readies the first layer's turned weights for the hats, and adds the Lows to its biases.
func (e *Engine[T]) sumFlights(s *span[T]) {
	for i, r := range e.ramps {
		e.lows[i] = e.scale(r.Number) * T(r.Low)
	}
	biases := s.turned[s.inputs*s.turnedRow:]
	(&kernel.Product[T]{M: 1, N: s.units, K: len(e.lows), A: e.lows, AStep: 1,
		B: s.turned[e.flights[0].feature*s.turnedRow:], BRow: s.turnedRow, C: biases, Start: biases}).Run()
	for _, f := range e.flights {
		weights := s.turned[f.feature*s.turnedRow:]
		kernel.RunningSums(weights, weights, f.count, s.turnedRow, false)
	}
}

// unsumFlights is the way back: from the gradient by the running sums to that by the weights.
func (e *Engine[T]) unsumFlights(grad []T, stride int, byBias []T) {
	for _, f := range e.flights {
		sums := grad[f.feature*stride:]
		kernel.RunningSums(sums, sums, f.count, stride, true)
	}
	ramps := grad[e.flights[0].feature*stride:]
	(&kernel.Product[T]{M: len(e.lows), N: len(byBias), K: 1, A: e.lows, ARow: 1, AStep: 1,
		B: byBias, C: ramps, CRow: stride, Start: ramps}).Run()
}
