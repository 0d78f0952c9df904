package learn

import (
	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
)

// Data is the rows of a table, ready to learn from. All of a row lies together, so that a shuffled
// batch costs one cache miss for each row: its targets, its weight, a level for each category, and
// its numbers.
type Data[T kernel.Float] struct {
	Targets int   // A class is one target, its index.
	Levels  []int // how many each category has
	Numbers int
	Values  []T
}

// Width returns the number of values in a row.
func (d *Data[T]) Width() int { return d.Targets + 1 + len(d.Levels) + d.Numbers }

// Row returns the parts of a row, as views.
func (d *Data[T]) Row(i int) (targets []T, weight *T, levels, numbers []T) {
	row := d.Values[i*d.Width():][:d.Width()]
	return row[:d.Targets], &row[d.Targets], row[d.Targets+1:][:len(d.Levels)], row[len(row)-d.Numbers:]
}

// Features returns the number of features without ramps: the numbers, then one for each level.
func (d *Data[T]) Features() int {
	n := d.Numbers
	for _, levels := range d.Levels {
		n += levels
	}
	return n
}

// AppendFeatures appends the features of row i.
func (d *Data[T]) AppendFeatures(x []float64, i int) []float64 {
	_, _, levels, numbers := d.Row(i)
	for _, v := range numbers {
		x = append(x, float64(v))
	}
	for c, level := range levels {
		x = append(x, make([]float64, d.Levels[c])...)
		x[len(x)-d.Levels[c]+int(level)] = 1
	}
	return x
}

// Ramp is a further feature. It rises from Low to High while one of the numbers goes from From to To.
type Ramp struct {
	Number              int
	From, To, Low, High float64
}

// Slope returns the ramp's slope between its ends.
func (r Ramp) Slope() float64 { return (r.High - r.Low) / (r.To - r.From) }

// Net is a network to train. Its first layer reads the numbers, then each category, and then the ramps.
type Net struct {
	Layers []layer.Layer
	Ramps  []Ramp
	// Embeddings is empty, or has an entry for each category: nil if it is one-hot, and otherwise
	// the [EmbeddingWidth] features of each level in turn.
	Embeddings [][]float64
	// Gains is empty, or has an entry for each category: nil, or what each level's feature is in place
	// of 1. Adam takes steps of one size however few rows ask for them, so a rare level needs a small gain.
	Gains [][]float64
	// LearnScales gives each column a factor of its own, which lets a column fade out as a whole.
	LearnScales bool
	// Dropout is the share of the hidden ReLU units that each row of a batch goes without.
	Dropout float64
	// KeepZeros holds the absent weights of sparse layers at zero.
	KeepZeros bool
	// Signs is empty, or has for each layer the sign of each weight, row by row. A [Stepper] keeps
	// the weights to them, and near the Caps, which [Engine.Constrain] then meets.
	Signs [][]Sign
	Caps  []Cap
}
