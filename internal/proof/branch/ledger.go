package branch

import (
	"math"

	"github.com/plica-nn/plica/internal/proof/relax"
)

// The kinds of split.
const unitSplit, axisSplit = 0, 1

func kindOf(c relax.Candidate) int {
	if c.IsAxis {
		return axisSplit
	}
	return unitSplit
}

// ratio is a running quotient of two sums, which forget their old terms.
type ratio struct{ above, below float64 }

func (r *ratio) add(above, below float64) {
	const keep = 0.9
	if math.Abs(above)+below < math.MaxFloat32 {
		r.above, r.below = keep*r.above+above, keep*r.below+below
	}
}

func (r ratio) or(otherwise float64) float64 {
	if r.below > 0 {
		return r.above / r.below
	}
	return otherwise
}

// ledger learns, as a search goes, what splits and refreshes gain and cost on one network. It weighs
// them by one model: if each split gains the same, a subtree doubles with each such gain in its excess.
type ledger struct {
	direct   ratio    // what a unit's split gained, over the guess
	indirect [2]ratio // by kind of split: what a refresh gained, over the guess

	splitWork, refreshWork ratio
}

// leastYield keeps a run of poor splits from ruling their kind out for good.
const leastYield = 0.05

func (l *ledger) directYield() float64 { return max(l.direct.or(1), leastYield) }

func (l *ledger) directGain(c relax.Candidate) float64 { return l.directYield() * c.Direct }

func (l *ledger) indirectYield(kind int) float64 {
	return max(l.indirect[kind].or(0.5), leastYield)
}

func (l *ledger) indirectGain(c relax.Candidate) float64 {
	return l.indirectYield(kindOf(c)) * c.Indirect
}

func (l *ledger) refreshGain(owed [2]float64) float64 {
	return owed[unitSplit]*l.indirectYield(unitSplit) + owed[axisSplit]*l.indirectYield(axisSplit)
}

func (l *ledger) noteRefresh(owed [2]float64, gain float64) {
	guess := l.refreshGain(owed)
	for kind, o := range owed {
		if o > 0 {
			l.indirect[kind].add(max(gain, 0)*l.indirectYield(kind)*o/guess, o)
		}
	}
}

// refreshCost returns the work of a refresh, in splits.
func (l *ledger) refreshCost() float64 { return l.refreshWork.or(0) / l.splitWork.or(1) }

// paysToRefresh reports whether one refresh costs less than the splits that it saves.
func (l *ledger) paysToRefresh(owed [2]float64, excess, perSplit float64) bool {
	gain := l.refreshGain(owed)
	if !(gain > min(excess, perSplit)/4) {
		return false
	}
	splits := math.Exp2(excess / perSplit)
	return splits*(1-math.Exp2(-gain/perSplit)) > l.refreshCost()
}

// paysToRefreshAll reports whether a subtree costs less with a refresh after each split, given what the
// best split gains without one and with one.
func (l *ledger) paysToRefreshAll(excess, without, with float64, goals int) bool {
	return !(excess/without-excess/with <= math.Log2(1+l.refreshCost()/float64(goals)))
}
