package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/option"
)

// role is what the options ask of a column.
type role uint8

const (
	anyType role = iota
	asNumbers
	asCategories
	ignored
	spare // read as anyType, but the first to go when a model takes the columns in order
)

// wantedNames returns names that the header is known to hold.
func (r *reader) wantedNames() (names []string) {
	if r.options.Model != nil {
		for _, in := range r.inputs {
			names = append(names, in.Name)
		}
	}
	return names
}

// chooseColumns settles which columns are read, and as what.
func (r *reader) chooseColumns() error {
	l, o := &r.layout, r.options
	index, roles := newNameIndex(l.names), make([]role, len(l.names))
	for column := range roles {
		if l.unused[column] {
			roles[column] = ignored
		}
	}
	for asked, names := range [][]string{asNumbers: o.Numeric, asCategories: o.Categorical, ignored: o.Ignore} {
		for _, name := range index.expand(names) {
			found := index.matches(name)
			if _, err := index.find(name); err != nil && (found == nil || role(asked) != ignored) {
				return r.explainAbsent(err)
			}
			for _, column := range found {
				if roles[column] != anyType && roles[column] != role(asked) && role(asked) != ignored {
					return fmt.Errorf("column %q cannot be both numeric and categorical", l.names[column])
				}
				roles[column] = role(asked)
			}
		}
	}
	for _, name := range index.expand(o.Keep) {
		column, err := index.find(name)
		if err != nil {
			return r.explainAbsent(err)
		}
		r.kept = append(r.kept, keptColumn{column: column})
	}
	if o.Model != nil {
		return r.chooseInputs(roles)
	}
	first := map[string]int{}
	for column, name := range l.names {
		if roles[column] == ignored {
			continue
		}
		if roles[column] == anyType && l.aside[column] {
			r.warn("left out column %d, which has no name and few cells (give it a name to keep it)", column+1)
			continue
		}
		if other, ok := first[name]; ok {
			return fmt.Errorf("columns %d and %d are both named %q; rename one, or leave both out with --ignore", other+1, column+1, name)
		}
		first[name] = column
		r.addColumn(column, name, roles[column])
	}
	if len(r.columns) == 0 {
		return errors.New("every column is ignored")
	}
	return nil
}

// imitate has the columns that a model knows read as they would be for it.
func (r *reader) imitate(schema plica.Schema) {
	names := make([]string, len(r.columns))
	for i, c := range r.columns {
		names[i] = c.name
	}
	index := match.Names(names)
	know := func(c *column, levels []string) {
		if levels != nil && c.role != asNumbers {
			c.known, c.role, c.bySpelling = levels, asCategories, true
		}
	}
	if target := index.Place(schema.Target); target != match.None {
		know(r.columns[target], schema.Classes)
	}
	// If the names are ambiguous, matching the rows says so.
	pairs, _ := match.ByName(inputSide(schema.Inputs), columnSide(names))
	for i, place := range pairs.Places {
		if place != match.None {
			in, c := schema.Inputs[i], r.columns[place]
			know(c, in.Levels)
			c.gaps = newGaps(slices.Concat(r.options.Missing, in.Missing))
		}
	}
}

func (r *reader) explainAbsent(err error) error {
	if r.layout.header == nil && !r.options.NoHeader {
		return fmt.Errorf("%w, since its first row holds numbers and not names", err)
	}
	return err
}

func (r *reader) chooseInputs(roles []role) error {
	l, named := &r.layout, r.options.Model.Named()
	if l.header == nil && named && !r.options.NoHeader {
		return option.Errorf("it has no header, and the model finds its inputs by name; " +
			"add one, or give Options.NoHeader to take the columns in order")
	}
	found, err := inputsByName(r.inputs, l.names)
	if l.header == nil || err != nil && !named {
		found, err = r.chooseInOrder(roles)
	}
	if err != nil {
		return err
	}
	for i, in := range r.inputs {
		column, want := found[i], asNumbers
		if in.Levels != nil {
			want = asCategories
		}
		if roles[column] == ignored {
			return fmt.Errorf("column %q cannot be ignored, because the model takes it", l.names[column])
		}
		c := r.addColumn(column, in.Name, want)
		c.isInput, c.known = true, in.Levels
		roles[column] = ignored
	}
	for column, asked := range roles {
		if asked == asNumbers || asked == asCategories {
			r.addColumn(column, l.names[column], asked)
		}
	}
	return nil
}

func (r *reader) chooseInOrder(roles []role) ([]int, error) {
	l, roles := &r.layout, slices.Clone(roles)
	for column := range roles {
		isKept := slices.ContainsFunc(r.kept, func(k keptColumn) bool { return k.column == column })
		if roles[column] == anyType && (isKept || l.aside[column] || column == 0 && (l.unnamed[0] || l.names[0] == "Unnamed: 0")) {
			roles[column] = spare
		}
	}
	found, err := inputsInOrder(len(r.inputs), l.names, roles)
	if err != nil || l.header == nil {
		return found, err
	}
	note, err := checkOrder(r.inputs, l.names, found)
	if err != nil {
		return nil, err
	}
	r.note("%s", note)
	return found, nil
}

func inputSide(inputs []plica.Input) match.Side {
	side := match.Side{Owner: "the model", Noun: "input"}
	for _, in := range inputs {
		side.Names = append(side.Names, in.Name)
	}
	side.Unnamed = match.Numbered("x", side.Names)
	return side
}

func columnSide(names []string) match.Side {
	return match.Side{Owner: "the table", Noun: "column", Names: names}
}

// checkOrder describes the columns that a model without names takes in order, unless a name of theirs
// shows that they were meant to be found by name, which has failed.
func checkOrder(inputs []plica.Input, names []string, found []int) (note string, err error) {
	taken := make([]string, len(found))
	for i, column := range found {
		taken[i] = names[column]
	}
	if match.ByPlace(inputSide(inputs), columnSide(taken)) {
		return "the model's inputs have no names, so it takes the columns in order: " + list(taken), nil
	}
	_, err = inputsByName(inputs, names)
	return "", option.Errorf("%w; rename them, or take them in order with Options.NoHeader and Options.TitleRows=1", err)
}

// inputsByName returns the column of each input.
func inputsByName(inputs []plica.Input, names []string) ([]int, error) {
	pairs, err := match.ByName(inputSide(inputs), columnSide(names))
	if err != nil {
		return nil, fmt.Errorf("%w; rename one of them", err)
	}
	var absent []string
	for i, column := range pairs.Places {
		if column == match.None {
			absent = append(absent, inputs[i].Name)
		}
	}
	if absent != nil {
		return nil, fmt.Errorf("there is no column %s, which the model takes; the columns are %s", list(absent), list(names))
	}
	return pairs.Places, nil
}

// inputsInOrder returns the columns that have no other role, with the spare ones if they are needed.
func inputsInOrder(inputs int, names []string, roles []role) ([]int, error) {
	var all, needed []int
	var listed []string
	for column, asked := range roles {
		if asked == anyType {
			needed = append(needed, column)
		}
		if asked == anyType || asked == spare {
			all, listed = append(all, column), append(listed, names[column])
		}
	}
	fix := ""
	switch {
	case len(needed) == inputs:
		return needed, nil
	case len(all) == inputs:
		return all, nil
	case len(all) > inputs:
		fix = "; leave the others out with --ignore"
	}
	return nil, fmt.Errorf("the model takes %s in order, but the table has %d: %s%s", count(inputs, "column"), len(all), list(listed), fix)
}
