package check

// This file proves requirements from the signs and sizes of the weights. That takes no steps from a
// certificate, only one pass forward and one backward.

import (
	"fmt"
	"math/big"
	"slices"
)

// Requirement is about one output on every row. Its Kind is "increasing", "decreasing" or "slope" with one
// input, "convex" or "concave" with any, or "range". A slope's size is at most Max.
type Requirement struct {
	Kind   string   `json:"kind"`
	Output int      `json:"output"`
	Inputs []int    `json:"inputs,omitempty"`
	Min    *float64 `json:"min,omitempty"`
	Max    *float64 `json:"max,omitempty"`
}

func (q *question) checkRequirements(requirements []Requirement) error {
	c := newCell(q.network, q.sides, q.allowed, nil)
	if slices.ContainsFunc(c.nodes, func(n node) bool { return n.f != nil && n.f.jumps }) {
		return fmt.Errorf("%w: the model may jump", ErrNotProved)
	}
	for _, r := range requirements {
		var names []string
		for _, i := range r.Inputs {
			if i < 0 || i >= len(q.inputs) || q.model.Inputs[i].Levels != nil {
				return errMisfit
			}
			names = append(names, q.model.Inputs[i].Name)
		}
		if r.Output < 0 || r.Output >= len(q.outputs) {
			return errMisfit
		}
		words, holds := q.meets(c, r, names)
		if q.say("%q %s", q.model.Outputs[r.Output].Name, words); !holds {
			return fmt.Errorf("%w: the weights do not show that %s", ErrNotProved, q.words[len(q.words)-1])
		}
	}
	q.say("for every row of finite float64 numbers, levels and missing values")
	return nil
}

func (q *question) meets(c *cell, r Requirement, names []string) (words string, holds bool) {
	output, linked := q.outputs[r.Output], q.model.Link != "none"
	switch {
	case r.Kind == "range":
		values := c.value(output)
		if linked {
			values = span{hi: one}
		}
		holds, words = q.model.Link != "log_softmax", "is a number"
		if r.Min != nil {
			holds, words = holds && compare(values.lo, fromFloat(*r.Min)) >= 0, fmt.Sprint(words, " from ", *r.Min)
		}
		if r.Max != nil {
			holds, words = holds && compare(values.hi, fromFloat(*r.Max)) <= 0, fmt.Sprint(words, " up to ", *r.Max)
		}
		return words, holds
	case r.Kind == "convex" || r.Kind == "concave":
		b := c.bends(r.Inputs)[output]
		return fmt.Sprintf("is %s in %q", r.Kind, names), !linked && (r.Kind == "convex" && !b.down || r.Kind == "concave" && !b.up)
	case len(names) != 1:
	case r.Kind == "increasing":
		return fmt.Sprintf("never falls as %q rises", names[0]), q.slope(c, r.Output, r.Inputs[0]).lo.mid >= 0
	case r.Kind == "decreasing":
		return fmt.Sprintf("never rises as %q rises", names[0]), q.slope(c, r.Output, r.Inputs[0]).hi.mid <= 0
	case r.Kind == "slope" && r.Max != nil:
		s := q.slope(c, r.Output, r.Inputs[0])
		return fmt.Sprintf("changes by at most %v for each unit of %q", *r.Max, names[0]), compare(higher(s.hi, s.lo.neg()), fromFloat(*r.Max)) <= 0
	}
	return fmt.Sprintf("meets a requirement of the kind %.40q", r.Kind), false
}

// slope holds an output's slope by one input. A probability's is at most a quarter of a mean of those of
// its score's leads over the rivals, with the same sign. Its logarithm's lacks the quarter.
func (q *question) slope(c *cell, output, input int) span {
	link, slopes, gain := q.model.Link, span{}, fromFloat(0.25)
	switch link {
	case "none":
		return c.pullBack(q.row(lead(output, -1)), input)
	case "sigmoid":
		return slopes.hull(c.pullBack(q.row(lead(output, -1)), input).image(gain, ball{}))
	case "log_softmax":
		gain = one
	}
	for rival := range q.outputs {
		slopes = slopes.hull(c.pullBack(q.row(lead(output, rival)), input).image(gain, ball{}))
	}
	return slopes
}

func (z span) plus(w span) span {
	return span{lo: z.lo.plus(w.lo).lower(), hi: z.hi.plus(w.hi).upper()}
}

func (z span) times(w span) span { return z.image(w.lo, ball{}).hull(z.image(w.hi, ball{})) }

// slopesOn holds the slope of each chord of a continuous function on a span.
func (f *activation) slopesOn(z span) span {
	slopes := nothing
	z.open = compare(z.lo, z.hi) < 0 // A piece that starts at the very end has no chord.
	for k, slope := range f.slopes {
		if !z.piece(f.kinks, k).isEmpty() {
			slopes = slopes.hull(around(slope))
		}
	}
	return slopes
}

// pullBack is backpropagation in spans. The input's features are summed between each two of its knots,
// since ramps that lie side by side never rise together.
func (c *cell) pullBack(row []term, input int) span {
	factors := make([]span, len(c.nodes))
	add := func(factor span, row []term) {
		for _, t := range row {
			factors[t.node] = factors[t.node].plus(factor.image(t.weight, ball{}))
		}
	}
	add(around(one), row)
	var features []int
	for v, n := range slices.Backward(c.nodes) {
		if n.line == nil && n.f != nil {
			add(factors[v].times(n.f.slopesOn(c.ranges[v])), n.row)
		} else if n.line != nil && n.line.input == input {
			features = append(features, v)
		}
	}
	slopes, hinges := nothing, c.inputs[input].hinges
	for k := 0; k <= len(hinges); k++ {
		x := new(big.Rat) // is no knot, unless the next one equals it
		switch {
		case k > 0 && k < len(hinges):
			x = over(plus(hinges[k-1].knot, hinges[k].knot), big.NewRat(2, 1))
		case k > 0:
			x = minus(hinges[k-1].knot, minusOne)
		case k < len(hinges):
			x = plus(hinges[k].knot, minusOne)
		}
		if k < len(hinges) && x.Cmp(hinges[k].knot) == 0 {
			continue
		}
		var sum span
		for _, v := range features {
			l, f := c.nodes[v].line, c.nodes[v].f
			slope := l.slope
			if f != nil {
				slope = times(slope, f.slopes[f.pieceAt(plus(times(l.slope, x), l.offset))].rat())
			}
			sum = sum.plus(factors[v].image(fromRat(slope), ball{}))
		}
		slopes = slopes.hull(sum)
	}
	return slopes
}

// bend says whether a value varies as some inputs move together, and which ways it may curve.
type bend struct{ varies, up, down bool }

func (b bend) plus(c bend, factor span) bend {
	keeps, flips := factor.hi.mid > 0, factor.lo.mid < 0
	return bend{b.varies || c.varies, b.up || keeps && c.up || flips && c.down, b.down || keeps && c.down || flips && c.up}
}

// bends applies (f∘z)″ = f′·z″ + f″·z′² to each node.
func (c *cell) bends(inputs []int) []bend {
	bends := make([]bend, len(c.nodes))
	for _, i := range inputs {
		bends[c.inputs[i].number].varies = true
	}
	for v, n := range c.nodes {
		var z bend
		for _, t := range n.row {
			z = z.plus(bends[t.node], around(t.weight))
		}
		if !z.varies {
			continue
		}
		bends[v] = bend{}.plus(z, n.f.slopesOn(c.ranges[v]))
		for k, kink := range n.f.kinks {
			if compare(c.ranges[v].lo, kink.lo) < 0 && compare(kink.lo, c.ranges[v].hi) < 0 {
				turn := compare(n.f.slopes[k+1], n.f.slopes[k])
				bends[v].up, bends[v].down = bends[v].up || turn > 0, bends[v].down || turn < 0
			}
		}
	}
	return bends
}
