package region

import (
	"math"
	"slices"
)

// cone is where some linear forms are at least 0. There are no more of them than coordinates.
type cone struct {
	width      int
	rows, errs []float64 // each row has a 1-norm of at most about 1, and a bound on that of its error

	columns            []int // as many as there are rows, on which those are independent
	work, sum, weights []float64
}

func (c *cone) reset(width int) { c.width, c.rows, c.errs = width, c.rows[:0], c.errs[:0] }

func (c *cone) size() int { return len(c.errs) }

// add takes a row times sign. What a short row lacks is zero.
func (c *cone) add(row []float64, sign, err float64) {
	for _, v := range row[:min(len(row), c.width)] {
		c.rows = append(c.rows, sign*v)
	}
	c.rows = append(c.rows, make([]float64, max(0, c.width-len(row)))...)
	c.errs = append(c.errs, err)
}

// excludes reports whether a form times sign is provably nowhere positive on the cone. The caller
// must know that the true form is a combination of the true rows, if those are independent. It is
// then enough to look at the chosen columns, where the rows are a square matrix W.
//
// Let m be the largest entry of Wx at a point x of the cone, and R a rough inverse of W. If
// ‖I − RW‖∞ ≤ ½, then ‖x‖∞ ≤ 2‖R‖∞·m. If also the form plus Σ λᵢWᵢ has a 1-norm of at most ε, then
// the form is at most (2‖R‖∞·ε − min λ)·m.
func (c *cone) excludes(form []float64, sign, size, err float64) bool {
	n := c.size()
	c.invert()
	c.sum, c.weights = zeros(c.sum, n), zeros(c.weights, n)
	rounding, norm := float64(n+2)*roundoff, 0.0
	for r, column := range c.columns {
		inverse := c.workRow(r)[c.width:]
		clear(c.sum)
		c.sum[r] = -1
		if !(c.addRows(inverse, rounding) <= 0.5/slack) {
			return false
		}
		norm = max(norm, oneNorm(inverse))
		for i, entry := range inverse {
			c.weights[i] -= sign * form[column] * entry
		}
	}
	for r, column := range c.columns {
		c.sum[r] = sign * form[column]
	}
	residual := c.addRows(c.weights, rounding) + err + rounding*size + tiny
	return slices.Min(c.weights) > 2*slack*norm*residual
}

// addRows adds multiples of the rows to c.sum, and bounds the 1-norm that the true rows would give it.
func (c *cone) addRows(weights []float64, rounding float64) (bound float64) {
	for i, weight := range weights {
		row := c.rows[i*c.width:][:c.width]
		for r, column := range c.columns {
			c.sum[r] += weight * row[column]
		}
		bound += math.Abs(weight) * (c.errs[i] + rounding)
	}
	return bound + oneNorm(c.sum)
}

// invert chooses the columns, and leaves a rough inverse at the ends of the work rows. If the rows
// are dependent, it leaves nonsense, which excludes notices.
func (c *cone) invert() {
	n := c.size()
	c.work, c.columns = zeros(c.work, n*(c.width+n)), c.columns[:0]
	for r := range n {
		copy(c.workRow(r), c.rows[r*c.width:][:c.width])
		c.workRow(r)[c.width+r] = 1
	}
	for k := range n {
		pivot, column := c.workRow(k), 0
		for j, v := range pivot[:c.width] {
			if math.Abs(v) > math.Abs(pivot[column]) {
				column = j
			}
		}
		c.columns = append(c.columns, column)
		scale := 1 / pivot[column]
		for j := range pivot {
			pivot[j] *= scale
		}
		for r := range n {
			if row := c.workRow(r)[:len(pivot)]; r != k {
				factor := row[column]
				for j, v := range pivot {
					row[j] -= factor * v
				}
			}
		}
	}
}

func (c *cone) workRow(r int) []float64 { return c.work[r*(c.width+c.size()):][:c.width+c.size()] }

func zeros(storage []float64, n int) []float64 { return append(storage[:0], make([]float64, n)...) }

func oneNorm(values []float64) (sum float64) {
	for _, v := range values {
		sum += math.Abs(v)
	}
	return sum
}
