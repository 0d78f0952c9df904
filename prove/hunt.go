package prove

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

type candidate struct {
	x     []float64
	value float64
}

// huntsFirst reports whether the result has a witness in any case. A bare verdict hunts only for
// the claims that its first cell leaves open.
func (p *plan) huntsFirst() bool { return !p.targets[0].decides || p.command == diffCommand }

// hunt looks for good witnesses before any cell is split: it samples, and climbs from the best
// samples. It costs about the same whatever the network's size.
func (w *worker) hunt(claims []claim) {
	const work, climbSteps, mostClimbs = 6_000_000, 24, 6
	p := w.problem
	if !w.hasTimeForWitness() {
		return
	}
	w.source.Seed(1, 2)
	random := rand.New(&w.source)
	points := min(work/len(w.problems)/(p.Graph().Weights+8*len(p.space.lo)+500), 2000)
	climbs := min(points/(4*climbSteps*len(claims)), mostClimbs)
	if climbs == 0 && len(claims) <= 16 {
		climbs = 1
	}
	leaders, values := make([][]candidate, len(p.goals)), make([]float64, len(p.goals))
	x := p.space.middle()
	for i := 0; i == 0 || i < points/2 && w.ctx.Err() == nil; i++ {
		if i > 0 {
			x = make([]float64, len(x))
			p.space.sample(random, x)
		}
		p.measure.estimate(w, x, values)
		for _, c := range claims {
			k, value := c.Goal, values[c.Goal]
			if math.IsNaN(value) || math.IsInf(value, 0) {
				value = math.Inf(-1)
			}
			at, _ := slices.BinarySearchFunc(leaders[k], value, func(c candidate, v float64) int { return cmp.Or(cmp.Compare(v, c.value), -1) })
			if at <= climbs {
				leaders[k] = slices.Insert(leaders[k][:min(len(leaders[k]), climbs)], at, candidate{x, value})
			}
		}
	}
	for _, c := range claims {
		if !w.hasTimeForWitness() {
			return
		}
		k := c.Goal
		g, best := &p.goals[k], leaders[k][0]
		for _, start := range leaders[k][:min(climbs, len(leaders[k]))] {
			x := slices.Clone(start.x)
			if value := p.measure.climb(w, g, x, climbSteps); value > best.value {
				best = candidate{x, value}
			}
		}
		p.measure.offer(w, g, best.x)
		if w.ctx.Err() != nil {
			w.hunting.overtime += p.Graph().Weights + overtimePerNode*p.Graph().Nodes()
			w.hunting.lateWitnesses++
		}
		if w.refuted {
			return
		}
	}
}

// overtimePerNode is about how many weights it costs to enclose a smooth unit.
const overtimePerNode = 64

// hasTimeForWitness lets the first bounds have a witness even once the context has ended.
func (w *worker) hasTimeForWitness() bool {
	const alwaysWitnessed, mostOvertime = 2, 1 << 22
	return w.ctx.Err() == nil || w.hunting.lateWitnesses < alwaysWitnessed || w.hunting.overtime < mostOvertime
}

// hunting is a thread's sampling during the search.
type hunting struct {
	visits, samples int
	best            map[*goal]float64
	x, values       []float64

	lateWitnesses, overtime int // offered after the context ended, and their cost in weights
}

// huntOn goes on sampling the whole space while a verdict stays open, since cells with loose bounds
// can keep the search away from a counterexample for long. Samples grow as the root of the visits,
// so they cost a proof little.
func (w *worker) huntOn(claims []claim) {
	const samplesPerRoot, mostAtOnce, climbSteps = 48, 4, 24
	h, p := &w.hunting, w.problem
	if h.visits++; h.best == nil {
		h.best = map[*goal]float64{}
	}
	h.x, h.values = slices.Grow(h.x[:0], len(p.space.lo))[:len(p.space.lo)], slices.Grow(h.values[:0], len(p.goals))[:len(p.goals)]
	random := rand.New(&w.source)
	for range min(int(samplesPerRoot*math.Sqrt(float64(h.visits)))-h.samples, mostAtOnce) {
		h.samples++
		p.space.sample(random, h.x)
		p.measure.estimate(w, h.x, h.values)
		for _, c := range claims {
			g, value := w.goalOf(c), h.values[c.Goal]
			best, known := h.best[g]
			if known && !(value > best) {
				continue
			}
			h.best[g] = value
			if x := w.snapped(h.x); (known || value > w.aim(g).wanted) && p.measure.climb(w, g, x, climbSteps) > w.aim(g).wanted {
				if p.measure.offer(w, g, x); w.refuted {
					return
				}
			}
		}
	}
}
