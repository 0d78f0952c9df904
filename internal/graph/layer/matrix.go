package layer

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
)

// MaxWidth is the most inputs or units that a layer may have.
const MaxWidth = 1 << 20

// Matrix is an immutable outputs × inputs matrix. Its values alone decide how it is stored,
// so equal matrices are stored, saved and hashed alike.
type Matrix struct {
	rows, cols int
	values     []float64 // all entries by rows, or the stored ones if sparse
	columns    []int32   // the column of each stored entry
	starts     []int     // where each row begins in values; nil if dense
}

// Entry is one element of a matrix.
type Entry struct {
	Row, Col int
	Value    float64
}

// paysToBeSparse leaves small matrices dense, because people read those in model files.
func paysToBeSparse(rows, cols, stored int) bool {
	size := int64(rows) * int64(cols)
	return size > 64 && int64(stored)*4 <= size
}

// isStored keeps −0, so that a matrix round-trips every bit.
func isStored(v float64) bool { return math.Float64bits(v) != 0 }

func checkShape(rows, cols int) error {
	if rows < 1 || cols < 1 {
		return fmt.Errorf("A is %d × %d, but a layer needs at least one unit and one input", rows, cols)
	}
	if rows > MaxWidth || cols > MaxWidth {
		return fmt.Errorf("A is %d × %d, but a layer has at most %d units and inputs", rows, cols, MaxWidth)
	}
	return nil
}

func checkFinite(row, col int, v float64) error {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return fmt.Errorf("A[%d][%d] is %v, but weights must be finite", row, col, v) //nolint:staticcheck // A is the matrix.
	}
	return nil
}

// Dense returns the matrix with the given entries, listed by rows.
func Dense(rows, cols int, values []float64) (Matrix, error) {
	if err := checkShape(rows, cols); err != nil {
		return Matrix{}, err
	}
	if int64(len(values)) != int64(rows)*int64(cols) {
		return Matrix{}, fmt.Errorf("A is %d × %d but has %d entries", rows, cols, len(values))
	}
	stored := 0
	for k, v := range values {
		if v-v != 0 {
			return Matrix{}, checkFinite(k/cols, k%cols, v)
		}
		if isStored(v) {
			stored++
		}
	}
	if !paysToBeSparse(rows, cols, stored) {
		return Matrix{rows: rows, cols: cols, values: values}, nil
	}
	entries := make([]Entry, 0, stored)
	for k, v := range values {
		if isStored(v) {
			entries = append(entries, Entry{k / cols, k % cols, v})
		}
	}
	return Sparse(rows, cols, entries)
}

// Sparse returns the matrix that is zero but for the given entries, in any order.
func Sparse(rows, cols int, entries []Entry) (Matrix, error) {
	if err := checkShape(rows, cols); err != nil {
		return Matrix{}, err
	}
	byPlace := func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Col, b.Col)) }
	slices.SortFunc(entries, byPlace)
	for k, e := range entries {
		if e.Row < 0 || e.Row >= rows || e.Col < 0 || e.Col >= cols {
			return Matrix{}, fmt.Errorf("the entry A[%d][%d] is outside A, which is %d × %d", e.Row, e.Col, rows, cols)
		}
		if k > 0 && byPlace(entries[k-1], e) == 0 {
			return Matrix{}, fmt.Errorf("the entry A[%d][%d] is given twice", e.Row, e.Col)
		}
		if err := checkFinite(e.Row, e.Col, e.Value); err != nil {
			return Matrix{}, err
		}
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !isStored(e.Value) })
	m := Matrix{rows: rows, cols: cols}
	if !paysToBeSparse(rows, cols, len(entries)) {
		m.values = make([]float64, rows*cols)
		for _, e := range entries {
			m.values[e.Row*cols+e.Col] = e.Value
		}
		return m, nil
	}
	m.values, m.columns, m.starts = make([]float64, len(entries)), make([]int32, len(entries)), make([]int, rows+1)
	for k, e := range entries {
		m.values[k], m.columns[k] = e.Value, int32(e.Col)
		m.starts[e.Row+1]++
	}
	for i := range rows {
		m.starts[i+1] += m.starts[i]
	}
	return m, nil
}

// Rows returns the number of rows: a layer's units.
func (m Matrix) Rows() int { return m.rows }

// Cols returns the number of columns: a layer's inputs.
func (m Matrix) Cols() int { return m.cols }

// IsSparse reports whether only the non-zero entries are stored.
func (m Matrix) IsSparse() bool { return m.starts != nil }

// Stored returns row i as it is stored. For a dense matrix, columns is nil and values is the whole row.
func (m Matrix) Stored(i int) (columns []int32, values []float64) {
	if !m.IsSparse() {
		return nil, m.values[i*m.cols : (i+1)*m.cols : (i+1)*m.cols]
	}
	from, to := m.starts[i], m.starts[i+1]
	return m.columns[from:to:to], m.values[from:to:to]
}

// Row yields the columns and values of the non-zero entries in row i, from left to right.
func (m Matrix) Row(i int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		columns, values := m.Stored(i)
		for j, v := range values {
			if columns != nil {
				j = int(columns[j])
			}
			if v != 0 && !yield(j, v) {
				return
			}
		}
	}
}

// At returns the entry in row i and column j.
func (m Matrix) At(i, j int) float64 {
	columns, values := m.Stored(i)
	if !m.IsSparse() {
		return values[j]
	}
	if k, found := slices.BinarySearch(columns, int32(j)); found {
		return values[k]
	}
	return 0
}

// Values returns all rows × cols entries by rows: a view if m is dense, and a new slice if not.
func (m Matrix) Values() []float64 {
	if !m.IsSparse() {
		return m.values
	}
	all := make([]float64, m.rows*m.cols)
	for i := range m.rows {
		columns, values := m.Stored(i)
		for k, j := range columns {
			all[i*m.cols+int(j)] = values[k]
		}
	}
	return all
}

// NonZeros counts the entries that are not zero.
func (m Matrix) NonZeros() int { return countNonZeros(m.values) }

func countNonZeros(values []float64) int {
	n := 0
	for _, v := range values {
		if v != 0 {
			n++
		}
	}
	return n
}
