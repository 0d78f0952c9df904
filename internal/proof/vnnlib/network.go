package vnnlib

// This file reads the declarations of VNN-LIB 2, and the elements of their tensors.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Network is one (declare-network …).
type Network struct {
	Name string
	// Source is the network whose model it uses: itself, unless it is equal-to another.
	Source                  string
	Inputs, Hidden, Outputs []*Tensor
}

// Tensors returns the network's variables in the order of their declarations.
func (n *Network) Tensors() []*Tensor { return slices.Concat(n.Inputs, n.Hidden, n.Outputs) }

// Tensor is a declared variable. Its elements, by rows, are the inputs or the outputs from First on.
// Those of a hidden node count as outputs.
type Tensor struct {
	Name, Type string
	Shape      []int
	Node       string // its name in the ONNX graph, if that is given
	Output     bool
	First      int
	Size       int
	Line       int
}

// IsReal reports whether the tensor is declared to hold real numbers, and not floats.
func (t *Tensor) IsReal() bool { return strings.EqualFold(t.Type, "real") }

// Element spells the element at a place, as in X[0,2].
func (t *Tensor) Element(place int) string {
	if len(t.Shape) == 0 {
		return t.Name
	}
	index := make([]int, len(t.Shape))
	for axis, size := range slices.Backward(t.Shape) {
		index[axis] = place % size
		place /= size
	}
	return t.Name + Brackets(index)
}

// Brackets spells a shape or an index.
func Brackets(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return "[" + strings.Join(texts, ",") + "]"
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	versionTwo = regexp.MustCompile(`^(<2\.[0-9]+>|2\.[0-9]+)$`)
	floatType  = regexp.MustCompile(`(?i)^(real|b?float16|float32|float64)$`)
)

func checkVersion(e expression, args []expression) error {
	if len(args) != 1 || !versionTwo.MatchString(args[0].word) {
		return e.errorf("plica reads (vnnlib-version <2.0>), and version 1, which has no such line")
	}
	return nil
}

func (r *reader) declareNetwork(e expression, args []expression) error {
	switch {
	case len(args) == 0 || !identifier.MatchString(args[0].word):
		return e.errorf("a network's name comes first, and has a letter and then letters, digits or _")
	case len(r.declared) > 0:
		return e.errorf("declare-network is of VNN-LIB 2, and cannot be mixed with version 1's declare-const")
	case r.network(args[0].word) != nil:
		return e.errorf("the network %v is declared twice", args[0])
	case len(r.Networks) == maxNetworks:
		return e.errorf("a property has at most %d networks", maxNetworks)
	}
	n := &Network{Name: args[0].word, Source: args[0].word}
	for i, item := range args[1:] {
		var err error
		switch kind, parts := item.head(); kind {
		case "equal-to", "isomorphic-to":
			err = r.relate(n, item, i)
		case "declare-input":
			n.Inputs, err = r.appendTensor(n.Inputs, item, parts, false)
		case "declare-hidden":
			n.Hidden, err = r.appendTensor(n.Hidden, item, parts, true)
		case "declare-output":
			n.Outputs, err = r.appendTensor(n.Outputs, item, parts, true)
		default:
			err = item.errorf("expected (declare-input …), (declare-hidden …) or (declare-output …), not %v", item)
		}
		if err != nil {
			return err
		}
	}
	r.Networks = append(r.Networks, n)
	return n.check(e)
}

func (r *reader) network(name string) *Network {
	for _, n := range r.Networks {
		if n.Name == name {
			return n
		}
	}
	return nil
}

// relate reads equal-to. That two networks are isomorphic is only a hint, which changes no answer.
func (r *reader) relate(n *Network, e expression, place int) error {
	kind, args := e.head()
	if place > 0 {
		return e.errorf("a network has at most one equal-to or isomorphic-to, straight after its name")
	}
	if len(args) != 1 || r.network(args[0].word) == nil {
		return e.errorf("%s takes the name of a network that is declared above", kind)
	}
	if kind == "equal-to" {
		n.Source = r.network(args[0].word).Source
	}
	return nil
}

func (n *Network) check(e expression) error {
	unnamed := func(t *Tensor) bool { return t.Node == "" }
	named := func(t *Tensor) bool { return t.Node != "" }
	ports := slices.Concat(n.Inputs, n.Outputs)
	switch {
	case len(n.Inputs) == 0 || len(n.Outputs) == 0:
		return e.errorf("the network %s needs a (declare-input …) and a (declare-output …)", n.Name)
	case slices.ContainsFunc(n.Hidden, unnamed):
		return e.errorf(`a hidden node needs its name in the ONNX graph, as in (declare-hidden H real [1,8] "relu_1")`)
	case slices.ContainsFunc(ports, unnamed) && slices.ContainsFunc(ports, named):
		return e.errorf("either all the inputs and outputs of %s have their ONNX names, or none has", n.Name)
	}
	return nil
}

func (r *reader) appendTensor(list []*Tensor, e expression, args []expression, output bool) ([]*Tensor, error) {
	kind, _ := e.head()
	malformed := e.errorf("expected a name, a type and a shape, as in (%s X real [1,5])", kind)
	if len(args) < 2 || len(args) > 3 || !identifier.MatchString(args[0].word) {
		return nil, malformed
	}
	t := &Tensor{Name: args[0].word, Output: output, Size: 1, Line: e.line}
	var ok bool
	t.Type, t.Shape, ok = cutBrackets(args[1].word)
	if !ok || t.Shape == nil {
		return nil, malformed
	}
	if len(args) == 3 {
		if t.Node = strings.Trim(args[2].word, `"`); t.Node == "" || t.Node == args[2].word {
			return nil, e.errorf("after the shape, expected a name of the ONNX graph in double quotes, not %v", args[2])
		}
	}
	switch {
	case !floatType.MatchString(t.Type):
		return nil, e.errorf("%s has the type %.40q, and plica reasons about real numbers only", t.Name, t.Type)
	case r.tensors[t.Name] != nil:
		return nil, e.errorf("%s is declared twice", t.Name)
	case len(r.tensors) == maxTensors:
		return nil, e.errorf("a property has at most %d variables", maxTensors)
	}
	count := &r.Inputs
	if output {
		count = &r.Outputs
	}
	for _, size := range t.Shape {
		if size == 0 {
			return nil, e.errorf("%s has an axis of size 0", t.Name)
		}
		t.Size = min(t.Size*min(size, maxIndex+1), maxIndex+1)
	}
	if t.First = *count; t.First+t.Size > maxIndex {
		return nil, e.errorf("with %s there are more than %d inputs or outputs", t.Name, maxIndex)
	}
	*count += t.Size
	r.tensors[t.Name] = t
	return append(list, t), nil
}

// cutBrackets splits a word such as X[0, 2]. The numbers are nil only if it has no brackets.
func cutBrackets(word string) (name string, numbers []int, ok bool) {
	name, list, found := strings.Cut(word, "[")
	if !found {
		return name, nil, true
	}
	list, closed := strings.CutSuffix(list, "]")
	name, numbers = strings.TrimSpace(name), []int{}
	if strings.TrimSpace(list) == "" {
		return name, numbers, closed
	}
	for text := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || n < 0 || len(numbers) == maxAxes {
			return name, nil, false
		}
		numbers = append(numbers, n)
	}
	return name, numbers, closed
}

// element reads a word such as X[0,2].
func (r *reader) element(e expression) (Variable, error) {
	name, index, ok := cutBrackets(e.word)
	t := r.tensors[name]
	switch {
	case t == nil:
		return Variable{}, e.errorf("%.40q is not declared", name)
	case !ok || len(index) != len(t.Shape):
		return Variable{}, e.errorf("%v is no element of %s, whose shape is %s: the first is %s", e, name, Brackets(t.Shape), t.Element(0))
	}
	place := 0
	for axis, size := range t.Shape {
		if index[axis] >= size {
			return Variable{}, e.errorf("%v lies outside the shape %s; an index starts at 0", e, Brackets(t.Shape))
		}
		place = place*size + index[axis]
	}
	return Variable{t.Output, t.First + place}, nil
}
