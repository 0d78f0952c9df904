package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/table"
)

// Fit trains a model on a table. If ctx ends once training has begun, Fit returns the best model
// so far with [Result.Stop] set to [Interrupted], and no error.
func Fit(ctx context.Context, t *table.Table, options Options) (*Result, error) {
	p, err := newPlan(t, &options)
	if err != nil {
		return nil, err
	}
	if p.Optimizer.takesBatches() {
		return (&fitter[float32]{plan: p}).fit(ctx)
	}
	return (&fitter[float64]{plan: p}).fit(ctx)
}

// fitter carries out a plan in one precision.
type fitter[T kernel.Float] struct {
	*plan
	data       *learn.Data[T]
	ramps      []learn.Ramp
	layerFuncs []op.Func
}

// prepare returns the folds, of which there may be none.
func (f *fitter[T]) prepare() (folds []fold, err error) {
	f.ramps = f.quantileRamps()
	_, features := f.places()
	if f.layerFuncs, err = f.funcs(); err == nil {
		err = f.checkSize(features + len(f.ramps))
	}
	if err != nil {
		return nil, err
	}
	var validation []int32
	if f.data, validation, err = encode[T](f.plan); err != nil {
		return nil, err
	}
	if validation != nil {
		return []fold{{f.rows, validation}}, nil
	}
	return f.folds(len(f.settings()) > 1)
}

func (f *fitter[T]) fit(ctx context.Context) (*Result, error) {
	folds, err := f.prepare()
	if err != nil {
		return nil, err
	}
	scores := len(folds) > 0 && (f.Holdout == nil || *f.Holdout > 0 || f.Validation != nil)
	refits := !scores || f.Validation == nil && !f.NoRefit
	chosen, last := f.settings()[0], fold{learn: f.rows}
	if !refits {
		last = folds[0]
	}
	var trial []*member[T]
	if len(folds) > 0 && (refits || len(f.settings()) > 1) {
		if trial, err = f.try(ctx, folds); err != nil {
			return nil, err
		}
		if chosen = trial[0].setting; f.Patience > 0 {
			chosen.stopAt = max(1, int(trial[0].epoch))
		}
	}
	final := f.newMembers(chosen, last, f.members(), 0)
	for i := 0; i < len(final) && trial != nil && ctx.Err() == nil && f.inHalves(trial[0].setting); i++ {
		final[i].parent = trial[i]
	}
	if err := f.trainAll(ctx, false, final); err != nil {
		return nil, err
	}
	judged := final
	if scores && refits {
		judged = trial
	}
	r, err := f.resultOf(ctx, final, trial)
	if err != nil {
		return nil, err
	}
	if r.Curve = judged[0].curve; scores && r.Stop != Interrupted {
		if r.HeldOut, err = f.scoreHeldOut(context.WithoutCancel(ctx), judged, len(folds)); err == nil && !f.Linear && (f.Task != Autoencode || f.From == nil) {
			r.Baseline, err = f.baseline(ctx, folds)
		}
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	return r, nil
}

func (f *fitter[T]) newMembers(s setting, rows fold, count, stream int) []*member[T] {
	members := make([]*member[T], count)
	for i := range members {
		members[i] = &member[T]{fitter: f, setting: s, fold: rows, stream: uint64(stream)<<32 + uint64(i+1), traced: f.Curve && i == 0}
	}
	return members
}

// inHalves is whether each final network takes the first half of its steps in the trial, which
// makes the trial of a long setting nearly free.
func (p *plan) inHalves(s setting) bool {
	return s.ramps && p.usesRecipe() && len(p.settings()) > 1 && p.Validation == nil && !p.NoRefit
}

// try trains each setting on the folds, and returns the networks of the best, fold by fold.
func (f *fitter[T]) try(ctx context.Context, folds []fold) ([]*member[T], error) {
	var rungs [][]*member[T]
	rung := func(s setting) (members []*member[T]) {
		count := min(f.members(), max(1, 2/len(folds)))
		if f.inHalves(s) {
			count, s.length = (f.members()+len(folds)-1)/len(folds), s.length/2
		}
		for k, fold := range folds {
			members = append(members, f.newMembers(s, fold, count, k+1)...)
		}
		rungs = append(rungs, members)
		return members
	}
	heldLoss := func(members []*member[T]) (mean float64) {
		for _, m := range members {
			mean += m.heldLoss / float64(len(members))
		}
		return mean
	}
	for _, s := range f.settings() {
		rung(s)
	}
	err := f.trainAll(ctx, true, slices.Concat(rungs...))
	if err != nil || ctx.Err() != nil {
		return rungs[0], err
	}
	best := rungs[0]
	for _, members := range rungs[1:] {
		if heldLoss(members) < heldLoss(best) && allowance(len(f.rows))*heldLoss(members) < heldLoss(rungs[0]) {
			best = members
		}
	}
	if len(rungs) > 1 && f.Loss == Squared && heldLoss(best) < nearlyExact {
		exact := rung(exactRung)
		if err = f.trainAll(ctx, true, exact); ctx.Err() == nil && heldLoss(exact) < heldLoss(best) {
			best = exact
		}
	}
	return best, err
}

// stage sums the progress of networks that train side by side.
type stage struct {
	mu          sync.Mutex
	trial       bool
	done, total float64
}

func (s *stage) report(to func(Progress), steps float64, p Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += steps
	p.Trial, p.Done = s.trial, min(1, s.done/s.total)
	to(p)
}

func (f *fitter[T]) trainAll(ctx context.Context, trial bool, members []*member[T]) error {
	s := &stage{trial: trial}
	for _, m := range members {
		m.stage, s.total = s, s.total+float64(m.lastEpoch()*f.batches(len(m.learn)))
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(f.Threads)
	for _, m := range members {
		group.Go(func() error {
			if groupCtx.Err() != nil {
				return nil
			}
			return m.train(groupCtx, max(1, f.Threads/len(members)))
		})
	}
	return group.Wait()
}

func (f *fitter[T]) modelOf(members []*member[T]) (*plica.Model, error) {
	var trained [][]layer.Layer
	for _, m := range members {
		trained = append(trained, m.layers)
	}
	return f.assemble(members[0].rampsInUse(), trained...)
}

func (f *fitter[T]) scoreHeldOut(ctx context.Context, members []*member[T], folds int) (*Score, error) {
	var s scorer
	for some := range slices.Chunk(members, len(members)/folds) {
		model, err := f.modelOf(some)
		if err != nil {
			return nil, err
		}
		t, rows := f.table, slices.Clone(some[0].held)
		for i := 0; f.Validation != nil && i < len(rows); i++ {
			t, rows[i] = f.Validation, rows[i]-int32(f.table.Len())
		}
		if err := s.add(ctx, model, t, rows, f.targets, f.Threads); err != nil {
			return nil, err
		}
	}
	return s.finish(), nil
}

// resultOf takes the final networks or, if they were interrupted, whatever is best so far.
func (f *fitter[T]) resultOf(ctx context.Context, final, trial []*member[T]) (*Result, error) {
	candidates := [][]*member[T]{final}
	interrupted := slices.ContainsFunc(final, func(m *member[T]) bool { return m.stop == "" || m.stop == Interrupted })
	if interrupted {
		candidates = nil
		for _, members := range [][]*member[T]{final, trial} {
			for _, keep := range [][]Stop{{Finished, Converged, Early}, {Finished, Converged, Early, Interrupted}} {
				some := slices.DeleteFunc(slices.Clone(members), func(m *member[T]) bool { return m.layers == nil || !slices.Contains(keep, m.stop) })
				if len(some) > 0 && !f.Optimizer.isClassic() || len(some) == 1 {
					candidates = append(candidates, some)
				}
			}
		}
	}
	var best *Result
	for _, members := range candidates {
		r, err := f.describe(context.WithoutCancel(ctx), members)
		if err != nil {
			return nil, err
		}
		if best == nil || r.Training.badness() < best.Training.badness() {
			best = r
		}
	}
	var err error
	switch {
	case best == nil:
		return nil, cmp.Or(ctx.Err(), context.Canceled)
	case interrupted:
		best.Stop = Interrupted
	case f.Optimizer == Perceptron:
		best.Separation, err = f.separation(ctx, final[0])
	case final[0].stopAt > 0:
		best.Stop = trial[0].stop
	}
	return best, err
}

func (f *fitter[T]) describe(ctx context.Context, members []*member[T]) (*Result, error) {
	const mostScored = 5000
	model, err := f.modelOf(members)
	if err != nil {
		return nil, err
	}
	var s scorer
	m := members[0]
	if err := s.add(ctx, model, f.table, someOf(m.learn, mostScored), f.targets, f.Threads); err != nil {
		return nil, err
	}
	epochs := m.epoch
	if m.parent != nil {
		epochs += m.parent.epoch
	}
	return &Result{
		Model: model, Task: f.Task, Rows: len(m.learn), Columns: f.columns, Warnings: f.warnings, Training: s.finish(),
		Optimizer: f.Optimizer, Ensemble: len(members), Epochs: int(math.Ceil(epochs)), Rate: f.rate(), Decay: m.decay, Noise: m.noise, Stop: m.stop,
	}, nil
}

// badness orders the scores of models for one table.
func (s *Score) badness() float64 {
	sum := s.LogLoss
	for _, out := range s.Outputs {
		sum += math.Log(out.RMSE)
	}
	return sum
}
