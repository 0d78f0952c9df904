package train

import "slices"

// median reorders the values, of which there is at least one. It selects, because sorting
// would be a large part of a short fit.
func median(values []float64) float64 {
	middle := len(values) / 2
	partitionAt(values, middle)
	lower := values[middle]
	if len(values)%2 == 0 {
		lower = slices.Max(values[:middle])
	}
	return lower/2 + values[middle]/2
}

// partitionAt puts at k the value that a sort would put there, with none greater before it.
func partitionAt(values []float64, k int) {
	const mostRounds, few = 40, 12 // After unlucky pivots, a sort bounds the time.
	for round := 0; round < mostRounds && len(values) > few; round++ {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot, below := max(min(a, b), min(max(a, b), c)), 0
		for i, v := range values { // without a branch that depends on the data
			values[i], values[below] = values[below], v
			below += count(v < pivot)
		}
		if k < below {
			values = values[:below]
			continue
		}
		through := below
		for i, v := range values[below:] {
			values[below+i], values[through] = values[through], v
			through += count(v == pivot)
		}
		if k < through {
			return
		}
		values, k = values[through:], k-through
	}
	slices.Sort(values)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
