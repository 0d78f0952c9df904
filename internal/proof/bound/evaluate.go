package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// Tracer evaluates a graph at single points. It is not safe for concurrent use, and what it
// returns is a view that the next call overwrites.
type Tracer struct {
	g                           *Graph
	pre, value, radius, adjoint []float64
	outputs                     []float64
	arguments, enclosures       []interval.Interval
}

// Tracer returns a new tracer.
func (g *Graph) Tracer() *Tracer {
	n, m := len(g.nodes), len(g.outputs)
	floats := func(n int) []float64 { return make([]float64, n) }
	return &Tracer{g, floats(n), floats(n), floats(n), floats(n), floats(m), make([]interval.Interval, n), make([]interval.Interval, m)}
}

// Values returns the outputs in plain floats.
func (t *Tracer) Values(x []float64) []float64 {
	value := t.value
	copy(value, x)
	for v := t.g.inputs; v < len(value); v++ {
		n := &t.g.nodes[v]
		z := n.bias + n.dot(value)
		if t.pre[v] = z; n.f.Kind() == op.ReLU {
			value[v] = max(z, 0)
		} else {
			value[v] = n.f.Value(z)
		}
	}
	for k, v := range t.g.outputs {
		t.outputs[k] = value[v]
	}
	return t.outputs
}

// dot returns the sum of a node's terms. Its sources rise, so without a gap they are one run.
func (n *node) dot(value []float64) (sum float64) {
	if count := len(n.sources); count > 0 && int(n.sources[count-1]-n.sources[0]) == count-1 {
		return dot(n.weights, value[n.sources[0]:][:count])
	}
	for i, source := range n.sources {
		sum += n.weights[i] * value[source]
	}
	return sum
}

// evaluate returns an affine form at a point.
func evaluate(form, x []float64) float64 { return form[0] + dot(form[1:], x) }

// dot keeps four sums, since one would wait for each addition.
func dot(weights, x []float64) float64 {
	var a, b, c, d float64
	for len(weights) >= 4 && len(x) >= 4 {
		a, b, c, d = a+weights[0]*x[0], b+weights[1]*x[1], c+weights[2]*x[2], d+weights[3]*x[3]
		weights, x = weights[4:], x[4:]
	}
	for i, v := range x {
		a += weights[i] * v
	}
	return (a + b) + (c + d)
}

// Gradient returns the gradient of a sum of outputs where Values was last called, in plain floats.
func (t *Tracer) Gradient(sum ...Term) []float64 {
	adjoint := t.adjoint
	clear(adjoint)
	for _, term := range sum {
		adjoint[t.g.outputs[term.Node]] += term.Weight
	}
	for v := len(adjoint) - 1; v >= t.g.inputs; v-- {
		n := &t.g.nodes[v]
		if adjoint[v] == 0 {
			continue
		}
		if a := adjoint[v] * n.f.Slope(t.pre[v]); a != 0 {
			for i, source := range n.sources {
				adjoint[source] += a * n.weights[i]
			}
		}
	}
	return adjoint[:t.g.inputs]
}

// Enclose returns intervals that hold the outputs at x.
func (t *Tracer) Enclose(x []float64) []interval.Interval {
	value, radius := t.value, t.radius
	copy(value, x)
	for v := t.g.inputs; v < len(value); v++ {
		n := &t.g.nodes[v]
		z, size, spread := n.bias, math.Abs(n.bias), 0.0
		for i, source := range n.sources {
			w := n.weights[i]
			product := w * value[source]
			z, size, spread = z+product, size+math.Abs(product), spread+math.Abs(w)*radius[source]
		}
		gamma := float64(len(n.sources)+2) * lp.Roundoff
		t.arguments[v] = interval.Entire()
		if spread = spread*(1+gamma) + gamma*size + lp.Underflow; spread < math.MaxFloat64 {
			t.arguments[v] = interval.Around(z, spread)
		}
		value[v], radius[v] = n.f.Enclose(t.arguments[v]).MidRad()
	}
	for k, v := range t.g.outputs {
		t.enclosures[k] = interval.Around(value[v], radius[v])
	}
	return t.enclosures
}

// EncloseJacobian returns intervals that hold the outputs' slopes, by rows, all around x.
// Where x may lie on a wall, they hold those of both sides.
func (t *Tracer) EncloseJacobian(x []float64) []interval.Interval {
	t.Enclose(x)
	return t.g.slopesAt(t.arguments)
}
