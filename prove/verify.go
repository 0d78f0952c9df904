package prove

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/vnnlib"
)

// Property is a VNN-LIB property: conditions on inputs and outputs that together describe what must
// not happen. In version 1 they are one model's X_0, X_1, … and Y_0, Y_1, ….
type Property struct {
	parsed *vnnlib.Property
	hash   string
	text   []byte
}

// Hash identifies the property: the SHA-256 of its text, in hexadecimal.
func (p *Property) Hash() string { return p.hash }

// Text returns the property as it was read.
func (p *Property) Text() string { return string(p.text) }

// ReadProperty reads VNN-LIB 1 or 2, with linear terms and nested conditions. An error names the line.
func ReadProperty(r io.Reader) (*Property, error) {
	var text bytes.Buffer
	parsed, err := vnnlib.Read(io.TeeReader(r, &text))
	if err != nil {
		return nil, err
	}
	return &Property{parsed, fmt.Sprintf("%x", sha256.Sum256(text.Bytes())), text.Bytes()}, nil
}

// VerifyResult is what [Verify] and [Class] find.
type VerifyResult struct {
	Report
	Property string // the SHA-256 of the property's text, after Verify
	// Verdict is Proved for VNN-COMP's "unsat", and Refuted for its "sat".
	Verdict        Verdict
	Counterexample *Witness
	// Float32 says that the counterexample is also one when the model is evaluated in float32.
	Float32 bool
	// Empty says that no input meets the property's conditions, so that it holds for any model.
	Empty bool

	// After a property of VNN-LIB 2, Networks has each model's hash by its role, and Assignment has
	// the counterexample by variable, in the order of the declarations.
	Networks   map[string]string
	Assignment []Tensor
}

// Verify proves that no input meets all the conditions of a property, or finds one that does.
// The property must declare every input and output. For an imported model it is refused unless they
// are the file's own, in units that are not in doubt: see [plica.Origin].
func Verify(ctx context.Context, model *plica.Model, property *Property, options *Options) (*VerifyResult, error) {
	if property == nil || property.parsed == nil {
		return nil, errors.New("there is no property")
	}
	if roles := property.Roles(); roles != nil {
		return VerifyNetworks(ctx, map[string]*plica.Model{roles[0].Name: model}, property, options)
	}
	p, err := newPlan(verifyCommand, model, nil, options)
	if err != nil {
		return nil, err
	}
	parsed := property.parsed
	if err := checkVariables(model, parsed); err != nil {
		return nil, err
	}
	p.seekCounterexample(model, parsed.HoldsNear)
	return p.verify(ctx, property, alone(model), func(spaces []*space) error { return checkUnits(model, spaces) })
}

// verify decides a property. The function may refuse it once its boxes are known.
func (p *plan) verify(ctx context.Context, property *Property, models *cast, check func([]*space) error) (*VerifyResult, error) {
	p.start.Setup.Other, p.question["property"] = property.hash, property.hash
	inputs := make([]plica.Input, property.parsed.Inputs)
	c := models.wire(len(inputs))
	if err := p.certifier.claimProperty(property, c); err != nil {
		return nil, err
	}
	var spaces []*space
	for _, group := range groupByInputs(property.parsed.Cases) {
		s, err := newPropertySpace(ctx, inputs, group.onInputs, p.certifier != nil)
		if ctx.Err() != nil && p.Shards == 0 { // The question is not yet whole, so there is nothing to save.
			r := &VerifyResult{Report: p.start.Setup.Report, Property: property.hash}
			r.Interrupted = true
			return r, nil
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if s != nil {
			if err := c.addCases(p, s, group); err != nil {
				return nil, err
			}
			spaces = append(spaces, s)
		}
	}
	if err := check(spaces); err != nil {
		return nil, err
	}
	p.start.Setup.Empty = len(p.problems) == 0
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	return f.verifyResult(), nil
}

// wireNumbers adds a model that reads a coordinate for each input. In a property that is a real
// number, and so is never missing.
func wireNumbers(b *bound.Builder, model *plica.Model, coordinates []int) wiring {
	var features []int
	for i, in := range model.Schema().Inputs {
		features = append(features, coordinates[i])
		if in.Flagged {
			features = append(features, b.Sum(0))
		}
	}
	return wire(b, model, features)
}

// seekCounterexample sets the plan's one target. The function says whether floats refute the claim.
func (p *plan) seekCounterexample(model *plica.Model, refutes func(row, outputs []float64) bool) {
	p.targets = []target{{decides: true, opposite: -1}}
	p.describe = func(w *witness) {
		w.Outputs = predict(model, w.Row)
		narrow := predictFloat32(model, w.Row)
		w.Float32 = narrow != nil && refutes(w.Row, narrow)
	}
}

// predictFloat32 is [predict] in float32.
func predictFloat32(model *plica.Model, row []float64) []float64 {
	outputs := make([]float32, len(model.Schema().Outputs))
	evaluator, err := plica.Compile[float32](model, 1)
	if err != nil || evaluator.Predict(outputs, convert[float32](row)) != nil {
		return nil
	}
	return convert[float64](outputs)
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}

// caseGroup is the cases of a property that have the same conditions on the inputs alone.
type caseGroup struct {
	onInputs []*vnnlib.Atom
	cases    [][]*vnnlib.Atom // without the conditions that bound one input
	places   []int            // of the cases in the property
}

func isSide(a *vnnlib.Atom) bool { return a.OnInputs() && len(a.Terms) == 1 }

func groupByInputs(cases [][]*vnnlib.Atom) (groups []*caseGroup) {
	known := map[string]*caseGroup{}
	for place, atoms := range cases {
		onInputs := slices.DeleteFunc(slices.Clone(atoms), func(a *vnnlib.Atom) bool { return !a.OnInputs() })
		var key []byte
		for _, a := range onInputs {
			key = fmt.Append(key, a.Serial, " ")
		}
		group := known[string(key)]
		if group == nil {
			group = &caseGroup{onInputs: onInputs}
			known[string(key)], groups = group, append(groups, group)
		}
		group.cases = append(group.cases, slices.Clone(slices.DeleteFunc(slices.Clone(atoms), isSide)))
		group.places = append(group.places, place)
	}
	return groups
}

// conditions gives each atom of a property a node that has its sign.
type conditions struct {
	*bound.Builder
	outputs []wiredOutput
	nodes   map[*vnnlib.Atom]int
}

// wiredOutput is an output of one of the models in a graph.
type wiredOutput struct {
	model *wiring
	place int
}

func (c conditions) addCases(p *plan, s *space, group *caseGroup) error {
	var nodes []int
	var goals []goal
	places := map[int]int{}
	for k, atoms := range group.cases {
		g := goal{sign: 1, place: group.places[k]}
		require := func(node int, strict bool) {
			if _, found := places[node]; !found {
				places[node], nodes = len(nodes), append(nodes, node)
			}
			g.outputs, g.strict = append(g.outputs, places[node]), append(g.strict, strict)
		}
		for _, a := range atoms {
			if _, found := c.nodes[a]; !found {
				if c.nodes[a], found = c.node(a); !found {
					return errors.New("the numbers of one condition differ too much in size for float64")
				}
			}
			if require(c.nodes[a], a.Strict); p.certifier != nil {
				g.multiples = append(g.multiples, bound.Multiple(weightsOf(a)))
			}
		}
		if len(atoms) == 0 {
			require(c.Sum(1), false)
		}
		goals = append(goals, g)
	}
	p.addValues(c.Graph(nodes...), s, goals...)
	p.dropIfSettled()
	return nil
}

// dropIfSettled frees the last of many problems if intervals have ruled out its cases. Checkpoints, shards and
// certificates count on each problem's place, and so keep it.
func (p *plan) dropIfSettled() {
	last := len(p.problems) - 1
	if last < manyProblems || p.Checkpoint != "" || p.Shards > 0 || p.certifier != nil {
		return
	}
	if !slices.ContainsFunc(p.problems[last].goals, func(g goal) bool { return !(g.ceiling < 0) }) {
		p.problems = slices.Delete(p.problems, last, last+1)
	}
}

func (c conditions) node(a *vnnlib.Atom) (int, bool) {
	// Every link keeps the order of the outputs, so a comparison of two needs none.
	compares := a.Compares() && a.Terms[0].Output && c.outputs[a.Terms[0].Index].model == c.outputs[a.Terms[1].Index].model
	var nodes []int
	for _, t := range a.Terms {
		node := t.Index
		if t.Output {
			o := c.outputs[t.Index]
			node = o.model.scores[o.place]
			if !compares {
				node = o.model.output(o.place)
			}
		}
		nodes = append(nodes, node)
	}
	return c.Rational(weightsOf(a), nodes)
}

// weightsOf returns an atom's constant, and then its weights.
func weightsOf(a *vnnlib.Atom) []*big.Rat {
	form := []*big.Rat{a.Constant}
	for _, t := range a.Terms {
		form = append(form, t.Weight)
	}
	return form
}

func (f findings) verifyResult() *VerifyResult {
	r := &VerifyResult{Report: f.Report, Property: f.Other, Verdict: f.verdict(), Empty: f.Empty, Networks: f.Networks}
	if w := f.targets[0].Best; w.Refutes {
		r.Counterexample, r.Float32 = &Witness{w.Row, w.Outputs, w.Rounded}, w.Float32
		r.Assignment = assignment(f.Variables, r.Counterexample)
	}
	return r
}
