package train

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/table"
)

// Score compares a model's predictions with the truth. Every row counts the same.
type Score struct {
	Rows int
	// Outputs is set for a regression.
	Outputs []OutputScore

	// The rest is set for a classifier. Confusion counts the rows by true class and then by predicted class.
	// Threshold neurons give no probabilities, so they have NaN for LogLoss, AUC and Brier, and no Calibration.
	Classes           []string
	Accuracy, LogLoss float64
	Confusion         [][]int
	PerClass          []ClassScore
	// AUC is the mean of the classes' own. It is NaN past 2²⁵ rows times classes.
	AUC float64
	// Brier is the mean squared error of the probability: of one of two classes, or summed over more.
	Brier float64
	// Calibration is about the second of two classes, and otherwise about the predicted class being right.
	Calibration []Bin

	// Warnings tell of rows that were left out, or that the model was not made for, and of names
	// that paired by place or under another spelling.
	Warnings []string
}

// OutputScore is the error of one output. R2 is NaN if the truth is constant.
type OutputScore struct {
	Name                    string
	RMSE, MAE, R2, MaxError float64
	// These are of |predicted/truth − 1|, and NaN unless every truth is above 0.
	MedianRelative, MeanRelative, MaxRelative float64

	Truth, Predicted []float64
}

// Evaluate scores a model, in float64, on the rows of a table that have the targets.
// These default to the model's own names for them, and pair with its outputs by name if they can.
// If a model without classes has several outputs
// and one target is given, the target holds the index of the output that should be largest.
func Evaluate(ctx context.Context, model *plica.Model, t *table.Table, targets ...string) (*Score, error) {
	return EvaluateWith(ctx, model, nil, t, targets...)
}

// EvaluateWith is [Evaluate] for what stands in for a model, such as its program of integers.
// If that is nil, it scores the model itself.
func EvaluateWith(ctx context.Context, model *plica.Model, standIn table.StandIn, t *table.Table, targets ...string) (*Score, error) {
	targets, rows, warnings, err := scoredRows(model, t, targets)
	if err != nil {
		return nil, err
	}
	s := scorer{standIn: standIn}
	if err := s.add(ctx, model, t, rows, targets, 0); err != nil {
		return nil, err
	}
	s.Warnings = append(s.Warnings, warnings...)
	return s.finish(), nil
}

// scoredRows returns a target for each output, and the rows that have them all.
func scoredRows(model *plica.Model, t *table.Table, given []string) (targets []string, rows []int32, warnings []string, err error) {
	if err := t.Check(); err != nil {
		return nil, nil, nil, err
	}
	if len(given) == 0 {
		given = model.Schema().Targets()
	}
	targets, note, err := orderTargets(model.Schema(), given)
	if err != nil {
		return nil, nil, nil, err
	}
	rows, err = usableRows(t, targets, "")
	if err != nil {
		return nil, nil, nil, err
	}
	if len(rows) == 0 {
		return nil, nil, nil, errorf(t, "no row has a target to score on")
	}
	if note != "" {
		warnings = append(warnings, note)
	}
	if left := t.Len() - len(rows); left > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of %d rows are left out, since they have no target", left, t.Len()))
	}
	return targets, rows, warnings, nil
}

// scorer collects predictions, which may come from a different model for each set of rows.
type scorer struct {
	Score
	standIn    table.StandIn
	thresholds bool
	forecasts  []forecast
	logs       []float64 // of each row's probabilities,
	truths     []int     // and its class
}

func (s *scorer) add(ctx context.Context, model *plica.Model, t *table.Table, rows []int32, targets []string, threads int) error {
	j, err := newJudge(model, t, targets, threads)
	if err != nil {
		return err
	}
	if s.standIn != nil {
		j.evaluator = s.standIn
		if model.Schema().Link == plica.LinkSoftmax { // It has no logits to give.
			j.logits, j.probabilities = false, true
		}
	}
	if s.Rows == 0 {
		*s = j.newScorer()
	}
	matcher := table.NewMatcher(model)
	err = eachBlock(matcher, t, rows, func(some []int32, x []float64) error { return j.addBlock(ctx, s, some, x) })
	s.Warnings = slices.Concat(s.Warnings, matcher.Notes(), matcher.Warnings())
	return err
}

// judge compares one model's outputs with one table's targets.
type judge struct {
	table            *table.Table
	targets, classes []string
	truths           []truth
	evaluator        table.StandIn
	outputs          int
	y                []float64

	logits, probabilities, thresholds bool // what a classifier's outputs are known to be
}

func newJudge(model *plica.Model, t *table.Table, targets []string, threads int) (*judge, error) {
	schema := model.Schema()
	classes, err := classesOf(schema, targets)
	if err != nil {
		return nil, err
	}
	j := &judge{table: t, targets: targets, classes: classes, outputs: len(schema.Outputs)}
	j.truths, err = truthsOf(t, targets, classes)
	if err != nil {
		return nil, err
	}
	j.logits = classes != nil && (schema.Link == plica.LinkSoftmax || schema.Link == plica.LinkLogSoftmax)
	j.probabilities = schema.Link == plica.LinkSigmoid
	j.thresholds = schema.Link == plica.LinkNone && slices.ContainsFunc(model.Network().Layers(), isThreshold)
	if j.logits { // A probability could underflow.
		model = model.Logits()
	}
	j.evaluator, err = plica.Compile[float64](model, threads)
	return j, err
}

// classesOf returns nil for a regression.
func classesOf(schema plica.Schema, targets []string) ([]string, error) {
	classes := schema.Classes
	if classes == nil && len(targets) == 1 && len(schema.Outputs) > 1 {
		for i := range schema.Outputs {
			classes = append(classes, strconv.Itoa(i))
		}
	}
	if classes == nil && len(targets) != len(schema.Outputs) || classes != nil && len(targets) != 1 {
		return nil, fmt.Errorf("the model predicts %s, which %d targets do not match", listOf(schema.Targets()), len(targets))
	}
	if len(classes) > mostClasses {
		return nil, fmt.Errorf("the model has %d classes, more than the limit of %d", len(classes), mostClasses)
	}
	return classes, nil
}

func (j *judge) newScorer() scorer {
	s := scorer{Score: Score{Classes: j.classes}, thresholds: j.thresholds}
	for range j.classes {
		s.Confusion = append(s.Confusion, make([]int, len(j.classes)))
	}
	for i := 0; j.classes == nil && i < len(j.targets); i++ {
		s.Outputs = append(s.Outputs, OutputScore{Name: j.targets[i]})
	}
	return s
}

// addBlock predicts from x, which has the inputs of the given rows.
func (j *judge) addBlock(ctx context.Context, s *scorer, rows []int32, x []float64) error {
	j.y = slices.Grow(j.y[:0], len(rows)*j.outputs)[:len(rows)*j.outputs]
	if err := j.evaluator.Predict(j.y, x); err != nil {
		return err
	}
	for r, row := range rows {
		y := j.y[r*j.outputs:][:j.outputs]
		if j.classes == nil {
			s.addNumbers(j.truths, row, y)
			continue
		}
		class := int(j.truths[0].at(row))
		if class < 0 {
			return j.truths[0].unknownClass(j.table, row, j.classes)
		}
		predicted := max(plica.Winner(y), 0)
		toLogProbabilities(y, j.logits, j.probabilities)
		s.addClass(class, predicted, y)
	}
	s.Rows += len(rows)
	return ctx.Err()
}

func isThreshold(l plica.Layer) bool {
	return op.Func(l.Activation(0)).Jumps()
}

func (s *scorer) addNumbers(truths []truth, row int32, y []float64) {
	for i, truth := range truths {
		if out, v := &s.Outputs[i], truth.at(row); !math.IsNaN(v) { // An autoencoder's may be missing.
			out.Truth, out.Predicted = append(out.Truth, v), append(out.Predicted, y[i])
		}
	}
}

func (s *scorer) finish() *Score {
	for i := range s.Outputs {
		s.Outputs[i].finish()
		s.Outputs[i].finishRelative()
	}
	if s.Classes != nil {
		s.finishClasses()
	}
	return new(s.Score)
}

func (o *OutputScore) finishRelative() {
	if len(o.Truth) == 0 || slices.Min(o.Truth) <= 0 {
		o.MedianRelative, o.MeanRelative, o.MaxRelative = math.NaN(), math.NaN(), math.NaN()
		return
	}
	errors := make([]float64, len(o.Truth))
	for i, v := range o.Truth {
		errors[i] = math.Abs(o.Predicted[i]-v) / v
		o.MeanRelative += errors[i] / float64(len(errors))
	}
	o.MaxRelative = slices.Max(errors)
	o.MedianRelative = median(errors)
}

func (o *OutputScore) finish() {
	n, mean, unit := float64(len(o.Truth)), 0.0, 0.0
	for i, v := range o.Truth {
		r := math.Abs(o.Predicted[i] - v)
		mean, o.MAE, o.MaxError, unit = mean+(v-mean)/float64(i+1), o.MAE+r/n, max(o.MaxError, r), max(unit, r, math.Abs(v))
	}
	errors, spread := 0.0, 0.0 // in a unit in which no square overflows
	for i := 0; i < len(o.Truth) && unit > 0; i++ {
		r, d := (o.Predicted[i]-o.Truth[i])/unit, (o.Truth[i]-mean)/unit
		errors, spread = errors+r*r, spread+d*d
	}
	if o.RMSE, o.R2 = unit*math.Sqrt(errors/n), math.NaN(); spread > 0 {
		o.R2 = 1 - errors/spread
	}
}
