package relax

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// role is what a node is to the relaxation.
type role uint8

const (
	constant role = iota // on the whole domain
	straight             // a feature that is affine in one input
	bent                 // a feature that is a piecewise linear activation of such a one
	relaxed              // a unit
	unread               // a node that only went into a number's fill
)

// form describes a node over the whole domain.
type form struct {
	role  role
	input int // of a feature
	// ends holds a straight feature's value, or a bent one's argument, at the input's lower end, at
	// its upper end, and where it is missing.
	ends     [3]interval.Interval
	argument interval.Interval // of a unit

	// The node's value lies within radius of centre.
	centre, radius float64
	// drift is how far the value can be from the one that the network's matrices give it.
	drift float64

	level, column int // of a unit
}

func (f *form) setValue(value interval.Interval) { f.centre, f.radius = value.MidRad() }

func (f *form) setConstant(value interval.Interval) {
	*f = form{role: constant}
	f.setValue(value)
	f.drift = f.radius
}

func (f *form) setStraight(input int, ends [3]interval.Interval) {
	*f = form{role: straight, input: input, ends: ends, argument: hullOf(ends)}
	f.setValue(f.argument)
	for _, end := range ends {
		f.drift = max(f.drift, end.Width())
	}
}

func hullOf(ends [3]interval.Interval) interval.Interval { return ends[0].Hull(ends[1]).Hull(ends[2]) }

// classify gives each node its form. Known, if it is set, holds the arguments by node.
func (n *Network) classify(known []interval.Interval) {
	n.forms = make([]form, len(n.nodes))
	for i, lo := range n.Domain.Lo {
		ends := [3]interval.Interval{interval.Point(lo), interval.Point(n.Domain.Hi[i]), interval.Point(lo)}
		if ends[0] == ends[1] {
			n.forms[i].setConstant(ends[0])
		} else {
			n.forms[i].setStraight(i, ends)
		}
	}
	n.fuseFills()
	for v := len(n.Domain.Lo); v < len(n.nodes); v++ {
		given := n.forms[v].role != constant
		if given || v < n.Graph.Nodes() && n.classifyFeature(v) {
			continue
		}
		f, node := &n.forms[v], &n.nodes[v]
		f.argument, _, _ = n.enclose(v)
		if known != nil {
			f.argument = f.argument.Intersect(known[v])
		}
		value := node.F.Enclose(f.argument)
		if value.IsPoint() && node.F != (op.Func{}) {
			argument := f.argument
			f.setConstant(value)
			f.argument = argument
			continue
		}
		f.role, f.level = relaxed, 1
		f.setValue(value)
		for _, source := range node.Sources {
			f.level = max(f.level, n.forms[source].level+1)
		}
	}
}

// classifyFeature sets the form of a node that is a constant or a feature, and reports whether it is.
func (n *Network) classifyFeature(v int) bool {
	node, f := &n.nodes[v], &n.forms[v]
	input := -1
	for _, source := range node.Sources {
		switch s := &n.forms[source]; {
		case s.role == constant:
		case s.role == straight && (input < 0 || input == s.input):
			input = s.input
		default:
			return false
		}
	}
	pieces := node.F.Pieces()
	if input >= 0 && (pieces == nil || n.Features != nil && !n.Features[v]) {
		return false
	}
	var ends [3]interval.Interval
	for k := range ends {
		ends[k] = interval.Point(node.Bias)
		for i, source := range node.Sources {
			s := &n.forms[source]
			value := s.ends[k]
			if s.role == constant {
				value = interval.Around(s.centre, s.radius)
			}
			ends[k] = ends[k].Add(value.Scale(node.Weights[i]))
		}
	}
	whole := hullOf(ends)
	switch {
	case input < 0:
		f.setConstant(node.F.Enclose(whole))
	case n.choices[input] >= 0 || isOnOnePiece(pieces, whole): // A level has only its two ends.
		for k, end := range ends {
			ends[k] = node.F.Enclose(end)
		}
		f.setStraight(input, ends)
	default:
		*f = form{role: bent, input: input, ends: ends}
		f.setValue(node.F.Enclose(whole))
	}
	f.argument = whole
	return true
}

func isOnOnePiece(pieces []op.Piece, z interval.Interval) bool {
	for _, piece := range pieces {
		if piece.From <= z.Lo && z.Hi <= piece.To {
			return true
		}
	}
	return false
}

// enclose holds a node's argument, by interval arithmetic. It also returns the sum of its terms'
// magnitudes, and what its sources' drifts add up to.
func (n *Network) enclose(v int) (argument interval.Interval, size, drift float64) {
	node := &n.nodes[v]
	centre, radius, size := node.Bias, 0.0, math.Abs(node.Bias)
	for i, source := range node.Sources {
		s, w := &n.forms[source], node.Weights[i]
		centre += w * s.centre
		size += math.Abs(w * s.centre)
		radius += math.Abs(w) * s.radius
		drift += math.Abs(w) * s.drift
	}
	size += radius
	if !(size < lp.MaxSize) {
		n.tooLarge = true
		return interval.Entire(), size, drift
	}
	gamma := float64(len(node.Sources)+2) * lp.Roundoff
	return interval.Around(centre, radius+gamma*size+lp.Underflow), size, drift*(1+gamma) + lp.Underflow
}

// fuseFills finds the numbers that may be missing. Such a one is wired as
//
//	fill + relu(x − fill − reach·flag) − relu(fill − x − reach·flag),
//
// which is x without the flag and fill with it. If nothing else reads x, the two make one input.
func (n *Network) fuseFills() {
	readers := make([]int, len(n.nodes))
	for _, node := range n.nodes {
		for _, source := range node.Sources {
			readers[source]++
		}
	}
	for _, v := range n.outputs {
		readers[v]++
	}
	for v, node := range n.nodes {
		x, flag, found := n.matchFill(node)
		if !found || readers[x] != 2 || readers[node.Sources[0]] != 1 || readers[node.Sources[1]] != 1 {
			continue
		}
		ends := n.forms[x].ends
		ends[2] = interval.Point(node.Bias)
		n.forms[v].setStraight(x, ends)
		n.forms[flag].setStraight(x, [3]interval.Interval{2: interval.Point(1)})
		n.forms[node.Sources[0]].role, n.forms[node.Sources[1]].role = unread, unread
		n.flags[x] = flag
	}
}

func (n *Network) matchFill(node bound.Node) (x, flag int, found bool) {
	if node.F != (op.Func{}) || len(node.Sources) != 2 || node.Weights[0] != 1 || node.Weights[1] != -1 {
		return 0, 0, false
	}
	above, below := n.nodes[node.Sources[0]], n.nodes[node.Sources[1]]
	if len(above.Sources) != 2 || int(above.Sources[1]) >= len(n.Domain.Lo) {
		return 0, 0, false
	}
	x, flag = int(above.Sources[0]), int(above.Sources[1])
	if n.choices[x] >= 0 || n.choices[flag] < 0 || n.forms[x].role != straight || n.forms[flag].input != flag {
		return 0, 0, false
	}
	choice := n.Domain.Choices[n.choices[flag]]
	reach := hullOf(n.forms[x].ends).Shift(-node.Bias).Mag()
	isHinge := func(hinge bound.Node, sign float64) bool {
		return hinge.F == op.ReLU.Func() && hinge.Bias == -sign*node.Bias && len(hinge.Sources) == 2 &&
			int(hinge.Sources[0]) == x && hinge.Weights[0] == sign &&
			int(hinge.Sources[1]) == flag && hinge.Weights[1] <= -reach
	}
	return x, flag, choice.Optional && choice.To == choice.From+1 && isHinge(above, 1) && isHinge(below, -1)
}
