package relax

import (
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// Tracer evaluates a network and its gradient at a batch of points, in plain float32.
type Tracer struct {
	net     *Network
	stride  int
	lanes   int
	z, y, a []float32
	bias    []float32
}

// NewTracer returns scratch for one thread.
func (n *Network) NewTracer() *Tracer {
	t := &Tracer{net: n, stride: n.width | kernel.Chunk}
	for _, matrix := range []*[]float32{&t.z, &t.y, &t.a} {
		*matrix = kernel.Make[float32](Batch * t.stride)
	}
	for _, bias := range n.bias {
		t.bias = append(t.bias, float32(bias))
	}
	return t
}

// Evaluate takes at most [Batch] points through the network.
func (t *Tracer) Evaluate(points []Point) {
	n := t.net
	t.lanes = len(points)
	for r, p := range points {
		y := t.y[r*t.stride:]
		copy(y, p[:n.plain])
		clear(y[n.blocks[stationBlock].from:n.firstUnit])
		for k := n.plain; k < len(p); k++ {
			x := &n.Axes[k]
			if p[k] < 0 {
				y[x.Column+len(x.Knots)+int(-1-p[k])] = 1
				continue
			}
			knot, share := x.Locate(float64(p[k]))
			y[x.Column+knot], y[x.Column+knot+1] = float32(1-share), float32(share)
		}
	}
	for k := firstUnitBlock; k < len(n.blocks); k++ {
		b := &n.blocks[k]
		b.preactivate(t.z, t.y, t.lanes, t.stride)
		for r := range t.lanes {
			z, y := t.z[r*t.stride:], t.y[r*t.stride:]
			kernel.Axpy(z[b.from:b.to], 1, t.bias[b.from:])
			for _, run := range b.runs {
				kernel.Activate(y[run.From:run.To], z[run.From:], run.Func)
			}
		}
	}
}

func (n *Network) outputColumn(k int) int { return n.forms[n.outputs[k]].column }

// Output returns one of the graph's outputs at a point of the batch.
func (t *Tracer) Output(point, k int) float32 { return t.y[point*t.stride+t.net.outputColumn(k)] }

// Spread returns the width of an interval that holds an output.
func (n *Network) Spread(k int) float64 { return n.ranges[n.outputColumn(k)].Width() }

// Differentiate finds the gradient of a sum of outputs at each point. The function adds its terms.
func (t *Tracer) Differentiate(sum func(point int, add func(output int, weight float32))) {
	n := t.net
	clear(t.a[:t.lanes*t.stride])
	for r := range t.lanes {
		sum(r, func(output int, weight float32) { t.a[r*t.stride+n.outputColumn(output)] += weight })
	}
	for _, b := range slices.Backward(n.blocks[firstUnitBlock:]) {
		for r := range t.lanes {
			a, z := t.a[r*t.stride:], t.z[r*t.stride:]
			for _, run := range b.runs {
				kernel.MulSlope(a[run.From:run.To], z[run.From:], run.Func)
			}
		}
		for i := range b.links {
			l := &b.links[i]
			l.single.addProduct(t.a[l.from:], t.a[b.from:], t.lanes, t.stride, false)
		}
	}
}

// Gradient returns a view of a point's gradient by the columns of the axes.
func (t *Tracer) Gradient(point int) []float32 { return t.a[point*t.stride:][:t.net.firstUnit] }
