package train

import (
	"context"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/table"
)

func (f *fitter[T]) modelOf(members []*member[T]) (*plica.Model, error) {
	var nets []learn.Net
	for _, m := range members {
		nets = append(nets, m.net)
	}
	return f.assemble(f.sharpness, nets...)
}

// scoreTrial adds to a result all that the held-out rows say.
func (f *fitter[T]) scoreTrial(ctx context.Context, r *Result, trial []*member[T], folds []fold) (err error) {
	kind := folds[0].kind
	r.HeldOut, err = f.scoreHeldOut(ctx, trial, kind)
	if err != nil {
		return err
	}
	r.Split = kind
	if f.split.by != nil {
		r.SplitBy = f.split.by.Name
	}
	if kind != ShuffledRows && folds[len(folds)-1].kind == ShuffledRows {
		r.Shuffled, err = f.scoreHeldOut(ctx, trial, ShuffledRows)
	}
	if err == nil && f.Importance && f.Task != Autoencode {
		r.Importance, err = f.heldOutImportance(ctx, byFold(trial, kind))
	}
	if err == nil && !f.Linear && !f.onlyScores && (f.Task != Autoencode || f.From == nil) {
		r.Baseline, err = f.baseline(ctx, slices.DeleteFunc(slices.Clone(folds), func(other fold) bool { return other.kind != kind }))
	}
	return err
}

// mostScored is all of a fold's held-out rows if the user chose them.
func (p *plan) mostScored(f fold) int {
	if p.Holdout != nil || f.kind == Validation {
		return len(f.held)
	}
	return mostHeld
}

// heldRows returns some of a fold's held-out rows, as their own table numbers them.
func (p *plan) heldRows(f fold, most int) (*table.Table, []int32) {
	rows := slices.Clone(someOf(f.held, most))
	if f.kind != Validation {
		return p.table, rows
	}
	for i := range rows {
		rows[i] -= int32(p.table.Len())
	}
	return p.Validation, rows
}

// scoreHeldOut has each row predicted by the mean of the networks that did not learn from it.
func (f *fitter[T]) scoreHeldOut(ctx context.Context, members []*member[T], kind Split) (*Score, error) {
	var s scorer
	for _, together := range byFold(members, kind) {
		model, err := f.modelOf(together)
		if err != nil {
			return nil, err
		}
		t, rows := f.heldRows(together[0].fold, f.mostScored(together[0].fold))
		if err := s.add(ctx, model, t, rows, f.targets, f.Threads); err != nil {
			return nil, err
		}
	}
	return s.finish(), nil
}

func (f *fitter[T]) heldOutImportance(ctx context.Context, folds [][]*member[T]) ([]Importance, error) {
	const mostShuffled = 1000
	var s shuffler
	for _, together := range folds {
		model, err := f.modelOf(together)
		if err != nil {
			return nil, err
		}
		t, rows := f.heldRows(together[0].fold, mostShuffled/len(folds))
		if err := s.add(ctx, model, t, rows, f.targets, f.Threads); err != nil {
			return nil, err
		}
	}
	return s.finish(), nil
}
