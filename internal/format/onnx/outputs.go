package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
)

// ending is what a graph's outputs come to: scores, a link and perhaps classes.
type ending struct {
	scores  []term
	names   []string // of the scores, where each is an output of its own
	link    plica.Link
	classes []string

	multilabel bool // whether an output that only thresholds the scores was left out
}

func (m *machine) ending(results []*tensor) (*ending, error) {
	e, choice, err := m.gatherOutputs(results)
	if err != nil {
		return nil, err
	}
	if len(e.scores) == 1 {
		e.scores = []term{m.asSigmoid(e.scores[0])}
	}
	published := e.scores
	e.peelLink(choice != nil || e.classes != nil)
	if choice == nil {
		return e, nil
	}
	// Every link keeps the order of its scores, so the label may be chosen before it or after.
	if rivals := choice.group.terms; !slices.Equal(rivals, published) && !slices.Equal(rivals, e.scores) {
		return nil, nodeError{choice.origin, errors.New("it chooses the label from other scores than those that the graph puts out")}
	}
	if labels := choice.group.labels; labels != nil && e.classes != nil && !slices.Equal(labels, e.classes) {
		return nil, nodeError{choice.origin, errors.New("its labels differ from those of the probabilities")}
	}
	if e.classes == nil {
		e.classes = choice.group.classes()
	}
	return e, nil
}

// gatherOutputs joins the outputs that are numbers, and finds the one that is a label.
func (m *machine) gatherOutputs(results []*tensor) (e *ending, choice *expr, err error) {
	e = &ending{}
	for k, t := range results {
		name := m.graph.outputs[k].name
		switch {
		case t.isConstant() && len(results) > 1 && !t.dtype.isFloat(): // skl2onnx can list the classes as an output.
		case t.isConstant():
			return nil, nil, fmt.Errorf("the output %q does not depend on the input", name)
		case t.shape.rows() != m.rows:
			return nil, nil, fmt.Errorf("the output %q, of shape %v, does not have a result for each row", name, t.shape)
		case len(t.terms) == 1 && t.terms[0].is(exprArgMax) && t.terms[0].isPlain() && choice == nil:
			choice = t.terms[0].core
		case slices.ContainsFunc(results, func(other *tensor) bool { return isSoftmaxOf(other.terms, t.terms) }):
		case t.dtype.isInteger() && slices.ContainsFunc(results, func(other *tensor) bool { return areThresholdsOf(t.terms, other.terms) }):
			e.multilabel = true
		default:
			if e.names = append(e.names, name); t.classes != nil {
				e.classes = t.classes
			}
			for _, score := range t.terms {
				e.scores = append(e.scores, m.indicator(score))
			}
		}
	}
	if e.scores == nil && choice != nil {
		e.scores = choice.group.terms
	}
	if len(e.names) != len(e.scores) || len(e.names) < 2 {
		e.names = nil
	}
	if e.multilabel && len(e.classes) == len(e.scores) { // No one of these labels wins, so they are no classes.
		e.names, e.classes = slices.Clone(e.classes), nil
		for i, label := range e.names {
			e.names[i] = "p_" + label
		}
	}
	if len(e.scores) == 0 {
		return nil, nil, errors.New("the graph has no output")
	}
	return e, choice, m.spendOnTerms(len(e.scores))
}

// isSoftmaxOf reports whether the outputs are the whole softmax or log-softmax of the logits, in order.
func isSoftmaxOf(outputs, logits []term) bool {
	if len(outputs) != len(logits) || len(outputs) == 0 || !outputs[0].is(exprSoftmax) && !outputs[0].is(exprLogSoftmax) {
		return false
	}
	var checked *group
	for i, t := range outputs {
		if !t.isPlain() || !t.is(outputs[0].core.kind) || t.core.index != i {
			return false
		}
		if t.core.group != checked && !slices.Equal(t.core.group.terms, logits) {
			return false
		}
		checked = t.core.group
	}
	return true
}

// areThresholdsOf reports whether each label is a step function of its probability alone.
func areThresholdsOf(labels, probabilities []term) bool {
	return slices.EqualFunc(labels, probabilities, func(label, p term) bool {
		return label.applies(op.Heaviside) && p.applies(op.Sigmoid) && label.core.a.core == p.core
	})
}

// peelLink takes a trailing softmax, log-softmax or sigmoid off the scores.
func (e *ending) peelLink(classifier bool) {
	first, last := e.scores[0], e.scores[len(e.scores)-1]
	isSigmoid := func(t term) bool { return t.applies(op.Sigmoid) && t.isPlain() }
	switch {
	case first.core != nil && first.core.group != nil && isSoftmaxOf(e.scores, first.core.group.terms):
		if e.scores, e.link = first.core.group.terms, plica.LinkSoftmax; first.is(exprLogSoftmax) {
			e.link = plica.LinkLogSoftmax
		}
	case classifier && len(e.scores) == 2 && isSigmoid(last) && first.core == last.core && not(first).isPlain():
		// (1 − σ(z), σ(z)) is the softmax of (0, z).
		e.scores, e.link = []term{constant(0), last.core.a}, plica.LinkSoftmax
	case !slices.ContainsFunc(e.scores, func(t term) bool { return !isSigmoid(t) }):
		e.scores, e.link = slices.Clone(e.scores), plica.LinkSigmoid
		for i, t := range e.scores {
			e.scores[i] = t.core.a
		}
	}
}
