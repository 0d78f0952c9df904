package nnet

import (
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// scaling is what a file does around its network. An input x enters as
// (clip(x, least, greatest) − mean)/range, and an output y leaves as y·outputRange + outputMean.
type scaling struct {
	least, greatest, means, ranges []float64
	outputMean, outputRange        float64
}

func unscaled(inputs int) scaling {
	all := func(v float64) []float64 { return slices.Repeat([]float64{v}, inputs) }
	return scaling{least: all(math.Inf(-1)), greatest: all(math.Inf(1)), means: all(0), ranges: all(1), outputRange: 1}
}

func (s scaling) rescales() bool {
	return anyBut(0, s.means) || anyBut(1, s.ranges) || s.outputMean != 0 || s.outputRange != 1
}

func (s scaling) clips() bool {
	return anyBut(math.Inf(-1), s.least) || anyBut(math.Inf(1), s.greatest)
}

// scaled returns what is left in the network's own units: the clipping.
func (s scaling) scaled() scaling {
	bare := unscaled(len(s.least))
	for i, mean := range s.means {
		a, b := (s.least[i]-mean)/s.ranges[i], (s.greatest[i]-mean)/s.ranges[i]
		bare.least[i], bare.greatest[i] = min(a, b), max(a, b)
	}
	return bare
}

func (s scaling) box() plica.Box {
	box := make(plica.Box, len(s.least))
	for i := range box {
		box[i] = plica.Side{Min: s.least[i], Max: s.greatest[i]}
	}
	return box
}

// around returns the model that applies the scaling around a network's layers.
func (s scaling) around(layers []plica.Layer) (*plica.Model, error) {
	var schema plica.Schema
	for i, side := range s.box() {
		in := plica.Input{Min: side.Min, Max: side.Max, HasRange: !math.IsInf(side.Max-side.Min, 0)}
		if !s.clips() {
			in.Offset, in.Scale = s.means[i], 1/s.ranges[i]
		}
		schema.Inputs = append(schema.Inputs, in)
	}
	for range layers[len(layers)-1].Outputs() {
		schema.Outputs = append(schema.Outputs, plica.Output{Offset: s.outputMean, Scale: s.outputRange})
	}
	front, err := s.frontLayers()
	if err != nil {
		return nil, fmt.Errorf("the inputs' scaling: %w", err)
	}
	net, err := plica.NewNetwork(append(front, layers...)...)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, schema)
}

// frontLayers clips the inputs, then shifts and then scales them. A schema's scaling would come
// before the clip, whose ends would then have to be rounded.
func (s scaling) frontLayers() (layers []plica.Layer, _ error) {
	if !s.clips() {
		return nil, nil
	}
	n := len(s.least)
	clip, shift, scale := newDiagonal(n), newDiagonal(n), newDiagonal(n)
	for i := range n {
		shift.biases[i] = 0 - s.means[i]
		scale.entries[i].Value = 1 / s.ranges[i]
		switch lo, hi := s.least[i], s.greatest[i]; {
		case lo == hi:
			clip.entries[i].Value, clip.biases[i] = 0, lo
		case !math.IsInf(lo, 0) || !math.IsInf(hi, 0):
			f, err := op.New(op.Clip, lo, hi)
			if err != nil {
				return nil, err
			}
			clip.funcs[i] = f
		}
	}
	steps := []diagonal{clip}
	if anyBut(0, s.means) {
		steps = append(steps, shift)
	}
	if anyBut(1, s.ranges) {
		steps = append(steps, scale)
	}
	for _, step := range steps {
		l, err := layer.FromEntries(n, step.entries, step.biases, step.funcs...)
		if err != nil {
			return nil, err
		}
		layers = append(layers, plica.Layer(l))
	}
	return layers, nil
}

// diagonal is a layer in which each unit reads the one before it. It starts as the identity.
type diagonal struct {
	entries []layer.Entry
	biases  []float64
	funcs   []op.Func
}

func newDiagonal(n int) diagonal {
	d := diagonal{make([]layer.Entry, n), make([]float64, n), make([]op.Func, n)}
	for i := range n {
		d.entries[i] = layer.Entry{Row: i, Col: i, Value: 1}
	}
	return d
}
