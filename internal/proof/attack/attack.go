// Package attack looks for points at which a network's goals are great, by projected gradient ascent
// from many starts at once. It works in plain float32, so what it finds has to be confirmed.
package attack

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica/internal/proof/relax"
)

// Try is one ascent.
type Try struct {
	Goal relax.Goal
	// Point is the start, and then the best point that was seen. If it is nil, the start is random.
	Point relax.Point
	// Value is the goal there, or −∞ if no point met the network's conditions.
	Value float32
}

// Climber is one thread's scratch for a network.
type Climber struct {
	// Work counts about the multiplications that were done.
	Work int

	net     *relax.Network
	tracer  *relax.Tracer
	random  *rand.Rand
	points  [relax.Batch]relax.Point
	drifts  [relax.Batch][]float32 // by axis: a running mean of the gradient
	merits  [relax.Batch]float32   // of the best points
	weights []float32              // by output: one over its spread
}

// New returns a climber that draws from a source of random numbers.
func New(n *relax.Network, source rand.Source) *Climber {
	c := &Climber{net: n, tracer: n.NewTracer(), random: rand.New(source)}
	for r := range relax.Batch {
		c.points[r], c.drifts[r] = make(relax.Point, len(n.Axes)), make([]float32, len(n.Axes))
	}
	for k := range n.Graph.Outputs() {
		c.weights = append(c.weights, float32(1/min(max(n.Spread(k), 0x1p-40), 0x1p40)))
	}
	return c
}

// Plan is some steps, whose length falls by a constant factor from First to Last, as shares of a side.
type Plan struct {
	Steps       int
	First, Last float64
}

// Climb improves each try.
func (c *Climber) Climb(ctx context.Context, tries []Try, plan Plan) {
	for batch := range slices.Chunk(tries, relax.Batch) {
		for r := range batch {
			c.start(r, &batch[r])
		}
		for step := 0; ; step++ {
			c.tracer.Evaluate(c.points[:len(batch)])
			c.Work += 2 * len(batch) * c.net.PassWork()
			for r := range batch {
				c.keepIfBest(r, &batch[r])
			}
			if step == plan.Steps || ctx.Err() != nil {
				break
			}
			c.tracer.Differentiate(func(r int, add func(int, float32)) { c.direct(r, batch[r].Goal, add) })
			stride := plan.First * math.Pow(plan.Last/plan.First, float64(step)/float64(plan.Steps))
			for r := range batch {
				c.move(r, float32(stride))
			}
		}
	}
}

func (c *Climber) start(r int, t *Try) {
	if t.Point == nil {
		t.Point = c.sample()
	}
	copy(c.points[r], t.Point)
	clear(c.drifts[r])
	t.Value, c.merits[r] = float32(math.Inf(-1)), float32(math.Inf(-1))
}

// sample returns a random point. Extremes favour faces and corners, and so does this.
func (c *Climber) sample() relax.Point {
	p, onFace := make(relax.Point, len(c.net.Axes)), c.random.Float32()
	for k := range p {
		x := &c.net.Axes[k]
		station := c.random.IntN(x.Stations())
		switch {
		case station >= len(x.Knots):
			p[k] = relax.AtLevel(station - len(x.Knots))
		case c.random.Float32() < onFace:
			p[k] = float32(x.Knots[station])
		default:
			p[k] = c.random.Float32()
		}
	}
	return p
}

// clearance is the share of its spread by which a condition must hold, so that float64 agrees.
const clearance = 0x1p-21

// shortfall returns by how much a point misses the conditions.
func (c *Climber) shortfall(r int) (sum float32) {
	for _, k := range c.net.Conditions {
		sum += max(clearance-c.weights[k]*c.tracer.Output(r, k), 0)
	}
	return sum
}

func (c *Climber) keepIfBest(r int, t *Try) {
	value := float32(math.Inf(1))
	for _, k := range t.Goal.Outputs {
		value = min(value, float32(t.Goal.Sign)*c.tracer.Output(r, k))
	}
	// Until a point meets the conditions, the best is the one that comes nearest.
	switch missing := c.shortfall(r); {
	case missing == 0 && value > t.Value:
		t.Value, c.merits[r] = value, 0
	case missing > 0 && -missing > c.merits[r]:
		c.merits[r] = -missing
	default:
		return
	}
	copy(t.Point, c.points[r])
}

// direct adds the outputs that a point should raise: the conditions that it misses, or else those of a
// conjunction's terms that are negative, or else the least.
func (c *Climber) direct(r int, g relax.Goal, add func(output int, weight float32)) {
	if c.shortfall(r) > 0 {
		for _, k := range c.net.Conditions {
			if c.weights[k]*c.tracer.Output(r, k) < clearance {
				add(k, c.weights[k])
			}
		}
		return
	}
	least := g.Outputs[0]
	for _, k := range g.Outputs {
		if c.tracer.Output(r, k) < c.tracer.Output(r, least) {
			least = k
		}
	}
	for _, k := range g.Outputs {
		if k == least || c.tracer.Output(r, k) < 0 {
			add(k, float32(g.Sign)*c.weights[k])
		}
	}
}

// move takes a step along the sign of the gradient, which a little momentum keeps from zigzagging.
func (c *Climber) move(r int, stride float32) {
	const momentum = 0.5
	p, drift, gradient := c.points[r], c.drifts[r], c.tracer.Gradient(r)
	plain := c.net.PlainAxes()
	for k, slope := range gradient[:plain] {
		drift[k] = momentum*drift[k] + slope
		p[k] = step(p[k], drift[k], stride, 0, 1)
	}
	for k := plain; k < len(p); k++ {
		x := &c.net.Axes[k]
		p[k] = c.moveOnStations(x, p[k], gradient[x.Column:][:x.Stations()], stride)
	}
}

func step(at, slope, stride, lo, hi float32) float32 {
	switch {
	case slope > 0 && at+stride < hi:
		return at + stride
	case slope > 0:
		return hi
	case slope < 0 && at-stride > lo:
		return at - stride
	case slope < 0:
		return lo
	}
	return at
}

// moveOnStations returns the next coordinate on an axis that is not plain, where the gradient gives a
// value to each station. Some axes jump to the best, since ramps make many local peaks.
func (c *Climber) moveOnStations(x *relax.Axis, at float32, values []float32, stride float32) float32 {
	if c.random.Float32() < stride {
		best := c.random.IntN(len(values))
		for station, value := range values {
			if value > values[best] {
				best = station
			}
		}
		return x.At(best)
	}
	if at < 0 {
		return at
	}
	knot, _ := x.Locate(float64(at))
	// On a knot, which float32 may put on either side of itself, the better side counts.
	if knot+2 < len(x.Knots) && at == float32(x.Knots[knot+1]) {
		knot++
	}
	if knot > 0 && at == float32(x.Knots[knot]) && values[knot-1] > values[knot+1] {
		if knot--; values[knot] < values[knot+1] {
			return at
		}
	}
	return step(at, values[knot+1]-values[knot], stride, float32(x.Knots[knot]), float32(x.Knots[knot+1]))
}
