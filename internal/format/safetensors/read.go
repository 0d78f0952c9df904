package safetensors

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/columnmeta"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
)

// Options is what a state dict does not record. The fields are those of modelfile.LoadOptions.
type Options struct {
	Activation, OutputActivation string
	Layers                       []string
}

// Read returns the chain of linear layers in a state dict. A note in its origin says how it runs.
func Read(data []byte, o Options) (*plica.Model, error) {
	tensors, metadata, err := unpack(data)
	if err != nil {
		return nil, err
	}
	recorded, isOurs := metadata[activationsKey]
	if isOurs && o.Layers != nil {
		return nil, option.Errorf("the file records how its layers run: leave out LoadOptions.Layers")
	}
	modules := modulesOf(tensors)
	steps, loose, err := chooseSteps(modules, o.Layers)
	if err != nil {
		return nil, err
	}
	var schema plica.Schema
	if text, ok := metadata[columnmeta.Key]; ok {
		if schema, err = columnmeta.Decode(text); err != nil {
			return nil, err
		}
	}
	if isOurs {
		schema.Link, err = activateAsRecorded(steps, recorded, o)
	} else {
		schema.Link, err = activate(steps, o)
	}
	if err != nil {
		return nil, err
	}
	hasSlopes := slices.ContainsFunc(modules, func(m *module) bool { return m.check(true) == nil && m.isSlopes() })
	if err := placeSlopes(steps, loose, hasSlopes); err != nil {
		return nil, err
	}
	net, err := network(steps)
	if err != nil {
		return nil, err
	}
	model, err := columnmeta.NewModel(net, schema, metadata)
	if err != nil || isOurs {
		return model, err
	}
	return model.WithOrigin(plica.Origin{Notes: []string{describe(steps, schema.Link)}}), nil
}

// chooseSteps returns the layers in running order, and the slopes that have no place yet.
func chooseSteps(modules []*module, names []string) (steps []step, loose []*module, err error) {
	if len(names) == 0 {
		steps, loose, err = checkedSteps(modules, false)
	} else {
		steps, loose, err = listedSteps(modules, names)
	}
	if err == nil && len(steps) == 0 {
		err = errors.New("it holds no linear layer")
	}
	return steps, loose, err
}

func checkedSteps(modules []*module, listed bool) ([]step, []*module, error) {
	for _, m := range modules {
		if err := m.check(listed); err != nil {
			return nil, nil, err
		}
	}
	return stepsOf(modules)
}

// listedSteps takes each name to be a linear layer, the slopes after the one before, or a module
// with layers inside it.
func listedSteps(modules []*module, names []string) (steps []step, loose []*module, _ error) {
	for _, name := range names {
		found, isLayer := modulesNamed(modules, name)
		if found == nil {
			return nil, nil, option.Errorf("LoadOptions.Layers has %q, but the layers are %s", name, listNames(modules))
		}
		more, slopes, err := checkedSteps(found, isLayer)
		if err != nil {
			return nil, nil, err
		}
		switch last := len(steps) - 1; {
		case more == nil && len(slopes) == 1 && last >= 0 && steps[last].slopes == nil:
			steps[last].slopes, slopes = slopes[0], nil
		case more != nil && last >= 0 && !feeds(steps[last].module, more[0].module):
			before, after := steps[last].weight, more[0].weight
			return nil, nil, option.Errorf("in LoadOptions.Layers, %q, of shape %v, cannot follow %q, of shape %v",
				after.name, after.Shape, before.name, before.Shape)
		}
		steps, loose = append(steps, more...), append(loose, slopes...)
	}
	return steps, loose, nil
}

func modulesNamed(modules []*module, name string) (inside []*module, isLayer bool) {
	for _, m := range modules {
		if m.weight != nil && (m.name == name || m.weight.name == name) {
			return []*module{m}, true
		}
		if strings.HasPrefix(m.name, name+".") || strings.HasPrefix(m.name, name+"/") {
			inside = append(inside, m)
		}
	}
	return inside, false
}

// describe lists the layers and their activations as they run.
func describe(steps []step, link plica.Link) string {
	var stages []string
	for _, s := range steps {
		stages = append(stages, fmt.Sprintf("%.100q", cmp.Or(s.name, s.weight.name)))
		switch {
		case s.slopes != nil:
			stages = append(stages, fmt.Sprintf("prelu %.100q", s.slopes.name))
		case s.f != op.Func{}:
			stages = append(stages, s.f.String())
		}
	}
	if link != plica.LinkNone {
		stages = append(stages, link.String())
	}
	return "read as " + strings.Join(stages, " → ")
}

func network(steps []step) (*plica.Network, error) {
	layers := make([]plica.Layer, len(steps))
	for k, s := range steps {
		var err error
		funcs := []op.Func{s.f}
		if s.slopes != nil {
			if funcs, err = s.slopes.hinges(); err != nil {
				return nil, err
			}
		}
		if layers[k], err = s.layer(funcs); err != nil {
			return nil, err
		}
	}
	return plica.NewNetwork(layers...)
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
