package relax

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
)

var (
	piecewise = []string{"relu", "relu", "leaky_relu:0.1", "prelu:-0.5", "clip:-1:1", "identity"}
	smooth    = []string{"tanh", "sigmoid", "gelu", "silu", "softplus", "elu:0.5", "hardswish", "sin", "square"}
	briefly   = Schedule{Steps: 10, Rate: 0.3, Last: 0.05}
)

// spoil replaces a lane's multipliers by bad ones: a little off, wild, or no numbers at all.
func spoil(random *rand.Rand, l *Lane) {
	way := random.IntN(4)
	for k := range l.multipliers {
		switch m := &l.multipliers[k]; {
		case way == 0:
			*m *= 1 + 1e-6*float32(random.NormFloat64())
		case way == 1:
			*m = float32(math.Ldexp(random.NormFloat64(), random.IntN(61)-30))
		case way == 2:
			*m = -*m
		case random.IntN(8) == 0:
			*m = pick(random, float32(math.NaN()), float32(math.Inf(1)), -math.MaxFloat32, math.SmallestNonzeroFloat32)
		}
	}
}

// dive follows random candidates down from the root, and returns every bound that is proved on the way.
func dive(t *testing.T, random *rand.Rand, p Problem) (lemmas []Lemma) {
	var mu sync.Mutex
	record := func(l Lemma) {
		mu.Lock()
		defer mu.Unlock()
		lemmas = append(lemmas, l)
	}
	empty := func(path *bound.Path) []Lemma { return append(lemmas, Lemma{Path: path, Bound: math.Inf(-1)}) }
	n := New(p)
	if !n.Tighten(t.Context(), Schedule{}, 1, record) {
		return empty(nil)
	}
	if n = n.Compact(); !n.Tighten(t.Context(), briefly, 3, record) {
		return empty(nil)
	}
	var s Solver
	var path *bound.Path
	var known Ranges
	c, goal := n.NewCell(), pick(random, Goal{[]int{0}, 1}, Goal{[]int{0}, -1}, Goal{[]int{0, 1}, 1})
	rows := c.NewRows(2)
	rows.Record = record
	for range 5 {
		if !c.Enter(known, path) || path != nil && !rows.Refresh(t.Context(), path.Before, briefly) {
			return empty(path)
		}
		known = c.Ranges()
		l, side := c.NewLane(goal), new(Lane)
		l.Enough = math.Inf(-1)
		s.Improve(t.Context(), c, []*Lane{l}, briefly, true)
		candidates := s.Candidates(nil, rows, l)
		record(c.Lemma(l))
		for _, clip := range s.Clips(nil, c, l, l.Bound-0.2*random.Float64()*n.Spread(0)) {
			lemma := c.Lemma(l)
			lemma.Path, lemma.Bound = &bound.Path{Split: clip.Split, Before: path}, clip.Bound
			record(lemma)
		}
		if len(candidates) == 0 {
			break
		}
		split := pick(random, candidates...).Split
		split.Above = random.IntN(2) == 0
		c.Try(side, l, split)
		s.Improve(t.Context(), c, []*Lane{side}, briefly, false)
		for range 2 {
			s.Prove(c, []*Lane{side})
			record(c.Lemma(side))
			spoil(random, side)
		}
		path = &bound.Path{Split: split, Before: path}
	}
	return lemmas
}

func TestBoundsAgainstEnumeration(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, random *rand.Rand) {
		t.Parallel()
		p := randomProblem(random, piecewise...)
		if random.IntN(3) == 0 {
			p.Conditions = []int{1}
		}
		regions := enumerate(t, p)
		for _, l := range dive(t, random, p) {
			if want := greatest(t, p, regions, l); !(l.Bound >= want) {
				t.Fatalf("UNSOUND: the bound is %v, and the truth is %v: %+v", l.Bound, want, l)
			}
		}
	})
}

// arguments returns each node's argument at a random point, and after them the outputs, in plain floats.
func arguments(random *rand.Rand, p Problem) []float64 {
	d := pick(random, corners(p.Domain)...)
	var z, values []float64
	for i, lo := range d.Lo {
		z = append(z, min(lo+pick(random, 0, 1, random.Float64(), random.Float64())*(d.Hi[i]-lo), d.Hi[i]))
	}
	for values = slices.Clone(z); len(z) < p.Graph.Nodes(); {
		node := p.Graph.Node(len(z))
		sum := node.Bias
		for i, source := range node.Sources {
			sum += node.Weights[i] * values[source]
		}
		z, values = append(z, sum), append(values, node.F.Value(sum))
	}
	return append(z, values[p.Graph.Output(0)], values[p.Graph.Output(1)])
}

func TestSmoothBoundsHoldAtSamples(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, random *rand.Rand) {
		p := randomProblem(random, smooth...)
		lemmas, ranges := dive(t, random, p), Arguments(t.Context(), p.Graph, p.Domain, 2)
		for range 500 {
			z := arguments(random, p)
			for v := randomInputs; v < len(ranges); v++ {
				if room := 1e-9 * (1 + math.Abs(z[v])); z[v] < ranges[v].Lo-room || z[v] > ranges[v].Hi+room {
					t.Fatalf("UNSOUND: node %d is %v, outside %v", v, z[v], ranges[v])
				}
			}
			for _, l := range lemmas {
				sum, inside := 0.0, true
				for s := l.Path; s != nil; s = s.Before {
					inside = inside && z[s.Node] != s.At && z[s.Node] > s.At == s.Above
				}
				for _, term := range l.Objective {
					sum += term.Weight * z[term.Node]
				}
				if inside && !(sum <= l.Bound+1e-9*(1+math.Abs(sum))) {
					t.Fatalf("UNSOUND: the bound is %v, and a point gives %v: %+v", l.Bound, sum, l)
				}
			}
		}
	})
}

// With no unit between the features and the outputs, nothing is relaxed.
func TestASumOfFeaturesIsBoundedExactly(t *testing.T) {
	b, clip := bound.NewBuilder(5), activation("clip:0:1")
	peak := []bound.Term{times(3, b.Unit(clip, 0, times(2, 0))), times(-5, b.Unit(clip, -1, times(2, 0)))}
	hinges := []bound.Term{times(-1, b.Unit(op.ReLU.Func(), -0.25, times(1, 1))), times(-1, b.Unit(op.ReLU.Func(), 0.25, times(-1, 1)))}
	levels := []bound.Term{times(1, 2), times(4, 3), times(2, 4)}
	g := b.Graph(b.Sum(0, slices.Concat(peak, hinges, levels)...))
	d := bound.Domain{Lo: make([]float64, 5), Hi: []float64{1, 1, 1, 1, 1}, Choices: []bound.Choice{{From: 2, To: 5}}}
	got := Arguments(t.Context(), g, d, 1)[g.Output(0)]
	if want := [2]float64{-2 - 0.75 + 1, 3 + 0 + 4}; got.Lo > want[0] || got.Hi < want[1] || got.Width() > want[1]-want[0]+1e-5 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTooManyFeaturesOfOneInputAreLeftToIntervals(t *testing.T) {
	const count = 5000
	b := bound.NewBuilder(1)
	var hinges []bound.Term
	for i := range count {
		hinges = append(hinges, times(1, b.Unit(op.ReLU.Func(), -float64(i)/count, times(1, 0))))
	}
	g, d := b.Graph(b.Sum(0, hinges...)), bound.Domain{Lo: []float64{0}, Hi: []float64{1}}
	if New(Problem{Graph: g, Domain: d}) != nil {
		t.Error("25 million values were tabulated")
	}
	if got := Arguments(t.Context(), g, d, 1)[g.Output(0)]; !got.Contains(0) || !got.Contains((count+1)/2.0) {
		t.Errorf("got %v", got)
	}
}

func TestTracerAgainstTheGraph(t *testing.T) {
	forSeeds(t, 20, func(t *testing.T, random *rand.Rand) {
		p := randomProblem(random, slices.Concat(piecewise, smooth[:3])...)
		n, x := New(p), arguments(random, p)[:randomInputs]
		tracer := n.NewTracer()
		tracer.Evaluate([]Point{n.PointOf(x)})
		for k, want := range p.Graph.Tracer().Values(n.Inputs(n.PointOf(x))) {
			if got := float64(tracer.Output(0, k)); math.Abs(got-want) > 1e-4*(n.Spread(k)+math.Abs(want)) {
				t.Errorf("output %d is %v, want %v", k, got, want)
			}
		}
	})
}
