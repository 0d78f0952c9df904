package explore

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/table"
)

// slice is the line or plane of a model's inputs that the page shows.
type slice struct {
	Axes  []int  `json:"axes"`  // the inputs that vary
	Sides []side `json:"sides"` // one for each input
	// Through, if it is set, takes the place of Axes: three rows of the table, counted from 1.
	// If it is empty, the server chooses them.
	Through []int  `json:"through"`
	Span    []side `json:"span"` // of s and t on the plane through them
	Output  int    `json:"output"`
}

// side is an input's range as it was typed, and its value while it does not vary.
type side struct {
	Lo  string  `json:"lo"`
	Hi  string  `json:"hi"`
	Pin float64 `json:"pin"` // of a category, its level or plica.MissingLevel
}

func (s side) text() string { return s.Lo + ":" + s.Hi }

func (s side) parse(name string) (plica.Side, error) {
	parsed, err := notation.ParseEnds(s.Lo, s.Hi)
	if err == nil && !isFinite(parsed.Max-parsed.Min) {
		err = errors.New("its ends must be finite")
	}
	if err != nil {
		return parsed, fmt.Errorf("the range of %q: %w", name, err)
	}
	return parsed, nil
}

// defaultSlice varies the first two numbers. One with no recorded range takes its column's, or −1 to 1.
func defaultSlice(model *plica.Model, t *table.Table) *slice {
	s := &slice{Axes: []int{}, Span: []side{{Lo: "-0.5", Hi: "1.5"}, {Lo: "-0.5", Hi: "1.5"}}}
	typical := notation.TypicalRow(model)
	for i, in := range model.Schema().Inputs {
		lo, hi, pin := in.Min, in.Max, typical[i]
		if in.Levels != nil {
			s.Sides = append(s.Sides, side{Pin: pin})
			continue
		}
		if !in.HasRange {
			lo, hi = columnRange(t, in.Name)
		}
		if !in.HasRange && !in.HasFill {
			pin = lo/2 + hi/2 // The model's own centre may lie outside the table's range.
		}
		s.Sides = append(s.Sides, side{numeral.Plain(lo, -1), numeral.Plain(hi, -1), min(max(pin, lo), hi)})
		if len(s.Axes) < 2 && lo < hi {
			s.Axes = append(s.Axes, i)
		}
	}
	return s
}

func columnRange(t *table.Table, name string) (lo, hi float64) {
	if t != nil {
		if c, err := t.Column(name); err == nil {
			lo, hi = extent(c.Values)
		}
	}
	if lo < hi {
		return lo, hi
	}
	return -1, 1
}

func (s *slice) check(schema plica.Schema) error {
	if len(s.Sides) != len(schema.Inputs) || len(s.Axes) > 2 || len(s.Span) != 2 || len(s.Through) != 0 && len(s.Through) != 3 {
		return errors.New("the slice does not suit the model")
	}
	for k, i := range s.Axes {
		if i < 0 || i >= len(s.Sides) || schema.Inputs[i].Levels != nil || slices.Contains(s.Axes[:k], i) {
			return errors.New("the axes must be different numbers among the model's inputs")
		}
	}
	for i, in := range schema.Inputs {
		if level := s.Sides[i].Pin; in.Levels != nil && (level != math.Trunc(level) || level < plica.MissingLevel || level >= float64(len(in.Levels))) {
			return fmt.Errorf("%q has no such level", in.Name)
		}
	}
	return within("the output", s.Output, 0, len(schema.Outputs)-1)
}

// holdWithin moves each held number to the nearest place in its range.
func (s *slice) holdWithin(schema plica.Schema) error {
	for i, in := range schema.Inputs {
		if in.Levels != nil {
			continue
		}
		ends, err := s.Sides[i].parse(in.Name)
		if err != nil {
			return err
		}
		s.Sides[i].Pin = min(max(s.Sides[i].Pin, ends.Min), ends.Max)
	}
	return nil
}

// heldRow returns the row of the held values.
func (s *slice) heldRow(schema plica.Schema) []float64 {
	row := make([]float64, len(s.Sides))
	for i, in := range schema.Inputs {
		row[i] = s.Sides[i].Pin
		if in.Levels != nil && row[i] == plica.MissingLevel {
			row[i] = math.NaN()
		}
	}
	return row
}

// box lets the axes vary and pins the rest, or if whole is set lets everything vary or be missing.
func (s *slice) box(schema plica.Schema, whole bool) (plica.Box, error) {
	box := make(plica.Box, len(s.Sides))
	for i, in := range schema.Inputs {
		var err error
		switch pin, varies := s.Sides[i].Pin, whole || slices.Contains(s.Axes, i); {
		case in.Levels == nil && varies:
			box[i], err = s.Sides[i].parse(in.Name)
			if whole && in.Flagged {
				box[i].Missing = plica.MaybeMissing
			}
		case in.Levels == nil:
			box[i] = plica.Side{Min: pin, Max: pin}
		case !varies:
			box[i].Levels = []int{int(pin)}
		default:
			box[i].Levels = in.Accepted()
		}
		if err != nil {
			return nil, err
		}
	}
	return box, nil
}

// boxFlags spells [slice.box] for a command, less the sides that are the model's own.
func (s *slice) boxFlags(m *heldModel, whole bool) (flags []string) {
	for i, in := range m.Schema().Inputs {
		own := side{Lo: numeral.Plain(in.Min, -1), Hi: numeral.Plain(in.Max, -1)}
		value := ""
		switch side, varies := s.Sides[i], whole || slices.Contains(s.Axes, i); {
		case !varies && in.Levels != nil:
			value = notation.LevelName(in, int(side.Pin))
		case !varies:
			value = numeral.Plain(side.Pin, -1)
		case in.Levels != nil || in.HasRange && (whole || !in.Flagged) && !m.reboxed && side.text() == own.text():
			continue
		case whole && in.Flagged:
			value = side.text() + ",missing"
		default:
			value = side.text()
		}
		flags = append(flags, "--box", in.Name+"="+value)
	}
	return flags
}
