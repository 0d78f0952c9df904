package learn

import "github.com/plica-nn/plica/internal/cpu/kernel"

// chooseWays lets a layer go by rows where a product can then skip zeros: those of the ReLUs before
// it or of the features, or at least its own on the way back.
func (e *Engine[T]) chooseWays() {
	if !isSingle[T]() || !kernel.SkipsZeros() {
		return
	}
	for k := range len(e.layers) - 1 {
		s := &e.layers[k]
		if s.units < kernel.NarrowestSkipping {
			continue
		}
		if k == 0 {
			e.chooseFeatures()
		}
		// Turning the weights of many dense inputs would cost more than turning the layer's outputs.
		if s.sparseInput || s.relu && s.inputs <= tileRows {
			s.turnedRow = kernel.Stride[T](s.units)
			s.turned = kernel.Make[T]((s.inputs + 1) * s.turnedRow)
		}
		next := &e.layers[k+1]
		next.backByRows = next.sparseDelta || s.relu && s.turned != nil
	}
}

// chooseFeatures takes hats for ramps, if most features are then zero.
func (e *Engine[T]) chooseFeatures() {
	first := &e.layers[0]
	flights := flightsOf(e.ramps, first.inputs-len(e.ramps))
	nonZeros := e.data.Numbers + len(e.data.Levels) + len(e.embedded)*(EmbeddingWidth-1) + 2*len(flights)
	if 2*nonZeros < first.inputs {
		first.sparseInput = true
		e.flights, e.lows = flights, make([]T, len(e.ramps))
	}
}

func isSingle[T kernel.Float]() bool {
	_, single := any(T(0)).(float32)
	return single
}

// turnWeights copies the parameters as they are now, for the layers that go by rows.
func (e *Engine[T]) turnWeights() {
	for k := range e.layers {
		s := &e.layers[k]
		if s.turned == nil {
			continue
		}
		kernel.Transpose(s.turned, s.turnedRow, e.Params[s.weights:], s.row, s.units, s.inputs)
		copy(s.turned[s.inputs*s.turnedRow:], e.Params[s.bias:][:s.units])
		if k == 0 && e.flights != nil {
			e.sumFlights(s)
		}
	}
}
