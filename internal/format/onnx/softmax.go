package onnx

import (
	"slices"

	"github.com/plica-nn/plica/internal/op"
)

// This file holds what it takes to recognise a softmax that is spelled out.

// exponentsOf returns the z for which total is Σ exp(z[j]), or nil.
func exponentsOf(total term) *group {
	if !total.is(exprDot) || !total.isPlain() || total.core.factor != 1 || !total.core.group.summed {
		return nil
	}
	parts := total.core.group
	if parts.exponents == nil {
		scores := &group{terms: make([]term, len(parts.terms))}
		for j, t := range parts.terms {
			if !t.applies(op.Exp) || !t.isPlain() {
				return nil
			}
			scores.terms[j] = t.core.a
		}
		parts.exponents = scores
	}
	return parts.exponents
}

// find returns a place at which the group has the term, or −1.
func (g *group) find(t term) int {
	if g.places == nil {
		g.places = make(map[term]int, len(g.terms))
		for j, own := range g.terms {
			g.places[own] = j + 1
		}
	}
	return g.places[t] - 1
}

// unshifted leaves out a term that was added to every score, such as the largest negated. A softmax is the same without it.
func (g *group) unshifted() *group {
	if g.bare != nil {
		return g.bare
	}
	first := g.terms[0]
	if g.bare = g; slices.ContainsFunc(g.terms, func(t term) bool { return !t.is(exprSum) || !t.isPlain() || t.core.b != first.core.b }) {
		return g
	}
	g.bare = &group{terms: make([]term, len(g.terms))}
	for j, t := range g.terms {
		g.bare.terms[j] = t.core.a
	}
	return g.bare
}

// asSigmoid writes one entry of a softmax of two as the sigmoid that it is, and leaves any other term alone.
func (g *algebra) asSigmoid(t term) term {
	if !t.is(exprSoftmax) || len(t.core.group.terms) != 2 {
		return t
	}
	scores, i := t.core.group.terms, t.core.index
	return g.applyFunc(op.Sigmoid.Func(), g.subtract(scores[i], scores[1-i])).times(t.scale).plus(t.shift())
}
