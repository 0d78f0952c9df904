package taylor

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Model encloses a function on a cell, wherever it is defined. With each variable scaled to run from
// −1 to 1, the function is within Err of a polynomial. It also lies in Range.
type Model struct {
	Err   float64
	Range interval.Interval

	coefficients []float64 // of the monomials up to some degree
	spread       float64   // bounds the sum of their sizes, without the constant's
}

// up turns an error bound that was itself computed in floats into a true one. It outweighs 2²²
// roundings of positive terms, and the underflow of as many products.
func up(bound float64) float64 { return bound*(1+0x1p-30) + 0x1p-1000 }

// Constant returns the model that knows only a function's range.
func (w *Work) Constant(values interval.Interval) Model {
	m := Model{Err: math.Inf(1), Range: values, coefficients: w.zeros(1)}
	if values.IsBounded() {
		m.coefficients[0], m.Err = values.MidRad()
	}
	return m
}

// Variable returns the model of variable i, which runs over a bounded side.
func (w *Work) Variable(i int, side interval.Interval) Model {
	if side.IsPoint() {
		return w.Constant(side)
	}
	m := Model{Range: side, coefficients: w.zeros(w.upTo[1])}
	m.coefficients[0], m.spread = side.MidRad()
	m.coefficients[1+i] = m.spread
	return m
}

func (m Model) norm() float64 { return math.Abs(m.coefficients[0]) + m.spread }

func (w *Work) degreeOf(m Model) int { return w.monomials[len(m.coefficients)-1].degree }

// finish makes a model of a polynomial, an error that has yet to be rounded up, and a known range.
func (w *Work) finish(coefficients []float64, err float64, values interval.Interval) Model {
	m := Model{Err: up(err), Range: values, coefficients: coefficients}
	for _, c := range coefficients[1:] {
		m.spread += math.Abs(c)
	}
	if m.spread != 0 {
		m.spread = up(m.spread)
	}
	if !(m.norm()+m.Err < math.MaxFloat64/4) {
		return w.Constant(values)
	}
	m.Range = values.Intersect(w.polynomialRange(m))
	return m
}

// Narrow returns m with the knowledge that its function lies in values.
func (m Model) Narrow(values interval.Interval) Model {
	m.Range = m.Range.Intersect(values)
	return m
}

// Combine returns bias + Σ weights[i]·terms[columns[i]]. If columns is nil, it counts from 0.
func (w *Work) Combine(bias float64, weights []float64, columns []int32, terms []Model) Model {
	sum, size := w.zeros(len(w.monomials)), 1
	sum[0] = bias
	values, err, total, count := interval.Point(bias), 0.0, math.Abs(bias), 1.0
	for i, weight := range weights {
		if columns != nil {
			i = int(columns[i])
		}
		term := &terms[i]
		if weight == 0 || term.Range.IsZero() {
			continue
		}
		for j, c := range term.coefficients {
			sum[j] += weight * c
		}
		size = max(size, len(term.coefficients))
		values = values.Add(term.Range.Scale(weight))
		err += math.Abs(weight) * term.Err
		total += math.Abs(weight) * term.norm()
		count++
	}
	w.used -= len(sum) - size
	// A sum of n products errs by at most n roundings of the sum of their sizes.
	return w.finish(sum[:size], err+count*interval.Unit*total, values)
}

// Add returns a + b.
func (w *Work) Add(a, b Model) Model { return w.Combine(0, []float64{1, 1}, nil, []Model{a, b}) }

// Sub returns a − b.
func (w *Work) Sub(a, b Model) Model { return w.Combine(0, []float64{1, -1}, nil, []Model{a, b}) }

// Affine returns slope·m + intercept.
func (w *Work) Affine(m Model, slope, intercept float64) Model {
	if slope == 1 && intercept == 0 {
		return m
	}
	return w.Combine(intercept, []float64{slope}, nil, []Model{m})
}

// Mul returns a·b.
func (w *Work) Mul(a, b Model) Model {
	product := w.zeros(w.upTo[min(w.degree, w.degreeOf(a)+w.degreeOf(b))])
	var sizesA, sizesB [MaxDegree + 1]float64
	for j, c := range b.coefficients {
		sizesB[w.monomials[j].degree] += math.Abs(c)
	}
	for i, c := range a.coefficients {
		if c == 0 {
			continue
		}
		left := &w.monomials[i]
		sizesA[left.degree] += math.Abs(c)
		for j, target := range left.products[:min(len(left.products), len(b.coefficients))] {
			product[target] += c * b.coefficients[j]
		}
	}
	dropped := 0.0
	for i := 1; i <= w.degree; i++ {
		for j := w.degree + 1 - i; j <= w.degree; j++ {
			dropped += sizesA[i] * sizesB[j]
		}
	}
	// The constant is one product. Any other coefficient is a sum of at most terms products.
	terms := float64(min(len(a.coefficients), len(b.coefficients)))
	rounding := interval.Unit * (sizesA[0]*sizesB[0] + terms*(a.spread*b.norm()+sizesA[0]*b.spread))
	return w.finish(product, dropped+rounding+a.norm()*b.Err+a.Err*b.Range.Mag(), a.Range.Mul(b.Range))
}
