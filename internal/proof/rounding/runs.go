package rounding

import "slices"

// run is neighbouring columns that leave the front and belong to one input. The first step that mixes
// inputs adds a run's terms case by case, so its sums range only over what the input can do: one level
// at a time, or ramps that rise one after another.
type run struct {
	from, to int
	cases    []runCase
	longest  int // the most terms of a case
}

// runCase lists the terms of a case that follow those with which the case before it began too.
// So the ramps that have risen are added once, and not once for each case.
type runCase struct {
	shared int
	terms  []term
}

// mostTermsPerColumn limits how much dearer a run may be than the hull of its cases.
const mostTermsPerColumn = 16

// runs returns the run of each column that leaves the front, or nil where the hull of the cases will do.
func (p *pass) runs() []*run {
	owners := p.front.owners
	runs := make([]*run, len(owners))
	for from, to := 0, 0; from < len(owners); from = to {
		for to < len(owners) && owners[to] == owners[from] {
			to++
		}
		cases := p.cases[owners[from]]
		if to-from == 1 || len(cases) == 1 {
			continue
		}
		r := newRun(from, to, cases)
		for column := from; column < to; column++ {
			runs[column] = r
		}
	}
	return runs
}

// newRun returns nil if the cases have too many terms.
func newRun(from, to int, cases []inputCase) *run {
	r := &run{from: from, to: to}
	place := func(values []active, column int) int {
		at, _ := slices.BinarySearchFunc(values, column, func(x active, column int) int { return x.column - column })
		return at
	}
	var before []active
	count := 0
	for _, c := range cases {
		values := c.last()
		values = values[place(values, from):place(values, to)]
		var next runCase
		for next.shared < min(len(values), len(before)) && values[next.shared].term == before[next.shared].term {
			next.shared++
		}
		for _, x := range values[next.shared:] {
			next.terms = append(next.terms, x.term)
		}
		count += max(1, len(next.terms))
		if count > mostTermsPerColumn*(to-from) {
			return nil
		}
		r.cases = append(r.cases, next)
		r.longest = max(r.longest, len(values))
		before = values
	}
	return r
}

// addRun adds a run's terms to a unit's sum, and describes the result whatever the case.
func (p *pass) addRun(unit Unit, z partialSum, r *run) partialSum {
	weights := p.steps[unit.Step].A()
	sums := append(slices.Grow(p.prefixes[:0], 1+r.longest), z) // after each number of the case's terms
	var worst partialSum
	added := 0
	for n, c := range r.cases {
		sums = sums[:1+c.shared]
		for _, x := range c.terms {
			sum := sums[len(sums)-1]
			if weight := weights.At(unit.Place, x.column); weight != 0 {
				sum = p.add(unit, sum, x.column, weight, x.Value)
				added++
			}
			sums = append(sums, sum)
		}
		sum := sums[len(sums)-1]
		if n == 0 {
			worst = sum
		}
		worst = partialSum{worst.hull(sum.Sum), max(worst.inherited, sum.inherited), worst.overflows || sum.overflows}
	}
	p.prefixes = sums
	p.work += int64(max(0, added-(r.to-r.from))) // The model's weights count for a term in each column.
	return worst
}
