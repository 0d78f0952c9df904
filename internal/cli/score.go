package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

type scoreFlags struct {
	models     modelFlags
	data       dataFlags
	shipped    shippedFlags
	targets    []string
	importance bool
	plots      scorePlots
}

func (a *app) scoreCommand() *cobra.Command {
	var f scoreFlags
	cmd := &cobra.Command{
		Use:   "score MODEL DATA",
		Short: "Compare a model's predictions with a table's targets",
		Long: `Compare a model's predictions with a table's targets.

A regression gets RMSE, MAE, R², the largest error and, for a positive target, relative errors.
A classifier gets accuracy, log loss, AUC, the Brier score, the confusion matrix, each class's
precision and recall, and a calibration table. For a model with several outputs and no class
labels, one --target holds the index of the output that should be largest.`,
		Example: `  plica score pump.json pump.csv --importance
  plica score pump.json pump.csv --fixed 8
  plica score digits.onnx test.csv --target label --plot confusion.svg`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.score(cmd, &f, args[0], args[1]) },
	}
	cmd.Flags().StringArrayVar(&f.targets, "target", nil, "the `COLUMN` with the truth; may be repeated (default: the model's name for it)")
	cmd.Flags().BoolVar(&f.importance, "importance", false, "also say how much the loss rises when each column is shuffled")
	f.shipped.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("importance", "fixed")
	f.plots.register(cmd)
	f.models.register(cmd)
	f.data.register(cmd)
	return cmd
}

func (a *app) score(cmd *cobra.Command, f *scoreFlags, modelPath, dataPath string) error {
	model, err := f.models.load(modelPath)
	if err != nil {
		return err
	}
	model, program, err := f.shipped.compile(cmd.Context(), model)
	if err != nil {
		return err
	}
	var standIn table.StandIn
	if program != nil {
		standIn = program
	}
	t, err := f.data.read(cmd, a, dataPath, scoringColumns(model, f.targets))
	if err != nil {
		return err
	}
	s, err := train.EvaluateWith(cmd.Context(), model, standIn, t, f.targets...)
	if err != nil {
		return err
	}
	if f.plots.calibration != "" && s.Calibration == nil {
		return errNoProbabilities
	}
	var columns []train.Importance
	if f.importance {
		columns, err = train.Importances(cmd.Context(), model, t, f.targets...)
		if err != nil {
			return err
		}
	}
	for _, warning := range s.Warnings {
		a.warn("%s", warning)
	}
	a.tellOfClassWeights(model)
	result := scoreResultOf(s)
	result.Importance = importancesOf(columns)
	err = a.report(result, func() {
		a.printScore(s)
		if f.importance {
			a.printImportances(columns)
		}
	})
	if err != nil {
		return err
	}
	return f.plots.draw(a, s)
}

func (a *app) tellOfClassWeights(model *plica.Model) {
	if fit := model.Provenance(); fit != nil && fit.Settings["class_weights"] != "" {
		a.warn("the model was fitted with class weights, which multiply the odds: %q", fit.Settings["class_weights"])
	}
}

// scoringColumns asks for a model's inputs and targets.
func scoringColumns(model *plica.Model, targets []string) table.Options {
	schema := model.Schema()
	if len(targets) == 0 {
		targets = schema.Targets()
	}
	if schema.Classes != nil {
		return table.Options{Model: model, Categorical: targets}
	}
	return table.Options{Model: model, Numeric: targets}
}

// scorePlots names the files in which to draw a score.
type scorePlots struct{ truth, calibration string }

var errNoProbabilities = errors.New("--calibration needs a classifier that gives probabilities")

func (p *scorePlots) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.truth, "plot", "", "draw the predictions against the truth in this .svg, .png or .pdf `FILE`")
	cmd.Flags().StringVar(&p.calibration, "calibration", "",
		"draw a classifier's probabilities against how often they came true in this .svg, .png or .pdf `FILE`")
}

func (p *scorePlots) draw(a *app, s *train.Score) error {
	if p.truth != "" {
		if err := a.saveFigure(p.truth, scoreFigure(s)); err != nil {
			return err
		}
	}
	switch {
	case p.calibration == "":
		return nil
	case s.Calibration == nil: // after a fit, which is not to be lost for it
		a.warn("there is no calibration plot: %v", errNoProbabilities)
		return nil
	}
	return a.saveFigure(p.calibration, calibrationFigure(s))
}
