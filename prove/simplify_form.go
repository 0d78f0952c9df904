package prove

import (
	"iter"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// form holds a number throughout the box as constant + Σ weight·column, where the columns are the
// values of a layer. The intervals take up all rounding.
type form struct {
	constant interval.Interval
	terms    []formTerm // in the order of their columns
}

type formTerm struct {
	column int
	weight interval.Interval
}

func column(j int) form { return form{terms: []formTerm{{j, interval.Point(1)}}} }

func (z form) enclose(columns []interval.Interval) interval.Interval {
	sum := z.constant
	for _, t := range z.terms {
		sum = sum.Add(t.weight.Mul(columns[t.column]))
	}
	return sum
}

// nearest returns a unit whose weights lie in the form's.
func (z form) nearest(f op.Func) newUnit {
	u := newUnit{f: f, bias: z.constant.Mid()}
	for _, t := range z.terms {
		if weight := t.weight.Mid(); weight != 0 {
			u.columns, u.weights = append(u.columns, t.column), append(u.weights, weight)
		}
	}
	return u
}

func (u newUnit) form() form {
	z := form{interval.Point(u.bias), make([]formTerm, len(u.columns))}
	for n, j := range u.columns {
		z.terms[n] = formTerm{j, interval.Point(u.weights[n])}
	}
	return z
}

// formAdder adds up multiples of forms, at a cost for each of their terms only.
type formAdder struct {
	constant interval.Interval
	weights  []interval.Interval // by column
	columns  []int               // those that were reached, perhaps more than once
}

func (a *formAdder) add(factor interval.Interval, z form) {
	a.constant = a.constant.Add(factor.Mul(z.constant))
	for _, t := range z.terms {
		for len(a.weights) <= t.column {
			a.weights = append(a.weights, interval.Interval{})
		}
		if a.weights[t.column].IsZero() {
			a.columns = append(a.columns, t.column)
		}
		a.weights[t.column] = a.weights[t.column].Add(factor.Mul(t.weight))
	}
}

// take returns the sum plus a bias, and starts again from zero.
func (a *formAdder) take(bias float64) form {
	sum := form{constant: a.constant.Shift(bias)}
	slices.Sort(a.columns)
	for _, j := range a.columns {
		if !a.weights[j].IsZero() {
			sum.terms, a.weights[j] = append(sum.terms, formTerm{j, a.weights[j]}), interval.Interval{}
		}
	}
	a.constant, a.columns = interval.Interval{}, a.columns[:0]
	return sum
}

type affineMap interface {
	Outputs() int
	Bias(unit int) float64
	Row(unit int) iter.Seq2[int, float64]
}

type unbiased struct{ plica.Layer }

func (unbiased) Bias(int) float64 { return 0 }

// through returns A·values + b.
func (a *formAdder) through(l affineMap, values []form) []form {
	sums := make([]form, l.Outputs())
	for i := range sums {
		for j, weight := range l.Row(i) {
			a.add(interval.Point(weight), values[j])
		}
		sums[i] = a.take(l.Bias(i))
	}
	return sums
}

// columnsOf lists in order the columns that any form reads.
func columnsOf(forms []form) (columns []int) {
	for _, z := range forms {
		for _, t := range z.terms {
			columns = append(columns, t.column)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// readersOf counts the units of a layer that read a value with any term.
func readersOf(l plica.Layer, values []form) (readers int) {
	for i := range l.Outputs() {
		for j := range l.Row(i) {
			if len(values[j].terms) > 0 {
				readers++
				break
			}
		}
	}
	return readers
}
