package onnx

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/columnmeta"
)

// Read returns the model that a graph computes on each row, or names the node that keeps it from
// being an MLP. Side files are read from the folder, which may be nil. If any values are named, they
// take the place of the graph's outputs.
func Read(data []byte, folder fs.FS, outputs ...string) (*plica.Model, error) {
	f, err := decode(data)
	if err != nil {
		return nil, err
	}
	f.dropGuard()
	if err := f.graph.checkNames(); err != nil {
		return nil, err
	}
	s := &source{file: f, size: len(data), side: sideFiles{folder: folder}, loaded: map[*stored]*tensor{}}
	own := f.graph.outputNames()
	if len(outputs) == 0 {
		outputs = own
	}
	if err := f.graph.checkChoice(outputs); err != nil {
		return nil, err
	}
	r, err := s.interpret(outputs)
	if err != nil {
		return nil, s.offerOutputs(outputs, err)
	}
	if text, ok := f.metadata[columnmeta.Key]; ok {
		if err := restoreNames(&r.schema, text, slices.Equal(outputs, own)); err != nil {
			return nil, err
		}
	}
	if !slices.Equal(outputs, own) {
		delete(f.metadata, columnmeta.Key) // What was recorded of the fit is about the file's own outputs.
	}
	model, err := columnmeta.NewModel(r.net, r.schema, f.metadata)
	if err != nil {
		return nil, err
	}
	r.origin.Inputs, r.origin.Outputs = s.ports(outputs)
	return model.WithOrigin(r.origin), nil
}

// reading is the parts of a model.
type reading struct {
	net    *plica.Network
	schema plica.Schema
	origin plica.Origin
}

// restoreNames takes from plica's metadata only what a graph cannot say, so that the two cannot disagree.
func restoreNames(schema *plica.Schema, text string, ownOutputs bool) error {
	names, err := columnmeta.Decode(text)
	if err != nil {
		return err
	}
	if len(names.Inputs) != len(schema.Inputs) || ownOutputs && len(names.Outputs) != len(schema.Outputs) {
		return fmt.Errorf("its metadata %q describes %d inputs and %d outputs, but the graph has %d and %d",
			columnmeta.Key, len(names.Inputs), len(names.Outputs), len(schema.Inputs), len(schema.Outputs))
	}
	for i, named := range names.Inputs {
		in := &schema.Inputs[i]
		if !slices.Equal(in.Levels, indexLabels(len(named.Levels))) {
			return fmt.Errorf("its metadata %q gives %q %d levels, which are not those that the graph encodes", columnmeta.Key, named.Name, len(named.Levels))
		}
		in.Name, in.Levels, in.Min, in.Max, in.HasRange = named.Name, named.Levels, named.Min, named.Max, named.HasRange
		in.Missing, in.Refused, in.Required = named.Missing, named.Refused, named.Required
	}
	if !ownOutputs {
		return nil
	}
	for i, named := range names.Outputs {
		schema.Outputs[i].Name = named.Name
	}
	if names.Classes != nil {
		schema.Classes, schema.Target = names.Classes, names.Target
	}
	return nil
}
