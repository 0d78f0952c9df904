package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
)

// boxFlags reads --box.
type boxFlags struct {
	sides []string
	// startsOpen leaves a number unbounded, and not on its recorded range, unless a flag bounds it.
	startsOpen bool
	cmd        *cobra.Command // takes the warnings; with none, there are none
}

func (f *boxFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringArrayVar(&f.sides, "box", nil,
		"LO:HI for every input, NAME=LO:HI or NAME=VALUE for one, NAME=LEVEL,… for a category, or all\n(default: the model's own box)")
}

// box returns the model's own box, changed as the flags say.
func (f *boxFlags) box(model *plica.Model) (plica.Box, error) {
	inputs, box := model.Schema().Inputs, model.Box()
	named := make([]string, len(inputs)) // the value that each input was given by name
	unnamed, others := "", plica.Side{Min: math.Inf(-1), Max: math.Inf(1)}
	for _, text := range f.sides {
		var err error
		switch {
		case strings.Contains(text, "="):
			err = setNamedSide(box, named, inputs, text)
		case unnamed != "":
			err = fmt.Errorf("--box %s already bounds every input; to bound one, name it, as in --box %s=LO:HI", unnamed, inputs[0].Name)
		default:
			if unnamed = text; text != "all" {
				others, err = numeral.ParseSide(text)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("--box %s: %w", text, err)
		}
	}
	for i, in := range inputs {
		switch {
		case in.Levels != nil || named[i] != "":
		case unnamed != "" || f.startsOpen:
			box[i] = others
		case !in.HasRange:
			return nil, fmt.Errorf("the model records no range for %q: give --box %s=LO:HI, or --box LO:HI for every input", in.Name, in.Name)
		}
	}
	if err := box.Check(model); err != nil {
		return nil, err
	}
	if f.cmd != nil {
		for _, doubt := range boxDoubts(inputs, box, named, unnamed) {
			f.cmd.PrintErrln("warning:", doubt)
		}
	}
	return box, nil
}

func setNamedSide(box plica.Box, named []string, inputs []plica.Input, text string) error {
	i, value, err := cutInputName(inputs, text)
	if err != nil {
		return err
	}
	if named[i] != "" {
		return fmt.Errorf("%q is given twice", inputs[i].Name)
	}
	named[i] = value
	if inputs[i].Levels == nil {
		box[i], err = numeral.ParseSide(value)
	} else {
		box[i].Levels, err = parseLevels(inputs[i], value)
	}
	if err != nil && listsSides(inputs, value) {
		return errSeveralSides
	}
	return err
}

var errSeveralSides = errors.New("each --box takes one input, so repeat it: --box NAME=LO:HI --box NAME=LO:HI")

// listsSides reports whether a side's value runs on into another input's side.
func listsSides(inputs []plica.Input, value string) bool {
	for at, r := range value {
		if strings.ContainsRune(",; ", r) {
			if _, _, err := cutInputName(inputs, value[at+1:]); err == nil {
				return true
			}
		}
	}
	return false
}

// cutInputName splits NAME=VALUE, where either part may hold an equals sign itself.
func cutInputName(inputs []plica.Input, text string) (input int, value string, err error) {
	err = fmt.Errorf("expected NAME=VALUE, not %q", text)
	for at := strings.LastIndexByte(text, '='); at >= 0; at = strings.LastIndexByte(text[:at], '=') {
		if input, err = findInput(inputs, text[:at]); err == nil {
			return input, strings.TrimSpace(text[at+1:]), nil
		}
	}
	return 0, "", err
}

func findInput(inputs []plica.Input, name string) (int, error) {
	names := make([]string, len(inputs))
	for i, in := range inputs {
		names[i] = in.Name
	}
	return findName("input", names, name)
}

// findName prefers an exact match to one that ignores letter case and outer spaces.
func findName(what string, names []string, name string) (int, error) {
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	alike := func(other string) bool { return strings.EqualFold(strings.TrimSpace(name), other) }
	if i := slices.IndexFunc(names, alike); i >= 0 && !slices.ContainsFunc(names[i+1:], alike) {
		return i, nil
	}
	return 0, fmt.Errorf("there is no %s %q; choose from %s", what, name, displayNames(names))
}

// missingLevel is how a command line and a result spell plica.MissingLevel.
const missingLevel = "(missing)"

func parseLevels(in plica.Input, text string) ([]int, error) {
	choices := append(slices.Clone(in.Levels), missingLevel)
	names := strings.Split(text, ",")
	if _, err := findName("level", choices, text); err == nil {
		names = []string{text}
	}
	var levels []int
	for _, name := range names {
		level, err := findName("level", choices, name)
		if err != nil {
			return nil, err
		}
		if level == len(in.Levels) {
			level = plica.MissingLevel
		}
		if !slices.Contains(levels, level) {
			levels = append(levels, level)
		}
	}
	return levels, nil
}

// parseRow reads one row of a model's inputs: values in order, or NAME=VALUE, separated by commas
// or given in several flags. An input that is left out is missing.
func parseRow(inputs []plica.Input, flags []string) ([]float64, error) {
	var cells []string
	for _, flag := range flags {
		if strings.Count(flag, "=") == 1 {
			cells = append(cells, flag) // Its level may hold a comma.
		} else {
			cells = append(cells, strings.Split(flag, ",")...)
		}
	}
	row := slices.Repeat([]float64{math.NaN()}, len(inputs))
	for i, cell := range cells {
		var err error
		if strings.Contains(cell, "=") {
			i, cell, err = cutInputName(inputs, cell)
		} else if len(cells) != len(inputs) {
			err = fmt.Errorf("%d values for %d inputs: give them all in order, or NAME=VALUE", len(cells), len(inputs))
		}
		if err != nil {
			return nil, err
		}
		if row[i], err = parseCell(inputs[i], cell); err != nil {
			return nil, fmt.Errorf("%s: %w", inputs[i].Name, err)
		}
	}
	return row, nil
}

func parseCell(in plica.Input, text string) (float64, error) {
	if strings.TrimSpace(text) == "" || text == missingLevel {
		return math.NaN(), nil
	}
	if in.Levels != nil {
		level, err := findName("level", in.Levels, text)
		return float64(level), err
	}
	c, err := numeral.ParseConstant(text)
	return c.Nearest, err
}
