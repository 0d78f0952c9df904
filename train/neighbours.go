package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica/table"
)

// sequence is rows in an order in which neighbours may be alike, as the lines of a log are.
type sequence []int32

// fewestInLog is the fewest rows in which neighbours can be told from others.
const fewestInLog = 100

// unlikeness is how much a column differs between neighbours, as a share of how much it differs between
// rows from reach/2 to reach apart. It is 1 if the order says nothing.
func (s sequence) unlikeness(c *table.Column, reach int) float64 {
	const mostPairs = 2000
	differ := func(a, b int32) float64 {
		gap := math.Abs(c.Values[a]/2 - c.Values[b]/2)
		if c.Levels != nil {
			return min(2*gap, 1)
		}
		return math.Sqrt(gap) // The root keeps outliers from deciding.
	}
	random, near, far := rand.New(rand.NewPCG(0, 0)), 0.0, 0.0
	for range mostPairs {
		at := random.IntN(len(s) - reach)
		next, other := differ(s[at], s[at+1]), differ(s[at], s[at+reach-random.IntN(reach/2)])
		if !math.IsNaN(next + other) {
			near, far = near+next, far+other
		}
	}
	switch {
	case far == 0:
		return 1
	case c.Levels != nil:
		return near / far
	}
	return near / far * (near / far)
}

// drifts is whether a column changes much less from row to row than over some dozens of rows. In a table
// that is merely sorted, the other columns follow the key but scatter as much between neighbours.
func (s sequence) drifts(c *table.Column) bool {
	const reach, mostUnlikeness = 60, 0.62
	return s.unlikeness(c, min(reach, len(s)/4)) < mostUnlikeness
}

// start returns a column's values in the first few thousand rows.
func (s sequence) start(c *table.Column) []float64 {
	values := make([]float64, min(len(s), 5000))
	for i := range values {
		values[i] = c.Values[s[i]]
	}
	return values
}

// turns is whether values change often and both ways, as a sweep, a grid's axis and a sorted column do not.
func turns(values []float64) bool {
	rises, falls := countSteps(values)
	return 4*min(rises, falls) > max(rises, falls) && 5*(rises+falls) > len(values)
}

// isLog is whether a target drifts, and half of the measured inputs wander by themselves.
func (s sequence) isLog(targets, inputs []*table.Column) bool {
	const fewestValues, mostTried = 12, 64
	if len(s) < fewestInLog || !slices.ContainsFunc(targets, s.drifts) {
		return false
	}
	measured, wandering := 0, 0
	for _, c := range inputs[:min(len(inputs), mostTried)] {
		values := s.start(c)
		if c.Levels != nil || countDistinct(values) < fewestValues {
			continue
		}
		measured++
		wandering += count(turns(values) && s.drifts(c))
	}
	return wandering > 0 && 2*wandering >= measured
}

// hasMemory is whether a target is more alike between neighbours than between rows far apart.
func (s sequence) hasMemory(targets []*table.Column) bool {
	const mostUnlikeness = 0.75
	return len(s) >= fewestInLog &&
		slices.ContainsFunc(targets, func(c *table.Column) bool { return s.unlikeness(c, len(s)/2) < mostUnlikeness })
}

func countDistinct(values []float64) int {
	present := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(present)
	return len(slices.Compact(present))
}

// groups numbers a column's values in the order in which they first come, and counts its stretches of
// equal values. A missing value is one of them.
func (s sequence) groups(c *table.Column) (groupOf []int32, groups, stretches int) {
	numbers := map[uint64]int32{}
	groupOf = make([]int32, len(s))
	for i, row := range s {
		if i > 0 && c.Values[row] == c.Values[s[i-1]] {
			groupOf[i] = groupOf[i-1]
			continue
		}
		key := math.Float64bits(c.Values[row])
		number, known := numbers[key]
		if !known {
			number = int32(len(numbers))
			numbers[key] = number
		}
		groupOf[i] = number
		stretches += count(i == 0 || number != groupOf[i-1])
	}
	return groupOf, len(numbers), stretches
}
