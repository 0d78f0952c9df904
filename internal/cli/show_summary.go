package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/present/wording"
)

type modelSummary struct {
	networkCounts
	Function string          `json:"function"`
	Details  []layerSummary  `json:"layer_details"`
	Inputs   []inputSummary  `json:"inputs"`
	Outputs  []outputSummary `json:"outputs"`
	Link     string          `json:"link"`
	Target   string          `json:"target,omitempty"`
	Classes  []string        `json:"classes,omitempty"`

	Requirements []requirementResult `json:"requirements,omitempty"`
}

type layerSummary struct {
	Units       int            `json:"units"`
	Activations map[string]int `json:"activations"`
	Weights     int            `json:"weights"`
	Parameters  int            `json:"parameters"`
	described   string
}

type inputSummary struct {
	Name     string    `json:"name"`
	Levels   []string  `json:"levels,omitempty"`
	Refused  []string  `json:"refused,omitempty"`
	Required bool      `json:"required,omitempty"`
	Range    []float64 `json:"range,omitempty"`
	Fill     *float64  `json:"fill,omitempty"`
	Flagged  bool      `json:"flagged,omitempty"`
	scaling
}

type outputSummary struct {
	Name string `json:"name"`
	scaling
}

type scaling struct {
	Offset float64 `json:"offset"`
	Scale  float64 `json:"scale"`
}

func summarize(model *plica.Model) modelSummary {
	net, schema := model.Network(), model.Schema()
	s := modelSummary{
		networkCounts: countNetwork(net), Function: functionClass(net),
		Link: schema.Link.String(), Target: schema.Target, Classes: schema.Classes,
		Requirements: proveRecorded(model),
	}
	for _, l := range net.Layers() {
		counts := map[string]int{}
		for _, run := range layer.Layer(l).Runs() {
			counts[run.Func.String()] += run.To - run.From
		}
		s.Details = append(s.Details, layerSummary{l.Outputs(), counts, l.Weights(), l.Outputs() * (l.Inputs() + 1), layer.Layer(l).Describe()})
	}
	for _, in := range schema.Inputs {
		summary := inputSummary{Name: in.Name, Levels: in.Levels, Flagged: in.Flagged, scaling: scaling{in.Offset, in.Scale}}
		summary.Refused, summary.Required = in.Refused, in.Required
		if in.HasRange {
			summary.Range = []float64{in.Min, in.Max}
		}
		if in.HasFill {
			summary.Fill = &in.Fill
		}
		s.Inputs = append(s.Inputs, summary)
	}
	for _, out := range schema.Outputs {
		s.Outputs = append(s.Outputs, outputSummary{out.Name, scaling{out.Offset, out.Scale}})
	}
	return s
}

// functionClass names the kind of function that a network's activations confine it to.
func functionClass(net *plica.Network) string {
	affine, polynomial, piecewise, continuous := true, true, true, true
	for _, l := range net.Layers() {
		for _, run := range layer.Layer(l).Runs() {
			f := run.Func
			affine, polynomial = affine && f.Affine(), polynomial && !f.Universal()
			piecewise, continuous = piecewise && f.Pieces() != nil, continuous && !f.Jumps()
		}
	}
	switch {
	case affine:
		return "affine"
	case polynomial:
		return "polynomial"
	case piecewise && continuous:
		return "continuous and piecewise linear"
	case piecewise:
		return "piecewise linear"
	case continuous:
		return "continuous"
	}
	return "piecewise continuous"
}

func (a *app) printSummary(path string, s modelSummary) {
	a.printf("%s: %s\nThe network is %s.\n", path, s.networkCounts, s.Function)
	var layers, inputs, outputs [][]string
	for k, l := range s.Details {
		layers = append(layers, []string{strconv.Itoa(k + 1), l.described, strconv.Itoa(l.Weights), strconv.Itoa(l.Parameters)})
	}
	for _, in := range s.Inputs {
		inputs = append(inputs, []string{displayName(in.Name), in.describe()})
	}
	for _, out := range s.Outputs {
		steps := []string{"layer " + strconv.Itoa(s.Layers)}
		if out.scaling != (scaling{0, 1}) {
			steps = append(steps, "scaled")
		}
		if s.Link != plica.LinkNone.String() {
			steps = append(steps, s.Link)
		}
		outputs = append(outputs, []string{displayName(out.Name), strings.Join(steps, ", then ")})
	}
	a.printSection([]string{"layer", "units", "weights", "parameters"}, layers)
	a.printSection([]string{"input", "values"}, inputs)
	a.printSection([]string{"output", "from"}, outputs)
	if s.Classes != nil {
		a.printf("\nThe classes, from the column %q, are %s.\n", s.Target, displayNames(s.Classes))
	}
	a.printRequirements(s.Requirements)
}

// printSection prints a table after a blank line. --json has the rows that it leaves out.
func (a *app) printSection(header []string, rows [][]string) {
	const mostRows = 40
	mark := make([]string, len(header))
	mark[0], mark[1] = "…", fmt.Sprintf("%d more", len(rows)-mostRows+1)
	a.printf("\n")
	a.printTable(append([][]string{header}, wording.WithoutMiddle(rows, mostRows, mark)...))
}

func (in inputSummary) describe() string {
	if in.Levels != nil {
		text := "one of " + displayNames(in.Levels)
		if in.Refused != nil {
			text += ", but no answer for " + displayNames(in.Refused)
		}
		if in.Required {
			text += "; required"
		}
		return text
	}
	parts := []string{"any number"}
	if in.Range != nil {
		parts[0] = fmt.Sprintf("%v to %v", in.Range[0], in.Range[1])
	}
	if in.Fill != nil && in.Flagged {
		parts = append(parts, fmt.Sprintf("%v and a flag if missing", *in.Fill))
	} else if in.Fill != nil {
		parts = append(parts, fmt.Sprintf("%v if missing", *in.Fill))
	}
	if in.scaling != (scaling{0, 1}) {
		parts = append(parts, "scaled")
	}
	return strings.Join(parts, ", ")
}

// displayName quotes a name that would otherwise break a table or steer a terminal.
func displayName(name string) string { return wording.Name(name) }

func displayNames(names []string) string { return wording.Names(names) }
