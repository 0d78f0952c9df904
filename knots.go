package plica

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sort"

	"github.com/plica-nn/plica/internal/op"
)

// maxBends bounds the bends of all units in one layer together, and so the memory of [Knots].
const maxBends = 1 << 20

// Knots undoes [NewSpline]. For an operand with one numeric input, one output and only continuous,
// piecewise-linear activations, it returns from left to right the points between lo and hi at which
// the slope changes, and those two ends if they are finite.
//
// The knots are found in exact arithmetic and then rounded to the nearest float64. Of knots that
// round to the same X, the first is kept. One layer may have 2²⁰ bends in all.
func Knots[T Operand](ctx context.Context, operand T, lo, hi float64) ([]Knot, error) {
	m, err := modelOf(operand)
	if err != nil {
		return nil, err
	}
	layers, err := splineLayers(m)
	if err != nil {
		return nil, err
	}
	if !(lo <= hi) || math.IsInf(lo, 1) || math.IsInf(hi, -1) {
		return nil, fmt.Errorf("the interval from %v to %v is empty", lo, hi)
	}
	from, to := rational(lo), rational(hi)
	units := []polyline{{first: line{rational(1), rational(0)}}}
	for k, l := range layers {
		next, bends := make([]polyline, l.Outputs()), 0
		for unit := range next {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			next[unit] = preactivation(l, unit, units).through(op.Func(l.Activation(unit)).Pieces(), from, to)
			if bends += len(next[unit].bends); bends > maxBends {
				return nil, fmt.Errorf("the units of layer %d have more than %d knots together; choose a narrower interval", k+1, maxBends)
			}
		}
		units = next
	}
	return units[0].knots(from, to), nil
}

// splineLayers returns the model as layers in the user's units, if it is a linear spline.
func splineLayers(m *Model) ([]Layer, error) {
	m, err := m.unflagged()
	if err != nil {
		return nil, err
	}
	if m.net.Inputs() != 1 || m.net.Outputs() != 1 || m.schema.Inputs[0].Levels != nil {
		return nil, fmt.Errorf("knots need one numeric input and one output, but the model has %s and %s",
			countOf(len(m.schema.Inputs), "input"), countOf(m.net.Outputs(), "output"))
	}
	if m.schema.Link != LinkNone {
		return nil, fmt.Errorf("the %s link is not piecewise linear; use the model's logits (--logits)", m.schema.Link)
	}
	for k, l := range m.net.layers {
		for unit := range l.Outputs() {
			if a := l.Activation(unit); a == heaviside || op.Func(a).Pieces() == nil {
				return nil, fmt.Errorf("layer %d has the activation %s, but knots need continuous, piecewise-linear ones", k+1, a)
			}
		}
	}
	decoded, err := m.decoded()
	if err != nil {
		return nil, err
	}
	return append(m.encodingLayers(), decoded.net.layers...), nil
}

// rational returns v exactly, or nil if it is infinite.
func rational(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// line is slope·x + intercept. Its numbers are shared, and never written to.
type line struct{ slope, intercept *big.Rat }

func (l line) plus(other line) line {
	return line{new(big.Rat).Add(l.slope, other.slope), new(big.Rat).Add(l.intercept, other.intercept)}
}

func (l line) times(factor *big.Rat) line {
	return line{new(big.Rat).Mul(l.slope, factor), new(big.Rat).Mul(l.intercept, factor)}
}

func (l line) at(x *big.Rat) *big.Rat {
	y := new(big.Rat).Mul(l.slope, x)
	return y.Add(y, l.intercept)
}

// polyline is a continuous, piecewise-linear function on the interval in question. It holds changes
// and not pieces, so that a sum costs only as much as its terms have bends.
type polyline struct {
	first line
	bends []bend // from left to right, strictly inside the interval
}

// bend adds a line, which is zero at x, from x onward.
type bend struct {
	x      *big.Rat
	change line
}

func preactivation(l Layer, unit int, inputs []polyline) polyline {
	sum := polyline{first: line{rational(0), rational(l.Bias(unit))}}
	var terms []bend
	for input, v := range l.Row(unit) {
		weight := rational(v)
		sum.first = sum.first.plus(inputs[input].first.times(weight))
		for _, b := range inputs[input].bends {
			terms = append(terms, bend{b.x, b.change.times(weight)})
		}
	}
	slices.SortFunc(terms, func(a, b bend) int { return a.x.Cmp(b.x) })
	for _, b := range terms {
		if last := len(sum.bends) - 1; last >= 0 && sum.bends[last].x.Cmp(b.x) == 0 {
			sum.bends[last].change = sum.bends[last].change.plus(b.change)
		} else {
			sum.bends = append(sum.bends, b)
		}
	}
	return sum
}

// through returns the activation with the given pieces applied to p, without any idle bend.
// A nil end is infinite.
func (p polyline) through(pieces []op.Piece, from, to *big.Rat) polyline {
	var result polyline
	var latest line
	// emit continues the result from start to end, where p is the line z and stays in one piece.
	emit := func(z line, start, end *big.Rat) {
		value := z.at(pointBetween(start, end))
		piece := pieces[sort.Search(len(pieces)-1, func(i int) bool { return value.Cmp(rational(pieces[i].To)) < 0 })]
		y := z.times(rational(piece.Slope)).plus(line{rational(0), rational(piece.Intercept)})
		if latest.slope == nil {
			result.first = y
		} else if y.slope.Cmp(latest.slope) != 0 {
			result.bends = append(result.bends, bend{start, y.plus(latest.times(rational(-1)))})
		}
		latest = y
	}
	z, start := p.first, from
	for i := 0; ; i++ {
		end := to
		if i < len(p.bends) {
			end = p.bends[i].x
		}
		for _, x := range z.crossings(pieces, start, end) {
			emit(z, start, x)
			start = x
		}
		emit(z, start, end)
		if i == len(p.bends) {
			return result
		}
		z, start = z.plus(p.bends[i].change), end
	}
}

// crossings returns, from left to right, where the line passes from one piece into another
// strictly between start and end.
func (l line) crossings(pieces []op.Piece, start, end *big.Rat) []*big.Rat {
	if l.slope.Sign() == 0 {
		return nil
	}
	var xs []*big.Rat
	for _, piece := range pieces[1:] {
		x := rational(piece.From)
		x.Quo(x.Sub(x, l.intercept), l.slope)
		if (start == nil || x.Cmp(start) > 0) && (end == nil || x.Cmp(end) < 0) {
			xs = append(xs, x)
		}
	}
	slices.SortFunc(xs, (*big.Rat).Cmp)
	return xs
}

func pointBetween(start, end *big.Rat) *big.Rat {
	switch x := new(big.Rat); {
	case start == nil && end == nil:
		return x
	case start == nil:
		return x.Sub(end, rational(1))
	case end == nil:
		return x.Add(start, rational(1))
	default:
		return x.Mul(x.Add(start, end), rational(0.5))
	}
}

func (p polyline) knots(from, to *big.Rat) []Knot {
	var knots []Knot
	current := p.first
	add := func(at *big.Rat) {
		if at == nil {
			return
		}
		x, _ := at.Float64()
		if y, _ := current.at(at).Float64(); len(knots) == 0 || knots[len(knots)-1].X != x {
			knots = append(knots, Knot{x, y})
		}
	}
	add(from)
	for _, b := range p.bends {
		add(b.x)
		current = current.plus(b.change)
	}
	add(to)
	return knots
}
