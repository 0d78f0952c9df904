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
	// LogLoss is NaN for threshold neurons, which give no probabilities.
	Classes           []string
	Accuracy, LogLoss float64
	Confusion         [][]int

	// Warnings tell of rows that were left out, or that the model was not made for, and of names
	// that paired by place or under another spelling.
	Warnings []string
}

// OutputScore is the error of one output. R2 is NaN if the truth is constant.
type OutputScore struct {
	Name                    string
	RMSE, MAE, R2, MaxError float64
	Truth, Predicted        []float64
}

// Evaluate scores a model, in float64, on the rows of a table that have the targets.
// These default to the model's own names for them, and pair with its outputs by name if they can.
// If a model without classes has several outputs
// and one target is given, the target holds the index of the output that should be largest.
func Evaluate(ctx context.Context, model *plica.Model, t *table.Table, targets ...string) (*Score, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	if len(targets) == 0 {
		targets = model.Schema().Targets()
	}
	targets, note, err := orderTargets(model.Schema(), targets)
	if err != nil {
		return nil, err
	}
	rows, err := usableRows(t, targets, "")
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errorf(t, "no row has a target to score on")
	}
	var s scorer
	if note != "" {
		s.Warnings = append(s.Warnings, note)
	}
	if err := s.add(ctx, model, t, rows, targets, 0); err != nil {
		return nil, err
	}
	if left := t.Len() - len(rows); left > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%d of %d rows are left out, since they have no target", left, t.Len()))
	}
	return s.finish(), nil
}

// scorer collects predictions, which may come from a different model for each set of rows.
type scorer struct{ Score }

func (s *scorer) start(schema plica.Schema, targets []string) error {
	if s.Classes = schema.Classes; s.Classes == nil && len(targets) == 1 && len(schema.Outputs) > 1 {
		for i := range schema.Outputs {
			s.Classes = append(s.Classes, strconv.Itoa(i))
		}
	}
	if want := len(schema.Outputs); s.Classes == nil && len(targets) != want || s.Classes != nil && len(targets) != 1 {
		return fmt.Errorf("the model predicts %s, which %d targets do not match", listOf(schema.Targets()), len(targets))
	}
	if len(s.Classes) > mostClasses {
		return fmt.Errorf("the model has %d classes, more than the limit of %d", len(s.Classes), mostClasses)
	}
	for range s.Classes {
		s.Confusion = append(s.Confusion, make([]int, len(s.Classes)))
	}
	for i := 0; s.Classes == nil && i < len(targets); i++ {
		s.Outputs = append(s.Outputs, OutputScore{Name: targets[i]})
	}
	return nil
}

func (s *scorer) add(ctx context.Context, model *plica.Model, t *table.Table, rows []int32, targets []string, threads int) error {
	schema := model.Schema()
	if s.Rows == 0 {
		if err := s.start(schema, targets); err != nil {
			return err
		}
	}
	truths, err := truthsOf(t, targets, s.Classes)
	if err != nil {
		return err
	}
	logits := s.Classes != nil && (schema.Link == plica.LinkSoftmax || schema.Link == plica.LinkLogSoftmax)
	if layers := model.Network().Layers(); schema.Link == plica.LinkNone && slices.ContainsFunc(layers, isThreshold) {
		s.LogLoss = math.NaN()
	}
	if logits { // A probability could underflow.
		model = model.Logits()
	}
	evaluator, err := plica.Compile[float64](model, threads)
	if err != nil {
		return err
	}
	matcher, outputs := table.NewMatcher(model), len(schema.Outputs)
	var y []float64
	err = eachBlock(matcher, t, rows, func(some []int32, x []float64) error {
		y = slices.Grow(y[:0], len(some)*outputs)[:len(some)*outputs]
		if err := evaluator.Predict(y, x); err != nil {
			return err
		}
		for r, row := range some {
			if s.Classes == nil {
				s.addNumbers(truths, row, y[r*outputs:])
			} else if class := int(truths[0].at(row)); class >= 0 {
				s.addClass(class, y[r*outputs:][:outputs], logits, schema.Link == plica.LinkSigmoid)
			} else {
				return truths[0].unknownClass(t, row, s.Classes)
			}
		}
		s.Rows += len(some)
		return ctx.Err()
	})
	s.Warnings = slices.Concat(s.Warnings, matcher.Notes(), matcher.Warnings())
	return err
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

// addClass takes outputs of neither known kind as probabilities if they look like them, and otherwise as logits.
func (s *scorer) addClass(class int, y []float64, logits, probabilities bool) {
	best, sum := max(plica.Winner(y), 0), 0.0
	for _, v := range y {
		sum += v
	}
	s.Confusion[class][best]++
	if probabilities || !logits && slices.Min(y) >= 0 && math.Abs(sum-1) < 1e-6 {
		s.LogLoss -= math.Log(y[class] / sum)
		return
	}
	sum = 0
	for _, v := range y {
		sum += math.Exp(v - y[best])
	}
	s.LogLoss += math.Log(sum) + y[best] - y[class]
}

func (s *scorer) finish() *Score {
	for i := range s.Outputs {
		s.Outputs[i].finish()
	}
	for class, counts := range s.Confusion {
		s.Accuracy += float64(counts[class])
	}
	s.Accuracy, s.LogLoss = s.Accuracy/float64(s.Rows), s.LogLoss/float64(s.Rows)
	return &s.Score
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
