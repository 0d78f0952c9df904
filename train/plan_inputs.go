package train

import (
	"errors"
	"fmt"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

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
		if c.Doubt != "" && (c.Levels != nil || !included[i]) {
			p.warn("the column %q is in doubt: %s", c.Name, c.Doubt)
		}
		if c.Levels != nil {
			if len(c.Levels) > mostLevels {
				return errorf(p.table, "the column %q has %d levels, more than the limit of %d", c.Name, len(c.Levels), mostLevels)
			}
			report.Role, report.Levels = RoleCategory, c.Levels
			p.schema.Inputs = append(p.schema.Inputs, plica.Input{Name: c.Name, Levels: c.Levels, Missing: c.Missing})
			p.shares = append(p.shares, levelShares(c, p.rows))
			continue
		}
		in, err := p.describeNumber(c, sample)
		if err != nil {
			return err
		}
		in.Missing = c.Missing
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
