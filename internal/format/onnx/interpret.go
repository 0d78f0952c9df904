package onnx

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/plica-nn/plica/internal/format/floats"
)

// A graph may describe far more work than its bytes pay for, so each kind has a budget: a base,
// and a share for each byte of the file and its side files.
const (
	baseNumbers, numbersPerByte = 1 << 22, 8
	baseTerms, termsPerByte     = 1 << 18, 4
	maxTerms                    = 1 << 23
	maxSteps                    = 1 << 19 // nodes run, with functions' bodies counted at each call
	maxChain                    = 1 << 16 // nodes in a row
)

// machine runs a graph on one symbolic row.
type machine struct {
	algebra
	*source
	columns        []*column
	rows           int // in the batch
	numbers, terms int
	steps, chain   int
	finished       int // nodes that ran without an error
}

// source is a decoded file, and what all runs of it share.
type source struct {
	*file
	size   int
	side   sideFiles
	loaded map[*stored]*tensor
}

func (m *machine) bytes() int { return m.size + int(m.side.total()) }

func (m *machine) spend(numbers int) error {
	if limit := baseNumbers + numbersPerByte*m.bytes(); numbers > limit-m.numbers {
		return fmt.Errorf("the graph makes more than %d numbers, which is absurd for a file of %d bytes", limit, m.bytes())
	}
	m.numbers += numbers
	return nil
}

func (m *machine) spendOnTerms(terms int) error {
	m.terms += terms
	if spent := m.terms + m.made; spent > baseTerms && spent > min(maxTerms, baseTerms+termsPerByte*m.bytes()) {
		return fmt.Errorf("the graph makes %d values from each row, which is absurd for a file of %d bytes", spent, m.bytes())
	}
	return nil
}

// load checks a stored tensor, and leaves its numbers where they are.
func (s *source) load(t *stored) (*tensor, error) {
	if known := s.loaded[t]; known != nil {
		return known, nil
	}
	count, err := t.count()
	if err == nil && t.external {
		err = s.side.fetch(t, int64(count*t.dtype.size()))
	}
	value := &tensor{dtype: t.dtype, name: t.name, texts: t.strings}
	switch {
	case err != nil:
	case t.dtype != typeString:
		value.number, err = t.numbers(count)
		if format, ok := floatFormats[t.dtype]; ok {
			value.packed.Format, value.packed.Data = format, t.raw
		}
	case len(t.strings) != count:
		err = fmt.Errorf("its shape %v needs %d strings, but it has %d", t.sizes, count, len(t.strings))
	}
	if err != nil {
		return nil, fatalError{fmt.Errorf("the tensor %q: %w", t.name, err)}
	}
	for _, size := range t.sizes {
		value.shape = append(value.shape, int(size))
	}
	s.loaded[t] = value
	return value, nil
}

// fatalError is a fault of the file, which no other reading of its input's axes would mend.
type fatalError struct{ error }

// nodeError names the node at fault.
type nodeError struct {
	node  *node
	cause error
}

func (e nodeError) Error() string { return fmt.Sprintf("%v: %v", e.node, e.cause) }
func (e nodeError) Unwrap() error { return e.cause }

// scope holds the values of one run of a graph, a branch or a function.
type scope struct {
	graph   *graphProto
	parent  *scope // of a branch
	caller  *call  // of a function
	values  map[string]*tensor
	running map[*node]bool
}

func newScope(g *graphProto) *scope {
	return &scope{graph: g, values: map[string]*tensor{}, running: map[*node]bool{}}
}

// producer returns the node that makes a value, or nil.
func (g *graphProto) producer(name string) *node {
	if g.producers == nil {
		g.producers = map[string]*node{}
		for _, n := range g.nodes {
			for _, output := range n.outputs {
				g.producers[output] = n
			}
		}
	}
	return g.producers[name]
}

// checkNames refuses a graph that defines a value twice.
func (g *graphProto) checkNames() error {
	for _, n := range g.nodes {
		for _, name := range n.outputs {
			if name != "" && (g.producer(name) != n || g.initializers[name] != nil) {
				return nodeError{n, fmt.Errorf("the value %q is defined twice", name)}
			}
		}
	}
	return nil
}

// value runs the nodes that a value needs, so that their order in the file does not matter.
func (m *machine) value(s *scope, name string) (*tensor, error) {
	if t, ok := s.values[name]; ok || name == "" {
		return t, nil
	}
	if t := s.graph.initializers[name]; t != nil {
		return m.load(t)
	}
	n := s.graph.producer(name)
	switch {
	case n == nil && s.parent != nil:
		return m.value(s.parent, name)
	case n == nil:
		return nil, fatalError{fmt.Errorf("nothing in the graph makes the value %q", name)}
	case s.running[n]:
		return nil, fatalError{nodeError{n, errors.New("the graph has a cycle through it")}}
	}
	s.running[n] = true
	results, err := m.run(s, n)
	if delete(s.running, n); err != nil {
		return nil, err
	}
	for i, result := range results[:min(len(results), len(n.outputs))] {
		if n.outputs[i] != "" {
			s.values[n.outputs[i]] = result
		}
	}
	if s.values[name] == nil {
		return nil, nodeError{n, fmt.Errorf("its output %q is not one that inference has", name)}
	}
	return s.values[name], nil
}

func (m *machine) outputs(s *scope) ([]*tensor, error) { return m.values(s, s.graph.outputNames()) }

func (m *machine) values(s *scope, names []string) ([]*tensor, error) {
	results := make([]*tensor, len(names))
	for i, name := range names {
		var err error
		if results[i], err = m.value(s, name); err != nil {
			return nil, err
		}
		if results[i] == nil {
			return nil, fatalError{errors.New("an output has no name")}
		}
	}
	return results, nil
}

func (m *machine) run(s *scope, n *node) (results []*tensor, err error) {
	m.steps, m.chain = m.steps+1, m.chain+1
	defer func() { m.chain-- }()
	if m.steps > maxSteps || m.chain > maxChain {
		return nil, fatalError{nodeError{n, fmt.Errorf("the graph runs more than %d nodes, or %d in a row", maxSteps, maxChain)}}
	}
	c := &call{machine: m, node: n, scope: s, args: make([]*tensor, len(n.inputs))}
	for i, name := range n.inputs {
		if c.args[i], err = m.value(s, name); err != nil {
			return nil, err
		}
	}
	m.node = n
	if results, err = c.dispatch(); err == nil {
		m.finished++
		return results, nil
	}
	if errors.As(err, &nodeError{}) || errors.As(err, &fatalError{}) {
		return nil, err
	}
	return nil, nodeError{n, err}
}

// operator is what plica knows of one ONNX operator.
type operator struct {
	inputs int // that it cannot do without
	run    func(*call) (*tensor, error)
}

const mlDomain = "ai.onnx.ml"

// operators holds all but If and Split, which have several results. A name in another domain has that prefix.
var operators = func() map[string]operator {
	all := map[string]operator{}
	for _, some := range []map[string]operator{
		pointwiseOperators(), linearOperators, shapeOperators, partOperators, mlOperators, quantisedOperators, runtimeOperators,
	} {
		maps.Copy(all, some)
	}
	return all
}()

func (n *node) qualified() string {
	if n.isStandard() {
		return n.op
	}
	return n.domain + "." + n.op
}

func (f *file) function(n *node) *graphProto {
	return f.functions[functionName{n.domain, n.op, n.overload}]
}

func (f *file) knows(n *node) bool {
	_, ok := operators[n.qualified()]
	return ok || n.qualified() == "If" || n.qualified() == "Split" || f.function(n) != nil
}

func (c *call) dispatch() ([]*tensor, error) {
	name := c.node.qualified()
	op, known := operators[name]
	if body := c.function(c.node); body != nil && !known {
		return c.inline(body)
	}
	if name == "If" || name == "Split" {
		op.inputs = 1
	} else if !known {
		return nil, unknownOperator(c.node)
	}
	if len(c.args) < op.inputs || slices.Contains(c.args[:op.inputs], nil) {
		return nil, fmt.Errorf("it needs %d inputs", op.inputs)
	}
	if err := c.checkAttributes(); err != nil {
		return nil, err
	}
	c.tolerance = 4 * floats.Float32.Epsilon()
	for _, arg := range c.args {
		if arg == nil {
			continue
		}
		if format, ok := floatFormats[arg.dtype]; ok {
			c.tolerance = max(c.tolerance, format.Epsilon())
		}
		if arg.regroups != nil && !keepsOrder[name] {
			return nil, nodeError{arg.regroups, errRegroups}
		}
	}
	switch name {
	case "If":
		return c.branch()
	case "Split":
		return c.split()
	}
	result, err := op.run(c)
	return []*tensor{result}, err
}

// inline runs the body of a function that the file defines.
func (c *call) inline(body *graphProto) ([]*tensor, error) {
	s := newScope(body)
	if s.caller, c.nesting = c, c.scope.nesting()+1; c.nesting > maxNesting {
		return nil, fmt.Errorf("functions are nested more than %d deep", maxNesting)
	}
	c.steps += len(body.inputs) + len(body.outputs)
	for i, p := range body.inputs {
		s.values[p.name] = c.arg(i)
	}
	return c.outputs(s)
}

func (s *scope) nesting() int {
	if s.caller == nil {
		return 0
	}
	return s.caller.nesting
}

// branch runs an If whose condition is about shapes, as PyTorch writes for squeeze.
func (c *call) branch() ([]*tensor, error) {
	condition := c.args[0]
	if condition.number == nil || condition.shape.count() != 1 {
		return nil, errors.New("its condition depends on the input")
	}
	name := "then_branch"
	if condition.number(0) == 0 {
		name = "else_branch"
	}
	body := c.attribute(name).graph
	if body == nil {
		return nil, fmt.Errorf("it has no %s", name)
	}
	s := newScope(body)
	s.parent, s.caller = c.scope, c.scope.caller
	return c.outputs(s)
}
