package train

import (
	"cmp"
	"math"
	"slices"
)

// observation is one row's value in a column, and where its targets are.
type observation struct {
	value float64
	row   int
}

// quantileKnots returns up to pieces+1 of the sorted values, with the first and the last. A value that
// fills many rows counts for one piece at most, so that a column that is mostly 0 keeps its detail.
func quantileKnots(sorted []observation, pieces int) []float64 {
	var values, ends []float64
	most, total := max(1, float64(len(sorted))/float64(pieces)), 0.0
	for from, to := 0, 0; from < len(sorted); from = to {
		for to < len(sorted) && sorted[to].value == sorted[from].value {
			to++
		}
		total += min(float64(to-from), most)
		values, ends = append(values, sorted[from].value), append(ends, total)
	}
	if len(values) <= pieces+1 {
		return values
	}
	count := min(pieces, max(pieces/2, int(math.Round(total/most))))
	knots := []float64{values[0]}
	for k := 1; k < count; k++ {
		at, _ := slices.BinarySearch(ends, total*float64(k)/float64(count))
		knots = append(knots, values[at])
	}
	return slices.Compact(append(knots, values[len(values)-1]))
}

// cut is the best place to part a stretch of sorted rows in two.
type cut struct {
	from, at, to int
	gain         float64
}

// jumpKnots returns the values on either side of each place where the targets' mean jumps: the cuts of a
// tree on this one column, best first. targets has some for each row, whose variances sum to 1.
func jumpKnots(sorted []observation, targets [][]float64, most int) []float64 {
	const fewestRows, recurs = 5, 4
	const leastGain = 10 // Noise alone seldom gains as much at its best cut.
	sums := make([][]float64, len(targets))
	for i, target := range targets {
		sums[i] = make([]float64, len(sorted)+1)
		for r, o := range sorted {
			sums[i][r+1] = sums[i][r] + target[o.row]
		}
	}
	bestCut := func(from, to int) cut {
		best := cut{from: from, to: to}
		for at := from + fewestRows; at <= to-fewestRows; at++ {
			if sorted[at-1].value == sorted[at].value {
				continue
			}
			left, right, squares := float64(at-from), float64(to-at), 0.0
			for _, sum := range sums {
				step := (sum[at]-sum[from])/left - (sum[to]-sum[at])/right
				squares += step * step
			}
			if gain := squares * left * right / (left + right); gain > best.gain {
				best.at, best.gain = at, gain
			}
		}
		return best
	}
	var knots []float64
	leaves := []cut{bestCut(0, len(sorted))}
	for range most {
		c := slices.MaxFunc(leaves, func(a, b cut) int { return cmp.Compare(a.gain, b.gain) })
		if c.gain < leastGain {
			break
		}
		below, above := sorted[c.at-1].value, sorted[c.at].value
		// Between values that recur, such as prices, there may be a true step. Elsewhere it would be noise.
		if sorted[c.at-recurs].value == below || sorted[c.at+recurs-1].value == above {
			knots = append(knots, below)
		}
		knots = append(knots, above)
		leaves[slices.Index(leaves, c)] = bestCut(c.from, c.at)
		leaves = append(leaves, bestCut(c.at, c.to))
	}
	return knots
}

// spacedKnots rounds sorted knots to float32, and drops those so near the last that a ramp between
// them would be lost in rounding.
func spacedKnots(knots []float64) []float64 {
	const leastGap = 0x1p-12
	var spaced []float64
	for i, knot := range knots {
		knot = single(knot)
		if i == 0 || knot-spaced[len(spaced)-1] >= leastGap*max(1, math.Abs(knot)) {
			spaced = append(spaced, knot)
		}
	}
	return spaced
}
