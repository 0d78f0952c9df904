package explore

// This file gathers what a reviewer asks of a model beside its proofs: its origin, its scores and each column's effect.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/train"
)

const (
	mostEffects      = 60
	effectSteps      = 48
	mostEffectLevels = 12
)

// sheet is a table of texts, whose first row is its header.
type sheet struct {
	Title  string     `json:"title"`
	Remark string     `json:"remark"`
	Rows   [][]string `json:"rows"`
}

// effect is one output as one column moves, and the others stay at their typical values.
type effect struct {
	Column string   `json:"column"`
	Labels []string `json:"labels"` // a category's levels, or a number's two ends
	Values floats   `json:"values"`
	Levels bool     `json:"levels"`
	Share  number   `json:"share"` // of the importance, or null without a table
}

// splitWords says which rows a recorded score is about.
var splitWords = map[string]string{"shuffled": "rows at random", "later": "later rows", "groups": "whole groups", "validation": "a table apart"}

func figureText(v float64) string { return numeral.Plain(v, 4) }

func originOf(record *plica.Provenance) []sheet {
	if record == nil {
		return []sheet{{Title: "Origin", Remark: "The model has no record of the fit that made it, and so no held-out score."}}
	}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(record.Settings)) {
		settings = append(settings, name+" "+record.Settings[name])
	}
	origin := sheet{Title: "Origin", Remark: "This is what the model file records.", Rows: [][]string{
		{"Learned from", fmt.Sprintf("%d rows", record.Rows)}, {"Their SHA-256", record.Data},
		{"Seed", fmt.Sprint(record.Seed)}, {"Settings", strings.Join(settings, ", ")},
	}}
	if record.From != "" {
		origin.Rows = append(origin.Rows, []string{"Went on from", record.From})
	}
	scores := sheet{Title: "Held-out scores", Remark: "The fit recorded none."}
	for _, s := range record.Scores {
		var measures []string
		for _, name := range slices.Sorted(maps.Keys(s.Measures)) {
			measures = append(measures, strings.ReplaceAll(name, "_", " ")+" "+figureText(s.Measures[name]))
		}
		if scores.Rows == nil {
			scores.Remark, scores.Rows = "", [][]string{{"Held out", "Of", "Score"}}
		}
		held := fmt.Sprintf("%d, as %s", s.Rows, cmp.Or(splitWords[s.Split], s.Split))
		scores.Rows = append(scores.Rows, []string{held, s.Output, strings.Join(measures, ", ")})
	}
	return []sheet{origin, scores}
}

// judged returns the rows on which a report scores: the held-out ones, if the page has any.
func (c *scene) judged() (part dataPart, found bool) {
	if c.data == nil || c.targets == nil {
		return part, false
	}
	part = c.data.parts[len(c.data.parts)-1]
	part.Table = laidOut(part.Table, c.Model, c.targets)
	return part, true
}

func (c *scene) calibration(ctx context.Context) ([]sheet, error) {
	part, found := c.judged()
	if !found {
		return nil, nil
	}
	score, err := train.Evaluate(ctx, c.Model, part.Table, c.targets...)
	if err != nil || score.Calibration == nil {
		return nil, err
	}
	where := fmt.Sprintf("On %d rows of %s. It flatters the model if that has learned from them.", score.Rows, filepath.Base(c.data.file))
	if part.name == heldOut {
		where = fmt.Sprintf("On %d held-out rows.", score.Rows)
	}
	calibration := sheet{Title: "Calibration", Remark: where, Rows: [][]string{{"Rows", "Mean probability", "Came true"}}}
	for _, bin := range score.Calibration {
		percent := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
		calibration.Rows = append(calibration.Rows, []string{fmt.Sprint(bin.Rows), percent(bin.Predicted), percent(bin.Observed)})
	}
	return []sheet{calibration}, nil
}

// effects lists the most important columns first, if there is a table to tell.
func (c *scene) effects(ctx context.Context, output int) ([]effect, error) {
	inputs := c.Schema().Inputs
	shares, order := slices.Repeat([]float64{math.NaN()}, len(inputs)), make([]int, len(inputs))
	if part, found := c.judged(); found && len(inputs) <= 4*mostEffects {
		importances, err := train.Importances(ctx, c.Model, part.Table, c.targets...)
		if err != nil {
			return nil, err
		}
		for i, in := range inputs {
			if at := slices.IndexFunc(importances, func(m train.Importance) bool { return m.Column == in.Name }); at >= 0 {
				shares[i] = importances[at].Share
			}
		}
	}
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(shares[j], shares[i]) })
	box, err := c.slice.box(c.Schema(), true)
	if err != nil {
		return nil, err
	}
	var effects []effect
	for _, i := range order[:min(len(order), mostEffects)] {
		e, err := c.effectOf(i, box[i], output)
		if err != nil {
			return nil, err
		}
		e.Share = number(shares[i])
		effects = append(effects, e)
	}
	return effects, nil
}

func (c *scene) effectOf(input int, side plica.Side, output int) (effect, error) {
	in := c.Schema().Inputs[input]
	e := effect{Column: in.Name, Levels: in.Levels != nil}
	var places []float64
	for level := 0; level < len(in.Levels) && len(places) < mostEffectLevels; level++ {
		if side.Levels == nil || slices.Contains(side.Levels, level) {
			places, e.Labels = append(places, float64(level)), append(e.Labels, notation.LevelName(in, level))
		}
	}
	if in.Levels == nil {
		e.Labels = []string{c.slice.Sides[input].Lo, c.slice.Sides[input].Hi}
		for step := range effectSteps + 1 {
			places = append(places, side.Min+(side.Max-side.Min)*float64(step)/effectSteps)
		}
	}
	row := c.slice.heldRow(c.Schema())
	for _, place := range places {
		row[input] = place
		outputs, err := c.Predict(row)
		if err != nil {
			return e, err
		}
		e.Values = append(e.Values, outputs[output])
	}
	return e, nil
}
