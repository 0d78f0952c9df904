package train

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica/internal/learn"
)

// descent is the state of AdamW or SGD, which can pause between steps.
type descent struct {
	*learn.Stepper
	random  *rand.Rand
	order   []int32
	step    int
	average learn.Average // kept in a trial's rounds

	losses   float64 // their sum since the last checkpoint,
	unlogged int     // and their number
}

// round is a network after one round of a trial.
type round struct{ params, outputs []float32 }

func (m *member[T]) startDescent(engine *learn.Engine[float32], random *rand.Rand) {
	method := learn.Method{Adam: m.Optimizer == AdamW, Momentum: *cmp.Or(m.Momentum, new(0.9)), Decay: m.decay, Noise: m.noise}
	m.descent = &descent{Stepper: learn.NewStepper(engine, method), random: random, order: slices.Clone(m.learn)}
}

// descend takes steps until there have been so many, or a checkpoint says to stop.
func (m *member[T]) descend(ctx context.Context, until int) {
	d, batches, rate := m.descent, m.batches(len(m.learn)), m.pacedRate(m.setting)
	// A checkpoint copies the weights, so they come seldom, but often enough for a curve.
	between := min(batches, max(32, m.steps/200))
	if m.watches() {
		between = batches
	}
	for d.step < until && ctx.Err() == nil {
		i := d.step % batches
		if i == 0 {
			shuffle(d.random, d.order)
		}
		batch := d.order[i*len(d.order)/batches : (i+1)*len(d.order)/batches]
		d.losses += d.Step(ctx, batch, rate*m.schedule(d.step), d.random.Uint64())
		d.step++
		d.unlogged++
		if m.roundEnds != nil {
			d.follow(m.steps)
		}
		if i == batches-1 || d.step == m.steps || d.unlogged >= between && batches-i > between/2 {
			loss := d.losses / float64(d.unlogged)
			d.losses, d.unlogged = 0, 0
			if !m.checkpoint(ctx, float64(d.step)/float64(batches), loss) {
				return
			}
		}
	}
}

// follow averages over about the last sixth of the steps, and over ever fewer as the rate nears zero.
func (d *descent) follow(steps int) {
	const every, window = 4, 1.0 / 6
	if left := steps - d.step; left%every == 0 {
		d.average.Add(d.Params, min(1, every/(window*float64(min(d.step, left)))))
	}
}

// schedule is the share of the rate at which to take a step: a short warm-up, and then down to zero.
func (s setting) schedule(step int) float64 {
	steps := float64(s.steps)
	warm := 0.02 * steps
	if s.warmUp > 0 {
		warm = min(float64(s.warmUp), steps/4)
	}
	return min(1, float64(step+1)/warm, (steps-float64(step))/(steps-warm))
}

// playThrough trains until so many of a trial's rounds are done.
func (m *member[T]) playThrough(ctx context.Context, rounds int) error {
	if m.engine == nil {
		m.start(ctx)
	}
	for len(m.rounds) < rounds && m.err == nil {
		d := m.descent
		m.descend(ctx, m.roundEnds[len(m.rounds)])
		if m.err != nil || ctx.Err() != nil {
			break
		}
		current := slices.Clone(d.Params)
		copy(d.Params, d.average.Params)
		m.rounds = append(m.rounds, round{slices.Clone(d.Params), d.Outputs(ctx, m.judged(m.fold))})
		copy(d.Params, current)
	}
	return m.err
}

// settleAt ends a member's trial with the network of one round.
func (m *member[T]) settleAt(ctx context.Context, best int) error {
	copy(m.descent.Params, m.rounds[best].params)
	m.epoch = float64(m.roundEnds[best]) / float64(m.batches(len(m.learn)))
	m.sequel = m.sequelTo(best)
	m.conclude(ctx)
	m.finish()
	return m.err
}

// sequel is how a network of the trial goes on to learn from all rows.
type sequel struct {
	params []float32
	epoch  float64 // that of the params
	steps  int
}

// sequelTo steps back from a network that was about to overfit, so that the rows that it has not
// seen get their part in it. Since the rate falls to zero, the sequel's steps count for half.
func (m *member[T]) sequelTo(best int) sequel {
	from, steps := best, m.roundEnds[best]/2
	if best < len(m.roundEnds)-2 {
		from, steps = max(0, best-2), int(math.Ceil(1.25*float64(m.roundEnds[best])))
	}
	return sequel{m.rounds[from].params, float64(m.roundEnds[from]) / float64(m.batches(len(m.learn))), steps}
}

func shuffle(random *rand.Rand, rows []int32) {
	for i := len(rows) - 1; i > 0; i-- {
		j := random.Uint32N(uint32(i + 1))
		rows[i], rows[j] = rows[j], rows[i]
	}
}
