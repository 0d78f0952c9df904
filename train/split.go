package train

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/table"
)

// Split is the kind of rows that a score is about.
type Split string

// The splits.
const (
	ShuffledRows Split = "shuffled"   // drawn at random from among the others
	LaterRows    Split = "later"      // after all the others
	WholeGroups  Split = "groups"     // of other runs, sites or people
	Validation   Split = "validation" // of [Options.Validation]
)

// splitting is how new rows are expected to stand to the table's.
type splitting struct {
	kind Split
	// by is the column of times or labels. Without one only the rows' order suggests a log, which
	// leaves it open whether new rows come later or lie among these.
	by    *table.Column
	times []float64 // of each row of the table, or nil if they are in order
}

var timeName = regexp.MustCompile(`(?i)^(t|time|seconds|elapsed([ _.-]?time)?)([ _.-]?[(\[]?(s|ms|sec|min|h)[)\]]?)?$`)

// chooseSplit runs before the inputs are chosen, since a label or a time is none.
func (p *plan) chooseSplit() error {
	p.split = splitting{kind: ShuffledRows}
	if p.Time != "" {
		if err := p.splitByStated(LaterRows, RoleTime, p.Time); err != nil {
			return err
		}
	}
	if p.Group != "" {
		if err := p.splitByStated(WholeGroups, RoleGroup, p.Group); err != nil {
			return err
		}
	}
	switch {
	case p.Validation != nil:
		p.split = splitting{kind: Validation}
	case p.split.by == nil && !p.Shuffle && p.Task != Autoencode && len(p.rows) >= fewestToHoldOut:
		p.noticeSplit()
	}
	return nil
}

func (p *plan) splitByStated(kind Split, role Role, name string) error {
	names, err := p.claim(role, name)
	if err != nil {
		return err
	}
	c, _ := p.table.Column(names[0])
	if p.isInherited(c) {
		return errorf(p.table, "the model in Options.From reads %q, so that cannot be the %s column", c.Name, role)
	}
	p.split = splitting{kind: kind, by: c}
	if _, groups, _ := sequence(p.rows).groups(c); groups < 2 {
		return errorf(p.table, "the %s column %q is the same in every row, so nothing can be held out by it", role, c.Name)
	}
	if kind == WholeGroups {
		return nil
	}
	p.split.times = timesOf(c)
	if p.split.times == nil {
		return errorf(p.table, "Options.Time needs numbers, or dates that read one way only, such as 2024-03-31 14:00; %q holds %s",
			c.Name, listOf(c.Levels))
	}
	return nil
}

func (p *plan) isInherited(c *table.Column) bool {
	if p.From == nil {
		return false
	}
	var names []string
	for _, in := range p.From.Schema().Inputs {
		names = append(names, in.Name)
	}
	return match.Names(names).Place(c.Name) >= 0
}

// noticeSplit looks for a label, then for times, and then for a log in the rows' own order.
func (p *plan) noticeSplit() {
	var targets, inputs, free []*table.Column
	for i, column := range p.columns {
		c := &p.table.Columns[i]
		switch {
		case column.Role == RoleTarget && p.Task == Classify:
			targets = append(targets, c.Categories())
		case column.Role == RoleTarget:
			targets = append(targets, c)
		case column.Role == "" && c.Hint == table.HintNone:
			inputs = append(inputs, c)
		}
		if column.Role == "" && p.mayLabel(c) {
			free = append(free, c)
		}
	}
	if len(inputs) == 1 { // Without it there would be nothing to learn from.
		free = slices.DeleteFunc(free, func(c *table.Column) bool { return c == inputs[0] })
	}
	rows := sequence(p.rows)
	isLog := rows.isLog(targets, inputs)
	for _, c := range free {
		if rows.areLabelledBy(c, inputs, isLog) {
			p.splitByNoticed(splitting{kind: WholeGroups, by: c}, RoleGroup)
			return
		}
	}
	for _, c := range free {
		if split, ok := rows.timedBy(c, targets, isLog); ok {
			p.splitByNoticed(split, RoleTime)
			return
		}
	}
	if isLog {
		p.split.kind = LaterRows
	}
}

// mayLabel is false of a column that the user, or the model to go on from, wants as an input.
func (p *plan) mayLabel(c *table.Column) bool {
	isIncluded := slices.ContainsFunc(p.Include, func(name string) bool {
		named, _ := p.table.Column(name)
		return named == c
	})
	return !isIncluded && (p.From == nil || p.From.Named() && !p.isInherited(c))
}

func (p *plan) splitByNoticed(split splitting, role Role) {
	p.split = split
	i, _ := p.index(split.by.Name)
	p.columns[i].Role = role
	if split.by.Hint == table.HintNone {
		p.warn("the column %q is no input, since new rows will not have its values (%s keeps it)", split.by.Name, keeping(split.by))
	}
}

// timedBy is whether a column holds the times of rows whose neighbours in time are alike.
func (s sequence) timedBy(c *table.Column, targets []*table.Column, isLog bool) (splitting, bool) {
	split := splitting{kind: LaterRows, by: c}
	if c.Hint != table.HintDate {
		split.times = c.Values
		isClock := isLog && c.Levels == nil && timeName.MatchString(c.Name) && isMonotone(c.Values)
		return split, isClock && 2*countDistinct(c.Values) > len(s)
	}
	split.times = timesOf(c)
	_, dates, stretches := s.groups(c)
	if dates < usualShare || split.times == nil && (stretches > dates || !isLog) {
		return split, false
	}
	return split, split.inOrder(s).hasMemory(targets)
}

// inOrder sorts rows by their times. Those that have none come first.
func (s splitting) inOrder(rows []int32) sequence {
	if s.times == nil {
		return rows
	}
	sorted := slices.Clone(rows)
	slices.SortStableFunc(sorted, func(a, b int32) int { return cmp.Compare(s.times[a], s.times[b]) })
	return sorted
}
