package check

import "slices"

// cell is what is known of a part of the box. All of it holds at each point of that part at which one of
// the open cases happens, so a cell that is empty has no such point.
type cell struct {
	*network
	ranges []span    // by node: of a unit's argument, or a coordinate's value
	sides  []span    // by input: of its number, where it is at one
	cuts   [][]term  // sums of coordinates that are at least 0
	slopes [][2]ball // by node: hints for its multiplier, for a coefficient above 0 and below 0
	open   []hypothesis
	empty  bool

	// Scratch for one bound, by node.
	coefficients, objective, given []ball
	isGiven, isOff                 []bool
}

// hypothesis is a case: nodes whose arguments are at most 0.
type hypothesis struct {
	place  int // among the claim's cases
	nodes  []int
	strict []bool
}

// newCell returns the cell of a box, with what interval arithmetic shows of it. The inputs take only the
// levels that are allowed, and the conditions are nodes that are at most 0.
func newCell(n *network, sides []span, allowed, conditions []int) *cell {
	c := &cell{network: n, sides: sides, ranges: make([]span, len(n.nodes)), slopes: make([][2]ball, len(n.nodes))}
	c.ranges[constant] = around(one)
	for _, level := range allowed {
		c.ranges[level].hi = one
	}
	for i, in := range n.inputs {
		possible := slices.DeleteFunc(slices.Clone(in.levels), func(level int) bool { return c.ranges[level].hi.isZero() })
		if len(possible) == 1 && sides[i].isEmpty() {
			c.ranges[possible[0]].lo = one
		}
		c.empty = c.empty || len(possible) == 0 && sides[i].isEmpty()
	}
	values := make([]span, len(n.nodes))
	for v := 0; v < len(n.nodes) && !c.empty; v++ {
		c.ranges[v] = c.enclose(v, values)
		if n.nodes[v].f == identity {
			c.slopes[v] = [2]ball{one, one}
		}
		if slices.Contains(conditions, v) {
			c.narrow(v, c.ranges[v].upTo(ball{}, false))
		}
		values[v] = c.value(v)
	}
	return c
}

func (c *cell) clone() *cell {
	d := *c
	d.ranges, d.sides, d.slopes, d.cuts = slices.Clone(c.ranges), slices.Clone(c.sides), slices.Clone(c.slopes), slices.Clone(c.cuts)
	return &d
}

// enclose holds a node's argument by interval arithmetic, given the values of the nodes before it.
func (c *cell) enclose(v int, values []span) span {
	n := &c.nodes[v]
	if l := n.line; l != nil {
		z := nothing
		if c.mayBeAtNumber(l.input) {
			z = c.sides[l.input].image(fromRat(l.slope), fromRat(l.offset))
		}
		if c.mayBeAt(c.inputs[l.input].levels[0], c.isForced(l.input)) {
			z = z.hull(around(fromRat(l.missing)))
		}
		return z
	}
	if n.f == nil {
		return c.ranges[v]
	}
	var above, below ball
	for _, t := range n.row {
		above, below = values[t.node].greatest(t.weight, above), values[t.node].greatest(t.weight.neg(), below)
	}
	return span{lo: below.upper().neg(), hi: above.upper()}
}

func (c *cell) value(v int) span {
	if f := c.nodes[v].f; f != nil {
		return f.image(c.ranges[v])
	}
	return c.ranges[v]
}

// intervals narrows every range by interval arithmetic.
func (c *cell) intervals() {
	values := make([]span, len(c.nodes))
	for v := 0; v < len(c.nodes) && !c.empty; v++ {
		c.ranges[v] = c.ranges[v].meet(c.enclose(v, values))
		c.empty = c.ranges[v].isEmpty()
		values[v] = c.value(v)
	}
}

// narrow gives a node a smaller range. For a function of one input, that narrows the input's side too.
func (c *cell) narrow(v int, z span) {
	c.ranges[v] = z
	c.empty = c.empty || z.isEmpty()
	if l := c.nodes[v].line; l != nil && l.slope.Sign() != 0 && !c.empty {
		inverse := over(minusOne, l.slope)
		c.sides[l.input] = c.sides[l.input].meet(z.image(fromRat(inverse).neg(), fromRat(times(inverse, l.offset))))
	}
}

// assume leaves some cases open. If that is only one, its atoms hold.
func (c *cell) assume(open []hypothesis) {
	c.open = open
	c.empty = c.empty || len(open) == 0
	for k := 0; len(open) == 1 && k < len(open[0].nodes); k++ {
		v := open[0].nodes[k]
		c.narrow(v, c.ranges[v].upTo(ball{}, open[0].strict[k]))
	}
}

// mayBeAtNumber reports whether an input's side holds a number, and all its levels may be 0.
func (c *cell) mayBeAtNumber(input int) bool {
	return !c.sides[input].isEmpty() && !c.isForced(input)
}

// mayBeAt reports whether a level may be 1, and the other levels 0, given whether its input is forced.
func (c *cell) mayBeAt(level int, isForced bool) bool {
	return !c.ranges[level].from(one).isEmpty() && (c.ranges[level].lo.mid > 0 || !isForced)
}

// isForced reports whether some level of an input cannot be 0.
func (c *cell) isForced(input int) bool {
	return slices.ContainsFunc(c.inputs[input].levels, func(level int) bool { return c.ranges[level].lo.mid > 0 })
}

func (c *cell) spread(factor ball, row []term) {
	if factor.isZero() {
		return
	}
	factor = factor.full()
	for _, t := range row {
		if !c.isOff[t.node] {
			c.coefficients[t.node] = c.coefficients[t.node].plus(factor.times(t.weight))
		}
	}
}

// isZeroOn reports whether a span lies before the first kink, and the activation is 0 there.
func (f *activation) isZeroOn(z span) bool {
	return len(f.kinks) > 0 && f.slopes[0].isZero() && f.intercepts[0].isZero() && z.from(f.kinks[0].lo).isEmpty()
}

// substitute leaves in the coefficients a sum of coordinates that is at least the objective, a sum of
// arguments. From the last unit to the first, a·f(z) + c·z is λ·z, which goes to the unit's row, plus
// a·f(z) + (c − λ)·z, whose greatest value goes to the constant. That holds for any multiplier λ.
func (c *cell) substitute(objective, multipliers []term) {
	if len(c.coefficients) < len(c.nodes) {
		n := len(c.nodes)
		c.coefficients, c.objective, c.given = make([]ball, n), make([]ball, n), make([]ball, n)
		c.isGiven, c.isOff = make([]bool, n), make([]bool, n)
	}
	clear(c.coefficients)
	last := 0
	for _, t := range objective {
		c.objective[t.node], last = c.objective[t.node].plus(t.weight), max(last, t.node)
	}
	for _, t := range multipliers {
		c.given[t.node], c.isGiven[t.node], last = t.weight, true, max(last, t.node)
	}
	for v, n := range c.nodes[:last] { // A unit that is 0 all over the cell needs no coefficient.
		c.isOff[v] = n.f != nil && n.line == nil && n.f.isZeroOn(c.ranges[v])
	}
	for v := last; v > constant; v-- {
		n, a, own, isGiven := &c.nodes[v], c.coefficients[v].full(), c.objective[v], c.isGiven[v]
		c.objective[v], c.isGiven[v] = ball{}, false
		switch {
		case a.isZero() && own.isZero() && !isGiven:
		case n.f == nil:
			c.coefficients[v] = a.plus(own)
		case n.line != nil:
			c.spread(a, n.expansion)
			c.spread(own, n.row)
		default:
			multiplier := c.given[v]
			if !isGiven {
				multiplier = own.plus(a.times(c.slopes[v][uint64(a.mid)>>63]))
				multiplier.rad = 0
			}
			c.spread(multiplier, n.row)
			c.coefficients[constant] = c.coefficients[constant].plus(n.f.greatest(c.ranges[v], a, own.plus(multiplier.neg())))
		}
	}
}

// greatest holds a number that a·f(z) + b·z does not exceed on a span that is not empty.
func (f *activation) greatest(z span, a, b ball) (most ball) {
	found := false
	for k, slope := range f.slopes {
		if part := z.piece(f.kinks, k); !part.isEmpty() {
			value := part.greatest(b.plus(a.times(slope)).full(), a.times(f.intercepts[k])).upper()
			if !found || compare(value, most) > 0 {
				most, found = value, true
			}
		}
	}
	return most
}

// maximize bounds the coefficients' sum of coordinates, input by input. An input with no place left
// makes the cell empty.
func (c *cell) maximize() ball {
	sum := c.coefficients[constant]
	for i, in := range c.inputs {
		values, isForced := nothing, c.isForced(i)
		for _, level := range in.levels {
			if c.mayBeAt(level, isForced) {
				values = values.hull(around(c.coefficients[level]))
			}
		}
		slope, intercept, atNumber := c.coefficients[in.number], ball{}, c.mayBeAtNumber(i)
		for k := 0; atNumber && k <= len(in.hinges); k++ {
			if part := c.sides[i].piece(in.knots, k); !part.isEmpty() {
				values = values.hull(around(part.greatest(slope.full(), intercept)))
			}
			if k < len(in.hinges) {
				bend := c.coefficients[in.hinges[k].node].full()
				slope, intercept = slope.plus(bend), in.knots[k].greatest(bend.neg(), intercept)
			}
		}
		c.empty = c.empty || values.isEmpty()
		sum = sum.plus(values.hi)
	}
	return sum.upper()
}

// least returns a point that the objective is at least, by the ranges alone, and whether it is above it.
func (c *cell) least(objective []term) (least ball, strict bool) {
	for _, t := range objective {
		least = c.ranges[t.node].greatest(t.weight.neg(), least)
		strict = strict || t.weight.mid < 0 && c.ranges[t.node].open
	}
	return least.upper().neg(), strict
}

// bound bounds an objective from above, helped by multiples of cuts, none of which may be negative.
// If that is less than the objective has to be, the cell is empty.
func (c *cell) bound(objective, multipliers, cuts []term) {
	c.substitute(objective, multipliers)
	for _, t := range cuts {
		c.spread(t.weight, c.cuts[t.node])
	}
	most := c.maximize()
	least, strict := c.least(objective)
	c.empty = c.empty || span{least, most, strict}.isEmpty()
	switch {
	case len(objective) != 1:
	case objective[0].weight == one:
		c.narrow(objective[0].node, c.ranges[objective[0].node].upTo(most, false))
	case objective[0].weight == one.neg():
		c.narrow(objective[0].node, c.ranges[objective[0].node].from(most.neg()))
	}
}

// cut keeps the fact that the sum above an objective is at least the objective's least value.
func (c *cell) cut(objective []term) {
	c.substitute(objective, nil)
	least, _ := c.least(objective)
	c.coefficients[constant] = c.coefficients[constant].plus(least.neg())
	var cut []term
	for v, a := range c.coefficients[:len(c.nodes)] {
		if !a.isZero() && c.nodes[v].f == nil {
			cut = append(cut, term{v, a.full()})
		}
	}
	c.cuts = append(c.cuts, cut)
}
