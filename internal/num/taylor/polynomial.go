package taylor

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// parabola returns the coefficients of t and t² for one variable.
func (w *Work) parabola(m Model, v int) (a, b float64) {
	if len(m.coefficients) > w.upTo[1] {
		b = m.coefficients[w.squares[v]]
	}
	return m.coefficients[1+v], b
}

// summit returns where a·t + b·t² is greatest for t from −1 to 1, and its value there.
func summit(a, b float64) (t, value float64) {
	if math.Abs(a) < -2*b {
		t = a / (-2 * b)
		return t, a * t / 2
	}
	return math.Copysign(1, a), math.Abs(a) + b
}

// isCoupled reports whether a monomial of degree 2 or more is outside the variables' parabolas.
func (mono *monomial) isCoupled() bool { return mono.degree > 2 || !mono.even }

// polynomialRange bounds each variable's parabola exactly, and each other monomial by itself.
func (w *Work) polynomialRange(m Model) interval.Interval {
	var above, below float64
	if len(m.coefficients) > 1 {
		for v := range w.vars {
			a, b := w.parabola(m, v)
			_, top := summit(a, b)
			_, bottom := summit(-a, -b)
			above, below = above+top, below+bottom
		}
		for i := w.upTo[1]; i < len(m.coefficients); i++ {
			switch mono, c := &w.monomials[i], m.coefficients[i]; {
			case !mono.even:
				above, below = above+math.Abs(c), below+math.Abs(c)
			case mono.isCoupled():
				above, below = above+max(c, 0), below+max(-c, 0)
			}
		}
	}
	// Each term met at most two roundings before it was added, and is at most its coefficients' size.
	slack := up(m.Err + float64(len(m.coefficients)+2)*interval.Unit*m.spread)
	return interval.Interval{Lo: -interval.AddUp(below, slack), Hi: interval.AddUp(above, slack)}.Shift(m.coefficients[0])
}

// Peak sets t to a point at which the polynomial is near its greatest, and estimates it there.
func (w *Work) Peak(m Model, t []float64) float64 {
	clear(t)
	if len(m.coefficients) > 1 {
		for v := range t {
			t[v], _ = summit(w.parabola(m, v))
		}
	}
	return w.Estimate(m, t)
}

// Estimate returns the polynomial at t in plain floats.
func (w *Work) Estimate(m Model, t []float64) float64 {
	powers := w.zeros(len(m.coefficients))
	powers[0] = 1
	sum := m.coefficients[0]
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[w.monomials[i].rest] * t[w.monomials[i].last]
		sum += m.coefficients[i] * powers[i]
	}
	return sum
}

// Bend estimates the largest second derivative of a polynomial in one variable.
func (m Model) Bend() float64 {
	bend := 0.0
	for k, c := range m.coefficients {
		bend += float64(k*(k-1)) * math.Abs(c)
	}
	return bend
}

// BlameCoupling adds to Blame the terms for which m's range is overestimated.
func (w *Work) BlameCoupling(m Model) {
	for i := w.upTo[1]; i < len(m.coefficients); i++ {
		if mono := &w.monomials[i]; mono.isCoupled() {
			share := math.Abs(m.coefficients[i]) / float64(mono.degree)
			for v, power := range mono.powers {
				w.Blame[v] += share * float64(power)
			}
		}
	}
}

// blame shares a remainder among the variables on which its argument depends.
func (w *Work) blame(argument Model, remainder float64) {
	if argument.spread == 0 {
		return
	}
	for v := range w.Blame {
		a, b := w.parabola(argument, v)
		w.Blame[v] += remainder * (math.Abs(a) + math.Abs(b)) / argument.spread
	}
}
