package taylor

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Apply returns f(m).
func (w *Work) Apply(f Function, m Model) Model {
	switch {
	case f.pieces != nil:
		return w.applyPieces(f, m)
	case m.spread == 0 || !m.Range.Contains(m.coefficients[0]):
		return w.Constant(f.Enclose(m.Range))
	}
	centre := m.coefficients[0]
	// The series is taken in v = (m − centre)/unit, whose size is from ½ to 1, so that its powers
	// neither overflow nor underflow.
	_, exponent := math.Frexp(up(m.spread + m.Err))
	unit := math.Ldexp(1, exponent)
	reach := interval.DivUp(m.Range.Shift(-centre).Mag(), unit)
	over := f.expand(m.Range, w.degree+2)
	values := over[0]
	over.Stretch(interval.Point(unit), w.degree+2)

	// Taylor's theorem holds for each order, with that order's coefficient taken over the whole range.
	order, remainder, power := 0, math.Inf(1), 1.0
	for k := range w.degree + 2 {
		doubt := over[k].Width() / 2
		if k > w.degree {
			doubt = over[k].Mag()
		}
		if doubt*power < remainder {
			order, remainder = k, doubt*power
		}
		power *= reach
	}
	w.blame(m, remainder)
	if order == 0 {
		return w.Constant(values)
	}
	terms := f.expand(interval.Point(centre), order)
	terms.Stretch(interval.Point(unit), order)
	terms[order] = over[order]

	var coefficients [MaxDegree + 2]float64
	err := 0.0
	power = 1
	for k, term := range terms[:order+1] {
		doubt := term.Mag()
		if k <= w.degree {
			coefficients[k], doubt = term.MidRad()
		}
		err, power = err+interval.MulUp(doubt, power), interval.MulUp(power, reach)
	}
	v := Model{Err: up(m.Err / unit), Range: interval.Around(0, reach), coefficients: w.zeros(len(m.coefficients)), spread: up(m.spread / unit)}
	for i := 1; i < len(v.coefficients); i++ {
		v.coefficients[i] = m.coefficients[i] / unit
	}
	polynomial := w.horner
	if w.degreeOf(v) == 1 {
		polynomial = w.ridge
	}
	sum, sumErr := polynomial(coefficients[:min(order, w.degree)+1], v)
	return w.finish(sum, err+sumErr, values)
}

// horner returns Σ c[k]·vᵏ and a bound on its error.
func (w *Work) horner(c []float64, v Model) ([]float64, float64) {
	sum := w.Constant(interval.Point(c[len(c)-1]))
	for k := len(c) - 2; k >= 0; k-- {
		sum = w.Affine(w.Mul(sum, v), 1, c[k])
	}
	return sum.coefficients, sum.Err
}

// ridge is horner for a linear v with no constant, whose powers the multinomial theorem gives at once.
func (w *Work) ridge(c []float64, v Model) ([]float64, float64) {
	sum := w.zeros(w.upTo[len(c)-1])
	sum[0] = 1
	for i := 1; i < len(sum); i++ {
		mono := &w.monomials[i]
		sum[i] = sum[mono.rest] * v.coefficients[1+mono.last]
	}
	for i := range sum {
		mono := &w.monomials[i]
		sum[i] = sum[i] * mono.ways * c[mono.degree]
	}
	// A term of degree k met k + 1 roundings, and the error of v moves vᵏ by at most its slope.
	err, size, power := 0.0, v.spread+v.Err, 1.0
	for k := 1; k < len(c); k++ {
		err += math.Abs(c[k]) * power * (float64(k)*v.Err + float64(k+1)*interval.Unit*size)
		power *= size
	}
	return sum, err
}

// applyPieces is exact on one piece. Across pieces it takes the chord, and the rest as error.
func (w *Work) applyPieces(f Function, m Model) Model {
	z := m.Range
	values := f.Enclose(z)
	if m.spread == 0 || values.IsPoint() || !z.IsBounded() {
		return w.Constant(values)
	}
	slope := (f.Enclose(interval.Point(z.Hi)).Mid() - f.Enclose(interval.Point(z.Lo)).Mid()) / (z.Hi - z.Lo)
	if slope-slope != 0 {
		return w.Constant(values)
	}
	rest := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for _, piece := range f.pieces {
		part := z.Intersect(interval.Interval{Lo: piece.From, Hi: piece.To})
		switch {
		case part == z && piece.Slope != 0:
			return w.Affine(m, piece.Slope, piece.Intercept)
		case part.Lo <= part.Hi:
			rest = rest.Hull(part.Mul(interval.Point(piece.Slope).Shift(-slope)).Shift(piece.Intercept))
		}
	}
	w.blame(m, min(rest.Width(), values.Width())/2)
	if rest.Width() >= values.Width() {
		return w.Constant(values)
	}
	return w.Combine(0, []float64{slope, 1}, nil, []Model{m, w.Constant(rest)}).Narrow(values)
}

// Max returns the greater of a and b.
func (w *Work) Max(a, b Model) Model {
	excess := w.Sub(b, a)
	switch {
	case excess.Range.Hi <= 0:
		return a
	case excess.Range.Lo >= 0:
		return b
	}
	return w.Add(a, w.Apply(relu, excess)).Narrow(a.Range.Max(b.Range))
}

// Min returns the lesser of a and b.
func (w *Work) Min(a, b Model) Model {
	return w.Affine(w.Max(w.Affine(a, -1, 0), w.Affine(b, -1, 0)), -1, 0)
}
