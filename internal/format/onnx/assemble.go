package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// assemble puts each unit in the first layer that can hold it. A value that skips layers, as a
// residual does, is carried through them by identity units.
func (l *lowering) assemble(outputs []*unit) (*plica.Network, error) {
	depth := 0
	for _, u := range outputs {
		depth = max(depth, u.depth)
	}
	l.markReads()
	for _, u := range outputs {
		if u.lastRead = depth; u.links == nil && u.dots == nil {
			u.depth = depth // A constant needs no carrying.
		}
	}
	born := make([][]*unit, depth+1)
	for _, u := range l.units {
		born[u.depth] = append(born[u.depth], u)
	}
	layers, before := make([]plica.Layer, depth), l.inputs
	for k := 1; k <= depth; k++ {
		units := outputs
		if k < depth {
			units = born[k]
			slices.SortStableFunc(units, func(a, b *unit) int { return cmp.Compare(a.order, b.order) })
			for _, u := range before {
				if u.lastRead > k {
					units = append(units, u)
				}
			}
		}
		for i, u := range before {
			u.place = i
		}
		built, err := l.layer(units, k, len(before))
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", k, err)
		}
		layers[k-1], before = plica.Layer(built), units
	}
	return plica.NewNetwork(layers...)
}

func (l *lowering) markReads() {
	mark := func(links []link, depth int) {
		for _, k := range links {
			if k.from != nil {
				k.from.lastRead = max(k.from.lastRead, depth)
			}
		}
	}
	for _, u := range l.units {
		mark(u.links, u.depth)
		for _, d := range u.dots {
			d.lastRead = max(d.lastRead, u.depth)
		}
	}
	for _, b := range l.bundles {
		mark(b.links, b.lastRead)
	}
}

func (l *lowering) layer(units []*unit, depth, inputs int) (layer.Layer, error) {
	b, funcs, stored := make([]float64, len(units)), make([]op.Func, len(units)), 0
	for i, u := range units {
		if u.depth < depth {
			stored++
			continue
		}
		funcs[i], stored = u.f, stored+len(u.links)
		for _, d := range u.dots {
			stored += len(d.links)
		}
	}
	if err := l.spend(stored + len(units)); err != nil {
		return layer.Layer{}, err
	}
	if 4*stored > len(units)*inputs {
		return layer.FromDense(inputs, denseWeights(units, depth, inputs, b), b, funcs...)
	}
	var buffer [strip]float64
	row, entries := make([]float64, inputs), make([]layer.Entry, 0, stored)
	for i, u := range units {
		collect := func(links ...link) {
			for _, k := range links {
				if k.from != nil && row[k.from.place] != 0 {
					entries = append(entries, layer.Entry{Row: i, Col: k.from.place, Value: row[k.from.place]})
					row[k.from.place] = 0
				}
			}
		}
		if b[i] = u.addLinks(row, depth); u.depth < depth {
			collect(link{from: u})
			continue
		}
		for from, more := 0, true; more; from += strip {
			more = u.addDots(row, &b[i], from, &buffer)
		}
		collect(u.links...)
		for _, d := range u.dots {
			collect(d.links...)
		}
	}
	return layer.FromEntries(inputs, entries, b, funcs...)
}

// A dense matrix is read in tiles of so many inputs and units, since a MatMul stores a unit's weights
// far apart, and its neighbours' beside them.
const strip, band = 256, 32

// denseWeights returns the units' matrix, and sets their biases.
func denseWeights(units []*unit, depth, inputs int, biases []float64) []float64 {
	var buffer [strip]float64
	a := make([]float64, len(units)*inputs)
	for first := 0; first < len(units); first += band {
		last := min(first+band, len(units))
		for i := first; i < last; i++ {
			row := a[i*inputs:][:inputs]
			if units[i].depth >= depth && units[i].dots != nil {
				clear(row) // A fresh page that is read before it is written faults twice.
			}
			biases[i] = units[i].addLinks(row, depth)
		}
		for from, more := 0, true; more; from += strip {
			more = false
			for i := first; i < last; i++ {
				if u := units[i]; u.depth >= depth && u.addDots(a[i*inputs:][:inputs], &biases[i], from, &buffer) {
					more = true
				}
			}
		}
	}
	return a
}

// addLinks adds to a row the single weights that u has in the layer of the given depth, and returns its own bias there.
func (u *unit) addLinks(row []float64, depth int) (bias float64) {
	if u.depth < depth {
		row[u.place] = 1
		return 0
	}
	for _, k := range u.links {
		row[k.from.place] += k.scale
	}
	return u.bias
}

// addDots adds a strip of each of u's dot products to a row and a bias, and reports whether more follow.
func (u *unit) addDots(row []float64, bias *float64, from int, buffer *[strip]float64) (more bool) {
	for _, d := range u.dots {
		links := d.links[min(from, len(d.links)):min(from+strip, len(d.links))]
		weights, first, factor := buffer[:len(links)], d.first+from*d.stride, d.factor
		if d.packed.Data != nil {
			d.packed.Read(weights, first, d.stride)
		} else {
			for j := range weights {
				weights[j] = d.weights(first + j*d.stride)
			}
		}
		for j := range links {
			k, weight := &links[j], float64(factor*weights[j])
			if k.shift != 0 {
				*bias += float64(weight * k.shift)
			}
			if k.from != nil {
				row[k.from.place] += float64(weight * k.scale)
			}
		}
		more = more || from+strip < len(d.links)
	}
	return more
}
