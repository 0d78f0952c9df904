package train

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/table"
)

// encode returns the table's rows, followed by those of any validation table, and which of the
// latter are usable. A category has one level more than its column, for missing cells.
func encode[T kernel.Float](p *plan) (data *learn.Data[T], validation []int32, err error) {
	data = &learn.Data[T]{Targets: len(p.targets)}
	for _, in := range p.schema.Inputs {
		if in.Levels == nil {
			data.Numbers++
		} else {
			data.Levels = append(data.Levels, len(in.Levels)+1)
		}
	}
	total := p.table.Len()
	if p.Validation != nil {
		total += p.Validation.Len()
	}
	data.Values = make([]T, total*data.Width())
	if err := encodeTable(p, data, 0, p.table, p.rows); err != nil {
		return nil, nil, err
	}
	byClass, err := classWeights(p, data)
	if err != nil {
		return nil, nil, err
	}
	weigh(data, 0, p.table, p.rows, p.Weight, byClass)
	if p.Validation == nil {
		return data, nil, nil
	}
	if validation, err = p.validationRows(); err == nil {
		err = encodeTable(p, data, p.table.Len(), p.Validation, validation)
	}
	if err != nil {
		return nil, nil, err
	}
	weigh(data, p.table.Len(), p.Validation, validation, p.validationWeight(), byClass)
	for i := range validation {
		validation[i] += int32(p.table.Len())
	}
	return data, validation, nil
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
func encodeTable[T kernel.Float](p *plan, data *learn.Data[T], first int, t *table.Table, rows []int32) error {
	blank, err := p.blankModel()
	if err != nil {
		return err
	}
	truths, err := truthsOf(t, p.targets, p.schema.Classes)
	if err != nil {
		return err
	}
	matcher, inputs := table.NewMatcher(blank), p.schema.Inputs
	err = eachBlock(matcher, t, rows, func(some []int32, x []float64) error {
		for r, row := range some {
			targets, _, levels, numbers := data.Row(first + int(row))
			for i, v := range x[r*len(inputs):][:len(inputs)] {
				in := &inputs[i]
				if in.Levels != nil {
					levels[0], levels = T(levelIndex(v, len(in.Levels))), levels[1:]
					continue
				}
				if math.IsNaN(v) {
					v = in.Fill
				}
				numbers[0], numbers = T((v-in.Offset)*in.Scale), numbers[1:]
			}
			for i, truth := range truths {
				v := truth.at(row)
				switch {
				case p.Task != Classify:
					if math.IsNaN(v) {
						v = inputs[i].Fill
					}
					v = (v - p.schema.Outputs[i].Offset) / p.schema.Outputs[i].Scale
				case v < 0:
					return truth.unknownClass(t, row, p.schema.Classes)
				}
				targets[i] = T(v)
			}
		}
		return nil
	})
	if _, unseen, _ := matcher.Counts(); err == nil && unseen > 0 {
		p.warn("%d rows of %s have a level that the model lacks, and count as missing there", unseen, nameOf(t))
	}
	return err
}

func nameOf(t *table.Table) string {
	if t.Name() == "" {
		return "the table"
	}
	return t.Name()
}

// blankModel has the plan's inputs, by which a table's columns are matched, and computes nothing.
func (p *plan) blankModel() (*plica.Model, error) {
	l, err := plica.NewSparseLayer(p.width(), nil, []float64{0})
	if err != nil {
		return nil, errorf(p.table, "the columns make too many inputs: %w", err)
	}
	net, err := plica.NewNetwork(l)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, plica.Schema{Inputs: p.schema.Inputs})
}

// width is the number of the network's inputs.
func (p *plan) width() int {
	n := 0
	for _, in := range p.schema.Inputs {
		n += in.Width()
	}
	return n
}

// eachBlock hands over the given rows a few at a time, as a model reads them.
func eachBlock(matcher *table.Matcher, t *table.Table, rows []int32, visit func(some []int32, x []float64) error) error {
	var x []float64
	for some := range slices.Chunk(rows, 512) {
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

// classWeights returns nil for a regression.
func classWeights[T kernel.Float](p *plan, data *learn.Data[T]) ([]float64, error) {
	if p.Task != Classify {
		return nil, nil
	}
	weights := slices.Repeat([]float64{1}, len(p.schema.Classes))
	if p.Balance {
		weigh(data, 0, p.table, p.rows, p.Weight, nil)
		totals := make([]float64, len(weights))
		for _, row := range p.rows {
			class, weight, _, _ := data.Row(int(row))
			totals[int(class[0])] += float64(*weight)
		}
		for class, total := range totals {
			if total > 0 {
				weights[class] = 1 / total
			}
		}
	}
	named := table.Column{Levels: slices.Sorted(maps.Keys(p.ClassWeights))}
	for i, class := range named.Recode(p.schema.Classes) {
		name := named.Levels[i]
		if class < 0 {
			return nil, fmt.Errorf("--class-weight names %q, which is not one of the classes: %s", name, listOf(p.schema.Classes))
		}
		if weight := p.ClassWeights[name]; !(weight > 0) || math.IsInf(weight, 0) {
			return nil, fmt.Errorf("the weight of the class %q must be a positive number, not %v", name, weight)
		}
		weights[class] *= p.ClassWeights[name]
	}
	return weights, nil
}

// weigh sets the rows' weights, with a mean of 1.
func weigh[T kernel.Float](data *learn.Data[T], first int, t *table.Table, rows []int32, column string, byClass []float64) {
	var byRow []float64
	if column != "" {
		c, _ := t.Column(column) // usableRows has found it.
		byRow = c.Values
	}
	raw := func(row int32) float64 {
		weight := 1.0
		if byRow != nil {
			weight = byRow[row]
		}
		if byClass != nil {
			class, _, _, _ := data.Row(first + int(row))
			weight *= byClass[int(class[0])]
		}
		return weight
	}
	mean := 0.0
	for i, row := range rows {
		mean += (raw(row) - mean) / float64(i+1)
	}
	for _, row := range rows {
		_, weight, _, _ := data.Row(first + int(row))
		*weight = T(raw(row) / mean)
	}
}
