package train

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/activation"
	"github.com/plica-nn/plica/table"
)

// plan is what a fit makes of a table: which rows and columns it uses, and how it encodes them.
type plan struct {
	*Options
	table   *table.Table
	schema  plica.Schema
	targets []string
	rows    []int32
	// shares has, for each category, the share of the rows at each level, and last that of missing cells.
	shares   [][]float64
	constant []bool // for each number
	columns  []Column
	warnings []string
}

const (
	mostClasses      = 1000
	mostLevels       = 10_000
	mostLevelsUnless = 1000 // more are one-hot encoded only when asked for
)

func newPlan(t *table.Table, o *Options) (*plan, error) {
	if t == nil {
		return nil, errors.New("there is no table")
	}
	if err := cmp.Or(o.check(), t.Check()); err != nil {
		return nil, err
	}
	p := &plan{Options: o, table: t}
	for _, c := range t.Columns {
		p.columns = append(p.columns, Column{Name: c.Name})
	}
	for _, step := range []func() error{p.assignRoles, p.chooseRows, p.describeInputs, p.describeOutputs} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *plan) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// errorf is for what is wrong with the table as a whole.
func errorf(t *table.Table, format string, args ...any) error {
	if t.Name() == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", t.Name(), fmt.Errorf(format, args...))
}

func (p *plan) index(name string) (int, error) {
	c, err := p.table.Column(name)
	if err != nil {
		return 0, err
	}
	return slices.IndexFunc(p.columns, func(other Column) bool { return other.Name == c.Name }), nil
}

// claim gives the named columns a role, and returns their names as the table spells them.
func (p *plan) claim(role Role, names ...string) ([]string, error) {
	var spelled []string
	for _, name := range names {
		i, err := p.index(name)
		if err != nil {
			return nil, err
		}
		c := &p.columns[i]
		if c.Role != "" && (c.Role != RoleUnused || role != RoleUnused) {
			return nil, errorf(p.table, "the column %q is named twice, as %s and as %s", c.Name, c.Role, role)
		}
		c.Role, spelled = role, append(spelled, c.Name)
	}
	return spelled, nil
}

func (p *plan) assignRoles() error {
	targets := p.Targets
	if len(targets) == 0 && p.From != nil && p.Task != Autoencode {
		targets = targetsOf(p.From.Schema())
	}
	var err error
	if p.targets, err = p.claim(RoleTarget, targets...); err != nil {
		return err
	}
	if _, err = p.claim(RoleUnused, p.Ignore...); err == nil && p.Weight != "" {
		_, err = p.claim(RoleWeight, p.Weight)
	}
	if err != nil {
		return err
	}
	task := p.Task
	if task == "" {
		first, _ := p.table.Column(p.targets[0])
		task = Regress
		if first.Levels != nil || p.Optimizer.isClassic() || p.From != nil && p.From.Schema().Classes != nil {
			task = Classify
		}
	}
	if task == Classify && len(p.targets) > 1 {
		return errorf(p.table, "a classifier has one target, not %d; several targets must all be numbers", len(p.targets))
	}
	return p.settle(task)
}

func (p *plan) chooseRows() error {
	var err error
	if p.rows, err = usableRows(p.table, p.targets, p.Weight); err != nil {
		return err
	}
	// The default model has thousands of weights. One that the user chose may be an exercise.
	fewest := 4
	if p.Linear || len(p.Hidden) > 0 || p.From != nil {
		fewest = 2
	}
	if len(p.rows) < fewest {
		return errorf(p.table, "too few rows: fitting needs %d with a target, and there are %d", fewest, len(p.rows))
	}
	why := "no target"
	if p.Weight != "" {
		why += " or a weight of 0"
	}
	if left := p.table.Len() - len(p.rows); left > 0 {
		p.warn("%d of %d rows are left out, since they have %s", left, p.table.Len(), why)
	}
	return nil
}

// usableRows lists the rows that have every target, and a weight above zero.
func usableRows(t *table.Table, targets []string, weight string) ([]int32, error) {
	if t.Len() > math.MaxInt32/2 {
		return nil, errorf(t, "%d rows are more than the limit of %d", t.Len(), math.MaxInt32/2)
	}
	rows := make([]int32, t.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	for _, name := range targets {
		c, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(row int32) bool { return math.IsNaN(c.Values[row]) })
	}
	if weight == "" {
		return rows, nil
	}
	c, err := numbersIn(t, weight, "weight")
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if !(c.Values[row] >= 0) {
			return nil, fmt.Errorf("%s, column %q: a weight must not be missing or negative", t.Place(int(row)), c.Name)
		}
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return c.Values[row] == 0 }), nil
}

func numbersIn(t *table.Table, name, role string) (*table.Column, error) {
	c, err := t.Column(name)
	if err == nil && c.Levels != nil {
		return nil, errorf(t, "the %s %q must be numbers, but it holds %s", role, c.Name, listOf(c.Levels))
	}
	return c, err
}

func (p *plan) describeInputs() error {
	if p.From != nil {
		return p.inheritInputs()
	}
	included := make([]bool, len(p.columns))
	for _, name := range p.Include {
		i, err := p.index(name)
		if err != nil {
			return err
		}
		included[i] = true
	}
	sample := p.sample()
	for i := range p.columns {
		c, report := &p.table.Columns[i], &p.columns[i]
		if report.Role != "" {
			continue
		}
		report.Missing = countMissing(c, p.rows)
		if why := p.whyUnused(c, report.Missing, included[i]); why != "" {
			report.Role, report.Note = RoleUnused, why
			p.warn("the column %q is left out: %s", c.Name, why)
			continue
		}
		if c.Levels != nil {
			if len(c.Levels) > mostLevels {
				return errorf(p.table, "the column %q has %d levels, more than the limit of %d", c.Name, len(c.Levels), mostLevels)
			}
			report.Role, report.Levels = RoleCategory, c.Levels
			p.schema.Inputs, p.shares = append(p.schema.Inputs, plica.Input{Name: c.Name, Levels: c.Levels}), append(p.shares, levelShares(c, p.rows))
			continue
		}
		in, err := p.describeNumber(c, sample)
		if err != nil {
			return err
		}
		if report.Role = RoleNumber; in.Min == in.Max {
			report.Note = "constant, so it has no effect"
		}
		p.schema.Inputs, p.constant = append(p.schema.Inputs, in), append(p.constant, in.Min == in.Max)
	}
	if len(p.schema.Inputs) == 0 {
		return errors.Join(errorf(p.table, "no column is left to learn from"), asErrors(p.warnings))
	}
	return nil
}

func asErrors(lines []string) error {
	var errs []error
	for _, line := range lines {
		errs = append(errs, errors.New(line))
	}
	return errors.Join(errs...)
}

func (p *plan) whyUnused(c *table.Column, missing int, included bool) string {
	flag := "--numeric"
	if c.Levels != nil {
		flag = "--categorical"
	}
	switch remedy := fmt.Sprintf(" (%s %q keeps it)", flag, c.Name); {
	case missing == len(p.rows):
		return "it is empty"
	case p.Task == Autoencode && c.Levels != nil:
		return "an autoencoder takes only numbers"
	case included:
		return ""
	case c.Hint == table.HintID:
		return "it looks like an id" + remedy
	case c.Hint == table.HintDate:
		return "it holds dates, which help more as numbers such as the month" + remedy
	case len(c.Levels) > mostLevelsUnless:
		return fmt.Sprintf("it has %d levels", len(c.Levels)) + remedy
	}
	return ""
}

// inheritInputs keeps the encoding of the model to continue from, and widens its box to the new rows.
func (p *plan) inheritInputs() error {
	p.schema = p.From.Schema()
	for i := range p.schema.Inputs {
		in := &p.schema.Inputs[i]
		at, err := p.index(in.Name)
		if err != nil {
			if p.From.Named() {
				return err
			}
			// A model without names takes the remaining columns in order.
			if at = slices.IndexFunc(p.columns, func(c Column) bool { return c.Role == "" }); at < 0 {
				return errorf(p.table, "the model has %d inputs, but only %d columns are left for them", len(p.schema.Inputs), i)
			}
		}
		c, report := &p.table.Columns[at], &p.columns[at]
		in.Name, report.Role, report.Missing = c.Name, RoleNumber, countMissing(c, p.rows)
		if in.Levels != nil {
			report.Role, report.Levels = RoleCategory, in.Levels
		} else if s := summarize(c, p.rows); in.HasRange && s.count > 0 && c.Levels == nil {
			in.Min, in.Max = min(in.Min, s.least), max(in.Max, s.most)
		}
	}
	for i := range p.columns {
		if c := &p.columns[i]; c.Role == "" {
			if !p.From.Named() {
				return errorf(p.table, "the model takes %d unnamed inputs in order, so --ignore the column %q or another", len(p.schema.Inputs), c.Name)
			}
			c.Role, c.Note = RoleUnused, "the model does not read it"
		}
	}
	return nil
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
		switch f := activation.Func(p.OutputActivation); {
		case p.Unscaled || p.Loss == CrossEntropy || isBounded(f) && f.Kind() != activation.Clip:
		case f.Kind() == activation.Identity:
			out.Offset, out.Scale = s.centre(), s.spread()
		case f.Kind() == activation.Clip || isFlatBelow(f):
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

func isBounded(f activation.Func) bool {
	return slices.Contains([]activation.Kind{activation.Sigmoid, activation.Tanh, activation.Sin, activation.Cos, activation.Clip}, f.Kind())
}

// isFlatBelow is whether a positive factor leaves the range of f as it is.
func isFlatBelow(f activation.Func) bool {
	return slices.Contains([]activation.Kind{activation.ReLU, activation.LeakyReLU, activation.PReLU,
		activation.Softplus, activation.Exp, activation.Square}, f.Kind())
}

func (p *plan) checkTarget(c *table.Column, s summary) error {
	switch {
	case math.IsInf(s.deviation, 0) || math.IsNaN(s.deviation):
		return errorf(p.table, "the numbers in %q are too far apart to scale", c.Name)
	case p.Loss == CrossEntropy && (s.least < 0 || s.most > 1):
		return errorf(p.table, "cross-entropy needs a target from 0 to 1, or --task classify; %q runs from %v to %v", c.Name, s.least, s.most)
	case p.Task == Autoencode:
	case s.least == s.most:
		p.warn("the target %q is %v in every row", c.Name, s.least)
	case p.Loss != CrossEntropy && s.whole && s.most-s.least <= 2:
		i, _ := p.index(c.Name)
		p.columns[i].Note = "regressed as a number; --task classify would treat its values as classes"
	}
	return nil
}

func (p *plan) describeClasses() error {
	i, _ := p.index(p.targets[0])
	c := p.table.Columns[i].Categories()
	for level, share := range levelShares(c, p.rows)[:len(c.Levels)] {
		if share > 0 {
			p.schema.Classes = append(p.schema.Classes, c.Levels[level])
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

func (p *plan) checkInherited() error {
	s := &p.schema
	if p.Task == Classify {
		if s.Classes == nil {
			return errors.New("the model in --from has no classes")
		}
		s.Target = p.targets[0]
		return nil
	}
	if s.Classes != nil || len(p.targets) != len(s.Outputs) {
		return fmt.Errorf("the model in --from predicts %s, which does not suit a regression of %s", listOf(targetsOf(*s)), listOf(p.targets))
	}
	if s.Link != plica.LinkNone && s.Link != plica.LinkSigmoid || (s.Link == plica.LinkSigmoid) != (p.Loss == CrossEntropy) {
		return fmt.Errorf("the model in --from has the link %v, which does not suit the %s loss", s.Link, p.Loss)
	}
	for i, name := range p.targets {
		s.Outputs[i].Name = name
	}
	return nil
}

// targetsOf names the columns that hold what a model should predict.
func targetsOf(s plica.Schema) []string {
	if s.Classes != nil {
		return []string{s.Target}
	}
	names := make([]string, len(s.Outputs))
	for i, out := range s.Outputs {
		names[i] = out.Name
	}
	return names
}
