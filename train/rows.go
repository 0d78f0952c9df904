package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/table"
)

// FitRows is [Fit] for numbers in memory: inputs and targets have a slice for each row, and NaN is a
// missing value. The model takes a row's inputs in their order, as x0, x1, …. The targets are y0, y1, …
// unless [Options.Targets] names them, and an autoencoder has none. With [Options.From], both are as
// that model has them, so a category or a class is its index.
//
// For named columns or categories, give Fit a literal [table.Table].
func FitRows(ctx context.Context, inputs, targets [][]float64, options Options) (*Result, error) {
	if len(inputs) == 0 || len(inputs[0]) == 0 {
		return nil, errors.New("there are no inputs to learn from")
	}
	if len(targets) != len(inputs) && (len(targets) > 0 || options.Task != Autoencode) {
		return nil, fmt.Errorf("there are %d rows of inputs, but %d of targets", len(inputs), len(targets))
	}
	x, err := columnsOf(inputs, "inputs", "x")
	if err != nil {
		return nil, err
	}
	y, err := columnsOf(targets, "targets", "y")
	if err != nil {
		return nil, err
	}
	if options.From != nil {
		err = describeAs(options.From.Schema(), x, y)
	} else {
		err = checkNoneIsEmpty(x)
	}
	if err != nil {
		return nil, err
	}
	if len(options.Targets) > 0 && len(options.Targets) != len(y) {
		return nil, option.Errorf("Options.Targets has %d names, but a row has %d targets", len(options.Targets), len(y))
	}
	names := make([]string, len(y))
	for i := range y {
		if len(options.Targets) > 0 {
			y[i].Name = options.Targets[i]
		}
		names[i] = y[i].Name
	}
	options.Targets = names
	return Fit(ctx, &table.Table{Columns: slices.Concat(x, y)}, options)
}

func columnsOf(rows [][]float64, what, prefix string) ([]table.Column, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	columns := make([]table.Column, len(rows[0]))
	for j := range columns {
		columns[j] = table.Column{Name: prefix + strconv.Itoa(j), Values: make([]float64, len(rows))}
	}
	for r, row := range rows {
		if len(row) != len(columns) {
			return nil, fmt.Errorf("%s[%d] has %d values, but %[1]s[0] has %[4]d", what, r, len(row), len(columns))
		}
		for j, v := range row {
			columns[j].Values[r] = v
		}
	}
	return columns, nil
}

// checkNoneIsEmpty refuses what Fit would leave out, since the later inputs would change their places.
func checkNoneIsEmpty(inputs []table.Column) error {
	for _, c := range inputs {
		if !slices.ContainsFunc(c.Values, func(v float64) bool { return !math.IsNaN(v) }) {
			return fmt.Errorf("the input %s is missing in every row", c.Name)
		}
	}
	return nil
}

// describeAs gives the columns the names and levels of a model's.
func describeAs(schema plica.Schema, inputs, targets []table.Column) error {
	wanted := len(schema.Outputs)
	if schema.Classes != nil {
		wanted = 1
	}
	if len(inputs) != len(schema.Inputs) || len(targets) != wanted && len(targets) > 0 {
		return option.Errorf("Options.From has %d inputs and %d targets, but a row has %d and %d",
			len(schema.Inputs), wanted, len(inputs), len(targets))
	}
	for j, in := range schema.Inputs {
		inputs[j].Name, inputs[j].Levels = in.Name, in.Levels
	}
	for i := range targets {
		targets[i].Name = schema.Outputs[i].Name
		if schema.Classes != nil {
			targets[i].Name, targets[i].Levels = schema.Target, schema.Classes
		}
	}
	return nil
}
