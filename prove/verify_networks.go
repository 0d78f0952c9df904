package prove

// This file puts models in the place of the networks that a property of VNN-LIB 2 declares.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/vnnlib"
)

// Role is a model that a property of VNN-LIB 2 asks for.
type Role struct {
	// Name is the model's key for [VerifyNetworks]. For a whole network it is Network.
	Name    string
	Network string
	// Node, if it is set, asks for the network's ONNX file read as far as this hidden value, which
	// modelfile.LoadOptions.Outputs does.
	Node string
}

func roleOf(n *vnnlib.Network, node string) Role {
	if node == "" {
		return Role{Name: n.Source, Network: n.Source}
	}
	return Role{n.Source + "/" + node, n.Source, node}
}

// Roles lists the models that a property needs: one for each network that is not equal-to another,
// and one for each hidden node. A property of version 1 names none.
func (p *Property) Roles() (roles []Role) {
	add := func(r Role) {
		if !slices.Contains(roles, r) {
			roles = append(roles, r)
		}
	}
	for _, n := range p.parsed.Networks {
		add(roleOf(n, ""))
		for _, t := range n.Hidden {
			add(roleOf(n, t.Node))
		}
	}
	return roles
}

// Tensor is a variable of VNN-LIB 2. Its Values, by rows, are those of a counterexample.
type Tensor struct {
	Name, Type string
	Shape      []int
	Values     []float64
}

// variable says where a witness has a tensor's values.
type variable struct {
	Tensor
	Output      bool
	First, Size int
}

func assignment(variables []variable, w *Witness) (tensors []Tensor) {
	for _, v := range variables {
		values := w.Row
		if v.Output {
			values = w.Outputs
		}
		if v.First+v.Size <= len(values) { // Beyond the range of float64 there are no outputs.
			v.Values = values[v.First:][:v.Size]
		}
		tensors = append(tensors, v.Tensor)
	}
	return tensors
}

// VerifyNetworks is [Verify] for a property of VNN-LIB 2, with a model for the name of each of its
// [Property.Roles]. The result's inputs and outputs are the elements of the declared tensors.
//
// A type such as float32 asks for a proof about floating-point arithmetic, and is refused unless
// [Options.AssumeReal] is set.
func VerifyNetworks(ctx context.Context, models map[string]*plica.Model, property *Property, options *Options) (*VerifyResult, error) {
	if property == nil || property.parsed == nil {
		return nil, errors.New("there is no property")
	}
	parsed, roles := property.parsed, property.Roles()
	if err := checkRoles(models, roles); err != nil {
		return nil, err
	}
	p, err := newPlan(verifyCommand, models[roles[0].Name], nil, options)
	if err != nil {
		return nil, err
	}
	c := &cast{outputs: make([]castOutput, parsed.Outputs)}
	for _, n := range parsed.Networks {
		if err := c.add(n, models, parsed.Coordinates); err != nil {
			return nil, fmt.Errorf("the network %s: %w", n.Name, err)
		}
	}
	setup := p.start.Setup
	setup.Report.Schema, setup.Networks = plica.Schema{}, map[string]string{}
	for _, role := range roles {
		setup.Networks[role.Name] = models[role.Name].Hash()
	}
	p.question["networks"] = setup.Networks
	if err := p.declare(parsed.Networks); err != nil {
		return nil, err
	}
	p.targets, p.near = []target{{decides: true, opposite: -1}}, newNeighbours(c.spread(p.Rows, parsed.Inputs))
	p.describe = func(w *witness) {
		w.Outputs = c.predict(w.Row, predict)
		narrow := c.predict(w.Row, predictFloat32)
		w.Float32 = narrow != nil && parsed.HoldsNear(w.Row, narrow)
		w.Row = gather(w.Row, parsed.Coordinates)
	}
	return p.verify(ctx, property, c, func([]*space) error { return nil })
}

func checkRoles(models map[string]*plica.Model, roles []Role) error {
	if roles == nil {
		return errors.New("the property is of VNN-LIB 1, which names no network")
	}
	var names []string
	for _, role := range roles {
		switch names = append(names, role.Name); {
		case models[role.Name] != nil:
		case role.Node != "":
			return fmt.Errorf("there is no model for the hidden node %q of the network %s", role.Node, role.Network)
		default:
			return fmt.Errorf("there is no model for the network %s", role.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(models)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is a model for %q, but the property needs only %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

// declare notes the variables for the result.
func (p *plan) declare(networks []*vnnlib.Network) error {
	setup := p.start.Setup
	var outputs []*vnnlib.Tensor
	for _, n := range networks {
		for _, t := range n.Tensors() {
			if !t.IsReal() && !p.AssumeReal {
				return option.Errorf("line %d: %s is %s, which asks for a proof that covers rounding, and plica's are about "+
					"real numbers; declare it real, or allow that with Options.AssumeReal", t.Line, t.Name, t.Type)
			}
			setup.Variables = append(setup.Variables, variable{Tensor{Name: t.Name, Type: t.Type, Shape: t.Shape}, t.Output, t.First, t.Size})
		}
		outputs = slices.Concat(outputs, n.Hidden, n.Outputs)
		for _, t := range n.Inputs {
			for place := range t.Size {
				setup.Report.Schema.Inputs = append(setup.Report.Schema.Inputs, plica.Input{Name: t.Element(place)})
			}
		}
	}
	slices.SortFunc(outputs, func(a, b *vnnlib.Tensor) int { return a.First - b.First })
	for _, t := range outputs {
		for place := range t.Size {
			setup.Report.Schema.Outputs = append(setup.Report.Schema.Outputs, plica.Output{Name: t.Element(place)})
		}
	}
	return nil
}

// cast is the models that give a property's outputs.
type cast struct {
	runs    []castRun
	outputs []castOutput
}

// castRun is a model, and the coordinate of each of its inputs.
type castRun struct {
	model       *plica.Model
	coordinates []int
}

type castOutput struct{ run, output int }

// alone is the cast of a property of version 1.
func alone(model *plica.Model) *cast {
	schema := model.Schema()
	c := &cast{runs: []castRun{{model: model}}}
	for i := range schema.Inputs {
		c.runs[0].coordinates = append(c.runs[0].coordinates, i)
	}
	for k := range schema.Outputs {
		c.outputs = append(c.outputs, castOutput{0, k})
	}
	return c
}

func (c *cast) add(n *vnnlib.Network, models map[string]*plica.Model, coordinates []int) error {
	if err := c.addRun(models[n.Source], n.Inputs, n.Outputs, coordinates); err != nil {
		return err
	}
	for _, t := range n.Hidden {
		if err := c.addRun(models[roleOf(n, t.Node).Name], n.Inputs, []*vnnlib.Tensor{t}, coordinates); err != nil {
			return fmt.Errorf("the hidden node %q: %w", t.Node, err)
		}
	}
	return nil
}

func (c *cast) addRun(model *plica.Model, inputs, outputs []*vnnlib.Tensor, coordinates []int) error {
	if err := checkMeaning(model); err != nil {
		return err
	}
	schema, origin := model.Schema(), model.Origin()
	if origin.PhysicalBox != nil {
		return option.Errorf("its file has two sets of units, so for the property %s", chooseUnits)
	}
	reads, err := matchPorts("input", inputs, origin.Inputs, len(schema.Inputs))
	if err != nil {
		return err
	}
	writes, err := matchPorts("output", outputs, origin.Outputs, len(schema.Outputs))
	if err != nil {
		return err
	}
	for k, output := range writes {
		c.outputs[output] = castOutput{len(c.runs), k}
	}
	c.runs = append(c.runs, castRun{model, gather(coordinates, reads)})
	return nil
}

func (c *cast) wire(coordinates int) conditions {
	wired := conditions{Builder: bound.NewBuilder(coordinates), nodes: map[*vnnlib.Atom]int{}}
	wirings := make([]wiring, len(c.runs))
	for r, run := range c.runs {
		wirings[r] = wireNumbers(wired.Builder, run.model, run.coordinates)
	}
	for _, o := range c.outputs {
		wired.outputs = append(wired.outputs, wiredOutput{&wirings[o.run], o.output})
	}
	return wired
}

// predict returns the property's outputs, or nothing if a model has none at the point.
func (c *cast) predict(point []float64, evaluate func(*plica.Model, []float64) []float64) (outputs []float64) {
	results := make([][]float64, len(c.runs))
	for r, run := range c.runs {
		if results[r] = evaluate(run.model, gather(point, run.coordinates)); results[r] == nil {
			return nil
		}
	}
	for _, o := range c.outputs {
		outputs = append(outputs, results[o.run][o.output])
	}
	return outputs
}

// spread gives the first model's rows to each model of as many inputs. Any other coordinate is missing.
func (c *cast) spread(rows [][]float64, coordinates int) (points [][]float64) {
	for _, row := range rows {
		point := slices.Repeat([]float64{math.NaN()}, coordinates)
		for _, run := range c.runs {
			for i := 0; len(run.coordinates) == len(row) && i < len(row); i++ {
				point[run.coordinates[i]] = row[i]
			}
		}
		points = append(points, point)
	}
	return points
}

func gather[T any](values []T, places []int) []T {
	gathered := make([]T, len(places))
	for i, place := range places {
		gathered[i] = values[place]
	}
	return gathered
}
