package safetensors

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// module is the tensors that share a name, but for its last part.
type module struct {
	name         string
	place        int
	weight, bias *tensor
	transposed   bool // whether the weight is inputs × outputs, as Flax and Keras keep it
}

// isSlopes reports whether the module looks like a PReLU.
func (m *module) isSlopes() bool { return len(m.weight.Shape) == 1 }

func (m *module) sizes() (inputs, outputs int) {
	if m.transposed {
		return m.weight.Shape[0], m.weight.Shape[1]
	}
	return m.weight.Shape[1], m.weight.Shape[0]
}

const useONNX = "a state dict does not say how it is used, so export the model to ONNX"

// modulesOf returns the modules in the order of their names, with 2 before 10.
func modulesOf(tensors []*tensor) ([]*module, error) {
	var modules []*module
	byName := map[string]*module{}
	for _, t := range tensors {
		cut := strings.LastIndexAny(t.name, "./")
		name := t.name[:max(cut, 0)]
		if byName[name] == nil {
			byName[name] = &module{name: name, place: placeOf(name)}
			modules = append(modules, byName[name])
		}
		switch m, role := byName[name], t.name[cut+1:]; {
		case (role == "weight" || role == "kernel") && m.weight == nil:
			m.weight, m.transposed = t, role == "kernel"
		case role == "bias" && m.bias == nil:
			m.bias = t
		default:
			return nil, fmt.Errorf("the tensor %q is no weight or bias of a linear layer: %s", t.name, useONNX)
		}
	}
	for _, m := range modules {
		switch {
		case m.weight == nil:
			return nil, fmt.Errorf("the tensor %q has no weight beside it", m.bias.name)
		case len(m.weight.Shape) != 2 && (!m.isSlopes() || m.bias != nil):
			return nil, fmt.Errorf("the tensor %q has the shape %v, so it is no linear layer: %s", m.weight.name, m.weight.Shape, useONNX)
		}
	}
	slices.SortStableFunc(modules, func(a, b *module) int { return compareNaturally(a.name, b.name) })
	return modules, nil
}

var digits = regexp.MustCompile(`[0-9]+`)

func compareNaturally(a, b string) int {
	return slices.CompareFunc(digits.FindAllString(a, -1), digits.FindAllString(b, -1), func(a, b string) int {
		a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}

// inRunningOrder orders linear layers. Names that differ only in their numbers run in the order of
// those. Such series, as in stem, hidden.0, hidden.1, head, must fit together in exactly one way,
// by their shapes or else by those and the words in their names.
func inRunningOrder(modules []*module) ([]*module, error) {
	const mostSeries = 8
	var patterns []string
	var series [][]*module
	for _, m := range modules {
		pattern := digits.ReplaceAllString(m.name, "#")
		k := slices.Index(patterns, pattern)
		if k < 0 {
			if len(series) == mostSeries {
				return nil, fmt.Errorf("its layers have more than %d kinds of name, and the file does not record their order: number them", mostSeries)
			}
			patterns, series = append(patterns, pattern), append(series, []*module{m})
			continue
		}
		if before := series[k][len(series[k])-1]; !feeds(before, m) {
			return nil, fmt.Errorf("%q, of shape %v, cannot follow %q, of shape %v: the layers are not one chain",
				m.weight.name, m.weight.Shape, before.weight.name, before.weight.Shape)
		}
		series[k] = append(series[k], m)
	}
	orders := chains(nil, series, feeds)
	if len(orders) == 0 {
		return nil, fmt.Errorf("the shapes of the layers %q do not fit together as one chain", patterns)
	}
	if len(orders) > 1 {
		orders = chains(nil, series, func(before, after *module) bool { return feeds(before, after) && before.place <= after.place })
	}
	if len(orders) == 1 {
		return slices.Concat(orders[0]...), nil
	}
	return nil, fmt.Errorf("the layers %q fit together in more than one order, and the file does not record which: number them, or export the model to ONNX", patterns)
}

func feeds(before, after *module) bool {
	_, outputs := before.sizes()
	inputs, _ := after.sizes()
	return outputs == inputs
}

var (
	comesFirst = regexp.MustCompile(`(?i)(^|[^a-z])(in|input|first|stem|encoder)([^a-z]|$)`)
	comesLast  = regexp.MustCompile(`(?i)(^|[^a-z])(out|output|last|final|head|classifier|decoder)([^a-z]|$)`)
)

// placeOf is −1 if a name puts its module at the start of the chain, 1 if at the end, and otherwise 0.
func placeOf(name string) (place int) {
	if comesFirst.MatchString(name) {
		place--
	}
	if comesLast.MatchString(name) {
		place++
	}
	return place
}

// chains returns up to two orders in which the rest can follow what is placed.
func chains(placed, rest [][]*module, follows func(before, after *module) bool) (orders [][][]*module) {
	if len(rest) == 0 {
		return [][][]*module{placed}
	}
	for k, next := range rest {
		if n := len(placed); len(orders) < 2 && (n == 0 || follows(placed[n-1][len(placed[n-1])-1], next[0])) {
			orders = append(orders, chains(append(slices.Clip(placed), next), slices.Concat(rest[:k], rest[k+1:]), follows)...)
		}
	}
	return orders
}
