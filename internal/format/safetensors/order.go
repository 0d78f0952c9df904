package safetensors

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/option"
)

// A state dict does not record the order of its layers, nor that they are one chain. The order is
// taken where names and shapes leave only one, and nothing suggests that two parts run side by side.

const (
	maxNameParts = 32
	maxSiblings  = 8  // that differ in more than a number
	maxChains    = 64 // with different widths at their ends
)

// part is a linear layer, or all layers whose names begin alike.
type part struct {
	name   string // its own step in those names; in a series, without the number
	path   string // for messages
	layer  *module
	parts  []*part
	series bool // whether its parts differ only in a number, and so run in the order of those
}

func unclear(format string, args ...any) error {
	return option.Errorf("%s: list those that you mean, in running order, with LoadOptions.Layers",
		fmt.Sprintf(format, args...))
}

// inRunningOrder orders linear layers, or says why their order is not certain.
func inRunningOrder(layers []*module) ([]*module, error) {
	paths := make([]path, len(layers))
	for i, m := range layers {
		paths[i] = path{m, nameSteps(m.name)}
		if len(paths[i].steps) > maxNameParts {
			return nil, fmt.Errorf("the name %.200q has more than %d parts", m.name, maxNameParts)
		}
	}
	root := newPart("", "", paths)
	chains, err := root.chains(false)
	if err == nil && len(chains) > 1 {
		chains, err = root.chains(true)
		if err != nil || len(chains) != 1 {
			return nil, unclear("the layers %s fit together in more than one order", listNames(layers))
		}
	}
	if err != nil {
		return nil, err
	}
	ordered := chains[0].appendTo(nil)
	places := make(map[*module]int, len(ordered))
	for i, m := range ordered {
		places[m] = i
	}
	_, err = root.checkInLine(places)
	return ordered, err
}

// path is a layer and what is left of its name.
type path struct {
	layer *module
	steps []string
}

var numberThenWord = regexp.MustCompile(`([0-9])_([A-Za-z])`)

// nameSteps cuts a name at its dots and slashes, and block0_up after its number.
func nameSteps(name string) []string {
	return strings.FieldsFunc(numberThenWord.ReplaceAllString(name, "$1.$2"), func(r rune) bool {
		return r == '.' || r == '/'
	})
}

// Keras calls its layers dense, dense_1, dense_2 and so on.
var kerasNumber = regexp.MustCompile(`^(dense|p_re_lu|sequential)_[0-9]+$`)

// pattern is the same for the steps of one series.
func pattern(step string) string {
	return digits.ReplaceAllString(kerasNumber.ReplaceAllString(step, "$1"), "#")
}

// newPart returns the tree of some layers, in which steps of one pattern form a series.
func newPart(name, prefix string, paths []path) *part {
	if len(paths) == 1 && len(paths[0].steps) == 0 {
		return &part{name: name, path: prefix, layer: paths[0].layer}
	}
	p := &part{name: name, path: prefix}
	var steps []string
	below := map[string][]path{}
	for _, own := range paths {
		if len(own.steps) == 0 { // A layer that has others inside it.
			p.parts = append(p.parts, &part{path: prefix, layer: own.layer})
			continue
		}
		step := own.steps[0]
		if below[step] == nil {
			steps = append(steps, step)
		}
		below[step] = append(below[step], path{own.layer, own.steps[1:]})
	}
	slices.SortStableFunc(steps, func(a, b string) int {
		return slices.CompareFunc(digits.FindAllString(a, -1), digits.FindAllString(b, -1), compareNumbers)
	})
	series := map[string]*part{}
	for _, step := range steps {
		key := pattern(step)
		if series[key] == nil {
			series[key] = &part{name: key, path: joinName(prefix, key), series: true}
			p.parts = append(p.parts, series[key])
		}
		series[key].parts = append(series[key].parts, newPart(step, joinName(prefix, step), below[step]))
	}
	for i, child := range p.parts {
		if child.series && len(child.parts) == 1 {
			p.parts[i] = child.parts[0]
		}
	}
	return p
}

func joinName(prefix, step string) string { return strings.TrimPrefix(prefix+"."+step, ".") }

// chain is layers in an order that their shapes allow: one layer, or one chain and then another.
type chain struct {
	first, last   *module
	before, after *chain
}

func (c *chain) appendTo(layers []*module) []*module {
	if c.before == nil {
		return append(layers, c.first)
	}
	return c.after.appendTo(c.before.appendTo(layers))
}

func (c *chain) ends() [2]int {
	inputs, _ := c.first.sizes()
	_, outputs := c.last.sizes()
	return [2]int{inputs, outputs}
}

func feeds(before, after *module) bool {
	_, outputs := before.sizes()
	inputs, _ := after.sizes()
	return outputs == inputs
}

// appendJoined appends each way to go on from one of some chains with one of others. Of those with
// the same widths at their ends it keeps two, which is enough to know that there is more than one.
func appendJoined(chains, befores, afters []*chain) []*chain {
	for _, before := range befores {
		for _, after := range afters {
			if !feeds(before.last, after.first) {
				continue
			}
			joined, alike := &chain{before.first, after.last, before, after}, 0
			for _, known := range chains {
				if known.ends() == joined.ends() {
					alike++
				}
			}
			if alike < 2 && len(chains) <= maxChains {
				chains = append(chains, joined)
			}
		}
	}
	return chains
}

// chains returns the orders of a part's layers that the shapes allow, and perhaps the words too.
func (p *part) chains(byWords bool) ([]*chain, error) {
	if p.layer != nil {
		return []*chain{{first: p.layer, last: p.layer}}, nil
	}
	if !p.series && len(p.parts) > maxSiblings {
		return nil, unclear("the layers have more than %d kinds of name", maxSiblings)
	}
	own := make([][]*chain, len(p.parts))
	for i, child := range p.parts {
		var err error
		if own[i], err = child.chains(byWords); err != nil {
			return nil, err
		}
	}
	if p.series {
		return p.inTurn(own)
	}
	return p.inAnyOrder(own, byWords)
}

func (p *part) inTurn(own [][]*chain) ([]*chain, error) {
	chains := own[0]
	for _, next := range own[1:] {
		before, after := chains[0].last.weight, next[0].first.weight
		if chains = appendJoined(nil, chains, next); chains == nil {
			return nil, unclear("%q, of shape %v, cannot follow %q, of shape %v, so the layers are not one chain",
				after.name, after.Shape, before.name, before.Shape)
		}
		if len(chains) > maxChains {
			return nil, p.tooManyOrders()
		}
	}
	return chains, nil
}

// inAnyOrder finds the chains of each set of parts from those of the sets with one part fewer.
func (p *part) inAnyOrder(own [][]*chain, byWords bool) ([]*chain, error) {
	places := make([]place, len(own))
	for i, child := range p.parts {
		if byWords {
			places[i] = placeOf(child.name)
		}
	}
	bySet := make([][]*chain, 1<<len(own))
	for set := 1; set < len(bySet); set++ {
		for last := range own {
			switch rest := set &^ (1 << last); {
			case rest == set || !mayEnd(places, rest, last):
			case rest == 0:
				bySet[set] = own[last]
			default:
				bySet[set] = appendJoined(bySet[set], bySet[rest], own[last])
			}
		}
		if len(bySet[set]) > maxChains {
			return nil, p.tooManyOrders()
		}
	}
	if bySet[len(bySet)-1] == nil {
		return nil, unclear("the shapes of %s do not fit together as one chain", p.listParts())
	}
	return bySet[len(bySet)-1], nil
}

// mayEnd reports whether the words allow a part to follow a set of others.
func mayEnd(places []place, set, last int) bool {
	for i, other := range places {
		if set&(1<<i) != 0 && places[last] != unplaced && other > places[last] {
			return false
		}
	}
	return true
}

func (p *part) tooManyOrders() error {
	return unclear("%s fit together in more than one order", p.listParts())
}

func (p *part) listParts() string {
	names := make([]string, len(p.parts))
	for i, child := range p.parts {
		names[i] = child.path
	}
	return match.List(names)
}

// span is a part whose layers have been ordered.
type span struct {
	*part
	first  *module
	layers int
}

func (s span) inputs() int {
	inputs, _ := s.first.sizes()
	return inputs
}

// checkInLine refuses parts that fit one after another but may well run side by side, as an actor
// and a critic do.
func (p *part) checkInLine(places map[*module]int) (span, error) {
	whole := span{part: p, first: p.layer}
	if p.layer != nil {
		whole.layers = 1
		return whole, nil
	}
	var earlier []span
	for _, child := range p.parts {
		s, err := child.checkInLine(places)
		if err != nil {
			return whole, err
		}
		for _, other := range earlier {
			if p.maySplit(other, s) {
				return whole, unclear("%q and %q may run side by side, and not one after the other", other.path, s.path)
			}
		}
		if p.series {
			earlier = earlier[:0]
		}
		earlier = append(earlier, s)
		whole.layers += s.layers
		if whole.first == nil || places[s.first] < places[whole.first] {
			whole.first = s.first
		}
	}
	return whole, nil
}

// maySplit reports whether two of p's parts could be branches or separate networks. They could if
// they take the same width or each has several layers, unless their words say otherwise.
func (p *part) maySplit(a, b span) bool {
	sameWidth, bothDeep := a.inputs() == b.inputs(), a.layers > 1 && b.layers > 1
	if p.series {
		return sameWidth && namesBranches.MatchString(p.path) || bothDeep && placeOf(seriesName(p.path)) == unplaced
	}
	placeA, placeB := placeOf(a.name), placeOf(b.name)
	switch {
	case !sameWidth:
		return bothDeep && placeA == unplaced && placeB == unplaced
	case placeA == unplaced || placeB == unplaced:
		return true
	case bothDeep && namesHalf.MatchString(a.name) && namesHalf.MatchString(b.name):
		return true // in1, in2, out1 and out2 may take turns.
	}
	return placeA == placeB && (placeA != middle || bothDeep)
}

// seriesName is the last step of a path that is more than a number: a list is named by what holds it.
func seriesName(path string) string {
	name := strings.TrimRight(path, "#.")
	return name[strings.LastIndex(name, ".")+1:]
}

func listNames(modules []*module) string {
	names := make([]string, len(modules))
	for i, m := range modules {
		names[i] = cmp.Or(m.name, cmp.Or(m.weight, m.bias, m.other).name)
	}
	return match.List(names)
}
