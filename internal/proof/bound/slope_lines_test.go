package bound

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// The plain reference is the chain rule in intervals at one point. A corner is where a bound is tight,
// and the cells around it shrink until rounding shows.
func TestEveryCellAroundAPointHoldsItsSlope(t *testing.T) {
	const mostSplits = 40
	trials := 150
	if testing.Short() {
		trials = 30
	}
	kinds := slices.DeleteFunc(op.Kinds(), func(kind op.Kind) bool { return kind == op.Exp })
	random := rand.New(rand.NewPCG(5, 6))
	checks, tight := 0, 0
	for trial := range trials {
		d := 1 + trial%3
		g := randomGraph(random, d, kinds)
		domain := Domain{Lo: make([]float64, d), Hi: make([]float64, d)}
		x, direction := make([]float64, d), make([]float64, d)
		for i := range x {
			width := math.Ldexp(1, 1-trial%5*8)
			domain.Lo[i] = random.NormFloat64()
			domain.Hi[i] = domain.Lo[i] + width
			x[i] = []float64{domain.Lo[i], domain.Hi[i], domain.Lo[i] + width*random.Float64()}[random.IntN(3)]
			direction[i] = random.NormFloat64()
		}
		var want interval.Interval
		for i, slope := range g.Tracer().EncloseJacobian(x) {
			want = want.Add(slope.Scale(direction[i]))
		}
		arguments, _ := g.intervals(x, x)
		for i, at := range x {
			arguments[i] = interval.Point(at)
		}
		var b Bounder
		var path *Path
		entered := b.Enter(t.Context(), NewProblem(g, domain, true))
		for entered && b.cell.depth < mostSplits && b.Centre() != nil {
			got := b.UpperSlope(0, direction, math.Inf(-1))
			if !(got >= want.Lo) {
				t.Fatalf("trial %d: the bound %v is below the slope %v at depth %d", trial, got, want, b.cell.depth)
			}
			checks++
			if got-want.Lo < 1e-8*want.Mag() {
				tight++
			}
			b.Jacobian()
			sides, ok := b.Choose(x)
			if !ok || arguments[sides[0].Node].Contains(sides[0].At) {
				break
			}
			sides[0].Above = arguments[sides[0].Node].Lo > sides[0].At
			path = &Path{sides[0], path}
			entered = b.EnterPart(t.Context(), b.Keep(), path)
		}
	}
	if checks < 10*trials || tight < trials {
		t.Errorf("only %d bounds were checked, and %d were tight", checks, tight)
	}
}

func TestSlopeBoundsConvergeQuadratically(t *testing.T) {
	builder := NewBuilder(1)
	first := builder.Unit(op.Tanh.Func(), 0.3, Term{0, 1})
	second := builder.Unit(op.Mish.Func(), -0.2, Term{0, 2})
	third := builder.Unit(op.Sigmoid.Func(), 0.1, Term{first, 3}, Term{second, -2})
	g := builder.Graph(builder.Sum(0, Term{third, 2}, Term{first, 1}))
	excess := func(width float64) float64 {
		var b Bounder
		b.Enter(t.Context(), NewProblem(g, Domain{Lo: []float64{0.5}, Hi: []float64{0.5 + width}}, true))
		left, right := g.Tracer().EncloseJacobian([]float64{0.5}), g.Tracer().EncloseJacobian([]float64{0.5 + width})
		return b.UpperSlope(0, []float64{1}, math.Inf(-1)) - max(left[0].Hi, right[0].Hi)
	}
	if wide, narrow := excess(1e-2), excess(1e-3); !(0 <= narrow && narrow < wide/80) {
		t.Errorf("a tenth of the width takes the excess from %v to %v", wide, narrow)
	}
}
