package quant

import (
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
)

// checkOverflow proves from the integers alone that no sum overflows, in any order and for any inputs.
// A product cannot: an int16 times a uint16 is an int32.
func (p *Program) checkOverflow() error {
	tops := slices.Repeat([]int64{One}, p.Layers[0].Inputs)
	for _, in := range p.Inputs {
		if !in.Category {
			tops[in.firstFeature] = int64(in.greatest()) - int64(in.least())
		}
	}
	for k, l := range p.Layers {
		next := make([]int64, len(l.Units))
		for i, unit := range l.Units {
			least, greatest := int64(unit.Bias), int64(unit.Bias)
			for n, weight := range unit.Weights {
				product := int64(weight) * tops[unit.Columns[n]] >> l.Drop()
				least += min(product, 0)
				greatest += max(product, 0)
			}
			if least < math.MinInt32 || greatest > math.MaxInt32 {
				return fmt.Errorf("internal error: the sum of layer %d, unit %d may overflow", k+1, i)
			}
			next[i] = int64(hold(int32(greatest), unit.Shift, Top))
			if unit.Table > 0 {
				next[i] = int64(slices.Max(p.Tables[unit.Table-1]))
			}
		}
		tops = next
	}
	return p.checkLink()
}

// checkLink shows that a softmax's total is from One to 2³⁰, and that a log-softmax stays above Missing.
func (p *Program) checkLink() error {
	if p.Link.Kind == graph.NoLink {
		return nil
	}
	exp := p.Tables[p.Link.Exp.Table-1]
	sound := exp[0] == One && slices.Max(exp) == One
	if p.Link.Kind == graph.LogSoftmax {
		least, greatest := p.Scores[0].Min, p.Scores[0].Max
		for _, score := range p.Scores {
			least, greatest = min(least, score.Min), max(greatest, score.Max)
		}
		sound = sound && int(greatest)-int(least)+int(slices.Max(p.Tables[p.Link.Log.Table-1])) <= 2*math.MaxInt16
	}
	if !sound {
		return fmt.Errorf("internal error: the %s may overflow", p.Link.Kind)
	}
	return nil
}
