package structure

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// Sign is the signs of the paths that lead from an input to a unit. The zero Sign has no path.
type Sign uint8

// The signs.
const (
	Rising Sign = 1 << iota
	Falling
	Mixed = Rising | Falling
)

func (s Sign) flipped() Sign { return s&Rising<<1 | s&Falling>>1 }

// Signs returns the sign of each unit of each step, by one numeric column. A path through an activation
// that keepsOrder refuses is Mixed.
//
// This shows less than [Analysis.Slope], since no path may outweigh another. In return it holds in any
// arithmetic whose sums, products and activations keep order, as rounding does.
func Signs(g *graph.Graph, column int, keepsOrder func(op.Func) bool) [][]Sign {
	signs := make([]Sign, len(g.Features))
	signs[g.Columns[column].First] = Rising
	var all [][]Sign
	for _, step := range g.Steps {
		next := make([]Sign, len(step.B()))
		for unit := range next {
			for j, weight := range step.A().Row(unit) {
				if weight > 0 {
					next[unit] |= signs[j]
				} else {
					next[unit] |= signs[j].flipped()
				}
			}
			if next[unit] != 0 && !keepsOrder(step.Func(unit)) {
				next[unit] = Mixed
			}
		}
		all, signs = append(all, next), next
	}
	return all
}

// NeverFalls reports whether an activation keeps order as a function of real numbers.
func NeverFalls(f op.Func) bool { return slopeOn(f, interval.Entire()).Lo >= 0 }

// neverFallsInFloats holds for those that are comparisons and at most one product.
func neverFallsInFloats(f op.Func) bool { return f.Pieces() != nil && NeverFalls(f) }

// TrendSurvives reports whether an output keeps a trend bit for bit in the exported C and Go, wherever
// they do not overflow. A link's exponential is not known to keep order in its last digit.
func TrendSurvives(g *graph.Graph, output, column int, want Sign) bool {
	signs := Signs(g, column, neverFallsInFloats)
	return g.Link == graph.NoLink && signs[len(signs)-1][output]&^want == 0
}

// RangeSurvives reports whether an output stays within limits bit for bit in the exported C and Go,
// wherever they do not overflow. It does if the last thing that happens to it is a comparison.
func RangeSurvives(g *graph.Graph, output int, limits interval.Interval) bool {
	if g.Link != graph.NoLink {
		return false
	}
	for _, step := range g.After {
		if factor, term := step.Diagonal(output); factor != 1 || term != 0 {
			return false
		}
	}
	f := g.Network[len(g.Network)-1].Func(output)
	if !slices.Contains([]op.Kind{op.Clip, op.ReLU, op.Heaviside}, f.Kind()) {
		return false
	}
	ends := f.Enclose(interval.Entire())
	return limits.Encloses(ends) && limits.Encloses(interval.Interval{Lo: single(ends.Lo), Hi: single(ends.Hi)})
}

// single is a constant as the C spells it.
func single(v float64) float64 {
	return float64(float32(min(max(v, -math.MaxFloat32), math.MaxFloat32)))
}
