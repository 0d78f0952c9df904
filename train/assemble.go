package train

import (
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/op"
)

// assemble makes one model of trained networks: their mean, with its outputs multiplied by sharpness.
func (p *plan) assemble(sharpness float64, members ...learn.Net) (*plica.Model, error) {
	if p.anyDemand(func(d *demand) bool { return len(d.slopes) > 0 }) {
		sharpness = min(sharpness, 1) // More would steepen them.
	}
	front := p.newFront(members)
	nets := make([]*plica.Network, len(members))
	for m, member := range members {
		layers := slices.Clone(member.Layers)
		var err error
		layers[0], err = front.fold(m)
		if err != nil {
			return nil, err
		}
		nets[m], err = networkOf(layers)
		if err != nil {
			return nil, err
		}
	}
	layers, err := meanOf(nets)
	if err != nil {
		return nil, err
	}
	layers, err = p.endLayers(layers, sharpness)
	if err != nil {
		return nil, err
	}
	layers, err = front.before(layers)
	if err != nil {
		return nil, err
	}
	for k := 0; k < len(layers) && p.Optimizer.takesBatches(); k++ {
		if layers[k], err = inSingle(layers[k]); err != nil {
			return nil, err
		}
	}
	return p.limited(layers)
}

// meanOf takes the mean inside the last layer, if that is affine.
func meanOf(nets []*plica.Network) ([]layer.Layer, error) {
	if len(nets) == 1 {
		return layersOf(nets[0]), nil
	}
	mean, _, err := plica.Mean(nets...)
	if err != nil {
		return nil, err
	}
	layers := layersOf(mean)
	last := len(layers) - 1
	if !layers[last-1].All(op.Identity) {
		return layers, nil
	}
	front, _ := networkOf(layers[:last]) // Parts of a network are networks.
	back, _ := networkOf(layers[last:])
	mean, _, err = plica.Concatenate(front, back)
	if err != nil {
		return nil, err
	}
	return layersOf(mean), nil
}

// endLayers sharpens the outputs, and takes those on a log scale back to their own. The default
// model first holds such a logarithm near what it has seen, since exp would blow any stray value up.
func (p *plan) endLayers(layers []layer.Layer, sharpness float64) ([]layer.Layer, error) {
	if sharpness == 1 && p.logs == nil {
		return layers, nil
	}
	last := layers[len(layers)-1]
	factors := slices.Repeat([]float64{sharpness}, p.outputs())
	held, ends := last.Funcs(), last.Funcs()
	var identity []layer.Entry
	for i, scale := range p.logs {
		identity = append(identity, layer.Entry{Row: i, Col: i, Value: 1})
		if scale.Spread > 0 {
			factors[i], held[i], ends[i] = scale.Spread, scale.limits, op.Exp.Func()
		}
	}
	funcs := ends
	if p.holdsLogs {
		funcs = held
	}
	var entries []layer.Entry
	b := slices.Clone(last.B())
	for unit, factor := range factors {
		b[unit] *= factor
		for j, v := range last.A().Row(unit) {
			entries = append(entries, layer.Entry{Row: unit, Col: j, Value: factor * v})
		}
	}
	scaled, err := layer.FromEntries(last.A().Cols(), entries, b, funcs...)
	layers[len(layers)-1] = scaled
	if err != nil || !p.holdsLogs {
		return layers, err
	}
	end, err := layer.FromEntries(len(b), identity, make([]float64, len(b)), ends...)
	return append(layers, end), err
}

func layersOf(net *plica.Network) []layer.Layer {
	var layers []layer.Layer
	for _, l := range net.Layers() {
		layers = append(layers, layer.Layer(l))
	}
	return layers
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
			values[i] = single(v)
		}
		return values
	}
	if !l.A().IsSparse() {
		return layer.FromDense(l.A().Cols(), round(l.A().Values()), round(l.B()), l.Funcs()...)
	}
	var entries []layer.Entry
	for unit := range l.B() {
		for j, v := range l.A().Row(unit) {
			entries = append(entries, layer.Entry{Row: unit, Col: j, Value: single(v)})
		}
	}
	return layer.FromEntries(l.A().Cols(), entries, round(l.B()), l.Funcs()...)
}

// single leaves a number that float32 cannot hold as it is.
func single(v float64) float64 {
	if math.Abs(v) > math.MaxFloat32 {
		return v
	}
	return float64(float32(v))
}
