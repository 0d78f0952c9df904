package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// Importance says how much a model relies on one column. Columns that repeat each other can each
// seem to matter little.
type Importance struct {
	Column string
	// Increase is how much the loss rises when the column's values are shuffled among the rows.
	// The loss is the log loss, the error rate of threshold neurons, or the mean of the outputs' 1 − R².
	Increase float64
	// Share is the column's part in the sum of the increases that are above 0.
	Share float64
}

// Importances returns the permutation importance of each of a model's inputs, on up to 5,000 of the
// rows that [Evaluate] scores.
func Importances(ctx context.Context, model *plica.Model, t *table.Table, targets ...string) ([]Importance, error) {
	const mostRows = 5000
	targets, rows, _, err := scoredRows(model, t, targets)
	if err != nil {
		return nil, err
	}
	var s shuffler
	if err := s.add(ctx, model, t, someOf(rows, mostRows), targets, 0); err != nil {
		return nil, err
	}
	return s.finish(), nil
}

// shuffler sums the rises of the loss over sets of rows, each of which may have its own model.
type shuffler struct {
	columns []Importance
	rows    int
}

func (s *shuffler) add(ctx context.Context, model *plica.Model, t *table.Table, rows []int32, targets []string, threads int) error {
	j, err := newJudge(model, t, targets, threads)
	if err != nil {
		return err
	}
	var x []float64
	err = eachBlock(table.NewMatcher(model), t, rows, func(_ []int32, block []float64) error {
		x = append(x, block...)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	plain, err := j.lossOf(ctx, rows, x)
	if err != nil {
		return err
	}
	inputs := model.Schema().Inputs
	if s.columns == nil {
		s.columns = make([]Importance, len(inputs))
	}
	shuffled, from := slices.Clone(x), rand.New(rand.NewPCG(0, 0)).Perm(len(rows))
	for i, in := range inputs {
		for r := range rows {
			shuffled[r*len(inputs)+i] = x[from[r]*len(inputs)+i]
		}
		loss, err := j.lossOf(ctx, rows, shuffled)
		if err != nil {
			return err
		}
		for r := range rows {
			shuffled[r*len(inputs)+i] = x[r*len(inputs)+i]
		}
		s.columns[i].Column = in.Name
		s.columns[i].Increase += float64(len(rows)) * (loss - plain)
	}
	s.rows += len(rows)
	return nil
}

func (s *shuffler) finish() []Importance {
	total := 0.0
	for i := range s.columns {
		s.columns[i].Increase /= float64(s.rows)
		total += max(s.columns[i].Increase, 0)
	}
	for i, c := range s.columns {
		if c.Increase > 0 {
			s.columns[i].Share = c.Increase / total
		}
	}
	return s.columns
}

// lossOf scores the given inputs against the rows' truths.
func (j *judge) lossOf(ctx context.Context, rows []int32, x []float64) (float64, error) {
	s, inputs := j.newScorer(), len(x)/len(rows)
	for some := range slices.Chunk(rows, blockRows) {
		if err := j.addBlock(ctx, &s, some, x[:len(some)*inputs]); err != nil {
			return 0, err
		}
		x = x[len(some)*inputs:]
	}
	switch {
	case s.thresholds && s.Classes != nil:
		return 1 - s.finish().Accuracy, nil
	case s.Classes != nil:
		return s.LogLoss / float64(s.Rows), nil
	}
	loss := 0.0
	for _, out := range s.finish().Outputs {
		if !math.IsNaN(out.R2) {
			loss += (1 - out.R2) / float64(len(s.Outputs))
		}
	}
	return loss, nil
}
