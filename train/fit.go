package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/table"
)

// Fit trains a model on a table. If ctx ends once training has begun, Fit returns the best model
// so far with [Result.Stop] set to [Interrupted], and no error. Even that one is proved to meet its requirements.
func Fit(ctx context.Context, t *table.Table, options Options) (*Result, error) {
	if err := options.checkBudget(); err != nil {
		return nil, err
	}
	if options.hasBudget() {
		return fitToBudget(ctx, t, options)
	}
	return fitOne(ctx, t, options)
}

// fitOne is Fit for one architecture.
func fitOne(ctx context.Context, t *table.Table, given Options) (*Result, error) {
	p, err := newPlan(ctx, t, new(given))
	if err != nil {
		return nil, err
	}
	fit := (&fitter[float64]{plan: p}).fit
	if p.Optimizer.takesBatches() {
		fit = (&fitter[float32]{plan: p}).fit
	}
	r, err := fit(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.proveRequirements(r); err != nil {
		return nil, err
	}
	p.addCost(ctx, r, given)
	return r, nil
}

// fitter carries out a plan in one precision.
type fitter[T kernel.Float] struct {
	*plan
	data      *learn.Data[T]
	sharpness float64 // what calibration multiplies the logits by
}

// prepare encodes the table, and places knots by the targets of the given rows alone.
func (f *fitter[T]) prepare(ctx context.Context, neverHeld []int32) (err error) {
	if err := f.layOutFeatures(ctx, neverHeld); err != nil {
		return err
	}
	if err := f.checkSize(); err != nil {
		return err
	}
	if err := f.checkBuildable(); err != nil {
		return err
	}
	f.sharpness = 1
	f.data, err = encode[T](ctx, f.plan)
	return err
}

// fit first trains on the folds, which is the trial, and then on all rows.
func (f *fitter[T]) fit(ctx context.Context) (*Result, error) {
	folds, err := f.folds()
	if err != nil {
		return nil, err
	}
	if err := f.prepare(ctx, f.neverHeld(folds)); err != nil {
		return nil, err
	}
	refits := len(folds) == 0 || f.Validation == nil && !f.keepsScored()
	var trial []*member[T]
	switch {
	case len(folds) == 0:
	case f.chooses():
		trial, f.sharpness, err = f.choose(ctx, folds)
	case refits:
		trial = f.newMembers(f.statedSetting(), folds, max(len(folds), min(f.members(), 2)))
		err = f.trainAll(ctx, true, trial)
	default:
		trial = f.newMembers(f.statedSetting(), folds, f.members())
		err = f.trainAll(ctx, false, trial)
	}
	if err != nil {
		return nil, err
	}
	saved := trial
	if f.onlyScores && len(trial) > 0 {
		saved = trial[:min(len(trial), f.members())]
	} else if refits && ctx.Err() == nil {
		saved, err = f.refit(ctx, trial)
	}
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return f.partialResult(ctx, saved, trial)
	}
	return f.wholeResult(ctx, saved, trial, folds)
}

// keepsScored is whether the model that is saved has not learned from the held-out rows.
func (p *plan) keepsScored() bool { return p.NoRefit && p.scores() }

func (p *plan) scores() bool { return p.Holdout == nil || *p.Holdout > 0 || p.Validation != nil }

// newMembers deals the folds out in turn.
func (f *fitter[T]) newMembers(s setting, folds []fold, count int) []*member[T] {
	members := make([]*member[T], count)
	for i := range members {
		members[i] = f.newMember(s, folds[i%len(folds)], uint64(i+1))
		members[i].traced = f.Curve && i == 0
	}
	return members
}

// refit trains the best of the trial's networks on all rows. Each goes on from where it was if the trial
// chose its length, and otherwise starts again from the same weights. Where that turns out worse on all
// rows, the network that was scored is kept.
func (f *fitter[T]) refit(ctx context.Context, trial []*member[T]) ([]*member[T], error) {
	const clearlyWorse = 1.1
	parents, all := slices.Clone(trial), fold{learn: f.rows}
	if len(parents) > f.members() {
		slices.SortStableFunc(parents, func(a, b *member[T]) int { return cmp.Compare(a.tableLoss, b.tableLoss) })
		parents = parents[:f.members()]
	}
	s := f.statedSetting()
	if f.Patience > 0 && len(parents) > 0 {
		s.stopAt = max(1, int(parents[0].epoch))
	}
	final := f.newMembers(s, []fold{all}, f.members())
	for i, parent := range parents {
		final[i].stream = parent.stream
		if parent.sequel.params != nil {
			s = parent.setting
			s.steps = parent.sequel.steps
			final[i] = f.newMember(s, all, parent.stream+mostMembers<<8)
			final[i].resumes, final[i].traced = parent.sequel, f.Curve && i == 0
		}
	}
	if err := f.trainAll(ctx, false, final); err != nil {
		return nil, err
	}
	for i, parent := range parents {
		switch m := final[i]; {
		case m.net.Layers == nil || !f.Linear && m.tableLoss > clearlyWorse*parent.tableLoss:
			final[i] = parent
		case m.stopAt > 0:
			m.stop = parent.stop
		}
	}
	return final, nil
}

func (f *fitter[T]) trainAll(ctx context.Context, trial bool, members []*member[T]) error {
	s := &stage{trial: trial}
	for _, m := range members {
		s.expect(&m.progress, float64(m.lastStep()))
	}
	return f.sideBySide(ctx, members, func(ctx context.Context, m *member[T]) error { return m.train(ctx) })
}

func (f *fitter[T]) sideBySide(ctx context.Context, members []*member[T], work func(context.Context, *member[T]) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(f.Threads)
	for _, m := range members {
		m.threads = max(1, f.Threads/len(members))
		group.Go(func() error {
			if groupCtx.Err() != nil {
				return nil
			}
			return work(groupCtx, m)
		})
	}
	return group.Wait()
}

// partialResult leaves out the networks that had not got as far as the others.
func (f *fitter[T]) partialResult(ctx context.Context, members, trial []*member[T]) (*Result, error) {
	const behind = 1.25
	members = slices.DeleteFunc(slices.Clone(members), func(m *member[T]) bool { return m.net.Layers == nil })
	if len(members) == 0 {
		return nil, ctx.Err()
	}
	slices.SortStableFunc(members, func(a, b *member[T]) int { return cmp.Compare(a.tableLoss, b.tableLoss) })
	kept := 1
	for kept < min(len(members), f.members()) && members[kept].tableLoss <= behind*members[0].tableLoss {
		kept++
	}
	const mostScored = 1000
	r, err := f.describe(ctx, members[:kept], mostScored)
	if err != nil {
		return nil, err
	}
	r.Stop, r.Curve = Interrupted, curveOf(trial, members)
	return r, f.record(r)
}

func curveOf[T kernel.Float](trial, saved []*member[T]) []Point {
	if len(trial) > 0 {
		return trial[0].curve
	}
	return saved[0].curve
}

func (f *fitter[T]) wholeResult(ctx context.Context, saved, trial []*member[T], folds []fold) (*Result, error) {
	const mostScored = 5000
	r, err := f.describe(ctx, saved, mostScored)
	if err != nil {
		return nil, err
	}
	if f.Optimizer == Perceptron {
		r.Separation, err = f.separation(ctx, saved[0])
	}
	if !f.scores() {
		trial = nil
	}
	r.Curve = curveOf(trial, saved)
	if err == nil && len(trial) > 0 {
		err = f.scoreTrial(ctx, r, trial, folds)
	}
	if err != nil && ctx.Err() == nil { // The model is whole, even if there was no time for every score.
		return nil, err
	}
	return r, f.record(r)
}

// describe scores a model on some of the rows that it learned from, and on fewer if it is huge.
func (f *fitter[T]) describe(ctx context.Context, members []*member[T], mostScored int) (*Result, error) {
	const weightsInARow = 1_000_000
	model, err := f.modelOf(members)
	if err != nil {
		return nil, err
	}
	m := slices.MaxFunc(members, func(a, b *member[T]) int { return len(a.learn) - len(b.learn) })
	mostScored = max(16, mostScored/(1+model.Network().Weights()/weightsInARow))
	var s scorer
	err = s.add(context.WithoutCancel(ctx), model, f.table, someOf(m.learn, mostScored), f.targets, f.Threads)
	if err != nil {
		return nil, err
	}
	return &Result{
		Model: model, Task: f.Task, Rows: len(m.learn), Columns: f.columns, Warnings: f.warnings, Training: s.finish(),
		Optimizer: f.Optimizer, Ensemble: len(members), Epochs: int(math.Ceil(m.resumes.epoch + m.epoch)),
		Rate: f.pacedRate(m.setting), Decay: m.decay, Noise: m.noise, Dropout: m.dropout, Stop: m.stop,
	}, nil
}
