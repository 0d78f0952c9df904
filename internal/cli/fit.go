package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

type fitFlags struct {
	train.Options
	data   dataFlags
	limits limitFlags
	models modelFlags // for --from
	wanted requirementFlags

	output, from, validation, device string
	categorical, numeric             []string
	activations, classWeights        []string
	outputActivation                 string
	momentum, decay, noise, holdout  float64
	lossCurve                        string
	plots                            scorePlots
}

func (a *app) fitCommand() *cobra.Command {
	var f fitFlags
	cmd := &cobra.Command{
		Use:   "fit DATA --target COLUMN -o MODEL",
		Short: "Train a model on a table",
		Long: `Train a model on a table.

A numeric target is regressed and a text target classified. With no other flags, fit holds some
rows out to choose how strongly to regularise and to score itself beside a linear model: the latest
rows of a log, whole runs or people where a column labels them, and otherwise rows at random. It
then trains an ensemble on all rows and saves it as one network. Ctrl-C saves the best model so far.

Trends, ranges, slopes and curvatures are built into the model, and proved of its weights for every
row before it is saved. --flash and --max-error choose the architecture.`,
		Example: `  plica fit pump.csv --target power_w -o pump.json
  plica fit pump.csv --target power_w --increasing rpm --output-range 0:6000 --flash 2048 -o safe.json
  plica fit pump.csv --target power_w --hidden 16,16 --activation tanh -o small.onnx
  plica fit pump.csv --target power_w --linear -o line.json
  plica fit gate.csv --target out --optimizer perceptron -o neuron.json`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.fit(cmd, &f, args[0]) },
	}
	f.register(cmd)
	return cmd
}

func (f *fitFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Targets, "target", nil, "the `COLUMN` to predict; may be repeated")
	flags.StringVarP(&f.output, "output", "o", "", "the `MODEL` to write; its extension chooses the format")
	flags.StringVar((*string)(&f.Task), "task", "", "regress, classify or autoencode (default: by the target's type)")
	flags.StringArrayVar(&f.categorical, "categorical", nil, "a `COLUMN` to use as a category, whatever it looks like; may be repeated")
	flags.StringArrayVar(&f.numeric, "numeric", nil, "a `COLUMN` to use as a number, whatever it looks like; may be repeated")
	flags.StringVar(&f.Weight, "weight", "", "a `COLUMN` of row weights")
	flags.StringArrayVar(&f.classWeights, "class-weight", nil, "`CLASS=WEIGHT`, which may be repeated, or balanced")

	f.wanted.register(cmd, &f.Options)

	flags.IntSliceVar(&f.Hidden, "hidden", nil, "exactly these hidden `WIDTHS`, such as 64,64")
	flags.BoolVar(&f.Linear, "linear", false, "no hidden layer: linear or logistic regression")
	flags.StringSliceVar(&f.activations, "activation", nil, "the hidden activation, or one for each layer, by `NAME` (default relu)")
	flags.StringVar(&f.outputActivation, "output-activation", "", "an activation by `NAME` on a regression's outputs, such as softplus to keep them positive")
	flags.IntVar(&f.Ensemble, "ensemble", 0, "average `N` networks (default: 4, or 1 with --hidden)")
	flags.StringVar(&f.from, "from", "", "go on training this `MODEL`")
	flags.BoolVar(&f.Unscaled, "unscaled", false, "do not standardise inputs and targets")
	flags.StringVar((*string)(&f.TargetScale), "target-scale", "", "linear or log (default: log for a positive target that spans decades)")

	flags.StringVar((*string)(&f.Loss), "loss", "", "squared, absolute, huber or cross-entropy (default: by the task)")
	flags.Float64Var(&f.HuberDelta, "huber-delta", 0, "where huber turns linear, in standard deviations of the target (default 0.25)")
	flags.StringVar((*string)(&f.Optimizer), "optimizer", "", "adamw, sgd, gd, lbfgs, lm, least-squares, hebb, perceptron or adaline (default adamw)")
	flags.IntVar(&f.Epochs, "epochs", 0, "exactly `N` passes over the rows (default: chosen for the table)")
	flags.IntVar(&f.Batch, "batch", 0, "the most `ROWS` in a step (default 64)")
	flags.Float64Var(&f.Rate, "rate", 0, "the learning rate (default: by the optimiser and the width)")
	flags.Float64Var(&f.momentum, "momentum", 0, "the momentum of sgd and adamw (default 0.9)")
	flags.Float64Var(&f.decay, "decay", 0, "the weight decay (default: chosen for the table)")
	flags.Float64Var(&f.noise, "noise", 0, "the noise on the inputs in training, in standard deviations (default: chosen for the table)")
	flags.Uint64Var(&f.Seed, "seed", 0, "the same seed gives the same model")

	flags.StringVar(&f.Group, "group", "", "hold out whole groups of this `COLUMN` of runs, sites or people, which is no input")
	flags.StringVar(&f.Time, "time", "", "hold out the latest rows by this `COLUMN` of numbers or dates, which is no input")
	flags.BoolVar(&f.Shuffle, "shuffle", false, "hold out rows at random, even if they look like a log or like groups")
	flags.Float64Var(&f.holdout, "holdout", 0, "the `FRACTION` of the rows to score on, or 0 for none (default: 0.2, and a small table takes several turns)")
	flags.BoolVar(&f.NoRefit, "no-refit", false, "save the model that was scored, which has not seen the held-out rows")
	flags.StringVar(&f.validation, "validation", "", "score on this `DATA` and hold out nothing")
	flags.IntVar(&f.Patience, "patience", 0, "stop once the held-out loss has not fallen for `N` epochs")
	flags.StringVar(&f.lossCurve, "loss-curve", "", "draw the loss against the epochs in this .svg, .png or .pdf `FILE`")
	f.plots.register(cmd)
	flags.StringVar(&f.device, "device", "cpu", "where to train")
	f.limits.register(cmd)
	f.data.register(cmd)
	f.models.registerChoices(cmd)
	under(cmd, whichColumns, "categorical", "numeric", "ignore", "weight", "class-weight", "unscaled", "target-scale")
	under(cmd, heldOutRows, "group", "time", "shuffle", "holdout", "no-refit", "validation")
	under(cmd, architecture, "hidden", "linear", "activation", "output-activation", "ensemble", "from")
	under(cmd, optimisation, "loss", "huber-delta", "optimizer", "epochs", "batch", "rate", "momentum", "decay", "noise", "patience", "device")
	under(cmd, pictures, "loss-curve", "plot", "calibration")
}

// settle turns the flags into options, and finds what is wrong before any table is read.
func (f *fitFlags) settle(cmd *cobra.Command) error {
	if f.output == "" {
		return usageError(cmd, errors.New("name the model's file with -o"))
	}
	if len(f.Targets) == 0 && f.Task != train.Autoencode && f.from == "" {
		return usageError(cmd, errors.New("name the column to predict with --target"))
	}
	if err := cmp.Or(checkDevice(f.device), f.parseClassWeights(), f.wanted.settle(cmd, &f.Options)); err != nil {
		return err
	}
	for name, n := range map[string]int{"epochs": f.Epochs, "batch": f.Batch, "ensemble": f.Ensemble} {
		if cmd.Flags().Changed(name) && n < 1 {
			return fmt.Errorf("--%s must be at least 1, not %d", name, n)
		}
	}
	if cmd.Flags().Changed("rate") && f.Rate == 0 {
		return errors.New("--rate must be above 0")
	}
	given := func(name string, value *float64) *float64 {
		if cmd.Flags().Changed(name) {
			return value
		}
		return nil
	}
	f.Momentum, f.Decay, f.Noise, f.Holdout = given("momentum", &f.momentum), given("decay", &f.decay), given("noise", &f.noise), given("holdout", &f.holdout)
	f.Task, f.Optimizer, f.Loss = spelledOut(f.Task), spelledOut(f.Optimizer), spelledOut(f.Loss)
	f.Include, f.Curve = slices.Concat(f.categorical, f.numeric), f.lossCurve != ""
	var err error
	if f.from != "" {
		if hasExtension(f.from, ".safetensors") { // The flags then say what the file does not record.
			f.models.options.Activation, f.activations = strings.Join(f.activations, ","), nil
			f.models.options.OutputActivation, f.outputActivation = f.outputActivation, ""
		}
		f.From, err = f.models.load(f.from)
	} else {
		err = f.models.checkFormats(nil)
	}
	if err != nil {
		return err
	}
	f.Activations = make([]plica.Activation, len(f.activations))
	for i, name := range f.activations {
		if f.Activations[i], err = plica.ParseActivation(name); err != nil {
			return err
		}
	}
	f.OutputActivation, err = plica.ParseActivation(cmp.Or(f.outputActivation, "identity"))
	return err
}

// spelledOut knows the other names by which people call a task, an optimiser or a loss.
func spelledOut[T ~string](name T) T {
	others := map[string]string{
		"regression": "regress", "classification": "classify", "autoencoder": "autoencode", "adam": "adamw", "l-bfgs": "lbfgs",
		"levenberg-marquardt": "lm", "mse": "squared", "mae": "absolute", "crossentropy": "cross-entropy",
	}
	lower := strings.ReplaceAll(strings.ToLower(string(name)), "_", "-")
	return T(cmp.Or(others[lower], lower))
}

func checkDevice(name string) error {
	if name != "cpu" {
		return fmt.Errorf("--device %s: this plica runs on the cpu only", name)
	}
	return nil
}

func (f *fitFlags) parseClassWeights() error {
	f.ClassWeights = map[string]float64{}
	for _, text := range f.classWeights {
		at := strings.LastIndex(text, "=")
		weight, err := strconv.ParseFloat(text[at+1:], 64)
		switch {
		case text == "balanced":
			f.Balance = true
		case at < 0 || err != nil:
			return fmt.Errorf("--class-weight takes CLASS=WEIGHT or balanced, not %q", text)
		default:
			f.ClassWeights[text[:at]] = weight
		}
	}
	return nil
}

func (f *fitFlags) readTables(cmd *cobra.Command, a *app, path string) (*table.Table, error) {
	options := table.Options{Categorical: slices.Clone(f.categorical), Numeric: slices.Clone(f.numeric)}
	switch f.Task {
	case train.Classify:
		options.Categorical = append(options.Categorical, f.Targets...)
	case train.Regress:
		options.Numeric = append(options.Numeric, f.Targets...)
	}
	options.Like = f.From
	t, err := f.data.read(cmd, a, path, options)
	if err != nil || f.validation == "" {
		return t, err
	}
	// The other table gets this one's types, and may lack the columns that are of no use.
	options, f.data.ignore = table.Options{Like: f.From}, nil
	for _, c := range t.Columns {
		if c.Levels != nil && c.Hint == table.HintNone && c.Name != f.Group {
			options.Categorical = append(options.Categorical, c.Name)
		}
	}
	f.Validation, err = f.data.read(cmd, a, f.validation, options)
	return t, err
}

func (a *app) fit(cmd *cobra.Command, f *fitFlags, path string) error {
	ctx, cancel, err := f.limits.start(cmd)
	if err != nil {
		return err
	}
	defer cancel()
	if err := f.settle(cmd); err != nil {
		return err
	}
	if err := a.saveOptions().Check(f.output, append(slices.Clip(f.Activations), f.OutputActivation)...); err != nil {
		return err
	}
	t, err := f.readTables(cmd, a, path)
	if err != nil {
		return err
	}
	const mostWeighed = 100 // Each column costs a pass over the held-out rows.
	f.Importance = len(t.Columns) <= mostWeighed
	bar := a.progress()
	if f.Threads = f.limits.threads; bar != nil {
		f.Progress = func(p train.Progress) {
			stage := "training"
			if p.Trial {
				stage = "trial on part of the rows"
			}
			bar.update(p.Done, "%s: epoch %.0f, loss %.3g", cmp.Or(p.Aside, stage), p.Epoch, p.Loss)
		}
	}
	r, err := train.Fit(ctx, t, f.Options)
	if bar.clear(); err != nil {
		return err
	}
	for _, warning := range r.Warnings {
		a.warn("%s: %s", t.Name(), warning)
	}
	if err := a.saveWork(f.output, r.Model); err != nil {
		return err
	}
	result := fitResultOf(r, f.output)
	result.requirementsResult, err = requirementsResultOf(r, f.output)
	if err != nil {
		return err
	}
	if a.json {
		result.Model = r.Model.Hash()
	}
	if err := a.report(result, func() { a.printFit(r, t, result) }); err != nil {
		return err
	}
	if err := f.draw(a, r); err != nil || r.Stop != train.Interrupted {
		return err
	}
	return errUndecided
}

func (f *fitFlags) draw(a *app, r *train.Result) error {
	if err := f.plots.draw(a, cmp.Or(r.HeldOut, r.Training)); err != nil {
		return err
	}
	if err := f.wanted.draw(a, r, &f.Options); err != nil {
		return err
	}
	if f.lossCurve == "" {
		return nil
	}
	if len(r.Curve) == 0 {
		a.warn("there is no loss curve, since the fit took no steps")
		return nil
	}
	series := []figure.Series{{Name: "training"}, {Name: "held out"}}
	for _, point := range r.Curve {
		for i, loss := range []float64{point.Training, point.HeldOut} {
			if loss >= 0 {
				series[i].X, series[i].Y = append(series[i].X, point.Epoch), append(series[i].Y, loss)
			}
		}
	}
	series = slices.DeleteFunc(series, func(s figure.Series) bool { return s.X == nil })
	return a.saveFigure(f.lossCurve, figure.LossCurve("epoch", "loss", series...))
}
