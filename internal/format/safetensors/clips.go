package safetensors

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// farthestEnd keeps the sums below from rounding much more than a standardised value does.
const farthestEnd = 16

func isNearClip(f op.Func) bool {
	lo, hi := f.Params()
	near := func(end float64) bool { return math.Abs(end) <= farthestEnd || math.IsInf(end, 0) }
	return f.Kind() == op.Clip && near(lo) && near(hi)
}

// withoutMixedClips rewrites a layer that has clips among other units, since a Hardtanh has one pair of
// ends. It uses clip(z, a, b) = a + relu(b − a − relu(b − z)), whose signs still show that it never falls.
func withoutMixedClips(l layer.Layer) ([]layer.Layer, error) {
	inner := l.Funcs()
	if len(l.Runs()) == 1 || !slices.ContainsFunc(inner, isNearClip) {
		return []layer.Layer{l}, nil
	}
	units, b := len(inner), slices.Clone(l.B())
	signs, widths, floors := slices.Repeat([]float64{1}, units), make([]float64, units), make([]float64, units)
	outer := make([]op.Func, units)
	var first, second []layer.Entry
	for unit, f := range l.Funcs() {
		lo, hi := f.Params()
		if isNearClip(f) {
			inner[unit] = op.Func{}
		}
		if isNearClip(f) && !math.IsInf(hi, 0) {
			inner[unit], signs[unit], widths[unit] = op.ReLU.Func(), -1, hi
			b[unit] = hi - b[unit]
		}
		if isNearClip(f) && !math.IsInf(lo, 0) {
			outer[unit], floors[unit] = op.ReLU.Func(), lo
			widths[unit] -= lo
		}
		for j, weight := range l.A().Row(unit) {
			first = append(first, layer.Entry{Row: unit, Col: j, Value: signs[unit] * weight})
		}
		second = append(second, layer.Entry{Row: unit, Col: unit, Value: signs[unit]})
	}
	layers := make([]layer.Layer, 2)
	var err error
	if layers[0], err = layer.FromEntries(l.A().Cols(), first, b, inner...); err != nil {
		return nil, err
	}
	if layers[1], err = layer.FromEntries(units, second, widths, outer...); err != nil {
		return nil, err
	}
	if graph.AnyBut(0, floors) {
		layers = append(layers, layer.Diagonal(units, nil, floors, op.Func{}))
	}
	return layers, nil
}
