package train

import (
	"context"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// baseline scores a linear model, or for classes a logistic one, on the folds. An autoencoder's has
// a code of the same width, and so learns the principal components.
func (p *plan) baseline(ctx context.Context, folds []fold) (*Score, error) {
	var s scorer
	for _, f := range folds {
		model, err := p.simplePlan(f).fitOnce(ctx)
		if err != nil || ctx.Err() != nil {
			return nil, nil //nolint:nilerr // A baseline that diverges is no reason to lose the model.
		}
		t, rows := p.heldRows(f, p.mostScored(f))
		if err := s.add(ctx, model, t, rows, p.targets, p.Threads); err != nil {
			return nil, err
		}
	}
	return s.finish(), nil
}

// simplePlan has the plan's columns, and a table of its own with some of the fold's rows.
func (p *plan) simplePlan(f fold) *plan {
	const mostRows, steps = 20_000, 1000
	options := &Options{
		Task: p.Task, Linear: true, Loss: Squared, Optimizer: LeastSquares, Weight: p.Weight, Threads: p.Threads,
	}
	rows := someOf(f.learn, mostRows)
	if hidden := p.hidden(); p.Task == Autoencode && len(hidden) > 0 {
		options.Linear, options.Hidden, options.Optimizer = false, []int{slices.Min(hidden)}, AdamW
	}
	if p.Loss == CrossEntropy {
		options.Loss, options.Optimizer = CrossEntropy, AdamW
		options.Epochs = max(3, steps/options.batches(len(rows)))
		options.Decay = new(0.1)
	}
	simple := &plan{
		Options: options, table: pick(p.table, rows), rows: allRows(len(rows)),
		schema: p.schema, targets: p.targets, classWeights: p.classWeights,
	}
	if p.Task == Classify {
		simple.schema.Link = plica.LinkSoftmax // A model that was continued may have had another.
	}
	return simple
}

// fitOnce trains one network on all rows, by AdamW or least squares.
func (p *plan) fitOnce(ctx context.Context) (*plica.Model, error) {
	if err := p.chooseActivations(); err != nil {
		return nil, err
	}
	f := &fitter[float32]{plan: p}
	if err := f.prepare(ctx, p.rows); err != nil {
		return nil, err
	}
	members := f.newMembers(p.statedSetting(), []fold{{learn: p.rows}}, 1)
	if err := f.trainAll(ctx, false, members); err != nil || ctx.Err() != nil {
		return nil, err
	}
	return f.modelOf(members)
}

func pick(t *table.Table, rows []int32) *table.Table {
	picked := &table.Table{Columns: slices.Clone(t.Columns)}
	for i, c := range t.Columns {
		values := make([]float64, len(rows))
		for r, row := range rows {
			values[r] = c.Values[row]
		}
		picked.Columns[i].Values = values
	}
	return picked
}
