package safetensors

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
)

// step is a linear layer and what follows it.
type step struct {
	*module
	f      op.Func
	slopes *module // of a PReLU
}

// stepsOf orders the linear layers among some modules. It gives each the slopes that a Sequential
// puts after it, and returns the other slopes.
func stepsOf(modules []*module) (steps []step, loose []*module, _ error) {
	linear := slices.DeleteFunc(slices.Clone(modules), (*module).isSlopes)
	if len(linear) == 0 {
		return nil, modules, nil
	}
	linear, err := inRunningOrder(linear)
	if err != nil {
		return nil, nil, err
	}
	places := map[slot]int{}
	for i, m := range linear {
		steps = append(steps, step{module: m})
		if at, ok := slotOf(m); ok {
			places[at] = i
		}
	}
	for _, m := range modules {
		if !m.isSlopes() {
			continue
		}
		at, ok := slotOf(m)
		at.index--
		if i, found := places[at]; ok && found {
			steps[i].slopes = m
		} else {
			loose = append(loose, m)
		}
	}
	return steps, loose, nil
}

// slot is a module's place in a Sequential.
type slot struct {
	parent string
	index  int
}

func slotOf(m *module) (slot, bool) {
	cut := strings.LastIndex(m.name, ".") + 1
	index, err := strconv.Atoi(m.name[cut:])
	return slot{m.name[:cut], index}, err == nil
}

// placeSlopes gives the loose slopes to the layers whose activation is prelu and that have none.
// Their names must differ only in numbers, or else each must stand beside just one of those layers.
func placeSlopes(steps []step, loose []*module, fileHasSlopes bool) error {
	var open []*step
	for i := range steps {
		switch s := &steps[i]; {
		case s.slopes != nil && s.f.Kind() != op.PReLU:
			return option.Errorf("%q could be the slopes of a PReLU after %q, but LoadOptions.Activation gives it %v",
				s.slopes.weight.name, s.name, s.f)
		case s.slopes == nil && s.f.Kind() == op.PReLU:
			open = append(open, s)
		}
	}
	switch {
	case !fileHasSlopes:
		return nil
	case len(loose) > len(open):
		return option.Errorf("%d tensors such as %q could be the slopes of a PReLU, "+
			"but LoadOptions.Activation leaves %d layers to take them", len(loose), loose[0].weight.name, len(open))
	case len(loose) < len(open):
		return unclear("the activation after %q is prelu, but of the layers and slopes it is not clear which go together",
			open[len(loose)].name)
	case assignByParent(open, loose) || assignInTurn(open, loose):
		return nil
	}
	return unclear("it is not clear which of the layers and slopes go together, such as %q", loose[0].name)
}

func parentOf(m *module) string { return m.name[:strings.LastIndexAny(m.name, "./")+1] }

func assignByParent(open []*step, loose []*module) bool {
	byParent := map[string]*module{}
	for _, m := range loose {
		byParent[parentOf(m)] = m
	}
	found := make([]*module, len(open))
	for i, s := range open {
		if found[i] = byParent[parentOf(s.module)]; found[i] == nil {
			return false
		}
		delete(byParent, parentOf(s.module))
	}
	for i, s := range open {
		s.slopes = found[i]
	}
	return true
}

func assignInTurn(open []*step, loose []*module) bool {
	inSeries := func(m *module) bool {
		return slices.EqualFunc(nameSteps(m.name), nameSteps(loose[0].name), func(a, b string) bool {
			return pattern(a) == pattern(b)
		})
	}
	if slices.ContainsFunc(loose, func(m *module) bool { return !inSeries(m) }) {
		return false
	}
	for i, s := range open {
		s.slopes = loose[i]
	}
	return true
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
