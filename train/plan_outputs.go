package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/table"
)

// chooseTask classifies text, and a target of only 0 and 1. Several of those each get a probability.
func (p *plan) chooseTask() Task {
	first, _ := p.table.Column(p.targets[0])
	if first.Levels != nil || p.Optimizer.isClassic() || p.From != nil && p.From.Schema().Classes != nil {
		return Classify
	}
	asksForNumbers := p.From != nil || p.Loss != "" || p.HuberDelta != 0 || p.OutputActivation != (plica.Activation{}) ||
		p.Optimizer == LeastSquares || p.Optimizer == LevenbergMarquardt
	if asksForNumbers || slices.ContainsFunc(p.targets, func(name string) bool { return !p.isZeroOrOne(name) }) {
		return Regress
	}
	if len(p.targets) > 1 {
		p.Loss = CrossEntropy
		return Regress
	}
	return Classify
}

// isZeroOrOne is true of a column that has both numbers and no other.
func (p *plan) isZeroOrOne(name string) bool {
	c, _ := p.table.Column(name)
	isOther := func(v float64) bool { return v != 0 && v != 1 && !math.IsNaN(v) }
	return c.Levels == nil && !slices.ContainsFunc(c.Values, isOther) &&
		slices.Contains(c.Values, 0) && slices.Contains(c.Values, 1)
}

func (p *plan) describeOutputs() error {
	if p.Task == Autoencode {
		for _, in := range p.schema.Inputs {
			p.targets = append(p.targets, in.Name)
		}
	}
	switch {
	case p.From != nil:
		return p.checkInherited()
	case p.Task == Classify:
		return p.describeClasses()
	}
	for _, name := range p.targets {
		c, err := numbersIn(p.table, name, "target")
		if err != nil {
			return err
		}
		s := summarize(c, p.rows)
		if err := p.checkTarget(c, s); err != nil {
			return err
		}
		out := plica.Output{Name: c.Name, Scale: 1}
		switch f := op.Func(p.OutputActivation); {
		case p.Unscaled || p.Loss == CrossEntropy:
		case f.Kind() == op.Identity:
			out.Offset, out.Scale = s.centre(), s.spread()
		case f.Kind() == op.Clip || f.ScalesFreely():
			// A power of two keeps the ends of a clip exact.
			out.Scale = math.Exp2(math.Round(math.Log2(cmp.Or(math.Hypot(s.mean, s.deviation), 1))))
		}
		p.schema.Outputs = append(p.schema.Outputs, out)
	}
	if p.Loss == CrossEntropy {
		p.schema.Link = plica.LinkSigmoid
	}
	return nil
}

func (p *plan) checkTarget(c *table.Column, s summary) error {
	switch {
	case math.IsInf(s.deviation, 0) || math.IsNaN(s.deviation):
		return errorf(p.table, "the numbers in %q are too far apart to scale", c.Name)
	case p.Loss == CrossEntropy && (s.least < 0 || s.most > 1):
		return errorf(p.table, "cross-entropy needs a target from 0 to 1, or Options.Task=classify; %q runs from %v to %v", c.Name, s.least, s.most)
	case p.Task == Autoencode:
	case s.least == s.most:
		p.warn("the target %q is %v in every row", c.Name, s.least)
	case p.Loss != CrossEntropy && s.whole && s.most-s.least <= 2:
		i, _ := p.index(c.Name)
		p.columns[i].Note = "regressed as a number; Options.Task=classify would treat its values as classes"
	}
	return nil
}

func (p *plan) describeClasses() error {
	i, _ := p.index(p.targets[0])
	if target := &p.table.Columns[i]; target.Levels != nil && target.Doubt != "" {
		return errorf(p.table, "the classes of %q are in doubt: %s", target.Name, target.Doubt)
	}
	c := p.table.Columns[i].Categories()
	for level, share := range levelShares(c, p.rows)[:len(c.Levels)] {
		if share > 0 {
			p.schema.Classes = append(p.schema.Classes, c.Levels[level])
		}
		if share > 0 && p.usesRecipe() { // Towards the classes' own shares, so that a rare one is not overrated.
			p.smoothing = append(p.smoothing, smoothing*share)
		}
	}
	p.schema.Target, p.schema.Link, p.columns[i].Levels = c.Name, plica.LinkSoftmax, p.schema.Classes
	switch n := len(p.schema.Classes); {
	case n < 2:
		return errorf(p.table, "the target %q has one class, %q, so there is nothing to tell apart", c.Name, p.schema.Classes[0])
	case n > mostClasses || len(p.rows) >= 20 && 10*n > 9*len(p.rows):
		return errorf(p.table, "the target %q has %d classes in %d rows (%s); a classifier needs several rows of each, and at most %d classes",
			c.Name, n, len(p.rows), listOf(p.schema.Classes), mostClasses)
	case p.Optimizer.isClassic() && n != 2:
		return errorf(p.table, "one neuron tells two classes apart, but %q has %d: %s", c.Name, n, listOf(p.schema.Classes))
	case p.Optimizer.isClassic():
		p.schema.Link = plica.LinkNone
	}
	return nil
}
