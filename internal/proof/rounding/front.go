package rounding

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
)

// front is the first steps of a model, in which no unit depends on more than one input: the scaling,
// and a default model's ramps and embeddings. A category takes one level at a time, and only one of a
// number's ramps moves at a time, so the front is taken case by case for each input.
type front struct {
	depth   int
	first   []int       // by input: its first feature
	owners  []int       // by column of the first step after the front: its input
	ofUnits [][]int     // by step and unit: its input
	readers [][][]entry // by step and column: the units that read it
	awake   [][][]int   // by input and step: the units that are not zero when all that they read is
	cuts    [][]float64 // by input: ascending numbers that part its kinks
}

// entry is a weight in a column.
type entry struct {
	unit   int
	weight float64
}

func (a *Analysis) findFront() {
	f := &a.front
	var features []int
	for i, in := range a.inputs {
		f.first = append(f.first, len(features))
		features = append(features, slices.Repeat([]int{i}, in.Width())...)
	}
	owners := [][]int{features}
	for _, step := range a.steps {
		next := ownersOf(step, owners[len(owners)-1])
		if next == nil {
			f.depth = len(owners) - 1
			break
		}
		owners = append(owners, next)
	}
	// If no step mixes inputs the depth stays 0, since cutting up the box then does as well.
	f.owners = owners[f.depth]
	f.ofUnits = owners[1:]
	f.awake = make([][][]int, len(a.inputs))
	for i := range f.awake {
		f.awake[i] = make([][]int, f.depth)
	}
	for k, step := range a.steps[:f.depth] {
		f.readers = append(f.readers, readersOf(step))
		for place, bias := range step.B() {
			unit := Unit{k, place}
			atRest, _ := a.activate(unit, partialSum{Sum: a.format.Start(unit, bias)})
			if !atRest.Span.IsZero() {
				input := owners[k+1][place]
				f.awake[input][k] = append(f.awake[input][k], place)
			}
		}
	}
	f.cuts = make([][]float64, len(a.inputs))
	for i, kinks := range a.kinks(owners) {
		f.cuts[i] = cutsBetween(kinks)
	}
}

// ownersOf returns the one input on which each unit depends, or nil if some unit mixes inputs.
func ownersOf(step layer.Layer, ofColumn []int) []int {
	owners := make([]int, len(step.B()))
	for i := range owners {
		reads := false
		for j := range step.A().Row(i) {
			if reads && ofColumn[j] != owners[i] {
				return nil
			}
			owners[i], reads = ofColumn[j], true
		}
	}
	return owners
}

func readersOf(step layer.Layer) [][]entry {
	readers := make([][]entry, step.A().Cols())
	for i := range step.B() {
		for j, weight := range step.A().Row(i) {
			readers[j] = append(readers[j], entry{i, weight})
		}
	}
	return readers
}

// kinks estimates where each number makes a unit of the front bend, as if the units before it did not.
// The estimate decides only how tight the bound is.
func (a *Analysis) kinks(owners [][]int) [][]float64 {
	type line struct{ slope, intercept float64 }
	lines := make([]line, len(owners[0]))
	for i, in := range a.inputs {
		if in.Levels == nil {
			lines[a.front.first[i]].slope = 1
		}
	}
	kinks := make([][]float64, len(a.inputs))
	for k, step := range a.steps[:a.front.depth] {
		next := make([]line, len(step.B()))
		for i, bias := range step.B() {
			sum := line{0, bias}
			for j, weight := range step.A().Row(i) {
				sum.slope += float64(weight * lines[j].slope)
				sum.intercept += float64(weight * lines[j].intercept)
			}
			next[i] = sum
			input := owners[k+1][i]
			for _, piece := range step.Func(i).Pieces() {
				kink := (piece.To - sum.intercept) / sum.slope
				if math.Abs(kink) <= math.MaxFloat64 {
					kinks[input] = append(kinks[input], kink)
				}
			}
		}
		lines = next
	}
	return kinks
}

// cutsBetween returns a number between each two kinks that lie apart. A cut at a kink would leave the
// ramps on both sides of it moving in both parts, since the computed input may lie across it.
func cutsBetween(kinks []float64) []float64 {
	const (
		apart     = 0x1p-20 // relative to their size: one ramp's end is the next one's start but for rounding
		mostPairs = 1 << 16 // of a case and a unit, since each case looks at every unit
	)
	slices.Sort(kinks)
	var cuts []float64
	for k := 1; k < len(kinks); k++ {
		below, above := kinks[k-1], kinks[k]
		if above-below > apart*max(-below, above) {
			cuts = append(cuts, below/2+above/2)
		}
	}
	stride := 1 + len(cuts)*len(kinks)/mostPairs
	var kept []float64
	for k := stride - 1; k < len(cuts); k += stride {
		kept = append(kept, cuts[k])
	}
	return kept
}
