package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

type scoreResult struct {
	Rows      int           `json:"rows"`
	Outputs   []outputScore `json:"outputs,omitempty"`
	Accuracy  *number       `json:"accuracy,omitempty"`
	LogLoss   *number       `json:"log_loss,omitempty"`
	Classes   []string      `json:"classes,omitempty"`
	Confusion [][]int       `json:"confusion,omitempty"`
}

type outputScore struct {
	Name     string `json:"name"`
	RMSE     number `json:"rmse"`
	MAE      number `json:"mae"`
	R2       number `json:"r2"`
	MaxError number `json:"max_error"`
}

func scoreResultOf(s *train.Score) *scoreResult {
	if s == nil {
		return nil
	}
	r := &scoreResult{Rows: s.Rows, Classes: s.Classes, Confusion: s.Confusion}
	if s.Classes != nil {
		r.Accuracy, r.LogLoss = new(number(s.Accuracy)), new(number(s.LogLoss))
	}
	for _, out := range s.Outputs {
		r.Outputs = append(r.Outputs, outputScore{out.Name, number(out.RMSE), number(out.MAE), number(out.R2), number(out.MaxError)})
	}
	return r
}

func (a *app) scoreCommand() *cobra.Command {
	var (
		models  modelFlags
		data    dataFlags
		targets []string
		plot    string
	)
	cmd := &cobra.Command{
		Use:   "score MODEL DATA",
		Short: "Compare a model's predictions with a table's targets",
		Long: `Compare a model's predictions with a table's targets.

A regression gets RMSE, MAE, R² and the largest error, and a classifier accuracy, log loss and
the confusion matrix. For a model with several outputs and no class labels, one --target holds
the index of the output that should be largest.`,
		Example: `  plica score pump.json pump.csv
  plica score digits.onnx test.csv --target label --plot confusion.svg`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := models.load(args[0])
			if err != nil {
				return err
			}
			t, err := data.read(cmd, a, args[1], scoringColumns(model, targets))
			if err != nil {
				return err
			}
			s, err := train.Evaluate(cmd.Context(), model, t, targets...)
			if err != nil {
				return err
			}
			for _, warning := range s.Warnings {
				a.warn("%s", warning)
			}
			if err := a.report(scoreResultOf(s), func() { a.printScore(s) }); err != nil || plot == "" {
				return err
			}
			return scoreFigure(s).Save(plot)
		},
	}
	cmd.Flags().StringArrayVar(&targets, "target", nil, "the `COLUMN` with the truth; may be repeated (default: the model's name for it)")
	cmd.Flags().StringVar(&plot, "plot", "", "draw the predictions against the truth in this .svg, .png or .pdf `FILE`")
	models.register(cmd)
	data.register(cmd)
	return cmd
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

func (a *app) printScore(s *train.Score) {
	a.printScores([]namedScore{{"", s}})
	const mostClasses = 30
	if s.Classes == nil || len(s.Classes) > mostClasses {
		return
	}
	rows := [][]string{append([]string{"true \\ predicted"}, s.Classes...)}
	for class, counts := range s.Confusion {
		row := []string{s.Classes[class]}
		for _, n := range counts {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	a.printf("\n")
	a.printTable(rows)
}

type namedScore struct {
	name string
	*train.Score
}

// printScores prints scores of one kind, and passes over those that are nil.
func (a *app) printScores(scores []namedScore) {
	const mostOutputs = 20
	scores = slices.DeleteFunc(scores, func(s namedScore) bool { return s.Score == nil })
	var rows [][]string
	if scores[0].Classes != nil {
		rows = append(rows, []string{"", "rows", "accuracy", "log loss"})
		for _, s := range scores {
			rows = append(rows, []string{s.name, strconv.Itoa(s.Rows), fmt.Sprintf("%.2f%%", 100*s.Accuracy), fourDigits(s.LogLoss)})
		}
		for i := 0; i < len(rows) && math.IsNaN(scores[0].LogLoss); i++ {
			rows[i] = rows[i][:3]
		}
	}
	outputs := scores[0].Outputs
	for i, out := range outputs[:min(len(outputs), mostOutputs)] {
		rows = append(rows, []string{out.Name, "rows", "RMSE", "MAE", "R²", "largest error"})
		for _, s := range scores {
			o := s.Outputs[i]
			rows = append(rows, []string{s.name, strconv.Itoa(s.Rows), fourDigits(o.RMSE), fourDigits(o.MAE), fmt.Sprintf("%.4f", o.R2), fourDigits(o.MaxError)})
		}
	}
	if a.printTable(rows); len(outputs) > mostOutputs {
		a.printf("--json has the other %d outputs.\n", len(outputs)-mostOutputs)
	}
}

func fourDigits(v float64) string {
	if size := math.Abs(v); size >= 1e3 && size < 1e9 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.4g", v)
}

func scoreFigure(s *train.Score) *figure.Figure {
	if s.Classes != nil {
		return figure.Confusion(s.Classes, s.Confusion)
	}
	var outcomes []figure.Outcome
	for _, out := range s.Outputs {
		outcomes = append(outcomes, figure.Outcome{Name: out.Name, Truth: out.Truth, Predicted: out.Predicted})
	}
	return figure.Predictions(outcomes...)
}
