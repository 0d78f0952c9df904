package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// line is slope·z + offset.
type line struct{ slope, offset float64 }

func lineOf(l op.Line) line { return line{l.Slope, l.Intercept} }

func (l line) at(z float64) float64 { return l.slope*z + l.offset }

// The sides of a relaxation, in the order in which a coefficient's sign bit chooses them.
const (
	above = 0
	below = 1
)

func side(coefficient float64) uint64 { return math.Float64bits(coefficient) >> 63 }

// open is the phase of a unit that may be on more than one linear piece, or is smooth.
const open = -1

// phaseOn returns the piece that holds all of z, or open.
func (n *node) phaseOn(z interval.Interval) int8 {
	for k := range n.pieces {
		if p := &n.pieces[k]; p.From <= z.Lo && (z.Hi < p.To || z.Hi == p.To && (!n.jumps() || k > 0)) {
			return int8(k)
		}
	}
	return open
}

// relax returns lines that lie above and below an open unit's activation on a bounded z, and about
// how far the activation strays from its chord.
func (n *node) relax(z interval.Interval) (lines [2]line, gap float64) {
	upper, lower, gap := n.f.Lines(z)
	return [2]line{lineOf(upper), lineOf(lower)}, gap
}
