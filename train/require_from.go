package train

// This file keeps the requirements of a model that is trained further.

import (
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
)

func droppedWarning(r plica.Requirement) string {
	return fmt.Sprintf("the new model is not proved to keep the requirement that %v, and so does not record it", r)
}

// renamedFrom returns the model to go on from, under the table's names for its columns.
func (p *plan) renamedFrom() *plica.Model {
	var inputs []string
	for _, in := range p.schema.Inputs {
		inputs = append(inputs, in.Name)
	}
	model, _ := plica.Rename(p.From, inputs, p.outputNames()) // The schema is the model's, and the columns differ.
	return model
}

// inheritRequirements takes those over that the model meets. A stated one replaces its like.
func (p *plan) inheritRequirements() {
	if p.From == nil || p.From.Requirements() == nil {
		return
	}
	model := p.renamedFrom()
	recorded := model.Requirements()
	for i, proved := range model.Meets(recorded...) {
		r := recorded[i]
		replaces := func(s plica.Requirement) bool {
			return s.Kind == r.Kind && s.Output == r.Output && slices.Equal(s.Inputs, r.Inputs)
		}
		switch {
		case slices.ContainsFunc(p.stated, replaces):
		case proved || r.Kind == plica.OutputRange: // Its clip has been taken off, and will come back.
			p.inherited = append(p.inherited, r)
		default:
			p.warn("%s", droppedWarning(r))
		}
	}
}

// checkStatedOfFrom refuses what going on could not keep, since it only keeps each weight's sign.
func (p *plan) checkStatedOfFrom() error {
	for i, proved := range p.renamedFrom().Meets(p.stated...) {
		r := p.stated[i]
		isBuilt := r.Kind == plica.OutputRange || r.Kind == plica.MaxSlope && p.capsSlopes()
		if !isBuilt && (!proved || r.Kind == plica.MaxSlope) {
			return option.Errorf("it cannot be built into the model in Options.From that %v; fit a new one", r)
		}
	}
	return nil
}

// capsSlopes is whether training can keep a slope within a limit, as it always can in a new model.
func (p *plan) capsSlopes() bool {
	if !p.Optimizer.takesBatches() || p.From == nil {
		return p.From == nil
	}
	isSteep := func(f op.Func) bool { return !f.EncloseSlope(interval.Entire()).IsBounded() }
	return !slices.ContainsFunc(layersOf(p.From.Network()), func(l layer.Layer) bool { return slices.ContainsFunc(l.Funcs(), isSteep) })
}

// inheritedSigns keeps the sign of each weight that lies on a path from a column with a trend or a curvature.
func (p *plan) inheritedSigns(layers []layer.Layer) [][]learn.Sign {
	if !p.Optimizer.takesBatches() {
		return nil
	}
	onPath := make([]bool, layers[0].A().Cols())
	for i, n := range p.numbers {
		onPath[i] = p.isShaped(n.column)
	}
	var all [][]learn.Sign
	for _, l := range layers {
		signs, next := make([]learn.Sign, len(l.B())*len(onPath)), make([]bool, len(l.B()))
		for i, weight := range l.A().Values() {
			if onPath[i%len(onPath)] {
				signs[i] = signOf(weight)
				next[i/len(onPath)] = next[i/len(onPath)] || weight != 0
			}
		}
		all, onPath = append(all, signs), next
	}
	return all
}

func signOf[T int | float64](v T) learn.Sign {
	switch {
	case v > 0:
		return learn.Positive
	case v < 0:
		return learn.Negative
	}
	return learn.Zero
}
