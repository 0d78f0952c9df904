package quant

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
)

// Run computes what the C does. If the row has no answer, every output is Missing.
func (p *Program) Run(out, in []int16) {
	x := make([]uint16, p.Layers[0].Inputs)
	if !p.encode(x, in) {
		for i := range out {
			out[i] = Missing
		}
		return
	}
	for _, l := range p.Layers {
		y := make([]uint16, len(l.Units))
		for i, unit := range l.Units {
			sum := unit.Bias
			for k, weight := range unit.Weights {
				sum += int32(weight) * int32(x[unit.Columns[k]]) >> l.Drop()
			}
			y[i] = p.activate(unit, sum)
		}
		x = y
	}
	for i, score := range p.Scores {
		out[i] = int16(min(int32(score.Min)+int32(x[i]), int32(score.Max)))
	}
	if p.Link.Kind != graph.NoLink {
		p.link(out)
	}
}

// encode reports whether the row has an answer.
func (p *Program) encode(x []uint16, row []int16) bool {
	for i, in := range p.Inputs {
		q, features := row[i], x[in.firstFeature:]
		if in.Category {
			level := -1
			if in.Min <= q && q <= in.Max {
				level, features[q] = int(q), One
			}
			if in.Refuses != nil && in.Refuses[1+level] {
				return false
			}
			continue
		}
		switch {
		case q != Missing:
			q = min(max(q, in.Min), in.Max)
		case in.Fill == Missing:
			return false
		case in.Flagged:
			q, features[1] = in.Fill, One
		default:
			q = in.Fill
		}
		features[0] = uint16(int32(q) - int32(in.least()))
	}
	return true
}

func (p *Program) activate(unit Unit, sum int32) uint16 {
	if unit.Table == 0 {
		return uint16(hold(sum, unit.Shift, Top))
	}
	table := p.Tables[unit.Table-1]
	return table.at(hold(sum, unit.Shift, table.Top()))
}

// hold shifts a sum, and holds it between 0 and top.
func hold(sum int32, shift int8, top uint32) uint32 {
	v := uint64(max(sum, 0))
	if shift < 0 {
		v <<= -shift
	} else {
		v >>= shift
	}
	return uint32(min(v, uint64(top)))
}

// at interpolates, and rounds to the nearest.
func (t Table) at(argument uint32) uint16 {
	const whole = 1 << Fraction
	k, part := argument/whole, argument%whole
	if part == 0 {
		return t[k]
	}
	return uint16((uint32(t[k])*(whole-part) + uint32(t[k+1])*part + whole/2) / whole)
}

// link replaces the scores by their softmax or its logarithm.
func (p *Program) link(scores []int16) {
	greatest, total := int32(slices.Max(scores)), uint32(0)
	for _, score := range scores {
		total += uint32(p.activate(p.Link.Exp, greatest-int32(score)))
	}
	for i, score := range scores {
		distance := greatest - int32(score)
		if p.Link.Kind == graph.LogSoftmax {
			logarithm := p.activate(p.Link.Log, int32(total-One))
			scores[i] = int16(math.MaxInt16 - distance - int32(logarithm))
			continue
		}
		share := (uint32(p.activate(p.Link.Exp, distance))*One + total/2) / total
		scores[i] = int16(min(share, math.MaxInt16))
	}
}
