package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/table"
)

type approxFlags struct {
	options               approx.Options
	activation, method    string
	precision             int
	boxes                 boxFlags
	limits                limitFlags
	data                  dataFlags
	path, x, y            string // the table and its columns
	output, plot, compare string
}

func (a *app) approxCommand() *cobra.Command {
	var f approxFlags
	cmd := &cobra.Command{
		Use:   "approx (FORMULA --box NAME=LO:HI … | --data DATA) (--tol E | --units N) -o MODEL",
		Short: "Build a small network for a formula or a table, and prove its error",
		Long: `Build a small network that is within --tol of a formula everywhere on a box, and prove it.
With --units, build the closest network of that width. With --data, stay near each row of a table.

A formula has + - * / ^, pi, e, abs, min, max, pow, sqrt, exp, log, log2, log10, erf, and the
trigonometric and hyperbolic functions with their inverses. Separate outputs with ; and name one
as in "u = r*cos(t)". Put -- before a formula that starts with a minus.

Methods:
  optimal  the fewest linear pieces or steps; the default for one variable and relu
  compile  a deep network that follows the formula; the default for several variables and relu
  fit      one hidden layer, grown and fitted; the default for other activations
  knots    the textbook's hinge at each evenly spaced knot
  steps    the textbook's steep sigmoid steps

Exit status: 0 proved, 3 the tolerance was not reached. The model is then written all the same,
with the bound that it does have.`,
		Example: `  plica approx 'sin(x)' --box 'x=0:2*pi' --tol 1e-3 -o sin.json --plot sin.svg
  plica approx 'log(x)' --box x=0.5:10 --tol 1e-4 --precision 32 -o logarithm.c
  plica approx 'exp(-x^2-y^2)' --box -2:2 --tol 1e-3 --activation tanh -o bell.json
  plica approx --data sensor.csv --x volts --y celsius --units 8 -o sensor.json`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 1 && slices.ContainsFunc(args, func(arg string) bool { return namesFlag(cmd, arg) }):
				return usageError(cmd, errors.New("flags go before --, and only the formula after it"))
			case len(args) > 1:
				return usageError(cmd, fmt.Errorf("unexpected argument %q; put the whole formula in quotes", args[1]))
			case len(args) == 0 && f.path == "":
				return usageError(cmd, errors.New("FORMULA or --data is missing"))
			case len(args) == 1 && f.path != "":
				return usageError(cmd, errors.New("give FORMULA or --data, not both"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.runApprox(cmd, &f, args) },
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown shorthand flag") {
			err = fmt.Errorf("%w; put a formula that starts with a minus last, after --", err)
		}
		return usageError(cmd, err)
	})
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the model `FILE` to write")
	flags.StringArrayVar(&f.boxes.sides, "box", nil, "NAME=LO:HI or NAME=VALUE for one variable, or LO:HI for all the others")
	flags.Float64Var(&f.options.Tolerance, "tol", 0, "the largest absolute error `E` allowed")
	flags.IntVar(&f.options.Units, "units", 0, "the least error from `N` hidden units, in place of --tol")
	flags.StringVar(&f.activation, "activation", "", "the hidden units' activation (default: relu, or sigmoid for steps)")
	flags.StringVar(&f.method, "method", "", "optimal, compile, fit, knots or steps (default: as above)")
	flags.IntVar(&f.precision, "precision", 0, "32 makes the bound cover float32 rounding too (default: 32 for .c, .onnx and .safetensors, else 64)")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "chooses the units that a fit tries")
	flags.StringVar(&f.plot, "plot", "", "draw the function, the network and the error in this .svg, .png or .pdf `FILE`")
	flags.StringVar(&f.compare, "compare", "", "draw each method's error against width in this .svg, .png or .pdf `FILE`")
	flags.StringVar(&f.path, "data", "", "a table of measurements, `DATA`, in place of the formula")
	flags.StringVar(&f.x, "x", "", "the column of DATA that holds x (default: the first of two)")
	flags.StringVar(&f.y, "y", "", "the column of DATA that holds y (default: the second of two)")
	f.limits.register(cmd)
	f.data.register(cmd)
	methods := []string{string(approx.Optimal), string(approx.Compile), string(approx.Fit), string(approx.Knots), string(approx.Steps)}
	_ = cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(methods, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return cmd
}

func namesFlag(cmd *cobra.Command, arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if long, ok := strings.CutPrefix(name, "--"); ok {
		return cmd.Flags().Lookup(long) != nil
	}
	return len(name) == 2 && name[0] == '-' && cmd.Flags().ShorthandLookup(name[1:]) != nil
}

// check settles the options, and refuses early what would fail after the work.
func (f *approxFlags) check(cmd *cobra.Command, save *modelfile.SaveOptions) error {
	changed := cmd.Flags().Changed
	// The bound has to hold for the weights as they are saved.
	savesFloat32 := slices.Contains([]string{".c", ".onnx", ".safetensors"}, strings.ToLower(filepath.Ext(f.output)))
	if !changed("precision") {
		f.precision = map[bool]int{true: 32, false: 64}[savesFloat32]
	}
	switch {
	case changed("tol") == changed("units"):
		return usageError(cmd, errors.New("give either --tol or --units"))
	case changed("units") && f.options.Units < 1:
		return fmt.Errorf("--units must be at least 1, not %d", f.options.Units)
	case f.precision != 32 && f.precision != 64:
		return fmt.Errorf("--precision must be 32 or 64, not %d", f.precision)
	case f.precision == 64 && savesFloat32:
		return fmt.Errorf("%s would round the weights to float32, so the bound would not hold; use --precision 32, or write .json or .go", f.output)
	case f.path == "" && (f.x != "" || f.y != ""):
		return errors.New("--x and --y choose columns of --data; a formula's variables are named by --box")
	case f.path != "" && (changed("box") || f.compare != ""):
		return errors.New("--box and --compare need a formula; a table's box runs from its first x to its last")
	}
	f.options.Float32, f.options.Method = f.precision == 32, approx.Method(strings.ToLower(f.method))
	if f.activation != "" {
		activation, err := plica.ParseActivation(f.activation)
		if err != nil {
			return fmt.Errorf("--activation: %w", err)
		}
		f.options.Activation = &activation
	}
	if err := requireFlags(cmd, "output"); err != nil || f.options.Activation == nil {
		return err
	}
	return save.Check(f.output, *f.options.Activation)
}

// approxTarget is what a network has to follow: a formula on a box, or two columns of a table.
type approxTarget struct {
	formula *approx.Formula
	box     plica.Box
	table   *table.Table
	x, y    *table.Column
}

func (t approxTarget) build(ctx context.Context, options approx.Options) (*approx.Result, error) {
	if t.formula != nil {
		return approx.Build(ctx, t.formula, t.box, options)
	}
	r, err := approx.Table(ctx, t.table, t.x.Name, t.y.Name, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.table.Name(), err)
	}
	return r, nil
}

func (a *app) runApprox(cmd *cobra.Command, f *approxFlags, args []string) error {
	if err := f.check(cmd, a.saveOptions()); err != nil {
		return err
	}
	var target approxTarget
	var err error
	if f.path == "" {
		target.formula, target.box, err = notation.BoxOptions{Box: f.boxes.sides}.Formula(args[0])
	} else {
		target.table, target.x, target.y, err = a.readCurve(cmd, &f.data, f.path, f.x, f.y)
	}
	if err != nil {
		return err
	}
	ctx, cancel, err := f.limits.start(cmd)
	if err != nil {
		return err
	}
	defer cancel()
	f.options.Threads = f.limits.threads
	options, bar := f.options, a.progress()
	options.Progress = func(p approx.Progress) {
		stage := map[bool]string{false: "building", true: "proving"}[p.Proving]
		bar.update(approxShare(options, p), "%s: %d units, error %.3g; Ctrl-C keeps the best so far", stage, p.Units, p.Error)
	}
	r, err := target.build(ctx, options)
	bar.clear()
	if err != nil {
		return err
	}
	stopped := ctx.Err() != nil
	if err := a.saveWork(f.output, r.Model); err != nil {
		return err
	}
	result := newApproxResult(f.output, r, f.options)
	if f.compare != "" {
		result.Comparison = a.compareMethods(ctx, target, f.options, r.Units)
	}
	if err := cmp.Or(a.reportApprox(f, target, result), a.drawApprox(f, target, r, result.Comparison)); err != nil {
		return err
	}
	return a.approxStatus(f, r, stopped, ctx.Err() != nil)
}

// approxShare guesses how much of a construction is done, by the digits gained or the units placed.
func approxShare(options approx.Options, p approx.Progress) float64 {
	if options.Units > 0 {
		return float64(p.Units) / float64(options.Units)
	}
	return 1 / (1 + math.Log10(max(1, p.Error/options.Tolerance)))
}
