package rounding

import (
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
)

// inputCase is one input's part of the front at one level, or on one stretch of a number. It lists the
// features, and then each step's units, in order. Those that are exactly zero have no error, and are left out.
type inputCase [][]active

type active struct {
	term
	trace unitTrace
}

// term is a value that the next step reads.
type term struct {
	column int
	Value
}

func (c inputCase) last() []active { return c[len(c)-1] }

// features returns the features of each case of an input's side.
func (p *pass) features(input int, side plica.Side) (cases [][]active) {
	in, first := p.inputs[input], p.front.first[input]
	one := func(feature int) active { return active{term: term{feature, Value{Span: interval.Point(1)}}} }
	number := func(lo, hi float64) active {
		return active{term: term{first, p.format.Input(first, interval.Interval{Lo: lo, Hi: hi})}}
	}
	if in.Levels != nil {
		for _, level := range levelsOf(side, in) {
			if level == plica.MissingLevel {
				cases = append(cases, nil)
			} else {
				cases = append(cases, []active{one(first + level)})
			}
		}
		return cases
	}
	if side.Missing != plica.AlwaysMissing {
		lo, hi := side.Outer()
		for _, cut := range p.front.cuts[input] {
			if lo < cut && cut < hi {
				cases = append(cases, []active{number(lo, cut)})
				lo = cut
			}
		}
		cases = append(cases, []active{number(lo, hi)})
	}
	if side.Missing != plica.NeverMissing {
		cases = append(cases, []active{number(in.Fill, in.Fill), one(first + 1)})
	}
	return cases
}

// levelsOf lists the levels of a category's side.
func levelsOf(side plica.Side, in plica.Input) []int {
	if len(side.Levels) > 0 {
		return side.Levels
	}
	levels := make([]int, 0, 1+len(in.Levels))
	for level := plica.MissingLevel; level < len(in.Levels); level++ {
		levels = append(levels, level)
	}
	return levels
}

// throughFront takes each case of each input through the front, and leaves the hull of the cases in
// p.values. It reports whether the format cannot overflow.
func (p *pass) throughFront(box plica.Box) bool {
	sums := make([][]partialSum, p.front.depth)
	begun := make([][]bool, p.front.depth)
	for k, step := range p.steps[:p.front.depth] {
		sums[k], begun[k] = make([]partialSum, len(step.B())), make([]bool, len(step.B()))
		p.traces[k] = make([]unitTrace, len(step.B()))
	}
	p.cases = make([][]inputCase, len(p.inputs))
	for input, side := range box {
		for n, features := range p.features(input, side) {
			c := append(make(inputCase, 0, 1+p.front.depth), features)
			if slices.ContainsFunc(features, func(x active) bool { return p.format.Overflows(x.Value) }) {
				return false
			}
			for k := range p.front.depth {
				units, work := p.sumsOfCase(k, input, c.last(), sums[k], begun[k])
				next, ok := p.valuesOfCase(k, units, sums[k])
				if !ok {
					return false
				}
				c = append(c, next)
				if n > 0 { // The model's weights count for one case.
					p.work += int64(work)
				}
			}
			p.cases[input] = append(p.cases[input], c)
		}
	}
	p.includeRest()
	p.values = p.hullOfCases()
	return true
}

// includeRest widens the sum of each unit of the front that some case leaves at its bias.
func (p *pass) includeRest() {
	for k, step := range p.steps[:p.front.depth] {
		for i, bias := range step.B() {
			if all := &p.traces[k][i]; all.cases < len(p.cases[p.front.ofUnits[k][i]]) {
				all.include(p.format.Start(Unit{k, i}, bias).settled().Span)
			}
		}
	}
}

// include widens a sum to hold that of one more case.
func (t *unitTrace) include(sum interval.Interval) {
	if t.cases == 0 {
		t.sum = sum
	}
	t.sum = t.sum.Hull(sum)
	t.cases++
}

// sumsOfCase sets the sums of the units of step k that read x or are awake, and lists those units in order.
func (p *pass) sumsOfCase(k, input int, x []active, sums []partialSum, begun []bool) (units []int, work int) {
	begin := func(place int) {
		if !begun[place] {
			begun[place] = true
			sums[place] = partialSum{Sum: p.format.Start(Unit{k, place}, p.steps[k].B()[place])}
			units = append(units, place)
		}
	}
	for _, place := range p.front.awake[input][k] {
		begin(place)
	}
	for _, from := range x {
		for _, to := range p.front.readers[k][from.column] {
			begin(to.unit)
			sums[to.unit] = p.add(Unit{k, to.unit}, sums[to.unit], from.column, to.weight, from.Value)
			work++
		}
	}
	for _, place := range units {
		begun[place] = false
	}
	slices.Sort(units)
	return units, work + len(units)
}

// valuesOfCase activates the listed units, and returns those that are not zero.
func (p *pass) valuesOfCase(k int, units []int, sums []partialSum) (values []active, ok bool) {
	values = make([]active, 0, len(units))
	for _, place := range units {
		y, trace := p.activate(Unit{k, place}, sums[place])
		if sums[place].overflows || p.format.Overflows(y) {
			return nil, false
		}
		p.traces[k][place].include(trace.sum)
		if !y.Span.IsZero() {
			values = append(values, active{term{place, y}, trace})
		}
	}
	return values, true
}

// hullOfCases describes each value that leaves the front, whatever the case.
func (p *pass) hullOfCases() []Value {
	values := make([]Value, len(p.front.owners))
	listed := make([]int, len(values))
	for _, cases := range p.cases {
		for _, c := range cases {
			for _, x := range c.last() {
				if listed[x.column] == 0 {
					values[x.column] = x.Value
				}
				values[x.column] = values[x.column].hull(x.Value)
				listed[x.column]++
			}
		}
	}
	for column, input := range p.front.owners {
		if listed[column] < len(p.cases[input]) {
			values[column] = values[column].hull(Value{})
		}
	}
	return values
}

// backThroughFront takes the effects on an output of the values that leave the front. It returns what the
// inputs and the front add to that output's error, with each input in its worst case.
func (p *pass) backThroughFront(effects []interval.Interval) float64 {
	ofSums := make([][]interval.Interval, p.front.depth)
	for k := range ofSums {
		ofSums[k] = make([]interval.Interval, len(p.steps[k].B()))
	}
	total := 0.0
	for _, cases := range p.cases {
		worst := 0.0
		for _, c := range cases {
			worst = max(worst, p.backThroughCase(c, effects, ofSums))
		}
		total = interval.AddUp(total, worst)
	}
	return total
}

// backThroughCase uses ofSums for the effects of the units' sums, and leaves it zero as it found it.
func (p *pass) backThroughCase(c inputCase, effects []interval.Interval, ofSums [][]interval.Interval) float64 {
	effectOf := func(k, column int) (effect interval.Interval) {
		if k == p.front.depth {
			return effects[column]
		}
		for _, to := range p.front.readers[k][column] {
			effect = effect.Add(ofSums[k][to.unit].Scale(to.weight))
		}
		return effect
	}
	total := 0.0
	for k := p.front.depth - 1; k >= 0; k-- {
		for _, unit := range c[k+1] {
			ofSum, err := unit.trace.weigh(effectOf(k+1, unit.column))
			ofSums[k][unit.column] = ofSum
			total = interval.AddUp(total, err)
		}
	}
	for _, feature := range c[0] {
		total = interval.AddUp(total, interval.MulUp(effectOf(0, feature.column).Mag(), feature.Err))
	}
	for k := range ofSums {
		for _, unit := range c[k+1] {
			ofSums[k][unit.column] = interval.Interval{}
		}
	}
	return total
}
