package relax

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// forSeeds runs a seeded test. PLICA_TRIALS multiplies the number of seeds.
func forSeeds(t *testing.T, count int, test func(t *testing.T, random *rand.Rand)) {
	if factor, err := strconv.Atoi(os.Getenv("PLICA_TRIALS")); err == nil {
		count *= factor
	} else if testing.Short() {
		count = 1 + count/5
	}
	for seed := range count {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 16))) })
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func activation(text string) op.Func {
	f, err := op.Parse(text)
	if err != nil {
		panic(err)
	}
	return f
}

func times(weight float64, node int) bound.Term { return bound.Term{Node: node, Weight: weight} }

// The inputs of a random problem: two numbers, the second one's flag, and three levels.
const flagInput, firstLevel, randomInputs = 2, 3, 6

// randomProblem has ramps, hinges, a number that may be missing, a category, and then small layers.
func randomProblem(random *rand.Rand, activations ...string) Problem {
	number := pick(random,
		random.NormFloat64,
		func() float64 { return float64(random.IntN(5) - 2) },
		func() float64 { return math.Ldexp(random.NormFloat64(), random.IntN(21)-10) })
	d := bound.Domain{
		Lo: []float64{pick(random, -1, 0.1), -0.3, 0, 0, 0, 0}, Hi: []float64{1, 0.7, 1, 1, 1, 1},
		Choices: []bound.Choice{
			{From: flagInput, To: firstLevel, Optional: true},
			{From: firstLevel, To: randomInputs, Optional: random.IntN(2) == 0},
		},
	}
	b, relu, clip := bound.NewBuilder(randomInputs), op.ReLU.Func(), activation("clip:0:1")
	const fill, reach = 0.25, 1
	over := b.Unit(relu, -fill, times(1, 1), times(-reach, flagInput))
	under := b.Unit(relu, fill, times(-1, 1), times(-reach, flagInput))
	filled := b.Sum(fill, times(1, over), times(-1, under))
	scaled := b.Sum(number(), times(pick(random, 1, -0.7), 0))
	layer := []int{scaled, filled, flagInput, firstLevel, firstLevel + 1, firstLevel + 2}
	for range random.IntN(3) {
		layer = append(layer, b.Unit(pick(random, relu, clip), number(), times(3*number(), pick(random, scaled, filled))))
	}
	sum := func(f op.Func, sources []int) int {
		var terms []bound.Term
		for _, source := range sources {
			terms = append(terms, times(number(), source))
		}
		return b.Unit(f, number(), terms...)
	}
	for _, width := range pick(random, []int{4}, []int{3, 2}, []int{2, 2, 1}) {
		var next []int
		for range width {
			next = append(next, sum(activation(pick(random, activations...)), layer))
		}
		layer = next
	}
	return Problem{Graph: b.Graph(sum(op.Func{}, layer), sum(op.Func{}, append(layer, 0))), Domain: d}
}

// corners returns a domain for each way to choose the flag and the level.
func corners(d bound.Domain) (domains []bound.Domain) {
	for flag := range 2 {
		for level := firstLevel; level <= randomInputs; level++ {
			if level == randomInputs && !d.Choices[1].Optional {
				continue
			}
			pinned := make([]float64, randomInputs+1)
			pinned[flagInput], pinned[level] = float64(flag), 1
			pinned = pinned[flagInput:randomInputs]
			domains = append(domains, bound.Domain{Lo: slices.Concat(d.Lo[:2], pinned), Hi: slices.Concat(d.Hi[:2], pinned)})
		}
	}
	return domains
}

// region is a polygon of the two numbers, with the exact affine form of each node's argument there.
type region struct {
	lp.Program
	arguments, values [][]*big.Rat
}

func exactly(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// affine returns shift + scale·form.
func affine(shift, scale float64, form []*big.Rat) []*big.Rat {
	result := make([]*big.Rat, len(form))
	for i := range form {
		result[i] = new(big.Rat).Mul(exactly(scale), form[i])
	}
	result[0].Add(result[0], exactly(shift))
	return result
}

func plus(sum []*big.Rat, weight float64, form []*big.Rat) {
	for i, term := range affine(0, weight, form) {
		sum[i].Add(sum[i], term)
	}
}

// within returns the part of a region where a form is at least 0.
func (r region) within(form []*big.Rat) region {
	r.Constraints = append(slices.Clip(r.Constraints), lp.Constraint{Form: form})
	return r
}

// enumerate is the plain reference: every linear region of a random problem, in rational numbers.
func enumerate(t *testing.T, p Problem) (regions []region) {
	for _, d := range corners(p.Domain) {
		r := region{Program: lp.Program{Dimension: 2}}
		for i, lo := range d.Lo {
			form := lp.ZeroForm(2)
			if i < 2 {
				form[1+i].SetInt64(1)
				r = r.within(affine(-lo, 1, form)).within(affine(d.Hi[i], -1, form))
			} else {
				form[0].SetFloat64(lo)
			}
			r.arguments, r.values = append(r.arguments, form), append(r.values, form)
		}
		regions = divide(t, p.Graph, r, regions)
	}
	return regions
}

func divide(t *testing.T, g *bound.Graph, r region, regions []region) []region {
	if len(r.values) == g.Nodes() {
		return append(regions, r)
	}
	node, z := g.Node(len(r.values)), lp.ZeroForm(2)
	z[0].SetFloat64(node.Bias)
	for i, source := range node.Sources {
		plus(z, node.Weights[i], r.values[source])
	}
	for _, piece := range node.F.Pieces() {
		part := r
		if !math.IsInf(piece.From, 0) {
			part = part.within(affine(-piece.From, 1, z))
		}
		if !math.IsInf(piece.To, 0) {
			part = part.within(affine(piece.To, -1, z))
		}
		if len(part.Constraints) == len(r.Constraints) || !part.isEmpty(t) {
			part.arguments = append(slices.Clip(r.arguments), z)
			part.values = append(slices.Clip(r.values), affine(piece.Intercept, piece.Slope, z))
			regions = divide(t, g, part, regions)
		}
	}
	return regions
}

func (r region) isEmpty(t *testing.T) bool {
	point, err := r.Inside(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return point == nil
}

// greatest returns the exact greatest value of a lemma's objective on its cell, rounded up.
func greatest(t *testing.T, p Problem, regions []region, l Lemma) float64 {
	most := math.Inf(-1)
	for _, r := range regions {
		argument := func(node int) []*big.Rat {
			if node >= p.Graph.Nodes() {
				return r.values[p.Graph.Output(node-p.Graph.Nodes())]
			}
			return r.arguments[node]
		}
		for _, k := range p.Conditions {
			r = r.within(argument(p.Graph.Nodes() + k))
		}
		for s := l.Path; s != nil; s = s.Before {
			sign := map[bool]float64{true: 1, false: -1}[s.Above]
			r = r.within(affine(-sign*s.At, sign, argument(s.Node)))
		}
		if r.isEmpty(t) {
			continue
		}
		objective := lp.ZeroForm(2)
		for _, term := range l.Objective {
			plus(objective, term.Weight, argument(term.Node))
		}
		optimum, err := r.Maximize(t.Context(), objective)
		if err != nil {
			t.Fatal(err)
		}
		most = max(most, interval.FromRat(optimum.Value).Hi)
	}
	return most
}
