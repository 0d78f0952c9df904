package notation

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/option"
)

// BoxOptions is a box as it was typed.
type BoxOptions struct {
	// Box has a text for each side that is named, and at most one for all other numbers.
	Box []string
	// Open leaves a number unbounded, and not on its recorded range, unless a text bounds it.
	Open bool
	// Held, if it is set, has the side of each input that no text names. It wins over the model's
	// own side and over the text without a name. An input that it lacks is not held.
	Held map[int]plica.Side
	// Rows reads a table as the model's rows. If it is nil, no text may name one.
	Rows func(path string) ([][]float64, error)
}

// typedBox is the sides that some texts give.
type typedBox struct {
	named  map[int]typedSide
	others *typedSide
	table  string
}

type typedSide struct {
	plica.Side
	text string
}

var everywhere = plica.Side{Min: math.Inf(-1), Max: math.Inf(1)}

var tableName = regexp.MustCompile(`(?i)^[^=]*\.(csv|tsv|txt|dat|xlsx|parquet|npy)(\.gz)?$`)

// IsTable reports whether one text of a box names a table.
func IsTable(text string) bool { return tableName.MatchString(text) }

func parseBox(inputs []plica.Input, texts []string) (*typedBox, error) {
	t, index := &typedBox{named: map[int]typedSide{}}, InputsOf(inputs)
	for _, text := range texts {
		var err error
		if strings.Contains(text, "=") {
			err = t.addNamed(index, text)
		} else {
			err = t.addOthers(text)
		}
		if err != nil {
			return nil, option.Errorf("Options.Box=%s: %w", text, err)
		}
	}
	return t, nil
}

var errSeveralSides = errors.New(
	"each Options.Box takes one input, so repeat it: Options.Box=NAME=LO:HI Options.Box=NAME=LO:HI")

func (t *typedBox) addNamed(inputs Inputs, text string) error {
	i, value, err := inputs.Cut(text)
	if err != nil {
		return err
	}
	in := inputs.list[i]
	if _, twice := t.named[i]; twice {
		return fmt.Errorf("%q is given twice", in.Name)
	}
	side, err := ParseSide(in, value)
	if err != nil && strings.Contains(value, "=") {
		return errSeveralSides
	}
	t.named[i] = typedSide{side, value}
	return err
}

func (t *typedBox) addOthers(text string) (err error) {
	if t.others != nil {
		return fmt.Errorf("Options.Box=%s already bounds every input; to bound one, name it, as in Options.Box=NAME=LO:HI",
			t.others.text)
	}
	t.others = &typedSide{everywhere, text}
	if IsTable(text) {
		t.table = text
	} else if text != "all" {
		t.others.Side, err = parseNumbers(text)
	}
	return err
}

// For returns the model's own box, changed as the options say. The warnings are about sides that
// are valid, but probably not what was meant.
func (o BoxOptions) For(model *plica.Model) (box plica.Box, warnings []string, err error) {
	inputs := model.Schema().Inputs
	typed, err := parseBox(inputs, o.Box)
	if err != nil {
		return nil, nil, err
	}
	box = model.Box()
	if typed.table != "" {
		if box, err = o.aroundTable(model, typed.table); err != nil {
			return nil, nil, err
		}
	}
	for i, in := range inputs {
		given, isNamed := typed.named[i]
		held, isHeld := o.Held[i]
		switch {
		case isNamed:
		case isHeld:
			given.Side = held
		case in.Levels != nil:
			continue
		case typed.table != "":
			given.Side = box[i]
		case typed.others != nil:
			given = *typed.others
		case o.Open:
			given.Side = everywhere
		case in.HasRange:
			continue
		default:
			return nil, nil, option.Errorf(
				"the model records no range for %q: give Options.Box=%[1]s=LO:HI, or Options.Box=LO:HI for every input", in.Name)
		}
		box[i] = given.Side
		if doubt := doubtAbout(in, given); doubt != "" {
			warnings = append(warnings, doubt)
		}
	}
	if err := box.Check(model); err != nil {
		return nil, nil, err
	}
	return box, firstDoubts(warnings), nil
}

var errNoTable = errors.New("a table cannot give this box, so write its sides")

func (o BoxOptions) aroundTable(model *plica.Model, path string) (plica.Box, error) {
	if o.Rows == nil {
		return nil, option.Errorf("Options.Box=%s: %w", path, errNoTable)
	}
	rows, err := o.Rows(path)
	if err != nil {
		return nil, err
	}
	box, err := model.BoxAround(rows)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return box, nil
}

// Over reads a box of numbers that have only names. A side that no text gives is the default,
// and without one it is an error.
func (o BoxOptions) Over(names []string, byDefault *plica.Side) (plica.Box, error) {
	inputs := make([]plica.Input, len(names))
	for i, name := range names {
		inputs[i].Name = name
	}
	typed, err := parseBox(inputs, o.Box)
	if err != nil {
		return nil, err
	}
	if typed.table != "" {
		return nil, option.Errorf("Options.Box=%s: %w", typed.table, errNoTable)
	}
	if typed.others != nil {
		byDefault = &typed.others.Side
	}
	box := make(plica.Box, len(names))
	for i, name := range names {
		switch given, isNamed := typed.named[i]; {
		case isNamed:
			box[i] = given.Side
		case byDefault != nil:
			box[i] = *byDefault
		default:
			return nil, option.Errorf(
				"the box is missing: give Options.Box=%s=LO:HI, or Options.Box=LO:HI for every variable", name)
		}
	}
	return box, nil
}

// Formula reads a formula with its box, whose names declare variables. Those come first, in their
// order, and then the others alphabetically.
func (o BoxOptions) Formula(text string) (*approx.Formula, plica.Box, error) {
	var names []string
	for _, side := range o.Box {
		name, _, isNamed := strings.Cut(side, "=")
		name = strings.TrimSpace(name)
		switch {
		case side == "all":
			return nil, nil, option.Errorf("Options.Box=all: an approximation needs a bounded box")
		case strings.Count(side, "=") > 1:
			return nil, nil, option.Errorf("Options.Box=%s: %w", side, errSeveralSides)
		case isNamed && name == "":
			return nil, nil, option.Errorf("Options.Box=%s: the variable's name is missing", side)
		case isNamed:
			names = append(names, name)
		}
	}
	if len(names) == 0 || len(names) < len(o.Box) {
		others, err := otherVariables(text, names)
		if err != nil {
			return nil, nil, err
		}
		names = append(names, others...)
	}
	f, err := approx.Parse(text, names...)
	if err != nil {
		return nil, nil, err
	}
	box, err := o.Over(names, nil)
	return f, box, err
}

func otherVariables(text string, declared []string) (others []string, _ error) {
	f, err := approx.Parse(text)
	if err != nil {
		return nil, err
	}
	for _, name := range f.Variables() {
		if slices.Contains(declared, name) {
			continue
		}
		if err := formula.CheckUndeclared(name); err != nil {
			return nil, option.Errorf("%w, or make it a variable with Options.Box=%s=LO:HI", err, name)
		}
		others = append(others, name)
	}
	return others, nil
}
