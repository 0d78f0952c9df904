package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/train"
)

type scoreResult struct {
	Rows    int           `json:"rows"`
	Outputs []outputScore `json:"outputs,omitempty"`
	*classifierScore
	Importance []importance `json:"importance,omitempty"`
}

type outputScore struct {
	Name     string          `json:"name"`
	RMSE     number          `json:"rmse"`
	MAE      number          `json:"mae"`
	R2       number          `json:"r2"`
	MaxError number          `json:"max_error"`
	Relative *relativeErrors `json:"relative,omitempty"`
}

type relativeErrors struct {
	Median number `json:"median"`
	Mean   number `json:"mean"`
	Max    number `json:"max"`
}

type classifierScore struct {
	Accuracy    number           `json:"accuracy"`
	LogLoss     number           `json:"log_loss"`
	AUC         number           `json:"auc"`
	Brier       number           `json:"brier"`
	Classes     []string         `json:"classes"`
	Confusion   [][]int          `json:"confusion"`
	PerClass    []classScore     `json:"per_class"`
	Calibration []calibrationBin `json:"calibration,omitempty"`
}

type classScore struct {
	Class     string `json:"class"`
	Precision number `json:"precision"`
	Recall    number `json:"recall"`
	AUC       number `json:"auc"`
}

type calibrationBin struct {
	Rows      int    `json:"rows"`
	Predicted number `json:"predicted"`
	Observed  number `json:"observed"`
}

type importance struct {
	Column   string `json:"column"`
	Increase number `json:"increase"`
	Share    number `json:"share"`
}

func scoreResultOf(s *train.Score) *scoreResult {
	if s == nil {
		return nil
	}
	r := &scoreResult{Rows: s.Rows}
	for _, out := range s.Outputs {
		score := outputScore{out.Name, number(out.RMSE), number(out.MAE), number(out.R2), number(out.MaxError), nil}
		if !math.IsNaN(out.MaxRelative) {
			score.Relative = &relativeErrors{number(out.MedianRelative), number(out.MeanRelative), number(out.MaxRelative)}
		}
		r.Outputs = append(r.Outputs, score)
	}
	if s.Classes == nil {
		return r
	}
	r.classifierScore = &classifierScore{
		Accuracy: number(s.Accuracy), LogLoss: number(s.LogLoss), AUC: number(s.AUC), Brier: number(s.Brier),
		Classes: s.Classes, Confusion: s.Confusion,
	}
	for i, c := range s.PerClass {
		r.PerClass = append(r.PerClass, classScore{s.Classes[i], number(c.Precision), number(c.Recall), number(c.AUC)})
	}
	for _, bin := range s.Calibration {
		r.Calibration = append(r.Calibration, calibrationBin{bin.Rows, number(bin.Predicted), number(bin.Observed)})
	}
	return r
}

func importancesOf(columns []train.Importance) (all []importance) {
	for _, c := range columns {
		all = append(all, importance{c.Column, number(c.Increase), number(c.Share)})
	}
	return all
}

func (a *app) printScore(s *train.Score) {
	a.printScores([]namedScore{{"", s}})
	if s.Classes != nil {
		a.printClasses(s)
		a.printCalibration(s)
	}
}

// printClasses prints the confusion matrix if it is narrow enough, with each class's precision and recall.
func (a *app) printClasses(s *train.Score) {
	const mostClasses = 30
	header := []string{"class"}
	if len(s.Classes) <= mostClasses {
		header = append([]string{"true \\ predicted"}, s.Classes...)
	}
	rows := [][]string{append(slices.Clip(header), "precision", "recall")}
	for class, counts := range s.Confusion {
		row := []string{s.Classes[class]}
		for _, n := range counts[:len(header)-1] {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, append(row, percent(s.PerClass[class].Precision), percent(s.PerClass[class].Recall)))
	}
	a.printf("\n")
	a.printTable(rows)
}

func (a *app) printCalibration(s *train.Score) {
	if len(s.Calibration) == 0 {
		return
	}
	rows := [][]string{{"chance of " + calibratedEvent(s), "observed", "rows"}}
	for _, bin := range s.Calibration {
		rows = append(rows, []string{percent(bin.Predicted), percent(bin.Observed), strconv.Itoa(bin.Rows)})
	}
	a.printf("\n")
	a.printTable(rows)
}

func calibratedEvent(s *train.Score) string {
	if len(s.Classes) == 2 {
		return s.Classes[1]
	}
	return "the predicted class"
}

func (a *app) printImportances(columns []train.Importance) {
	columns = slices.Clone(columns)
	slices.SortStableFunc(columns, func(x, y train.Importance) int { return cmp.Compare(y.Increase, x.Increase) })
	rows := [][]string{{"column", "importance", "rise of the loss when shuffled"}}
	for _, c := range columns {
		rows = append(rows, []string{c.Column, percent(c.Share), fourDigits(c.Increase)})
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
	if scores[0].Classes != nil {
		a.printTable(classifierRows(scores))
		return
	}
	var rows [][]string
	outputs := len(scores[0].Outputs)
	for i := range min(outputs, mostOutputs) {
		rows = append(rows, outputRows(scores, i)...)
	}
	a.printTable(rows)
	if outputs > mostOutputs {
		a.printf("--json has the other %d outputs.\n", outputs-mostOutputs)
	}
}

func classifierRows(scores []namedScore) [][]string {
	rows := [][]string{{"", "rows", "accuracy", "log loss", "AUC", "Brier"}}
	for _, s := range scores {
		rows = append(rows, []string{
			s.name, strconv.Itoa(s.Rows), fmt.Sprintf("%.2f%%", 100*s.Accuracy),
			fourDigits(s.LogLoss), fmt.Sprintf("%.4f", s.AUC), fourDigits(s.Brier),
		})
	}
	for i := 0; i < len(rows) && math.IsNaN(scores[0].LogLoss); i++ {
		rows[i] = rows[i][:3]
	}
	return rows
}

func outputRows(scores []namedScore, output int) [][]string {
	rows := [][]string{{scores[0].Outputs[output].Name, "rows", "RMSE", "MAE", "R²", "largest error", "relative: median", "largest"}}
	isPositive := true
	for _, s := range scores {
		o := s.Outputs[output]
		isPositive = isPositive && !math.IsNaN(o.MaxRelative)
		rows = append(rows, []string{
			s.name, strconv.Itoa(s.Rows), fourDigits(o.RMSE), fourDigits(o.MAE), fmt.Sprintf("%.4f", o.R2),
			fourDigits(o.MaxError), percent(o.MedianRelative), percent(o.MaxRelative),
		})
	}
	for i := 0; i < len(rows) && !isPositive; i++ {
		rows[i][6], rows[i][7] = "", ""
	}
	return rows
}

func fourDigits(v float64) string {
	if size := math.Abs(v); size >= 1e3 && size < 1e9 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.4g", v)
}

func percent(share float64) string {
	switch {
	case math.IsNaN(share):
		return "-"
	case share > 0 && share < 0.01 || share >= 1e4:
		return fmt.Sprintf("%.2g%%", 100*share)
	case share >= 1:
		return fmt.Sprintf("%.0f%%", 100*share)
	}
	return fmt.Sprintf("%.1f%%", 100*share)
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

func calibrationFigure(s *train.Score) *figure.Figure {
	var predicted, observed []float64
	for _, bin := range s.Calibration {
		predicted, observed = append(predicted, bin.Predicted), append(observed, bin.Observed)
	}
	return figure.Calibration(calibratedEvent(s), predicted, observed)
}
