package prove

// This file looks for a refutation near the rows of a table. A box's corners may hold rows unlike any in
// the data, and a claim that fails only there matters less than one that fails where the model is used.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/search"
)

// reaches are the distances from a row that are tried in turn, as shares of each column's span.
var reaches = []float64{0, 1.0 / 64, 1.0 / 16, 1.0 / 4, 1.0 / 2}

// neighbours is the rows near which witnesses are preferred.
type neighbours struct {
	rows  [][]float64
	spans []float64 // by input
}

func checkRowsFit(rows [][]float64, inputs []plica.Input) error {
	for k, row := range rows {
		if len(row) != len(inputs) {
			return fmt.Errorf("row %d has %d values, but the model has %d inputs", k+1, len(row), len(inputs))
		}
	}
	return nil
}

// newNeighbours returns nil if there are no rows.
func newNeighbours(rows [][]float64) *neighbours {
	if len(rows) == 0 {
		return nil
	}
	n := &neighbours{rows: rows, spans: make([]float64, len(rows[0]))}
	for i := range n.spans {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, row := range rows {
			if v := row[i]; v-v == 0 {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
		n.spans[i] = max(hi-lo, 0)
	}
	return n
}

// span is what a distance along a number is a share of: its column's span, or if it has none its side.
func (n *neighbours) span(s *space, input int) float64 {
	return cmp.Or(n.spans[input], s.width(s.first[input]))
}

// distance is the greatest share by which a witness differs from a row. Another level is infinitely far.
func (n *neighbours) distance(s *space, witness, row []float64) (most float64) {
	for i, v := range row {
		switch {
		case v == witness[i] || math.IsNaN(v) && math.IsNaN(witness[i]):
		case s.inputs[i].Levels != nil || math.IsNaN(v) || math.IsNaN(witness[i]):
			return math.Inf(1)
		default:
			most = max(most, math.Abs(v-witness[i])/n.span(s, i))
		}
	}
	return most
}

// around returns the part of a space within a reach of a row, and its point that is nearest a start.
// There is none if the row's level is not allowed, or if it is too far outside the box.
func (n *neighbours) around(s *space, row, start []float64, reach float64) (*space, []float64) {
	near := *s
	near.lo, near.hi, near.free = slices.Clone(s.lo), slices.Clone(s.hi), nil
	x, isEmpty := make([]float64, len(s.lo)), false
	limit := func(i int, centre, radius, from float64) {
		near.lo[i], near.hi[i] = max(s.lo[i], centre-radius), min(s.hi[i], centre+radius)
		x[i] = min(max(from, near.lo[i]), near.hi[i])
		isEmpty = isEmpty || !(near.lo[i] <= near.hi[i])
	}
	for input, in := range s.inputs {
		i, v := s.first[input], row[input]
		for level := range in.Levels {
			limit(i+level, indicator(v == float64(level)), 0, 0)
		}
		if in.Levels != nil {
			continue
		}
		if in.Flagged {
			limit(i+1, indicator(math.IsNaN(v)), 0, 0)
		}
		if math.IsNaN(v) {
			v = min(max(in.Fill, s.lo[i]), s.hi[i])
		}
		from := start[input]
		if math.IsNaN(from) {
			from = v
		}
		limit(i, v, reach*n.span(s, input), from)
		if input == s.twin {
			limit(len(x)-1, v, reach*n.span(s, input), math.Inf(1))
		}
	}
	for _, c := range s.Choices {
		isEmpty = isEmpty || !c.Optional && !slices.Contains(x[c.From:c.To], 1)
	}
	for _, i := range s.free {
		if near.lo[i] < near.hi[i] {
			near.free = append(near.free, i)
		}
	}
	if isEmpty {
		return nil, nil
	}
	return &near, x
}

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// foray is a climb that stays near a row.
type foray struct {
	problem, goal int
	space         *space
	x             []float64
	value         float64
}

// huntNearRows climbs from the rows that come closest to refuting, within wider and wider reaches.
// It reports whether it refuted.
func (w *worker) huntNearRows() bool {
	const work, leastRows, climbs = 100_000_000, 64, 12
	weights := 0
	for _, p := range w.problems {
		weights += p.Graph().Weights + 8*len(p.space.lo) + 500
	}
	rows := w.near.rows
	for _, reach := range reaches {
		budget := work / max(weights, 1)
		if reach > 0 { // The rows themselves matter most.
			budget /= 8
		}
		stride := 1 + len(rows)/(budget+leastRows)
		var best []foray
		for k := 0; k < len(rows) && w.ctx.Err() == nil; k += stride {
			best = w.appendForays(best, rows[k], rows[k], reach)
			slices.SortStableFunc(best, func(a, b foray) int { return cmp.Compare(b.value, a.value) })
			best = best[:min(len(best), climbs)]
		}
		if found, ok := w.tryForays(best); ok {
			w.use(w.problems[found.Problem])
			w.record(&w.problem.goals[0], found)
			return true
		}
	}
	return false
}

// drawNear returns a refutation that is nearer the rows than the given one, if it finds one between the two.
func (w *worker) drawNear(found witness) witness {
	const nearestRows = 4
	s := w.problem.space
	type neighbour struct {
		row      []float64
		distance float64
	}
	var nearest []neighbour
	for _, row := range w.near.rows {
		nearest = append(nearest, neighbour{row, w.near.distance(s, found.Row, row)})
		slices.SortStableFunc(nearest, func(a, b neighbour) int { return cmp.Compare(a.distance, b.distance) })
		nearest = nearest[:min(len(nearest), nearestRows)]
	}
	defer w.use(w.problem)
	for reach := reaches[1]; reach < min(nearest[0].distance, 0x1p10); reach *= 1.5 {
		var forays []foray
		for _, n := range nearest {
			forays = w.appendForays(forays, n.row, found.Row, reach)
		}
		if nearer, ok := w.tryForays(forays); ok {
			return nearer
		}
	}
	return found
}

// appendForays appends, for each problem that reaches a row, the goal that does best there.
func (w *worker) appendForays(forays []foray, row, start []float64, reach float64) []foray {
	for k, p := range w.problems {
		near, x := w.near.around(p.space, row, start, reach)
		if near == nil {
			continue
		}
		values := make([]float64, len(p.goals))
		w.use(p)
		p.measure.estimate(w, x, values)
		best := max(slices.Index(values, slices.Max(values)), 0)
		forays = append(forays, foray{k, best, near, x, values[best]})
	}
	return forays
}

// tryForays returns the first refutation that a foray finds. Each is a search of its own.
func (w *worker) tryForays(forays []foray) (witness, bool) {
	const steps = 24
	for _, f := range forays {
		if w.ctx.Err() != nil {
			break
		}
		whole := w.problems[f.problem]
		near := &problem{Problem: whole.Problem, space: f.space, measure: whole.measure, goals: whole.goals}
		scout := &worker{plan: &plan{targets: w.targets, best: make([]search.Incumbent, 1)}, ctx: w.ctx, state: new(state)}
		scout.state.grow(1)
		scout.use(near)
		g := &near.goals[f.goal]
		if near.measure.climb(scout, g, f.x, steps) > scout.aim(g).wanted {
			near.measure.offer(scout, g, f.x)
		}
		if found := scout.state.Targets[0].Best; found.Refutes {
			found.Problem = f.problem
			return found, true
		}
	}
	return witness{}, false
}
