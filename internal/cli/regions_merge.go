package cli

import (
	"encoding/json"
	"fmt"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/internal/proof/search"
	"github.com/plica-nn/plica/region"
)

// recordedSide is a side of the box as a shard records it: two ends, a level, or neither for a missing level.
type recordedSide struct {
	Name  string   `json:"name"`
	Ends  []string `json:"ends"`
	Level *string  `json:"level"`
}

func (s recordedSide) parse() (plica.Input, plica.Side, error) {
	switch {
	case s.Level != nil:
		return plica.Input{Name: s.Name, Levels: []string{*s.Level}}, plica.Side{Levels: []int{0}}, nil
	case len(s.Ends) != 2:
		return plica.Input{Name: s.Name, Levels: []string{}}, plica.Side{Levels: []int{plica.MissingLevel}}, nil
	case s.Ends[0] == "NaN":
		return plica.Input{Name: s.Name}, plica.Side{Missing: plica.AlwaysMissing}, nil
	}
	side, err := notation.ParseEnds(s.Ends[0], s.Ends[1])
	return plica.Input{Name: s.Name}, side, err
}

func (a *app) reportMergedRegions(whole *search.Record) error {
	tally, err := region.Merge(whole.Bytes())
	if err != nil {
		return err
	}
	var question struct {
		Model      string         `json:"model"`
		Axes       []string       `json:"axes"`
		MaxRegions string         `json:"max_regions"`
		Sides      []recordedSide `json:"sides"`
	}
	if err := json.Unmarshal(whole.Question, &question); err != nil {
		return err
	}
	inputs, box := make([]plica.Input, len(question.Sides)), make(plica.Box, len(question.Sides))
	for i, side := range question.Sides {
		if inputs[i], box[i], err = side.parse(); err != nil {
			return fmt.Errorf("the shards' range of %q: %w", side.Name, err)
		}
	}
	return a.reportRegions(regionsResult{
		Regions: tally.Regions, Complete: tally.Complete, Axes: question.Axes, MaxRegions: question.MaxRegions,
		scope: boxScope(question.Model, inputs, box),
	})
}
