package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

func (a *app) newSplineCommand() *cobra.Command {
	var data dataFlags
	var points []string
	var xName, yName string
	cmd := &cobra.Command{
		Use:   "spline (DATA | --point X,Y …) -o MODEL",
		Short: "The linear spline through given points, with a ReLU hinge for each piece",
		Long: `The linear spline through given points, with a ReLU hinge for each piece.

The points may come in any order. 'plica show MODEL --knots' gives them back.`,
		Example: `  plica new spline --point 0,0 --point 1,2 --point 3,1 -o spline.json
  plica new spline calibration.csv --x volts --y celsius -o sensor.json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args)+min(1, len(points)) != 1 {
				return usageError(cmd, errors.New("give either one DATA file or a --point for each point"))
			}
			return nil
		},
	}
	data.register(cmd)
	cmd.Flags().StringArrayVar(&points, "point", nil, "a point X,Y; repeat it for each")
	cmd.Flags().StringVar(&xName, "x", "", "the column of DATA that holds x (default: the first of two)")
	cmd.Flags().StringVar(&yName, "y", "", "the column of DATA that holds y (default: the second of two)")
	return a.builder(cmd, func(args []string) (built, error) {
		if len(args) == 0 {
			knots, err := parsePoints(points)
			if err != nil {
				return built{}, err
			}
			return buildSpline(knots, "", "")
		}
		t, x, y, err := a.readCurve(cmd, &data, args[0], xName, yName)
		if err != nil {
			return built{}, err
		}
		return splineOfTable(t, x, y)
	})
}

func parsePoints(points []string) ([]plica.Knot, error) {
	knots := make([]plica.Knot, len(points))
	for i, text := range points {
		pair, err := parseNumbers("point", text)
		if err != nil {
			return nil, err
		}
		if len(pair) != 2 {
			return nil, fmt.Errorf("--point %s: expected two numbers, X,Y", text)
		}
		knots[i] = plica.Knot{X: pair[0], Y: pair[1]}
	}
	return knots, nil
}

// readCurve reads a table, and finds the columns that --x and --y name or leave.
func (a *app) readCurve(cmd *cobra.Command, data *dataFlags, path, xName, yName string) (t *table.Table, x, y *table.Column, err error) {
	var options table.Options
	for _, name := range []string{xName, yName} {
		if name != "" {
			options.Numeric = append(options.Numeric, name)
		}
	}
	if t, err = data.read(cmd, a, path, options); err != nil {
		return nil, nil, nil, err
	}
	if x, y, err = splineColumns(t, xName, yName); err == nil && xName == "" && yName == "" {
		a.note("%s: x is %q and y is %q; --x and --y choose otherwise", t.Name(), x.Name, y.Name)
	}
	return t, x, y, err
}

func splineOfTable(t *table.Table, x, y *table.Column) (built, error) {
	knots, err := t.Knots(x, y)
	if err != nil {
		return built{}, err
	}
	spline, err := buildSpline(knots, x.Name, y.Name)
	if err != nil {
		return built{}, fmt.Errorf("%s: %w", t.Name(), err)
	}
	return spline, nil
}

func splineColumns(t *table.Table, xName, yName string) (x, y *table.Column, err error) {
	if len(t.Columns) < 2 || len(t.Columns) > 2 && (xName == "" || yName == "") {
		return nil, nil, fmt.Errorf("%s: a spline needs two columns, not %d; choose them with --x and --y", t.Name(), len(t.Columns))
	}
	if xName != "" {
		if x, err = t.Column(xName); err != nil {
			return nil, nil, err
		}
	}
	if yName != "" {
		if y, err = t.Column(yName); err != nil {
			return nil, nil, err
		}
	}
	for i := range t.Columns { // A column that is not named is the first one left.
		switch c := &t.Columns[i]; {
		case c == x || c == y:
		case x == nil:
			x = c
		case y == nil:
			y = c
		}
	}
	for _, c := range []*table.Column{x, y} {
		if c.Levels != nil {
			return nil, nil, fmt.Errorf("%s: column %q holds text; name it with --x or --y to see where", t.Name(), c.Name)
		}
	}
	return x, y, nil
}

// buildSpline returns the spline as a model whose box runs from its first knot to its last.
func buildSpline(knots []plica.Knot, xName, yName string) (built, error) {
	net, exact, err := plica.NewSpline(knots)
	if err != nil {
		return built{}, err
	}
	in := plica.Input{Name: xName, Min: knots[0].X, Max: knots[0].X, HasRange: true}
	for _, knot := range knots {
		in.Min, in.Max = min(in.Min, knot.X), max(in.Max, knot.X)
	}
	model, err := plica.NewModel(net, plica.Schema{Inputs: []plica.Input{in}, Outputs: []plica.Output{{Name: yName}}})
	return builtRounding(model, exact, err)
}
