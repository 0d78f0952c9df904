package plica

import (
	"fmt"
	"slices"
	"strconv"
)

func defaultOutputName(i int) string { return "y" + strconv.Itoa(i) }

func (m *Model) inputNames() []string {
	names := make([]string, len(m.schema.Inputs))
	for i, in := range m.schema.Inputs {
		names[i] = in.Name
	}
	return names
}

func (m *Model) outputNames() []string {
	names := make([]string, len(m.schema.Outputs))
	for i, out := range m.schema.Outputs {
		names[i] = out.Name
	}
	return names
}

func (m *Model) namesOutputs() bool {
	for i, out := range m.schema.Outputs {
		if out.Name != defaultOutputName(i) {
			return true
		}
	}
	return false
}

// alignNames returns, for each wanted name, its place among as many offered ones: by name if they
// are the same names, and otherwise in order. Where those two readings conflict, it refuses.
func alignNames(wanted, offered []string) ([]int, error) {
	places := make(map[string]int, len(offered))
	for i, name := range offered {
		places[name] = i
	}
	var order []int
	moved := ""
	for i, name := range wanted {
		if place, found := places[name]; found {
			if order = append(order, place); place != i {
				moved = name
			}
		}
	}
	switch {
	case len(order) == len(wanted):
		return order, nil
	case moved != "":
		return nil, fmt.Errorf("both have %q but in different places, and their other names differ", moved)
	}
	return countFrom(0, len(wanted)), nil
}

// columnNamer names the columns that several operands put side by side.
type columnNamer struct {
	fallback func(i int) string // the name of an unnamed column
	names    []string           // "" where a column is unnamed
	owners   []int
}

// add takes the next column, which had the given name and index in its operand.
func (c *columnNamer) add(name string, index, owner int) {
	if name == c.fallback(index) {
		name = ""
	}
	c.names, c.owners = append(c.names, name), append(c.owners, owner)
}

// distinct numbers the unnamed columns anew, and adds its operand's number to a name that repeats.
func (c *columnNamer) distinct() []string {
	uses := make(map[string]int)
	for _, name := range c.names {
		uses[name]++
	}
	names := slices.Clone(c.names)
	for i, name := range c.names {
		switch {
		case name == "":
			name = c.fallback(i)
		case uses[name] > 1:
			name += "_" + strconv.Itoa(c.owners[i]+1)
		default:
			continue
		}
		for uses[name] > 0 {
			name += "_"
		}
		names[i], uses[name] = name, 1
	}
	return names
}
