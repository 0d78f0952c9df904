package bound

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/op"
)

// deepGraph has layers of three ReLUs, each near the identity.
func deepGraph(layers int) (*Graph, Domain) {
	random := rand.New(rand.NewPCG(1, 2))
	b, nodes := NewBuilder(3), []int{0, 1, 2}
	for range layers {
		var next []int
		for i := range nodes {
			terms := []Term{{nodes[i], 1}, {nodes[(i+1)%3], random.NormFloat64() / 30}}
			next = append(next, b.Unit(op.ReLU.Func(), random.NormFloat64()/30, terms...))
		}
		nodes = next
	}
	return b.Graph(nodes[0]), Domain{Lo: []float64{-1, -1, -1}, Hi: []float64{1, 1, 1}}
}

// The plain reference takes every column into the product.
func TestGapsSaveWorkAndChangeNothing(t *testing.T) {
	const layers = 200
	g, domain := deepGraph(layers)
	var b Bounder
	if !b.Enter(t.Context(), NewProblem(g, domain, false)) || g.Depth != layers {
		t.Fatalf("the cell is empty, or the depth is %d", g.Depth)
	}
	s := b.cell.system
	substituted := func() []float64 {
		form := slices.Clone(s.outputs().row(0))
		b.substitute(len(s.levels)-1, form, 1)
		return form
	}
	got := substituted()
	for k := range s.levels {
		l := &s.levels[k]
		if columns := l.width - (l.gapTo - l.gapFrom); columns > 140 {
			t.Fatalf("a product by level %d has %d columns", k, columns)
		}
		l.gapFrom, l.gapTo = 0, 0
	}
	if want := substituted(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got[:4], want[:4])
	}
}
