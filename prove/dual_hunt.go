package prove

import (
	"math"

	"github.com/plica-nn/plica/internal/proof/attack"
	"github.com/plica-nn/plica/internal/proof/relax"
)

// lead is a start for an ascent, on a goal of any problem that has the same network.
type lead struct {
	problem *problem
	goal    *goal
	point   relax.Point
}

// A quick hunt comes before any bound, and a long one for the claims that the first bounds leave open.
// Near starts come from the cells.
var (
	quickHunt = attack.Plan{Steps: 30, First: 0.5, Last: 0.02}
	longHunt  = attack.Plan{Steps: 120, First: 0.4, Last: 0.002}
	nearHunt  = attack.Plan{Steps: 16, First: 0.15, Last: 0.005}
)

// huntFromRandom climbs from at least one random start for each claim.
func (w *worker) huntFromRandom(climber *attack.Climber, net *relax.Network, claims []claim, plan attack.Plan) {
	leads := make([]lead, max(len(claims), relax.Batch))
	for k := range leads {
		leads[k] = lead{problem: w.problem, goal: w.goalOf(claims[k%len(claims)])}
	}
	w.climbLeads(climber, net, leads, plan)
}

// followLead notes where the entered cell's bound is attained, and climbs once there is a batch of such
// points. Random starts go on too, since loose bounds can keep the cells away from a witness for long.
func (w *worker) followLead(s *dualScratch) {
	const workPerClimb = 12 // The rest goes to the bounds.
	if len(s.leads) < relax.Batch {
		s.leads = append(s.leads, lead{})
	}
	copy(s.leads[1:], s.leads)
	id, point := s.searcher.Lead()
	s.leads[0] = lead{w.problem, &w.problem.goals[id], point}
	if workPerClimb*s.climber.Work > s.searcher.Work() {
		return
	}
	w.climbLeads(s.climber, s.net, s.leads, nearHunt)
	if s.leads = s.leads[:0]; w.source.Uint64()%8 == 0 && !w.refuted {
		w.huntFromRandom(s.climber, s.net, []claim{{Goal: int32(id)}}, longHunt)
	}
}

// climbLeads climbs from each lead, and offers the best point of each goal.
func (w *worker) climbLeads(climber *attack.Climber, net *relax.Network, leads []lead, plan attack.Plan) {
	tries := make([]attack.Try, len(leads))
	for k, l := range leads {
		tries[k] = attack.Try{Goal: l.goal.relaxed(), Point: l.point}
	}
	climber.Climb(w.ctx, tries, plan)
	best := map[*goal]int{}
	for k, l := range leads {
		if leader, found := best[l.goal]; !found || tries[k].Value > tries[leader].Value {
			best[l.goal] = k
		}
	}
	defer w.use(w.problem)
	for k, l := range leads {
		if best[l.goal] == k && !w.refuted && !math.IsInf(float64(tries[k].Value), -1) {
			w.use(l.problem)
			w.offerFound(l.goal, net, tries[k])
		}
	}
}

// offerFound offers what a try found, if float64 agrees that it is of interest.
func (w *worker) offerFound(g *goal, net *relax.Network, t attack.Try) {
	const doubt, polishSteps = 0x1p-16, 12 // float32 may be off by this share of the spread
	wanted := w.aim(g).wanted
	if float64(t.Value)+doubt*net.Spread(g.outputs[0]) < wanted {
		return
	}
	x := w.problem.space.snap(net.Inputs(t.Point))
	if (values{}).climb(w, g, x, polishSteps) > wanted {
		values{}.offer(w, g, x)
	}
}
