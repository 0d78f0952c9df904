package quant

import (
	"slices"

	"github.com/plica-nn/plica/internal/graph"
)

// Trend is the ways in which an integer may move as another rises. The zero Trend is not at all.
type Trend uint8

// The trends. An output that is only Rising never falls.
const (
	Rising Trend = 1 << iota
	Falling
	Mixed = Rising | Falling
)

func (t Trend) reversed() Trend { return t&Rising<<1 | t&Falling>>1 }

// through returns the trend of one step after another.
func (t Trend) through(next Trend) (both Trend) {
	if next&Rising != 0 {
		both |= t
	}
	if next&Falling != 0 {
		both |= t.reversed()
	}
	return both
}

func (t Table) trend() (trend Trend) {
	for k := 1; k < len(t); k++ {
		if t[k] > t[k-1] {
			trend |= Rising
		} else if t[k] < t[k-1] {
			trend |= Falling
		}
	}
	return trend
}

// Trends returns how each output may move with each input, by output and then input, whatever the
// other inputs are. It is Mixed for a category, and says nothing of a step to or from Missing.
//
// Shifting, holding and interpolating never reverse an order, so a path from an input to a score has the
// product of its weights' signs and its tables' trends.
func (p *Program) Trends() [][]Trend {
	tables := []Trend{Rising}
	for _, table := range p.Tables {
		tables = append(tables, table.trend())
	}
	scores := make([][]Trend, len(p.Scores))
	for i := range scores {
		scores[i] = p.scoreTrends(i, tables)
	}
	if p.Link.Kind == graph.NoLink {
		return scores
	}
	outputs := make([][]Trend, len(scores))
	for i := range outputs {
		outputs[i] = make([]Trend, len(p.Inputs))
	}
	for input := range p.Inputs {
		var moving []int
		for i := range scores {
			if scores[i][input] != 0 {
				moving = append(moving, i)
			}
		}
		for i := range outputs {
			outputs[i][input] = p.linkTrend(scores, moving, i, input, tables)
		}
	}
	return outputs
}

func (p *Program) scoreTrends(score int, tables []Trend) []Trend {
	after := make([]Trend, len(p.Scores))
	after[score] = Rising
	for _, l := range slices.Backward(p.Layers) {
		before := make([]Trend, l.Inputs)
		for i, unit := range l.Units {
			trend := tables[unit.Table].through(after[i])
			if trend == 0 {
				continue
			}
			for k, weight := range unit.Weights {
				if weight > 0 {
					before[unit.Columns[k]] |= trend
				} else {
					before[unit.Columns[k]] |= trend.reversed()
				}
			}
		}
		after = before
	}
	trends := make([]Trend, len(p.Inputs))
	for i, in := range p.Inputs {
		trends[i] = after[in.firstFeature]
		if in.Category {
			trends[i] = Mixed
		}
	}
	return trends
}

// linkTrend knows two cases: there are two scores, or only the output's own score moves. In both, while
// that score is below the greatest only its own term grows, and from there on only the others shrink.
// With more scores that move, the greatest may fall and every term round anew, so nothing is known.
// Nor is anything known of a log-softmax, which subtracts one rounded number from another.
func (p *Program) linkTrend(scores [][]Trend, moving []int, output, input int, tables []Trend) Trend {
	own := scores[output][input]
	switch {
	case moving == nil:
		return 0
	case p.Link.Kind != graph.Softmax || tables[p.Link.Exp.Table] != Falling:
		return Mixed
	case len(scores) == 2:
		return own | scores[1-output][input].reversed()
	case len(moving) == 1 && moving[0] == output:
		return own
	}
	return Mixed
}
