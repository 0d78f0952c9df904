package prove

import (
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

// Property is a VNN-LIB property: conditions on a model's inputs X_0, X_1, … and its outputs
// Y_0, Y_1, … that together describe what must not happen.
type Property struct {
	parsed *vnnlib.Property
	hash   string
}

// ReadProperty reads VNN-LIB 1.0, with linear terms and nested conditions. An error names the line.
func ReadProperty(r io.Reader) (*Property, error) {
	digest := sha256.New()
	parsed, err := vnnlib.Read(io.TeeReader(r, digest))
	if err != nil {
		return nil, err
	}
	return &Property{parsed, fmt.Sprintf("%x", digest.Sum(nil))}, nil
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
}

// Verify proves that no input meets all the conditions of a property, or finds one that does.
// The property must declare every input and output. For an imported model it is refused unless they
// are the file's own, in units that are not in doubt: see [plica.Origin].
func Verify(ctx context.Context, model *plica.Model, property *Property, options *Options) (*VerifyResult, error) {
	p, err := newPlan(verifyCommand, model, nil, options)
	if err != nil {
		return nil, err
	}
	if property == nil || property.parsed == nil {
		return nil, errors.New("there is no property")
	}
	parsed := property.parsed
	if err := checkVariables(model, parsed); err != nil {
		return nil, err
	}
	p.start.Setup.Other, p.question["property"] = property.hash, property.hash
	p.seekCounterexample(model, parsed.Holds)
	inputs, wired := wireNumbers(model)
	c := conditions{wiring: wired, nodes: map[*vnnlib.Atom]int{}}
	var spaces []*space
	for _, group := range groupByInputs(parsed.Cases) {
		s, err := newPropertySpace(ctx, inputs, group.onInputs)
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
	if err := checkUnits(model, spaces); err != nil {
		return nil, err
	}
	p.start.Setup.Empty = len(p.problems) == 0
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	return f.verifyResult(), nil
}

// wireNumbers starts a graph with a coordinate for each X_i, and returns those as inputs. An X_i is
// a real number and so is never missing.
func wireNumbers(model *plica.Model) ([]plica.Input, wiring) {
	inputs := model.Schema().Inputs
	b := bound.NewBuilder(len(inputs))
	var features []int
	for i := range inputs {
		features = append(features, i)
		if inputs[i].Flagged {
			features = append(features, b.Sum(0))
			inputs[i].Flagged = false
		}
	}
	return inputs, wire(b, model, features)
}

// seekCounterexample sets the plan's one target. The function says whether floats refute the claim.
func (p *plan) seekCounterexample(model *plica.Model, refutes func(row, outputs []float64) bool) {
	p.targets = []target{{decides: true, opposite: -1}}
	p.describe = func(w *witness) {
		w.Outputs = predict(model, w.Row)
		out := make([]float32, len(w.Outputs))
		evaluator, err := plica.Compile[float32](model, 1)
		w.Float32 = err == nil && evaluator.Predict(out, convert[float32](w.Row)) == nil && refutes(w.Row, convert[float64](out))
	}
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
}

func isSide(a *vnnlib.Atom) bool { return a.OnInputs() && len(a.Terms) == 1 }

func groupByInputs(cases [][]*vnnlib.Atom) (groups []*caseGroup) {
	known := map[string]*caseGroup{}
	for _, atoms := range cases {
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
	}
	return groups
}

// conditions gives each atom of a property a node that has its sign.
type conditions struct {
	wiring
	nodes map[*vnnlib.Atom]int
}

func (c conditions) addCases(p *plan, s *space, group *caseGroup) error {
	var nodes []int
	var goals []goal
	places := map[int]int{}
	for _, atoms := range group.cases {
		g := goal{sign: 1}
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
			require(c.nodes[a], a.Strict)
		}
		if len(atoms) == 0 {
			require(c.Sum(1), false)
		}
		goals = append(goals, g)
	}
	p.addValues(c.Graph(nodes...), s, goals...)
	return nil
}

func (c conditions) node(a *vnnlib.Atom) (int, bool) {
	// Every link keeps the order of the outputs, so a comparison of two needs none.
	compares := len(a.Terms) == 2 && a.Terms[0].Output && a.Constant.Sign() == 0 &&
		new(big.Rat).Add(a.Terms[0].Weight, a.Terms[1].Weight).Sign() == 0
	form, nodes := []*big.Rat{a.Constant}, []int(nil)
	for _, t := range a.Terms {
		node := t.Index
		if compares {
			node = c.scores[t.Index]
		} else if t.Output {
			node = c.output(t.Index)
		}
		form, nodes = append(form, t.Weight), append(nodes, node)
	}
	return c.Rational(form, nodes)
}

func (f findings) verifyResult() *VerifyResult {
	r := &VerifyResult{Report: f.Report, Property: f.Other, Verdict: f.verdict(), Empty: f.Empty}
	if w := f.targets[0].Best; w.Refutes {
		r.Counterexample, r.Float32 = &Witness{w.Row, w.Outputs, w.Rounded}, w.Float32
	}
	return r
}
