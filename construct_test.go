package plica_test

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
)

func TestRandomNetworks(t *testing.T) {
	net := must(plica.NewRandom([]int{24, 40, 2}, plica.Tanh, 7))
	wantSame(t, "the same seed", net, must(plica.NewRandom([]int{24, 40, 2}, plica.Tanh, 7)))
	wantCount(t, "the tanh units", hiddenUnits(net, plica.Tanh), 40)
	parameters := must(plica.Flatten(net))
	if slices.Equal(parameters, must(plica.Flatten(must(plica.NewRandom([]int{24, 40, 2}, plica.Tanh, 8))))) {
		t.Error("two seeds gave one network")
	}
	if lo, hi := slices.Min(parameters[:24*40]), slices.Max(parameters[:24*40]); lo < -0.5 || lo > -0.49 || hi < 0.49 || hi > 0.5 {
		t.Errorf("the first weights run from %v to %v, want nearly ±√(6/24)", lo, hi)
	}
	if got := net.Layers()[1].Activation(0); got != plica.Identity {
		t.Errorf("the last layer has the activation %v", got)
	}
	// A seed is a promise: these must hold on every machine and in every release.
	if got, want := parameters[:2], []float64{-0.34044886724897566, -0.04551171762749939}; !slices.Equal(got, want) {
		t.Errorf("seed 7 begins %v, want %v", got, want)
	}
	wantError(t, errorOf(plica.NewRandom([]int{3}, plica.ReLU, 0)), "at least")
	wantError(t, errorOf(plica.NewRandom([]int{3, 0, 1}, plica.ReLU, 0)), "not 0")
}

func TestIdentityNetworks(t *testing.T) {
	x := rats(-0.1, 0, 1e300)
	for depth, weights := range map[int]int{1: 3, 2: 12, 5: 30} {
		net := must(plica.NewIdentity(3, depth))
		wantExactly(t, "the identity", realise(net, x), x)
		wantCount(t, "L", net.Depth(), depth)
		wantCount(t, "M", net.Weights(), weights)
		wantOnlyReLU(t, net)
	}
	wantError(t, errorOf(plica.NewIdentity(1, 0)), "a depth")
}

func TestNeuronFiresAtItsThreshold(t *testing.T) {
	neuron := must(plica.NewNeuron([]float64{2, -1}, 1))
	for x, want := range map[[2]float64]float64{{1, 1}: 1, {1, 1.001}: 0, {0, -3}: 1, {0, 0}: 0} {
		if got := must(neuron.Eval(x[:]))[0]; got != want {
			t.Errorf("at %v the neuron gives %v", x, got)
		}
	}
}

func TestGatesFollowTheirTruthTables(t *testing.T) {
	for n := 1; n <= 5; n++ {
		for pattern := range uint(1) << n {
			x, ones := make([]float64, n), bits.OnesCount(pattern)
			for i := range x {
				x[i] = float64(pattern >> i & 1)
			}
			table := map[string]bool{
				"and": ones == n, "or": ones > 0, "nand": ones < n, "nor": ones == 0,
				"majority": 2*ones > n, "xor": ones%2 == 1, "xnor": ones%2 == 0,
			}
			if n == 1 {
				table["not"] = ones == 0
			}
			for gate, want := range table {
				if got := must(must(plica.NewGate(gate, n)).Eval(x))[0]; got != map[bool]float64{true: 1}[want] {
					t.Errorf("%s%v is %v", gate, x, got)
				}
			}
		}
	}
	wantCount(t, "the depth of xor", must(plica.NewGate("XOR", 2)).Depth(), 2)
	wantError(t, errorOf(plica.NewGate("not", 2)), "one input")
	wantError(t, errorOf(plica.NewGate("maybe", 2)), "choose from")
}

func TestSawtoothDoublesItsPieces(t *testing.T) {
	for m := 1; m <= 8; m++ {
		net := must(plica.NewSawtooth(m))
		wantCount(t, "L", net.Depth(), m+1)
		wantCount(t, "M", net.Weights(), 5*m)
		wantCount(t, "the units", hiddenUnits(net, plica.ReLU), 2*m)
		knots := must(plica.Knots(t.Context(), net, 0, 1))
		wantCount(t, "the pieces", len(knots)-1, 1<<m)
		for i, knot := range knots {
			if want := (plica.Knot{X: math.Ldexp(float64(i), -m), Y: float64(i % 2)}); knot != want {
				t.Fatalf("knot %d of %d folds is %v, want %v", i, m, knot, want)
			}
		}
	}
	wantError(t, errorOf(plica.NewSawtooth(53)), "from 1 to 52")
}

// On a piece that meets x² at both ends, the error is largest in the middle.
func TestSquareHasItsStatedError(t *testing.T) {
	errorAt := func(net *plica.Network, x float64) vector {
		return vector{minus(realise(net, rats(x))[0], times(rat(x), rat(x)))}
	}
	for m := 1; m <= 25; m++ {
		net, step := must(plica.NewSquare(m)), math.Ldexp(1, -m)
		wantCount(t, "the units", hiddenUnits(net, plica.ReLU), 3*m)
		wantOnlyReLU(t, net)
		wantCount(t, "L", net.Depth(), m+1)
		wantCount(t, "M", net.Weights(), 8*m-1)
		from := max(0, 1-64*step) // All of [0, 1] up to m = 6, and then its last 64 pieces.
		knots := must(plica.Knots(t.Context(), net, from, 1))
		wantCount(t, "the pieces", len(knots)-1, min(64, 1<<m))
		for i, knot := range knots {
			if x := from + float64(i)*step; knot != (plica.Knot{X: x, Y: x * x}) {
				t.Fatalf("knot %d of %d folds is %v, want it on x² at %v", i, m, knot, x)
			}
		}
		wantExactly(t, "the largest error", errorAt(net, step/2), rats(math.Ldexp(1, -2*(m+1))))
	}
	wantError(t, errorOf(plica.NewSquare(0)), "from 1 to 25")
}

func TestProductNetworkKeepsItsTolerance(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, g generator) {
		boundX, boundY := math.Exp(20*g.NormFloat64()), math.Exp(g.NormFloat64())
		tol := boundX * boundY * math.Pow(10, -13*g.Float64())
		net := must(plica.NewProduct(boundX, boundY, tol))
		m := net.Depth() - 2
		wantOnlyReLU(t, net)
		wantCount(t, "the units", hiddenUnits(net, plica.ReLU), 6*m+4)
		wantCount(t, "M", net.Weights(), 16*m+12)
		for _, share := range [][2]float64{{1, 1}, {-1, 1}, {-1, -1}, {g.Float64(), -g.Float64()}, {g.Float64(), g.Float64()}} {
			x := rats(share[0]*boundX, share[1]*boundY)
			if miss := minus(realise(net, x)[0], times(x[0], x[1])); miss.Abs(miss).Cmp(rat(tol)) > 0 {
				t.Errorf("at %v the error is %v, want at most %v", share, floatsOf(vector{miss}), tol)
			}
		}
		wantExactly(t, "x·0", realise(net, rats(boundX/3, 0)), rats(0))
	})
	// Three folds meet 4⁻⁴ with nothing to spare, where one square errs most and the other not at all.
	tight := must(plica.NewProduct(1, 1, 0x1p-8))
	wantCount(t, "L", tight.Depth(), 5)
	wantExactly(t, "the worst case", realise(tight, rats(1.0/16, 1.0/16)), rats(0x1p-8+0x1p-8))
	wantExactly(t, "a zero bound", realise(must(plica.NewProduct(0, 5, 1e-9)), rats(0, 5)), rats(0))
	wantError(t, errorOf(plica.NewProduct(1, 1, 0)), "above 0")
	wantError(t, errorOf(plica.NewProduct(1, 1, 1e-20)), "below what float64 resolves")
	wantError(t, errorOf(plica.NewProduct(math.Inf(1), 1, 1)), "bounds")
	wantError(t, errorOf(plica.NewProduct(1, math.NaN(), 1)), "bounds")
}

func TestSplinePassesThroughItsKnots(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		g.dyadic = g.IntN(2) == 0
		knots, x := make([]plica.Knot, 2+g.IntN(8)), g.number()
		for i := range knots {
			x += []float64{0.25, 1, 2, 3}[g.IntN(4)]
			knots[i] = plica.Knot{X: x, Y: g.number()}
		}
		given := append(slices.Clone(knots), knots[0])
		g.Shuffle(len(given), func(i, j int) { given[i], given[j] = given[j], given[i] })
		net, exact, err := plica.NewSpline(given)
		wantCount(t, "the units", hiddenUnits(must(net, err), plica.ReLU), len(knots)-1)
		wantAtMost(t, "M", net.Weights(), 3*(len(knots)-1)+1)
		for _, knot := range knots {
			if wantNear(t, "the spline", must(net.Eval([]float64{knot.X})), []float64{knot.Y}); exact {
				wantExactly(t, "a spline that claims to be exact", realise(net, rats(knot.X)), rats(knot.Y))
			}
		}
		for _, knot := range must(plica.Knots(t.Context(), net, knots[0].X, x)) {
			i := slices.IndexFunc(knots, func(k plica.Knot) bool { return k.X == knot.X })
			if i < 0 {
				t.Fatalf("the knot %v was never given", knot)
			}
			wantNear(t, "the knot", []float64{knot.Y}, []float64{knots[i].Y})
		}
	})
	wantError(t, errorOfRounding(plica.NewSpline([]plica.Knot{{1, 2}, {0, 0}, {1, 3}})), "at x = 1, y is both 2 and 3")
	wantError(t, errorOfRounding(plica.NewSpline([]plica.Knot{{1, 2}, {1, 2}})), "two different points")
	wantError(t, errorOfRounding(plica.NewSpline([]plica.Knot{{1, 2}, {math.NaN(), 2}})), "point 2")
	wantError(t, errorOfRounding(plica.NewSpline([]plica.Knot{{0, 0}, {1e-300, 1e300}})), "too steep")
}

func TestKnotsDescribeTheWholeFunction(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, g generator) {
		g.mixed, g.dyadic = true, g.IntN(2) == 0
		model := must(plica.NewModel(g.anyDepth(1, 1), plica.Schema{
			Inputs: []plica.Input{{Offset: g.number(), Scale: g.number()}}, Outputs: []plica.Output{{Offset: g.number(), Scale: g.number()}},
		}))
		knots := must(plica.Knots(t.Context(), model, -3, 3))
		if knots[0].X != -3 || knots[len(knots)-1].X != 3 {
			t.Fatalf("the knots %v lack an end", knots)
		}
		at := func(x float64) *big.Rat { return realiseModel(model, record{"x0": rat(x)})[0] }
		for i, to := range knots[1:] {
			from := knots[i]
			for _, share := range []float64{0, g.Float64(), g.Float64(), 1} {
				wantNear(t, "the piece", []float64{from.Y + share*(to.Y-from.Y)}, floatsOf(vector{at(from.X + share*(to.X-from.X))}))
			}
			if h := 0x1p-30; i > 0 && plus(at(from.X-h), at(from.X+h)).Cmp(times(rat(2), at(from.X))) == 0 {
				t.Errorf("the slope does not change at %v", from)
			}
		}
	})
}

func TestKnotsAtTheEdges(t *testing.T) {
	inf, tent := math.Inf(1), must(plica.NewSawtooth(1))
	for _, c := range []struct {
		net    *plica.Network
		lo, hi float64
		want   []plica.Knot
	}{
		{tent, -inf, inf, []plica.Knot{{0, 0}, {0.5, 1}}},
		{tent, 0.5, inf, []plica.Knot{{0.5, 1}}},
		{tent, 0.25, 0.25, []plica.Knot{{0.25, 0.5}}},
		{must(plica.NewIdentity(1, 3)), -inf, inf, nil}, // Its hinges cancel.
	} {
		if got := must(plica.Knots(t.Context(), c.net, c.lo, c.hi)); !slices.Equal(got, c.want) {
			t.Errorf("from %v to %v the knots are %v, want %v", c.lo, c.hi, got, c.want)
		}
	}
	wantError(t, errorOf(plica.Knots(t.Context(), tent, 1, 0)), "empty")
	wantError(t, errorOf(plica.Knots(t.Context(), dense(2, 1), 0, 1)), "2 inputs")
	wantError(t, errorOf(plica.Knots(t.Context(), must(plica.Realize(tent, plica.Tanh)), 0, 1)), "layer 1 has the activation tanh")
	wantError(t, errorOf(plica.Knots(t.Context(), must(plica.NewGate("not", 1)), 0, 1)), "heaviside")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := plica.Knots(cancelled, tent, 0, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search returned %v", err)
	}
}
