package train

// This file pairs a table's columns with a model that exists, to score it or to train it further.

import (
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/option"
)

// inheritInputs keeps the encoding of the model to continue from, and widens its box to the new rows.
func (p *plan) inheritInputs() error {
	p.schema = p.From.Schema()
	var others []string
	for _, c := range p.columns {
		if c.Role != "" {
			others = append(others, c.Name)
		}
	}
	columns, note, err := p.table.Inputs(p.From, others...)
	if err != nil {
		return err
	}
	if note != "" {
		p.warn("%s", note)
	}
	for i, at := range columns {
		in := &p.schema.Inputs[i]
		if role := p.columns[at].Role; role != "" {
			return errorf(p.table, "the model reads the column %q, so its role cannot be %q", p.columns[at].Name, role)
		}
		c, report := &p.table.Columns[at], &p.columns[at]
		in.Name, report.Role, report.Missing = c.Name, RoleNumber, countMissing(c, p.rows)
		for _, mark := range c.Missing {
			if !slices.Contains(in.Missing, mark) {
				in.Missing = append(in.Missing, mark)
			}
		}
		if in.Levels != nil {
			report.Role, report.Levels = RoleCategory, in.Levels
		} else if s := summarize(c, p.rows); in.HasRange && s.count > 0 && c.Levels == nil {
			in.Min, in.Max = min(in.Min, s.least), max(in.Max, s.most)
		}
	}
	for i := range p.columns {
		if c := &p.columns[i]; c.Role == "" {
			c.Role, c.Note = RoleUnused, "the model does not read it"
		}
	}
	return nil
}

// inheritedLayers returns the layers of the model to go on from, reading the trainer's features.
func (p *plan) inheritedLayers() ([]layer.Layer, error) {
	layers, err := p.withoutLogEnds(layersOf(p.From.Network()))
	if err != nil {
		return nil, err
	}
	featureOf := make([]int, p.width())
	for i, n := range p.numbers {
		featureOf[n.input] = i
	}
	features := len(p.numbers)
	for _, c := range p.categories {
		for level := range c.levels {
			featureOf[c.input+level] = features + level
		}
		features += c.width()
	}
	first := layers[0]
	var entries []layer.Entry
	for unit := range first.B() {
		for j, v := range first.A().Row(unit) {
			entries = append(entries, layer.Entry{Row: unit, Col: featureOf[j], Value: v})
		}
	}
	layers[0], err = layer.FromEntries(features, entries, first.B(), first.Funcs()...)
	return layers, err
}

func (p *plan) checkInherited() error {
	s := &p.schema
	if p.Task == Classify {
		if s.Classes == nil {
			return option.Errorf("the model in Options.From has no classes")
		}
		s.Target = p.targets[0]
		return nil
	}
	if s.Classes != nil || len(p.targets) != len(s.Outputs) {
		return option.Errorf("the model in Options.From predicts %s, which does not suit a regression of %s", listOf(s.Targets()), listOf(p.targets))
	}
	if s.Link != plica.LinkNone && s.Link != plica.LinkSigmoid || (s.Link == plica.LinkSigmoid) != (p.Loss == CrossEntropy) {
		return option.Errorf("the model in Options.From has the link %v, which does not suit the %s loss", s.Link, p.Loss)
	}
	targets, note, err := orderTargets(*s, p.targets)
	if err != nil {
		return err
	}
	if note != "" {
		p.warn("%s", note)
	}
	p.targets = targets
	for i, name := range p.targets {
		s.Outputs[i].Name = name
	}
	return nil
}

// orderTargets returns a target for each output of a regression. They pair by name if they have the
// outputs' names. Other columns stand in the order given, unless a name among them says otherwise.
func orderTargets(schema plica.Schema, targets []string) (ordered []string, note string, err error) {
	outputs := match.Side{Owner: "the model", Noun: "output", Names: schema.OutputNames()}
	columns := match.Side{Owner: "the table", Noun: "target", Names: targets}
	if schema.Classes != nil || len(targets) != len(outputs.Names) || len(targets) == 1 {
		return targets, "", nil
	}
	pairs, err := match.ByName(outputs, columns)
	if err != nil {
		return nil, "", err
	}
	if !slices.Contains(pairs.Places, match.None) {
		for _, place := range pairs.Places {
			ordered = append(ordered, targets[place])
		}
		return ordered, "", nil
	}
	for k, place := range pairs.Places {
		if place != match.None && place != k {
			return nil, "", option.Errorf("%q is the model's output %d, but target %d; give Options.Targets in the order of %s",
				targets[place], k+1, place+1, listOf(outputs.Names))
		}
	}
	pairs, err = match.InOrder(outputs, columns)
	return targets, pairs.Note, err
}
