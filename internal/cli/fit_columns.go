package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/train"
)

// printColumns says what became of each column, or of those that matter most if the lines are too few.
func (a *app) printColumns(r *train.Result, lines int) {
	inputs, shares := map[string]plica.Input{}, map[string]float64{}
	for _, in := range r.Model.Schema().Inputs {
		inputs[in.Name] = in
	}
	for _, c := range r.Importance {
		shares[c.Column] = c.Share
	}
	rows := [][]string{{"column", "use", "importance", ""}}
	columns := slices.DeleteFunc(slices.Clone(r.Columns), func(c train.Column) bool { return isWarnedOf(r, c) })
	shown := columnsToShow(columns, shares, lines-len(rows))
	for _, c := range shown {
		weight := ""
		if share, ok := shares[c.Name]; ok {
			weight = fmt.Sprintf("%.0f%%", 100*share)
		}
		rows = append(rows, []string{c.Name, string(c.Role), weight, columnDetails(c, inputs[c.Name])})
	}
	for i := 0; i < len(rows) && r.Importance == nil; i++ {
		rows[i] = slices.Delete(rows[i], 2, 3)
	}
	a.printTable(rows)
	if len(shown) < len(columns) {
		a.printf("--json has the other %d columns.\n", len(columns)-len(shown))
	}
}

// isWarnedOf is whether a warning has already said that a column is left out, and why.
func isWarnedOf(r *train.Result, c train.Column) bool {
	return c.Role == train.RoleUnused && slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.HasSuffix(w, c.Note) })
}

// columnsToShow leaves one of its lines for the count of the others.
func columnsToShow(columns []train.Column, shares map[string]float64, lines int) []train.Column {
	const fewestLines = 6
	lines = max(lines, fewestLines)
	if len(columns) <= lines {
		return columns
	}
	claim := func(c train.Column) float64 {
		switch c.Role {
		case train.RoleNumber, train.RoleCategory:
			return shares[c.Name]
		case train.RoleUnused:
			return -1
		}
		return 2
	}
	ranked := slices.Clone(columns)
	slices.SortStableFunc(ranked, func(x, y train.Column) int { return cmp.Compare(claim(y), claim(x)) })
	return ranked[:lines-1]
}

func columnDetails(c train.Column, in plica.Input) string {
	var details []string
	if in.HasRange {
		details = append(details, fmt.Sprintf("%.6g to %.6g", in.Min, in.Max))
	}
	if len(c.Levels) > 0 {
		details = append(details, firstOf(c.Levels))
	}
	switch {
	case c.Missing == 0:
	case c.Role == train.RoleCategory || in.Flagged:
		details = append(details, fmt.Sprintf("%d missing", c.Missing))
	case c.Role == train.RoleNumber:
		details = append(details, fmt.Sprintf("%d missing, filled with %.6g", c.Missing, in.Fill))
	}
	if c.Note != "" {
		details = append(details, wording.WithFlags(c.Note))
	}
	return strings.Join(details, "; ")
}

// firstOf lists as many levels as fit a line.
func firstOf(levels []string) string {
	const mostShown, mostBytes = 8, 56
	shown := min(len(levels), mostShown)
	for shown > 1 && len(strings.Join(levels[:shown], ", ")) > mostBytes {
		shown--
	}
	if shown == len(levels) {
		return strings.Join(levels, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(levels[:shown], ", "), len(levels)-shown)
}
