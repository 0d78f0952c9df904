package train

// This file finds what a fit's requirements refer to, and refuses those that cannot be met together.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/option"
)

// demand is all that the requirements ask of one output. Its maps go by the model's columns.
type demand struct {
	output   int
	trends   map[int]int // 1 to rise with the column, and −1 to fall
	curved   map[int]bool
	bend     int // 1 if it is convex in the curved columns, and −1 if concave
	slopes   map[int]float64
	min, max float64
}

// shapes is whether the demand needs units of its own.
func (d *demand) shapes() bool { return len(d.trends)+len(d.curved) > 0 }

func (d *demand) limits() bool { return !math.IsInf(d.min, -1) || !math.IsInf(d.max, 1) }

// requirements is a plan's, under the model's own names.
type requirements struct {
	stated    []plica.Requirement
	inherited []plica.Requirement // from the model to go on from, and not stated
	demands   []*demand
	fromHash  string
}

func (p *plan) anyDemand(has func(*demand) bool) bool { return slices.ContainsFunc(p.demands, has) }

// constrainsWeights is whether a stated requirement asks for more than a last clip.
func (o *Options) constrainsWeights() bool {
	return slices.ContainsFunc(o.Requirements, func(r plica.Requirement) bool { return r.Kind != plica.OutputRange })
}

func (o *Options) checkRequirements() error {
	for _, r := range o.Requirements {
		if err := r.Check(); err != nil {
			return err
		}
	}
	has := len(o.Requirements) > 0
	return cmp.Or(
		refuse(len(o.Of) > 0 && !has, "Options.Of names the output of a requirement, and there is none"),
		refuse(has && o.Task == Autoencode, "an autoencoder takes no requirements"),
		refuse(has && o.Optimizer.isClassic(), "Options.Optimizer="+string(o.Optimizer)+" takes no requirements"),
		refuse(o.constrainsWeights() && o.Optimizer != "" && !o.Optimizer.takesBatches(),
			"Options.Optimizer="+string(o.Optimizer)+" cannot build in a trend, a slope or a curvature; adamw and sgd can"),
	)
}

// includeRequired makes an input of each column that a requirement names, whatever it looks like.
func (o *Options) includeRequired() {
	o.Include = slices.Clone(o.Include)
	for _, r := range o.Requirements {
		o.Include = append(o.Include, r.Inputs...)
	}
}

// chooseDemands runs once the inputs and the outputs are described.
func (p *plan) chooseDemands() error {
	for _, r := range p.Requirements {
		outputs := p.Of
		if r.Output != "" || len(outputs) == 0 {
			outputs = []string{r.Output}
		}
		for _, r.Output = range outputs {
			spelled, err := p.spelled(r)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(p.stated, spelled.Equal) {
				p.stated = append(p.stated, spelled)
			}
		}
	}
	p.inheritRequirements()
	for _, r := range slices.Concat(p.stated, p.inherited) {
		if err := p.addDemand(r); err != nil {
			return err
		}
	}
	for _, d := range p.demands {
		if err := p.checkDemand(d); err != nil {
			return err
		}
	}
	return p.keepLinearScale()
}

func (p *plan) outputNames() []string {
	if len(p.schema.Outputs) > 0 {
		return p.schema.OutputNames()
	}
	var names []string
	for _, class := range p.schema.Classes {
		names = append(names, "p_"+class)
	}
	return names
}

func (p *plan) inputPlace(name string) int {
	return slices.IndexFunc(p.schema.Inputs, func(in plica.Input) bool { return in.Name == name })
}

// spelled returns a requirement with its names as the model spells them.
func (p *plan) spelled(r plica.Requirement) (plica.Requirement, error) {
	output, err := p.findOutput(r.Output)
	if err != nil {
		return r, err
	}
	r.Output, r.Inputs = p.outputNames()[output], slices.Clone(r.Inputs)
	for k, name := range r.Inputs {
		i, err := p.index(name)
		if err != nil {
			return r, err
		}
		c := p.columns[i]
		switch at := p.inputPlace(c.Name); {
		case c.Role == RoleCategory:
			return r, errorf(p.table, "%q is a category (%s), so it cannot rise", c.Name, listOf(c.Levels))
		case at < 0:
			return r, errorf(p.table, "a requirement names %q, which is no input: its use is %q", c.Name, c.Role)
		case p.From == nil && p.schema.Inputs[at].Min == p.schema.Inputs[at].Max:
			return r, errorf(p.table, "a requirement names %q, which is the same in every row", c.Name)
		}
		r.Inputs[k] = c.Name
	}
	return r, r.Check()
}

func (p *plan) findOutput(name string) (int, error) {
	names := p.outputNames()
	switch {
	case name == "" && len(names) == 1:
		return 0, nil
	case name == "":
		return 0, option.Errorf("the model will have %d outputs: choose the one that a requirement is about "+
			"with Options.Of, from %s", len(names), match.List(names))
	}
	output, err := match.Names(names).Find("output", name)
	if class := match.Levels(p.schema.Classes).Place(name); err != nil && class >= 0 {
		return class, nil
	}
	if _, notNumber := strconv.ParseFloat(name, 64); err != nil && notNumber == nil && p.Task == Regress {
		return 0, option.Errorf("%v. If %s is a class, give Options.Task=classify", err, name)
	}
	return output, err
}

func (p *plan) addDemand(r plica.Requirement) error {
	output := slices.Index(p.outputNames(), r.Output)
	at := slices.IndexFunc(p.demands, func(d *demand) bool { return d.output == output })
	if at < 0 {
		at = len(p.demands)
		p.demands = append(p.demands, &demand{
			output: output, trends: map[int]int{}, curved: map[int]bool{}, slopes: map[int]float64{},
			min: math.Inf(-1), max: math.Inf(1),
		})
	}
	d, way := p.demands[at], 1
	if r.Kind == plica.Decreasing || r.Kind == plica.Concave {
		way = -1
	}
	if r.Kind == plica.OutputRange {
		d.min, d.max = max(d.min, r.Min), min(d.max, r.Max)
	}
	for _, name := range r.Inputs {
		switch column := p.inputPlace(name); {
		case r.Kind == plica.MaxSlope:
			d.slopes[column] = min(r.Max, cmp.Or(d.slopes[column], r.Max))
		case r.Kind.IsTrend() && d.trends[column] == -way:
			return option.Errorf("%q can neither fall nor rise with %q only if it does not depend on it; "+
				"drop one trend, or leave the column out with Options.Ignore", r.Output, name)
		case r.Kind.IsTrend():
			d.trends[column] = way
		case d.bend == -way:
			return fmt.Errorf("%q can be built convex or concave, but not both", r.Output)
		default:
			d.curved[column], d.bend = true, way
		}
	}
	return nil
}

func (p *plan) checkDemand(d *demand) error {
	name, isProbability := p.outputNames()[d.output], p.schema.Link != plica.LinkNone
	switch {
	case p.Task == Classify && len(p.demands) > 1:
		return fmt.Errorf("the probabilities sum to 1, so requirements can be built in for one class, and not for %d", len(p.demands))
	case d.min >= d.max:
		return fmt.Errorf("the ranges of %q have nothing in common", name)
	case d.bend != 0 && isProbability:
		return fmt.Errorf("%q is a probability, and what is bounded on every row is convex or concave only if it is constant", name)
	case d.bend > 0 && !math.IsInf(d.max, 1):
		return fmt.Errorf("%q can be convex and at most %v on every row only if it is constant; give its range only a lower end", name, d.max)
	case d.bend < 0 && !math.IsInf(d.min, -1):
		return fmt.Errorf("%q can be concave and at least %v on every row only if it is constant; give its range only an upper end", name, d.min)
	case d.limits():
		return p.checkLimits(d)
	}
	return nil
}

// keepLinearScale is for slopes and curvatures, which are about the target itself and not its logarithm.
func (p *plan) keepLinearScale() error {
	if p.From != nil || !p.anyDemand(func(d *demand) bool { return len(d.slopes)+len(d.curved) > 0 }) {
		return nil
	}
	if p.TargetScale == LogScale {
		return option.Errorf("a slope or a curvature cannot be built in with Options.TargetScale=log")
	}
	p.TargetScale = LinearScale
	return nil
}

// checkBuildable finds, before training, a requirement that no weights of this network would be proved to meet.
func (p *plan) checkBuildable() error {
	if len(p.stated) == 0 {
		return nil
	}
	if p.From != nil {
		return p.checkStatedOfFrom()
	}
	model, err := p.sampleModel()
	if err != nil {
		return err
	}
	loose := slices.Clone(p.stated)
	for i := range loose {
		if loose[i].Kind == plica.MaxSlope { // Training shrinks any slope that has a bound.
			loose[i].Max = math.MaxFloat64
		}
	}
	if i := slices.Index(model.Meets(loose...), false); i >= 0 {
		return option.Errorf("with this Options.Activations and Options.OutputActivation, it cannot be built in that %v", p.stated[i])
	}
	return nil
}

// proveRequirements gives the result's model the record of those that its weights are proved to meet.
func (p *plan) proveRequirements(r *Result) error {
	all := slices.Concat(p.stated, p.inherited)
	var kept []plica.Requirement
	for i, proved := range r.Model.Meets(all...) {
		switch {
		case proved:
			kept = append(kept, all[i])
		case i < len(p.stated):
			return fmt.Errorf("the trained weights do not prove that %v, so there is no model", all[i])
		default:
			r.Warnings = append(r.Warnings, droppedWarning(all[i]))
		}
	}
	var err error
	r.Model, err = r.Model.WithRequirements(kept...)
	return err
}
