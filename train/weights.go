package train

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/table"
)

// weighClasses leaves the classes' weights nil if they are all alike. The least of them is 1.
func (p *plan) weighClasses() error {
	if !p.Balance && len(p.ClassWeights) == 0 {
		return nil
	}
	weights, err := p.balancingWeights()
	if err != nil {
		return err
	}
	named := table.Column{Levels: slices.Sorted(maps.Keys(p.ClassWeights))}
	for i, class := range named.Recode(p.schema.Classes) {
		name := named.Levels[i]
		if class < 0 {
			return option.Errorf("Options.ClassWeights names %q, which is not one of the classes: %s",
				name, listOf(p.schema.Classes))
		}
		if weight := p.ClassWeights[name]; !(weight > 0) || math.IsInf(weight, 0) {
			return fmt.Errorf("the weight of the class %q must be a positive number, not %v", name, weight)
		}
		weights[class] *= p.ClassWeights[name]
	}
	least := slices.Min(weights)
	if least == slices.Max(weights) {
		return nil
	}
	for class := range weights {
		weights[class] /= least
	}
	p.classWeights = weights
	if !p.Optimizer.isClassic() {
		p.warn("the class weights multiply the odds (%s), so the probabilities are not how often the classes occur",
			p.spellClassWeights())
	}
	return nil
}

// balancingWeights are all 1 unless the classes are to have the same total.
func (p *plan) balancingWeights() ([]float64, error) {
	weights := slices.Repeat([]float64{1}, len(p.schema.Classes))
	truths, err := truthsOf(p.table, p.targets, p.schema.Classes)
	if err != nil || !p.Balance {
		return weights, err
	}
	totals, weightOf, all := make([]float64, len(weights)), rowWeights(p.table, p.Weight), 0.0
	for _, row := range p.rows {
		class := int(truths[0].at(row))
		if class < 0 {
			return nil, truths[0].unknownClass(p.table, row, p.schema.Classes)
		}
		totals[class] += weightOf(row)
		all += weightOf(row)
	}
	for class, total := range totals {
		if total > 0 {
			weights[class] = all / total
		}
	}
	return weights, nil
}

func (p *plan) spellClassWeights() string {
	var spelled []string
	for class, weight := range p.classWeights {
		if weight != 1 {
			spelled = append(spelled, fmt.Sprintf("%q by %.3g", p.schema.Classes[class], weight))
		}
	}
	return listOf(spelled)
}

func rowWeights(t *table.Table, column string) func(row int32) float64 {
	if column == "" {
		return func(int32) float64 { return 1 }
	}
	c, _ := t.Column(column) // usableRows has found it.
	return func(row int32) float64 { return c.Values[row] }
}

// weigh sets the rows' weights, with a mean of 1.
func weigh[T kernel.Float](data *learn.Data[T], first int, rows []int32, byRow func(int32) float64, byClass []float64) {
	raw := func(row int32) float64 {
		if byClass == nil {
			return byRow(row)
		}
		class, _, _, _ := data.Row(first + int(row))
		return byRow(row) * byClass[int(class[0])]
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
