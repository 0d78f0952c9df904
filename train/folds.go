package train

import (
	"math"
	"math/rand/v2"
	"slices"
)

// fold is rows to learn from, and rows to be judged on.
type fold struct{ learn, held []int32 }

const (
	fewestToHoldOut = 20
	usualShare      = 5      // One row in so many is held out,
	mostHeld        = 20_000 // but no more than these.
	enoughToChoose  = 350    // A small table takes turns, until so many rows have been held out.
)

// folds returns none if nothing is to be held out. Each class has its share in each fold.
func (f *fitter[T]) folds(choosing bool) ([]fold, error) {
	n, count := len(f.rows), 1
	size := min(n/usualShare, mostHeld)
	switch {
	case f.Holdout != nil && *f.Holdout > 0:
		if size = int(math.Round(*f.Holdout * float64(n))); size < 1 || n-size < 2 {
			return nil, errorf(f.table, "too few rows: --holdout %v of %d leaves %d to learn from and %d to score on", *f.Holdout, n, n-size, size)
		}
	case n < fewestToHoldOut && f.Patience > 0:
		return nil, errorf(f.table, "too few rows: --patience needs %d, or a --holdout or --validation, and there are %d", fewestToHoldOut, n)
	case n < fewestToHoldOut || f.Holdout != nil && !choosing:
		return nil, nil
	case choosing && !f.NoRefit:
		count = min(usualShare, (enoughToChoose+size-1)/size)
	}
	order := slices.Clone(f.rows)
	shuffle(rand.New(rand.NewPCG(f.Seed, 0)), order)
	if f.Task == Classify {
		class := func(row int32) int { targets, _, _, _ := f.data.Row(int(row)); return int(targets[0]) }
		slices.SortStableFunc(order, func(a, b int32) int { return class(a) - class(b) })
	}
	folds := make([]fold, count)
	for k := range folds {
		isHeld := make([]bool, f.table.Len())
		for i := range size {
			isHeld[order[i*n/size+k]] = true
		}
		folds[k] = fold{make([]int32, 0, n-size), make([]int32, 0, size)}
		for _, row := range f.rows {
			if isHeld[row] {
				folds[k].held = append(folds[k].held, row)
			} else {
				folds[k].learn = append(folds[k].learn, row)
			}
		}
	}
	return folds, nil
}
