package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/op"
)

// ending is what a graph's outputs come to: scores, a link and perhaps classes.
type ending struct {
	scores  []term
	names   []string // of the scores, where each is an output of its own
	link    plica.Link
	classes []string
	origin  plica.Origin

	choice     *expr // the ArgMax of the output that is a label
	multilabel bool  // whether an output that only thresholds the scores was left out
}

func (m *machine) ending(names []string, results []*tensor) (*ending, error) {
	e, err := m.gatherOutputs(names, results)
	if err != nil {
		return nil, err
	}
	if len(e.scores) == 1 {
		e.scores = []term{m.asSigmoid(e.scores[0])}
	}
	published := e.scores
	e.peelLink(e.choice != nil || e.classes != nil)
	if e.choice == nil {
		return e, nil
	}
	return e, e.takeClasses(published)
}

// takeClasses makes the model a classifier that gives the graph's label.
func (e *ending) takeClasses(published []term) error {
	rivals := e.choice.group
	// Every link keeps the order of its scores, so the label may be chosen before it or after.
	if !slices.Equal(rivals.terms, published) && !slices.Equal(rivals.terms, e.scores) {
		return nodeError{e.choice.origin, errors.New("it chooses the label from other scores than the graph puts out")}
	}
	if e.classes != nil {
		if rivals.labels != nil && !slices.Equal(rivals.labels, e.classes) {
			return nodeError{e.choice.origin, errors.New("its labels differ from those of the probabilities")}
		}
		return nil
	}
	e.classes = rivals.classes()
	if e.link == plica.LinkNone && e.names == nil {
		e.names = prefixed("score_", e.classes)
	}
	return nil
}

func prefixed(prefix string, labels []string) []string {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = prefix + label
	}
	return names
}

// gatherOutputs joins the outputs that are numbers, and finds the one that is a label. The origin
// records each output that does not become outputs of the model.
func (m *machine) gatherOutputs(names []string, results []*tensor) (*ending, error) {
	e := &ending{}
	var kept, omissions []string
	for k, t := range results {
		name, omission := names[k], ""
		switch {
		case t.isConstant() && (t.number == nil || !t.dtype.isFloat() && slices.ContainsFunc(results, holdsLabels)):
			omission = "a list of labels" // skl2onnx can list the classes as an output.
		case t.isConstant() && t.dtype.isInteger() && holdsBatchSize(t):
			return nil, fmt.Errorf("the output %q holds the size of the batch", name)
		case !t.isConstant() && t.shape.rows() != m.rows:
			return nil, fmt.Errorf("the output %q, of shape %v, does not have a result for each row", name, t.shape)
		case isLabel(t) && e.choice == nil:
			e.choice, omission = t.terms[0].core, "the label of the greatest score"
		case slices.ContainsFunc(results, func(other *tensor) bool { return isSoftmaxOf(other.terms, t.terms) }):
			omission = "the logits of another output"
			e.note("the output %q is left out, as the logits of another", name)
		case t.dtype.isInteger() && slices.ContainsFunc(results, func(p *tensor) bool { return areThresholdsOf(t.terms, p.terms) }):
			e.multilabel, omission = true, "a threshold of another output"
			e.note("the output %q is left out, as a threshold of another", name)
		default:
			kept = append(kept, name)
			if err := m.addScores(e, t); err != nil {
				return nil, err
			}
		}
		if omission != "" {
			omissions = append(omissions, fmt.Sprintf("the output %q is %s", name, omission))
		}
	}
	if omissions != nil {
		e.origin.OtherOutputs = fmt.Sprintf("%s, which is none of the model's numbers%s",
			strings.Join(omissions, ", and "), m.suggestOutputs(e, kept))
	}
	if e.scores == nil && e.choice != nil {
		e.scores = e.choice.group.terms
	}
	switch {
	case len(e.scores) == 0:
		return nil, errors.New("the graph has no output that is a number")
	case !slices.ContainsFunc(e.scores, func(t term) bool { return !t.isConstant() }):
		return nil, fmt.Errorf("the output %q does not depend on the input", names[0])
	case e.multilabel && len(e.classes) == len(e.scores): // No one of these labels wins, so they are no classes.
		e.names, e.classes = prefixed("p_", e.classes), nil
	case len(kept) == len(e.scores) && len(kept) > 1:
		e.names = kept
	}
	return e, nil
}

func (e *ending) note(format string, args ...any) {
	e.origin.Notes = append(e.origin.Notes, fmt.Sprintf(format, args...))
}

func (m *machine) addScores(e *ending, t *tensor) error {
	if err := m.spendOnTerms(t.shape.count()); err != nil {
		return err
	}
	if t.classes != nil {
		e.classes = t.classes
	}
	for i := range t.shape.count() {
		e.scores = append(e.scores, m.indicator(t.at(i)))
	}
	return nil
}

// suggestOutputs says which values the user could name to get only what the model puts out.
func (m *machine) suggestOutputs(e *ending, kept []string) string {
	if kept == nil && e.choice != nil && slices.Contains(m.graph.nodes, e.choice.origin) && e.choice.origin.op == "ArgMax" {
		kept = e.choice.origin.inputs[:1]
	}
	if kept == nil {
		return ""
	}
	return fmt.Sprintf("; if you mean %s, say so with LoadOptions.Outputs", match.List(kept))
}

func isLabel(t *tensor) bool {
	return len(t.terms) == 1 && t.terms[0].is(exprArgMax) && t.terms[0].isPlain()
}

func holdsLabels(t *tensor) bool { return !t.isConstant() && !t.dtype.isFloat() }

func holdsBatchSize(t *tensor) bool {
	for i := range t.shape.count() {
		if countsRows(t.number(i)) {
			return true
		}
	}
	return false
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
	return len(labels) > 0 && slices.EqualFunc(labels, probabilities, func(label, p term) bool {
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
