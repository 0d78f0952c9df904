package distance

import (
	"fmt"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// Problem is the difference between a model and a formula. The formula's inputs are the model's, and
// the box is bounded.
type Problem struct {
	Model   *plica.Model // nil stands for zero
	Outputs []int        // the model's output for each of the formula's; nil is all in order
	Formula *formula.Program
	Box     plica.Box
}

// MaxCombinations is the most combinations of levels that a box may hold.
const MaxCombinations = 4096

// roots returns a cell for each combination of levels. A category's side is the index of its level.
func (p *Problem) roots() ([][]interval.Interval, error) {
	roots := [][]interval.Interval{outer(p.Box)}
	if p.Model == nil {
		return roots, nil
	}
	for i, in := range p.Model.Schema().Inputs {
		if in.Levels == nil {
			continue
		}
		levels := p.Box[i].Levels
		if len(levels) == 0 {
			for level := plica.MissingLevel; level < len(in.Levels); level++ {
				levels = append(levels, level)
			}
		}
		if len(roots)*len(levels) > MaxCombinations {
			return nil, fmt.Errorf("the box has more than %d combinations of levels; pin %q to one", MaxCombinations, in.Name)
		}
		var more [][]interval.Interval
		for _, root := range roots {
			for _, level := range levels {
				root[i] = interval.Point(float64(level))
				more = append(more, slices.Clone(root))
			}
		}
		roots = more
	}
	return roots, nil
}

func outer(box plica.Box) []interval.Interval {
	sides := make([]interval.Interval, len(box))
	for i, side := range box {
		sides[i].Lo, sides[i].Hi = side.Outer()
	}
	return sides
}

// frame says which sides of a root cell vary, and so are the variables of its Taylor models.
type frame struct {
	root  []interval.Interval
	free  []int
	space *taylor.Space
}

func newFrame(root []interval.Interval, matters func(input int) bool) *frame {
	f := &frame{root: root}
	for i, side := range root {
		if !side.IsPoint() && matters(i) {
			f.free = append(f.free, i)
		}
	}
	// A higher degree needs fewer cells, and this keeps each to about a hundred coefficients.
	degree := 1
	switch n := len(f.free); {
	case n <= 3:
		degree = 5
	case n <= 5:
		degree = 4
	case n <= 8:
		degree = 3
	case n <= 16:
		degree = 2
	}
	f.space = taylor.NewSpace(len(f.free), degree)
	return f
}

// inputs starts on a cell, and appends the model of each side.
func (f *frame) inputs(w *taylor.Work, models []taylor.Model, sides []interval.Interval) []taylor.Model {
	w.Reset()
	for _, side := range sides {
		models = append(models, w.Constant(side))
	}
	for v, i := range f.free {
		models[i] = w.Variable(v, sides[i])
	}
	return models
}

// widest returns the side that is the greatest share of the root's, of those that can be split, or −1.
func (f *frame) widest(sides []interval.Interval, canSplit func(i int) bool) int {
	axis, widest := -1, -1.0
	for _, i := range f.free {
		if share := (sides[i].Hi/2 - sides[i].Lo/2) / (f.root[i].Hi/2 - f.root[i].Lo/2); share > widest && canSplit(i) {
			axis, widest = i, share
		}
	}
	return axis
}

func halves(sides []interval.Interval, axis int, at float64) [2][]interval.Interval {
	low, high := slices.Clone(sides), slices.Clone(sides)
	low[axis].Hi, high[axis].Lo = at, at
	return [2][]interval.Interval{low, high}
}
