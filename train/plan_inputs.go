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
	sample := p.sample(p.rows)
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
			continue
		}
		in, err := p.describeNumber(c, sample)
		if err != nil {
			return err
		}
		in.Missing, in.Flagged = c.Missing, p.flags(report.Missing)
		if report.Role = RoleNumber; in.Min == in.Max && !in.Flagged {
			report.Note = "constant, so it has no effect"
		}
		p.schema.Inputs = append(p.schema.Inputs, in)
	}
	if len(p.schema.Inputs) == 0 {
		return errors.Join(errorf(p.table, "no column is left to learn from"), asErrors(p.warnings))
	}
	return nil
}

// flags is whether a number that is missing in so many rows gets an input that says when it is.
func (p *plan) flags(missing int) bool {
	const fewestRows = 5
	return missing >= fewestRows && p.Task != Autoencode && !p.Optimizer.isClassic()
}

// keeping names the option that makes a column an input, whatever it looks like.
func keeping(c *table.Column) string {
	if c.Levels != nil {
		return fmt.Sprintf("Options.Categorical=%q", c.Name)
	}
	return fmt.Sprintf("Options.Numeric=%q", c.Name)
}

func asErrors(lines []string) error {
	var errs []error
	for _, line := range lines {
		errs = append(errs, errors.New(line))
	}
	return errors.Join(errs...)
}

func (p *plan) whyUnused(c *table.Column, missing int, included bool) string {
	switch remedy := fmt.Sprintf(" (%s keeps it)", keeping(c)); {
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
	case len(c.Levels) > mostLevels:
		return fmt.Sprintf("it has %d levels, more than the limit of %d", len(c.Levels), mostLevels)
	}
	return ""
}
