package approx

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/distance"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Build returns a network for a formula on a box, which has a side for each of its variables.
//
// It is an error if the formula is undefined or unbounded on the box, or if the tolerance is below what
// the precision or the limits allow. If ctx ends, the result is the best so far and is not Complete;
// proving its bound may take another second.
func Build(ctx context.Context, f *Formula, box plica.Box, options Options) (*Result, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	names := f.Variables()
	if err := checkBox(names, box); err != nil {
		return nil, err
	}
	proofs, stop := withGrace(ctx)
	defer stop()
	j, varying := newJob(s, f, box)
	j.proofs = proofs
	for k, i := range varying {
		names[k] = names[i]
	}
	warning, err := distance.CheckDomain(proofs, j.program, names, j.box)
	if err != nil {
		return nil, err
	}
	method, err := s.method(len(varying))
	if err != nil {
		return nil, err
	}
	if err := j.survey(); err != nil {
		return nil, err
	}
	result, err := s.coverRounding(ctx, box, func(tol float64) (*Result, error) {
		d, err := j.construct(ctx, method, tol)
		if err != nil {
			return nil, err
		}
		return publish(d, f, box, varying)
	})
	if err == nil && warning != "" {
		result.Warnings = append(result.Warnings, warning)
	}
	return result, err
}

func checkBox(names []string, box plica.Box) error {
	switch {
	case len(names) == 0:
		return errors.New("the formula has no variable; name one in the box, as in --box x=0:1")
	case len(names) > MaxVariables:
		return fmt.Errorf("the formula has %d variables, and the limit is %d", len(names), MaxVariables)
	case len(box) != len(names):
		return fmt.Errorf("the box has %d sides, but the formula has %d variables", len(box), len(names))
	}
	for i, side := range box {
		if err := checkSide(names[i], side); err != nil {
			return err
		}
	}
	return nil
}

// No end of a box and no value of a function may be larger than this, so that products do not overflow.
const largest = 1e100

func checkSide(name string, side plica.Side) error {
	switch {
	case !(side.Min <= side.Max):
		return fmt.Errorf("the box is empty: %s runs from %v to %v", name, side.Min, side.Max)
	case side.Min < -largest || side.Max > largest:
		return fmt.Errorf("%s runs from %v to %v, but the box must be bounded, by at most %v", name, side.Min, side.Max, largest)
	}
	return nil
}

// job is a function to approximate, in only those variables that it depends on and that vary.
type job struct {
	settings
	outputs, inputs []*formula.Expr
	program         *formula.Program
	box             plica.Box
	span            float64         // about how much the outputs vary
	proofs          context.Context // ends a little after the caller's
}

// newJob also returns which of the formula's variables the job keeps.
func newJob(s settings, f *Formula, box plica.Box) (j *job, varying []int) {
	j = &job{settings: s}
	pinned := map[*formula.Expr]float64{}
	for i, variable := range f.parsed.Variables {
		if lo, hi := box[i].Outer(); lo < hi && f.program.Uses(i) {
			j.inputs, j.box, varying = append(j.inputs, variable), append(j.box, box[i]), append(varying, i)
		} else {
			pinned[variable] = lo
		}
	}
	if varying == nil { // A network needs an input.
		j.inputs, j.box, varying = []*formula.Expr{nil}, box[:1], []int{0}
	}
	j.outputs = formula.Substitute(f.parsed.Outputs, pinned)
	j.program = formula.Compile(j.outputs, j.inputs)
	return j, varying
}

// draft is a network on a job's inputs, and what is proved of it.
type draft struct {
	net    *plica.Network
	bound  distance.Bound
	method Method
}

// construct builds within tol, or with the units asked for.
func (j *job) construct(ctx context.Context, method Method, tol float64) (d draft, err error) {
	switch {
	case !j.program.Uses(0) && len(j.inputs) == 1:
		d, err = j.constant(tol)
	case method == Optimal && j.Units > 0:
		d, err = j.optimalOfWidth(ctx)
	case method == Optimal:
		d, err = j.optimal(ctx, tol, MaxUnits)
	case method == Compile && j.Units > 0:
		d, err = j.compileOfWidth(ctx)
	case method == Compile:
		d, err = j.compile(ctx, tol)
	case method == Fit:
		d, err = j.fit(ctx, tol)
	default:
		d, err = j.textbook(ctx, method, tol)
	}
	if ctx.Err() != nil && d.net == nil {
		d, err = j.constant(0)
	}
	if d.method == "" {
		d.method = method
	}
	return d, err
}

// constant is the network with no units, which is all there is if the time ends before a first draft.
func (j *job) constant(tol float64) (draft, error) {
	centre := make([]float64, len(j.box))
	for i, side := range j.box {
		centre[i] = side.Min/2 + side.Max/2
	}
	levels := j.program.Evaluator()(centre)
	for o, level := range levels {
		if math.IsNaN(level) {
			levels[o] = 0
		}
	}
	net, err := shallow{inputs: len(j.box), biases: levels}.network(j.act)
	if err != nil {
		return draft{}, err
	}
	return j.prove(net, tol)
}

// publish gives a draft the formula's names, and zero weights for the variables that its job left out.
func publish(d draft, f *Formula, box plica.Box, varying []int) (*Result, error) {
	layers := d.net.Layers()
	var entries []plica.Entry
	first := layer.Layer(layers[0])
	for unit := range first.B() {
		for input, weight := range first.A().Row(unit) {
			entries = append(entries, plica.Entry{Row: unit, Col: varying[input], Value: weight})
		}
	}
	activations := make([]plica.Activation, len(first.B()))
	for unit := range activations {
		activations[unit] = layers[0].Activation(unit)
	}
	var err error
	if layers[0], err = plica.NewSparseLayer(len(box), entries, first.B(), activations...); err != nil {
		return nil, err
	}
	if d.net, err = plica.NewNetwork(layers...); err != nil {
		return nil, err
	}
	at := make([]float64, len(box))
	for i, side := range box {
		at[i] = side.Min
	}
	for i, x := range d.bound.At {
		at[varying[i]] = x
	}
	d.bound.At = at
	return d.result(f.Variables(), f.Outputs(), box)
}

func (d draft) result(inputs, outputs []string, box plica.Box) (*Result, error) {
	var schema plica.Schema
	for i, name := range inputs {
		schema.Inputs = append(schema.Inputs, plica.Input{Name: name, Min: box[i].Min, Max: box[i].Max, HasRange: true})
	}
	for _, name := range outputs {
		schema.Outputs = append(schema.Outputs, plica.Output{Name: name})
	}
	model, err := plica.NewModel(d.net, schema)
	if err != nil {
		return nil, err
	}
	return &Result{Model: model, Method: d.method, Units: countUnits(d.net), Bound: d.bound.Proved, Attained: d.bound.Attained, At: d.bound.At}, nil
}

func countUnits(net *plica.Network) (units int) {
	for _, l := range net.Layers() {
		for _, run := range layer.Layer(l).Runs() {
			if run.Func.Kind() != op.Identity {
				units += run.To - run.From
			}
		}
	}
	return units
}
