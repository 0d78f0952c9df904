package plica

import (
	"fmt"
	"iter"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
)

// Layer maps x to ρ(Ax + b), where A is outputs × inputs and each unit has its own activation ρ.
// A layer with few non-zero weights stores only those, however it was made.
type Layer layer.Layer

// Entry is one element of a layer's matrix A.
type Entry struct {
	Row, Col int
	Value    float64
}

// NewLayer returns the layer whose matrix has the rows a. Give no activation for an affine layer,
// one for all units, or one for each unit.
func NewLayer(a [][]float64, b []float64, activations ...Activation) (Layer, error) {
	inputs := 0
	for i, row := range a {
		if i > 0 && len(row) != inputs {
			return Layer{}, fmt.Errorf("the row A[%d] has %d entries, but A[0] has %d", i, len(row), inputs)
		}
		inputs = len(row)
	}
	matrix, err := layer.Dense(len(a), inputs, slices.Concat(a...))
	if err != nil {
		return Layer{}, err
	}
	l, err := layer.New(matrix, slices.Clone(b), funcsOf(activations)...)
	return Layer(l), err
}

// NewSparseLayer is [NewLayer] for a len(b) × inputs matrix that is zero but for the given entries.
func NewSparseLayer(inputs int, entries []Entry, b []float64, activations ...Activation) (Layer, error) {
	own := make([]layer.Entry, len(entries))
	for i, e := range entries {
		own[i] = layer.Entry(e)
	}
	l, err := layer.FromEntries(inputs, own, slices.Clone(b), funcsOf(activations)...)
	return Layer(l), err
}

// Inputs returns the number of columns of A.
func (l Layer) Inputs() int { return layer.Layer(l).A().Cols() }

// Outputs returns the number of units: the rows of A.
func (l Layer) Outputs() int { return layer.Layer(l).A().Rows() }

// Weight returns the entry of A by which an input feeds a unit.
func (l Layer) Weight(unit, input int) float64 { return layer.Layer(l).A().At(unit, input) }

// Row yields each input that feeds a unit with a non-zero weight, and that weight.
func (l Layer) Row(unit int) iter.Seq2[int, float64] { return layer.Layer(l).A().Row(unit) }

// Bias returns a unit's entry of b.
func (l Layer) Bias(unit int) float64 { return layer.Layer(l).B()[unit] }

// Activation returns a unit's activation.
func (l Layer) Activation(unit int) Activation { return Activation(layer.Layer(l).Func(unit)) }

// Weights counts the non-zero entries of A and b.
func (l Layer) Weights() int { return layer.Layer(l).NonZeros() }
