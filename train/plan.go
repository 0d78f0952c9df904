package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/table"
)

// plan is what a fit makes of a table: which rows and columns it uses, and how it encodes them.
type plan struct {
	*Options
	table   *table.Table
	schema  plica.Schema
	targets []string
	rows    []int32
	split   splitting
	features
	requirements

	layerFuncs   []op.Func
	logs         []logScale // nil, or one for each output
	holdsLogs    bool       // whether a clip comes before each exp
	smoothing    []float64  // of a classifier's targets
	classWeights []float64  // nil if they are alike

	dataHash string
	columns  []Column
	warnings []string
}

const (
	mostClasses = 1000
	mostLevels  = 10_000
)

func newPlan(ctx context.Context, t *table.Table, o *Options) (*plan, error) {
	if t == nil {
		return nil, errors.New("there is no table")
	}
	if err := cmp.Or(o.check(), t.Check()); err != nil {
		return nil, err
	}
	o.includeRequired()
	p := &plan{Options: o, table: t}
	for _, c := range t.Columns {
		p.columns = append(p.columns, Column{Name: c.Name})
	}
	steps := []func() error{
		p.unlimitFrom, p.assignRoles, p.chooseRows, p.chooseSplit, p.describeInputs, p.describeOutputs,
		p.chooseDemands, p.chooseLogScales, p.chooseActivations, p.weighClasses, p.hashData,
	}
	for _, step := range steps {
		if err := cmp.Or(step(), ctx.Err()); err != nil {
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
		return option.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", t.Name(), option.Errorf(format, args...))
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
		targets = p.From.Schema().Targets()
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
		task = p.chooseTask()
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
		what := "a target"
		if p.Weight != "" {
			what += " and a weight above zero"
		}
		return errorf(p.table, "too few rows: fitting needs %d with %s, and there are %d", fewest, what, len(p.rows))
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
	rows := allRows(t.Len())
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

func allRows(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func numbersIn(t *table.Table, name, role string) (*table.Column, error) {
	c, err := t.Column(name)
	if err == nil && c.Levels != nil {
		return nil, errorf(t, "the %s %q must be numbers, but it holds %s", role, c.Name, listOf(c.Levels))
	}
	return c, err
}
