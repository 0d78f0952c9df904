package layer

import (
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/plica-nn/plica/internal/op"
)

// Layer maps x to ρ(Ax + b), where each unit has its own ρ.
type Layer struct {
	a    Matrix
	b    []float64
	runs []Run
}

// Run is the units From to To−1, which share an activation.
type Run struct {
	From, To int
	Func     op.Func
}

// New returns a layer with no activation (affine), one for all units, or one for each unit.
func New(a Matrix, b []float64, funcs ...op.Func) (Layer, error) {
	if err := checkShape(a.rows, a.cols); err != nil {
		return Layer{}, err
	}
	if len(b) != a.rows {
		return Layer{}, fmt.Errorf("A is %d × %d (outputs × inputs), so b needs %d entries, not %d", a.rows, a.cols, a.rows, len(b))
	}
	for i, v := range b {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return Layer{}, fmt.Errorf("b[%d] is %v, but weights must be finite", i, v)
		}
	}
	var runs []Run
	switch len(funcs) {
	case 0:
		runs = []Run{{To: a.rows}}
	case 1:
		runs = []Run{{To: a.rows, Func: funcs[0]}}
	case a.rows:
		for i, f := range funcs {
			if i == 0 || f != funcs[i-1] {
				runs = append(runs, Run{From: i, Func: f})
			}
			runs[len(runs)-1].To = i + 1
		}
	default:
		return Layer{}, fmt.Errorf("%d activations for %d units: give one, or one for each unit", len(funcs), a.rows)
	}
	return Layer{a, b, runs}, nil
}

// FromDense is New for a matrix given by rows, with len(b) rows.
func FromDense(inputs int, a, b []float64, funcs ...op.Func) (Layer, error) {
	m, err := Dense(len(b), inputs, a)
	if err != nil {
		return Layer{}, err
	}
	return New(m, b, funcs...)
}

// FromEntries is New for a matrix given by its non-zero entries, with len(b) rows.
func FromEntries(inputs int, entries []Entry, b []float64, funcs ...op.Func) (Layer, error) {
	m, err := Sparse(len(b), inputs, entries)
	if err != nil {
		return Layer{}, err
	}
	return New(m, b, funcs...)
}

// Diagonal returns the layer that maps each x[i] to f(x[i]·factors[i] + terms[i]). Nil factors are 1,
// and nil terms 0. The width must be that of an existing layer, and the numbers finite.
func Diagonal(width int, factors, terms []float64, f op.Func) Layer {
	entries := make([]Entry, width)
	for i := range entries {
		entries[i] = Entry{Row: i, Col: i, Value: 1}
		if factors != nil {
			entries[i].Value = factors[i]
		}
	}
	b := make([]float64, width)
	copy(b, terms)
	l, _ := FromEntries(width, entries, b, f) // Only a bad width or number fails.
	return l
}

// A returns the matrix.
func (l Layer) A() Matrix { return l.a }

// B returns the biases.
func (l Layer) B() []float64 { return l.b }

// Runs returns the longest runs of units that share an activation, in order.
func (l Layer) Runs() []Run { return l.runs }

// Func returns the activation of unit i.
func (l Layer) Func(i int) op.Func {
	return l.runs[sort.Search(len(l.runs), func(k int) bool { return l.runs[k].To > i })].Func
}

// Funcs returns a new slice with the activation of each unit.
func (l Layer) Funcs() []op.Func {
	funcs := make([]op.Func, len(l.b))
	for _, run := range l.runs {
		for i := run.From; i < run.To; i++ {
			funcs[i] = run.Func
		}
	}
	return funcs
}

// All reports whether every unit's activation is of the given kind.
func (l Layer) All(kind op.Kind) bool {
	for _, run := range l.runs {
		if run.Func.Kind() != kind {
			return false
		}
	}
	return true
}

// Describe counts the units by activation, as in "34 relu, 2 identity". Units of one family whose
// parameters differ count under the family's name.
func (l Layer) Describe() string {
	var kinds []op.Kind
	counts, spellings := map[op.Kind]int{}, map[op.Kind]string{}
	for _, run := range l.runs {
		kind, spelling := run.Func.Kind(), run.Func.String()
		if counts[kind] == 0 {
			kinds = append(kinds, kind)
		} else if spellings[kind] != spelling {
			spelling = kind.String()
		}
		counts[kind], spellings[kind] = counts[kind]+run.To-run.From, spelling
	}
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		parts[i] = fmt.Sprint(counts[kind], " ", spellings[kind])
	}
	return strings.Join(parts, ", ")
}

// Affine returns the layer with its activations taken off.
func (l Layer) Affine() Layer { return Layer{l.a, l.b, []Run{{To: len(l.b)}}} }

// NonZeros counts the non-zero entries of A and b.
func (l Layer) NonZeros() int { return l.a.NonZeros() + countNonZeros(l.b) }

// Preactivate sets z to Ax + b. It is the reference that the kernels are tested against.
func (l Layer) Preactivate(z, x []float64) {
	for i, sum := range l.b {
		for j, v := range l.a.Row(i) {
			sum += float64(v * x[j]) // The conversion keeps arm64 from fusing, so all machines agree.
		}
		z[i] = sum
	}
}

// Activate sets y to ρ(z). The two may be the same slice.
func (l Layer) Activate(y, z []float64) {
	for _, run := range l.runs {
		for i := run.From; i < run.To; i++ {
			y[i] = run.Func.Value(z[i])
		}
	}
}
