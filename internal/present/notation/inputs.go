package notation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/match"
)

// Inputs finds a model's inputs by their names.
type Inputs struct {
	*match.Index
	list []plica.Input
}

// InputsOf indexes a model's inputs.
func InputsOf(inputs []plica.Input) Inputs {
	names := make([]string, len(inputs))
	for i, in := range inputs {
		names[i] = in.Name
	}
	return Inputs{match.Names(names), inputs}
}

// Cut splits NAME=VALUE, where either part may hold an equals sign itself.
func (x Inputs) Cut(text string) (input int, value string, err error) {
	const mostSigns = 64 // that a name may hold
	first, _, found := strings.Cut(text, "=")
	if !found {
		return 0, "", fmt.Errorf("expected NAME=VALUE, not %s", match.Quote(text))
	}
	parts := strings.SplitN(text, "=", mostSigns+2)
	for n := len(parts) - 1; n > 1; n-- {
		name := strings.Join(parts[:n], "=")
		if input := x.Place(name); input != match.None {
			return input, text[len(name)+1:], nil
		}
	}
	input, err = x.Find("input", first)
	return input, text[len(first)+1:], err
}

// ParseRow reads one row: values in order, or NAME=VALUE, separated by commas or given in several
// texts. An input that is left out is missing, or has its fill if the model would tell the two apart.
func ParseRow(inputs []plica.Input, texts []string) ([]float64, error) {
	row := slices.Repeat([]float64{math.NaN()}, len(inputs))
	for i, in := range inputs {
		if in.Flagged {
			row[i] = in.Fill
		}
	}
	return ChangeRow(inputs, row, texts)
}

// ChangeRow is [ParseRow] where an input that is left out keeps its value in another row.
func ChangeRow(inputs []plica.Input, from []float64, texts []string) ([]float64, error) {
	var cells []string
	for _, text := range texts {
		if strings.Count(text, "=") == 1 {
			cells = append(cells, text) // Its level may hold a comma.
		} else {
			cells = append(cells, strings.Split(text, ",")...)
		}
	}
	index := InputsOf(inputs)
	row, given := slices.Clone(from), make([]bool, len(inputs))
	for i, cell := range cells {
		var err error
		if strings.Contains(cell, "=") {
			i, cell, err = index.Cut(cell)
		} else if len(cells) != len(inputs) {
			err = fmt.Errorf("%d values for %d inputs: give them all in order, or NAME=VALUE", len(cells), len(inputs))
		}
		if err != nil {
			return nil, err
		}
		if given[i] {
			return nil, fmt.Errorf("%q is given twice", inputs[i].Name)
		}
		given[i] = true
		if row[i], err = parseCell(inputs[i], cell); err != nil {
			return nil, fmt.Errorf("%s: %w", inputs[i].Name, err)
		}
	}
	return row, nil
}

func parseCell(in plica.Input, text string) (float64, error) {
	switch {
	case slices.Contains(in.Levels, text):
	case strings.TrimSpace(text) == "" || slices.Contains(in.Missing, strings.TrimSpace(text)):
		return math.NaN(), nil
	case in.Levels == nil && isMissing(text):
		return math.NaN(), nil
	case in.Levels == nil:
		return parseValue(text)
	}
	levels, err := findLevels(in, match.Levels(in.Levels), []string{text})
	if err != nil || levels[0] == plica.MissingLevel {
		return math.NaN(), err
	}
	return float64(levels[0]), nil
}
