package prove

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/branch"
	"github.com/plica-nn/plica/internal/proof/search"
)

// measure is what a problem's goals are: values or slopes.
type measure interface {
	// estimate sets each goal's value at x, in plain floats and before its outer function.
	estimate(w *worker, x, values []float64)
	// climb moves x uphill in about the given number of steps, and returns the goal's estimate there.
	climb(w *worker, g *goal, x []float64, steps int) float64
	// offer records a point as a witness, if it is certainly a better one.
	offer(w *worker, g *goal, x []float64)
	// tighten lowers the claims' bounds on the entered cell, and offers the points that it meets.
	// It may stop early once the context has ended.
	tighten(w *worker, claims []claim)
	// onRegion bounds a goal on a linear region, and offers its best point. If trusted is not set,
	// the region's forms may be wrong at that point.
	onRegion(w *worker, g *goal, region bound.Region, trusted bool) (float64, error)
}

// worker is one thread of a search.
type worker struct {
	*plan
	ctx     context.Context
	state   *state
	opening bool
	refuted bool

	problem *problem
	tracer  *bound.Tracer
	bounder bound.Bounder
	source  rand.PCG
	hint    []float64 // where the cell's worst goal is likely greatest
	floor   float64   // that of the last goal that was blamed
	point   []float64
	aims    map[*goal]aim
	hunting hunting
	scribe  *scribe // nil unless a certificate is asked for

	scratches map[*branch.Root]*dualScratch

	// The last Jacobian that was enclosed at a point, which many goals may ask for.
	enclosed    []interval.Interval
	enclosedFor *problem
	enclosedAt  []float64
}

func (w *worker) use(p *problem) {
	if w.problem == nil || w.problem.Graph() != p.Graph() {
		w.tracer = p.Graph().Tracer()
	}
	w.problem = p
}

// level is the bound at which a goal stops mattering.
func (w *worker) level(g *goal) float64 {
	if t := w.targets[g.target]; t.decides {
		return t.threshold
	}
	best := w.best[g.target].Load()
	if math.IsInf(best, 0) {
		return best
	}
	gap, _ := w.gap(g.target)
	return max(interval.AddDown(best, gap), interval.NextUp(best))
}

func (w *worker) closes(g *goal, bound float64) bool {
	level := w.level(g)
	return bound < level || bound == level && (!w.targets[g.target].decides || !slices.Contains(g.strict, false))
}

// aim is what a goal has to reach to be of interest.
type aim struct {
	level float64
	floor float64 // Points below this may be ruled out of a cell.
	// These come before the goal's outer function: the level, the floor, and what a new witness has to exceed.
	innerLevel, innerFloor, wanted float64
}

func (w *worker) aim(g *goal) aim {
	level := w.level(g)
	if w.targets[g.target].decides {
		if slices.Contains(g.strict, false) {
			return aim{level, level, level, level, interval.NextDown(level)}
		}
		return aim{level, level, level, level, level}
	}
	if known, found := w.aims[g]; found && known.level == level {
		return known
	}
	best, a := w.best[g.target].Load(), aim{level: level, floor: level}
	gap, span := w.gap(g.target)
	if gap < 1e-4*span { // So fine a gap saves no work, and the last cell's own bound is finer still.
		a.floor = best
	}
	// Slight gains are passed over once threads race for them, so that most runs end alike.
	if !w.opening {
		best += gap / 2
	}
	a.innerFloor, a.wanted = g.outer.Invert(a.floor), g.outer.Invert(best)
	a.innerLevel = g.outer.Invert(level)
	if len(g.outer) > 0 {
		if w.aims == nil {
			w.aims = map[*goal]aim{}
		}
		w.aims[g] = a
	}
	return a
}

func (w *worker) goalOf(c claim) *goal { return &w.problem.goals[c.Goal] }

func (w *worker) settle(target int, bound float64) {
	found := &w.state.Targets[target]
	found.Ceiling = max(found.Ceiling, bound)
}

// prune settles the claims that have stopped mattering, and returns the others.
func (w *worker) prune(claims []claim) []claim {
	return slices.DeleteFunc(claims, func(c claim) bool {
		closes := w.closes(w.goalOf(c), c.Bound)
		if closes {
			w.settle(int(c.Target), c.Bound)
			w.scribe.noteCeiling(c)
		}
		return closes
	})
}

// record keeps a witness if it is the best so far.
func (w *worker) record(g *goal, found witness) {
	if w.refuted || !w.best[g.target].Raise(found.Value) && !found.Refutes && w.state.Targets[g.target].Best.Row != nil {
		return
	}
	found.Problem = slices.Index(w.problems, w.problem)
	if found.Refutes {
		if w.near != nil {
			found = w.drawNear(found)
		}
		w.refuted = true
		w.settle(g.target, math.Inf(1)) // The rest of the search is dropped.
		if w.describe != nil {
			w.describe(&found)
		}
	}
	if best := &w.state.Targets[g.target].Best; found.beats(best) {
		*best = found
	}
}

func (w *worker) recordAt(g *goal, point []*big.Rat, value float64, refutes bool) {
	if !w.admits(point) {
		return
	}
	found := w.problem.space.witness(point)
	found.Value, found.Refutes = value, refutes
	w.record(g, found)
}

// enter starts on a node's cell. One from a checkpoint has lost its parent, and starts from the root.
func (w *worker) enter(n node) bool {
	p := w.problem
	if n.Path == nil {
		return w.bounder.Enter(w.ctx, p.Problem)
	}
	if n.parent == nil {
		p.rootOnce.Do(func() {
			if w.bounder.Enter(w.ctx, p.Problem) {
				p.root = w.bounder.Keep()
			}
			w.scribe.keepRoot()
		})
		w.scribe.repeatRoot()
		n.parent = p.root
	}
	return n.parent != nil && w.bounder.EnterPart(w.ctx, n.parent, n.Path)
}

func (w *worker) visit(step *search.Step[node, state, none], n node) error {
	w.use(w.problems[n.Problem])
	w.source.Seed(n.Seed, 0)
	w.scribe.begin(n)
	// An error is the end of the context, in exact arithmetic.
	if err := w.branch(step, n); w.refuted {
		step.Stop()
	} else if err != nil {
		w.push(step, n)
	}
	return w.scribe.end()
}

func (w *worker) push(step *search.Step[node, state, none], n node) {
	n.ID = w.scribe.notePart(n.Path, n.Claims)
	step.Push(n)
}

func (w *worker) branch(step *search.Step[node, state, none], n node) error {
	b := &w.bounder
	claims := w.prune(slices.Clone(n.Claims))
	if len(claims) == 0 {
		return nil
	}
	if err := w.ctx.Err(); err != nil {
		return err
	}
	w.state.Cells++
	if w.problem.dual != nil && !n.ByCuts {
		w.branchByDuals(step, n, claims)
		return nil
	}
	if w.splitFlag(step, n, claims) || !w.enter(n) {
		return nil
	}
	w.problem.measure.tighten(w, claims)
	if claims = w.prune(claims); len(claims) == 0 || w.refuted {
		return nil
	}
	if w.ctx.Err() != nil { // Some claims may have been passed over, so the cell must not be restricted.
		n.Claims = claims
		w.push(step, n)
		return nil
	}
	if n.Path == nil && !w.huntsFirst() {
		w.hunt(claims)
	} else if w.targets[claims[0].Target].decides {
		w.huntOn(claims)
	}
	if w.refuted {
		return nil
	}
	if n.Path != nil && n.Path.Thin {
		if empty, err := b.Cell().IsEmpty(w.ctx); empty || err != nil {
			w.scribe.noteTies(claims)
			return err
		}
	}
	sides, ok := b.Choose(w.hint)
	if err := w.ctx.Err(); !ok && err != nil {
		return err // The cell may have been cut short.
	} else if !ok {
		return w.finish(claims)
	}
	w.scribe.leaveOnly(claims)
	if b.Restrict() {
		w.settle(int(claims[0].Target), w.floor)
	}
	if b.Centre() == nil {
		return nil
	}
	child := node{Problem: n.Problem, Claims: claims, Priority: w.priority(claims), ByCuts: true, parent: b.Keep()}
	for _, side := range sides {
		child.Path, child.Seed = &bound.Path{Split: side, Before: n.Path}, hash(n.Seed, side)
		w.push(step, child)
	}
	return nil
}

// priority is how far the worst claim is from closing, as a share of its target's span.
func (w *worker) priority(claims []claim) float64 {
	worst := 0.0
	for _, c := range claims {
		excess := c.Bound - w.level(w.goalOf(c))
		if _, span := w.gap(int(c.Target)); span > 0 && !w.targets[c.Target].decides {
			excess /= span
		}
		if excess > worst {
			worst = excess
		}
	}
	return worst
}

func hash(seed uint64, s bound.Split) uint64 {
	mixed := math.Float64bits(s.At) ^ uint64(s.Node)<<1
	if s.Above {
		mixed = ^mixed
	}
	return rand.NewPCG(seed, mixed).Uint64()
}

// finish settles a cell about which floats can learn no more: exactly, if it is piecewise linear.
func (w *worker) finish(claims []claim) error {
	if x := w.bounder.Inside(); x != nil {
		for _, c := range claims {
			w.problem.measure.offer(w, w.goalOf(c), w.snapped(x))
		}
	}
	claims = w.prune(claims)
	w.scribe.noteTies(claims)
	for _, detail := range []bound.Detail{bound.Outline, bound.Whole} {
		if claims = w.prune(claims); len(claims) == 0 || w.refuted || !w.problem.Graph().Linear {
			break
		}
		if trusted, err := w.enumerate(claims, detail); err != nil {
			return err
		} else if trusted {
			break
		}
	}
	for _, c := range w.prune(claims) {
		w.settle(int(c.Target), c.Bound)
		w.state.Targets[c.Target].Stuck = true
	}
	return nil
}

// enumerate lowers the claims' bounds to the greatest on any linear region of the entered cell.
// It reports whether the regions were trusted, so that more detail would add nothing.
func (w *worker) enumerate(claims []claim, detail bound.Detail) (trusted bool, err error) {
	greatest, whole := slices.Repeat([]float64{math.Inf(-1)}, len(claims)), true
	matters := func(c claim) bool { return !w.closes(w.goalOf(c), c.Bound) }
	walkErr := w.bounder.Cell().Regions(w.ctx, detail, func(region bound.Region) bool {
		trusted = region.Trusted
		if region, err = w.cutRegion(region); region.Inside == nil {
			whole = err == nil
			return whole
		}
		for i, c := range claims {
			value := c.Bound
			if err == nil && matters(c) {
				value, err = w.problem.measure.onRegion(w, w.goalOf(c), region, region.Trusted)
			}
			greatest[i] = max(greatest[i], value)
		}
		whole = err == nil && !w.refuted && slices.ContainsFunc(claims, matters)
		return whole
	})
	if walkErr != nil {
		return false, walkErr
	}
	for i := 0; whole && i < len(claims); i++ {
		claims[i].Bound = min(claims[i].Bound, greatest[i])
	}
	return trusted, err
}

// snapped returns a copy of x at which a witness may lie. The next call overwrites it.
func (w *worker) snapped(x []float64) []float64 {
	w.point = append(w.point[:0], x...)
	return w.problem.space.snap(w.point)
}
