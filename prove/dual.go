package prove

// This file is the strategy of dual bounds, for values of models with many inputs or with ramps.
// The other strategy, of cuts, is in visit.go, and finishes the cells that float32 cannot.

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/plica-nn/plica/internal/proof/attack"
	"github.com/plica-nn/plica/internal/proof/branch"
	"github.com/plica-nn/plica/internal/proof/relax"
	"github.com/plica-nn/plica/internal/proof/search"
)

// strategy is how a problem's cells are bounded.
type strategy int

const (
	bestSuited strategy = iota
	byCuts
	byDuals
)

// relaxation is the root of the dual strategy, which the problems of one graph and space share.
type relaxation struct {
	mu   sync.Mutex
	root *branch.Root
	// unfit says that the graph may jump, or that its numbers are too large.
	unfit  bool
	shared bool
}

const fewInputs, fewRamps = 24, 100

// suitsDuals reports whether a problem of values is likely to go faster by duals than by cuts. Cuts cost
// a linear program for each unit, which pays while the inputs are few, and they relax every ramp.
func suitsDuals(p *problem) bool {
	free := 0
	for i, lo := range p.space.Lo {
		if lo < p.space.Hi[i] {
			free++
		}
	}
	return free > fewInputs || free > 2 && relax.CountFeatures(p.Graph(), p.space.Domain) > fewRamps
}

// chooseStrategies gives a relaxation to each problem that goes by duals.
func (p *plan) chooseStrategies() {
	var last *problem
	for _, problem := range p.problems {
		switch {
		case problem.measure != values{} || p.strategy == byCuts:
		case last != nil && last.Graph() == problem.Graph() && last.space == problem.space:
			if problem.dual = last.dual; last.dual != nil {
				last.dual.shared = true
			}
		case p.strategy == byDuals || p.certifier != nil && problem.space.hasFreeFlag() || suitsDuals(problem):
			problem.dual, last = new(relaxation), problem
		default:
			last = problem
		}
	}
}

func (p *plan) usesDuals() bool {
	return slices.ContainsFunc(p.problems, func(problem *problem) bool { return problem.dual != nil })
}

// dualRoot returns the problem's root, or nil if it has to go by cuts. If it lays the network out, it
// first passes that to a function.
func (w *worker) dualRoot(first func(*relax.Network)) *branch.Root {
	p := w.problem
	p.dual.mu.Lock()
	defer p.dual.mu.Unlock()
	if p.dual.root != nil || p.dual.unfit {
		return p.dual.root
	}
	net := relax.New(relax.Problem{Graph: p.Graph(), Domain: p.space.Domain, Conditions: p.Where(), Features: p.naming.features()})
	if p.dual.unfit = net == nil; p.dual.unfit {
		return nil
	}
	first(net)
	p.dual.root = branch.NewRoot(net, w.scribe.rootRecorder())
	return p.dual.root
}

func (g *goal) relaxed() relax.Goal { return relax.Goal{Outputs: g.outputs, Sign: g.sign} }

func (w *worker) dualAims(claims []claim) []branch.Aim {
	aims := make([]branch.Aim, len(claims))
	for k, c := range claims {
		g, id := w.goalOf(c), int(c.Goal)
		aims[k] = branch.Aim{Goal: g.relaxed(), ID: id, Enough: w.aim(g).innerLevel, Record: w.scribe.goalRecorder(id)}
	}
	return aims
}

// dualScratch is what one thread needs for the cells of one network.
type dualScratch struct {
	net      *relax.Network
	searcher *branch.Searcher
	climber  *attack.Climber
	leads    []lead
}

// scratchFor returns the thread's scratch for a root, or nil if its domain holds no point.
func (w *worker) scratchFor(root *branch.Root) *dualScratch {
	const mostScratches = 16
	if s := w.scratches[root]; s != nil {
		return s
	}
	net := root.Network(w.ctx)
	if net == nil {
		return nil
	}
	if len(w.scratches) == mostScratches || w.scratches == nil {
		w.scratches = map[*branch.Root]*dualScratch{}
	}
	s := &dualScratch{net: net, searcher: branch.NewSearcher(net, w.scribe.rangeRecorder()), climber: attack.New(net, &w.source)}
	w.scratches[root] = s
	return s
}

// branchByDuals visits a node with the claims that still matter.
func (w *worker) branchByDuals(step *search.Step[node, state, none], n node, claims []claim) {
	isRoot := n.Path == nil && n.kept == nil
	root := w.dualRoot(func(net *relax.Network) {
		if isRoot {
			w.huntFromRandom(attack.New(net, &w.source), net, claims, quickHunt)
		}
	})
	switch {
	case root == nil:
		w.handOver(step, n, claims)
	case w.refuted:
	case isRoot:
		w.boundRoot(step, n, root, claims)
	default:
		w.splitByDuals(step, n, root, claims)
	}
}

// boundRoot bounds the claims on the whole space, and hunts for those that stay open.
func (w *worker) boundRoot(step *search.Step[node, state, none], n node, root *branch.Root, claims []claim) {
	threads := 1
	if w.opening { // The other threads have nothing else to do, and the result does not depend on them.
		threads = w.Threads
		if threads <= 0 {
			threads = runtime.GOMAXPROCS(0)
		}
	}
	part := root.Bound(w.ctx, w.dualAims(claims), threads)
	if claims = w.prune(w.lowered(claims, part.Claims)); len(claims) == 0 {
		w.problem.dual.release()
		return
	}
	if w.ctx.Err() == nil {
		if s := w.scratchFor(root); s != nil {
			w.huntFromRandom(s.climber, s.net, claims, longHunt)
		}
	}
	// Another thread may have changed a span since the aims were taken, so that nothing was kept.
	n.Claims, n.Priority, n.kept = claims, w.priority(claims), cmp.Or(part.Kept, new(branch.Kept))
	w.push(step, n)
}

// release frees the network of a problem that is settled, since a property may have thousands.
func (r *relaxation) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.shared {
		r.root = nil
	}
}

// lowered returns those of some claims that have new bounds, with the better of the two.
func (w *worker) lowered(claims []claim, bounds []branch.Claim) (lowered []claim) {
	for _, b := range bounds {
		at, found := slices.BinarySearchFunc(claims, b.ID, func(c claim, id int) int { return int(c.Goal) - id })
		if found {
			c := claims[at]
			c.Bound = min(c.Bound, w.goalOf(c).outer.Upper(b.Bound))
			lowered = append(lowered, c)
		}
	}
	slices.SortFunc(lowered, func(c, d claim) int { return int(c.Goal - d.Goal) })
	return lowered
}

func (w *worker) splitByDuals(step *search.Step[node, state, none], n node, root *branch.Root, claims []claim) {
	s := w.scratchFor(root)
	if s == nil {
		return
	}
	bounds := s.searcher.Enter(w.ctx, w.dualAims(claims), n.Path, n.kept)
	if claims = w.prune(w.lowered(claims, bounds)); len(claims) == 0 {
		return
	}
	if w.followLead(s); w.refuted {
		return
	}
	parts := s.searcher.Split(w.ctx, func(id int) bool {
		return slices.ContainsFunc(claims, func(c claim) bool { return int(c.Goal) == id })
	})
	if len(parts) == 0 {
		w.handOver(step, n, claims)
	}
	for _, part := range parts {
		child := node{Problem: n.Problem, Path: part.Path, Seed: n.Seed + 1, kept: part.Kept}
		if child.Claims = w.prune(w.lowered(claims, part.Claims)); len(child.Claims) == 0 {
			continue
		}
		if part.Path != n.Path {
			child.Seed = hash(n.Seed+uint64(child.Claims[0].Goal), part.Path.Split)
		}
		child.Priority = w.priority(child.Claims)
		w.push(step, child)
	}
}

// handOver leaves a cell to the strategy of cuts.
func (w *worker) handOver(step *search.Step[node, state, none], n node, claims []claim) {
	n.Claims, n.ByCuts, n.kept = claims, true, nil
	w.push(step, n)
}
