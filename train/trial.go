package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// candidate is the networks that try one setting. They train in rounds of growing length, and after
// each their mean is judged on the held-out rows.
type candidate[T kernel.Float] struct {
	members  []*member[T]
	active   int       // how many of them train; at first only those that it takes to judge the setting
	verdicts []verdict // one for each round so far
}

func (c *candidate[T]) best() int {
	best := 0
	for round, v := range c.verdicts {
		if v.loss < c.verdicts[best].loss {
			best = round
		}
	}
	return best
}

func (c *candidate[T]) loss() float64 { return c.verdicts[c.best()].loss }

// isOver is whether the rounds are used up, or the loss has turned.
func (c *candidate[T]) isOver() bool {
	const settling, clearRise, longWait = 100, 1.02, 3
	done, ends := len(c.verdicts), c.members[0].roundEnds
	if done == 0 || done == len(ends) {
		return done > 0
	}
	waited := done - 1 - c.best()
	isClear := waited >= 2 && c.verdicts[done-1].loss > clearRise*c.loss()
	return ends[done-1] >= settling && (isClear || waited >= longWait)
}

// overfits is whether the loss has risen from its least, by more than a tie.
func (c *candidate[T]) overfits(tie float64) bool {
	return len(c.verdicts) < len(c.members[0].roundEnds) || c.verdicts[len(c.verdicts)-1].loss > tie*c.loss()
}

// choose returns the networks of the best rung as they were after its best round, and the sharpness
// that calibrates their mean.
func (f *fitter[T]) choose(ctx context.Context, folds []fold) ([]*member[T], float64, error) {
	winner, err := f.climb(ctx, folds)
	if err != nil {
		return nil, 0, err
	}
	if len(winner.verdicts) == 0 {
		return nil, 0, ctx.Err()
	}
	if err := f.bringInAll(ctx, winner); err != nil {
		return nil, 0, err
	}
	members := winner.members[:winner.active]
	for _, m := range members {
		if err := m.settleAt(ctx, winner.best()); err != nil {
			return nil, 0, err
		}
	}
	return members, winner.verdicts[winner.best()].sharpness, nil
}

// climb goes up the ladder for as long as that may help. Of rungs that the held-out rows cannot tell
// apart it takes the gentler, whose luck with those rows matters less.
func (f *fitter[T]) climb(ctx context.Context, folds []fold) (*candidate[T], error) {
	const hopeless = 1.05
	stage, tie := &stage{trial: true}, f.tie(folds)
	var winner *candidate[T]
	least := math.Inf(1)
	for _, r := range ladder {
		c := f.newCandidate(f.setting(r), folds, stage)
		if err := f.play(ctx, c); err != nil || ctx.Err() != nil {
			return cmp.Or(winner, c), err
		}
		mayHelp := c.overfits(tie) && c.loss() < hopeless*tie*least || winner != nil && c.loss() < least
		least = min(least, c.loss())
		isWorse := winner != nil && c.verdicts[c.best()].isClearlyWorse(winner.verdicts[winner.best()])
		winner = keep(winner, c, c.loss() <= tie*least && !isWorse)
		if !mayHelp {
			break
		}
	}
	// A log or a few groups hold too little that is independent to show that less decay would be safe.
	isDependent := f.split.kind == LaterRows || f.split.kind == WholeGroups
	if f.Loss != Squared || least >= nearlyExact || isDependent {
		return winner, nil
	}
	c := f.newCandidate(f.setting(exactRung), folds, stage)
	if err := f.play(ctx, c); err != nil || ctx.Err() != nil {
		return winner, err
	}
	return keep(winner, c, c.loss() < winner.loss()), nil
}

// tie is the factor within which two losses on the folds differ by little more than chance.
func (p *plan) tie(folds []fold) float64 {
	rows := 0
	for _, f := range folds {
		rows += len(p.judged(f)) * count(p.say(f.kind) > 0)
	}
	return 1 + 0.5/math.Sqrt(float64(rows))
}

// keep returns one of two candidates, and frees the other.
func keep[T kernel.Float](holder, challenger *candidate[T], challengerWins bool) *candidate[T] {
	if holder == nil {
		return challenger
	}
	if challengerWins {
		holder, challenger = challenger, holder
	}
	for _, m := range challenger.members {
		m.finish()
	}
	return holder
}

// newCandidate starts two networks on each fold that has a say, if the ensemble has so many, since a
// pair shows what averaging will gain.
func (f *fitter[T]) newCandidate(s setting, folds []fold, stage *stage) *candidate[T] {
	deciding := slices.DeleteFunc(slices.Clone(folds), func(other fold) bool { return f.say(other.kind) == 0 })
	c := &candidate[T]{members: f.newMembers(s, deciding, max(f.members(), len(deciding)))}
	c.active = len(deciding) * min(2, len(c.members)/len(deciding))
	for _, other := range folds[len(deciding):] {
		c.members = append(c.members, f.newMember(s, other, uint64(len(c.members)+1)))
	}
	for _, m := range c.members {
		m.roundEnds = f.roundEnds(s)
		stage.expect(&m.progress, float64(s.steps))
	}
	return c
}

// play takes a candidate through its rounds, until it is over.
func (f *fitter[T]) play(ctx context.Context, c *candidate[T]) error {
	for members := c.members[:c.active]; !c.isOver(); {
		err := f.sideBySide(ctx, members, func(ctx context.Context, m *member[T]) error {
			return m.playThrough(ctx, len(m.rounds)+1)
		})
		if err != nil || ctx.Err() != nil {
			return err
		}
		c.verdicts = append(c.verdicts, f.judge(members, len(c.verdicts)))
	}
	return nil
}

// bringInAll trains the winner's other networks too. A mean of several overfits later than one does,
// so the rounds go on for as long as they help it.
func (f *fitter[T]) bringInAll(ctx context.Context, c *candidate[T]) error {
	var verdicts []verdict
	for through := c.best() + 1; through <= len(c.members[0].roundEnds) && c.active < len(c.members); through++ {
		err := f.sideBySide(ctx, c.members, func(ctx context.Context, m *member[T]) error { return m.playThrough(ctx, through) })
		if err != nil || ctx.Err() != nil {
			return err
		}
		for len(verdicts) < through {
			verdicts = append(verdicts, f.judge(c.members, len(verdicts)))
		}
		const worthwhile = 0.997
		if through > 1 && verdicts[through-1].loss > worthwhile*verdicts[through-2].loss {
			break
		}
	}
	if verdicts != nil {
		c.active, c.verdicts = len(c.members), verdicts
	}
	return nil
}

// roundEnds returns the step at which each round of a trial ends. Each is √2 times the one before.
func (p *plan) roundEnds(s setting) []int {
	const firstEnd, mostKept = 32, 1 << 26 // Each round keeps a copy of the parameters.
	rounds := 1 + int(2*math.Log2(float64(s.steps)/firstEnd))
	ends := make([]int, max(1, min(rounds, mostKept/p.parameters())))
	for i := range ends {
		ends[i] = int(float64(s.steps) * math.Exp2(float64(i+1-len(ends))/2))
	}
	return ends
}
