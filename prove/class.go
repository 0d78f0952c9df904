package prove

import (
	"context"
	"errors"
	"fmt"

	"github.com/plica-nn/plica"
)

// Class proves or refutes that a classifier gives one answer on all of a box, as [ClassOf] reads
// answers. A small box around a row checks that row's robustness.
func Class(ctx context.Context, model *plica.Model, box plica.Box, class int, options *Options) (*VerifyResult, error) {
	return classWithin(ctx, model, box, nil, class, options)
}

// classWithin is Class on the part of a box that is in a ball, if there is one.
func classWithin(ctx context.Context, model *plica.Model, box plica.Box, around *ball, class int, options *Options) (*VerifyResult, error) {
	p, err := newPlan(classCommand, model, box, options)
	if err != nil {
		return nil, err
	}
	s, logits := p.newSpace(), model.Logits()
	w := s.wire(logits)
	p.certifier.claimClass(w, class)
	scores := w.scores
	if len(scores) == 1 {
		if !isProbability(model) {
			return nil, errNoClassifier
		}
		scores = []int{w.Sum(0), scores[0]}
	}
	if class < 0 || class >= len(scores) {
		return nil, fmt.Errorf("there is no class %d: the model has %d", class, len(scores))
	}
	p.question["class"] = class
	p.seekCounterexample(model, func(_, outputs []float64) bool {
		if len(outputs) == 1 {
			return winner([]float64{0.5, outputs[0]}) != class
		}
		return winner(outputs) != class
	})
	var leads []int
	var goals []goal
	for rival, score := range scores {
		if rival != class {
			goals = append(goals, goal{outputs: []int{len(leads)}, strict: []bool{rival > class}, sign: 1})
			leads = append(leads, w.Sum(0, times(1, score), times(-1, scores[class])))
		}
	}
	if around != nil {
		s.setBall(around)
		if !suitsBall(s, w.Graph(leads...)) {
			s.addBallWall(w.Builder)
		}
	}
	p.addValues(s.graph(w.Builder, leads...), s, goals...)
	f, err := p.run(ctx)
	if err != nil {
		return nil, err
	}
	return f.verifyResult(), nil
}

var errNoClassifier = errors.New("the model is no classifier: it has one output, which is no probability")

// ClassOf returns a classifier's answer for a row, in plain float64: the place of its greatest
// output, and the first of them in a tie. A single sigmoid output answers 1 above ½, and otherwise 0.
func ClassOf(model *plica.Model, row []float64) (int, error) {
	logits := model.Logits()
	scores, err := logits.Predict(row)
	switch {
	case err != nil:
		return 0, err
	case len(scores) > 1:
		return winner(scores), nil
	case !isProbability(model):
		return 0, errNoClassifier
	}
	return winner([]float64{0, scores[0]}), nil
}

func winner(scores []float64) int { return max(plica.Winner(scores), 0) }

// isProbability reports whether a model's one output comes from a sigmoid.
func isProbability(model *plica.Model) bool {
	link := model.Schema().Link
	return link == plica.LinkSigmoid || link == plica.LinkNone && model.Logits() != model
}
