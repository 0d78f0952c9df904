package train

import (
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/op"
)

// places says where an input stands among a model's network inputs, and among the trainer's features.
type places struct{ model, feature int }

// places also returns the number of features. The trainer has the numbers first, and gives each
// category one more level.
func (p *plan) places() (all []places, features int) {
	model, number := 0, 0
	for _, in := range p.schema.Inputs {
		if in.Levels == nil {
			features++
		}
	}
	for _, in := range p.schema.Inputs {
		if in.Levels == nil {
			all, number = append(all, places{model, number}), number+1
		} else {
			all, features = append(all, places{model, features}), features+len(in.Levels)+1
		}
		model += in.Width()
	}
	return all, features
}

// inheritedLayers returns the layers of the model to continue from, reading the trainer's features.
func (p *plan) inheritedLayers() ([]layer.Layer, error) {
	var layers []layer.Layer
	for _, l := range p.From.Network().Layers() {
		layers = append(layers, layer.Layer(l))
	}
	all, features := p.places()
	var featureOf []int
	for i, in := range p.schema.Inputs {
		for level := range in.Width() {
			featureOf = append(featureOf, all[i].feature+level)
		}
	}
	first := layers[0]
	var entries []layer.Entry
	for unit := range first.B() {
		for j, v := range first.A().Row(unit) {
			entries = append(entries, layer.Entry{Row: unit, Col: featureOf[j], Value: v})
		}
	}
	var err error
	layers[0], err = layer.FromEntries(features, entries, first.B(), first.Funcs()...)
	return layers, err
}

// assemble makes one model of trained networks that read the same ramps: their mean.
func (p *plan) assemble(ramps []learn.Ramp, members ...[]layer.Layer) (*plica.Model, error) {
	front, hingeOf, err := p.hingeLayer(ramps)
	if err != nil {
		return nil, err
	}
	nets := make([]*plica.Network, len(members))
	for m, layers := range members {
		first, err := p.foldFirst(layers[0], ramps, hingeOf, len(front.B()))
		if err != nil {
			return nil, err
		}
		if nets[m], err = networkOf(append([]layer.Layer{first}, layers[1:]...)); err != nil {
			return nil, err
		}
	}
	net := nets[0]
	if len(nets) > 1 {
		if net, err = meanOf(nets); err != nil {
			return nil, err
		}
	}
	var layers []layer.Layer
	if len(ramps) > 0 {
		layers = append(layers, front)
	}
	for _, l := range net.Layers() {
		layers = append(layers, layer.Layer(l))
	}
	for k := 0; k < len(layers) && p.Optimizer.takesBatches(); k++ {
		if layers[k], err = inSingle(layers[k]); err != nil {
			return nil, err
		}
	}
	if net, err = networkOf(layers); err != nil {
		return nil, err
	}
	return plica.NewModel(net, p.schema)
}

// meanOf takes the mean inside the last layer, if that is affine.
func meanOf(nets []*plica.Network) (*plica.Network, error) {
	mean, _, err := plica.Mean(nets...)
	if err != nil {
		return nil, err
	}
	layers := mean.Layers()
	last := len(layers) - 1
	if !layer.Layer(layers[last-1]).All(op.Identity) {
		return mean, nil
	}
	front, _ := plica.NewNetwork(layers[:last]...) // Parts of a network are networks.
	back, _ := plica.NewNetwork(layers[last])
	mean, _, err = plica.Concatenate(front, back)
	return mean, err
}

func networkOf(layers []layer.Layer) (*plica.Network, error) {
	public := make([]plica.Layer, len(layers))
	for k, l := range layers {
		public[k] = plica.Layer(l)
	}
	return plica.NewNetwork(public...)
}

// inSingle rounds a layer to the precision in which it was trained, so that an export need not.
func inSingle(l layer.Layer) (layer.Layer, error) {
	round := func(values []float64) []float64 {
		values = slices.Clone(values)
		for i, v := range values {
			values[i] = float64(float32(v))
		}
		return values
	}
	if !l.A().IsSparse() {
		return layer.FromDense(l.A().Cols(), round(l.A().Values()), round(l.B()), l.Funcs()...)
	}
	var entries []layer.Entry
	for unit := range l.B() {
		for j, v := range l.A().Row(unit) {
			entries = append(entries, layer.Entry{Row: unit, Col: j, Value: float64(float32(v))})
		}
	}
	return layer.FromEntries(l.A().Cols(), entries, round(l.B()), l.Funcs()...)
}

// hingeLayer passes the inputs on, and adds a ReLU hinge at each knot. Ramp i is a difference of
// the units hingeOf[i] and hingeOf[i]+1.
func (p *plan) hingeLayer(ramps []learn.Ramp) (l layer.Layer, hingeOf []int, err error) {
	var entries []layer.Entry
	var biases []float64
	var funcs []op.Func
	unit := func(input int, bias float64, f op.Func) {
		entries = append(entries, layer.Entry{Row: len(biases), Col: input, Value: 1})
		biases, funcs = append(biases, bias), append(funcs, f)
	}
	for j := range p.width() {
		unit(j, 0, op.Func{})
	}
	all, _ := p.places()
	for i, r := range ramps {
		input := all[slices.IndexFunc(all, func(at places) bool { return at.feature == r.Number })].model
		if i == 0 || ramps[i-1].Number != r.Number {
			unit(input, -r.From, op.ReLU.Func())
		}
		hingeOf = append(hingeOf, len(biases)-1)
		unit(input, -r.To, op.ReLU.Func())
	}
	l, err = layer.FromEntries(p.width(), entries, biases, funcs...)
	return l, hingeOf, err
}

// foldFirst rewrites a layer that reads the trainer's features as one that reads the hinge layer.
func (p *plan) foldFirst(l layer.Layer, ramps []learn.Ramp, hingeOf []int, inputs int) (layer.Layer, error) {
	all, features := p.places()
	values, b := l.A().Values(), slices.Clone(l.B())
	a := make([]float64, len(b)*inputs)
	for unit := range b {
		from, to, category := values[unit*l.A().Cols():], a[unit*inputs:], 0
		for i, in := range p.schema.Inputs {
			weights := from[all[i].feature:]
			if in.Levels == nil {
				to[all[i].model] = weights[0]
				continue
			}
			missing := p.effectOfMissing(category, weights[:len(in.Levels)+1])
			for level := range in.Levels {
				to[all[i].model+level] = weights[level] - missing
			}
			b[unit], category = b[unit]+missing, category+1
		}
		for i, r := range ramps {
			weight := from[features+i]
			to[hingeOf[i]] += weight * r.Slope()
			to[hingeOf[i]+1] -= weight * r.Slope()
			b[unit] += weight * r.Low
		}
	}
	return layer.FromDense(inputs, a, b, l.Funcs()...)
}

// effectOfMissing is what a unit should get from a category that is missing or unknown: what it
// learned for that, or else its mean over the levels.
func (p *plan) effectOfMissing(category int, weights []float64) float64 {
	last := len(weights) - 1
	if p.shares == nil || p.shares[category][last] > 0 {
		return weights[last]
	}
	mean := 0.0
	for level, share := range p.shares[category] {
		mean += share * weights[level]
	}
	return mean
}
