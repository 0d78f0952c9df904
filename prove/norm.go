package prove

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Norm measures a change of the inputs, and the change of the outputs.
type Norm int

// The norms: Euclidean, the sum of the absolute values, and the largest of them.
const (
	Norm2 Norm = iota
	Norm1
	NormInf
)

func (n Norm) String() string {
	if n < Norm2 || n > NormInf {
		return fmt.Sprintf("Norm(%d)", int(n))
	}
	return [...]string{"2", "1", "inf"}[n]
}

// ParseNorm reads what [Norm.String] writes. Its error follows the name of an option.
func ParseNorm(text string) (Norm, error) {
	norm, known := map[string]Norm{"1": Norm1, "2": Norm2, "inf": NormInf, "∞": NormInf}[text]
	if !known {
		return norm, fmt.Errorf("must be 1, 2 or inf, not %q", text)
	}
	return norm, nil
}

// enclose holds the operator norm of every matrix within the given one.
func (n Norm) enclose(rows [][]interval.Interval) (norm interval.Interval) {
	switch {
	case len(rows[0]) == 0:
		return norm
	case n == Norm1:
		return NormInf.enclose(transpose(rows))
	case n == NormInf:
		for _, row := range rows {
			var sum interval.Interval
			for _, entry := range row {
				sum = sum.Add(entry.Abs())
			}
			norm = norm.Max(sum)
		}
		return norm
	case len(rows) == 1 || len(rows[0]) == 1:
		return frobenius(rows...)
	case len(rows) > len(rows[0]):
		rows = transpose(rows)
	}
	whole := frobenius(rows...)
	if !(whole.Hi < 0x1p400 && whole.Hi > 0x1p-400) {
		return interval.Interval{Lo: interval.DivDown(whole.Lo, interval.SqrtUp(float64(len(rows)))), Hi: whole.Hi}
	}
	// The norm moves by no more than the norm of the change, and only grows with the entries' sizes.
	middle := mapEntries(rows, func(e interval.Interval) float64 { m, _ := e.MidRad(); return m })
	change := frobenius(mapEntries(rows, func(e interval.Interval) float64 { _, r := e.MidRad(); return r })...).Hi
	norm = spectral(middle).Add(interval.Interval{Lo: -change, Hi: change}).Intersect(interval.Interval{Hi: whole.Hi})
	if change > whole.Hi/16 {
		norm.Hi = min(norm.Hi, spectral(mapEntries(rows, interval.Interval.Mag)).Hi)
	}
	return norm
}

func transpose(rows [][]interval.Interval) [][]interval.Interval {
	columns := make([][]interval.Interval, len(rows[0]))
	for j := range columns {
		columns[j] = make([]interval.Interval, len(rows))
		for i, row := range rows {
			columns[j][i] = row[j]
		}
	}
	return columns
}

func mapEntries(rows [][]interval.Interval, f func(interval.Interval) float64) [][]interval.Interval {
	mapped := make([][]interval.Interval, len(rows))
	for i, row := range rows {
		mapped[i] = make([]interval.Interval, len(row))
		for j, entry := range row {
			mapped[i][j] = interval.Point(f(entry))
		}
	}
	return mapped
}

// frobenius scales by a power of two first, so that no square overflows or vanishes.
func frobenius(rows ...[]interval.Interval) interval.Interval {
	size := 0.0
	for _, row := range rows {
		size = max(size, largest(row))
	}
	exponent := min(max(math.Ilogb(size), -1000), 1000)
	scale := math.Ldexp(1, -exponent)
	var sum interval.Interval
	for _, row := range rows {
		for _, entry := range row {
			sum = sum.Add(entry.Scale(scale).Square())
		}
	}
	return interval.Sqrt(sum).Scale(1 / scale)
}

func dot(a, b []interval.Interval) (sum interval.Interval) {
	for i := range a {
		sum = sum.Add(a[i].Mul(b[i]))
	}
	return sum
}

// spectral holds the largest singular value of a wide matrix A. An eigenvalue λ of AAᵀ in plain
// floats is only a guess: its vector gives the lower end, and a Cholesky factorisation of
// λ′·I − AAᵀ in intervals, for a λ′ just above, the upper one.
func spectral(rows [][]interval.Interval) interval.Interval {
	n := len(rows)
	gram, guess := make([][]interval.Interval, n), mat.NewSymDense(n, nil)
	for i := range rows {
		for j := range rows[:i+1] {
			gram[i] = append(gram[i], dot(rows[i], rows[j]))
			guess.SetSym(i, j, gram[i][j].Mid())
		}
	}
	norm := interval.Interval{Hi: frobenius(rows...).Hi}
	var eigen mat.EigenSym
	if !eigen.Factorize(guess, true) {
		return norm
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	vector, image := make([]interval.Interval, n), make([]interval.Interval, len(rows[0]))
	for i, row := range rows {
		vector[i] = interval.Point(vectors.At(i, n-1))
		for j, entry := range row {
			image[j] = image[j].Add(entry.Mul(vector[i]))
		}
	}
	norm.Lo = max(frobenius(image).Div(frobenius(vector)).Lo, 0)
	for margin := 0x1p-48; margin < 1; margin *= 256 {
		if above := eigen.Values(nil)[n-1] * (1 + margin); exceedsEigenvalues(above, gram) {
			norm.Hi = min(norm.Hi, interval.SqrtUp(above))
			break
		}
	}
	return norm
}

// exceedsEigenvalues reports whether value·I − G is certainly positive definite, given G's lower half.
func exceedsEigenvalues(value float64, gram [][]interval.Interval) bool {
	factor := make([][]interval.Interval, len(gram))
	for i, row := range gram {
		for j, entry := range row[:i] {
			factor[i] = append(factor[i], entry.Neg().Sub(dot(factor[i], factor[j])).Div(factor[j][j]))
		}
		pivot := row[i].Neg().Shift(value).Sub(dot(factor[i], factor[i]))
		if !(pivot.Lo > 0) {
			return false
		}
		factor[i] = append(factor[i], interval.Sqrt(pivot))
	}
	return true
}
