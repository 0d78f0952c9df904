package plica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plica-nn/plica/internal/match"
)

// Alignment says how two models correspond, so that they can be compared on the same rows.
type Alignment struct {
	// First and Second answer for a table's rows as the two models do. A category that both read has the
	// same levels in both: those of the first model, and then those that only the second tells apart.
	// A number is flagged in both if either model flags it, or if their fills differ.
	First, Second *Model
	// Inputs has, for each input of Second, the input of First that it reads.
	Inputs []int
	// Outputs has, for each output of First, the output of Second that stands for the same.
	Outputs []int
	// Notes say what was assumed: that names pair by place, or under another spelling.
	Notes []string
}

// Align pairs two models' inputs, outputs, classes and levels by name, as a table's columns and cells
// find them. The second model may read fewer inputs. If a model has only default names (x0, x1, … or
// y0, y1, …) and the other has none of those, they pair by place. Any other difference is an error.
func Align(first, second *Model) (*Alignment, error) {
	const ours, theirs = "the first model", "the second model"
	if first == nil || second == nil {
		return nil, errors.New("two models are needed")
	}
	reads, has := second.inputSide(theirs), first.inputSide(ours)
	pair := match.Pair
	if reads.Unnamed && has.Unnamed {
		pair = match.InOrder
	}
	inputs, err := pair(reads, has)
	if err != nil {
		return nil, err
	}
	if first.net.Outputs() != second.net.Outputs() {
		return nil, fmt.Errorf("%s has %s and the second %d", ours, countOf(first.net.Outputs(), "output"), second.net.Outputs())
	}
	outputs, err := match.Pair(resultSides(first, ours, second, theirs))
	if err != nil {
		return nil, err
	}
	firstInputs, secondInputs := first.Schema().Inputs, second.Schema().Inputs
	for k, i := range inputs.Places {
		own, other := &firstInputs[i], &secondInputs[k]
		if (own.Levels == nil) != (other.Levels == nil) {
			return nil, fmt.Errorf("%q is a number in one model and a category in the other", own.Name)
		}
		own.Levels = match.UniteLevels(own.Levels, other.Levels)
		own.Flagged = own.Flagged || other.Flagged || own.HasFill && other.HasFill && own.Fill != other.Fill
		other.Levels, other.Flagged = own.Levels, own.Flagged
	}
	a := &Alignment{Inputs: inputs.Places, Outputs: outputs.Places}
	if a.First, err = first.encodedAs(firstInputs, ours); err != nil {
		return nil, err
	}
	if a.Second, err = second.encodedAs(secondInputs, theirs); err != nil {
		return nil, err
	}
	a.Notes = slices.Concat([]string{inputs.Note, outputs.Note, targetNote(first, second)}, a.First.notes, a.Second.notes)
	a.Notes = slices.DeleteFunc(a.Notes, func(note string) bool { return note == "" })
	return a, nil
}

// unflagged returns a model that is m wherever no number is missing.
func (m *Model) unflagged() (*Model, error) {
	return m.encodedAs(make([]Input, len(m.schema.Inputs)), "the model")
}

// encodedAs returns a model whose inputs have the flags of the given ones, and their levels if they have
// any. It reads a level as m reads a cell of that text, so one that m does not know enters as all zeros.
func (m *Model) encodedAs(inputs []Input, owner string) (*Model, error) {
	schema, changed := m.Schema(), false
	var notes []string
	var columns [][]int // for each input of m's network, the new ones that stand for it
	width := 0
	for i, want := range inputs {
		in := &schema.Inputs[i]
		own := make([][]int, in.Width())
		if want.Levels == nil || slices.Equal(want.Levels, in.Levels) {
			changed = changed || in.Flagged != want.Flagged
			in.Flagged = want.Flagged
			for k := range min(len(own), in.Width()) {
				own[k] = []int{width + k}
			}
		} else {
			places := match.Levels(in.Levels).Places(want.Levels)
			for k, place := range places {
				if place != match.None {
					own[place] = append(own[place], width+k)
				}
			}
			if readings := match.Readings(want.Levels, in.Levels, places); readings != "" {
				notes = append(notes, fmt.Sprintf("in %q, %s reads %s", in.Name, owner, readings))
			}
			in.Refused = in.refusedAmong(want.Levels)
			in.Levels, changed = want.Levels, true
		}
		columns = append(columns, own...)
		width += in.Width()
	}
	if !changed {
		return newModel(m.net, m.schema), nil
	}
	layers := m.net.Layers()
	var err error
	if layers[0], err = spreadColumns(layers[0], columns, width); err != nil {
		return nil, fmt.Errorf("%s: %w", owner, err)
	}
	result, err := operandOf[*Model](layers, schema)
	return withNotes(result, notes), err
}

// spreadColumns returns a layer of the given width in which each weight stands in the listed columns.
func spreadColumns(l Layer, columns [][]int, width int) (Layer, error) {
	lb := layerBuilder{inputs: width}
	for unit := range l.Outputs() {
		lb.unit(l.Activation(unit), l.Bias(unit))
		for input, v := range l.Row(unit) {
			for _, column := range columns[input] {
				lb.weight(column, v)
			}
		}
		if err := checkWeights(int64(len(lb.entries))); err != nil {
			return Layer{}, err
		}
	}
	return lb.build()
}
