package safetensors

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/columnmeta"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// activationsKey holds what Read would otherwise have to be told.
const activationsKey = "plica.activations"

// Read returns the chain of linear layers in a state dict. The activations are one spelling for all
// hidden layers, or a list with commas: one for each hidden layer, then perhaps one for the last,
// then perhaps a link. They may be empty if the file records them or has one layer.
func Read(data []byte, activations string) (*plica.Model, error) {
	tensors, metadata, err := unpack(data)
	if err != nil {
		return nil, err
	}
	modules, err := modulesOf(tensors)
	if err != nil {
		return nil, err
	}
	slopes := slices.DeleteFunc(slices.Clone(modules), func(m *module) bool { return !m.isSlopes() })
	linear, err := inRunningOrder(slices.DeleteFunc(modules, (*module).isSlopes))
	if err != nil {
		return nil, err
	}
	if len(linear) == 0 {
		return nil, errors.New("it holds no linear layer")
	}
	if recorded, ok := metadata[activationsKey]; ok {
		if activations != "" && activations != recorded && !slices.Contains(strings.Split(recorded, ","), activations) {
			return nil, fmt.Errorf("the file records its activations as %q: leave --activation out", recorded)
		}
		activations = recorded
	}
	var schema plica.Schema
	if text, ok := metadata[columnmeta.Key]; ok {
		if schema, err = columnmeta.Decode(text); err != nil {
			return nil, err
		}
	}
	var funcs []op.Func
	if funcs, schema.Link, err = parseActivations(activations, linear); err != nil {
		return nil, err
	}
	net, err := network(linear, funcs, slopes)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, schema)
}

// parseActivations returns an activation for each layer.
func parseActivations(text string, layers []*module) (funcs []op.Func, link plica.Link, err error) {
	hidden, spellings := len(layers)-1, strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	if n := len(spellings); n > 0 {
		for _, candidate := range []plica.Link{plica.LinkSigmoid, plica.LinkSoftmax, plica.LinkLogSoftmax} {
			// A sigmoid is the link only where no hidden layer is left to take it.
			if spellings[n-1] == candidate.String() && (candidate != plica.LinkSigmoid || n > max(hidden, 1)) {
				link = candidate
			}
		}
		if link != plica.LinkNone {
			spellings = spellings[:n-1]
		}
	}
	for _, spelling := range spellings {
		f, err := op.Parse(spelling)
		if err != nil {
			return nil, 0, err
		}
		funcs = append(funcs, f)
	}
	switch {
	case len(funcs) == 0 && hidden > 0:
		return nil, 0, errors.New("a state dict does not record its activation: name it, as in --activation relu")
	case len(funcs) == 1 && hidden == 0 && link == plica.LinkNone && !strings.Contains(text, ","):
		funcs = nil // It names the hidden layers' activation, and there are none.
	case len(funcs) == 1 && hidden > 1:
		if m := unevenGap(layers); m != nil {
			return nil, 0, fmt.Errorf("the layers' numbers leave room for an activation after some of them, but not after %q: give --activation a list of %d, with identity where there is none", m.name, hidden)
		}
		funcs = slices.Repeat(funcs, hidden)
	case len(funcs) != hidden && len(funcs) != hidden+1:
		return nil, 0, fmt.Errorf("%d activations for %d layers: give one, or one for each hidden layer, or one for each layer", len(funcs), hidden+1)
	}
	return append(funcs, op.Func{})[:hidden+1], link, nil
}

// unevenGap finds a layer of a Sequential that the next follows at once, while others have a module between.
func unevenGap(layers []*module) (tight *module) {
	split := func(m *module) (string, int) {
		cut := strings.LastIndex(m.name, ".") + 1
		index, err := strconv.Atoi(m.name[cut:])
		if err != nil {
			return m.name, 0
		}
		return m.name[:cut], index
	}
	loose := false
	for k := 1; k < len(layers); k++ {
		before, from := split(layers[k-1])
		if after, to := split(layers[k]); before == after && to == from+1 {
			tight = layers[k-1]
		} else if before == after {
			loose = true
		}
	}
	if !loose {
		return nil
	}
	return tight
}

// network gives the slopes, in order, to the layers whose activation is prelu.
func network(linear []*module, funcs []op.Func, slopes []*module) (*plica.Network, error) {
	learned := 0
	for _, f := range funcs {
		if f.Kind() == op.PReLU {
			learned++
		}
	}
	if len(slopes) > 0 && len(slopes) != learned {
		return nil, fmt.Errorf("%d tensors such as %q could be the slopes of a PReLU, but %d layers are given the activation prelu", len(slopes), slopes[0].weight.name, learned)
	}
	layers := make([]plica.Layer, len(linear))
	for k, m := range linear {
		var err error
		units := funcs[k : k+1]
		if funcs[k].Kind() == op.PReLU && len(slopes) > 0 {
			if units, err = slopes[0].hinges(); err != nil {
				return nil, err
			}
			slopes = slopes[1:]
		}
		if layers[k], err = m.layer(units); err != nil {
			return nil, err
		}
	}
	return plica.NewNetwork(layers...)
}

func (m *module) hinges() ([]op.Func, error) {
	slopes, err := m.weight.values(false)
	funcs := make([]op.Func, len(slopes))
	for i, slope := range slopes {
		if slope == 0 {
			funcs[i] = op.ReLU.Func()
		} else if slope != 1 {
			funcs[i] = op.PReLU.Func().WithParam(slope)
		}
	}
	return funcs, err
}

func (m *module) layer(funcs []op.Func) (plica.Layer, error) {
	a, err := m.weight.values(m.transposed)
	if err != nil {
		return plica.Layer{}, err
	}
	inputs, outputs := m.sizes()
	b := make([]float64, outputs)
	if m.bias != nil {
		if !slices.Equal(m.bias.Shape, []int{outputs}) {
			return plica.Layer{}, fmt.Errorf("the tensor %q has the shape %v, but its layer has %d units", m.bias.name, m.bias.Shape, outputs)
		}
		if b, err = m.bias.values(false); err != nil {
			return plica.Layer{}, err
		}
	}
	l, err := layer.FromDense(inputs, a, b, funcs...)
	if err != nil {
		err = fmt.Errorf("the layer %q: %w", m.name, err)
	}
	return plica.Layer(l), err
}
