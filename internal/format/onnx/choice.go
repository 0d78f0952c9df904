package onnx

import (
	"errors"
	"slices"

	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/option"
)

// This file lets the user choose among a graph's outputs.

func (g *graphProto) outputNames() []string {
	names := make([]string, len(g.outputs))
	for i, p := range g.outputs {
		names[i] = p.name
	}
	return names
}

// checkChoice refuses a name that is no output of the graph or of one of its nodes.
func (g *graphProto) checkChoice(names []string) error {
	own := g.outputNames()
	if slices.Equal(names, own) {
		return nil
	}
	for _, name := range names {
		if name == "" || g.producer(name) == nil && !slices.Contains(own, name) {
			return option.Errorf("LoadOptions.Outputs has %q, but the outputs are %s", name, match.List(own))
		}
	}
	return nil
}

const mostListed = 16

// offerOutputs adds to a refusal the outputs that can be read alone, if there are any.
func (s *source) offerOutputs(names []string, refusal error) error {
	if len(names) < 2 || len(names) > mostListed || errors.As(refusal, &fatalError{}) {
		return refusal
	}
	var readable []string
	for _, name := range names {
		if _, err := s.interpret([]string{name}); err == nil {
			readable = append(readable, name)
		}
	}
	if readable == nil {
		return refusal
	}
	return option.Errorf("its outputs %s make no one model; choose from %s with LoadOptions.Outputs (%w)",
		match.List(names), match.List(readable), refusal)
}
