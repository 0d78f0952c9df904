package structure

import (
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// bend says what a value may do as some inputs move together. The zero bend is a constant's.
type bend struct{ varies, up, down bool }

func (b bend) plus(c bend) bend { return bend{b.varies || c.varies, b.up || c.up, b.down || c.down} }

// times is the bend of the value multiplied by any factor in an interval.
func (b bend) times(factor interval.Interval) bend {
	keeps, flips := factor.Hi > 0, factor.Lo < 0
	return bend{b.varies, keeps && b.up || flips && b.down, keeps && b.down || flips && b.up}
}

// through applies (f∘z)″ = f″·z′² + f′·z″.
func (b bend) through(f op.Func, z interval.Interval) bend {
	if !b.varies {
		return b
	}
	curvature := f.EncloseCurvature(z)
	return b.times(slopeOn(f, z)).plus(bend{up: curvature.Hi > 0, down: curvature.Lo < 0})
}

// Curvature reports whether an output is shown to be convex, and whether concave, in some numeric
// columns together while the others stay.
func (a *Analysis) Curvature(output int, columns []int) (convex, concave bool) {
	bends := make([]bend, len(a.graph.Features))
	for _, column := range columns {
		bends[a.graph.Columns[column].First].varies = true
	}
	for k, step := range a.graph.Steps {
		next := make([]bend, len(step.B()))
		for unit := range next {
			var z bend
			for j, weight := range step.A().Row(unit) {
				z = z.plus(bends[j].times(interval.Point(weight)))
			}
			next[unit] = z.through(step.Func(unit), a.arguments[k][unit])
		}
		bends = next
	}
	if a.graph.Link != graph.NoLink {
		return false, false
	}
	return !bends[output].down, !bends[output].up
}
