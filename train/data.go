package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/table"
)

// encode returns the table's rows, followed by those of any validation table.
func encode[T kernel.Float](ctx context.Context, p *plan) (*learn.Data[T], error) {
	data := &learn.Data[T]{Targets: len(p.targets), Numbers: p.allNumbers()}
	for _, c := range p.categories {
		data.Levels = append(data.Levels, c.levels+1)
	}
	total := p.table.Len()
	if p.Validation != nil {
		total += p.Validation.Len()
	}
	data.Values = make([]T, total*data.Width())
	if err := encodeTable(ctx, p, data, 0, p.table, p.rows); err != nil {
		return nil, err
	}
	weigh(data, 0, p.rows, rowWeights(p.table, p.Weight), p.classWeights)
	if p.Validation == nil {
		return data, nil
	}
	rows, err := p.validationRows()
	if err != nil {
		return nil, err
	}
	if err := encodeTable(ctx, p, data, p.table.Len(), p.Validation, rows); err != nil {
		return nil, err
	}
	weigh(data, p.table.Len(), rows, rowWeights(p.Validation, p.validationWeight()), p.classWeights)
	return data, nil
}

// validationWeight is the weights' column if the validation table has it too.
func (p *plan) validationWeight() string {
	if _, err := p.Validation.Column(p.Weight); p.Weight == "" || err != nil {
		return ""
	}
	return p.Weight
}

func (p *plan) validationRows() ([]int32, error) {
	if err := p.Validation.Check(); err != nil {
		return nil, err
	}
	rows, err := usableRows(p.Validation, p.givenTargets(), p.validationWeight())
	if err == nil && len(rows) == 0 {
		err = errorf(p.Validation, "no row has a target to validate on")
	}
	return rows, err
}

// givenTargets is the targets that a row must have. An autoencoder's are filled like its inputs.
func (p *plan) givenTargets() []string {
	if p.Task == Autoencode {
		return nil
	}
	return p.targets
}

// encodeTable writes the given rows of t into data, where t's first row is the given one.
func encodeTable[T kernel.Float](ctx context.Context, p *plan, data *learn.Data[T], first int, t *table.Table, rows []int32) error {
	blank, err := p.blankModel()
	if err != nil {
		return err
	}
	truths, err := truthsOf(t, p.targets, p.schema.Classes)
	if err != nil {
		return err
	}
	matcher, columns := table.NewMatcher(blank), p.graph.Columns
	err = eachBlock(matcher, t, rows, func(some []int32, x []float64) error {
		for r, row := range some {
			targets, _, levels, numbers := data.Row(first + int(row))
			encodeInputs(&p.features, levels, numbers, x[r*len(columns):][:len(columns)])
			for i, truth := range truths {
				switch v := truth.at(row); {
				case p.Task == Classify && v < 0:
					return truth.unknownClass(t, row, p.schema.Classes)
				case p.Task == Classify:
					targets[i] = T(v)
				case math.IsNaN(v): // an autoencoder's
					targets[i] = T(p.encodeTarget(i, columns[i].Fill))
				default:
					targets[i] = T(p.encodeTarget(i, v))
				}
			}
		}
		return ctx.Err()
	})
	if _, unseen, _ := matcher.Counts(); err == nil && unseen > 0 {
		p.warn("%d rows of %s have a level that the model lacks, and count as missing there", unseen, nameOf(t))
	}
	return err
}

// encodeInputs takes a row as a model reads it to the trainer's levels and numbers.
func encodeInputs[T kernel.Float](f *features, levels, numbers []T, row []float64) {
	for i, c := range f.categories {
		if v := row[c.column]; f.graph.Columns[c.column].Flagged {
			levels[i] = T(count(!math.IsNaN(v)))
		} else {
			levels[i] = T(levelIndex(v, c.levels))
		}
	}
	ranks := numbers[len(f.numbers):]
	for i := range f.numbers {
		n := &f.numbers[i]
		v := row[n.column]
		if math.IsNaN(v) {
			v = f.graph.Columns[n.column].Fill
		}
		v = f.graph.EncodeNumber(n.column, v)
		numbers[i] = T(min(max(v, -n.limit), n.limit))
		if n.knots != nil {
			ranks[0] = T((n.rank(v) - n.centre) / n.spread)
			ranks = ranks[1:]
		}
	}
}

func nameOf(t *table.Table) string {
	if t.Name() == "" {
		return "the table"
	}
	return t.Name()
}

// blankModel has the plan's inputs and outputs, by which a table is matched and scaled, and computes nothing.
func (p *plan) blankModel() (*plica.Model, error) {
	l, err := plica.NewSparseLayer(p.width(), nil, make([]float64, max(1, len(p.schema.Outputs))))
	if err != nil {
		return nil, errorf(p.table, "the columns make too many inputs: %w", err)
	}
	net, err := plica.NewNetwork(l)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, plica.Schema{Inputs: p.schema.Inputs, Outputs: p.schema.Outputs})
}

// width is the number of the network's inputs.
func (p *plan) width() int {
	n := 0
	for _, in := range p.schema.Inputs {
		n += in.Width()
	}
	return n
}

const blockRows = 512

// eachBlock hands over the given rows a few at a time, as a model reads them.
func eachBlock(matcher *table.Matcher, t *table.Table, rows []int32, visit func(some []int32, x []float64) error) error {
	var x []float64
	for some := range slices.Chunk(rows, blockRows) {
		x = x[:0]
		for from, to := 0, 0; from < len(some); from = to {
			for to = from + 1; to < len(some) && some[to] == some[to-1]+1; {
				to++
			}
			var err error
			if x, err = matcher.AppendRows(x, t, int(some[from]), int(some[to-1])+1); err != nil {
				return err
			}
		}
		if err := visit(some, x); err != nil {
			return err
		}
	}
	return nil
}

// truth is a target's column, read as numbers or as indices into a model's classes.
type truth struct {
	*table.Column
	class []int // of each level
}

func truthsOf(t *table.Table, targets, classes []string) ([]truth, error) {
	if classes != nil {
		c, err := t.Column(targets[0])
		if err != nil {
			return nil, err
		}
		c = c.Categories()
		return []truth{{c, c.Recode(classes)}}, nil
	}
	truths := make([]truth, len(targets))
	for i, name := range targets {
		var err error
		if truths[i].Column, err = numbersIn(t, name, "target"); err != nil {
			return nil, err
		}
	}
	return truths, nil
}

// at is negative for a class that the model lacks.
func (t truth) at(row int32) float64 {
	if t.class == nil {
		return t.Values[row]
	}
	return float64(t.class[int(t.Values[row])])
}

func (t truth) unknownClass(in *table.Table, row int32, classes []string) error {
	return fmt.Errorf("%s, column %q: the class %q is not one of the model's: %s",
		in.Place(int(row)), t.Name, t.Levels[int(t.Values[row])], listOf(classes))
}
