package train

import (
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/learn"
)

// caps takes each greatest slope to the units in which the trainer works.
func (p *plan) caps() (caps []learn.Cap) {
	for _, d := range p.demands {
		if len(d.slopes) > 0 && p.capsSlopes() {
			caps = append(caps, p.capOf(d))
		}
	}
	return caps
}

func (p *plan) capOf(d *demand) learn.Cap {
	const room = 0.999 // for the rounding of the weights
	c, gain := learn.Cap{Output: d.output, Lead: p.Task == Classify}, 1.0
	if p.schema.Link != plica.LinkNone {
		gain = 0.25 // the steepest that a probability is in its logit
	}
	if p.Task != Classify {
		gain *= math.Abs(p.schema.Outputs[d.output].Scale)
	}
	for i, n := range p.numbers {
		if most := d.slopes[n.column]; most > 0 {
			c.Features = append(c.Features, i)
			c.Limits = append(c.Limits, room*most/(gain*math.Abs(p.graph.Columns[n.column].Gain)))
		}
	}
	return c
}
