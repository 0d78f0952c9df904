package explore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/internal/present/numeral"
)

// mostSliders is the most parameters that a model may have for the page to change them.
const mostSliders = 5000

// heldModel is a model, and where it came from.
type heldModel struct {
	*plica.Model
	title string
	file  string   // that it was read from, if any
	flags []string // that a command needs to read the file
	made  command  // that makes it, if any

	reboxed      bool             // See Start.Reboxed.
	source       string           // the file of a model that it was made from, which no command may replace
	holdout      *holdout         // if the page has trained it step by step
	approximates *recipeOfFormula // if it was built for a formula
}

func (s *Server) keepModel(m *heldModel) string { return s.models.put(m, 2*m.Network().Weights()) }

// modelRef is a held model with the page's changes, so that a dragged slider stores nothing.
type modelRef struct {
	ID         string          `json:"id"`
	Edits      map[int]float64 `json:"edits"`      // by place in plica.Flatten
	Activation string          `json:"activation"` // for every hidden unit
}

func (s *Server) model(ref modelRef) (*heldModel, error) {
	held, err := s.models.get(ref.ID)
	if err != nil || len(ref.Edits) == 0 && ref.Activation == "" {
		return held, err
	}
	changed := &heldModel{Model: held.Model, title: held.title + ", edited", source: cmp.Or(held.file, held.source), holdout: held.holdout}
	if len(ref.Edits) > 0 {
		changed.Model, err = withEdits(changed.Model, ref.Edits)
	}
	if err != nil || ref.Activation == "" {
		return changed, err
	}
	hidden, err := plica.ParseActivation(ref.Activation)
	if err == nil {
		changed.Model, err = plica.Realize(changed.Model, hidden)
	}
	return changed, err
}

func withEdits(model *plica.Model, edits map[int]float64) (*plica.Model, error) {
	if model.Network().Parameters() > mostSliders {
		return nil, fmt.Errorf("only a model of up to %d parameters can be edited", mostSliders)
	}
	parameters, err := plica.Flatten(model)
	if err != nil {
		return nil, err
	}
	for i, value := range edits {
		if i < 0 || i >= len(parameters) {
			return nil, errors.New("the model has no such parameter")
		}
		parameters[i] = value
	}
	return plica.Restore(model, parameters)
}

// modelInfo is what the page is told of a model.
type modelInfo struct {
	Title        string      `json:"title"`
	FromFile     bool        `json:"fromFile"`
	Inputs       []inputInfo `json:"inputs"`
	Features     []string    `json:"features"` // the network's inputs, if the model can be edited
	Outputs      []string    `json:"outputs"`  // what the plots show: each output before any link
	Results      []string    `json:"results"`  // what proofs are about: each output after it
	Classes      []string    `json:"classes"`
	Architecture []int       `json:"architecture"`
	Activations  []string    `json:"activations"` // those of the hidden units, each once
	Parameters   int         `json:"parameters"`
	Values       floats      `json:"values"` // empty unless the model can be edited
	Scaled       bool        `json:"scaled"`

	SavedAs      string     `json:"savedAs"`
	Target       string     `json:"target"`
	Requirements []*proof   `json:"requirements"`
	HeldOut      *[3]string `json:"heldOut"` // the measure that its fit recorded, the figure, and on which rows
}

func recordedScore(record *plica.Provenance) *[3]string {
	if record == nil || len(record.Scores) == 0 {
		return nil
	}
	score := record.Scores[0]
	if accuracy, found := score.Measures["accuracy"]; found {
		return &[3]string{"accuracy", fmt.Sprintf("%.1f%%", 100*accuracy), splitWords[score.Split]}
	}
	if rmse, found := score.Measures["rmse"]; found && len(record.Scores) <= 2 && record.Scores[len(record.Scores)-1].Output == score.Output {
		return &[3]string{"RMSE", numeral.Plain(rmse, 3), splitWords[score.Split]}
	}
	return nil
}

type inputInfo struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels"`
}

func describeModel(m *heldModel, link string) (info modelInfo, err error) {
	net, schema := m.Network(), m.Schema()
	info = modelInfo{
		Title: m.title, FromFile: m.file != "", Classes: classesOf(m.Model),
		Architecture: net.Architecture(), Activations: []string{}, Parameters: net.Parameters(),
		Scaled: graph.Of(m.Model).Scales(), SavedAs: m.savedAs(), Target: schema.Target,
		Requirements: requirementsOf(m.Model), HeldOut: recordedScore(m.Provenance()),
	}
	for _, in := range schema.Inputs {
		info.Inputs = append(info.Inputs, inputInfo{in.Name, in.Levels})
	}
	for i, out := range schema.Outputs {
		name := out.Name
		if schema.Classes != nil {
			name = "score of " + schema.Classes[i]
		} else if link != "" {
			name += " before " + link
		}
		info.Outputs, info.Results = append(info.Outputs, name), append(info.Results, out.Name)
	}
	for _, l := range net.Layers()[:net.Depth()-1] {
		for _, name := range activationsOf(l) {
			if !slices.Contains(info.Activations, name) {
				info.Activations = append(info.Activations, name)
			}
		}
	}
	if info.Parameters <= mostSliders {
		info.Features = figure.InputLabels(schema.Inputs)
		info.Values, err = plica.Flatten(m.Model)
	}
	return info, err
}

// classesOf returns nil unless the model is a classifier.
func classesOf(model *plica.Model) []string {
	if !figure.Classifies(model) {
		return nil
	}
	return figure.ClassNames(model)
}

// activationsOf names each family in a layer once. Identity units beside others only pass values on, and are left out.
func activationsOf(l plica.Layer) (names []string) {
	for unit := range l.Outputs() {
		if name := op.Func(l.Activation(unit)).Kind().String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool { return name == plica.Identity.String() })
	}
	return names
}

func hasSmoothUnit(layers []plica.Layer) bool {
	for _, l := range layers {
		for unit := range l.Outputs() {
			if op.Func(l.Activation(unit)).Pieces() == nil {
				return true
			}
		}
	}
	return false
}
