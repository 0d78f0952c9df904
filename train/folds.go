package train

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// fold is rows to learn from, and rows to be judged on.
type fold struct {
	learn, held []int32
	kind        Split
}

const (
	fewestToHoldOut = 20
	usualShare      = 5      // One row in so many is held out,
	mostHeld        = 20_000 // and no more than these are judged.
	mostTurns       = 4      // A small table holds out several folds in turn.
)

// folds returns none if nothing is to be held out. Those of the plan's split come first, and
// beside later rows or whole groups there is one of shuffled rows.
func (p *plan) folds() ([]fold, error) {
	n, choosing := len(p.rows), p.chooses()
	size := n / usualShare
	switch {
	case p.Validation != nil:
		held, err := p.validationRows()
		for i := range held {
			held[i] += int32(p.table.Len())
		}
		return []fold{{p.rows, held, Validation}}, err
	case p.Holdout != nil && *p.Holdout > 0:
		size = int(math.Round(*p.Holdout * float64(n)))
		if size < 1 || n-size < 2 {
			return nil, errorf(p.table, "too few rows: Options.Holdout=%v of %d leaves %d to learn from and %d to score on",
				*p.Holdout, n, n-size, size)
		}
	case n < fewestToHoldOut && p.Patience > 0:
		return nil, errorf(p.table, "too few rows: Options.Patience needs %d, or Options.Holdout or Options.Validation, "+
			"and there are %d", fewestToHoldOut, n)
	case n < fewestToHoldOut || p.Holdout != nil && !choosing:
		return nil, nil
	}
	turns := 1
	if !p.NoRefit && size == n/usualShare && (choosing || p.split.kind == WholeGroups) {
		turns = mostTurns
	}
	var folds []fold
	switch p.split.kind {
	case LaterRows:
		folds = []fold{p.laterFold(size)}
	case WholeGroups:
		folds = p.groupFolds(size, turns)
	default:
		return p.shuffledFolds(size, turns), nil
	}
	if len(folds[0].learn) < 2 {
		return nil, errorf(p.table, "too few rows: holding out by %q leaves %d to learn from", p.split.by.Name, len(folds[0].learn))
	}
	if !p.NoRefit {
		folds = append(folds, p.shuffledFolds(size, 1)...)
	}
	return folds, nil
}

// neverHeld returns the rows whose targets may place knots without flattering the score.
func (p *plan) neverHeld(folds []fold) []int32 {
	var held []int32
	for _, f := range folds {
		if f.kind != Validation {
			held = append(held, f.held...)
		}
	}
	return p.foldOf("", held).learn
}

// foldOf holds out the given rows.
func (p *plan) foldOf(kind Split, held []int32) fold {
	isHeld := make([]bool, p.table.Len())
	for _, row := range held {
		isHeld[row] = true
	}
	learn := slices.DeleteFunc(slices.Clone(p.rows), func(row int32) bool { return isHeld[row] })
	return fold{learn, slices.Sorted(slices.Values(held)), kind}
}

// shuffledFolds gives each class its share in each fold.
func (p *plan) shuffledFolds(size, turns int) []fold {
	if p.Holdout == nil {
		size = min(size, mostHeld)
	}
	const enoughForOne, enoughForTwo = 1000, 100
	switch {
	case size >= enoughForOne:
		turns = 1
	case size >= enoughForTwo:
		turns = min(turns, 2)
	}
	order := slices.Clone(p.rows)
	shuffle(rand.New(rand.NewPCG(p.Seed, 0)), order)
	if p.Task == Classify {
		class, _ := p.table.Column(p.targets[0])
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(class.Values[a], class.Values[b]) })
	}
	folds := make([]fold, turns)
	for k := range folds {
		held := make([]int32, size)
		for i := range held {
			held[i] = order[i*len(order)/size+k]
		}
		folds[k] = p.foldOf(ShuffledRows, held)
	}
	return folds
}

// laterFold keeps the rows of one time on one side.
func (p *plan) laterFold(size int) fold {
	order := p.split.inOrder(p.rows)
	partsATime := func(at int) bool {
		by := p.split.by
		return by != nil && at > 0 && at < len(order) && cmp.Compare(by.Values[order[at-1]], by.Values[order[at]]) == 0
	}
	at := len(order) - size
	for partsATime(at) {
		at--
	}
	for at == 0 || partsATime(at) {
		at++
	}
	if p.Task == Classify && p.split.by == nil {
		return p.foldOf(LaterRows, p.lastOfEachClass(size))
	}
	return p.foldOf(LaterRows, order[at:])
}

// lastOfEachClass suits a log that may have been recorded one class after another.
func (p *plan) lastOfEachClass(size int) []int32 {
	class, _ := p.table.Column(p.targets[0])
	byClass := map[float64][]int32{}
	for _, row := range p.rows {
		byClass[class.Values[row]] = append(byClass[class.Values[row]], row)
	}
	var held []int32
	for _, rows := range byClass {
		held = append(held, rows[len(rows)-len(rows)*size/len(p.rows):]...)
	}
	if len(held) == 0 {
		return p.rows[len(p.rows)-size:]
	}
	return held
}

// groupFolds deals the groups out at random, until each fold has about so many rows.
func (p *plan) groupFolds(size, turns int) []fold {
	groupOf, count, _ := sequence(p.rows).groups(p.split.by)
	groups := make([][]int32, count)
	for i, group := range groupOf {
		groups[group] = append(groups[group], p.rows[i])
	}
	rand.New(rand.NewPCG(p.Seed, 0)).Shuffle(count, func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	const enoughGroups = 100
	var folds []fold
	for used := 0; len(folds) < turns && used < min(count, enoughGroups); {
		held, first := slices.Clone(groups[used]), used
		for used++; used < count && used-first < count-1 && len(held)+len(groups[used])/2 <= size; used++ {
			held = append(held, groups[used]...)
		}
		if f := p.foldOf(WholeGroups, held); len(folds) == 0 || len(f.learn) >= 2 {
			folds = append(folds, f)
		}
	}
	return folds
}

// say is how much the folds of a kind count when settings are chosen, of 1 in all.
func (p *plan) say(kind Split) float64 {
	switch {
	case p.split.kind == LaterRows && p.split.by == nil && !p.NoRefit && (kind == LaterRows || kind == ShuffledRows):
		return 0.5
	case kind == p.split.kind:
		return 1
	}
	return 0
}
