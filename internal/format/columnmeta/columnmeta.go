package columnmeta

import (
	"encoding/json"
	"fmt"

	"github.com/plica-nn/plica"
)

// Key is the entry's name in a file's metadata.
const Key = "plica.columns"

type columns struct {
	Inputs     []input           `json:"inputs"`
	Outputs    []string          `json:"outputs"`
	Classes    []string          `json:"classes,omitempty"`
	Target     string            `json:"target,omitempty"`
	Provenance *plica.Provenance `json:"provenance,omitempty"`

	Requirements []plica.Requirement `json:"requirements,omitempty"`
}

type input struct {
	Name     string      `json:"name"`
	Levels   []string    `json:"levels,omitempty"`
	Refused  []string    `json:"refused,omitempty"`
	Required bool        `json:"required,omitempty"`
	Fill     *float64    `json:"fill,omitempty"`
	Flagged  bool        `json:"flagged,omitempty"`
	Missing  []string    `json:"missing,omitempty"`
	Range    *[2]float64 `json:"range,omitempty"`
}

// Encode returns the entry for a model, in JSON.
func Encode(model *plica.Model) string {
	schema := model.Schema()
	c := columns{Classes: schema.Classes, Target: schema.Target, Provenance: model.Provenance()}
	c.Requirements = model.Requirements()
	for _, in := range schema.Inputs {
		recorded := input{Name: in.Name, Levels: in.Levels, Flagged: in.Flagged, Missing: in.Missing}
		recorded.Refused, recorded.Required = in.Refused, in.Required
		if in.HasFill {
			recorded.Fill = &in.Fill
		}
		if in.HasRange {
			recorded.Range = &[2]float64{in.Min, in.Max}
		}
		c.Inputs = append(c.Inputs, recorded)
	}
	for _, out := range schema.Outputs {
		c.Outputs = append(c.Outputs, out.Name)
	}
	text, _ := json.Marshal(c) // A model's numbers are finite.
	return string(text)
}

// Decode returns the schema in an entry.
func Decode(text string) (plica.Schema, error) {
	var c columns
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		return plica.Schema{}, fmt.Errorf("its metadata %q: %w", Key, err)
	}
	schema := plica.Schema{Classes: c.Classes, Target: c.Target}
	for _, recorded := range c.Inputs {
		in := plica.Input{Name: recorded.Name, Levels: recorded.Levels, Flagged: recorded.Flagged, Missing: recorded.Missing}
		in.Refused, in.Required = recorded.Refused, recorded.Required
		if recorded.Fill != nil {
			in.Fill, in.HasFill = *recorded.Fill, true
		}
		if recorded.Range != nil {
			in.Min, in.Max, in.HasRange = recorded.Range[0], recorded.Range[1], true
		}
		schema.Inputs = append(schema.Inputs, in)
	}
	for _, name := range c.Outputs {
		schema.Outputs = append(schema.Outputs, plica.Output{Name: name})
	}
	return schema, nil
}

// NewModel is [plica.NewModel], with the provenance and the requirements that a file's metadata records, if any.
func NewModel(net *plica.Network, schema plica.Schema, metadata map[string]string) (*plica.Model, error) {
	model, err := plica.NewModel(net, schema)
	if err != nil || metadata[Key] == "" {
		return model, err
	}
	var c columns
	if err := json.Unmarshal([]byte(metadata[Key]), &c); err != nil {
		return nil, fmt.Errorf("its metadata %q: %w", Key, err)
	}
	model, err = model.WithRequirements(c.Requirements...)
	if err != nil {
		return nil, fmt.Errorf("its metadata %q: %w", Key, err)
	}
	return model.WithProvenance(c.Provenance)
}
